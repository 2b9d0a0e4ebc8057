import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import exceptions
from sklearn.decomposition import FastICA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from support import mixture, run, shared

X, MIXING = mixture(5000)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_the_estimator():
    results = estimator_checks.check_estimator(polyad.ICA())
    assert sum(result["status"] == "passed" for result in results) > 40
    for name in (
        "dataframe_column_names_consistency",
        "get_feature_names_out_error",
        "transformer_get_feature_names_out",
        "transformer_get_feature_names_out_pandas",
        "set_output_transform",
        "set_output_transform_pandas",
        "global_output_transform_pandas",
    ):
        getattr(estimator_checks, f"check_{name}")("ICA", polyad.ICA())


def test_fastica_equals_scikit_learn():
    options = {
        "n_components": 3,
        "fun": "exp",
        "whiten": "unit-variance",
        "tol": 1e-13,
        "random_state": 0,
    }
    theirs, ours = FastICA(**options).fit(X), polyad.ICA(method="fastica", **options).fit(X)
    assert_allclose(polyad.align_mixing(ours.mixing_, theirs.mixing_), theirs.mixing_, 0, 1e-5)
    assert_allclose(ours.mean_, theirs.mean_)
    assert_allclose(
        ours.inverse_transform(ours.transform(X)),
        theirs.inverse_transform(theirs.transform(X)),
        0,
        1e-9,
    )
    pipeline = make_pipeline(polyad.ICA(), LogisticRegression())
    assert cross_val_score(pipeline, X, X[:, 0] > 0).min() > 0.98


def test_the_foetal_ecg_separates_as_in_r():
    x = np.loadtxt(shared("ecg/foetal_ecg.dat"))[:, 1:]
    ica = polyad.ICA(method="jade").fit(x)
    expected = np.loadtxt(shared("ecg/foetal_ecg_jade_unmixing.csv"), delimiter=",")
    assert polyad.amari_index(expected, ica.mixing_) < 1e-6
    summary = run("ica", shared("ecg/foetal_ecg.dat"), "--method", "jade", "--out", "model")
    assert ica.assess(x).verdicts.tolist() == [c["verdicts"] for c in summary["components"]]
    assert ica.report_.criterion == pytest.approx(1871.251855)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "picard", "starts": 2, "random_state": np.random.RandomState(0)},
        {"method": "picard-o", "start": np.linalg.inv(MIXING), "max_iter": 500},
        {"method": "md", "from_samples": True, "rounding_steps": 1e-9},
        {"method": "jade", "eigenmatrices": True, "beamformer": "mvdr", "variance_share": 1.0},
        {"method": "stotd", "noise_covariance": 1e-9 * np.eye(4), "n_components": 4},
    ],
)
def test_each_method_separates_and_is_trusted(options):
    ica = pickle.loads(pickle.dumps(polyad.ICA(**options).fit(X)))
    trust = ica.assess(X)
    assert polyad.minimum_distance_index(ica.components_, MIXING) < 0.1
    assert ica.report_.method == options["method"]
    assert (trust.verdicts == "trusted").all()
    assert trust.interference.max() < 0.01


@pytest.mark.parametrize("kind", ["f4", "c8", "c16"])
def test_sources_keep_the_type_of_the_samples(kind):
    x = (
        X + 1j * mixture(5000, seed=1)[0] @ np.linalg.inv(mixture(seed=1)[1]).T @ MIXING.T
        if kind[0] == "c"
        else X
    ).astype(kind)
    ica = polyad.ICA()
    assert ica.fit_transform(x).dtype == kind
    assert polyad.amari_index(ica.components_, MIXING) < 0.05


def test_removal_subtracts_and_nothing_more():
    ica = polyad.ICA(3).fit(X)
    assert_array_equal(ica.remove(X, []), X)
    expected = X - ica.transform(X)[:, [0, 2]] @ ica.mixing_[:, [0, 2]].T
    in_place = X.copy()
    assert ica.remove(in_place, np.array([0, 2]), out=in_place) is in_place
    assert_allclose(in_place, expected, 0, 1e-12)
    with pytest.raises(TypeError, match="mask"):
        ica.remove(X, [True, False, True])


