"""Stacks of small matrices, and single large ones, beside numpy.linalg."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polyad

from environment import Array
from suites.data import gaussian, random_source
from timing import check, duration, geometric_mean, race, row, table

COUNT = 100_000
SIZES = (3, 5, 8)
TYPES = (np.float64, np.float32, np.complex128)
PEERS: dict[str, Callable[..., Any]] = {
    "solve": np.linalg.solve,
    "eigh": np.linalg.eigh,
    "det": np.linalg.det,
    "inv": np.linalg.inv,
    "cholesky": np.linalg.cholesky,
    "qr": np.linalg.qr,
    "svd": partial(np.linalg.svd, full_matrices=False),
    "pinv": np.linalg.pinv,
    "matmul": np.matmul,
    "lstsq": partial(np.linalg.lstsq, rcond=None),
}


def adjoint(a: Array) -> Array:
    return a.conj().swapaxes(-1, -2)


def operands(name: str, shape: list[int], dtype: Any) -> tuple[Array, ...]:
    random = random_source()
    a = gaussian(random, shape, dtype)
    if name == "eigh":
        return (a + adjoint(a),)
    if name == "cholesky":
        return (a @ adjoint(a) + np.eye(shape[-1], dtype=dtype),)
    if name == "matmul":
        return a, gaussian(random, shape, dtype)
    return (a, gaussian(random, [*shape[:-1], 1], dtype)) if name in {"solve", "lstsq"} else (a,)


def backward_error(name: str, found: Any, a: Array, b: Array | None = None) -> float:
    """The largest in the stack. Determinants and products are compared with NumPy's."""

    def norm(x: Array) -> Any:
        return np.linalg.norm(x, axis=(-2, -1))

    if name == "det":
        bound = np.linalg.norm(a, axis=-1).prod(-1)
        return float(np.max(abs(found - np.linalg.det(a)) / bound))
    if name in {"solve", "inv", "pinv"}:
        residual = a @ found - (np.eye(a.shape[-1]) if b is None else b)
        return float(np.max(norm(residual) / norm(a) / norm(found)))
    if b is not None:
        residual = a @ b - found if name == "matmul" else adjoint(a) @ (a @ found[0] - b)
        return float(np.max(norm(residual) / norm(a) / norm(b)))
    if name == "cholesky":
        left, right = found, adjoint(found)
    elif name == "eigh":
        left, right = found[1] * found[0][..., None, :], adjoint(found[1])
    else:
        left, right = found if name == "qr" else (found[0] * found[1][..., None, :], found[2])
    return float(np.max(norm(left @ right - a) / norm(a)))


def compare(name: str, shape: list[int], dtype: Any) -> tuple[float, float]:
    """Our time, and how many times faster that is."""
    given = operands(name, shape, dtype)
    ours = partial(getattr(polyad, name), *given)
    error = backward_error(name, ours(), *given)
    check(error < 100 * np.finfo(dtype).eps, f"{name} of {shape} is off by {error:.1g}")
    times = race({"ours": ours, "NumPy": partial(PEERS[name], *given)}, rounds=1)
    return times["ours"], times["NumPy"] / times["ours"]


def run() -> None:
    # The other stacks are shorter only to keep NumPy's share of the run short.
    columns = [f"{n} x {n}" for n in SIZES]
    table("Stacks: time for one matrix, and times faster than NumPy", "", "type", "stack", *columns)
    speedups = []
    for name in list(PEERS)[:-1]:
        for dtype in TYPES if name not in {"pinv", "matmul"} else TYPES[:1]:
            count = COUNT if name in {"solve", "eigh"} and dtype is np.float64 else COUNT // 10
            found = [compare(name, [count, n, n], dtype) for n in SIZES]
            cells = [f"{duration(seconds / count)}, {ratio:.1f}" for seconds, ratio in found]
            row(name, np.dtype(dtype).name, count, *cells)
            speedups += [ratio for _, ratio in found]
    print(f"\nGeometric mean {geometric_mean(speedups):.1f}, the lowest {min(speedups):.1f}.")
    sizes = (8, 60, 600)
    table("One matrix: time, and times faster than NumPy", "", *[f"{n} x {n}" for n in sizes])
    for name in ("solve", "inv", "cholesky", "qr", "eigh", "svd", "lstsq"):
        found = [compare(name, [n * (1 + (name == "lstsq")), n], np.float64) for n in sizes]
        label = "lstsq, twice the rows" if name == "lstsq" else name
        row(label, *[f"{duration(seconds)}, {ratio:.1f}" for seconds, ratio in found])
