"""CP on inputs that do not determine their terms, or whose weights and starts are unusual."""

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from tensorly import cp_to_tensor

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def planted(seed=0, noise=0.0, alter=lambda factors: None):
    random = np.random.default_rng(seed)
    factors = [random.random((extent, 3)) for extent in (10, 12, 8)]
    alter(factors)
    x = cp_to_tensor((None, factors))
    return x + noise * random.standard_normal(x.shape), factors


def codes(model):
    return {note.code for note in model.notes}


def test_a_matrix_has_no_unique_terms_unless_something_holds_them():
    x, factors = planted(noise=1e-3)
    assert codes(polyad.cp(x[0], 2)) == codes(polyad.cp(x[:1], 2)) == {"not_unique"}
    assert not codes(polyad.cp(x[0], 1))
    assert not codes(polyad.cp(x[0], 3, start=[factors[1], None], fixed=0))


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_two_substances_in_one_ratio_are_not_unique(noise):
    def tie(factors):
        factors[0][:, 1] = 2 * factors[0][:, 0]

    assert all("not_unique" in codes(polyad.cp(planted(s, noise, tie)[0], 3)) for s in range(10))
    assert not any(codes(polyad.cp(planted(s, noise)[0], 3)) for s in range(10))


def test_repeated_and_spare_terms_are_noted():
    x, factors = planted()
    assert "not_unique" in codes(polyad.cp(x, 3, start=[np.ones_like(f) for f in factors]))
    assert "lower_rank" in codes(polyad.cp(-x, 2, nonnegative=True))
    assert codes(polyad.cp(x, 4)) & {"lower_rank", "not_unique"}


def test_terms_do_not_grow_in_a_missing_corner():
    emission, excitation = np.linspace(0, 1, 40)[:, None], np.linspace(0, 1, 25)[:, None]
    for seed in (1, 3, 4):
        random = np.random.default_rng(seed)
        rank = random.integers(2, 6)
        centres = random.uniform(0.1, 0.6, rank)
        amounts = random.random((20, rank)) * random.uniform(0.2, 1, rank)
        spectra = [
            np.exp(-(((axis - peaks) / random.uniform(0.06, 0.2, rank)) ** 2))
            for axis, peaks in [
                (emission, centres + random.uniform(0.1, 0.35, rank)),
                (excitation, centres),
            ]
        ]
        truth = None, [amounts, *spectra]
        x = cp_to_tensor(truth)
        x += 0.02 * x.std() * random.standard_normal(x.shape)
        x[:, emission < excitation.T + 0.05] = np.nan
        free, held = polyad.cp(x, rank), polyad.cp(x, rank, unimodal=[1, 2])
        for model in (free, polyad.cp(x, rank, nonnegative=True), held):
            assert polyad.cp_match(truth, model)[1] > 0.95
            assert not any("try unimodal" in note.text for note in model.notes)
        assert "damped" in codes(free) - codes(held)
        undamped = polyad.cp(x, rank, ridge=1e-300)
        assert undamped.relative_error < free.relative_error < 1.02 * undamped.relative_error
        assert any("try unimodal" in note.text for note in undamped.notes)


@pytest.mark.parametrize("options", [{}, {"nonnegative": True}, {"unimodal": 1}])
@pytest.mark.parametrize("gaps", [False, True])
def test_a_fixed_zero_vector_leaves_its_term_out(options, gaps):
    x, factors = planted(noise=0.01)
    x[1, 2, 3] = np.nan if gaps else x[1, 2, 3]
    three = polyad.cp(x, 3, start=[factors[0] * [1, 1, 0], None, None], fixed=0, **options)
    two = polyad.cp(x, 2, start=[factors[0][:, :2], None, None], fixed=0, **options)
    assert three.weights[2] == 0
    assert three.relative_error == pytest.approx(two.relative_error, rel=0.02)


def test_a_term_of_weight_zero_takes_no_part_of_new_slices():
    x, _ = planted()
    model = polyad.cp(x, 3)
    model.weights[2] = 0
    new = model.project(x[:4])
    basis = np.einsum("r,jr,kr->jkr", model.weights, *model.factors[1:]).reshape(-1, 3)
    assert_allclose(new.factors[0], x[:4].reshape(4, -1) @ np.linalg.pinv(basis).T, atol=1e-10)
    assert new.relative_error == pytest.approx(norm(new.reconstruct() - x[:4]) / norm(x[:4]))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_starts_and_new_slices_may_have_any_scale(scale):
    x, factors = planted()
    model = polyad.cp(scale * x, 3, start=factors)
    assert_allclose(model.reconstruct() / scale, x, rtol=1e-6)
    assert_allclose(model.project(scale * x).factors[0], model.factors[0], atol=1e-6)


def test_weights_may_be_unknown_where_the_entries_are():
    x, _ = planted(noise=0.01)
    x[:, :3, :2] = np.nan
    weights = 1 / (abs(x) + 0.1)
    known = np.nan_to_num(weights)
    model = polyad.cp(x, 3, weights=weights)
    assert_allclose(model.reconstruct(), polyad.cp(x, 3, weights=known).reconstruct())
    assert polyad.cp_split_half(x, 3, weights=weights).agreement > 0.9
    assert_allclose(
        polyad.cp_slice_influence(model, x, weights=weights).residuals[0],
        polyad.cp_slice_influence(model, x, weights=known).residuals[0],
    )
    weights[1, 5, 6] = np.nan
    with pytest.raises(ValueError, match=r"weights\[1, 5, 6\] is NaN"):
        polyad.cp(x, 3, weights=weights)


def test_entries_of_small_weight_still_count_as_observed():
    x, _ = planted(noise=0.01)
    assert "undetermined" not in codes(polyad.cp(x, 3, weights=[1e8, 1, 1, 1, 1, 1, 1, 1]))


def test_a_start_or_weights_of_another_shape_are_named():
    x, factors = planted()
    with pytest.raises(ValueError, match="the rank is 2, but that of the start is 3"):
        polyad.cp(x, 2, start=(np.ones(3), factors))
    with pytest.raises(ValueError, match=r"weights of shape \(10,\) do not broadcast"):
        polyad.cp(x, 3, weights=np.ones(10))
