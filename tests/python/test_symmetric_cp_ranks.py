"""The rank that symmetric CP chooses, over seeded draws of planted terms in noise."""

import numpy as np
import polyad
import pytest
from scipy.optimize import linear_sum_assignment

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def fit(random, vectors, weights, order, noise, is_relative=False):
    """Whether the default finds the terms, and whether it warns."""
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    x = polyad.SymmetricTensor.from_powers(vectors, order, weights=weights).to_dense()
    error = polyad.symmetrize(random.standard_normal(x.shape)).to_dense()
    error = error * x if is_relative else error
    x = x + noise * np.linalg.norm(x) / np.linalg.norm(error) * error
    model = polyad.symmetric_cp(polyad.SymmetricTensor.from_dense(x))
    cosines = abs(vectors.conj().T @ model.factors[0])
    worst = cosines[linear_sum_assignment(-cosines)].min()
    is_right = len(model.weights) == len(weights) and worst > 0.95
    return is_right, any(note.needs_action for note in model.notes)


@pytest.mark.parametrize(
    ("order", "dimension", "rank", "noise"),
    [(3, 9, 12, 1e-6), (4, 9, 15, 1e-6), (4, 12, 18, 1e-3), (5, 6, 9, 1e-4), (4, 30, 40, 1e-4)],
)
def test_positive_vectors_are_not_taken_for_their_mean(order, dimension, rank, noise):
    for seed in range(2 if dimension > 20 else 8):
        random = np.random.default_rng(seed)
        vectors, weights = random.random((dimension, rank)), random.uniform(0.5, 1.5, rank)
        assert fit(random, vectors, weights, order, noise) == (True, False), seed


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize(("order", "dimension", "rank"), [(3, 10, 13), (4, 7, 12), (5, 5, 8)])
def test_many_terms_below_a_strong_one_are_not_noise(order, dimension, rank, is_complex):
    for seed in range(6):
        random = np.random.default_rng(seed)
        vectors = random.standard_normal((dimension, rank))
        if is_complex:
            vectors = vectors + 1j * random.standard_normal(vectors.shape)
        weights = np.r_[50, random.uniform(0.5, 1.5, rank - 1)]
        assert fit(random, vectors, weights, order, 1e-6) == (True, False), seed


def test_terms_near_the_noise_are_mostly_found_or_doubted():
    missed = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        is_right, warns = fit(random, random.standard_normal((9, 4)), [60.0, 1, -1, 1], 3, 0.02)
        missed += not (is_right or warns)
    assert missed <= 2


@pytest.mark.parametrize(("order", "dimension", "rank"), [(3, 8, 1), (4, 6, 1), (4, 8, 3)])
def test_white_noise_adds_no_terms(order, dimension, rank):
    for seed in range(20):
        random = np.random.default_rng(seed)
        vectors = random.standard_normal((dimension, rank))
        assert fit(random, vectors, np.ones(rank), order, 0.01) == (True, False), seed


@pytest.mark.parametrize(("order", "dimension", "rank"), [(3, 10, 2), (4, 8, 2), (4, 14, 1)])
def test_noise_in_proportion_to_the_entries_seldom_adds_terms(order, dimension, rank):
    right = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        vectors = random.standard_normal((dimension, rank))
        right += fit(random, vectors, np.ones(rank), order, 1e-3, is_relative=True)[0]
    assert right >= 16


@pytest.mark.parametrize("order", [3, 4])
def test_the_moment_of_one_noisy_point_has_one_term(order):
    x = np.random.default_rng(0).normal(1, 0.01, (2000, 8))
    assert len(polyad.symmetric_cp(polyad.moment(x, order)).weights) == 1