@pytest.mark.parametrize("kind", ["f8", "i2", ">f4"])
def test_a_memory_map_is_not_loaded(kind):
    x = (100 * mixture(400000)[0]).astype(kind)
    np.save("x.npy", x)
    fit = polyad.ICA(method="sobi", lags=[1, 2], epoch_length=1000).fit
    tracemalloc.start()
    mapped = fit(np.load("x.npy", mmap_mode="r")).components_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100000
    assert_allclose(mapped, fit(x).components_, 0, 1e-6)


def test_models_pass_between_the_package_and_the_command():
    frame = pandas.DataFrame(X, columns=["Fz", "\xb5", "Pz", "Oz"])
    frame.to_csv("x.csv", index=False)
    fitted = polyad.ICA().fit(frame)
    fitted.save("ours")
    run("apply", "ours", "x.csv", "--out", "sources.npy")
    assert_allclose(np.load("sources.npy"), fitted.transform(frame), 0, 1e-12)
    run("ica", "x.csv", "--out", "theirs")
    loaded = polyad.ICA.load("theirs")
    assert_allclose(loaded.transform(frame), fitted.transform(X), 0, 1e-9)
    with pytest.raises(ValueError, match="feature names"):
        loaded.transform(frame[frame.columns[::-1]])


def test_no_convergence_is_a_warning_of_both_libraries():
    for category in (polyad.ConvergenceWarning, exceptions.ConvergenceWarning):
        with pytest.warns(category):
            polyad.ICA(method="picard", max_iter=1).fit(X)


def test_measures_equal_their_definitions():
    random = np.random.default_rng(0)
    mixing = random.standard_normal((5, 2))
    estimate, noise = mixing + 0.05 * random.standard_normal((5, 2)), 0.1 * np.eye(5)
    filters = polyad.beamform(estimate)
    powers = (filters @ mixing) ** 2
    assert_allclose(filters, np.linalg.pinv(estimate))
    assert_allclose(polyad.rejection_rates(estimate[:, ::-1], mixing), powers)
    assert_allclose(
        polyad.separation_measure(filters, mixing, noise).snr,
        np.diag(powers) / (0.1 * (filters**2).sum(1)),
    )
    assert_allclose(np.diag(polyad.beamform(mixing, "mvdr", mixing @ mixing.T + noise) @ mixing), 1)
    assert_allclose(polyad.mixing_error(-estimate, mixing), np.linalg.norm(estimate - mixing))
    assert 0 < polyad.mixing_error_bound(estimate, mixing) <= polyad.mixing_error(estimate, mixing)
    assert 0 < polyad.interference_bound(estimate, mixing)[0, 1] <= powers[0, 1] + powers[1, 0]
    assert_allclose(polyad.hardness(mixing, 0.1), 0.1 * np.linalg.inv(mixing.T @ mixing))
    assert_allclose(polyad.pairwise_bound(mixing + 0j, 0)[0, 1], 0.5)
    assert_allclose(polyad.jade_rates(mixing + 0j, 0, [-1, -1], [0, 0])[0, 1], 0.25)


def test_numpy_is_the_only_requirement():
    script = """
import sys
sys.modules["sklearn"] = sys.modules["scipy"] = sys.modules["threadpoolctl"] = None
import numpy, polyad
print(polyad.ICA(2).fit_transform(numpy.random.default_rng(0).laplace(size=(500, 3))).shape)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"(500, 2)\n"


def test_gaussian_components_are_named():
    x = np.random.default_rng(0).standard_normal((3000, 2))
    with pytest.warns(polyad.NoteWarning):
        assert polyad.ICA().fit(x).assess(x).verdicts[0, 1] == "gaussian"


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_each_method_does_what_its_record_says():
    methods = polyad.ica_methods()
    assert {"auto", "jade", "picard-o", "sobi"} <= methods.keys()
    assert (methods["fastica"].tol, methods["fastica"].max_iter) == (1e-4, 1000)
    assert (methods["hoevd"].tol, methods["auto"].most_components) == (None, None)
    z = X + 1j * X[::-1]
    for name, method in methods.items():
        ica = polyad.ICA(method=name)
        assert (method.name, "\n" in method.summary) == (name, False)
        assert name in ("auto", ica.fit(X).report_.method)
        if "complex" in method.accepts:
            assert ica.fit(z).components_.dtype == complex
        else:
            with pytest.raises(ValueError, match=r"complex|real"):
                ica.fit(z)


def test_a_contrast_chooses_fastica():
    assert polyad.ICA(fun="cube").fit(X).report_.method == "fastica"
