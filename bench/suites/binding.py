"""What Python adds to each function: the time of a call less that spent within the library.

bench/make_stopwatch.py says how the latter is measured.
"""

import ctypes
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import polyad

from environment import BUILD, STARTING_ENVIRONMENT, Array
from suites.data import gaussian, known_mixture, random_source
from timing import check, duration, row, table

Calls = dict[str, Callable[[], object]]

# From the folder bench/, since a path in LD_PRELOAD may hold no space.
PRELOADED = "../build/bench/stopwatch.so ../build/libpolyad.so"


def products(n: int) -> Calls:
    random = random_source()
    x, u = gaussian(random, (n, n, n)), gaussian(random, (n, n))
    out, narrow = np.empty_like(x), u[:, : n // 4 + 1]
    return {
        "permute": partial(polyad.permute, x, (2, 0, 1)),
        "unfold": partial(polyad.unfold, x, 1),
        "fold": partial(polyad.fold, x.reshape(n, -1), 1, x.shape),
        "mode_product": partial(polyad.mode_product, x, u, 1),
        "mode_product, out": partial(polyad.mode_product, x, u, 1, out),
        "mode_products": partial(polyad.mode_products, x, [u] * 3),
        "mttkrp": partial(polyad.mttkrp, x, [narrow] * 3, 1),
        "outer": partial(polyad.outer, u, u[0]),
        "kronecker": partial(polyad.kronecker, u, u[:8, :8]),
        "khatri_rao": partial(polyad.khatri_rao, [u, u]),
        "einsum": partial(polyad.einsum, "ijk,jr,kr->ir", x, u, u),
        "dot": partial(polyad.dot, x, x),
        "norm": partial(polyad.norm, x),
    }


def symmetric(n: int) -> Calls:
    random = random_source()
    u = gaussian(random, (n, n))
    t = polyad.SymmetricTensor.from_powers(u, 4)
    dense = t.to_dense()
    return {
        "from_dense": partial(polyad.SymmetricTensor.from_dense, dense),
        "from_powers": partial(polyad.SymmetricTensor.from_powers, u, 4),
        "symmetrize": partial(polyad.symmetrize, dense),
        "to_dense": t.to_dense,
        "contract": partial(t.contract, u[0]),
        "transform": partial(t.transform, u),
        "flatten": t.flatten,
        "slices": partial(t.slices, 2),
        "hoevd": partial(polyad.hoevd, t, n // 2),
        "symmetric_tucker": partial(polyad.symmetric_tucker, t, n // 2, tol=1e-3),
        "symmetric_cp": partial(polyad.symmetric_cp, t, n),
        "best_rank_one": partial(polyad.best_rank_one, t, starts=2),
        "eigenpairs": partial(polyad.eigenpairs, t, starts=3),
        "diagonalize": partial(polyad.diagonalize, t),
    }


def decompositions(n: int) -> Calls:
    random = random_source()
    rank, basis = n // 16 + 1, np.linalg.qr(gaussian(random, (n, n)))[0]
    x = polyad.einsum("ir,jr,kr->ijk", *gaussian(random, (3, n, rank)))
    x += 0.1 * gaussian(random, x.shape)
    model = polyad.cp(x, rank)
    return {
        "hosvd": partial(polyad.hosvd, x, rank),
        "tucker": partial(polyad.tucker, x, rank),
        "cp": partial(polyad.cp, x, rank),
        "reconstruct": model.reconstruct,
        "cp_match": partial(polyad.cp_match, model, model),
        "joint_diagonalize": partial(
            polyad.joint_diagonalize, basis * gaussian(random, (5, 1, n)) @ basis.T
        ),
    }


def of_samples(x: Array, mixing: Array) -> Calls:
    model, sums = polyad.ICA(method="jade").fit(x), polyad.Accumulator(x.shape[1])
    sources, moments = model.transform(x), np.ones(len(mixing))
    pairs = (
        "rejection_rates",
        "interference_bound",
        "mixing_error",
        "align_mixing",
        "mixing_error_bound",
    )
    filters = ("amari_index", "minimum_distance_index", "separation_measure")
    return {
        "mean": partial(polyad.mean, x),
        "covariance": partial(polyad.covariance, x),
        "lagged_covariances": partial(polyad.lagged_covariances, x, (1, 2)),
        "moment": partial(polyad.moment, x, 3),
        "cumulant": partial(polyad.cumulant, x, 4),
        "complex_cumulant": partial(polyad.complex_cumulant, x.view(complex)),
        "Accumulator.add": partial(sums.add, x),
        "ICA.fit": partial(model.fit, x),
        "ICA.transform": partial(model.transform, x),
        "ICA.inverse_transform": partial(model.inverse_transform, sources),
        "ICA.remove": partial(model.remove, x, [0]),
        "ICA.assess": partial(model.assess, x),
        "beamform": partial(polyad.beamform, mixing),
        **{name: partial(getattr(polyad, name), model.mixing_, mixing) for name in pairs},
        **{name: partial(getattr(polyad, name), model.components_, mixing) for name in filters},
        "hardness": partial(polyad.hardness, mixing, 0.1),
        "pairwise_bound": partial(polyad.pairwise_bound, mixing, 0.1),
        "jade_rates": partial(polyad.jade_rates, mixing, 0, moments, moments),
    }


def in_and_around(call: Callable[[], object]) -> tuple[float, float]:
    """Seconds within the library, and outside it less the stopwatch's own."""
    process = ctypes.CDLL(None)
    process.stopwatch_cost.restype = ctypes.c_double
    lap_cost = min(process.stopwatch_cost() for _ in range(7))
    stopwatch = ctypes.c_double.in_dll(process, "stopwatch_seconds")
    laps = ctypes.c_int64.in_dll(process, "stopwatch_laps")
    start = time.perf_counter()
    call()
    repeats = range(min(int(0.002 / (time.perf_counter() - start)) + 1, 500))
    rounds = []
    for _ in range(7):
        stopwatch.value = laps.value = 0
        start = time.perf_counter()
        for _ in repeats:
            call()
        whole, inside = time.perf_counter() - start, stopwatch.value
        around = whole - inside - laps.value * lap_cost
        rounds.append((inside / len(repeats), around / len(repeats)))
    check(inside > 0, "the stopwatch saw no call into the library")
    return min(inside for inside, _ in rounds), min(around for _, around in rounds)


def overheads() -> None:
    polyad.select_kernels(sys.argv[1])
    warnings.simplefilter("ignore", UserWarning)
    small = products(4) | symmetric(3) | decompositions(4) | of_samples(*known_mixture(4, 200))
    large = (
        products(160)
        | symmetric(40)
        | decompositions(160)
        | of_samples(*known_mixture(32, 100_000))
    )
    table("Through Python", "function", "small, in C", "Python adds", "large, in C", "Python adds")
    for name in small:
        (inside, around), (long_inside, long_around) = map(
            in_and_around, (small[name], large[name])
        )
        row(
            name,
            duration(inside),
            duration(around),
            duration(long_inside),
            f"{long_around / long_inside:.1%}",
        )


def run() -> None:
    """The stopwatch gets a process of its own, where it slows no other suite."""
    sys.stdout.flush()
    script = "import environment, suites.binding; suites.binding.overheads()"
    subprocess.run(
        [sys.executable, "-c", script, polyad.kernels()],
        cwd=BUILD.parent / "bench",
        env=STARTING_ENVIRONMENT | {"LD_PRELOAD": PRELOADED},
        check=True,
    )

    table("Taking turns with NumPy", "work", "apart", "in turns", "ratio")
    for n, side in ((64, 300), (128, 700), (256, 1500)):
        x, a = gaussian(random_source(), (n, n, n)), gaussian(random_source(), (side, side))
        steps = [
            partial(polyad.mode_product, x, x[0], 1, np.empty_like(x)),
            partial(np.matmul, a, a, np.empty_like(a)),
        ]
        apart, in_turns = sum(mean_time([step]) for step in steps), mean_time(steps)
        row(
            f"mode product of {n}³, matmul of {side}²",
            duration(apart),
            duration(in_turns),
            f"{in_turns / apart:.2f}",
        )


def mean_time(steps: list[partial[Array]]) -> float:
    """A mean, since pools that fight show in the slow rounds."""
    time.sleep(0.3)
    start, rounds = time.perf_counter(), 0
    while time.perf_counter() - start < 1:
        for step in steps:
            step()
        rounds += 1
    return (time.perf_counter() - start) / rounds
