"""Tucker models of tensors with missing entries, beside TensorLy's."""

import time
from functools import partial

import numpy as np
import polyad
import tensorly
from tensorly.decomposition import tucker

from suites.data import describe, gaussian, random_source
from suites.decompose import with_noise
from timing import best_time, check, duration, row, table

CASES = (
    ((20, 25, 22), 3, 0.3),
    ((60, 50, 70), 5, 0.1),
    ((60, 50, 70), 5, 0.5),
    ((60, 50, 70), 5, 0.8),
    ((1500, 20, 24), 4, 0.4),
    ((18, 16, 20, 15), 3, 0.6),
)


def run() -> None:
    random = random_source()
    table(
        "Tucker with missing entries",
        *("tensor", "rank", "missing", "Polyad", "TensorLy", "times faster"),
    )
    for shape, rank, share in CASES:
        ranks = [rank] * len(shape)
        factors = [gaussian(random, (n, rank)) for n in shape]
        truth = tensorly.tucker_to_tensor((gaussian(random, ranks), factors))
        mask = random.random(shape) >= share
        x = np.where(mask, with_noise(random, truth, 0.05), np.nan)
        error = np.linalg.norm(polyad.tucker(x, rank).reconstruct() - truth)
        check(error < 0.05 * np.linalg.norm(truth), f"Tucker of {describe(x)}")
        ours = best_time(partial(polyad.tucker, x, rank))
        # The peer takes about the fewest sweeps that come within 5% of our distance from the truth.
        cells = ["missed", ""]
        for sweeps in (2, 3, 4, 6, 9, 13, 20, 30, 45, 70, 100, 150, 230):
            start = time.perf_counter()
            model = tucker(np.nan_to_num(x), ranks, mask=mask, n_iter_max=sweeps, tol=0)
            seconds = time.perf_counter() - start
            if np.linalg.norm(model.to_tensor() - truth) <= 1.05 * error:
                cells = [duration(seconds), f"{seconds / ours:.1f}"]
                break
            if seconds > 3:
                cells = ["over 3 s", ""]
                break
        row(describe(x), rank, f"{share:.0%}", duration(ours), *cells)
