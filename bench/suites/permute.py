"""Permuting copies into a given output."""

from functools import partial

import numpy as np
import polyad
import torch

from environment import Array
from suites.data import describe, gaussian, random_shape, random_source
from timing import best_peer, check, duration, geometric_mean, limit, race, row, table


def compare(x: Array, modes: list[int]) -> float:
    view = x.transpose(modes)
    out = np.empty(view.shape, x.dtype)
    ours = partial(polyad.permute, x, modes, out)
    ours()
    check(np.array_equal(out, view), f"{describe(x)} permuted by {modes}")
    source, target = torch.from_numpy(view), torch.from_numpy(out)
    times = race(
        {
            "ours": ours,
            "NumPy": lambda: np.copyto(out, view),
            "PyTorch": lambda: target.copy_(source),
        }
    )
    share = limit(0, x, out) / times["ours"]
    peer, speedup = best_peer(times)
    row(
        describe(x),
        " ".join(map(str, modes)),
        duration(times["ours"]),
        peer,
        f"{speedup:.1f}",
        f"{share:.0%}" if x.nbytes > 5e7 else "",
    )
    return share


def run() -> None:
    random = random_source()
    table(
        "Permutation", "tensor", "modes", "Polyad", "best peer", "times faster", "of copy bandwidth"
    )
    shares = [
        compare(gaussian(random, [2 ** (24 // order)] * order), list(range(order))[::-1])
        for order in (2, 3, 4, 6, 12)
    ]
    cases = [(order, 24, np.float64) for order in (2, 3, 3, 4, 4, 5, 6, 8)]
    for order, bits, dtype in [
        *cases,
        (3, 24, np.float32),
        (4, 23, np.complex128),
        *((3, bits, np.float64) for bits in (9, 14, 19)),
    ]:
        modes = list(range(order))
        while modes == sorted(modes):
            random.shuffle(modes)
        share = compare(gaussian(random, random_shape(random, order, 2**bits), dtype), modes)
        shares += [share] * (bits > 20)
    print(f"\nLarge cases: {geometric_mean(shares):.0%} of a copy, the lowest {min(shares):.0%}.")
