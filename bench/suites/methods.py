"""The four methods beside each other, and the tiny fit that simulations run by the million."""

from functools import partial
from typing import Any

import numpy as np
import polyad

from environment import Array
from suites.data import BY_CUMULANTS, SHARED_DATA, mixture
from timing import check, duration, race, row, table


def compare(name: str, x: Array, **options: Any) -> None:
    models = {shown: polyad.ICA(method=method, **options) for shown, method in BY_CUMULANTS.items()}
    times = race({shown: partial(model.fit, x) for shown, model in models.items()}, rounds=3)
    for method, model in models.items():
        check(model.report_.converged, f"{method} did not converge on {name}")
    squares = {method: np.sum(m.report_.cumulants**2) for method, m in models.items()}
    check(squares["MD"] >= 0.99 * squares["JADE"], f"MD on {name}")
    row(name, *map(duration, times.values()))


def run() -> None:
    table("Whole fits", "channels x samples", *BY_CUMULANTS)
    random = np.random.default_rng(0)
    tiny = mixture(2, 100) @ random.standard_normal((2, 5)) + 0.1 * random.standard_normal((100, 5))
    compare("2 sources from 5 x 100", tiny, n_components=2, white_noise=True)
    for channels, samples in (
        (8, 2500),
        (16, 20_000),
        (23, 11_111),
        (32, 30_000),
        (48, 50_000),
        (64, 50_000),
    ):
        compare(f"{channels} x {samples:,}", mixture(channels, samples))
    eeg = SHARED_DATA / "eeg" / "eeglab_prepared.npy"
    if eeg.exists():
        compare("EEG, 32 x 30,504", np.load(eeg).astype(np.float64))
