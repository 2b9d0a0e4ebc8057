from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from support import attempt, mixture, refusal, run


def test_the_files_agree_with_the_covariance():
    x = mixture()[0] + 3
    np.save("x.npy", x)
    summary = run("whiten", "x.npy", "--components", 3, "--out", "w")
    names = ("white", "mean", "whitening", "colouring", "variances")
    white, mean, whitening, colouring, variances = (np.load(f"w/{name}.npy") for name in names)
    assert (summary["method"], summary["rank"], summary["samples"]) == ("pca", 4, 2000)
    assert_allclose(variances, np.linalg.eigvalsh(np.cov(x.T, bias=True))[:0:-1])
    assert_allclose(summary["variances"], variances)
    assert_allclose(white, (x - mean) @ whitening.T, atol=1e-10)
    assert_allclose(np.cov(white.T, bias=True), np.eye(3), atol=1e-10)
    assert_allclose(whitening @ colouring, np.eye(3), atol=1e-10)


def test_white_channels_keep_their_names_and_replace_an_earlier_run():
    np.savetxt("x.csv", mixture()[0], delimiter=",", header="a,b,c,d", comments="")
    assert "Kept 4 of the 4 directions" in attempt("whiten", "x.csv", "--out", "w").stdout
    run("whiten", "x.csv", "--kind", "zca", "--format", "csv", "--out", "w", "--force")
    assert Path("w/white.csv").read_text().startswith("a,b,c,d\n")
    assert not Path("w/white.npy").exists()
    whitening = np.load("w/whitening.npy")
    assert_allclose(whitening, whitening.T)


def test_bad_input_is_refused():
    x = mixture()[0]
    np.save("x.npy", x)
    assert "cannot come from 4" in refusal("whiten", "x.npy", "--components", 5, "--out", "w")
    assert "one way" in refusal("whiten", "x.npy", "--components", 2, "--mdl", "--out", "w")
    x[4, 1] = np.nan
    np.save("x.npy", x)
    assert "NaN" in refusal("whiten", "x.npy", "--out", "w")
