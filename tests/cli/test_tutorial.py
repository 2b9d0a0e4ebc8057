"""Runs the commands of docs/tutorial.md, and checks what the page says of their results."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose
from scipy.io import loadmat
from scipy.signal import find_peaks
from scipy.stats import kurtosis

from support import COMMAND, ROOT, shared


def follow(heading):
    section = (ROOT / "docs/tutorial.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    path = os.pathsep.join([str(COMMAND.parent), str(Path(sys.executable).parent), os.defpath])
    subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"DATA": str(shared()), "PATH": path}, check=True
    )


def best_correlations(found, truth):
    return np.abs(np.corrcoef(found, truth)[: len(found), len(found) :]).max(0)


def test_the_foetal_heartbeat():
    follow("The foetal heartbeat")
    lead = np.loadtxt("foetus.csv", delimiter=",")[:, 1]
    beats = find_peaks(np.abs(lead - lead.mean()), height=3 * lead.std(), distance=50)[0]
    assert len(beats) == 22
    assert 60 * 250 / np.median(np.diff(beats)) == pytest.approx(133.8, abs=1)


def test_blinks_in_an_eeg():
    follow("Blinks in an EEG")
    before, after = (
        mne.io.read_raw_edf(path, preload=True)
        for path in (shared("eeg/S001R03.edf"), "no_blinks.edf")
    )
    assert (len(after.annotations), after.ch_names) == (30, before.ch_names)
    assert after.annotations == before.annotations
    front, back = (
        np.array([raw.copy().filter(1, None).get_data(name)[0] for raw in (before, after)])
        for name in ("Fp1.", "Oz..")
    )
    assert front[1].std() < 0.6 * front[0].std()
    assert kurtosis(front[1]) < kurtosis(front[0]) / 3
    assert np.corrcoef(back)[0, 1] > 0.99


def test_three_sounds():
    follow("Three sounds")
    found = [soundfile.read(f"sounds/component{j}.wav")[0] for j in (1, 2, 3)]
    truth = [soundfile.read(shared(f"audio/source{n}.wav"))[0] for n in (5, 7, 9)]
    assert best_correlations(found, truth).min() > 0.999


def test_three_amino_acids():
    follow("Three amino acids")
    published = loadmat(shared("tensors/claus.mat"))
    page = (ROOT / "docs/tutorial.md").read_text()
    summary = json.loads(Path("scan/summary.json").read_text())
    squares = (summary["relative_error"] * np.linalg.norm(published["X"])) ** 2
    assert (summary["rank"], summary["notes"]) == (3, [])
    assert squares == pytest.approx(1.4451e6, rel=1e-4)
    keys = ("rank", "relative_error", "gain", "core_consistency", "agreement")
    shown = np.loadtxt(re.findall(r"^   \d .*", page, re.MULTILINE), usecols=range(5))
    assert_allclose([[row[k] for k in keys] for row in summary["scan"]["ranks"][:4]], shown, 5e-3)
    assert np.load("scan/factor2.npy").min() < 0
    for folder in ("scan", "acids"):
        report = Path(folder, "report.html").read_text()
        assert "mode 2 against EmAx" in report
        assert "mode 3 against ExAx" in report

    def table(name):
        return np.loadtxt(f"{name}.csv", delimiter=",")

    assert min(table(f"acids/factor{n}").min() for n in (1, 2, 3)) >= 0
    known, pure, new = (
        1e6 * published["y"],
        table("acids/factor1").diagonal(),
        table("score/factor1"),
    )
    found = new / pure * known.diagonal()
    assert_allclose(found, known[4], 0.15)
    shown = np.loadtxt(
        re.findall(r"^\| \d \|.*", page, re.MULTILINE), delimiter="|", usecols=range(3, 8)
    )
    assert_allclose([known.diagonal(), pure, new, found, known[4]], shown.T, 3e-3)
    old = table("acids/residuals1")
    assert_allclose([table("score/residuals1"), old.min(), old.max()], [6.1, 3.8, 5.3], 0, 0.051)
