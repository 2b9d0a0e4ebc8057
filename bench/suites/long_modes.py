"""Truncated HOSVD and Tucker of tensors with a long mode, beside scikit-learn's randomized SVD."""

import math
from functools import partial

import numpy as np
import polyad
import tensorly
from sklearn.utils.extmath import randomized_svd

from environment import Array
from suites.data import describe, gaussian, random_source
from suites.decompose import with_noise
from timing import check, duration, peak_megabytes, race, row, table


def randomized_core(x: Array, rank: int, power_steps: int) -> Array:
    """Truncates the modes in turn, the longest first."""
    for mode in np.argsort(x.shape)[::-1]:
        moved = np.moveaxis(x, mode, 0)
        _, values, right = randomized_svd(
            moved.reshape(len(moved), -1), rank, n_iter=power_steps, random_state=0
        )
        x = np.moveaxis((values[:, None] * right).reshape(rank, *moved.shape[1:]), 0, mode)
    return x


def compare(random: np.random.Generator, shape: list[int], rank: int, noise: float) -> None:
    planted = gaussian(random, [rank] * len(shape)), [gaussian(random, (n, rank)) for n in shape]
    x = with_noise(random, np.ascontiguousarray(tensorly.tucker_to_tensor(planted)), noise)
    ours = {
        "sequential": partial(polyad.hosvd, x, rank, sequential=True),
        "plain": partial(polyad.hosvd, x, rank),
        "Tucker": partial(polyad.tucker, x, rank),
    }
    goal = max(work().relative_error for work in ours.values())
    # The peer takes the fewest power steps that come within 0.1% of our error.
    for steps in range(8):
        kept = np.linalg.norm(randomized_core(x, rank, steps)) / np.linalg.norm(x)
        if (error := math.sqrt(1 - kept**2)) <= goal * 1.001:
            break
    check(goal <= error * 1.001, f"HOSVD of {describe(x)}")
    memory = max(map(peak_megabytes, ours.values())) * 1e6 / x.nbytes
    times = race(ours | {"peer": partial(randomized_core, x, rank, steps)})
    ratios = (f"{times['peer'] / times[name]:.1f}" for name in ours)
    row(describe(x), rank, duration(times["sequential"]), *ratios, f"{memory:.2f}")


def run() -> None:
    random = random_source()
    table(
        "A long mode: times faster than randomized SVDs",
        *("tensor", "rank", "sequential HOSVD", "times", "plain HOSVD", "Tucker"),
        "extra memory over the input's",
    )
    for length, others in ((2000, 70), (5000, 45), (20_000, 25), (100_000, 12)):
        for place in (0, 1, 2):
            shape = list(map(int, others * random.uniform(0.8, 1.25, 2)))
            shape.insert(place, length)
            rank = int(random.integers(3, min(10, others // 3) + 1))
            compare(random, shape, rank, noise=float(random.choice([0.01, 0.1, 0.3])))
