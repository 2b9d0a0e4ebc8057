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


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize(("dimension", "rank"), [(4, 4), (5, 6), (6, 7)])
def test_nearly_dependent_terms_are_not_taken_for_noise(dimension, rank):
    found = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        vectors = random.standard_normal((dimension, rank))
        a = np.einsum("ir,jr,kr->ijk", vectors, vectors, vectors)
        a += 1e-7 * polyad.symmetrize(random.standard_normal(a.shape)).to_dense()
        found += len(polyad.symmetric_cp(a).weights) == rank
    assert found >= 16


def graded(seed, sizes, order=4, channels=12, noise=0.0, gaussians=0):
    """Samples of sources of these sizes, and their vectors for unit cumulants."""
    random = np.random.default_rng(seed)
    mixing = np.linalg.qr(random.standard_normal((channels, 6)))[0] @ (np.eye(6) + 0.2)
    draw, cumulant = (random.laplace, 12) if order == 4 else (random.exponential, 2)
    x = draw(size=(20_000, 4)) * sizes @ mixing[:, :4].T
    x += random.standard_normal((len(x), gaussians)) @ mixing[:, 4 : 4 + gaussians].T
    x += noise * random.standard_normal(x.shape)
    return x, mixing[:, :4] * sizes * cumulant ** (1 / order)


@pytest.mark.parametrize(
    ("order", "rank", "options"),
    [
        (4, None, {}),
        (4, 4, {}),
        (4, None, {"noise": 0.1}),
        (4, None, {"gaussians": 2}),
        (4, 4, {"channels": 40, "noise": 0.05}),
        (3, None, {}),
        (3, None, {"noise": 0.05, "gaussians": 1}),
    ],
)
def test_weak_sources_are_found_in_samples(order, rank, options):
    for seed in range(2):
        x, vectors = graded(seed, [1, 0.7, 0.3, 0.2], order, **options)
        model = polyad.symmetric_cp_of_samples(x, order, rank)
        lengths = np.linalg.norm(vectors, axis=0)
        assert_allclose(abs(model.weights), lengths**order, rtol=0.35)
        assert (abs((model.factors[0] * vectors).sum(0)) / lengths > 0.98).all()
        assert not any(note.needs_action for note in model.notes)


def test_a_far_weaker_source_is_counted_but_loose():
    x = graded(0, [1, 1, 0.3, 0.01])[0]
    with pytest.warns(polyad.NoteWarning, match="1 of 4 vectors only loosely"):
        model = polyad.symmetric_cp_of_samples(x, 4)
    assert "standardized" in [note.code for note in model.notes]


def codes(model):
    return {note.code for note in model.notes}


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize(
    ("order", "options"),
    [
        (4, {}),
        (4, {"noise": 0.05}),
        (4, {"noise": 0.1}),
        (4, {"channels": 20, "noise": 0.05}),
        (3, {}),
        (3, {"noise": 0.02}),
    ],
)
def test_weak_sources_are_found_in_a_stored_cumulant(order, options):
    for seed in range(3):
        x, vectors = graded(seed, [1, 0.7, 0.3, 0.2], order, **options)
        cumulant = polyad.cumulant(x, order)
        model = polyad.symmetric_cp(cumulant)
        lengths = np.linalg.norm(vectors, axis=0)
        assert_allclose(abs(model.weights), lengths**order, rtol=0.35)
        assert (abs((model.factors[0] * vectors).sum(0)) / lengths > 0.98).all()
        dense = cumulant.to_dense()
        error = np.linalg.norm(model.reconstruct() - dense) / np.linalg.norm(dense)
        assert_allclose(model.relative_error, error, 1e-6)
        assert order == 3 or "doubtful_rank" not in codes(model)


def test_a_far_weaker_term_of_a_stored_cumulant_is_loose_and_a_ridge_shrinks_it():
    cumulant = polyad.cumulant(graded(0, [1, 1, 0.3, 0.01])[0], 4)
    with pytest.warns(polyad.NoteWarning, match="1 of 4 vectors only loosely"):
        model, ridged = (polyad.symmetric_cp(cumulant, ridge=ridge) for ridge in (0, 0.25))
    assert codes(model) == {"estimated_rank", "standardized", "loose"}
    assert_allclose(ridged.weights, model.weights / 1.25)


def test_a_term_that_the_tensor_only_hints_at_is_doubted():
    random = np.random.default_rng(0)
    x = random.exponential(size=(200_000, 3)) * [1, 0.1, 0.1] @ random.standard_normal((3, 3))
    with pytest.warns(polyad.NoteWarning, match="is a guess"):
        polyad.symmetric_cp(polyad.cumulant(x, 3))


@pytest.mark.parametrize("order", [3, 4])
def test_noise_gives_no_hidden_terms(order):
    for seed in range(4):
        x, vectors = graded(seed, [1, 1, 1, 1], order, channels=7, noise=0.1)
        white = polyad.symmetrize(np.random.default_rng(seed).standard_normal((7,) * order))
        exact = polyad.SymmetricTensor.from_powers(vectors, order).to_dense()
        for tensor in polyad.cumulant(x, order), exact + 1e-6 * white.to_dense():
            model = polyad.symmetric_cp(tensor)
            assert (len(model.weights), codes(model)) == (4, {"estimated_rank"})


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_slow_gaussians_are_not_counted():
    for seed in range(8):
        random = np.random.default_rng(seed)
        slow = np.repeat(random.standard_normal((300, 3)), 100, axis=0)
        sources = np.hstack([random.choice([-1, 1], (len(slow), 3)), 0.5 * slow])
        model = polyad.symmetric_cp_of_samples(sources @ random.standard_normal((6, 7)), 4)
        assert len(model.weights) == 3


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_a_few_periods_of_waves_are_counted():
    time = np.linspace(0, 8, 2000)
    waves = np.stack([np.sin(2 * time), np.sign(np.sin(3 * time)), 2 * (time % 1)], axis=1)
    mixing = np.linalg.qr(np.random.default_rng(0).standard_normal((5, 3)))[0]
    assert len(polyad.symmetric_cp_of_samples(waves @ mixing.T, 4).weights) == 3
