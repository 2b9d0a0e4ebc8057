"""The default ICA of recordings with few samples for their channels, over seeded draws."""

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def codes(ica):
    return [note.code for note in ica.report_.notes]


def worst_correlation(sources, found):
    count = sources.shape[1]
    return abs(np.corrcoef(sources.T, found.T)[:count, count:]).max(1).min()


def draw(seed, length, channels):
    random = np.random.default_rng(seed)
    sources = np.c_[
        random.laplace(size=length), random.uniform(-2, 2, length), random.exponential(size=length)
    ]
    clean = sources @ random.standard_normal((3, channels))
    return clean + 0.05 * random.standard_normal(clean.shape), sources


@pytest.mark.parametrize(("length", "channels"), [(300, 12), (500, 32), (3000, 64)])
def test_sources_come_from_above_a_floor_of_noise(length, channels):
    for seed in range(10):
        x, sources = draw(seed, length, channels)
        ica = polyad.ICA().fit(x)
        assert worst_correlation(sources, ica.transform(x)) > 0.9, seed
        assert codes(ica) == ["estimated_rank"] and len(ica.components_) == 3, seed


def complex_normal(random, *shape):
    return random.standard_normal(shape) + 1j * random.standard_normal(shape)


@pytest.mark.parametrize(("length", "antennas"), [(200, 10), (1000, 16), (500, 40)])
def test_symbols_come_from_above_a_complex_floor(length, antennas):
    for seed in range(10):
        random = np.random.default_rng(seed)
        symbols = 1j ** random.integers(4, size=(length, 3))
        x = symbols @ complex_normal(random, 3, antennas)
        x += 0.05 * complex_normal(random, length, antennas)
        found = polyad.ICA().fit(x).transform(x)
        assert found.shape[1] == 3 and worst_correlation(symbols, found) > 0.9, seed


def test_symbols_of_one_size_are_no_floor():
    for seed in range(10):
        random = np.random.default_rng(seed)
        symbols = 1j ** random.integers(4, size=(300, 10)) * ([20] + [1] * 9)
        rotation = np.linalg.qr(complex_normal(random, 10, 10))[0]
        assert len(polyad.ICA().fit(symbols @ rotation).components_) == 10, seed


def heavy_tailed(random, *shape):
    return complex_normal(random, *shape) * np.sqrt(random.exponential(size=shape) / 2)


def qam(random, *shape):
    return (2 * random.integers(4, size=(*shape, 2)) - 3) @ [1, 1j]


def test_complex_sources_whose_kurtoses_cancel_are_no_floor():
    for seed in range(20):
        random = np.random.default_rng(seed)
        sources = np.c_[1j ** random.integers(4, size=(300, 7)), heavy_tailed(random, 300, 4)]
        sources[:, 0] *= 20
        rotation = np.linalg.qr(complex_normal(random, 11, 11))[0]
        assert len(polyad.ICA().fit(sources @ rotation).components_) == 11, seed


@pytest.mark.parametrize("kind", [qam, heavy_tailed])
@pytest.mark.parametrize(("length", "count"), [(320, 8), (720, 16)])
def test_few_complex_samples_are_separated(kind, length, count):
    for seed in range(5):
        random = np.random.default_rng(seed)
        sources = kind(random, length, count)
        x = sources @ complex_normal(random, count, count)
        assert worst_correlation(sources, polyad.ICA().fit_transform(x)) > 0.9, seed


def test_symbols_are_found_in_uneven_noise():
    for seed in range(5):
        random = np.random.default_rng(seed)
        symbols = 1j ** random.integers(4, size=(400, 4))
        x = symbols @ complex_normal(random, 4, 12)
        x += np.geomspace(0.03, 0.09, 12) * complex_normal(random, 400, 12)
        assert worst_correlation(symbols, polyad.ICA().fit_transform(x)) > 0.9, seed


def test_a_count_or_a_named_method_keeps_the_floor():
    x = draw(0, 300, 12)[0]
    for ica in polyad.ICA(12), polyad.ICA(method="jade"):
        assert len(ica.fit(x).components_) == 12


@pytest.mark.parametrize("count", [3, 12])
def test_a_start_keeps_its_count(count):
    x = draw(0, 3000, 12)[0]
    start = polyad.ICA(count).fit(x[:300]).components_
    for length in 300, 3000:
        assert len(polyad.ICA(start=start).fit(x[:length]).components_) == count


