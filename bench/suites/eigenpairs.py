"""Complete lists of eigenpairs, and stacks of small tensors beside a loop over them."""

from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import polyad

from environment import Array
from timing import best_time, check, duration, row, table

VOXELS = 100_000
LOOPED = 5_000  # the loop's time is scaled up from so many


def gaussian_tensor(order: int, dimension: int) -> polyad.SymmetricTensor:
    return polyad.symmetrize(np.random.default_rng(order).standard_normal((dimension,) * order))


def time_list(name: str, t: polyad.SymmetricTensor, entrywise: bool = False) -> None:
    solve = partial(polyad.eigenpairs, t, entrywise=entrywise)
    pairs = solve()
    assert isinstance(pairs, polyad.Eigenpairs)
    images = np.array([t.contract(x, t.order - 1).entries for x in pairs.vectors.T]).T
    error = images - pairs.values * pairs.vectors ** (t.order - 1 if entrywise else 1)
    check(pairs.is_complete and np.abs(error).max() < 1e-12 * t.norm(), name)
    row(name, t.order, t.dimension, pairs.iterations, len(pairs.values), duration(best_time(solve)))


def largest_on_a_grid(entries: Array) -> Array:
    """Of |A x^4|, over 4000 points of a spiral on half of the sphere."""
    z = (np.arange(4000) + 0.5) / 4000
    angle, radius = np.arange(4000) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z * z)
    points = np.array([radius * np.cos(angle), radius * np.sin(angle), z])
    return np.concatenate(
        [np.abs(part @ powers_of(points)).max(1) for part in np.array_split(entries, 200)]
    )


def powers_of(points: Array) -> Array:
    """Packed entries times these give A x^4 for each column."""
    indices = np.array(list(combinations_with_replacement(range(3), 4)))
    repeats = np.array([1, 1, 2, 6, 24])[(indices[:, :, None] == np.arange(3)).sum(1)].prod(1)
    return points[indices].prod(1) * (24 / repeats)[:, None]


def compare_with_loop(name: str, stack_seconds: float, loop_seconds: float) -> None:
    loop_seconds *= VOXELS / LOOPED
    row(
        name, duration(stack_seconds), duration(loop_seconds), f"{loop_seconds / stack_seconds:.1f}"
    )


def time_stacks() -> None:
    entries = np.random.default_rng(0).standard_normal((VOXELS, 15))
    stack = polyad.SymmetricTensor(4, 3, entries)
    some = list(polyad.SymmetricTensor(4, 3, entries[:LOOPED]))
    models, lists = polyad.best_rank_one(stack), polyad.eigenpairs(stack)
    assert isinstance(models, polyad.CPStack) and isinstance(lists, polyad.EigenpairStack)
    weights = models.weights[:, 0]
    reached = np.einsum("ke,ek->k", entries, powers_of(models.vectors[:, :, 0].T))
    check(np.abs(reached - weights).max() < 1e-12, "a weight is not the form's value")
    check((np.abs(weights) >= largest_on_a_grid(entries) - 1e-12).all(), "a grid point is higher")
    largest = np.maximum.reduceat(np.abs(lists.values), lists.offsets[:-1])
    check(np.abs(largest - np.abs(weights)).max() < 1e-12, "the largest eigenvalue differs")
    excess = np.add.reduceat(np.where(lists.kinds == "saddle", -1, 1), lists.offsets[:-1])
    check(lists.is_complete.all() and (excess == 1).all(), "Euler's characteristic")
    compare_with_loop(
        "best rank 1",
        best_time(lambda: polyad.best_rank_one(stack)),
        best_time(lambda: [polyad.best_rank_one(t) for t in some]),
    )
    compare_with_loop(
        "all eigenpairs",
        best_time(lambda: polyad.eigenpairs(stack)),
        best_time(lambda: [polyad.eigenpairs(t) for t in some]),
    )


def run() -> None:
    table("All eigenpairs", "tensor", "order", "dimension", "paths", "real pairs", "time")
    basis = np.linalg.qr(np.random.default_rng(0).standard_normal((6, 6)))[0]
    time_list("orthogonal powers", polyad.SymmetricTensor.from_powers(basis, 4))
    for order, dimension in (2, 30), (4, 3), (6, 5), (3, 10), (4, 8), (4, 10), (3, 15):
        time_list("Gaussian", gaussian_tensor(order, dimension))
    time_list("Gaussian, H-eigenpairs", gaussian_tensor(4, 8), entrywise=True)
    table("100,000 tensors of order 4, dimension 3", "work", "stack", "loop", "times faster")
    time_stacks()
