"""A few singular vectors of a long mode, which come from a Krylov subspace, against NumPy's SVD."""

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from tensorly import tucker_to_tensor, unfold

all_types = pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "complex64"])
# The long mode is the longer side of its unfolding, and the shorter.
both_sides = pytest.mark.parametrize("shape", [(450, 15, 20), (300, 20, 21)])


def widened(x):
    return x.astype(np.result_type(x, float))


def with_values(shape, values, dtype):
    """A random tensor whose first mode has these singular values."""
    random = np.random.default_rng(0)

    def basis(rows):
        parts = random.standard_normal((2, rows, len(values)))
        return np.linalg.qr(parts[0] + 1j * parts[1] if "complex" in dtype else parts[0])[0]

    x = basis(shape[0]) * values @ basis(np.prod(shape[1:])).T
    return x.reshape(shape).astype(dtype)


def assert_is_an_svd(x, mode, rank, roundings=10):
    model = polyad.hosvd(x, [rank if n == mode else 1 for n in range(x.ndim)])
    matrix, vectors = widened(unfold(x, mode)), widened(model.factors[mode])
    expected = np.linalg.svd(matrix, compute_uv=False)[:rank]
    rounding = roundings * np.finfo(x.dtype).eps
    assert model.factors[mode].dtype == x.dtype
    assert_allclose(vectors.conj().T @ vectors, np.eye(rank), 0, 100 * rounding)
    assert_allclose(model.singular_values[mode], expected, 1e-10, rounding * expected[0])
    held = norm(vectors.conj().T @ matrix, axis=1)
    assert_allclose(held, expected, 1e-10, rounding * expected[0])


@all_types
@both_sides
@pytest.mark.parametrize(
    ("values", "rank"),
    [
        pytest.param(np.logspace(0, -12, 4), 4, id="steep"),
        pytest.param(np.logspace(0, -12, 12), 12, id="graded"),
        pytest.param(0.9 ** np.arange(100), 4, id="slow"),
        pytest.param(np.ones(60), 4, id="flat"),
        pytest.param(np.linspace(1, 0.9, 100), 4, id="nearly flat"),
        pytest.param(np.repeat([1, 0.5, 0.01], [2, 20, 40]), 4, id="repeated"),
        pytest.param(np.r_[1 - 1e-8 * np.arange(30), [0.01] * 30], 4, id="wide cluster"),
        pytest.param([3, 2], 4, id="low rank"),
    ],
)
def test_values_and_vectors_are_an_svds(values, rank, shape, dtype):
    assert_is_an_svd(with_values(shape, values, dtype), 0, rank)


@all_types
@both_sides
def test_a_value_just_above_rounding_is_found(shape, dtype):
    assert_is_an_svd(with_values(shape, [1, 18 * np.finfo(dtype).eps], dtype), 0, 2)


@all_types
@pytest.mark.parametrize("shape", [(450, 15, 20), (300, 6, 7, 10), (300, 420)])
def test_the_long_mode_may_lie_anywhere_under_any_strides(shape, dtype):
    first = with_values(shape, 0.5 ** np.arange(30), dtype)
    for mode in range(len(shape)):
        x = np.moveaxis(first, 0, mode).copy()
        spaced = np.zeros((*x.shape[:-1], 3 * x.shape[-1] + 1), dtype)[::-1, ..., 1::3]
        spaced[...] = x
        for view in (x, np.asfortranarray(x), spaced):
            assert_is_an_svd(view, mode, 4)
    assert_is_an_svd(np.broadcast_to(first[..., :1], shape), 0, 4, roundings=100)


@all_types
@both_sides
@pytest.mark.parametrize("decay", [0.3, 0.8])
def test_a_relative_error_is_guaranteed_by_the_smallest_rank(decay, shape, dtype):
    values = decay ** np.arange(150)
    x = with_values(shape, values, dtype)
    tails = np.sqrt(np.cumsum(values[::-1] ** 2)[::-1]) / norm(values)
    is_single = np.finfo(dtype).bits == 32
    for trial, error in enumerate([0.3, 1e-2, 1e-4] + ([] if is_single else [1e-7, 1e-12])):
        model = polyad.hosvd(x, tol=error, sequential=trial % 2)
        actual = norm(tucker_to_tensor((widened(model.core), model.factors)) - x) / norm(x)
        assert actual <= error
        assert_allclose(model.relative_error, actual, 1e-3, 10 * np.finfo(dtype).eps)
        # The first of three modes may use a third of the squared error.
        assert model.core.shape[0] == np.sum(tails > error / np.sqrt(3))


@all_types
@both_sides
def test_an_exactly_low_rank_is_found_and_spare_vectors_do_no_harm(shape, dtype):
    random = np.random.default_rng(1)
    core = with_values((3, 4, 2), [3, 2, 1], dtype)
    factors = [random.standard_normal(size) for size in zip(shape, core.shape, strict=True)]
    x = tucker_to_tensor((core, factors)).astype(dtype)
    rounding = 100 * np.finfo(dtype).eps
    found = polyad.hosvd(x, tol=rounding)
    assert found.core.shape == core.shape
    for model in (found, polyad.hosvd(x, 4), polyad.tucker(x, 4)):
        assert norm(model.reconstruct() - x) < rounding * norm(x)
        assert model.relative_error < rounding


@all_types
@both_sides
def test_zeros_ones_and_a_single_entry_have_orthonormal_factors(shape, dtype):
    x = np.zeros(shape, dtype)
    assert_is_an_svd(x, 0, 4)
    for model in (polyad.hosvd(x, tol=0.1), polyad.tucker(x, relative_error=0.1)):
        assert (model.core.tolist(), model.relative_error) == ([[[0]]], 0)
    assert_is_an_svd(x + 1, 0, 4, roundings=100)
    x[7, 8, 9] = -2
    assert_is_an_svd(x, 0, 4)


@all_types
@both_sides
def test_a_tensor_of_constant_blocks_is_decomposed_exactly(shape, dtype):
    for groups in (2, 5, 10, 15):
        levels = np.random.default_rng(groups).integers(1, 9, (groups, groups))
        rows, columns = (np.arange(n) * groups // n for n in (shape[0], np.prod(shape[1:])))
        x = levels[rows][:, columns].reshape(shape).astype(dtype)
        for rank in (4, 12):
            assert_is_an_svd(x, 0, rank, roundings=100)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("mode", range(3))
def test_a_rank_that_the_other_modes_cannot_fill_is_kept_or_noted(mode, dtype):
    x = np.moveaxis(with_values((30, 6, 5), np.linspace(2, 1, 30), dtype), 0, mode)
    ranks = tuple(30 if n == mode else 3 for n in range(3))
    assert polyad.hosvd(x, ranks).core.shape == ranks
    for model in (polyad.tucker(x, ranks), polyad.hosvd(x, ranks, sequential=True)):
        if model.core.shape != ranks:
            assert model.core.shape[mode] >= 9
            assert [note.code for note in model.notes] == ["lower_rank"]
            assert "9 vectors suffice" in model.notes[0].text
