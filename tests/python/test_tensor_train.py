import pickle

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from tensorly import tt_to_tensor
from tensorly.decomposition import tensor_train
from tensorly.tt_tensor import TTTensor

all_types = pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "complex64"])


def planted(shape, ranks, dtype="float64"):
    random = np.random.default_rng(0)
    sizes = zip((1, *ranks), shape, (*ranks, 1), strict=True)
    parts = [random.standard_normal((2, *size)) for size in sizes]
    return tt_to_tensor([a + 1j * b if "complex" in dtype else a for a, b in parts]).astype(dtype)


@all_types
@pytest.mark.parametrize(
    ("shape", "ranks"),
    [
        ((7, 9), (3,)),
        ((5, 6, 7, 4), (3, 4, 2)),
        ((300, 4, 1, 5), (6, 3, 3)),
        ((40, 30, 500), (20, 3)),
        ((2,) * 16, (2, *[3] * 13, 2)),
    ],
)
def test_a_planted_train_is_found_by_its_ranks_or_by_an_error(shape, ranks, dtype):
    x = planted(shape, ranks, dtype)
    rounding = 200 * np.finfo(dtype).eps
    for model in (
        polyad.tensor_train(x, ranks),
        polyad.tensor_train(np.asfortranarray(x), relative_error=rounding),
    ):
        assert (model.ranks, model.notes) == ((1, *ranks, 1), ())
        assert model.reconstruct().dtype == dtype
        assert norm(tt_to_tensor(model.to_tensorly()) - x) < rounding * norm(x)
        assert norm(model.reconstruct() - x) < rounding * norm(x)
        assert model.relative_error < rounding
        for core in model.cores[:-1]:
            basis = core.reshape(-1, core.shape[2])
            assert_allclose(basis.conj().T @ basis, np.eye(core.shape[2]), 0, rounding)


@pytest.mark.parametrize("ranks", [2, 5, [1, 3, 6, 4, 2, 1], 100])
def test_it_equals_tensorlys(ranks):
    x = np.random.default_rng(1).standard_normal((3, 4, 5, 4, 3))
    theirs = tensor_train(x, ranks)
    ours = pickle.loads(pickle.dumps(polyad.tensor_train(x, ranks)))
    assert TTTensor(ours.to_tensorly()).rank == ours.ranks == theirs.rank
    assert_allclose(ours.reconstruct(), theirs.to_tensor(), 0, 1e-11)
    assert_allclose(ours.relative_error, norm(theirs.to_tensor() - x) / norm(x), 1e-9, 1e-14)


@all_types
def test_a_relative_error_is_guaranteed_with_no_rank_above_the_bound(dtype):
    grid = np.indices((9, 8, 10, 7, 9)).sum(0)
    smooth = (np.exp(0.3j * grid) if "complex" in dtype else 1) / (1 + grid)
    noise = np.random.default_rng(2).standard_normal(grid.shape)
    errors = [0.5, 1e-2, 1e-4] + ([1e-8, 1e-12] if np.finfo(dtype).bits == 64 else [])
    for x in (smooth.astype(dtype), noise.astype(dtype)):
        for error in errors:
            model = polyad.tensor_train(x, relative_error=error)
            actual = norm(model.reconstruct() - x) / norm(x)
            assert actual <= error
            assert_allclose(model.relative_error, actual, 1e-3, 10 * np.finfo(dtype).eps)
            for n in range(1, 5):  # each of four steps may use a quarter of the squared error
                values = np.linalg.svd(x.reshape(np.prod(x.shape[:n]), -1), compute_uv=False)
                tails = np.sqrt(np.cumsum(values[::-1] ** 2)[::-1]) / norm(x)
                assert model.ranks[n] <= np.sum(tails > 0.95 * error / 2)


def test_ranks_that_rule_out_the_error_are_noted():
    x = planted((5, 6, 7), (4, 4))
    with pytest.warns(polyad.NoteWarning, match="do not allow"):
        model = polyad.tensor_train(x, 2, relative_error=1e-3)
    assert (model.ranks, model.notes[0].code) == ((1, 2, 2, 1), "error_not_met")


def test_vectors_zeros_and_extreme_scales_are_safe():
    assert_allclose(polyad.tensor_train([1.0, 2, 3], 2).reconstruct(), [1, 2, 3])
    zero = polyad.tensor_train(np.zeros((3, 4, 5)), relative_error=0.1)
    assert (zero.ranks, zero.relative_error, zero.reconstruct().any()) == ((1,) * 4, 0, False)
    x = planted((5, 6, 7), (2, 3))
    for scale in (1e-200, 1e200):
        assert_allclose(polyad.tensor_train(x * scale, (2, 3)).reconstruct() / scale, x, 0, 1e-12)


def test_bad_requests_are_refused():
    x = np.ones((3, 4, 5))
    for arguments, words in [
        ((x, (2, 2, 2)), "takes one rank, 2 ranks"),
        ((x, 0), "positive"),
        ((x * np.nan, 2), "NaN"),
        ((x[:0], 2), "nothing to decompose"),
    ]:
        with pytest.raises(ValueError, match=words):
            polyad.tensor_train(*arguments)
    model = polyad.tensor_train(x, 2)
    model.cores[1] = model.cores[1][:1]
    with pytest.raises(ValueError, match="left rank must be 2"):
        model.reconstruct()
