"""Symmetric CP of exact tensors, beside the subspace power method in NumPy and beside HOEVD."""

from functools import partial

import numpy as np
import polyad

from environment import Array
from subspace_power import multiplicities, multisets, subspace_power
from suites.data import gaussian, random_source
from timing import check, duration, geometric_mean, peak_megabytes, race, row, table

# Order, dimension and rank. Each order has a small and a large tensor, of low and of high rank.
CASES = (
    *((3, 10, 3), (3, 10, 10), (3, 60, 8), (3, 60, 55)),
    *((4, 8, 4), (4, 8, 20), (4, 30, 10), (4, 20, 60), (4, 30, 150)),
    *((5, 6, 4), (5, 6, 18), (5, 16, 8), (5, 14, 80)),
    *((6, 5, 4), (6, 6, 30), (6, 12, 8), (6, 10, 120)),
)
EXACT = 1e-9


def entries_of(weights: Array, vectors: Array, order: int) -> Array:
    indices = multisets(order, len(vectors))
    return np.asarray(sum(w * v[indices].prod(0) for w, v in zip(weights, vectors.T, strict=True)))


def planted(random: np.random.Generator, order: int, n: int, rank: int) -> polyad.SymmetricTensor:
    vectors = gaussian(random, (n, rank))
    vectors /= np.linalg.norm(vectors, axis=0)
    weights = random.uniform(1, 2, rank) * random.choice((-1, 1), rank)
    return polyad.SymmetricTensor(order, n, entries_of(weights, vectors, order))


def checked_error(
    t: polyad.SymmetricTensor, rank: int, weights: Array, vectors: Array, who: str
) -> str:
    counts = multiplicities(t.order, t.dimension)
    residual = t.entries - entries_of(weights, vectors, t.order)
    error = np.sqrt(counts @ residual**2 / (counts @ t.entries**2))
    check(
        len(weights) == rank and error < EXACT,
        f"{who} fits {t} of rank {rank} with {len(weights)} terms, to {error:.1g}",
    )
    return f"{error:.0e}"


def fit(t: polyad.SymmetricTensor, rank: int | None) -> polyad.CPResult:
    model = polyad.symmetric_cp(t, rank)
    assert isinstance(model, polyad.CPResult)
    return model


def our_error(t: polyad.SymmetricTensor, rank: int, model: polyad.CPResult) -> str:
    return checked_error(t, rank, model.weights, model.factors[0], "Polyad")


def compare_with_numpy(random: np.random.Generator, order: int, n: int, rank: int) -> float:
    t = planted(random, order, n, rank)
    ours = partial(fit, t, rank)
    theirs = partial(subspace_power, t.entries, order, n, rank)
    error, their_error = our_error(t, rank, ours()), checked_error(t, rank, *theirs(), "NumPy")
    memory = peak_megabytes(ours)
    times = race({"ours": ours, "NumPy": theirs})
    speedup = times["NumPy"] / times["ours"]
    cells = duration(times["ours"]), error, duration(times["NumPy"]), their_error
    row(order, n, rank, *cells, f"{speedup:.1f}", f"{memory:.0f} MB")
    return speedup


def compare_with_hoevd(t: polyad.SymmetricTensor, rank: int, is_given: bool) -> None:
    ours = partial(fit, t, rank if is_given else None)
    hoevd = partial(polyad.hoevd, t, rank)
    error, basis = our_error(t, rank, model := ours()), hoevd().factors[0]
    vectors = model.factors[0]
    check(np.abs(vectors - basis @ (basis.T @ vectors)).max() < EXACT, "the span of the HOEVD")
    times = race({"ours": ours, "HOEVD": hoevd})
    cells = duration(times["ours"]), error, duration(times["HOEVD"])
    row("given" if is_given else "found", *cells, f"{times['ours'] / times['HOEVD']:.1f}")


def compare_with_cumulant(random: np.random.Generator, order: int, n: int, rank: int) -> None:
    vectors = gaussian(random, (n, rank))
    vectors /= np.linalg.norm(vectors, axis=0)
    x = random.exponential(size=(100_000, rank)) @ vectors.T + 0.1 * gaussian(random, (100_000, n))
    ours = partial(polyad.symmetric_cp_of_samples, x, order, rank)
    check(np.abs(vectors.T @ ours().factors[0]).max(1).min() > 0.99, "the terms of the samples")
    memory = peak_megabytes(ours)
    times = race({"ours": ours, "cumulant": partial(polyad.cumulant, x, order)}, rounds=1)
    row(order, n, rank, duration(times["ours"]), f"{memory:.0f} MB", duration(times["cumulant"]))


def run() -> None:
    random = random_source()
    table(
        "Symmetric CP beside the subspace power method",
        *("order", "dimension", "rank", "Polyad", "error", "NumPy", "its error"),
        *("times faster", "extra memory"),
    )
    speedups = [compare_with_numpy(random, *case) for case in CASES]
    print(
        f"\nTimes faster: {geometric_mean(speedups):.1f} on average, at least {min(speedups):.1f}"
    )
    table(
        "Symmetric CP of order 4, dimension 80 and rank 5",
        *("rank", "Polyad", "error", "HOEVD", "times as long"),
    )
    t = planted(random, 4, 80, 5)
    for is_given in (True, False):
        compare_with_hoevd(t, 5, is_given)
    columns = "order", "channels", "rank", "Polyad", "extra memory", "forming the cumulant"
    table("Symmetric CP from 100,000 samples", *columns)
    for case in ((3, 150, 4), (3, 500, 10), (4, 80, 10)):
        compare_with_cumulant(random, *case)
