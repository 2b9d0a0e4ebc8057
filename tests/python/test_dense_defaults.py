"""Dense CP is right by default: on at least 19 of 20 draws of each kind, real and complex."""

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from tensorly import cp_to_tensor

from support import shared

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
both_fields = pytest.mark.parametrize("dtype", ["float64", "complex128"])


def draw(sampler, shape, dtype):
    if np.dtype(dtype).kind == "c":
        return sampler((*shape, 2)).view(complex)[..., 0]
    return sampler(shape)


def planted(sampler, shape, weights, dtype):
    factors = [draw(sampler, (extent, len(weights)), dtype) for extent in shape]
    return cp_to_tensor((np.asarray(weights), factors))


def with_gaps(random, x, share):
    return np.where(random.random(x.shape) < share, np.nan, x)


def distance(model, x):
    return norm(cp_to_tensor(model) - x) / norm(x)


def assert_mostly_below(bound, errors):
    assert len(errors) == 20
    assert sum(error < bound for error in errors) >= 19, errors


@both_fields
@pytest.mark.parametrize(
    ("shape", "weights"),
    [
        ((20, 20, 20), np.logspace(0, -6, 7)),
        ((8, 7, 6, 5), np.logspace(0, -6, 5)),
        ((5, 5, 40), np.ones(12)),
        ((3,) * 8, np.ones(5)),
    ],
)
def test_exact_terms_are_fitted_exactly(shape, weights, dtype):
    random = np.random.default_rng(1)
    tensors = [planted(random.standard_normal, shape, weights, dtype) for _ in range(20)]
    assert_mostly_below(1e-10, [distance(polyad.cp(x, len(weights)), x) for x in tensors])


@both_fields
def test_two_by_two_matrices_are_multiplied_in_seven_products(dtype):
    random = np.random.default_rng(2)
    product = np.einsum("ab,cd,ef->abcdef", *[np.eye(2, dtype=dtype)] * 3)
    product = np.moveaxis(product, 0, -1).reshape(4, 4, 4)
    assert_mostly_below(
        1e-10, [distance(polyad.cp(product, 7, seed=seed), product) for seed in range(20)]
    )
    bases = np.linalg.qr(draw(random.standard_normal, (20, 3, 4, 4), dtype))[0]
    turned = [np.einsum("abc,ia,jb,kc->ijk", product, *basis) for basis in bases]
    assert_mostly_below(1e-10, [distance(polyad.cp(x, 7), x) for x in turned])


@both_fields
def test_a_flat_tensor_is_fitted_down_to_its_noise(dtype):
    random = np.random.default_rng(3)
    noise = draw(random.standard_normal, (600, 600 * 20), dtype)  # for all draws: it is slow
    noise /= norm(noise)
    x = np.empty_like(noise)
    errors = []
    for _ in range(20):
        a, b, c = (draw(random.standard_normal, (n, 10), dtype) for n in (600, 600, 20))
        rest = (b[:, None] * c).reshape(-1, 10)
        size = np.sqrt(np.sum((a.conj().T @ a) * (rest.conj().T @ rest)).real)
        np.matmul(a * (100 / size), rest.T, out=x)
        x += noise
        model = polyad.cp(x.reshape(600, 600, 20), 10)
        errors.append(model.relative_error)
    assert_mostly_below(0.01, errors)
    assert_allclose(distance(model, x.reshape(600, 600, 20)), model.relative_error, 1e-6)


@both_fields
def test_a_long_mode_is_fitted_down_to_its_noise(dtype):
    random = np.random.default_rng(4)
    noise = draw(random.standard_normal, (1800, 16, 18), dtype)
    noise /= norm(noise)
    errors = []
    for mode in range(20):
        x = planted(random.standard_normal, noise.shape, np.ones(4), dtype)
        x = np.moveaxis(100 / norm(x) * x + noise, 0, mode % 3).copy()
        errors.append(distance(polyad.cp(x, 4), x))
    assert_mostly_below(0.01, errors)


