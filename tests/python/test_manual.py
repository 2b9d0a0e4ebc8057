"""Runs the examples of the manual."""

import re
import shlex
import subprocess
import warnings
from pathlib import Path

import mne
import numpy as np
import polyad
import pytest

from support import BUILD, ROOT, shared

CHAPTERS = [
    "tensor",
    "symmetric_tensors",
    "statistics",
    "linalg",
    "decompositions",
    "notes",
    "tucker",
    "tensor_train",
    "cp",
    "cp_checks",
    "parafac2",
    "symmetric_cp",
    "eigenpairs",
    "diagonalization",
    "ica",
    "ica_whitening",
    "ica_methods",
    "ica_trust",
    "papers",
]


def examples(chapter, language):
    """Each block of code, and the output that is shown right after it."""
    page = (ROOT / "docs" / f"{chapter}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```(?:\s*```text\n(.*?)```)?", page, re.DOTALL)


def follow(page, index, **names):
    exec(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[index], names)
    return names


def test_the_tutorial_s_job_in_mne():
    names = follow("docs/tutorial.md", 1, **follow("docs/tutorial.md", 0, DATA=shared()))
    blink, glance = names["eyes"]
    weights = dict(zip(names["raw"].ch_names, names["ica"].mixing_, strict=True))
    assert blink == 0
    assert weights["F7.."][glance] * weights["F8.."][glance] < 0
    saved = mne.io.read_raw_fif("no_eyes_raw.fif", preload=True)
    before, after = (
        raw.filter(1, None).get_data(["Fp1.", "Oz.."]) for raw in (names["raw"], saved)
    )
    assert after[0].std() < 0.6 * before[0].std()
    assert np.corrcoef(before[1], after[1])[0, 1] > 0.98
    assert Path("mne_maps.png").exists()


def test_the_amino_acids_are_plotted():
    names = follow("docs/python.md", 1, **follow("docs/python.md", 0, DATA=shared()))
    squares = np.sum((names["data"]["X"] - names["model"].reconstruct()) ** 2)
    assert squares == pytest.approx(1445109.78)
    assert Path("amino_acids.png").exists()


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_s_examples_print_what_it_shows(chapter, capsys):
    names = {}
    assert examples(chapter, "python")
    for code, shown in examples(chapter, "python"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", polyad.NoteWarning)
            exec(code, names)
        assert capsys.readouterr().out == shown
        assert any(issubclass(w.category, polyad.NoteWarning) for w in caught) == ("warns" in code)


@pytest.mark.parametrize("chapter", [name for name in CHAPTERS if examples(name, "c")])
def test_a_chapter_s_c_programs_print_what_it_shows(chapter):
    package = BUILD / "meson-uninstalled" / "polyad-uninstalled.pc"
    if not package.exists():
        pytest.skip(f"there is no {package}")
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", package], text=True)
    for code, shown in examples(chapter, "c"):
        Path("example.c").write_text(code)
        compiler = ["cc", "-Wall", "-Werror", "example.c", "-o", "example", f"-Wl,-rpath,{BUILD}"]
        subprocess.run(compiler + shlex.split(flags), check=True)
        assert subprocess.check_output("./example", text=True) == shown
