"""The methods for complex samples beside JADE, on BPSK, QPSK, 8-PSK and 16-QAM in turn."""

from functools import partial

import numpy as np
import polyad

from environment import Array
from timing import check, duration, race, row, table

METHODS = ("JADE", "MD", "STOTD", "FastICA")


def symbols(random: np.random.Generator, kind: int, samples: int) -> Array:
    if kind == 3:
        return np.asarray(random.choice([-3, -1, 1, 3], (samples, 2)) @ [1, 1j] / np.sqrt(10))
    return np.asarray(np.exp(2j * np.pi * random.integers(2 << kind, size=samples) / (2 << kind)))


def run() -> None:
    table("Modulated sources: Amari index x 1000, and time", "channels x samples", *METHODS)
    for channels, samples in (4, 2000), (8, 10_000), (16, 20_000), (32, 30_000):
        random = np.random.default_rng(0)
        mixing = random.standard_normal((channels, channels, 2)) @ [1, 1j]
        x = np.stack([symbols(random, j % 4, samples) for j in range(channels)], 1) @ mixing.T
        models = {name: polyad.ICA(method=name.lower()) for name in METHODS}
        times = race({name: partial(model.fit, x) for name, model in models.items()}, rounds=3)
        errors = {name: polyad.amari_index(m.components_, mixing) for name, m in models.items()}
        check(max(errors.values()) < 1.2 * errors["JADE"], f"{channels} modulated sources")
        cells = (f"{1000 * errors[name]:.1f}, {duration(times[name])}" for name in METHODS)
        row(f"{channels} x {samples:,}", *cells)
