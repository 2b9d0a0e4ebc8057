"""What ``progress=True`` shows."""

from __future__ import annotations

import sys
import time

SECONDS_BETWEEN_UPDATES = 0.1


class ProgressLine:
    """A line on standard error that rewrites itself, in a terminal or in a notebook."""

    def __init__(self) -> None:
        self.start = self.next_update = time.monotonic()
        self.latest: tuple[int, float] | None = None
        self.width = 0

    def __call__(self, iteration: int, residual: float) -> None:
        self.latest = iteration, residual
        if time.monotonic() >= self.next_update:
            self.show(end="")

    def close(self) -> None:
        """Leaves the last iteration standing."""
        self.show(end="\n")
        self.latest = None

    def show(self, end: str) -> None:
        if self.latest is None or sys.stderr is None:
            return
        now, (iteration, residual) = time.monotonic(), self.latest
        text = f"iteration {iteration}, residual {residual:.1e}, {now - self.start:.1f} s"
        self.width = max(self.width, len(text))
        print("\r" + text.ljust(self.width), end=end, file=sys.stderr, flush=True)
        self.next_update = now + SECONDS_BETWEEN_UPDATES
