"""Packed tensors of order 4 beside the fastest dense equivalent, our own included."""

from collections.abc import Callable

import numpy as np
import tensorly
from native import Array, Symmetric, bind, bind_fresh, bind_new, tensors
from timing import best_peer, check_close, duration, race, row, table

from suites.data import gaussian, random_source


def compare(
    work: str,
    function: str,
    dense: Array,
    arguments: list[object],
    factors: list[Array],
    in_numpy: Callable[[], Array],
) -> None:
    packed, result = Symmetric(), Symmetric()
    bind("polyad_symmetric_pack", dense, packed)()
    ours = bind_fresh(function, "polyad_symmetric_free", result, packed, *arguments)
    dense_ours, _ = bind_new(
        "polyad_mode_products", dense, len(factors), tensors(*factors), None, 0
    )
    contenders = {"ours": ours, "NumPy": in_numpy, "Polyad, dense": dense_ours}
    times = race(
        contenders | {"TensorLy": lambda: tensorly.tenalg.multi_mode_dot(dense, factors)}, rounds=3
    )
    unpack, actual = bind_new("polyad_symmetric_unpack", result)
    unpack()
    check_close(actual.copy().ravel(), in_numpy().ravel(), work)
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

    compare(
        "a vector in one mode", "polyad_symmetric_contract", dense, [v, 1], [v], lambda: chain(1, v)
    )
    compare(
        "a vector in three modes",
        "polyad_symmetric_contract",
        dense,
        [v, 3],
        [v] * 3,
        lambda: chain(3, v),
    )
    compare(
        "change of basis", "polyad_symmetric_transform", dense, [u], [u] * 4, lambda: chain(4, u.T)
    )


def run() -> None:
    table("Packed, order 4", "work", "dimension", "Polyad", "best dense", "times faster")
    for n in (32, 45, 64):
        compare_at(random_source(), n)
