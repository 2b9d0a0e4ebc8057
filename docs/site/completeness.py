"""Warns of each public name that the reference lacks, or has without a description.

The names come from the built library and package, and are sought in the pages that Sphinx read.
"""

import subprocess

import polyad
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import getLogger


def exported(library: str) -> list[str]:
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return [word for word in listing.split() if word.startswith("polyad_")]


def words_and_entries(content: nodes.Element) -> list[nodes.Node]:
    """Only words before the first member are about the entry itself."""
    return [node for node in content.children if isinstance(node, (nodes.paragraph, addnodes.desc))]


def descriptions(env: BuildEnvironment) -> dict[str, bool]:
    """Whether each entry has words of its own. A C type's members may rely on the type's."""
    found = {}
    for page in env.found_docs:
        for entry in env.get_doctree(page).findall(addnodes.desc):
            *signatures, content = entry.children
            has_words = isinstance(next(iter(words_and_entries(content)), None), nodes.paragraph)
            is_c_member = entry["domain"] == "c" and isinstance(entry.parent, addnodes.desc_content)
            for signature in signatures:
                for name in signature["ids"]:
                    found[name] = has_words or is_c_member
    return found


def check(app: Sphinx, env: BuildEnvironment) -> None:
    described = descriptions(env)
    public = [f"c.{name}" for name in exported(app.config.polyad_library)]
    public += [f"polyad.{name}" for name in polyad.__all__]
    for name in public:
        if name not in described:
            hint = "a public header" if name.startswith("c.") else "the table in docs/python.md"
            getLogger(__name__).warning(f"the reference lacks {name}: put it in {hint}")
    for name, has_words in described.items():
        if not has_words:
            getLogger(__name__).warning(f"{name} has no description")


def setup(app: Sphinx) -> None:
    app.add_config_value("polyad_library", "", "env")
    app.connect("env-check-consistency", check)
