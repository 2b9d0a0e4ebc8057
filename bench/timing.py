"""Timing beside peers, the machine's limits, and result tables."""

import ctypes
import functools
import math
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polyad

from environment import Array

THREADS = polyad.threads()

# Idle BLAS and OpenMP threads spin for a while, and would take a core from the next contender.
SETTLE_SECONDS = 0.12


def best_time(run: Callable[[], object], seconds: float = 0.08) -> float:
    """The fastest of as many runs as fit in about this long; at least two, unless one is slow."""
    time.sleep(SETTLE_SECONDS)
    times: list[float] = []
    spent = 0.0
    while spent < (1.0 if len(times) < 3 else seconds):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times)


def race(contenders: dict[str, Callable[[], object]], rounds: int = 2) -> dict[str, float]:
    """Each contender's best time. They take turns, so that a noisy moment favours none."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, run in contenders.items():
            best[name] = min(best[name], best_time(run))
    return best


def iteration_seconds(fit: Callable[[Callable[[int, float], None]], object]) -> Array:
    """The time of each iteration of a fit, which is given a progress callback."""
    moments: list[float] = []
    fit(lambda _iteration, _residual: moments.append(time.perf_counter()))
    return np.diff(moments)


@functools.cache
def dgemm_rate() -> float:
    """Operations per second of NumPy's OpenBLAS on large square matrices."""
    n = 2400
    a, b, c = np.random.default_rng(0).standard_normal((3, n, n))
    return 2 * n**3 / race({"dgemm": lambda: np.matmul(a, b, out=c)}, rounds=4)["dgemm"]


@functools.cache
def copy_bandwidth() -> float:
    """Bytes read plus written per second, with every thread copying its part of 2^24 doubles."""
    source, target = np.ones((2, 1 << 24))
    parts = np.array_split(target, THREADS), np.array_split(source, THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        seconds = race({"copy": lambda: list(pool.map(np.copyto, *parts))}, rounds=4)["copy"]
    return float(2 * source.nbytes / seconds)


def read_bandwidth() -> float:
    """Bytes per second of NumPy's scalar product: what bounds work that mostly reads."""
    x = np.ones(1 << 24)
    return x.nbytes / race({"read": lambda: x @ x}, rounds=4)["read"]


def peak_megabytes(run: Callable[[], object]) -> float:
    """How far resident memory rises during a run."""

    def resident(field: str) -> float:
        found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(found[1]) / 1e3 if found else math.nan

    ctypes.CDLL(None).malloc_trim(0)  # or the run would reuse memory that is resident already
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident("VmRSS")
    run()
    return resident("VmHWM") - before


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def table(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def check(condition: object, what: str) -> None:
    """A wrong answer ends the run: its time would mean nothing."""
    if not condition:
        raise SystemExit(f"wrong answer: {what}")


def check_close(actual: Array, expected: Array, what: str) -> None:
    error = np.abs(actual - expected).max() / np.abs(expected).max()
    check(error < 1e3 * np.finfo(actual.dtype).eps, f"{what} is off by {error:.1g}")


def limit(operations: float, *arrays: Array) -> float:
    """The longer of the operations at DGEMM's rate and of moving the arrays once."""
    real_operations = operations * (4 if np.iscomplexobj(arrays[0]) else 1)
    rate = dgemm_rate() * 8 / arrays[0].real.itemsize
    return max(real_operations / rate, sum(x.nbytes for x in arrays) / copy_bandwidth())


def best_peer(times: dict[str, float]) -> tuple[str, float]:
    """The fastest peer's cell in a table, and how many times faster "ours" is."""
    name = min((name for name in times if not name.startswith("ours")), key=times.__getitem__)
    return f"{duration(times[name])} ({name})", times[name] / times["ours"]
