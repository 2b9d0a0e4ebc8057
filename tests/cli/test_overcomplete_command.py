"""More sources than channels, through the command."""

from pathlib import Path

import numpy as np

from support import attempt, refusal, run, wide_mixture


def test_seven_sources_are_reported_and_removed():
    x = wide_mixture()[0]
    np.save("x.npy", x)
    summary = run("ica", "x.npy", "--method", "overcomplete", "--out", "model")
    assert (len(summary["components"]), summary["rank"]) == (7, 5)
    assert np.load("model/sources.npy").shape == (len(x), 7)
    page = Path("model/report.html").read_text()
    assert "Component 7" in page and "each component also holds the others" in page
    run("clean", "model", "x.npy", "--remove", "1-7", "--out", "none.npy")
    np.testing.assert_allclose(np.load("none.npy") - x.mean(0), 0, atol=1e-9)


def test_too_many_components_are_doubted_or_refused():
    np.save("x.npy", wide_mixture()[0])
    assert "that is for overcomplete" in refusal("ica", "x.npy", "--components", 7, "--out", "m")
    result = attempt("ica", "x.npy", "--method", "overcomplete", "--components", 9, "--out", "m")
    assert "Warning: The samples determine" in result.stdout + result.stderr
