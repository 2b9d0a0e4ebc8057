import pickle

import numpy as np
import polyad
import pytest
import tensorly
from numpy.testing import assert_allclose
from scipy.io import loadmat
from tensorly import decomposition

from support import shared

RANDOM = np.random.default_rng(0)
PLANTED = np.array([3.0, 2, 1]), [RANDOM.standard_normal((n, 3)) for n in (7, 8, 9)]
X = tensorly.cp_to_tensor(PLANTED) + 0.01 * RANDOM.standard_normal((7, 8, 9))
BASIS = np.linalg.qr(RANDOM.standard_normal((5, 5)))[0]
PACKED = polyad.SymmetricTensor.from_powers(BASIS[:, :3], 4, [-4, 2, 1])


def test_hosvd_equals_numpy_and_meets_its_tolerance():
    result = polyad.hosvd(X)
    for mode in range(3):
        assert_allclose(result.singular_values[mode], np.linalg.svd(tensorly.unfold(X, mode))[1])
    assert_allclose(result.reconstruct(), X, 0, 1e-12)
    assert polyad.hosvd(X, tol=0.05).core.shape == (3, 3, 3)
    assert polyad.hosvd(X.astype("f4"), (2, 3, 1), sequential=True).core.dtype == np.float32


def test_tucker_and_cp_equal_tensorly():
    theirs = tensorly.tucker_to_tensor(decomposition.tucker(X, [2, 3, 2], tol=1e-15))
    ours = pickle.loads(pickle.dumps(polyad.tucker(X, (2, 3, 2), tol=1e-14)))
    assert_allclose(tensorly.tucker_to_tensor(ours.to_tensorly()), theirs, 0, 1e-5)
    theirs = decomposition.parafac(X, 3, 1000, tol=1e-15)
    ours = polyad.cp(X, 3)
    assert_allclose(tensorly.cp_to_tensor(ours), tensorly.cp_to_tensor(theirs), 0, 1e-5)
    assert_allclose(np.linalg.norm(X - ours.reconstruct()) / np.linalg.norm(X), ours.relative_error)
    partner, score = polyad.cp_match(ours, PLANTED)
    assert (sorted(partner), ours.converged) == ([0, 1, 2], True)
    assert score > 0.99


def test_measured_complex_data_is_decomposed():
    x = loadmat(shared("tensors/csi_nexmon_4366c0.mat"))["csi_buff"].reshape(293, 16, 16)
    expected = np.linalg.svd(x.reshape(293, -1), compute_uv=False)[:5]
    assert_allclose(polyad.hosvd(x, 5).singular_values[0], expected)
    assert polyad.tucker(x, 3).relative_error <= polyad.cp(x, 3).relative_error


@pytest.mark.parametrize("t", [PACKED, PACKED.to_dense()])
def test_symmetric_routines_take_packed_and_dense_tensors(t):
    for result in (polyad.hoevd(t, tol=1e-6), polyad.symmetric_tucker(t, 3)):
        assert type(result.core) is type(t)
        assert_allclose(result.singular_values[0], [4, 2, 1])
        assert_allclose(tensorly.tucker_to_tensor(result), t, 0, 1e-12)
        assert_allclose(result.reconstruct(), t, 0, 1e-12)
    for result in (polyad.symmetric_cp(t), polyad.symmetric_cp(t, 3, orthogonal=True)):
        assert_allclose(result.weights, [-4, 2, 1])
        assert_allclose(result.reconstruct(), t, 0, 1e-9)
    assert_allclose(polyad.best_rank_one(t).weights, [-4])
    assert_allclose(polyad.diagonalize(t).reconstruct().reshape(t.shape), t, 0, 1e-9)


def test_eigenpairs_are_the_published_ones():
    pairs = polyad.eigenpairs(np.load(shared("tensors/kofidis_regalia.npy")))
    published = np.loadtxt(
        shared("tensors/kofidis_regalia_eigenpairs.csv"), delimiter=",", skiprows=1, usecols=0
    )
    assert_allclose(pairs.values, np.sort(published)[::-1], 0, 1e-6)
    assert (pairs.kinds[0], pairs.kinds[-1], pairs.vectors.shape) == ("maximum", "minimum", (3, 11))


def test_the_rows_of_the_rotation_diagonalize():
    stack = BASIS * RANDOM.standard_normal((6, 1, 5)) @ BASIS.T
    result = polyad.joint_diagonalize(stack, weights=range(1, 7), start=np.eye(5), route="jacobi")
    turned = result.rotation @ stack @ result.rotation.T
    assert_allclose(turned, result.diagonals[:, None] * np.eye(5), 0, 1e-12)


def test_a_limit_warns_and_a_callback_may_stop_or_raise():
    noise, seen = RANDOM.standard_normal((9, 9, 9)), []
    with pytest.warns(polyad.ConvergenceWarning, match="allow more iterations") as caught:
        assert polyad.cp(noise, 5, max_iter=2).stop == "limit"
    assert caught[0].filename == __file__
    assert (
        polyad.cp(noise, 5, progress=lambda i, _: seen.append(polyad.norm(noise)) or i < 3).stop
        == "cancelled"
    )
    assert len(seen) == 4
    with pytest.raises(ZeroDivisionError):
        polyad.cp(noise, 5, progress=lambda *_: 1 / 0)
