"""Tensor trains of given ranks, beside TensorLy's."""

from functools import partial

import numpy as np
import polyad
import tensorly
from tensorly.decomposition import tensor_train

from suites.data import describe, gaussian, random_source
from suites.decompose import with_noise
from timing import check, duration, race, row, table

CASES = (
    ((4,) * 11, 16, np.float64),
    ((4,) * 11, 16, np.float32),
    ((4,) * 10, 16, np.complex128),
    ((4,) * 5, 4, np.float64),
    ((2,) * 16, 8, np.float64),
    ((10,) * 5, 10, np.float64),
    ((8,) * 7, 40, np.float64),
    ((50,) * 4, 10, np.float64),
    ((16,) * 6, 12, np.float64),
)


def run() -> None:
    random = random_source()
    table("Tensor train", "tensor", "rank", "Polyad", "TensorLy", "times faster")
    for shape, rank, dtype in CASES:
        ranks = [1, *[rank] * (len(shape) - 1), 1]
        cores = [gaussian(random, (ranks[n], i, ranks[n + 1]), dtype) for n, i in enumerate(shape)]
        x = with_noise(random, tensorly.tt_to_tensor(cores), 0.01).astype(dtype, order="C")
        ours = np.linalg.norm(polyad.tensor_train(x, rank).reconstruct() - x)
        theirs = np.linalg.norm(tensor_train(x, rank).to_tensor() - x)
        check(ours <= theirs * 1.001, f"tensor train of {describe(x)}")
        times = race(
            {"ours": partial(polyad.tensor_train, x, rank), "peer": partial(tensor_train, x, rank)},
            rounds=1,
        )
        ratio = times["peer"] / times["ours"]
        row(describe(x), rank, duration(times["ours"]), duration(times["peer"]), f"{ratio:.1f}")
