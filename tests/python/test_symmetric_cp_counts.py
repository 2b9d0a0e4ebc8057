"""The count of sources that symmetric CP finds by default, over seeded draws of recordings."""

import numpy as np
import polyad
import pytest
from scipy.optimize import linear_sum_assignment

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
LENGTH = 20_000
KINDS = {
    "laplace": lambda random: random.laplace(size=LENGTH),
    "uniform": lambda random: random.random(LENGTH),
    "binary": lambda random: random.choice([-1.0, 1], LENGTH),
    "skewed": lambda random: random.exponential(size=LENGTH),
    "blinks": lambda random: np.convolve(random.random(LENGTH) < 0.0015, np.hanning(60), "same"),
    "bursts": lambda random: (
        random.standard_normal(LENGTH) * np.repeat(0.2 + (random.random(100) < 0.15), 200)
    ),
    "slow": lambda random: np.repeat(random.laplace(size=LENGTH // 40), 40),
}


def draw(seed, kinds, channels, noise=0.0):
    """Samples, and the unit vectors of their sources as rows."""
    random = np.random.default_rng(seed)
    sources = np.stack([KINDS[kind](random) for kind in kinds], axis=1)
    vectors = random.standard_normal((len(kinds), channels))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    x = sources / sources.std(0) @ vectors
    return x + noise * random.standard_normal(x.shape), vectors


def is_right(model, vectors):
    cosines = abs(vectors @ model.factors[0])
    worst = cosines[linear_sum_assignment(-cosines)].min()
    return len(model.weights) == len(vectors) and worst > 0.95


def warns(model):
    return any(note.needs_action for note in model.notes)


@pytest.mark.parametrize(
    ("order", "kinds", "channels", "noise"),
    [
        (4, ["blinks", "binary", "binary", "uniform"], 8, 0),
        (4, ["laplace", "uniform", "binary", "skewed", "bursts"], 10, 0.02),
        (4, ["laplace"], 5, 0.2),
        (4, ["laplace"], 6, 1e-3),
        (4, ["laplace", "laplace"], 8, 1e-4),
        (4, ["laplace", "uniform"], 50, 0.05),
        (3, ["skewed"], 4, 0.05),
        (3, ["skewed", "skewed"], 10, 0.02),
        (3, ["skewed"] * 3, 8, 1e-3),
    ],
)
def test_samples_give_their_sources_without_a_warning(order, kinds, channels, noise):
    for seed in range(10):
        x, vectors = draw(seed, kinds, channels, noise)
        model = polyad.symmetric_cp_of_samples(x, order)
        assert is_right(model, vectors) and not warns(model), seed
        assert model.rank_choice == "gap"


def test_rounding_to_integers_adds_no_terms():
    for seed in range(10):
        x, vectors = draw(seed, ["laplace", "uniform", "skewed"], 8)
        assert is_right(polyad.symmetric_cp_of_samples(np.round(50 * x), 4), vectors), seed


@pytest.mark.parametrize("length", [100, 300, 1000])
@pytest.mark.parametrize(
    ("order", "kinds"), [(4, ["skewed", "laplace", "uniform", "binary"]), (3, ["skewed"] * 4)]
)
def test_short_recordings_are_counted_or_doubted(order, kinds, length):
    found = 0
    for seed in range(20):
        x, vectors = draw(seed, kinds, 8, 0.01)
        model = polyad.symmetric_cp_of_samples(x[:length], order)
        assert len(model.weights) == len(vectors) or warns(model), seed
        found += len(model.weights) == len(vectors)
    assert length < 1000 or found >= 18


@pytest.mark.parametrize(("order", "channels"), [(3, 1), (3, 2), (3, 4), (4, 2), (4, 3)])
def test_gaussian_samples_have_a_doubtful_rank(order, channels):
    for seed in range(10):
        x = np.random.default_rng(seed).standard_normal((2000, channels))
        model = polyad.symmetric_cp_of_samples(x, order)
        assert "doubtful_rank" in [note.code for note in model.notes], seed


def test_slow_sources_are_counted():
    for seed in range(10):
        assert len(polyad.symmetric_cp_of_samples(draw(seed, ["slow"] * 4, 8)[0], 4).weights) == 4


def test_more_sources_than_channels_are_found_or_doubted():
    found = 0
    for seed in range(10):
        x, vectors = draw(seed, ["skewed"] * 7, 6)
        model = polyad.symmetric_cp_of_samples(x, 3)
        assert is_right(model, vectors) or warns(model), seed
        found += is_right(model, vectors)
    assert found >= 8


def test_more_sources_than_the_check_takes_are_counted():
    x, vectors = draw(0, ["skewed"] * 26, 40, 0.01)
    assert len(polyad.symmetric_cp_of_samples(x, 3).weights) == len(vectors)


@pytest.mark.parametrize(
    ("order", "count", "channels", "noise"), [(3, 2, 16, 0.02), (3, 3, 12, 1e-3), (4, 1, 5, 1e-3)]
)
def test_weak_noise_in_samples_adds_no_terms_to_their_stored_cumulant(
    order, count, channels, noise
):
    for seed in range(5):
        x, vectors = draw(seed, ["skewed"] * count, channels, noise)
        assert is_right(polyad.symmetric_cp(polyad.cumulant(x, order)), vectors), seed
