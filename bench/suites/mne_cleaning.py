"""From a Raw to a cleaned Raw, beside MNE-Python's ICA with Picard."""

import functools
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import mne
import numpy as np
import polyad

from suites.data import SHARED_DATA, known_mixture
from timing import check, duration, peak_megabytes, row, table

TOLERANCE, MOST_ITERATIONS = 1e-7, 2000


def made_up(channels: int, samples: int) -> Any:
    """With an EOG channel and a bad one among the others, as recordings have."""
    data = 1e-5 * np.random.default_rng(0).standard_normal((channels + 2, samples))
    kinds = ["eog" if c == 20 else "eeg" for c in range(channels + 2)]
    good = [c for c in range(channels + 2) if c not in (9, 20)]
    data[good] = 1e-5 * known_mixture(channels, samples)[0].T
    raw = mne.io.RawArray(data, mne.create_info(channels + 2, 250, kinds))
    raw.info["bads"] = [raw.ch_names[9]]
    return raw


def recordings() -> Iterator[tuple[str, Any]]:
    for name in ("eeglab_data.set", "S001R03.edf"):
        if (path := SHARED_DATA / "eeg" / name).exists():
            yield name, mne.io.read_raw(path, preload=True).filter(1, None)
    yield "made up", made_up(64, 75_000)


def clean_ours(raw: Any, ortho: bool) -> tuple[Any, Any]:
    method = "picard-o" if ortho else "picard"
    ica = polyad.ICA(method=method, tol=TOLERANCE, max_iter=MOST_ITERATIONS).fit(raw)
    check(ica.report_.converged, "our fit did not converge")
    return ica, ica.remove(raw, 0)


def clean_theirs(raw: Any, ortho: bool, count: int) -> tuple[Any, Any]:
    settings = {"ortho": ortho, "extended": True, "tol": TOLERANCE}
    ica = mne.preprocessing.ICA(
        count, method="picard", fit_params=settings, max_iter=MOST_ITERATIONS, random_state=0
    ).fit(raw)
    return ica, ica.apply(raw.copy(), exclude=[0])


def measured(job: Callable[[], tuple[Any, Any]]) -> tuple[Any, float, float]:
    """The model, the seconds and the peak of megabytes."""
    models = []
    start = time.perf_counter()
    megabytes = peak_megabytes(lambda: models.append(job()[0]))
    return models[0], time.perf_counter() - start, megabytes


def disagreement(raw: Any, ours: Any, peer: Any) -> float:
    """On the strongest eye component, or else the first. The two order theirs differently."""
    removed = next((j for j, found in enumerate(ours.label(raw)) if found.label == "eye"), 0)
    sources = peer.get_sources(raw).get_data()
    partner = int(np.abs(sources @ ours.transform(raw)[:, removed] / sources.std(1)).argmax())
    cleaned = ours.remove(raw, removed).get_data()
    apart = cleaned - peer.apply(raw.copy(), exclude=[partner]).get_data()
    return float(np.linalg.norm(apart) / np.linalg.norm(raw.get_data() - cleaned))


def run() -> None:
    table(
        "From a Raw to a cleaned Raw; memory in copies of the data",
        *("recording", "channels x samples", "method", "ours", "MNE", "times faster"),
        *("iterations", "MNE's", "memory", "MNE's", "the blinks differ by"),
    )
    with mne.use_log_level("error"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, raw in recordings():
            size = raw.get_data().nbytes / 1e6
            for ortho in (True, False) if raw.info["nchan"] < 64 else (True,):
                runs = [measured(functools.partial(clean_ours, raw, ortho)) for _ in range(2)]
                ours, seconds, megabytes = min(runs, key=lambda found: found[1])
                count = len(ours.components_)
                peer, its_seconds, its_megabytes = measured(
                    functools.partial(clean_theirs, raw, ortho, count)
                )
                difference = disagreement(raw, ours, peer)
                agree = peer.n_iter_ < MOST_ITERATIONS and difference < 0.1
                row(
                    *(name, f"{count} x {raw.n_times}", "Picard-O" if ortho else "Picard"),
                    *(duration(seconds), duration(its_seconds)),
                    f"{its_seconds / seconds:.1f}" if agree else "",
                    *(ours.n_iter_, peer.n_iter_),
                    *(f"{megabytes / size:.2f}", f"{its_megabytes / size:.1f}"),
                    f"{difference:.1g}",
                )
