import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat

from support import mixture, read, refusal, run, shared, without

NAMES = ["Fz", "Cz", "ECG", "Pz", "T7", "T8"]
X = 20 * mixture(4000, 6)[0] + [5, -3, 100, 8, 0, 2]
EEG = [0, 1, 3, 4, 5]


def write(path, x=X, names=NAMES):
    header = ",".join(f"{name} (uV)" for name in names)
    np.savetxt("table.csv", x, delimiter=",", header=header, comments="")
    run("convert", "table.csv", "--rate", 100, "--out", path, "--force")


def peer(path):
    return mne.io.read_raw(path, preload=True, verbose="error")


def fields(path):
    return loadmat(path, simplify_cells=True)["EEG"]


def cleaned_in_mne(path, removed):
    ica = mne.preprocessing.read_ica_eeglab(path, verbose="error")
    return ica.apply(peer(path), exclude=removed, verbose="error").get_data().T * 1e6


def directions(raw):
    places = np.array([channel["loc"][:3] for channel in raw.info["chs"]])
    return places / np.linalg.norm(places, axis=1, keepdims=True)


def fit(x, *options):
    write("x.vhdr", x)
    summary = run("ica", "x.vhdr", "--method", "jade", *options, "--out", "model")
    run("convert", "x.vhdr", "--model", "model", "--out", "x.set")
    return len(summary["components"])


@pytest.mark.parametrize("options", [[], ["--exclude", "ECG"]])
@pytest.mark.parametrize("is_referenced", [False, True])
def test_cleaning_agrees_with_mne(is_referenced, options):
    x = X.copy()
    x[:, EEG] -= is_referenced * x[:, EEG].mean(1, keepdims=True)
    assert fit(x, *options) == 6 - is_referenced - bool(options)
    theirs = cleaned_in_mne("x.set", [0, 2])
    run("clean", "x.set", "x.vhdr", "--remove", "1,3", "--out", "by_set.vhdr")
    assert_allclose(read("by_set.vhdr"), theirs, atol=1e-4)
    # The folder's model has a mean and a set has none, which moves each channel by a constant.
    run("clean", "model", "x.vhdr", "--remove", "1,3", "--out", "by_folder.vhdr")
    assert_allclose(read("by_folder.vhdr"), theirs - theirs.mean(0) + x.mean(0), atol=1e-4)


def test_with_few_components_the_same_part_is_removed_and_we_leave_the_rest():
    fit(X, "--components", 3, "--exclude", "ECG")
    run("clean", "x.set", "--remove", 2, "--out", "clean.set")
    part = cleaned_in_mne("x.set", []) - cleaned_in_mne("x.set", [1])
    assert_allclose(read("clean.set"), X - part, atol=1e-4)


def test_the_set_has_the_model_in_its_own_order_of_channels():
    fit(X, "--exclude", "ECG")
    write("y.edf", X[:, ::-1], NAMES[::-1])
    run("convert", "y.edf", "--model", "model", "--out", "y.set")
    eeg = fields("y.set")
    assert_array_equal(eeg["icachansind"], [1, 2, 3, 5, 6])
    assert_allclose(eeg["icaweights"] @ eeg["icasphere"], np.load("model/unmixing.npy")[:, ::-1])
    assert_allclose(eeg["icawinv"], np.load("model/mixing.npy")[::-1])
    model = run("info", "y.set")["model"]
    assert (model["components"], model["channels"]) == (5, ["T8", "T7", "Pz", "Cz", "Fz"])


def test_a_cleaned_set_holds_the_remaining_components():
    fit(X)
    run("clean", "model", "x.vhdr", "--remove", "1,3", "--out", "once.set")
    assert_allclose(fields("once.set")["icawinv"], np.load("model/mixing.npy")[:, [1, 3, 4, 5]])
    run("clean", "once.set", "--remove", 1, "--out", "twice.set")
    ours, expected = read("twice.set"), without(X, "model", [0, 1, 2])
    assert_allclose(ours - ours.mean(0, float), expected - expected.mean(0), atol=1e-4)
    run("clean", "twice.set", "--remove", "1-3", "--out", "none.set")
    assert "icaweights are empty" in refusal("apply", "none.set", "--out", "sources.npy")


