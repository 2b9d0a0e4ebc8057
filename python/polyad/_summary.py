"""The one line that is a result's repr."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

ENDINGS = {"limit": "stopped at the limit of"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def extents(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))


def summary(result: Any, *facts: str, report: Any = None) -> str:
    """The facts, and then the error, the ending and the notes of the result or its `report`."""
    report = result if report is None else report
    parts = [fact for fact in facts if fact]
    if hasattr(report, "relative_error"):
        parts.append(f"relative error {report.relative_error:.4g}")
    if getattr(report, "iterations", 0):
        ending = ENDINGS.get(report.stop, f"{report.stop} after")
        parts.append(f"{ending} {counted(report.iterations, 'iteration')}")
    codes = dict.fromkeys(note.code for note in getattr(report, "notes", ()))
    notes = f"; notes: {', '.join(codes)}" if codes else ""
    return f"<{type(result).__name__}: {', '.join(parts)}{notes}>"
