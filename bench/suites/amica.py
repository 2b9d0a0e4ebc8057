"""The default ICA method beside AMICA, on blocks of EEG that neither has seen. Takes minutes."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import jamica
import mne
import numpy as np
import polyad
from scipy.stats import differential_entropy

from environment import Array
from suites.data import SHARED_DATA
from timing import duration, row, table

SPLITS = 2


def recordings() -> Iterator[tuple[str, Array, int, int]]:
    """Each with its rate and rank."""
    folder = SHARED_DATA / "eeg"
    raw = np.fromfile(folder / "eeglab_data.fdt", "<f4").reshape(-1, 32)
    yield "EEGLAB, raw", raw.astype(np.float64), 128, 32
    yield "EEGLAB, prepared", np.load(folder / "eeglab_prepared.npy").astype(np.float64), 128, 31
    padded = mne.io.read_raw_edf(folder / "S001R03.edf", verbose="error").get_data()
    filtered = mne.filter.filter_data(1e6 * padded[:, :-80], 160, 1, None, verbose="error")
    yield "PhysioNet, 64 channels", filtered.T.copy(), 160, 64


def dependence(x: Array, unmixing: Array) -> float:
    """The outputs' mutual information in bits a sample, up to a constant of the samples."""
    y = (x - x.mean(0)) @ unmixing.T
    volume = np.linalg.slogdet(np.cov(y.T))[1] / 2
    return float((differential_entropy(y).sum() - volume) / np.log(2))


def by_amica(x: Array, rank: int, seed: int) -> Array:
    fitted = jamica.Amica(jamica.AmicaConfig(pcakeep=rank), random_state=seed).fit(x.T)
    return np.array(fitted.unmixing_matrix_sensor_)


def by_polyad(method: Any) -> Callable[[Array, int, int], Array]:
    return lambda x, rank, seed: (
        polyad.ICA(rank, method=method, random_state=seed).fit(x).components_
    )


def run() -> None:
    if not SHARED_DATA.exists():
        return
    fits = {"AMICA": by_amica, "default": by_polyad("auto"), "Picard": by_polyad("picard")}
    table("Bits of dependence beyond AMICA's in unseen blocks, and time", "recording", *fits)
    for name, x, rate, rank in recordings():
        bits, seconds = np.zeros((2, len(fits), SPLITS))
        for split in range(SPLITS):
            seen = np.arange(len(x)) // (2 * rate) % 2 == split
            for i, fit in enumerate(fits.values()):
                start = time.perf_counter()
                unmixing = fit(x[seen], rank, split)
                seconds[i, split] = time.perf_counter() - start
                bits[i, split] = dependence(x[~seen], unmixing)
        cells = zip((bits - bits[0]).mean(1), seconds.mean(1), strict=True)
        row(name, *(f"{excess:+.2f}, {duration(taken)}" for excess, taken in cells))
