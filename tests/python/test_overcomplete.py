"""More sources than channels, through the estimator."""

import pickle

import numpy as np
import polyad
import pytest

from support import wide_mixture


def test_seven_sources_come_from_five_channels(tmp_path):
    x, mixing = wide_mixture()
    ica = polyad.ICA(method="overcomplete").fit(x)
    assert [note.code for note in ica.report_.notes] == ["estimated_rank"]
    cosines = (mixing / np.linalg.norm(mixing, axis=0)).T @ ica.mixing_
    assert (abs(cosines / np.linalg.norm(ica.mixing_, axis=0)).max(1) > 0.98).all()
    filters = np.linalg.solve(np.cov(x.T), ica.mixing_)
    np.testing.assert_allclose(ica.components_, (filters / (filters * ica.mixing_).sum(0)).T)
    ica.save(tmp_path)
    for model in ica, polyad.ICA.load(tmp_path), pickle.loads(pickle.dumps(ica)):
        sources = model.transform(x)
        assert sources.shape == (len(x), 7)
        np.testing.assert_allclose(model.inverse_transform(sources), x, atol=1e-9)
        sources[:, 2] = 0
        np.testing.assert_allclose(model.remove(x, 2), model.inverse_transform(sources), atol=1e-9)
    assert "unassessed" in [note.code for note in ica.assess(x).notes]


def test_too_many_components_are_doubted_or_refused():
    x = wide_mixture()[0]
    with pytest.warns(polyad.NoteWarning) as caught:
        ica = polyad.ICA(9, "overcomplete").fit(x)
    assert "loose" in [note.code for note in ica.report_.notes]
    assert any("only loosely" in str(warning.message) for warning in caught)
    with pytest.raises(ValueError, match="that is for overcomplete"):
        polyad.ICA(7).fit(x)


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize(("order", "noise", "hold"), [(4, 0, 1), (4, 0.1, 1), (4, 0, 4), (3, 0, 1)])
def test_a_source_too_weak_to_place_is_noted(order, noise, hold):
    for seed in range(3):
        random = np.random.default_rng(seed)
        mixing = np.linalg.qr(random.standard_normal((5, 5)))[0] * [1, 1, 0.8, 0.6, 0.5]
        weak = 0.4 * mixing @ random.choice([-1, 1], 5) / np.sqrt(5)
        shape = (50_000, 6)
        sources = random.uniform(-2, 2, shape) if order == 4 else random.exponential(size=shape)
        x = sources[:, :5] @ mixing.T + noise * random.standard_normal((len(sources), 5))
        for has_weak in False, True:
            samples = np.repeat(x + has_weak * np.outer(sources[:, 5], weak), hold, axis=0)
            ica = polyad.ICA(method="overcomplete", cumulant_order=order).fit(samples)
            is_right = ica.mixing_.shape[1] == 5 + has_weak
            assert is_right or has_weak
            assert is_right != ("doubtful_rank" in [note.code for note in ica.report_.notes])


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize(
    ("order", "channels", "count", "hold"),
    [(3, 4, 4, 1), (3, 5, 6, 1), (3, 5, 6, 10), (4, 4, 5, 10)],
)
def test_noise_that_the_cumulant_fits_exactly_is_not_counted(order, channels, count, hold):
    for seed in range(6):
        random = np.random.default_rng(seed)
        mixing = np.ones((count, channels))
        while abs(mixing @ mixing.T - np.eye(count)).max() > 0.7:  # no two nearly parallel
            mixing = np.linalg.qr(random.standard_normal((count, channels)))[0]
            mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
        shape = (50_000 // hold, count)
        sources = random.uniform(-2, 2, shape) if order == 4 else random.exponential(size=shape)
        x = np.repeat(sources @ mixing, hold, axis=0)
        ica = polyad.ICA(method="overcomplete", cumulant_order=order).fit(x)
        found = ica.mixing_.shape[1]
        is_doubted = any(note.needs_action for note in ica.report_.notes)
        assert found == count or (hold > 1 and found < count and is_doubted)


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
@pytest.mark.parametrize("seed", [41, 60, 61, 116, 138, 189])  # the covariance's test passes with 3
def test_a_plausible_source_is_not_dropped_silently(seed):
    random = np.random.default_rng(seed)
    x = random.laplace(size=(4000, 4)) @ random.standard_normal((4, 3))
    ica = polyad.ICA(method="overcomplete").fit(x)
    assert ica.mixing_.shape[1] == 4 or any(note.needs_action for note in ica.report_.notes)
