"""Repeats the experiments of both papers, and redraws the figures in docs/."""

import time
from pathlib import Path

from papers import cardoso, de_lathauwer


def run() -> None:
    folder = Path(__file__).resolve().parents[2] / "docs" / "figures"
    start = time.perf_counter()
    de_lathauwer.run(folder)
    cardoso.run(folder)
    print(f"\nRedrew the figures in {folder} in {time.perf_counter() - start:.0f} s.")
