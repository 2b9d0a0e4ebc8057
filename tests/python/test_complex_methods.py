"""Complex samples by the methods that work straight from them, in the command and in Python."""

import numpy as np
import polyad
import pytest

from support import run


@pytest.mark.parametrize("method", ["md", "stotd", "fastica"])
def test_modulated_sources_are_separated_and_trusted(method):
    random = np.random.default_rng(0)
    phases = np.array([2, 2, 4, 8])
    mixing = random.standard_normal((4, 4)) + 1j * random.standard_normal((4, 4))
    x = np.exp(2j * np.pi * random.integers(phases, size=(4000, 4)) / phases) @ mixing.T
    np.save("x.npy", x)
    summary = run("ica", "x.npy", "--method", method, "--out", "model")
    ica = polyad.ICA(method=method).fit(x)
    assert polyad.amari_index(ica.components_, mixing) < 0.02
    np.testing.assert_allclose(np.sort(ica.report_.cumulants), [-2, -2, -1, -1], atol=0.02)
    np.testing.assert_allclose(np.load("model/sources.npy"), ica.transform(x), atol=1e-3)
    assert (ica.assess(x).verdicts == "trusted").all()
    assert all(set(c["verdicts"]) == {"trusted"} for c in summary["components"])
    assert polyad.ica_methods()[method].most_complex_components == 1024