def foreign(**changes):
    random = np.random.default_rng(1)
    weights, sphere = random.standard_normal((2, 5, 5))
    eeg = {
        "nbchan": 6.0,
        "pnts": 4000.0,
        "trials": 1.0,
        "srate": 100.0,
        "xmin": 0.0,
        "data": X.T,
        "event": [],
        "chanlocs": np.array([(name,) for name in NAMES], [("labels", "O")]),
        "icaweights": weights,
        "icasphere": sphere,
        "icawinv": np.linalg.inv(weights @ sphere),
        "icachansind": np.add(EEG, 1.0),
        "reject": {"gcompreject": [1.0, 0, 0, 0, 1]},
    }
    savemat("foreign.set", {"EEG": eeg | changes})


def test_another_programs_set_is_a_model():
    foreign()
    ica = mne.preprocessing.read_ica_eeglab("foreign.set", verbose="error")
    run("apply", "foreign.set", "--out", "sources.npy")
    theirs = ica.get_sources(peer("foreign.set")).get_data().T * 1e6
    assert_allclose(np.load("sources.npy"), theirs, atol=1e-3)
    run("clean", "foreign.set", "--remove", 2, "--out", "clean.set")
    assert_allclose(read("clean.set"), cleaned_in_mne("foreign.set", [1]), atol=1e-3)
    assert_array_equal(fields("clean.set")["reject"]["gcompreject"], [0] * 4)


def test_a_fit_starts_from_a_set():
    fit(X)
    first = run("ica", "x.vhdr", "--method", "jade", "--out", "first")
    again = run("ica", "x.vhdr", "--method", "jade", "--start", "x.set", "--out", "again")
    assert again["convergence"]["iterations"] < first["convergence"]["iterations"]
    assert_allclose(np.load("again/mixing.npy"), np.load("model/mixing.npy"), atol=1e-3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"icasphere": np.eye(4)}, "icasphere (4 x 4)"),
        ({"icawinv": []}, "icawinv is no real matrix"),
        ({"icachansind": [1.0, 2, 3, 4, 7]}, "icachansind"),
        ({"icachansind": [1.0, 2, 3, 4, 4]}, "icachansind"),
        ({"icachansind": "abcde"}, "icachansind"),
    ],
)
def test_a_broken_model_is_named_and_the_samples_stay_readable(changes, cause):
    foreign(**changes)
    assert cause in refusal("apply", "foreign.set", "--out", "sources.npy")
    assert cause in str(run("info", "foreign.set")["assumptions"])


def test_the_model_needs_a_set_and_its_channels_and_is_protected():
    fit(X)
    convert = ["convert", "x.vhdr", "--model", "x.set"]
    assert "only a .set" in refusal(*convert, "--out", "y.edf")
    assert "channels Cz" in refusal(*convert, "--exclude", "Cz", "--out", "y.set")
    assert "replace the input" in refusal(*convert, "--out", "x.set", "--force")


def test_positions_go_from_a_set_to_brainvision_and_back():
    path = shared("eeg/eeglab_data.set")
    run("convert", path, "--to", 1, "--out", "y.vhdr")
    run("convert", "y.vhdr", "--out", "y.set")
    for copy in ("y.vhdr", "y.set"):
        assert_allclose(directions(peer(copy)), directions(peer(path)), atol=1e-6)
    old = loadmat(path, simplify_cells=True)
    for ours, theirs in zip(
        fields("y.set")["chanlocs"], old.get("EEG", old)["chanlocs"], strict=True
    ):
        assert_allclose(ours["radius"], theirs["radius"], atol=1e-4)
        if theirs["radius"] > 1e-3:
            assert abs((ours["theta"] - theirs["theta"] + 180) % 360 - 180) < 1e-2


@pytest.mark.parametrize(("nose", "front"), [("+X", 0), ("+Y", -90), ("-X", 180), ("-Y", 90)])
def test_polar_positions_and_the_direction_of_the_nose(nose, front):
    rows = [(name, front + 90.0 * (c % 2), 0.5) for c, name in enumerate(NAMES)]
    locations = np.array(rows, [("labels", "O"), ("theta", "O"), ("radius", "O")])
    foreign(chanlocs=locations, chaninfo={"nosedir": nose})
    run("convert", "foreign.set", "--out", "y.vhdr")
    assert_allclose(directions(peer("y.vhdr"))[:2], [[0, 1, 0], [1, 0, 0]], atol=1e-7)


def test_names_place_the_electrodes_of_a_set_with_a_model():
    fit(X)
    ours = directions(peer("x.set"))
    assert np.isnan(ours[2]).all()
    assert_allclose(ours[1], [0, 0, 1], atol=1e-9)
    assert (ours[0, 1] > 0.5, ours[4, 0] < -0.9, ours[5, 0] > 0.9) == (True, True, True)
