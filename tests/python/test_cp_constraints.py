"""CP with constraints, weights and a start, and the projection of new slices."""

import pickle

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from scipy.optimize import nnls
from tensorly import cp_to_tensor, unfold
from tensorly.tenalg import khatri_rao, multi_mode_dot

from support import shared

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
with_and_without_gaps = pytest.mark.parametrize("missing", [0, 0.4])


def peaks(random, extent, rank):
    places = np.linspace(0, 1, extent)[:, None]
    centres = (np.arange(rank) + random.uniform(0.2, 0.8, rank)) / rank
    return np.exp(-(((places - centres) / random.uniform(0.08, 0.25, rank)) ** 2))


def sparse(random, extent, rank):
    return random.random((extent, rank)) * (random.random((extent, rank)) < 0.6)


def signed(random, extent, rank):
    return random.standard_normal((extent, rank))


def sample(seed, kinds, rank=3, noise=0.05, missing=0, shape=(14, 30, 17, 6)):
    """Noisy data with gaps, and the factors that they were made from."""
    random = np.random.default_rng(seed)
    factors = [kind(random, extent, rank) for kind, extent in zip(kinds, shape, strict=False)]
    x = cp_to_tensor((None, factors))
    x = x + noise * np.sqrt(np.mean(x**2)) * random.standard_normal(x.shape)
    return np.where(random.random(x.shape) < missing, np.nan, x), factors


def error_of(x, model, weights=1):
    return np.sqrt(np.nansum(weights * abs(x - cp_to_tensor(model)) ** 2))


def descent(x, model, mode, weights=1):
    """Minus half the gradient of the squared error by a factor that holds the terms' weights."""
    residual = weights * np.nan_to_num(x - model.reconstruct())
    return unfold(residual, mode) @ khatri_rao(model.factors, skip_matrix=mode).conj()


def is_unimodal(column):
    top = np.argmax(column)
    rises, falls = np.diff(column[: top + 1]) >= 0, np.diff(column[top:]) <= 0
    return column.min() >= 0 and rises.all() and falls.all()


@with_and_without_gaps
@pytest.mark.parametrize(
    ("kinds", "options"),
    [
        ((sparse, sparse, sparse), {"nonnegative": True}),
        ((sparse, peaks, sparse, sparse), {"nonnegative": True}),
        ((signed, sparse, sparse), {"nonnegative": (1, -1)}),
        ((sparse, sparse, signed), {"nonnegative": 0}),
        ((signed, peaks, signed), {"unimodal": 1}),
        ((sparse, peaks, peaks), {"nonnegative": True, "unimodal": [1, 2]}),
    ],
)
def test_constrained_fits_are_no_worse_than_the_planted_model(kinds, options, missing):
    right = 0
    for seed in range(20):
        x, factors = sample(seed, kinds, rank=2 + seed % 3, missing=missing)
        model = polyad.cp(x, 2 + seed % 3, **options)
        right += error_of(x, model) <= error_of(x, (None, factors))
        assert_allclose(model.relative_error, error_of(x, model) / np.nansum(x**2) ** 0.5, 1e-7)
        assert all(model.factors[n].min() >= 0 for n in model.nonnegative)
        for n in np.atleast_1d(options.get("unimodal", [])):
            assert all(map(is_unimodal, model.factors[n].T))
    assert right >= 19


@with_and_without_gaps
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_nonnegative_fit_meets_the_conditions_for_a_minimum(missing, dtype):
    x = sample(0, [sparse] * 3, noise=0.5, missing=missing)[0].astype(dtype)
    model = polyad.cp(x, 3, nonnegative=True)
    slack = (1e-4 if dtype == "float64" else 3e-3) * model.weights[0]
    assert model.nonnegative == (0, 1, 2)
    for mode, factor in enumerate(model.factors):
        slope = descent(x, model, mode)
        assert (factor == 0).any()
        assert slope.max() < slack
        assert abs(slope[factor > 0]).max() < slack


def test_a_negative_tensor_has_the_zero_model():
    model = polyad.cp(-np.ones((4, 5, 3)), 2, nonnegative=True)
    assert_array_equal(model.reconstruct(), 0)
    assert_allclose(model.relative_error, 1)
    assert np.isnan(model.core_consistency)


def test_unimodal_regression_is_the_best_over_all_peaks():
    random = np.random.default_rng(0)
    steps = np.tril(np.ones((9, 9)))
    for y in random.standard_normal((30, 9)) + 0.5:
        # A rising front and a falling rest are non-negative sums of steps.
        cones = (
            np.hstack([steps[:, :k] * (np.arange(9) < k)[:, None], steps.T[:, k:] * steps[:, [k]]])
            for k in range(9)
        )
        least = min(nnls(cone, y)[1] for cone in (*cones, steps))
        model = polyad.cp(y[:, None], 1, unimodal=0, start=[None, np.ones((1, 1))], fixed=1)
        assert_allclose(error_of(y[:, None], model), least, 1e-9)


