"""Non-negative CP beside TensorLy's HALS, at equal or lower error."""

import math
import time
from functools import partial

import numpy as np
import polyad
import tensorly
from tensorly.decomposition import non_negative_parafac_hals

from suites.data import describe, random_source
from suites.decompose import error_of, with_noise
from timing import best_time, check, duration, row, table

CASES = (
    ((100, 100, 100), 10, 0.0),
    ((100, 100, 100), 10, 0.5),
    ((12, 60, 40), 3, 0.0),
    ((2000, 40, 30), 6, 0.3),
    ((30, 25, 35, 20), 5, 0.3),
    ((200, 180, 150), 16, 0.5),
)


def compare(random: np.random.Generator, shape: tuple[int, ...], rank: int, zeros: float) -> None:
    factors = [random.random((n, rank)) * (random.random((n, rank)) >= zeros) for n in shape]
    x = with_noise(random, np.ascontiguousarray(tensorly.cp_to_tensor((None, factors))), 0.02)
    ours = partial(polyad.cp, x, rank, nonnegative=True)
    seconds, goal = best_time(ours), ours().relative_error
    # The peer's default is 100 sweeps. It gets 400, and its faster start that reaches the answer.
    peer = math.inf
    for init in ("svd", "random"):
        start = time.perf_counter()
        model = non_negative_parafac_hals(
            x, rank, 400, init, "randomized_svd", tol=1e-6, random_state=0
        )
        spent = time.perf_counter() - start
        error = error_of(x, tensorly.cp_to_tensor(model))
        check(goal <= error * (1 + 1e-6), f"non-negative CP of {describe(x)}")
        peer = min(peer, spent) if error <= goal * 1.001 else peer
    cells = (duration(peer), f"{peer / seconds:.0f}") if math.isfinite(peer) else ("missed", "")
    row(describe(x), rank, f"{zeros:.0%}", duration(seconds), *cells)


def run() -> None:
    random = random_source()
    table("Non-negative CP", "tensor", "rank", "zeros in factors", "Polyad", "HALS", "times faster")
    for case in CASES:
        compare(random, *case)
