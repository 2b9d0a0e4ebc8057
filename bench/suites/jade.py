"""Whole JADE fits beside R's two, with scikit-learn's FastICA for scale."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.decomposition import FastICA

from native import Array, Ica, bind_fresh
from suites.data import SHARED_DATA, mixture
from timing import THREADS, check, duration, race, row, table


def run_r(peer: str, x: Array, components: int) -> tuple[float, Array]:
    script = Path(__file__).with_suffix(".R")
    with tempfile.TemporaryDirectory() as folder:
        x.astype(np.float64).tofile(f"{folder}/x")
        sizes = map(str, (*x.shape, components))
        seconds = subprocess.check_output(
            [os.environ["POLYAD_RSCRIPT"], str(script), peer, f"{folder}/x", *sizes, f"{folder}/w"],
            env=os.environ | {"OMP_NUM_THREADS": str(THREADS)},
        )
        return float(seconds), np.fromfile(f"{folder}/w").reshape(components, -1)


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
    model = Ica()
    fit = bind_fresh("polyad_ica_fit", "polyad_ica_free", model, x, None)
    fit()
    components = model.report.rank
    fastica = FastICA(components, whiten_solver="eigh", random_state=0)
    times = race({"ours": fit, "fastica": lambda: fastica.fit(x)}, rounds=3)
    ours = criterion(x, model.unmixing.copy())
    check(model.report.convergence.stop == 0, f"{name} did not converge")
    check(np.isclose(ours, model.report.criterion, rtol=1e-5), f"the criterion of {name}")
    peer_times = {}
    for peer in peers:
        peer_times[peer], unmixing = run_r(peer, x, components)
        # Real EEG has local maxima that lie 2e-5 apart.
        check(ours >= criterion(x, unmixing) * (1 - 1e-4), f"{peer} does better on {name}")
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
