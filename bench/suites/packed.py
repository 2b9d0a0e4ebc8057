"""Packed tensors of order 4 beside the fastest dense equivalent, our own included."""

from collections.abc import Callable

import numpy as np
import polyad
import tensorly

from environment import Array
from suites.data import gaussian, random_source
from timing import best_peer, check_close, duration, race, row, table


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


def run() -> None:
    table("Packed, order 4", "work", "dimension", "Polyad", "best dense", "times faster")
    for n in (32, 45, 64):
        compare_at(random_source(), n)
