"""Runs the examples of the README and the guides, and compares what they print with the pages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from support import BUILD, COMMAND, ROOT, SHARED, mixture, run, shared

NUMBER = r"-?\d+(?:\.\d+)?"


def blocks(page, language):
    """Each example, with the output that follows it or an empty string."""
    pattern = rf"```{language}\n(.*?)```\n(?:\n```text\n(.*?)```)?"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL)


def assert_shows(printed, shown):
    """A line "..." stands for any lines. Figures may differ a little between machines."""

    def comparable(text):
        lines = re.sub(r"\d+ iterations|-\d+ dB", "some", text).splitlines()
        return [" ".join(line.split()) for line in lines if line.strip()]

    pattern = "".join(
        r"(?:.*\n)*?"
        if line == "..."
        else f"({NUMBER})".join(map(re.escape, re.split(NUMBER, line))) + "\n"
        for line in comparable(shown)
    )
    match = re.fullmatch(pattern, "\n".join(comparable(printed)) + "\n")
    assert match, printed
    figures = re.findall(NUMBER, "\n".join(comparable(shown)))
    np.testing.assert_allclose(np.array(match.groups(), float), np.array(figures, float), 0.03)


def shell(script):
    path = os.pathsep.join([str(COMMAND.parent), str(Path(sys.executable).parent), os.defpath])
    variables = os.environ | {"DATA": str(SHARED), "PATH": path}
    return subprocess.check_output(["sh", "-ec", script], env=variables, text=True)


@pytest.fixture
def table():
    shell(blocks("docs/tutorial.md", "sh")[0][0])


@pytest.mark.parametrize(
    ("page", "count"),
    [("README.md", 1), ("docs/python.md", 1), ("docs/python.md", 2), ("docs/eeg.md", 1)],
)
def test_python_prints_what_is_shown(page, count, capsys):
    names = {}
    for code, shown in blocks(page, "python")[:count]:
        if "DATA" in code:
            names["DATA"] = shared()
        exec(code, names)
        assert_shows(capsys.readouterr().out, shown)
    assert shown
    if page == "docs/eeg.md":
        assert len(names["clean"].annotations) == 30


@pytest.mark.parametrize(
    ("page", "index"),
    [("tutorial", 0), ("command", 0), ("command", 1), ("formats", 0), ("labels", 0)],
)
def test_commands_print_what_is_shown(page, index, table):
    script, shown = [block for block in blocks(f"docs/{page}.md", "sh") if block[1]][index]
    if "$DATA" in script:
        shared()
    assert_shows(shell(script), shown)


def test_a_wrong_word_or_figure_is_noticed():
    assert_shows("a\nrank 3.01\nb\n", "...\nrank 3\n...\n")
    for printed in ("a\nrank 4\nb\n", "a\norder 3\nb\n"):
        with pytest.raises(AssertionError):
            assert_shows(printed, "...\nrank 3\n...\n")


def test_the_tutorial_s_hum_goes():
    shell("".join(script for script, _ in blocks("docs/tutorial.md", "sh")[:3]))
    before, after = (np.loadtxt(f"{n}.csv", delimiter=",", skiprows=1) for n in ("mixed", "quiet"))
    hum = np.outer(np.sin(2 * np.pi * 50 * before[:, 0]), [0, 1, 0.5, -1])
    np.testing.assert_allclose(after, before - hum, atol=0.01)


def test_the_readme_s_commands(table):
    run("convert", "mixed.csv", "--out", "recording.edf")
    factors = np.random.default_rng(0).standard_normal((3, 6, 3))
    savemat("tensor.mat", {"X": np.einsum("ir,jr,kr->ijk", *factors)})
    shell(next(script for script, _ in blocks("README.md", "sh") if "polyad clean" in script))
    assert Path("model/report.html").exists()
    assert Path("clean.edf").exists()
    assert np.load("terms/factor1.npy").shape == (6, 3)


def test_the_readme_s_c():
    samples = mixture()[0]
    header, body = blocks("README.md", "c")[0][0].split("\n", 1)
    Path("main.c").write_text(
        f"{header}\nint main(void) {{\n"
        f"int n_samples = {len(samples)}, n_channels = {samples.shape[1]};\n"
        f"double samples[] = {{{', '.join(map(str, samples.flat))}}};\n{body}}}\n"
    )
    includes = [f"-I{folder}" for folder in ROOT.glob("*/include")]
    linking = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lpolyad"]
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", *includes, *linking], check=True)
    assert subprocess.run(["./a.out"], capture_output=True, check=True).stderr == b""
