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


def large_commands(folder: Path) -> None:
    """On the EDF file of 64 x 1,000,000, beside MNE doing the same."""

    def filtered_by_mne() -> Array:
        raw = mne.io.read_raw(folder / "x.edf", preload=True, verbose="error")
        return raw.filter(1, None, verbose="error").get_data()

    edf, model = folder / "x.edf", folder / "model"
    start = np.load(folder / "x.npy", mmap_mode="r")[:50_000]
    cases: list[tuple[list[object], Callable[[], object] | None]] = [
        (["ica", edf, "--out", model], None),
        (["apply", model, edf, "--out", folder / "y.npy"], None),
        (["clean", model, edf, "--remove", 1, "--out", folder / "y.edf"], None),
        (["cumulant", edf, "--order", 3, "--out", folder / "y.npy"], None),
        (
            ["convert", edf, "--highpass", 1, "--out", folder / "y.npy"],
            lambda: np.save(folder / "z.npy", filtered_by_mne()),
        ),
        (
            ["convert", edf, "--to", 100, "--out", folder / "y.csv"],
            lambda: np.savetxt(folder / "z.csv", start, "%.17g"),
        ),
    ]
    for words, peer in cases:
        time_command(words, peer)


def time_command(words: list[object], peer: Callable[[], object] | None = None) -> None:
    seconds = best_time(partial(polyad, *words, "--force"))
    shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
    row(shown, duration(seconds), f"{best_time(peer) / seconds:.1f}" if peer else "")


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
    ecg, eeg = SHARED_DATA / "ecg/foetal_ecg.dat", SHARED_DATA / "eeg/S001R03.edf"
    if SHARED_DATA.exists():
        compare("the foetal ECG", ecg, partial(np.loadtxt, ecg), np.loadtxt(ecg), copy)
        compare_edf("EDF, 64 x 20,000", eeg, 1e-6, copy)
    table("Whole commands", "command", "time", "times MNE or savetxt")
    large_commands(folder)
    if SHARED_DATA.exists():
        time_command(["ica", ecg, "--out", folder / "ecg"])
        time_command(["ica", eeg, "--highpass", 1, "--out", folder / "eeg"])
        time_command(["clean", folder / "eeg", eeg, "--remove", 1, "--out", folder / "y.edf"])
        amino_acids = SHARED_DATA / "tensors/claus.mat"
        time_command(["decompose", "cp", amino_acids, "--rank", 3, "--out", folder / "cp"])


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_in(Path(folder))
