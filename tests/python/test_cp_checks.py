"""Outlying slices, split halves and the scan for a rank."""

import pickle
import warnings

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

from support import shared

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def expand(factors, weights=1.0):
    operands = [np.ones(factors[0].shape[1]) * weights, [9]]
    for n, factor in enumerate(factors):
        operands += [factor / np.linalg.norm(factor, axis=0), [n, 9]]
    return np.einsum(*operands, range(len(factors)))


def with_noise(random, x, share, deviations=1.0):
    noise = deviations * random.standard_normal(x.shape)
    return x + share * np.linalg.norm(x) / np.linalg.norm(noise) * noise


def planted(seed, rank=3, shape=(14, 16, 15), noise=0.05):
    random = np.random.default_rng(seed)
    factors = [random.standard_normal((n, rank)) for n in shape]
    return with_noise(random, expand(factors, random.uniform(1, 2, rank)), noise)


def drawn(kind, seed):
    """A tensor, its rank and the options for it."""
    random = np.random.default_rng(seed)
    rank, shape, noise, options = random.integers(1, 6), random.integers(10, 22, 3), 0.1, {}
    if kind == "order 4":
        shape = random.integers(6, 11, 4)
    if kind == "above an extent":
        shape[0], rank, noise = 3, random.integers(4, 7), 0.01
    factors = [random.standard_normal((n, rank)) for n in shape]
    weights, deviations = random.uniform(1, 2, rank), 1.0
    if kind == "collinear":
        root = np.linalg.cholesky(0.9 + 0.1 * np.eye(rank))
        factors, noise = [np.linalg.qr(factor)[0] @ root.T for factor in factors], 0.002
    if kind == "graded":
        weights, noise = np.logspace(0, -3, rank), 3e-4
    if kind == "non-negative":
        factors, noise = [random.random(factor.shape) for factor in factors], 0.01
        options = {"nonnegative": True}
    if kind in ("uneven noise", "weighted"):
        deviations = np.exp(0.7 * random.standard_normal((shape[0], 1, 1)))
        options = {"weights": deviations**-2} if kind == "weighted" else {}
    x = with_noise(random, expand(factors, weights), 0 if kind == "exact" else noise, deviations)
    if kind == "gaps":
        x[random.random(x.shape) < 0.3] = np.nan
    return x, rank, options


def codes(result):
    return [note.code for note in result.notes]


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_influence_is_its_definition_over_many_slabs(scale):
    random = np.random.default_rng(0)
    factors = [random.standard_normal((n, 2)) for n in (50, 130, 60)]
    errors = random.standard_normal((50, 130, 60))
    errors[random.random(errors.shape) < 0.2] = np.nan
    weights = random.random((130, 1))
    x = scale * (np.einsum("ir,jr,kr->ijk", *factors) + errors)
    found = polyad.cp_slice_influence((np.full(2, scale * 1.0), factors), x, weights=weights)
    for n, factor in enumerate(factors):
        others = tuple({0, 1, 2} - {n})
        assert_allclose(found.leverages[n], np.diag(factor @ np.linalg.pinv(factor)))
        assert_allclose(found.residuals[n] / scale, np.nanmean(weights * errors**2, others) ** 0.5)


def test_outliers_stand_out_and_an_empty_slice_is_nan():
    x = planted(1)
    x[2] = with_noise(np.random.default_rng(1), x[2], 1)
    x[5] *= 30
    x[7] = np.nan
    found = polyad.cp_slice_influence(polyad.cp(x, 3), x)
    assert np.nanargmax(found.leverages[0]) == 5
    assert set(np.argsort(-found.residuals[0])[:2]) == {2, 5}
    for values in (found.leverages[0], found.residuals[0]):
        assert list(np.flatnonzero(np.isnan(values))) == [7]
    assert np.nansum(found.leverages[0]) == pytest.approx(3)


def test_halves_are_fits_of_the_documented_slices():
    x = planted(2, shape=(11, 9, 8))
    weights = np.random.default_rng(2).uniform(0.5, 2, x.shape)
    halves = polyad.cp_split_half(x, 3, 0, weights=weights)
    sides = np.array([i.bit_count() % 2 for i in range(11)])
    for side, model in enumerate(halves.models):
        alone = polyad.cp(x[sides == side], 3, weights=weights[sides == side])
        assert polyad.cp_match(model, alone)[1] > 0.9999
    a, b = (model.factors for model in halves.models)
    assert_allclose(halves.congruences, np.abs((a[1].T @ b[1]) * (a[2].T @ b[2])).max(1))
    assert halves.agreement == halves.congruences.min()


