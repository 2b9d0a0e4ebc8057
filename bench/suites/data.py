"""Inputs and peers that several suites use."""

import math
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from environment import Array
from timing import THREADS

# The names that tables show, and the package's.
BY_CUMULANTS: dict[str, Any] = {name: name.lower() for name in ("HOEVD", "MD", "JADE", "STOTD")}
METHODS: dict[str, Any] = BY_CUMULANTS | {
    name: name.lower() for name in ("adaptive", "Picard", "Picard-O", "FastICA", "SOBI")
}

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def known_mixture(channels: int, samples: int) -> tuple[Array, Array]:
    """Uniform and Laplace sources under a Gaussian mixing matrix, and that matrix."""
    random = np.random.default_rng(channels)
    sources = random.laplace(size=(samples, channels)) / np.sqrt(2)
    sources[:, ::2] = random.uniform(-np.sqrt(3), np.sqrt(3), sources[:, ::2].shape)
    mixing = random.standard_normal((channels, channels)).T
    return sources @ mixing.T, mixing


def mixture(channels: int, samples: int) -> Array:
    return known_mixture(channels, samples)[0]


def amari_index(product: Array) -> float:
    """0 for a scaled permutation, and at most 1."""
    sizes = np.abs(product) / np.linalg.norm(product, axis=1, keepdims=True)
    n = len(sizes)
    return float(sum((sizes.sum(i) / sizes.max(i) - 1).sum() for i in (0, 1)) / (2 * n * (n - 1)))


def random_source() -> np.random.Generator:
    """Set POLYAD_SEED to draw shapes that nothing was tuned to."""
    return np.random.default_rng(int(os.environ.get("POLYAD_SEED", "0")))


def gaussian(random: np.random.Generator, shape: Sequence[int], dtype: Any = np.float64) -> Array:
    parts = 2 if np.issubdtype(dtype, np.complexfloating) else 1
    reals = random.standard_normal(math.prod(shape) * parts, np.finfo(dtype).dtype)
    return reals.view(dtype).reshape(shape)


def random_shape(random: np.random.Generator, order: int, size: float) -> list[int]:
    """Extents near the same root of `size`: all powers of two, or all odd."""
    logarithms = random.uniform(0.7, 1.3, order)
    logarithms *= math.log2(size) / logarithms.sum()
    if random.random() < 0.5:
        return [int(2**x) | 1 for x in logarithms]
    return [int(2**x) for x in np.diff(np.round(np.cumsum([0, *logarithms])))]


def describe(x: Array) -> str:
    return " x ".join(map(str, x.shape)) + ("" if x.dtype == np.float64 else f", {x.dtype}")


def run_r(script: str, x: Array, *arguments: object) -> tuple[float, Array]:
    """Runs a script on x's doubles. It prints its seconds and writes doubles of its own."""
    with tempfile.TemporaryDirectory() as folder:
        x.astype(np.float64).tofile(f"{folder}/x")
        words = [Path(__file__).with_name(script), f"{folder}/x", *arguments, f"{folder}/y"]
        environment = os.environ | {"OMP_NUM_THREADS": str(THREADS)}
        seconds = subprocess.check_output(
            [os.environ["POLYAD_RSCRIPT"], *map(str, words)], env=environment
        )
        return float(seconds), np.fromfile(f"{folder}/y")
