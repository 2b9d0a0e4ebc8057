"""Epochs in three-way arrays, FieldTrip's trials, and EEGLAB's events and marks."""

from pathlib import Path

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat

from mat_files import cell, records, save73
from support import mixture, read, refusal, run, without

X, MIXING = mixture(1200)
NAMES = ["F4", "Cz", "C4", "P3"]
EPOCHS = X.reshape(6, 200, 4)


def notes(*words):
    return " ".join(run(*words)["assumptions"])


def load(path, name):
    return loadmat(path, appendmat=False, simplify_cells=True)[name]


def fit(path, *options):
    return run("ica", path, *options, "--method", "jade", "--out", "model")


@pytest.mark.parametrize(
    ("path", "modes", "options"),
    [
        ("x.npy", (0, 2, 1), ()),
        ("x.npy", (0, 1, 2), ()),
        ("x.npy", (2, 1, 0), ("--epochs", "last")),
        ("x.mat", (2, 1, 0), ()),
        ("x.mat", (1, 2, 0), ()),
        ("x.mat", (0, 2, 1), ("--epochs", "first")),
    ],
)
def test_a_three_way_array_is_cleaned_in_its_shape(path, modes, options):
    stored = EPOCHS.transpose(modes)
    np.save("x.npy", np.ascontiguousarray(stored))
    savemat("x.mat", {"x": stored})
    fit(path, *options)
    assert_allclose(np.load("model/mean.npy").ravel(), X.mean(0))
    run("clean", "model", path, *options, "--remove", 1, "--out", "y" + path[1:])
    after = np.load("y.npy") if path == "x.npy" else loadmat("y.mat")["x"]
    assert_allclose(after, without(EPOCHS, "model", [0]).transpose(modes), 0, 1e-12)


def test_epochs_are_filtered_apart_and_take_each_formats_axis():
    np.save("x.npy", EPOCHS + 100 * np.arange(6)[:, None, None])
    assert np.abs(read("x.npy", "--rate", 100, "--highpass", 2)).max() < 30
    np.save("x.npy", EPOCHS)
    run("convert", "x.npy", "--out", "y.mat")
    assert_array_equal(loadmat("y.mat")["data"], EPOCHS.transpose(1, 2, 0))
    assert_array_equal(read("y.mat"), EPOCHS)
    assert "cuts an epoch" in notes("convert", "x.npy", "--rate", 100, "--to", 3, "--out", "z.npy")
    assert_array_equal(np.load("z.npy"), X[:300])
    np.save("x.npy", EPOCHS[None])
    assert "this array has 4" in refusal("convert", "x.npy", "--out", "w.npy")


def test_times_place_the_epochs_and_their_classes_follow_a_range():
    times, stored = np.arange(200) / 100 - 0.5, EPOCHS.transpose(0, 2, 1)
    savemat("x.mat", {"x": stored, "times": times, "y": np.arange(6), "ch_names": NAMES})
    summary = run("convert", "x.mat", "--from", 4, "--to", 10, "--out", "y.mat")
    assert (summary["rate"], summary["channels"]) == (100, NAMES)
    assert_array_equal(load("y.mat", "x"), stored[2:5])
    assert_array_equal(load("y.mat", "y"), [2, 3, 4])
    assert_array_equal(load("y.mat", "times"), times)


def fieldtrip(x, edges, **fields):
    trials = np.split(x.T, edges, axis=1)
    times = [np.arange(trial.shape[1]) / 100 - 0.2 for trial in trials]
    grad = {"tra": np.ones((150, 320)), "label": cell("a")}
    about = {"label": cell(*NAMES).T, "trial": cell(*trials), "time": cell(*times), "grad": grad}
    return {"data": about | fields}


@pytest.mark.parametrize("save", [savemat, save73])
@pytest.mark.parametrize("edges", [[], [400, 800], [3, 500, 900]])
def test_trials_are_cleaned_in_their_shapes(save, edges):
    save("x.mat", fieldtrip(X, edges))
    summary = fit("x.mat")
    assert (summary["channels"], summary["rate"]) == (NAMES, 100)
    run("clean", "model", "x.mat", "--variable", "data", "--remove", 1, "--out", "y.mat")
    after = loadmat("y.mat")["data"][0, 0]
    expected = np.split(without(X, "model", [0]).T, edges, axis=1)
    for found, trial in zip(after["trial"][0], expected, strict=True):
        assert_allclose(found, trial, 0, 1e-12)
    assert after["grad"][0, 0]["tra"].shape == (150, 320)


