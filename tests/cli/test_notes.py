"""Each kind of the library's notes, as the command shows it."""

import html
from pathlib import Path

import numpy as np
import pytest

from support import attempt, mixture, run

X = mixture(3000)[0]
BORDER = (np.indices((2, 2, 2)).sum(0) == 1) * 1.0  # of rank 3, but a limit of rank 2
RANDOM = np.random.default_rng(0)
WIDE = X[:100] @ RANDOM.standard_normal((4, 500)) + RANDOM.standard_normal((100, 500)) / 10
SLOPE = RANDOM.laplace(size=(3000, 8)) * np.geomspace(1, 0.3, 8)
ALIKE = np.c_[X, X[:, 0]] + RANDOM.standard_normal((3000, 5)) * X.std() / 100


def changed(where, value):
    x = X.copy()
    x[where] = value
    return x


CASES = {
    "not_converged": (X, "ica --method picard --max-iterations 1", "did not converge"),
    "degenerate": (BORDER, "decompose cp --rank 2", "nearly cancel"),
    "constant_channel": (changed(np.s_[:, 1], 0.1), "ica", "Channel ch2 is constant"),
    "spike": (changed((700, 2), 1e6), "ica --rate 100 --from 1", "Sample 701 of channel ch3"),
    "padding": (changed(np.s_[-50:], 0), "ica", "Samples 2951 to 3000 are constant"),
    "bursts": (changed(np.s_[100:130], 200 * X[:30]), "ica", "hold bursts"),
    "lower_rank": (X - X.mean(1, keepdims=True), "ica", "Only 3 of 4"),
    "standardized": (X, "ica --components 2 --standardize", "weighed alike"),
    "inseparable": (np.random.default_rng(0).standard_normal((5000, 2)), "ica", "1 and 2 cannot"),
    "estimated_rank": (WIDE, "ica --samples rows", "The 4 components that stand above"),
    "doubtful_rank": (SLOPE, "ica --mdl", "is unsafe"),
    "unstable": (np.random.default_rng(0).standard_normal((3000, 8)), "ica", "did not come back"),
    "false_optimum": (
        1.0 * (np.random.default_rng(0).random((9000, 4)) < 0.25),
        "ica --method picard",
        "still mixed",
    ),
    "clipped": (X.clip(-5, 5), "ica", "are clipped, in channel"),
    "drowned": (ALIKE, "ica", "may be mostly sensor noise"),
    "unassessed": (X, "ica --method sobi", "not assessed"),
}
NEED_NO_ACTION = {"estimated_rank", "padding", "bursts", "lower_rank", "standardized", "unassessed"}


@pytest.mark.parametrize("code", CASES)
def test_a_note_reaches_the_summary_the_terminal_and_the_report(code):
    array, command, words = CASES[code]
    np.save("x.npy", array)
    summary = run(*command.split(), "x.npy", "--out", "result")
    (text,) = (note["text"] for note in summary["notes"] if note["code"] == code)
    assert words in text
    assert text in summary["warnings"]
    label = "Note" if code in NEED_NO_ACTION else "Warning"
    printed = attempt(*command.split(), "x.npy", "--out", "again").stdout
    assert [line for line in printed.splitlines() if text in line] == [f"{label}: {text}"]
    page = html.unescape(Path("result/report.html").read_text())
    assert f"<p class={label.lower()}>{label}: {text}</p>" in page


def test_stabilities_reach_the_summary_the_terminal_and_the_report():
    np.save("x.npy", np.c_[X, np.random.default_rng(1).standard_normal((len(X), 6))])
    stabilities = [c["stability"] for c in run("ica", "x.npy", "--out", "result")["components"]]
    assert max(stabilities) > 0.95 and min(stabilities) < 0.8
    assert f" {min(stabilities):.2f} " in attempt("ica", "x.npy", "--out", "again").stdout
    assert f"stability {min(stabilities):.2f};" in Path("result/report.html").read_text()
