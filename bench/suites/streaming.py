"""The command on files that it does not hold in memory. It needs 8 GB of temporary disk space."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from environment import BUILD
from suites.data import mixture
from timing import check, duration, row, table

CHANNELS, BLOCK = 32, 1_000_000
COMMAND = BUILD / "cli" / "polyad"


def separate(block: np.ndarray, blocks: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/x.npy", "wb") as file:
            shape = (blocks * BLOCK, CHANNELS)
            header = {"descr": block.dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            for _ in range(blocks):
                block.tofile(file)
        start = time.perf_counter()
        # GNU time starts the command, since a child of this process would inherit its peak.
        words = ["time", "-f", "%M", str(COMMAND), "ica", f"{folder}/x.npy", "--out", folder]
        kilobytes = int(subprocess.run(words, capture_output=True, check=True).stderr)
        seconds = time.perf_counter() - start
        summary = json.loads(Path(folder, "summary.json").read_text())
    check(summary["convergence"]["converged"], "the streamed fit did not converge")
    size = f"{blocks * block.nbytes / 1e9:.1f} GB"
    row(size, summary["convergence"]["iterations"], duration(seconds), f"{kilobytes / 1e3:.0f} MB")


def run() -> None:
    table("polyad ica on a file of 32 channels", "size", "iterations", "time", "resident")
    block = mixture(CHANNELS, BLOCK)
    for blocks in (4, 16):
        separate(block, blocks)