def test_a_part_of_the_trials_keeps_their_times_and_places():
    places = np.array([[1, 300], [1001, 1200], [2001, 2400], [3001, 3300]], float)
    about = np.arange(8.0).reshape(4, 2)
    x = X + 100 * np.repeat(np.arange(4), [300, 200, 400, 300])[:, None]
    savemat("x.mat", fieldtrip(x, [300, 500, 900], fsample=100, sampleinfo=places, trialinfo=about))
    assert np.abs(read("x.mat", "--highpass", 2)).max() < 30
    run("convert", "x.mat", "--from", 4, "--to", 9, "--exclude", "Cz", "--out", "y.mat")
    after = load("y.mat", "data")
    assert_array_equal(np.hstack(after["trial"]), x[400:900, [0, 2, 3]].T)
    assert_allclose([time[[0, -1]] for time in after["time"]], [[0.8, 1.79], [-0.2, 3.79]])
    assert_array_equal(after["sampleinfo"], [[1101, 1200], [2001, 2400]])
    assert_array_equal(after["trialinfo"], about[1:3])
    assert list(after["label"]) == ["F4", "C4", "P3"]


def spoiled(first, end):
    x = X.copy()
    x[first:end] += 40
    return x, np.delete(x, slice(first, end), 0).mean(0)


def test_fieldtrips_artifacts_are_left_out_of_the_fit():
    x, mean = spoiled(550, 700)
    marks = {"visual": {"artifact": [[1551, 1650], [4990, 5100]]}, "reject": "none"}
    places = [[1001, 1600], [5001, 5600]]
    savemat("x.mat", fieldtrip(x, [600], sampleinfo=places, cfg={"artfctdef": marks}))
    fit("x.mat")
    assert_allclose(np.load("model/mean.npy").ravel(), mean)


@pytest.mark.parametrize("options", [(), ("--highpass", 1)])
@pytest.mark.parametrize("kind", ["f4", "f8"])
def test_an_artifact_may_be_blanked_with_nan(kind, options):
    x = X.astype(kind)
    x[550:700] = x[900:910, 1] = np.nan
    marks = {"artfctdef": {"visual": {"artifact": [[551, 700], [901, 910]]}}}
    savemat("x.mat", fieldtrip(x, [600], cfg=marks))
    fit("x.mat", *options)
    shares = (np.load("model/unmixing.npy") @ MIXING) ** 2
    assert (shares.max(1) / shares.sum(1)).min() > 0.9
    run("clean", "model", "x.mat", "--remove", 1, "--out", "y.mat")
    cleaned = np.hstack(load("y.mat", "data")["trial"]).T
    whole = ~np.isnan(x).any(1)
    assert_array_equal(np.isnan(cleaned), np.isnan(x))
    assert_allclose(cleaned[whole], without(x[whole], "model", [0]), atol=1e-4)
    x[20, 2] = np.nan
    savemat("z.mat", fieldtrip(x, [600], cfg=marks))
    assert "sample 21 of channel C4 is NaN" in refusal("ica", "z.mat", "--out", "other")


def eeglab(x, trials=1, **fields):
    data = x.T if trials == 1 else x.reshape(trials, -1, 4).T
    sizes = {"nbchan": 4.0, "trials": float(trials), "pnts": len(x) / trials, "srate": 100.0}
    rest = {"xmin": 0.0, "xmax": (len(x) / trials - 1) / 100, "chanlocs": records(labels=NAMES)}
    return {"EEG": sizes | rest | {"data": data} | fields}


@pytest.mark.parametrize("kind", [-99.0, "-99", "boundary"])
def test_a_boundary_may_be_a_number(kind):
    x = X + 1000 * (np.arange(1200) >= 400)[:, None]
    savemat("x.set", eeglab(x, event=records(type=[kind], latency=[400.5])), appendmat=False)
    assert np.abs(read("x.set", "--highpass", 1)).max() < 30
    run("convert", "x.set", "--from", 1, "--out", "y.set")
    assert load("y.set", "EEG")["event"] == {"type": kind, "latency": 300.5}


@pytest.mark.parametrize("save", [lambda path, v: savemat(path, v, appendmat=False), save73])
def test_events_keep_their_fields_and_types_in_a_time_range(save):
    fields = {
        "type": [1.0, 6.0, 2.0, 7.0, 5.0],
        "latency": [21.0, 151.0, 221.0, 600.0, 601.0],
        "duration": [0.0, 80.0, 5.0, 0.0, 0.0],
        "hand": ["l", "r", "l", "r", "l"],
    }
    events = records(**fields, urevent=[1.0, 2.0, 3.0, 4.0, 5.0])
    save("x.set", eeglab(X, event=events, urevent=records(**fields), times=np.arange(1200) * 10.0))
    run("convert", "x.set", "--from", 2, "--to", 6, "--out", "y.set")
    after = load("y.set", "EEG")
    assert after["event"] == [
        {"type": 6, "latency": 1, "duration": 30, "hand": "r", "urevent": 2},
        {"type": 2, "latency": 21, "duration": 5, "hand": "l", "urevent": 3},
        {"type": 7, "latency": 400, "duration": 0, "hand": "r", "urevent": 4},
    ]
    assert [event["latency"] for event in after["urevent"]] == fields["latency"]
    assert_allclose(after["times"], np.arange(400) * 10)
    assert_allclose(mne.io.read_raw_eeglab("y.set").annotations.onset, [0, 0.2, 3.99])
    assert "event.hand, event.urevent" in notes("convert", "x.set", "--out", "y.edf")
    run("convert", "x.set", "--from", 8, "--out", "z.set")
    assert len(mne.io.read_raw_eeglab("z.set").annotations) == 0


