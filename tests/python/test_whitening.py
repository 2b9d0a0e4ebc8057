import pickle

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

from support import mixture


def covariance(x):
    centred = x - x.mean(0)
    return centred.T @ centred.conj() / len(x)


def samples_of(dtype):
    x = mixture(channels=6)[0] + 5
    return (x + 1j * mixture(channels=6, seed=1)[0] if dtype is complex else x).astype(dtype)


@pytest.mark.parametrize("dtype", [float, np.float32, complex])
def test_both_kinds_follow_the_covariance_s_eigenvectors(dtype):
    x = samples_of(dtype)
    exact = x.astype(np.result_type(x, float))
    values, vectors = np.linalg.eigh(covariance(exact))
    zca = polyad.whiten(x, kind="zca")
    assert_allclose(zca.mean, exact.mean(0))
    assert_allclose(zca.variances, values[::-1], 1e-9)
    assert_allclose(zca.whitening, vectors / np.sqrt(values) @ vectors.conj().T, atol=1e-9)
    assert_allclose(zca.colouring, vectors * np.sqrt(values) @ vectors.conj().T, atol=1e-9)
    pca = pickle.loads(pickle.dumps(polyad.whiten(x, 3)))
    assert (pca.rank, pca.samples) == (6, 2000)
    assert_allclose(abs(pca.colouring), abs(vectors * np.sqrt(values))[:, :2:-1], atol=1e-9)
    white = pca.transform(x)
    assert white.dtype == x.dtype
    assert_allclose(covariance(white), np.eye(3), atol=1e-5)
    assert_allclose(np.var(x - pca.inverse_transform(white), 0).sum(), values[:3].sum(), 1e-4)
    share = values[3:].sum() / values.sum() - 1e-6
    assert len(polyad.whiten(x, variance_share=share).variances) == 3


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("kind", ["pca", "zca"])
def test_graded_channels_keep_their_rank_and_digits(kind, dtype):
    random = np.random.default_rng(0)
    plain = samples_of(dtype)
    for overall in (1, 1, 1, 1e-130, 1e130):
        scales = overall * 10 ** random.uniform(-12, 12, 6)
        found = polyad.whiten(plain * scales, kind=kind)
        white = found.transform(plain * scales)
        assert_allclose(covariance(white), np.eye(6), atol=1e-9)
        assert_allclose(found.inverse_transform(white) / scales, plain, atol=1e-9)
        volume = np.linalg.slogdet(covariance(plain))[1] + 2 * np.log(scales).sum()
        assert_allclose(np.log(found.variances).sum(), volume, atol=1e-8)
        if kind == "zca":
            assert_allclose(found.whitening, found.whitening.conj().T, 1e-6)


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize("case", ["dependent", "constant", "wide"])
def test_a_lower_rank_gives_the_pseudo_inverse_s_root(case):
    x = mixture(channels=6)[0]
    x = {"dependent": np.c_[x, x[:, 0] - 3 * x[:, 1]], "constant": np.c_[x, np.ones(2000)]}.get(
        case, x[:7] @ np.random.default_rng(0).standard_normal((6, 30))
    )
    found = polyad.whiten(x, kind="zca")
    assert found.rank == len(found.variances) == 6
    assert_allclose(
        found.whitening @ found.whitening, np.linalg.pinv(covariance(x), 1e-11), atol=1e-7
    )
    assert_allclose(found.inverse_transform(found.transform(x)), x, atol=1e-9)
    codes = {"dependent": ["lower_rank"], "constant": ["constant_channel"], "wide": []}
    assert [note.code for note in found.notes] == codes[case]


def test_masks_and_bad_input():
    x = mixture()[0]
    x[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        polyad.whiten(x)
    found = polyad.whiten(x, sample_mask=np.arange(2000) > 99)
    assert_allclose(found.variances, np.linalg.eigvalsh(covariance(x[100:]))[::-1])
    with pytest.raises(ValueError, match="5 components cannot come from 4 channels"):
        polyad.whiten(x, 5)
    with pytest.raises(ValueError, match="constant"):
        polyad.whiten(np.ones((9, 2)))
