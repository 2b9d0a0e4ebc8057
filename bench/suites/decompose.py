"""The decompositions beside TensorLy, pyttb and a NumPy version, at equal or lower error."""

import contextlib
import io
import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polyad
import pyttb
import tensorly
from tensorly import decomposition

from environment import Array
from suites.data import describe, gaussian, random_source
from timing import best_time, check, duration, iteration_seconds, peak_megabytes, race, row, table

DENSE_CASES = (((20, 20, 20), 4), ((90, 71, 83), 12), ((200, 200, 200), 20), ((41, 50, 45, 60), 7))


def with_noise(random: np.random.Generator, x: Array, share: float) -> Array:
    return x + gaussian(random, x.shape) * (share * np.linalg.norm(x) / math.sqrt(x.size))


def error_of(x: Array, approximation: Array) -> float:
    return float(np.linalg.norm(x - approximation) / np.linalg.norm(x))


def quietly(run: Callable[[], Any]) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        return run()


def conjugate(x: Array) -> Array:
    return x.conj() if x.dtype.kind == "c" else x


def numpy_hosvd(x: Array, rank: int) -> tuple[Array, list[Array]]:
    """Sequential truncation by Gram matrices; each product moves its mode to the end."""
    factors = []
    for _ in range(x.ndim):
        unfolded = x.reshape(len(x), -1)
        factors.append(
            np.linalg.eigh(unfolded @ conjugate(unfolded).T)[1][:, : -rank - 1 : -1].copy()
        )
        x = (unfolded.T @ conjugate(factors[-1])).reshape(*x.shape[1:], rank)
    return x, factors


def compare_hosvd(random: np.random.Generator, shape: tuple[int, ...], rank: int) -> None:
    ranks = [rank] * len(shape)
    planted = (gaussian(random, ranks), [gaussian(random, (n, rank)) for n in shape])
    x = with_noise(random, tensorly.tucker_to_tensor(planted), 0.1)
    ours = partial(polyad.hosvd, x, ranks, sequential=True)
    model, in_pyttb = ours(), pyttb.tensor(x)
    peers: dict[str, Callable[[], Any]] = {
        "exact": lambda: decomposition.tucker(x, ranks, n_iter_max=0),
        "randomized": lambda: decomposition.tucker(
            x, ranks, n_iter_max=0, svd="randomized_svd", random_state=0
        ),
        "NumPy": lambda: numpy_hosvd(x, rank),
    }
    memory = peak_megabytes(ours)
    times = race(
        {"ours": ours}
        | peers
        | {"pyttb": lambda: pyttb.hosvd(in_pyttb, 0, verbosity=0, ranks=[rank - 1] * len(shape))}
    )
    for name, peer in peers.items():
        check(
            model.relative_error <= error_of(x, tensorly.tucker_to_tensor(peer())) * (1 + 1e-6),
            f"HOSVD against {name}",
        )
    times["TensorLy"] = min(times["exact"], times["randomized"])
    speedups = (f"{times[name] / times['ours']:.1f}" for name in ("TensorLy", "pyttb", "NumPy"))
    row(describe(x), rank, duration(times["ours"]), *speedups, f"{memory:.0f} MB")


def time_to_fit(run: Callable[[int], float], goal: float) -> tuple[float, float]:
    """Seconds until a peer's error is within 0.1% of the goal, and that error."""
    sweeps, seconds, error = 2, 0.0, math.inf
    while error > goal * 1.001 and seconds < 4 and sweeps < 2000:
        sweeps = sweeps * 3 // 2
        start = time.perf_counter()
        error = run(sweeps)
        seconds = time.perf_counter() - start
    return seconds, error


def compare_cp(random: np.random.Generator, shape: tuple[int, ...], rank: int) -> None:
    x = with_noise(
        random, tensorly.cp_to_tensor((None, [gaussian(random, (n, rank)) for n in shape])), 0.1
    )
    ours, in_pyttb = partial(polyad.cp, x, rank), pyttb.tensor(x)

    def by_tensorly(sweeps: int) -> float:
        errors = decomposition.parafac(
            x, rank, sweeps, svd="randomized_svd", tol=1e-300, random_state=0, return_errors=True
        )[1]
        return float(errors[-1])

    def by_pyttb(sweeps: int) -> float:
        return 1 - float(
            quietly(lambda: pyttb.cp_als(in_pyttb, rank, 0, sweeps, init="nvecs", printitn=0))[2][
                "fit"
            ]
        )

    memory = peak_megabytes(ours)
    seconds = best_time(ours)
    goal = ours().relative_error
    fits = {"TensorLy": time_to_fit(by_tensorly, goal), "pyttb": time_to_fit(by_pyttb, goal)}
    check(goal <= min(error for _, error in fits.values()) * (1 + 1e-6), f"CP of {describe(x)}")
    to_fit = (
        f"{'over ' * (error > goal * 1.001)}{time / seconds:.1f}" for time, error in fits.values()
    )

    # The same count of sweeps on noise, where none converges. Ours on the full tensor are timed
    # through the progress callback, since a fit spends most of its sweeps on the Tucker core.
    noise = gaussian(random, shape)
    sweep = full_sweep_seconds(noise, rank)
    few, many = (
        best_time(partial(decomposition.parafac, noise, rank, n, init="random", tol=0))
        for n in (2, 12)
    )
    row(
        describe(x),
        rank,
        duration(sweep),
        f"{(many - few) / 10 / sweep:.1f}",
        duration(seconds),
        *to_fit,
        f"{memory:.0f} MB",
    )


def full_sweep_seconds(x: Array, rank: int) -> float:
    """The median of the last sweeps of a fit, which run on the whole tensor."""
    with warnings.catch_warnings(action="ignore"):  # x is noise
        sweeps = iteration_seconds(lambda note: polyad.cp(x, rank, tol=1e-6, progress=note))
    return float(np.median(sweeps[-11:]))


def run() -> None:
    random = random_source()
    table(
        "Sequentially truncated HOSVD",
        "tensor",
        "rank",
        "Polyad",
        "times TensorLy",
        "times pyttb",
        "times NumPy",
        "extra memory",
    )
    for shape, rank in (*DENSE_CASES, ((330, 300, 270), 30)):
        compare_hosvd(random, shape, rank)
    table(
        "Dense CP",
        "tensor",
        "rank",
        "a sweep",
        "times TensorLy",
        "a fit",
        "times TensorLy",
        "times pyttb",
        "extra memory",
    )
    for shape, rank in DENSE_CASES:
        compare_cp(random, shape, rank)
