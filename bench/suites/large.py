"""FastICA and both Picards beside their peers, and MD and STOTD straight from samples."""

import warnings
from collections.abc import Callable, Iterator
from ctypes import addressof
from functools import partial
from typing import Any

import numpy as np
from native import ALL_METHODS, Array, Control, Ica, IcaOptions, Tensor, bind_fresh
from picard import picard
from sklearn.decomposition import FastICA
from timing import best_time, check, dgemm_rate, duration, row, table

from suites.data import SHARED_DATA, amari_index, known_mixture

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


def picard_gradient(x: Array, model: Ica, ortho: bool) -> float:
    """What python-picard compares with its tolerance."""
    y = (x - x.mean(0, dtype=np.float64)) @ model.unmixing.copy().T
    scales = np.ones(y.shape[1]) if ortho else model.report.score_scales.copy()
    y *= np.abs(scales)
    score = np.tanh(y)
    products = score.T @ y / len(y)
    if not ortho:
        products = np.sign(scales)[:, None] * products + y.T @ y / len(y)
        return float(np.abs(products - np.eye(len(scales))).max())
    products *= np.sign(1 - (score**2).mean(0) - np.diag(products))[:, None]
    return float(np.abs(products - products.T).max() / 2)


def ours(x: Array, method: str, **options: Any) -> tuple[Callable[[], None], Ica]:
    model = Ica()
    settings = IcaOptions(ALL_METHODS[method], **options)
    return bind_fresh("polyad_ica_fit", "polyad_ica_free", model, x, settings), model


def compare(name: str, x: Array, mixing: Array | None, method: str, peer: Peer) -> float:
    """Prints a row, and returns the peer's seconds."""
    control = Control({"FastICA": FASTICA_ANGLE, "Picard": PICARD_GRADIENT / 4}.get(method, 0))
    fit, model = ours(x, method, control=control)
    seconds = best_time(fit, 0.3)
    rank = model.report.rank
    start = np.linalg.qr(np.random.default_rng(0).standard_normal((rank, rank)))[0]
    results = []
    peer_seconds = best_time(lambda: results.append(peer(x, start)))
    whitener, unmixing = results[-1]
    check(model.report.convergence.stop == 0, f"{method} did not converge on {name}")
    if method != "FastICA":
        gradient = picard_gradient(x, model, method == "Picard-O")
        check(gradient <= PICARD_GRADIENT, f"{method} stopped at {gradient} on {name}")

    view = Tensor.of(start @ whitener)
    fit_alike, alike = ours(x, method, control=control, start=addressof(view))
    fit_alike()
    distance = amari_index(unmixing @ alike.mixing.copy())
    errors = ["", ""]
    if mixing is not None:
        error, peer_error = (amari_index(w @ mixing) for w in (model.unmixing.copy(), unmixing))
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
        fit, model = ours(x, method)
        seconds = best_time(fit)
        check(model.report.convergence.stop == 0, f"{method} did not converge")
        stamps: list[float] = []
        ours(x, method, control=Control.timed(stamps, 1e-12))[0]()
        iteration = float(np.diff(stamps)[-3:].min())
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
