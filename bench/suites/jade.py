"""Whole JADE fits beside R's two, with scikit-learn's FastICA for scale."""

import numpy as np
import polyad
from sklearn.decomposition import FastICA

from environment import Array
from suites.data import SHARED_DATA, mixture, run_r
from timing import check, duration, race, row, table


def criterion(x: Array, unmixing: Array) -> float:
    """The sum over i, k, l of Cum(y_i, y_i, y_k, y_l)^2, from its definition."""
    y = (x - x.mean(0, dtype=np.float64)) @ unmixing.T
    y /= y.std(0)
    r = y.T @ y / len(y)
    slices = (
        (y.T * y[:, i] ** 2) @ y / len(y) - r - 2 * np.outer(r[i], r[i]) for i in range(len(r))
    )
    return float(sum(np.sum(matrix**2) for matrix in slices))


def compare(name: str, x: Array, peers: tuple[str, ...]) -> None:
    model = polyad.ICA(method="jade").fit(x)
    components = model.report_.rank
    fastica = FastICA(components, whiten_solver="eigh", random_state=0)
    times = race({"ours": lambda: model.fit(x), "fastica": lambda: fastica.fit(x)}, rounds=3)
    ours = criterion(x, model.components_)
    check(model.report_.converged, f"{name} did not converge")
    check(np.isclose(ours, model.report_.criterion, rtol=1e-5), f"the criterion of {name}")
    peer_times = {}
    for peer in peers:
        peer_times[peer], unmixing = run_r("jade.R", x, peer, *x.shape, components)
        # Real EEG has local maxima that lie 2e-5 apart.
        check(
            ours >= criterion(x, unmixing.reshape(components, -1)) * (1 - 1e-4),
            f"{peer} does better on {name}",
        )
    best = min(peer_times, key=peer_times.__getitem__)
    speedup = f"{peer_times[best] / times['ours']:.0f}"
    row(
        name,
        duration(times["ours"]),
        f"{duration(peer_times[best])} ({best})",
        speedup,
        duration(times["fastica"]),
    )


def run() -> None:
    table(
        "Whole JADE fit", "channels x samples", "Polyad", "faster R peer", "times faster", "FastICA"
    )
    for channels, samples in ((8, 2500), (16, 20_000), (23, 11_111), (32, 30_000)):
        compare(f"{channels} x {samples:,}", mixture(channels, samples), ("JADE", "icajade"))
    eeg = SHARED_DATA / "eeg" / "eeglab_prepared.npy"
    if eeg.exists():
        compare("EEG, 32 x 30,504", np.load(eeg).astype(np.float64), ("JADE",))
    else:
        row("EEG", f"skipped: no {eeg.name}", "", "", "")