@with_and_without_gaps
@pytest.mark.parametrize("nonnegative", [False, True])
def test_a_ridge_balances_the_gradient(missing, nonnegative):
    x = sample(1, [sparse] * 3, missing=missing)[0]
    model = polyad.cp(x, 3, ridge=0.05, nonnegative=nonnegative)
    for mode, factor in enumerate(model.factors):
        slope = descent(x, model, mode) - 0.05 * factor * model.weights
        assert abs(slope[factor != 0]).max() < 1e-4 * model.weights[0]
    assert_allclose(model.relative_error, error_of(x, model) / np.nansum(x**2) ** 0.5, 1e-7)


@with_and_without_gaps
@pytest.mark.parametrize("shape", [(14, 30, 17), (90, 80, 75)])
@pytest.mark.parametrize("phase", [1, 0.6 + 0.8j])
def test_weights_give_weighted_least_squares(missing, shape, phase):
    random = np.random.default_rng(2)
    x, factors = sample(2, [signed] * 3, noise=0, missing=missing, shape=shape)
    deviations = 10 ** random.uniform(-2, 0, shape)
    x = phase * (x + deviations * random.standard_normal(shape))
    weights = deviations**-2
    model = polyad.cp(x, 3, weights=weights)
    truth = phase * cp_to_tensor((None, factors))
    assert norm(model.reconstruct() - truth) < 0.3 * norm(polyad.cp(x, 3).reconstruct() - truth)
    total = np.nansum(weights * abs(x) ** 2) ** 0.5
    assert_allclose(model.relative_error, error_of(x, model, weights) / total, 1e-6)
    for mode in range(3):
        slope = descent(x, model, mode, weights)
        assert abs(slope).max() < 1e-5 * weights.mean() * model.weights[0]


def test_weights_of_zero_are_gaps_and_their_scale_counts_only_against_a_ridge():
    x = sample(3, [signed] * 3, missing=0.3)[0]
    x[4] = np.nan
    masked = polyad.cp(np.nan_to_num(x, nan=1e3), 3, weights=~np.isnan(x))
    assert_allclose(masked.reconstruct(), polyad.cp(x, 3).reconstruct(), atol=1e-5)
    assert [note.code for note in masked.notes] == ["undetermined"]
    scaled = polyad.cp(x * 1e150, 3, weights=np.full(17, 1e20), ridge=1e19)
    assert_allclose(scaled.weights, 1e150 * polyad.cp(x, 3, ridge=0.1).weights, 1e-4)


@with_and_without_gaps
def test_a_start_is_the_only_one_and_may_take_any_form(missing):
    x, factors = sample(4, [signed] * 3, missing=missing)
    best = polyad.cp(x, 3)
    for start in (best, tuple(best), (None, factors), factors):
        model = polyad.cp(x, 3, start=start)
        assert model.starts == 1
        assert_allclose(model.relative_error, best.relative_error, 1e-7)
    assert polyad.cp(x, 3, start=best).iterations <= 2
    assert polyad.cp(x, 3, start=factors, starts=3).starts == 3
    partial = polyad.cp(x, 3, start=[factors[0], None, None])
    assert_allclose(partial.relative_error, best.relative_error, 1e-7)


@with_and_without_gaps
@pytest.mark.parametrize("fixed", [(0,), (1,), (2,), (0, 2), (1, 2)])
def test_fixed_modes_keep_their_vectors_signs_and_order(fixed, missing):
    right = 0
    for seed in range(20):
        x, factors = sample(seed, [signed] * 3, rank=4, missing=missing)
        start = [factor if n in fixed else None for n, factor in enumerate(factors)]
        model = polyad.cp(x, 4, start=start, fixed=fixed)
        right += error_of(x, model) <= error_of(x, (None, factors))
        for n in fixed:
            assert_allclose(model.factors[n], factors[n] / norm(factors[n], axis=0), atol=1e-14)
    assert right >= 19


@with_and_without_gaps
@pytest.mark.parametrize("mode", range(3))
@pytest.mark.parametrize("kind", ["real", "complex", "nonnegative"])
def test_projection_solves_each_slice(kind, mode, missing):
    x = sample(5, [sparse] * 3, noise=0.5, missing=missing)[0] * (1j if kind == "complex" else 1)
    old, new = np.split(x, [9], axis=mode)
    model = pickle.loads(pickle.dumps(polyad.cp(old, 3, nonnegative=kind == "nonnegative")))
    found = model.project(new, mode)
    design = khatri_rao(model.factors, skip_matrix=mode) * model.weights
    solve = nnls if kind == "nonnegative" else np.linalg.lstsq
    scores = [solve(design[~np.isnan(y)], y[~np.isnan(y)])[0] for y in unfold(new, mode)]
    assert_allclose(found.factors[mode], scores, atol=1e-10)
    assert_array_equal(found.weights, model.weights)
    assert_array_equal(found.factors[mode - 1], model.factors[mode - 1])
    assert_allclose(found.relative_error, error_of(new, found) / np.nansum(abs(new) ** 2) ** 0.5)
    alone = model.project(new.take(2, mode), mode - 3)
    assert_allclose(alone.factors[mode], scores[2:3], atol=1e-10)


