"""Every method's accuracy and time on each kind of data."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import polyad
from scipy.signal import lfilter
from scipy.stats import differential_entropy

from environment import Array
from suites.data import METHODS, SHARED_DATA, amari_index
from timing import best_time, duration, row, table


def kinds_of_sources() -> Iterator[tuple[str, Array]]:
    random = np.random.default_rng(0)
    shape = (20_000, 16)
    yield "uniform", random.uniform(-1, 1, shape)
    yield "Laplace", random.laplace(size=shape)
    yield "heavy tails", random.standard_t(2.5, shape)
    yield "bursts", random.standard_normal(shape) * np.where(random.random(shape) < 0.1, 1, 0.05)
    poles = np.linspace(-0.9, 0.9, shape[1])
    coloured = [lfilter([1], [1, -pole], random.standard_normal(shape[0])) for pole in poles]
    yield "coloured Gaussian", np.transpose(coloured)


def information_removed(x: Array, unmixing: Array) -> float:
    """Bits a sample by which the mutual information is below the principal components'."""
    x = x - x.mean(0)
    y = x @ unmixing.T
    principal = np.linalg.svd(x, full_matrices=False)[0][:, : len(unmixing)]
    volume = np.linalg.slogdet(principal.T @ y)[1]
    entropy = differential_entropy(principal).sum() - differential_entropy(y).sum()
    return float((entropy + volume) / np.log(2))


def fit(x: Array, method: Any) -> tuple[Array, str]:
    model = polyad.ICA(method=method)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", polyad.ConvergenceWarning)
        seconds = best_time(lambda: model.fit(x))
    return model.components_, duration(seconds) + "*" * (not model.report_.converged)


def run() -> None:
    table(
        "Amari index x 1000 (EEG: bits removed) and time; * did not converge",
        "sources",
        *METHODS,
    )
    for name, sources in kinds_of_sources():
        mixing = np.random.default_rng(1).standard_normal((16, 16))
        x = sources / sources.std(0) @ mixing.T
        fits = (fit(x, method) for method in METHODS.values())
        row(name, *(f"{1000 * amari_index(w @ mixing):.1f}, {time}" for w, time in fits))
    eeg = SHARED_DATA / "eeg" / "eeglab_prepared.npy"
    if eeg.exists():
        x = np.load(eeg).astype(np.float64)
        fits = (fit(x, method) for method in METHODS.values())
        row("EEG", *(f"{information_removed(x, w):.2f}, {time}" for w, time in fits))
