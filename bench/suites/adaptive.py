"""The default ICA method beside JADE, Picard and FastICA, on sources of known laws."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polyad
from sklearn.decomposition import FastICA

from environment import Array
from suites.data import amari_index, mixture
from timing import best_time, duration, row, table

LAWS: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "uniform": lambda random, count: random.uniform(-1, 1, count),
    "Laplace": lambda random, count: random.laplace(size=count),
    "Student's t, 3": lambda random, count: random.standard_t(3, count),
    "gamma, 2": lambda random, count: random.gamma(2, size=count),
    "on a quarter of the time": lambda random, count: 1.0 * (random.random(count) < 0.25),
    "Gaussian, 21% shifted by 4": lambda random, count: (
        random.standard_normal(count) + 4 * (random.random(count) < 0.21)
    ),
}
DRAWS = {4: 40, 16: 8, 64: 2}
SAMPLES_EACH = 200


def error_ratio(laws: list[str], count: int) -> float:
    """The default's mean Amari index over the better of JADE's and Picard's."""
    errors: dict[Any, float] = dict.fromkeys(("auto", "jade", "picard"), 0.0)
    for seed in range(DRAWS[count]):
        random = np.random.default_rng([seed, count])
        drawn = (LAWS[laws[(seed + j) % len(laws)]] for j in range(count))
        sources: Array = np.transpose([law(random, SAMPLES_EACH * count) for law in drawn])
        mixing = random.standard_normal((count, count))
        x = sources / sources.std(0) @ mixing.T
        for method in errors:
            errors[method] += amari_index(polyad.ICA(method=method).fit(x).components_ @ mixing)
    return errors["auto"] / min(errors["jade"], errors["picard"])


def run() -> None:
    table("Amari index over the better of JADE's and Picard's", "sources", *map(str, DRAWS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", polyad.NoteWarning)
        for name, laws in [*((law, [law]) for law in LAWS), ("all in turn", list(LAWS))]:
            row(name, *(f"{error_ratio(laws, count):.2f}" for count in DRAWS))
    table("Whole fits", "channels x samples", "default", "Picard", "scikit-learn's FastICA")
    for channels, samples in ((4, 1000), (8, 2500), (32, 30_000), (64, 100_000)):
        x = mixture(channels, samples)
        peer = FastICA(whiten_solver="eigh", random_state=0)
        models = (polyad.ICA(), polyad.ICA(method="picard"), peer)
        times = (best_time(partial(model.fit, x)) for model in models)
        row(f"{channels} x {samples:,}", *map(duration, times))