def test_projection_passes_over_what_either_side_lacks():
    x, _ = sample(6, [signed] * 3, noise=0)
    old, new = x[:10].copy(), x[10:].copy()
    old[:, 3], new[:, 5], new[0] = np.nan, np.nan, np.nan
    found = polyad.cp(old, 3).project(new)
    expected = x[10:].copy()
    expected[:, 3], expected[0] = np.nan, np.nan
    assert_allclose(found.reconstruct(), expected, atol=1e-9)
    assert "Slice 0 of mode 0" in found.notes[0].text


@pytest.mark.parametrize("phase", [1, 1j])
@with_and_without_gaps
def test_core_consistency_follows_its_definition(phase, missing):
    x = phase * sample(7, [signed] * 4, noise=1, missing=missing)[0]
    model = polyad.cp(x, 4, starts=1)
    filled = np.where(np.isnan(x), model.reconstruct(), x)
    factors = [model.factors[0] * model.weights, *model.factors[1:]]
    core = multi_mode_dot(filled, [np.linalg.pinv(factor) for factor in factors])
    core[np.diag_indices(4, 4)] -= 1
    assert_allclose(model.core_consistency, 100 * (1 - norm(core) ** 2 / 4), 1e-6)
    assert np.isnan(polyad.cp(x[:3], 4, starts=1).core_consistency)


def test_the_amino_acids_meet_their_reference_values():
    x = loadmat(shared("tensors/claus.mat"))["X"]
    assert_allclose(polyad.cp(x, 3, nonnegative=True).relative_error, 0.025141, atol=5e-7)
    found = [polyad.cp(x, rank).core_consistency for rank in (2, 3, 4)]
    assert_allclose(found[:2], [100, 99.85], atol=0.005)
    assert_allclose(found[2], -418, atol=0.5)


def test_entries_in_unconnected_groups_are_noted():
    x = sample(8, [signed] * 3, noise=0)[0]
    x[:7, :15] = x[7:, 15:] = np.nan
    (note,) = (note for note in polyad.cp(x, 3).notes if "groups" in note.text)
    assert note.code == "undetermined"
    assert "2 groups that share no slice of modes 0 and 1" in note.text
    x[0, 0, 0] = 1
    assert not any("groups" in note.text for note in polyad.cp(x, 3, starts=1).notes)


ONES = np.ones((4, 3, 2))
START = [np.ones((n, 1)) for n in ONES.shape]


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (ONES * 1j, {"nonnegative": True}, "complex tensor has no non-negative fit"),
        (ONES * 1j, {"unimodal": 0}, "complex tensor has no unimodal fit"),
        (ONES, {"nonnegative": 3}, "has no mode 3"),
        (ONES, {"fixed": 1}, "mode 1 is fixed, but there is no start"),
        (ONES, {"fixed": 1, "start": [START[0], None, None]}, "no start"),
        (ONES, {"fixed": (0, 1, 2), "start": START}, "every mode is fixed"),
        (ONES, {"fixed": 0, "nonnegative": True, "start": [-s for s in START]}, "fixed at vectors"),
        (ONES, {"start": START[:2]}, "2 factors"),
        (ONES, {"start": START[::-1]}, "factor of the start"),
        (ONES, {"start": [s * 1j for s in START]}, "complex"),
        (ONES, {"ridge": -1}, "ridge"),
        (ONES, {"weights": -ONES}, "negative"),
        (ONES, {"weights": 0 * ONES}, "weight 0"),
        (ONES, {"weights": ONES * np.nan}, "weights"),
        (ONES, {"weights": ONES * 1j}, "real"),
        (ONES * np.inf, {"weights": ONES}, "inf"),
    ],
)
def test_contradictions_are_named(x, options, words):
    with pytest.raises(ValueError, match=words):
        polyad.cp(x, 1, **options)


def test_slices_that_do_not_fit_the_model_are_refused():
    model = polyad.cp(ONES, 1)
    with pytest.raises(ValueError, match="mode 2 has the extent 2 in the model, but 3"):
        model.project(np.ones((5, 3, 3)))
    with pytest.raises(ValueError, match="no mode 3"):
        model.project(ONES, 3)
