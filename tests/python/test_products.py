import copy
import itertools
import pickle

import numpy as np
import polyad
import pytest
import tensorly
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from support import mixture

RANDOM = np.random.default_rng(0)


def gaussian(*shape):
    return RANDOM.standard_normal(shape) + 1j * RANDOM.standard_normal(shape)


X = gaussian(4, 5, 6)
FACTORS = [gaussian(n, 3) for n in X.shape]


@pytest.mark.parametrize("mode", [0, 1, -1])
def test_products_equal_tensorly(mode):
    unfolded, factor = polyad.unfold(X, mode), FACTORS[mode]
    assert_array_equal(unfolded, tensorly.unfold(X, mode))
    assert_array_equal(polyad.fold(unfolded, mode, X.shape), X)
    matlab = np.moveaxis(X, mode, 0).reshape(len(factor), -1, order="F")
    assert_array_equal(polyad.unfold(X, mode, ordering="kolda-bader"), matlab)
    assert_allclose(
        polyad.mode_product(X, factor, mode, form="adjoint"),
        tensorly.tenalg.mode_dot(X, factor, mode % 3, transpose=True),
    )
    others = tensorly.tenalg.khatri_rao(FACTORS, skip_matrix=mode % 3)
    assert_allclose(polyad.mttkrp(X, FACTORS, mode), unfolded @ others)


def test_products_equal_numpy():
    a, b, c = FACTORS
    assert_array_equal(polyad.permute(X, (-1, 0, 1)), X.transpose(2, 0, 1))
    assert_allclose(polyad.outer(a, b), np.multiply.outer(a, b))
    assert_allclose(polyad.kronecker(a, b), np.kron(a, b))
    assert_allclose(polyad.khatri_rao(FACTORS), tensorly.tenalg.khatri_rao(FACTORS))
    assert_allclose(
        polyad.mode_products(X, [c.T, a[:, 0]], (2, 0)), np.einsum("ijk,kr,i", X, c, a[:, 0])
    )
    assert_allclose(
        [polyad.dot(a, 1j * a), polyad.norm(X)], [np.vdot(1j * a, a), np.linalg.norm(X)]
    )
    for spec in ("ijk,ir,js,kt->rst", "...jk,ir,jr,kr"):
        path = polyad.einsum_path(spec, X, *FACTORS)
        expected = np.einsum(spec, X, *FACTORS, optimize=["einsum_path", *path])
        assert_allclose(polyad.einsum(spec, X, *FACTORS), expected)
        assert_allclose(polyad.einsum(spec, X, *FACTORS, path=[(2, 3), (1, 2), (0, 1)]), expected)


def test_a_symmetric_tensor_acts_as_its_dense_form():
    x, vector, u = (RANDOM.standard_normal(shape) for shape in ((4, 4, 4), 4, (2, 4)))
    dense = np.mean([x.transpose(p) for p in itertools.permutations(range(3))], 0)
    t = pickle.loads(pickle.dumps(polyad.symmetrize(x)))
    distinct = [dense[i] for i in itertools.combinations_with_replacement(range(4), 3)]
    assert (t.shape, t.order, t.dimension) == ((4, 4, 4), 3, 4)
    assert_allclose(t.entries, distinct)
    assert_allclose(polyad.SymmetricTensor(3, 4, distinct), dense)
    assert_allclose(
        [t[2, 0, -1], t.norm() ** 2, t.dot(dense)], [dense[2, 0, 3], *[np.sum(dense**2)] * 2]
    )
    assert_allclose(t.contract(vector, 2).to_dense(), dense @ vector @ vector)
    assert_allclose(t.transform(u).to_dense(), np.einsum("ijk,ai,bj,ck", dense, u, u, u))
    assert_allclose(np.linalg.svd(t.flatten())[1], np.linalg.svd(dense.reshape(4, -1))[1])
    assert_allclose(
        t.slices(2).entries, polyad.SymmetricTensor.from_dense(dense, stack=True).entries
    )
    assert_allclose(
        polyad.SymmetricTensor.from_powers(u.T, 3, [2, -1]),
        np.einsum("r,ri,rj,rk->ijk", [2, -1], u, u, u),
    )
    assert_allclose([member.to_dense() for member in t.slices(2)], dense)
    assert_allclose(float(t.contract(vector, 3)), dense @ vector @ vector @ vector)
    with pytest.raises(IndexError):
        t[0, 0, 4]


def test_statistics_equal_their_definitions():
    x = mixture(3000, 3)[0]
    z = x - x.mean(0)
    assert_allclose(polyad.mean(x), x.mean(0))
    assert_allclose(polyad.covariance(x), np.cov(x.T, bias=True))
    assert_allclose(polyad.moment(x, 3), np.einsum("ti,tj,tk", x, x, x) / len(x))
    assert_allclose(polyad.cumulant(x, 4)[1, 1, 1, 1] / z[:, 1].var() ** 2, stats.kurtosis(x[:, 1]))
    epochs = z.reshape(30, 100, 3)
    lagged = np.einsum("eti,etj", epochs[:, 7:], epochs[:, :-7]) / (30 * 93)
    assert_allclose(polyad.lagged_covariances(x, range(5, 8), epoch_length=100)[2], lagged)
    w = z[:, 0] + 1j * z[:, 1]
    expected = np.mean(abs(w) ** 4) - 2 * w.var() ** 2 - abs(np.mean(w**2)) ** 2
    assert_allclose(polyad.complex_cumulant(w[:, None]), [[expected]])


def test_an_accumulator_equals_one_call():
    x = mixture(3000, 3)[0]
    first, second, of_complex = (
        polyad.Accumulator(3),
        polyad.Accumulator(3),
        polyad.Accumulator(3, dtype=complex),
    )
    first.add(x[:1000])
    second.add(x[1000:])
    first.merge(second)
    of_complex.add(x + 1j * x[::-1])
    copy.copy(first).add(x.astype("f4"))
    assert first.samples == 3000
    assert_allclose(first.cumulant(4).entries, polyad.cumulant(x, 4).entries)
    assert_allclose(first.moment(2), x.T @ x / 3000)
    assert_allclose(of_complex.complex_cumulant(), polyad.complex_cumulant(x + 1j * x[::-1]), 1e-9)
