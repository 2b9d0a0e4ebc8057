"""Inputs that several suites use."""

from pathlib import Path

import numpy as np

from native import Array

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def mixture(channels: int, samples: int) -> Array:
    """Uniform and Laplace sources under a Gaussian mixing matrix."""
    random = np.random.default_rng(channels)
    sources = random.laplace(size=(samples, channels)) / np.sqrt(2)
    sources[:, ::2] = random.uniform(-np.sqrt(3), np.sqrt(3), sources[:, ::2].shape)
    return sources @ random.standard_normal((channels, channels))
