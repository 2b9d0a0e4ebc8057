"""What `assess` says, against the known truth of many seeded mixtures."""

import pickle

import numpy as np
import polyad
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")

LAWS = {
    "laplace": lambda r, shape: r.laplace(size=shape),
    "uniform": lambda r, shape: r.uniform(size=shape),
    "student": lambda r, shape: r.standard_t(3, shape),
    "lognormal": lambda r, shape: r.lognormal(size=shape),
    "on/off": lambda r, shape: 1.0 * (r.random(shape) < 0.25),
    "shifted": lambda r, shape: r.standard_normal(shape) + 4 * (r.random(shape) < 0.21),
    "gaussian": lambda r, shape: r.standard_normal(shape),
    "coloured": lambda r, shape: lfilter([1], [1, -0.9], r.standard_normal(shape), axis=0),
}
DAMAGE = {
    "none": lambda r, x: x,
    "noise": lambda r, x: x + 0.3 * x.std() * r.standard_normal(x.shape),
    "faint noise": lambda r, x: x + 0.1 * x.std() * r.standard_normal(x.shape),
    "clipping": lambda r, x: x.clip(*np.quantile(x, [0.02, 0.98])),
    "padding": lambda r, x: np.r_[x + 0.5, np.zeros((len(x) // 20, x.shape[1]))],
}


def trials(method, law, n, samples, runs, damage="none"):
    """For each run: the trust, which pairs of two components it trusts, and their true figures."""
    random = np.random.default_rng(n)
    for _ in range(runs):
        sources = LAWS[law](random, (samples, n))
        sources = (sources - sources.mean(0)) / sources.std(0)
        left, right = np.linalg.qr(random.standard_normal((2, n, n)))[0]
        mixing = left * np.geomspace(1, 1 / 3, n) @ right
        x = DAMAGE[damage](random, sources @ mixing.T)
        ica = polyad.ICA(method=method).fit(x)
        powers = (ica.components_ @ mixing) ** 2
        powers = powers[:, linear_sum_assignment(-powers / powers.sum(1, keepdims=True))[1]]
        trust = ica.assess(x)
        yield (
            trust,
            (trust.verdicts == "trusted") & ~np.eye(n, dtype=bool),
            powers / np.diag(powers)[:, None],
        )


@pytest.mark.parametrize("method", ["auto", "jade", "picard", "fastica"])
@pytest.mark.parametrize(("n", "samples", "runs"), [(2, 300, 40), (3, 3000, 10), (16, 2000, 1)])
def test_no_pair_of_noise_is_trusted(method, n, samples, runs):
    for law in ("gaussian", "coloured"):
        assert not any(trusted.any() for _, trusted, _ in trials(method, law, n, samples, runs))


@pytest.mark.parametrize(("method", "law"), [("picard", "on/off"), ("jade", "shifted")])
@pytest.mark.parametrize(("n", "runs"), [(2, 30), (4, 10), (21, 1)])
def test_no_false_optimum_is_trusted(method, law, n, runs):
    seen = 0
    for _, trusted, truth in trials(method, law, n, 8000, runs):
        is_mixed = truth.sum(1) > 1.2
        assert not trusted[is_mixed].any()
        seen += is_mixed.sum()
    assert seen > n * runs / 5


@pytest.mark.parametrize("method", ["auto", "jade", "picard"])
@pytest.mark.parametrize(
    ("law", "damage"),
    [
        ("student", "none"),
        ("lognormal", "none"),
        ("uniform", "noise"),
        ("laplace", "noise"),
        ("laplace", "padding"),
    ],
)
def test_the_figures_are_within_a_factor_of_two(method, law, damage):
    estimated = actual = count = 0
    for trust, trusted, truth in trials(method, law, 4, 8000, 16, damage):
        estimated += trust.interference[trusted].sum()
        actual += truth[trusted].sum()
        count += trusted.sum()
    assert count > 0.5 * 16 * 12
    assert 0.5 < estimated / actual < 2


@pytest.mark.parametrize(("n", "samples", "runs"), [(4, 1000, 30), (12, 10000, 2)])
def test_the_figures_show_a_bias_far_below_the_sampling_error_of_a_correlation(n, samples, runs):
    estimated = actual = 0
    for trust, trusted, truth in trials("auto", "on/off", n, samples, runs, "faint noise"):
        estimated += trust.interference[trusted].sum()
        actual += truth[trusted].sum()
    assert 0.5 < estimated / actual < 2


def drowned_mixture(seed):
    """Six sources, with noise far above the mixing matrix's least singular value."""
    random = np.random.default_rng(seed)
    left, right = np.linalg.qr(random.standard_normal((2, 6, 6)))[0]
    mixing = left * [3, 2.5, 2, 2, 1.5, 0.1] @ right
    clean = random.laplace(size=(3000, 6)) @ mixing.T
    return mixing, clean, clean + 0.7 * random.standard_normal(clean.shape)


@pytest.mark.parametrize("method", ["auto", "jade", "picard", "fastica"])
def test_a_component_of_sensor_noise_has_no_trusted_pair(method):
    others = drowned = 0
    for seed in range(10):
        mixing, clean, noisy = drowned_mixture(seed)
        ica = polyad.ICA(method=method).fit(noisy)
        trust = ica.assess(noisy)
        noise = ((ica.components_ @ mixing) ** 2).sum(1).argmin()
        trusted = (trust.verdicts == "trusted") & ~np.eye(6, dtype=bool)
        assert not trusted[noise].any()
        assert ("drowned" in trust.verdicts) == ("drowned" in [note.code for note in trust.notes])
        others += trusted.sum()
        drowned += "drowned" in trust.verdicts[noise]
        assert (ica.fit(clean).assess(clean).verdicts == "trusted").all()
    assert drowned >= 3 and others > 0.5 * 10 * 20


def test_drowning_does_not_depend_on_the_units_of_the_channels():
    x = drowned_mixture(0)[2]
    for scaled in x, x * np.geomspace(1e-3, 1e3, 6):
        assert (
            polyad.ICA(method="jade").fit(scaled).assess(scaled).verdicts == "drowned"
        ).sum() == 10


def test_a_gaussian_source_is_not_drowned_if_noise_would_reach_another_first():
    random = np.random.default_rng(0)
    sources = np.c_[random.standard_normal(5000), random.laplace(size=(5000, 2))]
    x = sources @ [[1, -1, 0], [1, 1, 1], [1, 1, 0.8]]
    assert (polyad.ICA().fit(x).assess(x).verdicts == "trusted").all()


def test_clipped_samples_get_a_verdict():
    for trust, trusted, _ in trials("auto", "uniform", 4, 5000, 3, "clipping"):
        assert not trusted.any()
        assert "clipped" in trust.verdicts
        assert "clipped" in [note.code for note in trust.notes]


def test_sources_are_stable_and_noise_is_not():
    random = np.random.default_rng(0)
    x = np.c_[3 * random.laplace(size=(10000, 8)), random.standard_normal((10000, 8))]
    trust = pickle.loads(pickle.dumps(polyad.ICA().fit(x).assess(x)))
    assert trust.stability[:8].min() > 0.95 and np.median(trust.stability[8:]) < 0.8
    assert (trust.verdicts[:8, :8] == "trusted").all()
    assert "unstable" in [note.code for note in trust.notes]


def test_a_false_optimum_is_noted():
    trust = next(trials("picard", "on/off", 4, 8000, 1))[0]
    assert "false_optimum" in [note.code for note in trust.notes]


def test_the_halves_take_the_options_that_the_fit_had():
    """Only the lag 20 tells these sources apart."""
    noise = np.random.default_rng(0).standard_normal((20000, 8))
    x = noise + np.linspace(-0.9, 0.9, 8) * np.roll(noise, 20, 0)
    ica = polyad.ICA(method="sobi", lags=[20]).fit(x)
    assert ica.set_params(lags=None).assess(x).stability.min() > 0.9
    assert np.median(ica.fit(x).assess(x).stability) < 0.8


@pytest.mark.parametrize("law", ["gaussian", "on/off"])
def test_nothing_is_trusted_among_two_hundred_mixtures(law):
    x = LAWS[law](np.random.default_rng(0), (4000, 200)).astype(np.float32)
    ica = polyad.ICA(method="picard", max_iter=30).fit(x)
    assert polyad.amari_index(ica.components_, np.eye(200)) > 0.2
    assert (ica.assess(x).verdicts == "trusted").sum() == 200
