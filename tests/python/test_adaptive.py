"""The default method on sources of many laws, beside JADE and Picard."""

import numpy as np
import polyad
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")

# Each with the most that the default's error may be of the better method's.
LAWS = {
    "uniform": (1.05, lambda r, shape: r.uniform(-1, 1, shape)),
    "laplace": (1.05, lambda r, shape: r.laplace(size=shape)),
    "student": (1.05, lambda r, shape: r.standard_t(3, shape)),
    "gamma": (0.5, lambda r, shape: r.gamma(2, size=shape)),
    "on_off": (0.5, lambda r, shape: 1.0 * (r.random(shape) < 0.25)),
    "shifted": (0.5, lambda r, shape: r.normal(size=shape) + 4 * (r.random(shape) < 0.21)),
    "sparse": (1.05, lambda r, shape: r.normal(size=shape) * (r.random(shape) < 0.05)),
    # Neither skewness nor kurtosis.
    "three_modes": (0.5, lambda r, shape: r.normal(r.choice([-1, 0, 0, 0, 0, 1], shape), 0.15)),
}


def draws(law, count, samples, repeats):
    for seed in range(repeats):
        random = np.random.default_rng([seed, count])
        sources = LAWS[law][1](random, (samples, count))
        mixing = random.standard_normal((count, count))
        yield sources / sources.std(0) @ mixing.T, mixing


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(("count", "repeats"), [(4, 40), (16, 4)])
def test_the_default_is_at_least_as_accurate_as_jade_and_picard(law, count, repeats):
    errors = dict.fromkeys(("auto", "jade", "picard"), 0)
    for x, mixing in draws(law, count, 200 * count, repeats):
        for method in errors:
            model = polyad.ICA(method=method).fit(x)
            errors[method] += polyad.amari_index(model.components_, mixing)
    assert errors["auto"] <= LAWS[law][0] * min(errors["jade"], errors["picard"])


@pytest.mark.parametrize("law", ["uniform", "laplace", "student", "gamma", "shifted"])
def test_the_figure_is_within_a_factor_of_two(law):
    figure = truth = trusted = 0
    for x, mixing in draws(law, 6, 8000, 8):
        model = polyad.ICA(method="adaptive").fit(x)
        trust = model.assess(x)
        powers = (model.components_ @ mixing) ** 2
        powers = powers[:, powers.argmax(1)]
        pairs = (trust.verdicts == "trusted") & ~np.eye(6, dtype=bool)
        figure += trust.interference[pairs].sum()
        truth += (powers / powers.diagonal()[:, None])[pairs].sum()
        trusted += pairs.sum()
    assert trusted > 0.8 * 8 * 30
    assert 0.5 < figure / truth < 2


@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_few_joint_values_of_periodic_signals_do_not_mislead_it(noise):
    t = np.linspace(0, 8, 2000)
    waves = np.c_[np.sin(2 * t), np.sign(np.sin(3 * t)), 2 * (t % 1) - 1]
    waves += noise * np.random.default_rng(0).standard_normal(waves.shape)
    found = polyad.ICA().fit_transform(waves @ [[1, 0.5, 1.5], [1, 2, 1], [1, 1, 2]])
    assert abs(np.corrcoef(waves.T, found.T)[:3, 3:]).max(1).min() > 0.99


def test_counts_converge():
    errors = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        sources, mixing = random.poisson(2, (500, 2)), random.standard_normal((2, 2))
        model = polyad.ICA().fit(sources @ mixing)
        assert model.report_.converged
        errors.append(polyad.amari_index(model.components_, mixing.T))
    assert np.quantile(errors, 0.97) < 0.1


@pytest.mark.parametrize(("count", "repeats"), [(2, 20), (14, 3)])
def test_sparse_sources_are_found_almost_exactly(count, repeats):
    for x, mixing in draws("sparse", count, 8000, repeats):
        assert polyad.amari_index(polyad.ICA().fit(x).components_, mixing) < 3e-4


@pytest.mark.parametrize("seed", range(5))
def test_sources_that_lie_near_the_sensors_are_separated_whatever_their_law(seed):
    random = np.random.default_rng(seed)
    laws = ["on_off", "shifted", "sparse", "uniform", *["laplace"] * 16]
    sources = np.transpose([LAWS[law][1](random, 8000) for law in laws])
    mixing = np.eye(20) + 0.15 * random.standard_normal((20, 20))
    mixing[:, :4] = random.standard_normal((20, 4))
    model = polyad.ICA().fit(sources / sources.std(0) @ mixing.T)
    assert polyad.amari_index(model.components_, mixing) < 0.012


def test_a_burst_does_not_prolong_the_search():
    x, mixing = next(draws("laplace", 16, 10000, 1))
    x[1000:1050] += 30 * x.std() * np.random.default_rng(0).standard_normal((50, 16))
    steps = []
    model = polyad.ICA(progress=lambda *state: steps.append(state)).fit(x)
    assert len(steps) < 120
    assert polyad.amari_index(model.components_, mixing) < 0.01


@pytest.mark.parametrize("samples", [100, 450])
def test_the_default_separates_few_samples_of_sources_without_kurtosis(samples):
    for seed in range(5):
        random = np.random.default_rng(seed)
        mixing = random.standard_normal((4, 4))
        sources = (random.random((samples, 4)) < 0.2113) + random.normal(0, 0.05, (samples, 4))
        assert polyad.amari_index(polyad.ICA().fit(sources @ mixing.T).components_, mixing) < 0.05
