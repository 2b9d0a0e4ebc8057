"""Far more channels than samples, beside a thin SVD and scikit-learn's FastICA."""

import numpy as np
import polyad
from sklearn.decomposition import FastICA

from timing import check, duration, race, row, table

SAMPLES, SOURCES = 200, 3


def compare(channels: int, noise: int) -> None:
    random = np.random.default_rng(channels)
    sources = random.uniform(-2, 2, (SAMPLES, SOURCES))
    x = sources @ random.standard_normal((SOURCES, channels))
    x += noise * random.standard_normal(x.shape)
    ica = polyad.ICA().fit(x)
    found = np.corrcoef(sources.T, ica.transform(x).T)[:SOURCES, SOURCES:]
    check(found.shape[1] == SOURCES and abs(found).max(1).min() > 0.95, f"{channels} channels")
    times = race(
        {
            "fit": lambda: ica.fit(x),
            "transform": lambda: ica.transform(x),
            "remove": lambda: ica.remove(x, 0),
            "assess": lambda: ica.assess(x),
            "svd": lambda: np.linalg.svd(x.T, full_matrices=False),
            "fastica": lambda: FastICA(SOURCES, random_state=0).fit(x),
        }
    )
    row(f"{channels:,}", "in noise" if noise else "rank 3", *map(duration, times.values()))


def run() -> None:
    calls = "fit", "transform", "remove", "assess"
    table("200 samples of 3 sources", "channels", "samples", *calls, "thin SVD", "FastICA")
    for channels in (3000, 10_000, 50_000):
        for noise in (0, 1):
            compare(channels, noise)
