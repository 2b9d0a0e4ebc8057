"""Samples that a mask, or the default method, leaves out of a fit."""

import pickle

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, shared

X, MIXING = mixture(6000)
MASK = np.random.default_rng(1).random(len(X)) < 0.7


@pytest.mark.parametrize("method", ["auto", "jade", "picard", "fastica"])
def test_a_mask_gives_the_fit_and_the_trust_of_the_other_samples(method):
    x = np.where(MASK[:, None], X, np.nan)
    masked = pickle.loads(pickle.dumps(polyad.ICA(method=method).fit(x, sample_mask=MASK)))
    plain = polyad.ICA(method=method).fit(X[MASK])
    assert masked.report_.samples == MASK.sum()
    assert_allclose(masked.components_, plain.components_, atol=1e-4)
    assert_allclose(masked.assess(x).interference, plain.assess(X[MASK]).interference, rtol=1e-2)


def test_a_mask_serves_a_mapped_file_and_all_samples_are_transformed():
    np.save("x.npy", (100 * X).astype(np.int16))
    mapped = np.load("x.npy", mmap_mode="r")
    sources = polyad.ICA(method="jade").fit_transform(mapped, sample_mask=list(MASK))
    assert_allclose(
        sources, polyad.ICA(method="jade").fit(mapped[MASK]).transform(mapped), atol=1e-6
    )


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        (MASK[1:], "5999 entries for 6000 samples"),
        (np.flatnonzero(MASK), "vector of bool"),
        (MASK[:, None], "vector of bool"),
        (MASK & False, "no samples but those left out"),
    ],
)
def test_a_wrong_mask_is_refused(mask, words):
    with pytest.raises(ValueError, match=words):
        polyad.ICA().fit(X, sample_mask=mask)


@pytest.mark.filterwarnings("error")
def test_bursts_and_padding_are_left_out_and_noted():
    x = X + 500
    x[2000:2030] += 100 * np.random.default_rng(2).standard_normal((30, 4))
    x[-80:] = 0
    ica = polyad.ICA().fit(x)
    assert [note.code for note in ica.report_.notes] == ["padding", "bursts"]
    burst, padding = ica.report_.left_out
    assert 1970 < burst.start < 2000 and 2030 < burst.stop < 2060
    assert padding == slice(5920, 6000)
    assert polyad.amari_index(ica.components_, MIXING) < 0.03
    assert (ica.assess(x).verdicts == "trusted").all()
    assert_array_equal(ica.remove(x, ()), x)


@pytest.mark.parametrize("name", ["eeg/eeglab_prepared.npy", "audio/cocktail_mix.npy"])
def test_recordings_lose_no_sample(name):
    assert polyad.ICA().fit(np.load(shared(name))).report_.left_out == ()


def uniform_mixture(seed, samples=5000):
    random = np.random.default_rng(seed)
    mixing = random.standard_normal((4, 4))
    return random.uniform(-1, 1, (samples, 4)) @ mixing.T, mixing


@pytest.mark.parametrize(("offset", "length"), [(5, 1), (5, 5), (5, 100), (0, 1500)])
def test_a_dropout_in_the_middle_does_not_spoil_the_default(offset, length):
    for seed in range(5):
        x, mixing = uniform_mixture(seed)
        x += offset
        x[2000 : 2000 + length] = 0
        ica = polyad.ICA().fit(x)
        assert polyad.amari_index(ica.components_, mixing) < 0.02
        if length >= 100:
            assert ica.report_.left_out == (slice(2000, 2000 + length),)


def test_scattered_glitches_go_and_the_peaks_of_a_rare_source_stay():
    for seed in range(5):
        x, mixing = uniform_mixture(seed)
        random = np.random.default_rng(seed + 100)
        places = [700, 1900, 4100]
        glitched = x.copy()
        glitched[places] = random.choice([-9, 9], (3, 4)) @ mixing.T
        ica = polyad.ICA().fit(glitched)
        assert polyad.amari_index(ica.components_, mixing) < 0.02
        assert [span.start for span in ica.report_.left_out] == places

        x[places] += 30 * mixing[:, 0]
        assert len(polyad.ICA().fit(x).report_.left_out) == 0
