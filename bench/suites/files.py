"""The command's readers beside NumPy's and MNE's, and whole commands."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mne
import numpy as np

from environment import BUILD, Array
from suites.data import SHARED_DATA, mixture
from timing import best_time, check_close, duration, row, table


def polyad(*words: object) -> None:
    subprocess.run([BUILD / "cli/polyad", *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def compare(name: str, path: Path, peer: Callable[[], object], expected: Array, copy: Path) -> None:
    polyad("convert", path, "--out", copy, "--force")
    check_close(np.load(copy)[:, : expected.shape[1]], expected, name)
    ours, theirs = float(subprocess.check_output([BUILD / "bench/read", path])), best_time(peer)
    whole = best_time(partial(polyad, "info", path))
    size = f"{path.stat().st_size / 1e6:.1f} MB"
    row(name, size, duration(ours), duration(theirs), f"{theirs / ours:.1f}", duration(whole))


def compare_edf(name: str, path: Path, unit: float, copy: Path) -> None:
    peer = partial(mne.io.read_raw, path, preload=True, verbose="error")
    compare(name, path, peer, peer().get_data("eeg").T / unit, copy)


def run_in(folder: Path) -> None:
    table("Reading", "file", "size", "Polyad", "loadtxt or MNE", "times faster", "polyad info")
    x, text, copy = 100 * mixture(32, 100_000), folder / "x.txt", folder / "copy.npy"
    for spelling, separator in (("%.18e", " "), ("%.17g", ","), ("%.4f", ","), ("%d", "\t")):
        np.savetxt(text, x, spelling, separator)
        peer = partial(np.loadtxt, text, delimiter=separator)
        compare(f"text, {spelling}", text, peer, peer(), copy)
    np.save(folder / "x.npy", mixture(64, 1_000_000))
    for kind in ("edf", "bdf"):
        polyad("convert", folder / "x.npy", "--rate", 500, "--out", folder / f"x.{kind}")
        compare_edf(f"{kind.upper()}, 64 x 1,000,000", folder / f"x.{kind}", 1, copy)
    if not SHARED_DATA.exists():
        return
    ecg, eeg = SHARED_DATA / "ecg/foetal_ecg.dat", SHARED_DATA / "eeg/S001R03.edf"
    compare("the foetal ECG", ecg, partial(np.loadtxt, ecg), np.loadtxt(ecg), copy)
    compare_edf("EDF, 64 x 20,000", eeg, 1e-6, copy)
    table("Whole commands, report included", "command", "time")
    for words in (
        ["ica", ecg, "--out", folder / "ecg"],
        ["ica", eeg, "--highpass", 1, "--out", folder / "eeg"],
        ["clean", folder / "eeg", eeg, "--remove", 1, "--out", folder / "clean.edf"],
        ["decompose", "cp", SHARED_DATA / "tensors/claus.mat", "--rank", 3, "--out", folder / "cp"],
    ):
        shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words[:-2])
        row(shown, duration(best_time(partial(polyad, *words, "--force"))))


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_in(Path(folder))