def test_both_halves_see_alternating_and_sorted_conditions():
    random = np.random.default_rng(3)
    slices = np.arange(16)[:, None]
    design = np.hstack([slices % 2, 1 - slices % 2, slices < 6]) * random.uniform(1, 2, (16, 3))
    x = expand([design, *random.standard_normal((2, 9, 3))])
    assert polyad.cp_split_half(with_noise(random, x, 0.01), 3).agreement > 0.99


@pytest.mark.parametrize("fixed", [0, 1])
def test_halves_keep_fixed_modes(fixed):
    x = planted(4)
    model = polyad.cp(x, 3)
    halves = polyad.cp_split_half(x, 3, 1, start=model, fixed=fixed)
    rows = [i for i in range(x.shape[fixed]) if fixed == 0 or i.bit_count() % 2]
    kept = model.factors[fixed][rows]
    assert_allclose(halves.models[1].factors[fixed], kept / np.linalg.norm(kept, axis=0))
    assert halves.agreement > 0.99


def test_an_empty_half_is_refused_alone_and_is_nan_in_a_scan():
    x = planted(5, rank=2, shape=(4, 12, 12))
    x[[1, 2]] = np.nan
    with pytest.raises(ValueError, match="a half of mode 0 has no observed entry"):
        polyad.cp_split_half(x, 2, 0)
    assert np.isnan(polyad.cp_scan(x, range(1, 3), mode=0).agreements).all()


@pytest.mark.parametrize(
    "kind",
    [
        "exact",
        "noisy",
        "collinear",
        "graded",
        "gaps",
        "non-negative",
        "order 4",
        "above an extent",
        "uneven noise",
        "weighted",
    ],
)
def test_the_planted_rank_is_suggested_without_doubt(kind):
    for seed in range(6):
        x, rank, options = drawn(kind, seed)
        scan = polyad.cp_scan(x, **options)
        assert (scan.rank, scan.notes, len(scan.model.weights)) == (rank, (), rank), seed
        assert scan.ranks[-1] <= rank + 5


def counts(seed, mean, rank=4, shape=(18, 20, 22)):
    random = np.random.default_rng(seed)
    x = expand([random.exponential(size=(n, rank)) for n in shape], random.uniform(1, 2, rank))
    return random.poisson(x * mean / x.mean()).astype(float)


@pytest.mark.parametrize(
    "kind", ["plain", "non-negative", "gaps", "tiny", "single", "complex", "weighted", "slabs"]
)
def test_the_noise_of_counts_gains_less_than_1(kind):
    for seed in range(3):
        x = counts(seed, 5, shape=(12, 20, 150) if kind == "slabs" else (18, 20, 22))
        if kind == "gaps":
            x[np.random.default_rng(seed).random(x.shape) < 0.2] = np.nan
        x = {"tiny": 1e-200 * x, "single": x.astype("f4"), "complex": 1j * x}.get(kind, x)
        weights = np.linspace(1e8, 2e8, x.shape[2]) if kind == "weighted" else None
        scan = polyad.cp_scan(x, nonnegative=kind == "non-negative", weights=weights)
        assert (scan.rank, scan.criterion, scan.notes) == (4, "noise", ()), seed
        assert scan.ranks[-1] <= 6


def test_low_counts_have_their_rank_or_a_doubt():
    scans = [polyad.cp_scan(counts(seed, 0.7)) for seed in range(12)]
    assert all(scan.rank == 4 or codes(scan) == ["doubtful_rank"] for scan in scans)
    assert sum(scan.rank == 4 for scan in scans) >= 10


def test_a_range_weighs_its_first_gain_as_a_whole_scan_does():
    x = counts(0, 5)
    whole, part = (polyad.cp_scan(x, range(first, 7)) for first in (1, 5))
    assert_array_equal(part.gains, whole.gains[4:])
    assert part.gains.max() < 1