@both_fields
def test_positive_factors_are_recovered_from_a_fifth_of_the_entries(dtype):
    random = np.random.default_rng(5)
    tensors = [planted(random.random, (20, 20, 20), np.ones(3), dtype) for _ in range(20)]
    assert_mostly_below(
        1e-4, [distance(polyad.cp(with_gaps(random, x, 0.8), 3), x) for x in tensors]
    )


@both_fields
def test_an_empty_slice_is_named_and_is_nan_in_the_model(dtype):
    random = np.random.default_rng(6)
    errors = []
    for trial in range(20):
        mode, index = trial % 3, random.integers(9)
        x = planted(random.standard_normal, (9, 10, 11), np.ones(3), dtype)
        np.moveaxis(x, mode, 0)[index] = np.nan
        with pytest.warns(polyad.NoteWarning, match=f"Slice {index} of mode {mode} has no obs"):
            model = polyad.cp(with_gaps(random, x, 0.3 * (trial % 2)), 3)
        assert "undetermined" in [note.code for note in model.notes]
        rebuilt = model.reconstruct()
        assert_array_equal(np.isnan(rebuilt), np.isnan(x))
        errors.append(np.nanmax(abs(rebuilt - x)) / np.nanmax(abs(x)))
    assert_mostly_below(1e-8, errors)


def test_the_amino_acids_reach_their_best_fit_at_rank_four():
    x = loadmat(shared("tensors/claus.mat"))["X"]
    assert_mostly_below(0.0214055, [distance(polyad.cp(x, 4, seed=s), x) for s in range(20)])


def spaced(x):
    """The same entries in every other place, and with one mode reversed."""
    room = np.zeros((*x.shape[:-1], 2 * x.shape[-1]), x.dtype)[::-1, ..., ::2]
    room[...] = x
    return room


# Above 2^19 entries a tensor with gaps is read slab by slab.
@pytest.mark.parametrize(
    ("shape", "dtype", "layout", "scale"),
    [
        ((83, 81, 80), "float64", np.ascontiguousarray, 1),
        ((83, 81, 80), "complex128", spaced, 1),
        ((7, 9001, 9), "float64", np.asfortranarray, 1e-100),
        ((8, 9, 7507), "float32", spaced, 1),
        ((83, 81, 80), "float32", np.ascontiguousarray, 1e20),
        ((29, 28, 27, 26), "complex64", np.asfortranarray, 1),
    ],
)
def test_gaps_in_a_large_tensor_are_filled_and_not_counted(shape, dtype, layout, scale):
    random = np.random.default_rng(7)
    truth = planted(random.standard_normal, shape, [3, 2, 1], dtype)
    truth *= scale / truth.std()
    noise = 0.01 * scale * random.standard_normal(shape)
    x = layout(with_gaps(random, truth + noise, 0.3).astype(dtype))
    x[:, -1] = truth[:, -1] = np.nan
    before = x.copy()
    model = polyad.cp(x, 3)
    rebuilt, known = model.reconstruct().astype(truth.dtype), ~np.isnan(x)
    assert_array_equal(x, before)
    assert_array_equal(np.isnan(rebuilt), np.isnan(truth))
    assert [note.code for note in model.notes] == ["undetermined"]
    assert f"Slice {shape[1] - 1} of mode 1" in model.notes[0].text
    left = norm((rebuilt - x)[known])
    assert left < norm(noise[known])
    assert_allclose(model.relative_error, left / norm(x[known].astype(truth.dtype)), 1e-4)
    assert np.sqrt(np.nanmean(abs(rebuilt - truth) ** 2)) < 0.005 * scale


@pytest.mark.parametrize("side", [5, 81])
def test_infinity_among_gaps_is_named_and_so_is_a_tensor_of_gaps_only(side):
    x = np.full((side,) * 3, np.nan)
    with pytest.raises(ValueError, match="every entry"):
        polyad.cp(x, 2)
    x[-1, 3, 2] = np.inf
    with pytest.raises(ValueError, match=rf"x\[{side - 1}, 3, 2\] is infinite"):
        polyad.cp(x, 2)
