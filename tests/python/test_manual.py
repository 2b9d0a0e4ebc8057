"""Runs the examples of the manual and the README."""

import re
from pathlib import Path

import mne
import numpy as np
import pytest

from support import ROOT, mixture, shared


def follow(page, index, **names):
    exec(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[index], names)
    return names


def test_the_blinks_go():
    names = follow("docs/python.md", 0, DATA=shared())
    before, after = (names[raw].filter(1, None).get_data("Fp1.") for raw in ("raw", "clean"))
    assert after.std() < 0.6 * before.std()
    assert len(names["clean"].annotations) == 30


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
    names = follow("docs/python.md", 1, DATA=shared())
    squares = np.sum((names["data"]["X"] - names["model"].reconstruct()) ** 2)
    assert squares == pytest.approx(1445109.78)
    assert Path("amino_acids.png").exists()


def test_the_readme_s_example_runs():
    names = follow("README.md", 0, samples=mixture()[0], tensor=np.ones((4, 4, 4)))
    assert names["sources"].shape == (2000, 4)


def test_symmetric_cp_s_example_prints_what_it_says(capsys):
    follow("docs/symmetric_cp.md", 0)
    assert capsys.readouterr().out == "15 exact True\n"


def test_the_linear_algebra_example_prints_what_it_says(capsys):
    follow("docs/linalg.md", 0)
    assert f"```text\n{capsys.readouterr().out}```" in (ROOT / "docs/linalg.md").read_text()
