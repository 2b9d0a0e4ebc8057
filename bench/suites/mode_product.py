"""n-mode products. Against peers all allocate their output; against the limit it is given."""

import math
import string
from collections.abc import Callable
from functools import partial

import numpy as np
import polyad
import pytblis
import tensorly
import torch

from environment import Array
from suites.data import describe, gaussian, random_shape, random_source
from timing import best_peer, check_close, duration, geometric_mean, limit, race, row, table

LARGE = 1 << 22


def peers(x: Array, u: Array, mode: int) -> dict[str, Callable[[], object]]:
    """NumPy and PyTorch get the batched matmul that an expert would write, which copies nothing."""
    before, extent = math.prod(x.shape[:mode]), x.shape[mode]
    is_last = mode == x.ndim - 1
    left, right = (
        (x.reshape(before, extent), u.T) if is_last else (u, x.reshape(before, extent, -1))
    )
    torch_left, torch_right = torch.from_numpy(left), torch.from_numpy(right)
    labels = string.ascii_lowercase[: x.ndim]
    spec = f"{labels},z{labels[mode]}->{labels.replace(labels[mode], 'z')}"
    return {
        "NumPy": lambda: left @ right,
        "PyTorch": lambda: torch_left @ torch_right,
        "TensorLy": lambda: tensorly.tenalg.mode_dot(x, u, mode),
        "TBLIS": lambda: pytblis.contract(spec, x, u),
    }


def compare(x: Array, u: Array, mode: int) -> tuple[float, float, float]:
    """Prints a row. Returns the speed-ups over all and over tensor libraries, and the share."""
    fresh = partial(polyad.mode_product, x, u, mode)
    out = fresh()
    check_close(out, tensorly.tenalg.mode_dot(x, u, mode), f"{describe(x)} in mode {mode}")
    given = partial(fresh, out)
    times = race({"ours": fresh, "ours, given": given} | peers(x, u, mode))
    share = limit(2 * x.size * len(u), x, u, out) / times["ours, given"]
    peer, speedup = best_peer(times)
    shown_share = f"{share:.0%}" if x.size >= LARGE else ""
    row(describe(x), mode, len(u), duration(times["ours"]), peer, f"{speedup:.1f}", shown_share)
    return speedup, min(times["TensorLy"], times["TBLIS"]) / times["ours"], share


def run() -> None:
    random = random_source()
    table(
        "n-mode product",
        "tensor",
        "mode",
        "matrix rows",
        "Polyad",
        "best peer",
        "times faster",
        "of the limit",
    )
    shapes = [[256] * 3] + [
        random_shape(random, 3 + (bits % 3 == 2), 2**bits)
        for bits in (9, 12, 14, 16, 18, 20, 22, 23, 24)
    ]
    types = [np.float64] * len(shapes) + [np.float32, np.complex128]
    shapes += [random_shape(random, 3, 2**23), random_shape(random, 3, 2**22)]
    skinny, over_libraries, shares, speedups = [], [], [], []
    for shape, dtype in zip(shapes, types, strict=True):
        x = gaussian(random, shape, dtype)
        for mode, extent in enumerate(shape):
            few = 16 if shape == [256] * 3 else int(random.integers(2, min(32, extent) + 1))
            for rows in (few, extent) if random.random() < 0.5 or few == 16 else (few,):
                speedup, library, share = compare(x, gaussian(random, (rows, extent), dtype), mode)
                speedups.append(speedup)
                skinny += [speedup] * (rows <= 32)
                over_libraries += [library] * (rows <= 32)
                shares += [share] * (x.size >= LARGE)
    print(f"\nAt most 32 rows: {geometric_mean(skinny):.2f} times the best peer in geometric mean.")
    print(f"Against TensorLy and TBLIS alone: {geometric_mean(over_libraries):.2f}.")
    print(f"Lowest against the best peer: {min(speedups):.2f}.")
    print(f"Large cases: {geometric_mean(shares):.0%} of the limit, the lowest {min(shares):.0%}.")
