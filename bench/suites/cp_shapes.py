"""Whole default calls of dense CP to the right answer, on drawn shapes, beside TensorLy."""

import itertools
import math
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polyad
import tensorly
from tensorly import decomposition

from environment import Array
from suites.data import describe, gaussian, random_source
from suites.decompose import error_of, with_noise
from timing import best_time, check, duration, geometric_mean, peak_megabytes, row, table

PATIENCE = 3.0  # seconds for each of the peer's settings, or a hundred times ours if that is more


class Case(NamedTuple):
    kind: str
    shape: tuple[int, ...]
    rank: int
    noise: float = 0.05
    cosine: float = 0.0  # between the columns of each factor
    missing: float = 0.0


def draw_cases(random: np.random.Generator) -> Iterator[Case]:
    def extents(count: int, low: int, high: int) -> tuple[int, ...]:
        return tuple(map(int, random.integers(low, high + 1, count)))

    def rank(low: int, high: int) -> int:
        return int(random.integers(low, high + 1))

    yield Case("tall", extents(1, 1000, 3000) + extents(2, 30, 70), rank(3, 8))
    yield Case("tall", extents(1, 10_000, 30_000) + extents(2, 8, 16), rank(3, 7))
    yield Case("tall", extents(2, 6, 8) + extents(1, 200, 900), rank(9, 11), noise=0.01)
    yield Case("flat", extents(2, 300, 700) + extents(1, 8, 24), rank(6, 12), noise=0.01)
    yield Case("flat", extents(2, 80, 200) + extents(1, 3, 5), rank(5, 9), noise=0.02)
    yield Case("cubic", extents(3, 15, 30), rank(3, 6))
    yield Case("cubic", extents(3, 50, 90), rank(6, 14))
    yield Case("cubic", extents(3, 130, 210), rank(10, 24))
    for order, low, high in ((4, 20, 40), (5, 8, 16), (6, 6, 10), (7, 4, 7), (8, 3, 6)):
        yield Case(f"order {order}", extents(order, low, high), rank(3, 8))
    yield Case("collinear", extents(3, 30, 80), rank(3, 7), noise=0.01, cosine=0.9)
    yield Case("collinear", extents(4, 12, 30), rank(3, 6), noise=0.001, cosine=0.95)
    yield Case("noisy", extents(3, 40, 100), rank(4, 9), noise=1.0)
    yield Case("noisy", extents(4, 12, 30), rank(3, 7), noise=0.5)
    for missing in (0.1, 0.3, 0.5, 0.8):
        yield Case("gaps", extents(3, 30, 90), rank(3, 8), missing=missing)
    yield Case("gaps", extents(1, 500, 1500) + extents(2, 15, 40), rank(3, 6), missing=0.4)
    yield Case("gaps", extents(4, 12, 30), rank(3, 6), missing=0.6)
    yield Case("gaps", extents(3, 30, 60), rank(3, 5), noise=0.01, cosine=0.8, missing=0.5)


def planted(random: np.random.Generator, case: Case) -> Array:
    factors = [
        math.sqrt(1 - case.cosine) * gaussian(random, (n, case.rank))
        + math.sqrt(case.cosine) * gaussian(random, (n, 1))
        for n in case.shape
    ]
    return np.ascontiguousarray(tensorly.cp_to_tensor((None, factors)))


def tensorly_settings() -> Iterator[dict[str, Any]]:
    for tol, linesearch, init in itertools.product((1e-6, 1e-8), (False, True), ("svd", "random")):
        yield {"tol": tol, "linesearch": linesearch, "init": init, "svd": "randomized_svd"}


def time_with_restarts(
    fit: Callable[..., Any], is_right: Callable[[Any], bool], limit: float
) -> float:
    """The time of whole calls until one is right, or infinity if that passes the limit."""
    spent = 0.0
    for seed in itertools.count():
        start = time.perf_counter()
        deadline = start + limit - spent
        model = fit(
            random_state=seed,
            callback=lambda *_, end=deadline: time.perf_counter() > end,
            **({"init": "random"} if seed else {}),
        )
        spent += time.perf_counter() - start
        if spent > limit:
            break
        if is_right(model):
            return spent
    return math.inf


def compare(random: np.random.Generator, case: Case) -> float | None:
    truth = planted(random, case)
    x = with_noise(random, truth, case.noise)
    seen = random.random(x.shape) >= case.missing
    gaps = {"mask": seen.astype(float)} if case.missing else {}
    ours = partial(polyad.cp, np.where(seen, x, np.nan), case.rank)
    seconds, goal = best_time(ours), ours().relative_error
    check(goal <= error_of(x[seen], truth[seen]), f"CP of {describe(x)}")

    def is_right(model: Any) -> bool:
        error = error_of(x[seen], tensorly.cp_to_tensor(model)[seen])
        check(goal <= error * (1 + 1e-6), f"CP of {describe(x)}, against TensorLy")
        return error <= goal * 1.001

    peer = math.inf
    for settings in tensorly_settings():
        fit = partial(decomposition.parafac, x * seen, case.rank, 5000, **gaps, **settings)
        peer = min(peer, time_with_restarts(fit, is_right, min(peer, max(PATIENCE, 100 * seconds))))
    kind = case.kind + (f", {case.missing:.0%}" if case.missing else "")
    if math.isinf(peer):
        row(kind, describe(x), case.rank, duration(seconds), "missed", "")
        return None
    row(kind, describe(x), case.rank, duration(seconds), duration(peer), f"{peer / seconds:.1f}")
    return peer / seconds


def show_growth(random: np.random.Generator) -> None:
    table("A mode ten times longer", "work", "tensor", "time", "extra memory over the input's")
    for length in (2000, 20_000):
        x = with_noise(random, planted(random, Case("", (length, 40, 50), 5)), 0.05)
        gapped = np.where(random.random(x.shape) < 0.3, np.nan, x)
        works: dict[str, Callable[[], object]] = {
            "HOSVD": partial(polyad.hosvd, x, 5),
            "Tucker": partial(polyad.tucker, x, 5),
            "CP": partial(polyad.cp, x, 5),
            "CP, 30% missing": partial(polyad.cp, gapped, 5),
        }
        for name, work in works.items():
            share = peak_megabytes(work) * 1e6 / x.nbytes
            row(name, describe(x), duration(best_time(work)), f"{share:.2f}")


def run() -> None:
    random = random_source()
    columns = "kind", "tensor", "rank", "Polyad", "TensorLy", "times faster"
    table("Dense CP to the right answer", *columns)
    with warnings.catch_warnings(action="ignore"):
        ratios = {case: compare(random, case) for case in list(draw_cases(random))}
    for name, has_gaps in (("complete", False), ("with gaps", True)):
        met = [r for case, r in ratios.items() if r and has_gaps == bool(case.missing)]
        print(
            f"\n{name}: {geometric_mean(met):.1f} times in geometric mean, {min(met):.1f} at least"
        )
    show_growth(random)
