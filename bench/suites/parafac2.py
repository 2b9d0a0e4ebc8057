"""PARAFAC2 with its defaults, beside TensorLy's from its SVD start, which beats its default."""

from functools import partial

import numpy as np
import polyad
from tensorly.decomposition import parafac2
from tensorly.parafac2_tensor import parafac2_to_slices

from environment import Array
from timing import check, duration, race, row, table

NOISE = 0.05


def planted(count: int, rows: int, columns: int, rank: int, has_peaks: bool) -> list[Array]:
    """Random profiles, or overlapping peaks that shift from slice to slice."""
    random = np.random.default_rng([count, rows, columns, rank])
    shared = random.standard_normal((rank, rank))
    loadings = random.standard_normal((columns, rank))
    slices = []
    for length in random.integers(rows * 4 // 5, rows * 6 // 5, count):
        profiles = np.linalg.qr(random.standard_normal((length, rank)))[0] @ shared
        if has_peaks:
            times = (np.arange(length) / rows - 0.4) * (24 + 2 * rank) + random.uniform(-2, 2)
            profiles = np.exp(-0.5 * (times[:, None] - 1.5 * (np.arange(rank) - rank / 2)) ** 2)
        weights = random.uniform(0.2, 1.2, rank)
        slices.append(profiles * weights @ (loadings**2 if has_peaks else loadings).T)
    deviation = NOISE * np.vstack(slices).std()
    return [x + deviation * random.standard_normal(x.shape) for x in slices]


def error_of(slices: list[Array], models: list[Array]) -> float:
    return float(
        np.linalg.norm(np.vstack(slices) - np.vstack(models)) / np.linalg.norm(np.vstack(slices))
    )


def compare(count: int, rows: int, columns: int, rank: int, has_peaks: bool = False) -> None:
    slices = planted(count, rows, columns, rank, has_peaks)
    ours = partial(polyad.parafac2, slices, rank, nonnegative=has_peaks)
    model = ours()
    error = error_of(slices, model.reconstruct())
    plain = partial(parafac2, slices, rank, nn_modes=[0, 2] if has_peaks else None, random_state=0)
    peer = partial(plain, init="svd")
    peer_errors = [error_of(slices, parafac2_to_slices(fit())) for fit in (peer, plain)]
    name = f"{count} of {rows} x {columns}" + (", non-negative peaks" if has_peaks else "")
    check(error <= min(peer_errors) * (1 + 1e-6), f"PARAFAC2 of {name}")
    times = race({"ours": ours, "peer": peer}, rounds=1)
    ratio = f"{times['peer'] / times['ours']:.0f}" if peer_errors[0] < 1.01 * error else "it missed"
    errors = (f"{value:.6f}" for value in (error, *peer_errors))
    row(name, rank, model.starts, *map(duration, times.values()), ratio, *errors)


def run() -> None:
    table(
        "PARAFAC2, whole calls",
        *("slices", "rank", "starts", "ours", "TensorLy", "times", "our error", "its error"),
        "from its default start",
    )
    compare(8, 20, 10, 2)
    compare(15, 60, 40, 3)
    compare(15, 60, 40, 3, has_peaks=True)
    compare(50, 200, 100, 5)
    compare(300, 20, 15, 3)
    compare(20, 100, 60, 8)
    compare(30, 1000, 300, 3)
