"""FastICA and both Picards beside their peers, and MD and STOTD straight from samples."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polyad
from picard import picard
from sklearn.decomposition import FastICA

from environment import Array
from suites.data import METHODS, SHARED_DATA, amari_index, known_mixture
from timing import best_time, check, dgemm_rate, duration, iteration_seconds, row, table

SIZES = ((32, 30_000), (64, 100_000), (128, 200_000))
# scikit-learn stops when no cosine is 1e-4 below 1, and python-picard at a gradient of 1e-7.
FASTICA_ANGLE = float(np.arccos(1 - 1e-4))
PICARD_GRADIENT = 1e-7

# From samples and a rotation to start from: the whitener, and the unmixing matrix.
Peer = Callable[[Array, Array], tuple[Array, Array]]


def recordings(sizes: int) -> Iterator[tuple[str, Array, Array | None]]:
    for channels, samples in SIZES[:sizes]:
        yield f"{channels} x {samples:,}", *known_mixture(channels, samples)
    eeg = SHARED_DATA / "eeg" / "eeglab_prepared.npy"
    if eeg.exists():
        yield "EEG, 32 x 30,504", np.load(eeg), None


def by_scikit_learn(x: Array, start: Array) -> tuple[Array, Array]:
    peer = FastICA(len(start), whiten_solver="eigh", w_init=start.astype(x.dtype)).fit(x)
    return peer.whitening_, peer.components_


def by_python_picard(x: Array, start: Array, ortho: bool) -> tuple[Array, Array]:
    whitener, w, _ = picard(x.T, n_components=len(start), ortho=ortho, extended=True, w_init=start)
    return whitener, w @ whitener


def picard_gradient(x: Array, model: polyad.ICA, ortho: bool) -> float:
    """What python-picard compares with its tolerance."""
    y = (x - x.mean(0, dtype=np.float64)) @ model.components_.T
    scales = np.ones(y.shape[1]) if ortho else np.asarray(model.report_.score_scales)
    y *= np.abs(scales)
    score = np.tanh(y)
    products = score.T @ y / len(y)
    if not ortho:
        products = np.sign(scales)[:, None] * products + y.T @ y / len(y)
        return float(np.abs(products - np.eye(len(scales))).max())
    products *= np.sign(1 - (score**2).mean(0) - np.diag(products))[:, None]
    return float(np.abs(products - products.T).max() / 2)


def compare(name: str, x: Array, mixing: Array | None, method: str, peer: Peer) -> float:
    """Prints a row, and returns the peer's seconds."""
    tolerance = {"FastICA": FASTICA_ANGLE, "Picard": PICARD_GRADIENT / 4}.get(method)
    model = polyad.ICA(method=METHODS[method], tol=tolerance)
    seconds = best_time(lambda: model.fit(x), 0.3)
    rank = model.report_.rank
    start = np.linalg.qr(np.random.default_rng(0).standard_normal((rank, rank)))[0]
    results = []
    peer_seconds = best_time(lambda: results.append(peer(x, start)))
    whitener, unmixing = results[-1]
    check(model.report_.converged, f"{method} did not converge on {name}")
    if method != "FastICA":
        gradient = picard_gradient(x, model, method == "Picard-O")
        check(gradient <= PICARD_GRADIENT, f"{method} stopped at {gradient} on {name}")

    alike = polyad.ICA(method=METHODS[method], tol=tolerance, start=start @ whitener).fit(x)
    distance = amari_index(unmixing @ alike.mixing_)
    errors = ["", ""]
    if mixing is not None:
        error, peer_error = (amari_index(w @ mixing) for w in (model.components_, unmixing))
        check(error <= 1.01 * peer_error, f"{method} separates {name} worse than its peer")
        check(distance < 1e-4, f"{method} differs from its peer on {name} by {distance}")
        errors = [f"{error:.5f}", f"{peer_error:.5f}"]
    speedup = f"{peer_seconds / seconds:.1f}"
    row(
        name,
        x.dtype,
        duration(seconds),
        duration(peer_seconds),
        speedup,
        *errors,
        f"{distance:.0e}",
    )
    return peer_seconds


def fit_tightly(x: Array, method: str, progress: Callable[[int, float], None]) -> None:
    polyad.ICA(method=METHODS[method], tol=1e-12, progress=progress).fit(x)


def time_passes(x: Array, fastica_seconds: float) -> None:
    """Iterations are timed through the progress callback; the last ones run in float64."""
    table(
        "MD and STOTD at 128 x 200,000",
        "method",
        "fit",
        "over scikit-learn's FastICA",
        "pass",
        "of DGEMM",
    )
    for method, products in (("MD", 2), ("STOTD", 5)):
        model = polyad.ICA(method=METHODS[method])
        seconds = best_time(partial(model.fit, x))
        check(model.report_.converged, f"{method} did not converge")
        iteration = float(iteration_seconds(partial(fit_tightly, x, method))[-3:].min())
        rate = 2 * products * x.size * x.shape[1] / iteration / dgemm_rate()
        row(
            method,
            duration(seconds),
            f"{seconds / fastica_seconds:.2f}",
            duration(iteration),
            f"{rate:.0%}",
        )


def run() -> None:
    warnings.filterwarnings("ignore", "There are some small singular values")
    columns = (
        "channels x samples",
        "type",
        "Polyad",
        "peer",
        "times faster",
        "Amari index",
        "the peer's",
        "apart, from one start",
    )
    peers: dict[str, tuple[Peer, int]] = {
        "FastICA": (by_scikit_learn, 3),
        "Picard-O": (partial(by_python_picard, ortho=True), 3),
        "Picard": (partial(by_python_picard, ortho=False), 2),
    }
    seconds = {}
    for method, (peer, sizes) in peers.items():
        table(method, *columns)
        for name, x, mixing in recordings(sizes):
            for dtype in (np.float64, np.float32):
                seconds[method, x.shape[1], dtype] = compare(
                    name, x.astype(dtype), mixing, method, peer
                )
    time_passes(known_mixture(*SIZES[2])[0], seconds["FastICA", SIZES[2][0], np.float64])
