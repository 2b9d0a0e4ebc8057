from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import refusal, run


def decompose(method, x, *options):
    np.save("x.npy", x)
    summary = run("decompose", method, "x.npy", *options, "--out", "out", "--force")
    assert "<svg" in Path("out/report.html").read_text()
    return {path.stem: np.load(path) for path in Path("out").glob("*.npy")} | summary


def planted():
    random = np.random.default_rng(0)
    return np.einsum("ir,jr,kr->ijk", *(random.standard_normal((n, 2)) for n in (12, 10, 11)))


def test_tucker_fills_gaps_and_names_an_empty_slice_from_one():
    x = planted()
    x[:, 3] = np.nan
    gappy = np.where(np.random.default_rng(1).random(x.shape) < 0.4, np.nan, x)
    found = decompose("tucker", gappy, "--rank", 2)
    arrays = (found[name] for name in ("core", "factor1", "factor2", "factor3"))
    assert_allclose(np.einsum("abc,ia,jb,kc->ijk", *arrays), x, 0, 1e-9)
    page = Path("out/report.html").read_text()
    assert "Slice 4 of mode 2 has no observed entry" in page
    assert "of the observed entries" in page


@pytest.mark.parametrize("method", ["hosvd", "tucker"])
def test_a_whole_mode_stays_in_the_core(method):
    found = decompose(method, planted(), "--rank", 2, "--whole", 2)
    assert (found["ranks"], "factor2" in found) == ([2, 10, 2], False)
    arrays = (found[name] for name in ("core", "factor1", "factor3"))
    assert_allclose(np.einsum("ajc,ia,kc->ijk", *arrays), planted(), 0, 1e-12)
    words = ("decompose", method, "x.npy", "--rank", 2, "--out", "other")
    assert "names mode 4" in refusal(*words, "--whole", 4)


@pytest.mark.parametrize("options", [("--rank", 2), ("--rank", "2,2"), ("--error", 1e-9)])
def test_a_tensor_train_rebuilds_the_tensor(options):
    found = decompose("tensor-train", planted(), *options)
    assert found["ranks"] == [1, 2, 2, 1]
    cores = (found[f"core{n}"] for n in (1, 2, 3))
    assert_allclose(np.einsum("aib,bjc,cka->ijk", *cores), planted(), 0, 1e-12)


def test_a_tensor_train_needs_fitting_ranks():
    np.save("x.npy", planted())
    words = ("decompose", "tensor-train", "x.npy", "--out", "out")
    assert "needs --rank or --error" in refusal(*words)
    assert "between each two of the 3 modes" in refusal(*words, "--rank", "2,2,2")
