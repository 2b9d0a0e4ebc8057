"""How often the method overcomplete finds more sources than channels, and counts them."""

import warnings
from collections.abc import Callable
from time import perf_counter

import numpy as np
import polyad

from environment import Array
from timing import check, duration, row, table

RUNS = 20
LAWS: dict[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "uniform": lambda random, shape: random.uniform(-1, 1, shape),
    "binary": lambda random, shape: random.choice([-1.0, 1.0], shape),
    "Laplace": lambda random, shape: random.laplace(size=shape),
    "sparse": lambda random, shape: random.standard_normal(shape) * (random.random(shape) < 0.1),
    "exponential, order 3": lambda random, shape: random.exponential(size=shape),
}


def worst_cosine(estimate: Array, mixing: Array) -> float:
    root = np.linalg.cholesky(mixing @ mixing.T)
    a, b = np.linalg.solve(root, estimate), np.linalg.solve(root, mixing)
    cosines = abs((a / np.linalg.norm(a, axis=0)).T @ (b / np.linalg.norm(b, axis=0)))
    return float(min(cosines.max(0).min(), cosines.max(1).min()))


def count(law: str, sources: int, channels: int, samples: int) -> None:
    found = counted = 0
    seconds = 0.0
    order = 3 if "order 3" in law else 4
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        mixing = random.standard_normal((channels, sources))
        mixing /= np.linalg.norm(mixing, axis=0)
        s = LAWS[law](random, (samples, sources))
        x = s / s.std(0) @ mixing.T
        given = polyad.ICA(sources, "overcomplete", cumulant_order=order).fit(x)
        is_found = worst_cosine(given.mixing_, mixing) > 0.95
        is_doubted = any(note.needs_action for note in given.report_.notes)
        check(is_found or is_doubted, f"a wrong fit of {law} sources had no note")
        found += is_found
        start = perf_counter()
        chosen = polyad.ICA(method="overcomplete", cumulant_order=order).fit(x)
        seconds += (perf_counter() - start) / RUNS
        counted += len(chosen.components_) == sources
    row(
        f"{sources} {law}", f"{channels} x {samples:,}", str(found), str(counted), duration(seconds)
    )


def run() -> None:
    table(f"Of {RUNS} mixtures", "sources", "channels x samples", "found", "counted", "time")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", polyad.NoteWarning)
        count("uniform", 7, 5, 200_000)
        count("uniform", 7, 5, 20_000)
        count("Laplace", 7, 5, 50_000)
        count("sparse", 4, 3, 50_000)
        count("sparse", 6, 4, 50_000)
        count("binary", 14, 8, 50_000)
        count("exponential, order 3", 8, 6, 50_000)
