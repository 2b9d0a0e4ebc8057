"""polyad decompose eigenpairs and rank1, of one tensor and of a stack."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import many_peaks, refusal, run

BASES = np.linalg.qr(np.random.default_rng(0).standard_normal((5, 3, 3)))[0]
STACK = np.einsum("r,nir,njr,nkr,nlr->nijkl", [-3, 2, 1], *[BASES] * 4)
STACK[1] = 0


def decompose(method, x, *options):
    np.save("x.npy", x)
    summary = run("decompose", method, "x.npy", *options, "--out", "out", "--force")
    return summary, {path.stem: np.load(path) for path in Path("out").glob("*.npy")}


def test_rank1_takes_the_heaviest_term():
    summary, arrays = decompose("rank1", STACK[0])
    assert summary["relative_error"] == pytest.approx(np.sqrt(5 / 14))
    assert_allclose(abs(arrays["factor"][:, 0] @ BASES[0, :, 0]), 1)
    summary, arrays = decompose("rank1", STACK, "--stack")
    assert (summary["tensors"], summary["warnings"]) == (5, [])
    assert_allclose(arrays["weights"][:, 0], [-3, 0, -3, -3, -3])
    assert_allclose(arrays["relative_errors"], np.sqrt(5 / 14) * np.array([1, 0, 1, 1, 1]))
    assert_allclose(abs(arrays["factor"][4, :, 0] @ BASES[4, :, 0]), 1)


def test_eigenpairs_say_whether_they_are_complete():
    summary, arrays = decompose("eigenpairs", STACK, "--stack")
    assert [note["code"] for note in summary["notes"]] == ["incomplete"]
    assert summary["warnings"][0].startswith("Tensor 2: ")
    assert_array_equal(arrays["complete"], [1, 0, 1, 1, 1])
    assert_array_equal(arrays["tensors"], np.repeat([1, 2, 3, 4, 5], [5, 1, 5, 5, 5]))
    assert_allclose(arrays["values"][:5], [2, 1, 2 / 3, 2 / 3, -3])
    assert_array_equal(arrays["kinds"][:6], [0, 0, 2, 2, 1, 3])
    summary, arrays = decompose("eigenpairs", STACK[0], "--entrywise")
    assert summary["complete"]
    assert sorted(arrays) == ["values", "vectors"]
    images = np.einsum("ijkl,jr,kr,lr->ir", STACK[0], *[arrays["vectors"]] * 3)
    assert_allclose(images, arrays["values"] * arrays["vectors"] ** 3, 0, 1e-12)


def test_nan_names_its_tensor():
    entries = np.ones((4, 15))
    entries[2, 5] = np.nan
    np.save("x.npy", entries)
    assert "tensor 3:" in refusal(
        "decompose", "rank1", "x.npy", "--stack", "--packed", 4, "--out", "o"
    )


def test_a_peak_that_few_starts_reach_is_noted():
    summary, _ = decompose("rank1", many_peaks(), "--packed", 9, "--starts", 128)
    assert [note["code"] for note in summary["notes"]] == ["unconfirmed"]
