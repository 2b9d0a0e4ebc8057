"""An 8 x 8 x 8 n-mode product from C, beside the peers from Python."""

import subprocess

from environment import BUILD
from suites.data import gaussian, random_source
from suites.mode_product import peers
from timing import best_peer, duration, race, row, table


def run() -> None:
    program = BUILD / "bench" / "small"
    random = random_source()
    x, u = gaussian(random, (8, 8, 8)), gaussian(random, (8, 8))
    table("8 x 8 x 8 by an 8 x 8 matrix", "mode", "Polyad, from C", "best peer, from Python")
    for mode, seconds in enumerate(map(float, subprocess.check_output([program]).split())):
        row(mode, duration(seconds), best_peer(race(peers(x, u, mode)) | {"ours": seconds})[0])
