"""Recordings in float32 whose statistics leave its range, such as MEG in tesla."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import mixture, refusal, run

X, MIXING = mixture(5000)


@pytest.mark.parametrize("scale", [1e-13, 1e11])
@pytest.mark.parametrize("is_complex", [False, True])
def test_a_cumulant_that_float32_cannot_hold_is_written_in_float64(scale, is_complex):
    x = X[:, :2] + 1j * X[:, 2:] if is_complex else X
    np.save("plain.npy", x)
    np.save("x.npy", (x * scale).astype(np.complex64 if is_complex else np.float32))
    run("cumulant", "plain.npy", "--out", "expected.npy")
    assert "double precision" in run("cumulant", "x.npy", "--out", "c.npy")["assumptions"][-1]
    expected = np.load("expected.npy")
    assert_allclose(np.load("c.npy") / scale**4, expected, 0, 1e-6 * abs(expected).max())
    run("cumulant", "x.npy", "--order", 2, "--out", "c2.npy")
    assert np.load("c2.npy").dtype == np.load("x.npy").dtype


def test_a_cumulant_that_no_type_holds_is_refused():
    np.save("x.npy", X * 1e-90)
    assert "too small for float64; rescale" in refusal("cumulant", "x.npy", "--out", "c.npy")


@pytest.mark.parametrize("scale", [1e-13, 1e11])
def test_ica_separates_them(scale):
    np.save("x.npy", (X * scale).astype(np.float32))
    run("ica", "x.npy", "--method", "jade", "--out", "model")
    gains = np.sort(abs(np.load("model/unmixing.npy") @ MIXING), 1)
    assert (gains[:, -2] < 0.15 * gains[:, -1]).all()


@pytest.mark.parametrize("scale", [1e-13, 1e11])
def test_symmetric_cp_of_them_is_that_of_the_plain_samples(scale):
    np.save("plain.npy", X)
    np.save("x.npy", (X * scale).astype(np.float32))
    for name in ("plain", "x"):
        run("decompose", "symcp", f"{name}.npy", "--cumulant", 4, "--rank", 4, "--out", name)
    assert_allclose(np.load("x/weights.npy") / scale**4, np.load("plain/weights.npy"), 1e-3)
    assert_allclose(np.load("x/factor.npy"), np.load("plain/factor.npy"), 0, 1e-3)
