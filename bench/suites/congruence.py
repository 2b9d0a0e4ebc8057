"""Non-orthogonal joint diagonalization, beside qndiag and pyRiemann's UWEDGE."""

import math
from collections.abc import Callable

import numpy as np
import polyad
from pyriemann.utils.ajd import uwedge
from qndiag import qndiag

from environment import Array
from suites.data import gaussian, random_source
from timing import best_peer, check, duration, race, row, table

MISSED = 0.05  # an Amari index above this is no answer


def planted(count: int, n: int, is_definite: bool) -> tuple[Array, Array]:
    """Mixed diagonal matrices with noise like that of sampling, and their mixing."""
    random = random_source()
    mixing = gaussian(random, (n, n))
    noise = gaussian(random, (count, n, n)) / np.sqrt(400 * n)
    noise = (noise + noise.mT) / np.sqrt(2)
    if is_definite:
        roots = np.sqrt(random.uniform(0.1, 2, (count, n, 1)))
        sources = roots * (np.eye(n) + noise) * roots.mT
    else:
        sources = gaussian(random, (count, n, 1)) * np.eye(n) + noise
    return mixing @ sources @ mixing.T, mixing


def amari_index(v: Array, mixing: Array) -> float:
    gains = np.abs(v @ mixing)
    gains /= gains.max(axis=1, keepdims=True)  # the scale of a row is free
    n = len(gains)
    return float(gains.sum() + (gains / gains.max(axis=0)).sum() - 2 * n) / (2 * n * (n - 1))


def compare(count: int, n: int, is_definite: bool) -> None:
    stack, mixing = planted(count, n, is_definite)
    runs: dict[str, Callable[[], Array]] = {
        "ours": lambda: polyad.joint_diagonalize(stack, orthogonal=False).rotation,
        "UWEDGE": lambda: uwedge(stack)[0],
    }
    if is_definite:
        runs["qndiag"] = lambda: qndiag(stack)[0]
    errors = {name: amari_index(run(), mixing) for name, run in runs.items()}
    # Methods with the same criterion differ by their tolerances, and with like ones by chance.
    least = min(error for error in errors.values() if math.isfinite(error))
    check(errors["ours"] <= min(1.02 * least, MISSED), f"{count} matrices of size {n}")
    times = race({name: run for name, run in runs.items() if errors[name] <= MISSED})
    peer, ratio = best_peer(times) if len(times) > 1 else ("missed", None)
    row(
        count,
        n,
        duration(times["ours"]),
        peer,
        f"{ratio:.1f}" if ratio else "",
        *(f"{1e3 * error:.3f}" for error in errors.values()),
    )


def run() -> None:
    columns = (
        "matrices",
        "size",
        "Polyad",
        "faster peer",
        "times faster",
        "1000 Amari",
        "UWEDGE's",
    )
    table("Non-orthogonal diagonalization, positive definite", *columns, "qndiag's")
    for count, n in ((10, 4), (20, 12), (100, 40), (1000, 16), (50, 100), (20, 200)):
        compare(count, n, is_definite=True)
    table("Non-orthogonal diagonalization, indefinite", *columns)
    for count, n in ((10, 4), (20, 12), (100, 40), (1000, 16), (50, 100), (20, 200)):
        compare(count, n, is_definite=False)
