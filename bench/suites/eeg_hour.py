"""An hour of EEG from file to cleaned file, by the command and by MNE with Picard."""

import subprocess
import tempfile
import time
from pathlib import Path

import mne
import numpy as np

from environment import BUILD
from suites.data import amari_index, known_mixture
from suites.files import polyad
from timing import check, duration, peak_megabytes, row, table

CHANNELS, RATE = 64, 500


def peak_of_command(*words: object) -> float:
    """In megabytes."""
    timed = ["/usr/bin/time", "-f", "%M", *map(str, (BUILD / "cli/polyad", *words))]
    return int(subprocess.run(timed, check=True, capture_output=True).stderr.split()[-1]) / 1e3


def run_in(folder: Path) -> None:
    samples, mixing = known_mixture(CHANNELS, 3600 * RATE)
    np.save(folder / "x.npy", samples)
    del samples
    edf, model = folder / "x.edf", folder / "model"
    polyad("convert", folder / "x.npy", "--rate", RATE, "--out", edf)
    table("An hour of 64 channels at 500 Hz", "by", "time", "peak memory", "Amari index")

    start = time.perf_counter()
    peak = max(
        peak_of_command("ica", edf, "--highpass", 1, "--out", model),
        peak_of_command("clean", model, edf, "--remove", 1, "--out", folder / "y.edf"),
    )
    error = amari_index(np.load(model / "unmixing.npy") @ mixing)
    check(error < 0.01, "the command's separation")
    row("the command", duration(time.perf_counter() - start), f"{peak:.0f} MB", f"{error:.4f}")

    ica = mne.preprocessing.ICA(
        CHANNELS, method="picard", fit_params={"ortho": False, "extended": True}, rng=0
    )

    def by_mne() -> None:
        raw = mne.io.read_raw(edf, preload=True)
        ica.fit(raw.copy().filter(1, None))
        ica.apply(raw, exclude=[0]).save(folder / "y_raw.fif")

    start = time.perf_counter()
    with mne.use_log_level("error"):
        peak = peak_megabytes(by_mne)
    error = amari_index(ica.unmixing_matrix_ @ ica.pca_components_ @ mixing)
    row("MNE", duration(time.perf_counter() - start), f"{peak:.0f} MB", f"{error:.4f}")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_in(Path(folder))
