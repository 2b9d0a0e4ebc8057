"""The functions that only C has, beside NumPy's."""

import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np

from environment import BUILD
from suites.data import gaussian, random_source
from timing import best_time, row, table

TYPES = [None, np.float32, np.float64, np.complex64, np.complex128]
KINDS: dict[str, tuple[int, Any, bool]] = {
    "small": (27, np.float64, False),
    "usual": (1225, np.float64, False),
    "ten times": (3873, np.float64, False),
    "transposed": (1225, np.float64, True),
    "float32": (1225, np.float32, False),
    "complex": (1225, np.complex128, False),
}


def speedups(side: int, dtype: Any, is_transposed: bool) -> dict[str, float]:
    random = random_source()
    x, y, out = gaussian(random, (3, side, side), dtype)
    x, wide, reals = (
        x.T if is_transposed else x,
        np.empty(x.shape, complex),
        out.view(out.real.dtype),
    )
    moduli, same = np.empty(x.shape, reals.dtype), x.copy()
    joined, stacked = np.empty((side, 2 * side), dtype), np.empty((2, side, side), dtype)

    def identity() -> None:
        out.fill(0)
        np.fill_diagonal(out, 1)

    peers: dict[str, Callable[[], object]] = {
        "scale": lambda: np.multiply(x, 2, out),
        "add": lambda: np.add(x, y, out),
        "hadamard": lambda: np.multiply(x, y, out),
        "conjugate": lambda: np.conjugate(x, out),
        "convert": lambda: np.copyto(wide, x),
        "sum": lambda: x.sum(0),
        "sum_of_rows": lambda: x.sum(1),
        "subtract": lambda: np.subtract(x, y, out),
        "divide": lambda: np.divide(x, y, out),
        "absolute": lambda: np.absolute(x, moduli),
        "apply": lambda: np.cos(x.real, out),
        "apply_blocks": lambda: np.negative(x, out),
        "average": lambda: x.mean(0),
        "maximum": lambda: x.max(0),
        "maximum_of_rows": lambda: x.max(1),
        "minimum_of_all": lambda: x.min(),
        "places": lambda: x.argmax(0),
        "places_in_rows": lambda: x.argmax(1),
        "place_in_all": lambda: x.argmax(),
        "all_close": lambda: np.allclose(x, same),
        "concatenate": lambda: np.concatenate((x, y), 1, joined),
        "stack": lambda: np.stack((x, y), 0, stacked),
        "identity": identity,
        "range": lambda: np.arange(side * side, dtype=dtype),
        "fill": lambda: x.fill(1),
        "random_uniform": lambda: random.random(dtype=reals.dtype, out=reals),
        "random_normal": lambda: random.standard_normal(dtype=reals.dtype, out=reals),
    }
    words = BUILD / "bench/arithmetic", side, TYPES.index(dtype), int(is_transposed)
    lines = subprocess.check_output(list(map(str, words)), text=True).splitlines()
    return {
        name: best_time(peers[name], 0.03) / float(seconds)
        for name, seconds in map(str.split, lines)
    }


def run() -> None:
    columns = [speedups(*kind) for kind in KINDS.values()]
    table("From C: times faster than NumPy", "function", *KINDS)
    for name in columns[0]:
        row(name, *(f"{column[name]:.1f}" for column in columns))
