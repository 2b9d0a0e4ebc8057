"""Each function against its best peer, on many kinds of input. It redraws its figure in docs."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polyad
import threadpoolctl
import torch

from environment import IS_AVX2
from suites.survey_cases import GROUPS, Case, Inputs
from timing import THREADS, best_time, check, row, table

USUAL = 1.5e6
KINDS = {
    "small": Inputs(700),
    "medium": Inputs(4e4),
    "usual": Inputs(USUAL),
    "ten times": Inputs(10 * USUAL),
    "strided": Inputs(USUAL, is_strided=True),
    "float32": Inputs(USUAL, np.float32),
    "complex": Inputs(USUAL, np.complex128),
    "one thread": Inputs(USUAL),
}


@contextmanager
def threads(count: int) -> Iterator[None]:
    torch.set_num_threads(count)
    with threadpoolctl.threadpool_limits(count):
        yield
    torch.set_num_threads(THREADS)


def speedup(case: Case) -> float:
    name, ours, peers = case
    actual, expected = ours(), next(iter(peers.values()))()
    if isinstance(actual, np.ndarray | polyad.SymmetricTensor | float | complex):
        error = np.linalg.norm(np.subtract(actual, expected)) / np.linalg.norm(expected)
        check(
            error < (1e-2 if expected.real.dtype == np.float32 else 1e-9),
            f"{name} is off by {error}",
        )
    return min(best_time(peer, 0.03) for peer in peers.values()) / best_time(ours, 0.03)


def draw(results: dict[str, dict[str, float]], path: Path) -> None:
    figure, axis = plt.subplots(figsize=(9, 0.24 * len(results) + 1), layout="constrained")
    for kind, marker in zip(KINDS, "o^sDvPX*", strict=True):
        axis.plot(
            [cells.get(kind, np.nan) for cells in results.values()],
            list(results),
            marker,
            label=kind,
            alpha=0.8,
        )
    axis.axvline(1, color="black")
    axis.axvline(2, color="black", linestyle=":")
    axis.set(xscale="log", xlabel="times faster than the best peer", ymargin=0.02)
    axis.grid(alpha=0.3)
    axis.legend(loc="lower right")
    figure.savefig(path, dpi=80)


def run() -> None:
    """POLYAD_ONLY, a regular expression, picks cases such as "permute.*float32"."""
    warnings.simplefilter("ignore")
    only = os.environ.get("POLYAD_ONLY", "")
    results: dict[str, dict[str, float]] = defaultdict(dict)
    for kind, inputs in KINDS.items():
        with threads(1 if kind == "one thread" else THREADS):
            for case in (case for group in GROUPS for case in group(inputs)):
                if re.search(only, f"{case[0]} {kind}"):
                    results[case[0]][kind] = speedup(case)
    results = dict(sorted(results.items(), key=lambda item: min(item[1].values())))
    table("Times faster than the best peer, the worst first", "function", *KINDS)
    for name, cells in results.items():
        shown = {
            kind: f"**{x:.2f}**" if x < 1 else f"{x:.1f}" if x < 10 else f"{x:.0f}"
            for kind, x in cells.items()
        }
        row(name, *(shown.get(kind, "") for kind in KINDS))
    if not only and not IS_AVX2:
        draw(results, Path(__file__).resolve().parents[2] / "docs/figures/survey.png")
