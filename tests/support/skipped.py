"""Says how many tests were skipped, and why, from the reports that they left in a folder."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def by_criterion(logs: Path) -> Iterator[str]:
    for report in logs.glob("*.tap"):
        for line in report.read_text(errors="replace").splitlines():
            if line.startswith("ok") and "# SKIP" in line:
                reason = line.partition("# SKIP")[2].strip()
                yield "outside the selection" if reason == "test was skipped" else reason


def by_programs(logs: Path) -> Iterator[str]:
    """A plain program prints its reason, and exits with 77."""
    for report in logs.glob("testlog.json"):
        for test in map(json.loads, report.read_text().splitlines()):
            if test["result"] == "SKIP":
                yield test["stdout"]


def by_pytest(logs: Path) -> Iterator[str]:
    for report in logs.glob("pytest.xml"):
        for skipped in ElementTree.parse(report).iterfind(".//skipped"):
            if skipped.get("type") != "pytest.xfail":
                yield skipped.get("message", "")


def summary(logs: Path) -> str:
    in_c, in_python = [*by_criterion(logs), *by_programs(logs)], list(by_pytest(logs))
    reasons = Counter(reason.strip() or "no reason was given" for reason in in_c + in_python)
    if not reasons:
        return "No test was skipped."
    return "\n".join(
        [f"Skipped tests: {reasons.total()} ({len(in_c)} in C, {len(in_python)} by pytest)"]
        + [f"{count:5}  {reason}" for reason, count in sorted(reasons.items())]
    )


if __name__ == "__main__":
    print(summary(Path(sys.argv[1])))
