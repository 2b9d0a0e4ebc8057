"""Symmetric CP's options and notes, in Python and the command alike."""

import warnings

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

from support import refusal, run

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.standard_normal((6, 3))
EXACT = np.einsum("ir,jr,kr->ijk", VECTORS, VECTORS, VECTORS)
SAMPLES = RANDOM.exponential(size=(3000, 2)) @ RANDOM.standard_normal((2, 90))
SAMPLES += RANDOM.standard_normal(SAMPLES.shape)
XYZW = polyad.symmetrize(np.einsum("i,j,k,l->ijkl", *np.eye(4))).to_dense()


def noise(order, dimension):
    return polyad.symmetrize(RANDOM.standard_normal((dimension,) * order)).to_dense()


NOTES = {
    "estimated_rank": (EXACT + 1e-3 * noise(3, 6), None),
    "doubtful_rank": (noise(4, 5), None),
    "unconfirmed": (noise(4, 9), 8),
    "not_unique": (XYZW, 8),
    "inexact": (XYZW, 7),
    "lower_rank": (EXACT, 5),
}


def both(x, words, fit):
    """The Python result and its warnings, after checking that the command agrees."""
    np.save("x.npy", x)
    summary = run("decompose", "symcp", "x.npy", *words, "--out", "result")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = fit()
    assert_allclose(np.load("result/weights.npy"), model.weights, 1e-9)
    assert_allclose(summary["spectrum"], model.spectrum, 1e-9, 1e-12)
    assert (summary["rank_choice"], summary["starts"]) == (model.rank_choice, model.starts)
    assert [note["code"] for note in summary["notes"]] == [note.code for note in model.notes]
    return model, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("code", NOTES)
def test_each_note_arrives(code):
    x, rank = NOTES[code]
    model, warned = both(x, ["--rank", rank] if rank else [], lambda: polyad.symmetric_cp(x, rank))
    (note,) = (note for note in model.notes if note.code == code)
    assert (note.text in warned) == note.needs_action


def test_an_error_that_is_not_met_warns():
    words = ["--rank", 1, "--error", 1e-6]
    model, warned = both(EXACT, words, lambda: polyad.symmetric_cp(EXACT, 1, relative_error=1e-6))
    (note,) = (note for note in model.notes if note.code == "error_not_met")
    assert note.text in warned


def test_the_error_the_ridge_and_the_start():
    np.save("start.npy", VECTORS)
    model, _ = both(
        EXACT,
        ["--start", "start.npy", "--ridge", 1e-6],
        lambda: polyad.symmetric_cp(EXACT, start=VECTORS, ridge=1e-6),
    )
    assert model.starts == 1
    assert 0 < np.linalg.norm(model.reconstruct() - EXACT) < 1e-5 * np.linalg.norm(EXACT)
    model = polyad.symmetric_cp(EXACT, relative_error=1e-6)
    assert (len(model.weights), model.rank_choice) == (3, "error")
    assert run("decompose", "symcp", "x.npy", "--error", 1e-6, "--out", "other")["rank"] == 3


@pytest.mark.parametrize("statistic", ["cumulant", "moment"])
def test_samples_give_the_terms_of_their_tensor(statistic):
    y = SAMPLES - (statistic == "cumulant") * SAMPLES.mean(0)
    tensor = np.tensordot(y[:, :, None] * y[:, None], y, (0, 0)) / len(y)
    model, _ = both(
        SAMPLES,
        [f"--{statistic}", 3, "--rank", 2],
        lambda: polyad.symmetric_cp_of_samples(SAMPLES, 3, 2, moment=statistic == "moment"),
    )
    assert "estimated_error" in [note.code for note in model.notes]
    assert_allclose(model.weights, polyad.symmetric_cp(tensor, 2).weights, 1e-5)
    words = ["decompose", "symcp", "x.npy", "--moment", 3, "--out", "other"]
    assert "either samples" in refusal(*words, "--symmetrize")


def test_a_stack_gives_each_tensor_s_terms():
    x = np.stack([EXACT, np.zeros_like(EXACT), np.einsum("i,j,k->ijk", *[VECTORS[:, 0]] * 3)])
    models = polyad.symmetric_cp(polyad.SymmetricTensor.from_dense(x, stack=True))
    assert_allclose(
        np.einsum("nr,nir,njr,nkr->nijk", models.weights, *[models.vectors] * 3), x, 0, 1e-9
    )
    np.save("x.npy", x)
    run("decompose", "symcp", "x.npy", "--stack", "--out", "result")
    assert_allclose(np.load("result/weights.npy"), models.weights, 1e-9)