def test_thousands_of_events_are_read_from_version_7_3():
    latencies = np.linspace(1, 1200, 3000)
    save73("x.set", eeglab(X, event=records(type=np.arange(3000.0) % 9, latency=latencies)))
    run("convert", "x.set", "--out", "y.set")
    assert [event["latency"] for event in load("y.set", "EEG")["event"]] == list(latencies)


def epoched_set(x):
    numbers = np.arange(1.0, 7)
    events = records(type=list("abcdef"), latency=numbers * 200 - 149, epoch=numbers)
    epochs = records(event=numbers, eventtype=list("abcdef"), eventlatency=[0.0] * 6)
    reject = {"rejmanual": [0, 0, 1, 0, 0, 0], "rejmanualE": np.arange(24.0).reshape(4, 6) % 2}
    fields = {"event": events, "epoch": epochs, "reject": reject, "xmin": -0.5, "xmax": 1.49}
    savemat("x.set", eeglab(x, 6, **fields), appendmat=False)


def test_marked_epochs_are_left_out_of_the_fit():
    x, mean = spoiled(400, 600)
    epoched_set(x)
    fit("x.set")
    assert_allclose(np.load("model/mean.npy").ravel(), mean)


def test_some_epochs_keep_their_events_and_marks():
    epoched_set(X)
    run("convert", "x.set", "--from", 4, "--to", 10, "--exclude", "Cz", "--out", "y.set")
    after = load("y.set", "EEG")
    assert [tuple(e.values()) for e in after["event"]] == [
        ("c", 51, 1),
        ("d", 251, 2),
        ("e", 451, 3),
    ]
    assert [(e["event"], e["eventtype"]) for e in after["epoch"]] == [(1, "c"), (2, "d"), (3, "e")]
    assert_array_equal(after["reject"]["rejmanual"], [1, 0, 0])
    assert_array_equal(after["reject"]["rejmanualE"], [[0, 1, 0]] * 3)
    epochs = mne.read_epochs_eeglab("y.set")
    assert (list(epochs.event_id), epochs.tmin) == (["c", "d", "e"], -0.5)
    assert_allclose(epochs.get_data() * 1e6, EPOCHS[2:5, :, [0, 2, 3]].transpose(0, 2, 1), 1e-6)
    assert "continuous" in notes("convert", "x.set", "--from", 1, "--to", 5, "--out", "z.set")
    marks = mne.io.read_raw_eeglab("z.set").annotations
    assert list(marks.description) == ["boundary", "b", "boundary", "c"]
    assert_allclose(marks.onset, [0.995, 1.5, 2.995, 3.5])


def test_of_two_fdt_files_the_one_that_is_read_is_named():
    savemat("x.set", eeglab(X, data="earlier.fdt"), appendmat=False)
    np.float32(X).tofile("earlier.fdt")
    assert "earlier.fdt" not in notes("info", "x.set")
    np.float32(-X).tofile("x.fdt")
    assert "read from x.fdt" in notes("convert", "x.set", "--out", "y.npy")
    assert_array_equal(np.load("y.npy"), np.float32(-X))
    Path("x.fdt").write_bytes(np.float32(X).tobytes() + bytes(16))
    assert "19216 bytes" in refusal("info", "x.set")


def test_an_earlier_ica_is_spoken_of():
    ica = {"icaweights": np.linalg.inv(MIXING), "icasphere": np.eye(4), "icawinv": MIXING}
    savemat("x.set", eeglab(X, **ica, icaact=X.T), appendmat=False)
    fit("x.set")
    assert "is replaced" in notes("clean", "model", "x.set", "--remove", 1, "--out", "clean.set")
    assert_array_equal(load("clean.set", "EEG")["icawinv"], np.load("model/mixing.npy")[:, 1:])
    assert "icawinv) stays" in notes("convert", "x.set", "--out", "y.set")
    assert_array_equal(load("y.set", "EEG")["icawinv"], MIXING)
    assert "is emptied, since" in notes("convert", "x.set", "--exclude", 1, "--out", "z.set")
    assert load("z.set", "EEG")["icawinv"].size == 0


def test_epochs_may_be_shorter_than_their_channels():
    random = np.random.default_rng(0)
    mixing = random.standard_normal((64, 4)) * random.lognormal(size=(64, 1))
    np.save("x.npy", mixing @ random.laplace(size=(80, 4, 40)))
    assert "behaves like channels" in notes("ica", "x.npy", "--out", "m")
    assert np.load("m/mixing.npy").shape == (64, 4)
