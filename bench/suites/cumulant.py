"""The fourth cumulant beside NumPy's SYRK of all pair products, and its use of memory."""

import math
from functools import partial

import numpy as np
import polyad

from environment import Array
from suites.data import mixture
from timing import check_close, dgemm_rate, duration, peak_megabytes, race, row, table


def numpy_cumulant(x: Array) -> Array:
    """The cumulant as a matrix over pairs, in blocks that keep the products in cache."""
    z = np.ascontiguousarray((x - x.mean(0)).T)
    first, second = np.triu_indices(len(z))
    moment = np.zeros((len(first), len(first)), x.dtype)
    for start in range(0, len(x), 4096):
        block = z[:, start : start + 4096]
        pairs = np.concatenate([block[i] * block[i:] for i in range(len(z))])
        moment += pairs @ pairs.T
    r = z @ z.T / len(x)
    rows, columns = r[first], r[second]
    gaussian = rows[:, first] * columns[:, second] + rows[:, second] * columns[:, first]
    result: Array = moment / len(x) - np.outer(r[first, second], r[first, second]) - gaussian
    return result


def compare(channels: int, samples: int, dtype: type) -> None:
    x: Array = mixture(channels, samples).astype(dtype)
    ours = partial(polyad.cumulant, x, 4)
    times = race({"ours": ours, "numpy": lambda: numpy_cumulant(x)})
    first, second = np.triu_indices(channels)
    expected = numpy_cumulant(x)[second[:, None] <= first]
    check_close(ours().entries, expected, f"the cumulant of {channels} channels")
    rate = 2 * math.comb(channels + 3, 4) * samples / times["ours"]
    row(
        f"{channels} x {samples:,}, {x.dtype}",
        duration(times["ours"]),
        duration(times["numpy"]),
        f"{times['numpy'] / times['ours']:.1f}",
        f"{rate / dgemm_rate():.0%}",
    )


def extra_memory(samples: int) -> None:
    x = mixture(32, samples)
    peak = peak_megabytes(partial(polyad.ICA(method="jade").fit, x))
    row(f"32 x {samples:,}", f"{x.nbytes / 1e6:.0f} MB", f"{peak:.0f} MB")


def run() -> None:
    table(
        "Fourth cumulant",
        "channels x samples",
        "Polyad",
        "NumPy",
        "times faster",
        "of DGEMM's rate",
    )
    for channels, samples in (
        (16, 100_000),
        (27, 54_321),
        (32, 100_000),
        (48, 100_000),
        (64, 100_000),
    ):
        compare(channels, samples, np.float64)
    compare(48, 100_000, np.float32)
    table("Memory of a JADE fit", "channels x samples", "input", "peak beyond it")
    for samples in (30_000, 3_000_000):
        extra_memory(samples)
