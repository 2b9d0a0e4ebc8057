"""Choosing channels and times, filtering, and finding a model's channels again."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import uniform_filter1d

from support import mixture, read, refusal, run, without

NAMES = ["Fp1.", "Fp1-F7", "Cz", "EOG", "Cz", "Status"]
X = mixture(1000, 6)[0]


def save(path, columns, names=NAMES):
    header = ",".join(names[c] for c in columns) if names else ""
    np.savetxt(path, X[:, columns], delimiter=",", header=header, comments="")


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        (["--channels", "fp1,Fp1-F7"], [0, 1]),
        (["--channels", "2-6"], [1, 2, 3, 4]),
        (["--channels", "Fp1-F7-EOG"], [1, 2, 3]),
        (["--channels", "Cz"], [2, 4]),
        (["--channels", "1,EOG,Status"], [0, 3, 5]),
        (["--exclude", "3", "--exclude", "EOG"], [0, 1, 4]),
        (["--channels", "1-4", "--exclude", "2, Cz"], [0, 3]),
    ],
)
def test_a_model_finds_the_channels_that_were_chosen(options, columns):
    save("x.csv", range(6))
    run("ica", "x.csv", *options, "--out", "model")
    assert_allclose(np.load("model/mean.npy"), X[:, columns].mean(0))
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.npy")
    expected = X.copy()
    expected[:, columns] = without(X[:, columns], "model", [0])
    assert_allclose(np.load("y.npy"), expected, 0, 1e-13)


def test_channels_are_matched_by_name_or_else_by_order():
    save("x.csv", [0, 1, 2])
    run("ica", "x.csv", "--out", "model")
    save("shuffled.csv", [3, 2, 0, 1])
    save("unnamed.csv", [0, 1, 2], None)
    for name in ("shuffled.csv", "unnamed.csv"):
        run("apply", "model", name, "--out", "y.npy", "--force")
        assert_allclose(np.load("y.npy"), np.load("model/sources.npy"), 0, 1e-13)
    save("lacking.csv", [0, 2, 3])
    save("wider.csv", [0, 1, 2, 3], None)
    assert "Fp1-F7" in refusal("apply", "model", "lacking.csv", "--out", "z.npy")
    assert "4 channels and the model 3" in refusal("apply", "model", "wider.csv", "--out", "z.npy")
    run("ica", "wider.csv", "--channels", "2-4", "--out", "some")
    run("apply", "some", "wider.csv", "--out", "z.npy")
    assert_array_equal(np.load("z.npy"), np.load("some/sources.npy"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--channels", "Pz"], '"Pz" is no name'),
        (["--channels", "5-7"], "of the 6 channels"),
        (["--exclude", "1-5"], "no signal channel"),
        (["--highpass", 1], "--rate"),
        (["--highpass", 50, "--rate", 100], "100 Hz"),
        (["--from", 11, "--rate", 100], "lasts 10 s"),
        (["--format", "edf"], "--rate"),
        (["--format", "xlsx"], "extension"),
    ],
)
def test_a_wrong_choice_is_named(options, words):
    save("x.csv", range(6))
    assert words in refusal("ica", "x.csv", *options, "--out", "model")


def test_a_time_range_counts_seconds():
    np.save("x.npy", np.c_[5 + np.arange(1000) / 200, X])
    assert_array_equal(read("x.npy", "--from", 1, "--to", 2.5)[:, 1:], X[200:500])


@pytest.mark.parametrize(
    ("samples", "hertz", "kind"), [(30000, 1, "f8"), (150, 1, "f8"), (20000, 20, "c16")]
)
@pytest.mark.parametrize("memory", [100, 0.001])
def test_the_filter_is_the_documented_one(samples, hertz, kind, memory):
    x = mixture(samples, 11)[0].cumsum(0) * (1 + 2j if kind == "c16" else 1)
    np.save("x.npy", x)
    expected = x
    for _ in range(2):
        slow = expected
        for _ in range(3):
            slow = uniform_filter1d(slow, 100 // hertz | 1, axis=0, mode="reflect")
        expected = expected - slow
    filtered = read("x.npy", "--rate", 100, "--highpass", hertz, "--memory", memory)
    assert_allclose(filtered, expected, 0, 1e-9)


def test_the_filter_serves_the_fit_only():
    x, mixing = mixture(20000)
    drifting = x + 500 * np.sin(np.outer(np.arange(20000) / 3000, [1, 1.3, 1.7, 2.2])) + 1e4
    average_referenced = np.c_[drifting, -drifting.sum(1)].astype("f4")
    np.save("x.npy", average_referenced)
    summary = run("ica", "x.npy", "--rate", 100, "--highpass", 1, "--exclude", 5, "--out", "model")
    gains = np.sort(np.abs(np.load("model/unmixing.npy") @ mixing))
    assert (gains[:, -2] / gains[:, -1]).max() < 0.1
    expected = (drifting - drifting.mean(0)) @ np.load("model/unmixing.npy").T
    assert_allclose(np.load("model/sources.npy"), expected, 0, 0.02)
    assert summary["highpass"] == 1
    assert run("ica", "x.npy", "--rate", 100, "--highpass", 1, "--out", "all")["rank"] == 4


def test_a_bad_sample_is_named_by_its_place_in_the_file():
    np.save("x.npy", X)
    run("ica", "x.npy", "--out", "model")
    np.save("x.npy", np.where(np.arange(6000).reshape(-1, 6) == 900 * 6 + 2, np.inf, X))
    late = ["x.npy", "--rate", 1, "--from", 500]
    for words in (
        ["ica", *late, "--highpass", 0.1, "--out", "other"],
        ["apply", "model", *late, "--out", "y.csv"],
        ["clean", "model", *late, "--remove", 1, "--out", "y.npy"],
        ["convert", *late, "--out", "y.edf"],
        ["cumulant", *late, "--out", "y.npy"],
    ):
        assert "sample 901 of channel ch3 is infinite" in refusal(*words)
