"""Joint diagonalization of nearly commuting matrices, beside R's frjd and pyRiemann."""

import numpy as np
import polyad
from pyriemann.utils.ajd import rjd

from environment import Array
from suites.data import gaussian, random_source, run_r
from timing import best_time, check, duration, row, table


def off_diagonal(stack: Array, rotation: Array) -> float:
    turned = rotation @ stack @ rotation.T
    return float(1 - np.sum(np.einsum("kii->ki", turned) ** 2) / np.sum(turned**2))


def compare(random: np.random.Generator, count: int, n: int) -> None:
    basis = np.linalg.qr(gaussian(random, (n, n)))[0]
    noise = 0.005 * gaussian(random, (count, n, n))
    stack = basis * gaussian(random, (count, 1, n)) @ basis.T + noise + noise.mT
    seconds = best_time(lambda: polyad.joint_diagonalize(stack), 0.5)
    frjd, rotation = run_r("frjd.R", stack, count, n)
    left = off_diagonal(stack, polyad.joint_diagonalize(stack).rotation)
    check(
        left <= off_diagonal(stack, rotation.reshape(n, n)) * (1 + 1e-8),
        f"{count} matrices of size {n}",
    )
    riemann = best_time(lambda: rjd(stack, eps=1e-6, n_iter_max=1000))
    row(count, n, duration(seconds), duration(frjd), f"{frjd / seconds:.1f}", duration(riemann))


def run() -> None:
    table(
        "Joint diagonalization", "matrices", "size", "Polyad", "frjd", "times faster", "pyRiemann"
    )
    for count, n in ((10, 8), (37, 23), (100, 64), (12, 100), (1000, 32)):
        compare(random_source(), count, n)