def test_sparse_terms_are_not_taken_for_uneven_noise():
    for seed in range(20):
        random = np.random.default_rng(seed)
        factors = [random.uniform(0.5, 2, (n, 6)) for n in (17, 25, 13)]
        x = expand([f * (random.random(f.shape).argsort(0) < 3) for f in factors])
        assert polyad.cp_scan(x).rank == 6, seed


def test_a_weak_sparse_term_of_a_small_tensor_is_counted():
    for seed in range(20):
        random = np.random.default_rng(seed)
        factors = [np.eye(3)[:, :2], random.random((8, 2)), random.standard_normal((2, 2))]
        x = with_noise(random, expand(factors, np.array([1, 0.1])), 1e-3)
        assert len(polyad.cp_scan(x).model.weights) == 2, seed


def test_a_spike_is_not_taken_for_a_term():
    x = planted(7)
    x[3, 4, 5] += 0.03 * np.linalg.norm(x)
    scan = polyad.cp_scan(x)
    assert (scan.rank, codes(scan)) == (3, ["doubtful_rank"])


def test_spikes_and_heavy_tails_add_no_terms_to_a_single_one():
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = expand([random.standard_normal((n, 1)) for n in (14, 16, 18)])
        assert polyad.cp_scan(x + 0.2 * x.std() * random.standard_t(3, x.shape)).rank == 1, seed
        x += 0.1 * x.std() * random.standard_normal(x.shape)
        x[3, 4, 5] += 0.04 * np.linalg.norm(x)
        assert polyad.cp_scan(x).rank == 1, seed


def test_noise_is_doubted():
    for seed in range(20):
        random = np.random.default_rng(seed)
        with pytest.warns(polyad.NoteWarning, match="noise alone"):
            scan = polyad.cp_scan(random.standard_normal(random.integers(13, 30, 3)))
        assert (scan.rank, scan.criterion, codes(scan)) == (1, "none", ["doubtful_rank"])


@pytest.mark.parametrize(("nonnegative", "error"), [(False, 0.0250485), (True, 0.025141)])
def test_the_amino_acids_are_three_and_higher_ranks_do_not_warn(nonnegative, error):
    x = loadmat(shared("tensors/claus.mat"))["X"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        scan = polyad.cp_scan(x, nonnegative=nonnegative)
    assert (scan.rank, scan.criterion, scan.mode) == (3, "checks", 1)
    assert scan.model.relative_error == pytest.approx(error, abs=1e-6)
    assert scan.core_consistencies[3] < 0


def test_a_range_holds_the_fits_of_cp_and_says_if_it_is_too_short():
    x = planted(6)
    whole, part = (polyad.cp_scan(x, ranks, seed=1) for ranks in (range(1, 6), range(3, 6)))
    assert (part.rank, part.notes, list(part.ranks)) == (3, (), [3, 4, 5])
    assert_array_equal(part.gains, whole.gains[2:])
    assert_array_equal(part.models[1].factors[0], polyad.cp(x, 4, seed=1).factors[0])
    assert str(pickle.loads(pickle.dumps(part))).splitlines()[4] == part.reason
    assert "scan higher ranks" in polyad.cp_scan(x, range(1, 4)).notes[0].text
    assert "scan lower ranks" in polyad.cp_scan(x, range(4, 6)).notes[0].text
    assert "lower rank is exact" in polyad.cp_scan(planted(6, noise=0), [4]).notes[0].text


@pytest.mark.parametrize("shape", [(2, 2), (2, 1, 1), (2, 2, 2), (5, 1, 4)])
def test_tiny_tensors_end(shape):
    assert polyad.cp_scan(np.ones(shape)).criterion == "exact"
    assert polyad.cp_scan(np.zeros(shape)).rank == 1
    assert polyad.cp_scan(np.random.default_rng(0).standard_normal(shape)).ranks[-1] <= 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ranks": [1, 3]}, "consecutive"),
        ({"ranks": range(3)}, "positive"),
        ({"ranks": 4}, r"range\(1, 7\)"),
        ({"mode": -4}, "no mode -4"),
        ({"ridge": -1}, "ridge"),
    ],
)
def test_a_wrong_scan_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        polyad.cp_scan(planted(0), **options)
