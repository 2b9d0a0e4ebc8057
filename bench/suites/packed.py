"""Packed tensors of order 4 beside the fastest dense equivalent, our own included."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polyad
import tensorly

from environment import Array
from suites.data import gaussian, random_source
from timing import best_peer, check_close, duration, peak_megabytes, race, row, table


def compare(
    work: str,
    ours: Callable[[], polyad.SymmetricTensor],
    dense: Array,
    factors: list[Array],
    in_numpy: Callable[[], Array],
) -> None:
    contenders: dict[str, Callable[[], object]] = {
        "ours": ours,
        "NumPy": in_numpy,
        "Polyad, dense": lambda: polyad.mode_products(dense, factors),
    }
    times = race(
        contenders | {"TensorLy": lambda: tensorly.tenalg.multi_mode_dot(dense, factors)}, rounds=3
    )
    check_close(ours().to_dense().ravel(), in_numpy().ravel(), work)
    peer, speedup = best_peer(times)
    row(work, len(dense), duration(times["ours"]), peer, f"{speedup:.1f}")


def compare_at(random: np.random.Generator, n: int) -> None:
    vectors, u, v = gaussian(random, (n, 5)), gaussian(random, (n, n)), gaussian(random, (n,))
    dense = np.einsum("ar,br,cr,dr->abcd", *[vectors] * 4)

    def chain(count: int, factor: Array) -> Array:
        x = dense
        for _ in range(count):
            x = x.reshape(n, -1).T @ factor
        return x

    packed = polyad.SymmetricTensor.from_dense(dense)
    compare("a vector in one mode", lambda: packed.contract(v), dense, [v], lambda: chain(1, v))
    compare(
        "a vector in three modes",
        lambda: packed.contract(v, 3),
        dense,
        [v] * 3,
        lambda: chain(3, v),
    )
    compare("change of basis", lambda: packed.transform(u), dense, [u] * 4, lambda: chain(4, u.T))


def compare_many(random: np.random.Generator, n: int, columns: int, count: int) -> None:
    packed = polyad.symmetrize(gaussian(random, (n,) * 4))
    dense, vectors = packed.to_dense(), gaussian(random, (n, columns))
    rows = np.ascontiguousarray(vectors.T)

    def in_numpy() -> Array:
        """One matrix product takes up to two modes, and batched ones the rest."""
        first = rows if count == 1 else (rows[:, :, None] * rows[:, None]).reshape(columns, -1)
        x = first @ dense.reshape(first.shape[1], -1)
        if count == 4:
            return np.einsum("ri,ri->r", x, first)
        return np.einsum("rij,rj->ri", x.reshape(-1, n, n), rows) if count == 3 else x

    ours = partial(packed.contract, vectors, count)
    check_close(ours().to_dense().ravel(), in_numpy().ravel(), f"{count} modes with many vectors")
    memory = peak_megabytes(ours) - ours().entries.nbytes / 1e6
    times = race({"ours": ours, "NumPy": in_numpy})
    cells = duration(times["ours"]), duration(times["NumPy"])
    row(
        n,
        columns,
        count,
        *cells,
        f"{times['NumPy'] / times['ours']:.1f}",
        f"{max(memory, 0):.0f} MB",
    )


def run() -> None:
    table("Packed, order 4", "work", "dimension", "Polyad", "best dense", "times faster")
    for n in (32, 45, 64):
        compare_at(random_source(), n)
    table(
        "Packed, order 4, contracted with many vectors",
        *(
            "dimension",
            "vectors",
            "modes",
            "Polyad",
            "NumPy, dense",
            "times faster",
            "extra memory",
        ),
    )
    for n, columns in ((3, 100_000), (12, 5000), (32, 500), (64, 100)):
        for count in (1, 2, 3, 4):
            compare_many(random_source(), n, columns, count)