@pytest.mark.parametrize(("length", "channels"), [(400, 12), (4000, 12), (400, 4), (300, 400)])
def test_a_start_warns_only_if_it_has_too_few_rows(length, channels):
    for seed in range(5):
        x, sources = draw(seed, length, channels)
        start = np.random.default_rng(100 + seed).standard_normal((3, channels))
        ica = polyad.ICA(start=start).fit(x)
        assert worst_correlation(sources, ica.transform(x)) > 0.9, seed
        assert codes(ica) == ["estimated_rank"], seed
        ica = polyad.ICA(start=start[:2]).fit(x)
        assert len(ica.components_) == 2 and "doubtful_rank" in codes(ica), seed
        assert "doubtful_rank" not in codes(polyad.ICA(2, start=start[:2]).fit(x)), seed


@pytest.mark.parametrize("channels", [5, 12])
def test_a_start_warns_of_one_lost_source_without_noise(channels):
    for seed in range(5):
        random = np.random.default_rng(seed)
        x = random.laplace(size=(2000, 5)) @ random.standard_normal((5, channels))
        ica = polyad.ICA(start=random.standard_normal((4, channels))).fit(x)
        assert "doubtful_rank" in codes(ica), seed


def test_cleaning_keeps_the_floor():
    x = draw(0, 500, 32)[0]
    ica = polyad.ICA().fit(x)
    removed = np.outer(ica.transform(x)[:, 0], ica.mixing_[:, 0])
    assert_allclose(ica.remove(x, [0]), x - removed, atol=1e-9)


@pytest.mark.parametrize("kind", ["laplace", "uniform", "exponential"])
def test_sources_of_one_size_are_no_floor(kind):
    for seed in range(10):
        random = np.random.default_rng(seed)
        sources = getattr(random, kind)(size=(480, 10)) * ([20] + [1] * 9)
        rotation = np.linalg.qr(random.standard_normal((10, 10)))[0]
        assert len(polyad.ICA().fit(sources @ rotation).components_) == 10, seed


def weak_tier(kind, random, length):
    if kind == "skewed":  # with a kurtosis near 0
        return random.beta(1, 3, (length, 9))
    if kind == "both signs":  # whose kurtoses cancel
        return np.c_[random.laplace(size=(length, 3)), random.uniform(size=(length, 6))]
    rates = np.linspace(0.1, 0.6, 9) + random.uniform(0, 0.03, 9)
    return np.sin(np.outer(np.arange(length), rates) + random.uniform(0, 6, 9))


@pytest.mark.parametrize("kind", ["skewed", "both signs", "waves"])
def test_sources_that_mardias_kurtosis_misses_are_no_floor(kind):
    for seed in range(10):
        random = np.random.default_rng(seed)
        weak = weak_tier(kind, random, 480)
        sources = np.c_[20 * random.laplace(size=480), weak / weak.std(0)]
        rotation = np.linalg.qr(random.standard_normal((10, 10)))[0]
        assert len(polyad.ICA().fit(sources @ rotation).components_) == 10, seed


def test_a_floor_of_filtered_noise_is_dropped():
    for seed in range(10):
        random = np.random.default_rng(seed)
        noise = random.standard_normal((1003, 32))
        noise = sum(noise[lag : lag + 1000] for lag in range(4))
        x = random.laplace(size=(1000, 3)) @ random.standard_normal((3, 32)) + 0.03 * noise
        assert len(polyad.ICA().fit(x).components_) == 3, seed


@pytest.mark.parametrize(("length", "channels"), [(20, 4), (160, 16), (640, 32), (1600, 32)])
def test_false_sources_in_noise_are_noted(length, channels):
    for seed in range(5):
        x = np.random.default_rng(seed).standard_normal((length, channels))
        assert {"inseparable", "not_converged"} & set(codes(polyad.ICA().fit(x))), seed


@pytest.mark.parametrize("kind", ["laplace", "uniform"])
def test_true_sources_of_as_many_samples_are_not(kind):
    for seed in range(3):
        random = np.random.default_rng(seed)
        x = getattr(random, kind)(size=(1600, 32)) @ random.standard_normal((32, 32))
        assert codes(polyad.ICA().fit(x)) == [], seed


@pytest.mark.parametrize(("length", "channels"), [(1000, 12), (800, 16), (3000, 32)])
def test_nor_are_skewed_sources_without_kurtosis(length, channels):
    for seed in range(3):
        random = np.random.default_rng(seed)
        sources = random.beta(1, 3, (length, channels))
        x = sources @ random.standard_normal((channels, channels))
        ica = polyad.ICA().fit(x)
        assert worst_correlation(sources, ica.transform(x)) > 0.95 and codes(ica) == [], seed
