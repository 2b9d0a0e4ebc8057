"""What goes in and comes out: types, strides, copies, outputs and errors."""

import gc
import inspect
import tracemalloc

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(0)
X, U = RANDOM.standard_normal((4, 5, 6)), RANDOM.standard_normal((3, 5))
EXPECTED = np.einsum("ijk,lj->ilk", X, U)


def unaligned(x):
    records = np.zeros(x.shape, [("pad", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize(
    "spelling",
    [
        np.asfortranarray,
        unaligned,
        np.ndarray.tolist,
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: x.astype(np.longdouble),
        lambda x: (x + 1j).real,
        lambda x: np.ma.array(x),
    ],
)
def test_any_layout_gives_the_same(spelling):
    assert_allclose(polyad.mode_product(spelling(X), spelling(U), 1), EXPECTED, 1e-12)


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        ("f4", "f4", "f4"),
        ("f4", "f8", "f8"),
        ("i2", "?", "f8"),
        ("f4", "c8", "c8"),
        ("f8", "c8", "c16"),
        ("f2", "f4", "f4"),
    ],
)
def test_types_are_kept_and_promoted(left, right, result):
    x, u = (3 * X).astype(left), U.astype(right)
    product = polyad.mode_product(x, u, -2)
    assert product.dtype == result
    assert_allclose(product, np.einsum("ijk,lj->ilk", x.astype(result), u.astype(result)), 0, 1e-5)


def test_strided_and_read_only_arrays_are_not_copied():
    views = [
        np.ones((200, 100, 100))[::-2, :, ::2].T,
        np.broadcast_to(np.ones(100), (50, 100, 100)),
    ]
    tracemalloc.start()
    norms = [polyad.norm(view) for view in views]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10000
    assert_allclose(norms, np.sqrt(500000))


def test_out_is_filled_in_place_or_refused():
    out = np.zeros((4, 3, 12))[:, :, ::2]
    assert polyad.mode_product(X, U, 1, out=out) is out
    assert_allclose(out, EXPECTED, 1e-12)
    square = X[0, :, :5].copy()
    for wrong in (np.zeros((4, 3, 5)), out.astype("f4"), np.broadcast_to(0.0, out.shape)):
        with pytest.raises(ValueError, match="out"):
            polyad.mode_product(X, U, 1, out=wrong)
    with pytest.raises(ValueError, match=r"overlap|share"):
        polyad.permute(square, (1, 0), out=square)
    with pytest.raises(TypeError):
        polyad.mode_product(X, U, 1, out=out.tolist())


def test_a_result_outlives_its_model():
    factor = polyad.hosvd(X).factors[1]
    gc.collect()
    assert_allclose(factor.T @ factor, np.eye(5), 0, 1e-14)


def test_a_mask_marks_missing_entries():
    x = np.einsum("i,j,k->ijk", *(RANDOM.random((3, 6)) + 1))
    mask = RANDOM.random(x.shape) < 0.2
    masked = np.ma.array(np.where(mask, 1e6, x), mask=mask)
    assert_allclose(polyad.cp(masked, 1).reconstruct(), x, 1e-5)
    with pytest.raises(ValueError, match="NaN"):
        polyad.hosvd(masked)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: polyad.mode_product(X, U, 0), ValueError, "4"),
        (lambda: polyad.mode_product(X, U, 2**32 + 1), ValueError, "mode"),
        (lambda: polyad.mode_product(X, U, 1.0), TypeError, "integer"),
        (lambda: polyad.mode_product(X, U, 1, form="T"), ValueError, "transposed"),
        (lambda: polyad.permute(X, (0, 1)), ValueError, "3 axes"),
        (lambda: polyad.mttkrp(X, [U], 0), ValueError, "3 factors"),
        (lambda: polyad.lagged_covariances(U, 2), TypeError, "iterable"),
        (lambda: polyad.norm("text"), TypeError, "numbers"),
        (lambda: polyad.norm(None), TypeError, "None"),
        (lambda: polyad.norm(np.ones([1] * 17)), ValueError, "16 modes"),
        (lambda: polyad.einsum("i," * 40, *[U[0]] * 41), ValueError, "at most 32"),
        (lambda: polyad.outer(*[np.broadcast_to(1.0, 2**26)] * 2), MemoryError, "allocate"),
        (lambda: polyad.hosvd(X, (2, 2)), ValueError, "order 3"),
        (lambda: polyad.hosvd(X, 0), ValueError, "positive"),
        (lambda: polyad.hoevd(X[:, :4, :4]), ValueError, "symmetr"),
        (
            lambda: polyad.joint_diagonalize(np.ones((3, 2, 2)), weights=[1]),
            ValueError,
            "3 weights",
        ),
        (lambda: polyad.SymmetricTensor(3, 2, [1, 2]), ValueError, "4 entries"),
        (lambda: polyad.ICA.load("nowhere"), FileNotFoundError, "nowhere"),
    ],
)
def test_failures_become_the_usual_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_empty_and_scalar_results():
    assert_array_equal(polyad.mode_product(np.ones((0, 5)), U, 1), np.ones((0, 3)))
    assert isinstance(polyad.einsum("ij,ij", U, U), np.float64)


def test_all_that_is_public_is_documented():
    assert all(inspect.getdoc(getattr(polyad, name)) for name in polyad.__all__)


def test_masks_count_in_a_list_too():
    with pytest.raises(ValueError, match="NaN"):
        polyad.mean([np.ma.masked_greater(row, 1) for row in X[0]])


def test_the_longest_lists_are_refused_in_good_order():
    model = ([1], [[[1]]] * 31)
    with pytest.raises(ValueError, match="16 factors"):
        polyad.cp_match(model, model)


def test_the_peers_idioms_work():
    factors = [RANDOM.standard_normal((n, 2)) for n in X.shape]
    path = np.einsum_path("ijk,jr,kr->ir", X, *factors[1:], optimize=("optimal", 10**6))[0]
    expected = polyad.einsum("ijk,jr,kr->ir", X, *factors[1:], path=path)
    assert_allclose(polyad.mttkrp(X, [None, *factors[1:]], 0), expected)
    assert polyad.cp_match((None, factors), (None, factors))[1] == pytest.approx(1)
    assert polyad.cp(X, 2, seed=RANDOM)[0].shape == (2,)
