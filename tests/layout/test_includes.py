"""Includes point downward, and form no cycle among files or among folders."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODULES = ["tensor", "decomp", "ica", "cli"]  # each may use those before it


def includes():
    """Each pair of a file and a header of the project that it includes."""
    paths = [path for module in MODULES for path in (ROOT / module).rglob("*.[ch]")]
    assert paths
    for path in paths:
        for name in re.findall(r'^\s*#\s*include\s*["<](.+)[">]', path.read_text(), re.MULTILINE):
            for folder in [ROOT, path.parent, *(ROOT / module / "include" for module in MODULES)]:
                if (folder / name).is_file():
                    yield path.relative_to(ROOT), (folder / name).resolve().relative_to(ROOT)


def unit(path):
    """A source file and its header count as one."""
    return path.with_suffix("")


def folder(path):
    """A module's public headers count as one folder."""
    return Path(*path.parts[:2]) if path.parts[1] == "include" else path.parent


@pytest.mark.parametrize("group", [unit, folder])
@pytest.mark.parametrize("module", MODULES)
def test_there_is_no_cycle(module, group):
    uses = defaultdict(set)
    for path, header in includes():
        if path.parts[0] == module and group(path) != group(header):
            uses[group(header)].add(group(path))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" includes ".join(map(str, reversed(error.args[1]))), pytrace=False)


def test_nothing_includes_upward():
    def level(path):
        return MODULES.index(path.parts[0]) if path.parts[0] in MODULES else len(MODULES)

    assert [(path, header) for path, header in includes() if level(header) > level(path)] == []


def test_public_headers_and_the_command_include_nothing_private_to_the_library():
    assert [
        (path, header)
        for path, header in includes()
        if ("include" in path.parts or path.parts[0] == "cli")
        and not ("include" in header.parts or header.parts[0] == path.parts[0] == "cli")
    ] == []
