from pathlib import Path

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import mixture, read, refusal, run, without

X = 20 * mixture(6000, 4)[0]
NAMES = ["Fz", "Cz", "Pz", "Oz"]
PARTS = {"a.vhdr": X[:1000], "b.bdf": X[1000:4000], "c.set": X[4000:]}


def write(path, x, names=NAMES, unit="uV", rate=100):
    header = ",".join(f"{name} ({unit})" for name in names)
    np.savetxt("table.csv", x, delimiter=",", header=header, comments="")
    run("convert", "table.csv", "--rate", rate, "--out", path, "--force")


def microvolts(path):
    return mne.io.read_raw(path, verbose="error").get_data(NAMES).T * 1e6


@pytest.fixture
def runs():
    write("a.vhdr", PARTS["a.vhdr"])
    write("b.bdf", PARTS["b.bdf"][:, ::-1] / 1000, NAMES[::-1], "mV")
    write("c.set", PARTS["c.set"])
    return list(PARTS)


def test_runs_of_any_format_order_and_unit_make_the_fit_of_their_concatenation(runs):
    joined = np.vstack([microvolts(path) for path in runs])
    assert_allclose(joined, X, atol=1e-3)
    np.save("joined.npy", joined)
    run("ica", "joined.npy", "--method", "jade", "--out", "whole")
    summary = run("ica", *runs, "--method", "jade", "--out", "model")
    assert (summary["samples"], summary["channels"]) == (6000, NAMES)
    assert_allclose(np.load("model/mixing.npy"), np.load("whole/mixing.npy"), atol=1e-4)
    assert_allclose(np.load("model/sources.npy"), np.load("whole/sources.npy"), atol=1e-5)


def test_offsets_between_runs_are_no_source(runs):
    run("ica", *runs, "--out", "level")
    write("a.vhdr", X[:1000] + np.array([300, -2000, 50, 1000]))
    summary = run("ica", *runs, "--out", "model")
    assert "takes those offsets out" in " ".join(summary["assumptions"])
    assert_allclose(np.load("model/mixing.npy"), np.load("level/mixing.npy"), atol=1)
    run("apply", "model", *runs, "--out", "sources.npy")
    assert_allclose(np.load("sources.npy"), np.load("model/sources.npy"), atol=1e-6)


def test_a_list_with_blanks_is_not_taken_for_runs(runs):
    run("ica", runs[0], "--out", "model")
    assert "commas" in refusal("clean", "model", runs[0], "--remove", 1, 3, "--out", "y.npy")
    Path("model/model.txt").unlink()
    assert "holds no ICA model" in refusal("info", "model")


def test_no_filter_crosses_the_break_between_runs(runs):
    write("a.vhdr", X[:1000] + 1e4)
    run("convert", *runs, "--highpass", 1, "--out", "all.vhdr")
    raw = mne.io.read_raw("all.vhdr", verbose="error")
    assert list(raw.annotations.description) == ["New Segment/"] * 2
    assert_allclose(raw.annotations.onset, [10, 40])
    assert_allclose(microvolts("all.vhdr")[4000:], read("c.set", "--highpass", 1), atol=1e-4)
    assert_allclose(microvolts("all.vhdr")[:1000], read("a.vhdr", "--highpass", 1), atol=1e-4)


def test_bad_intervals_stay_with_their_run(runs):
    with Path("a.vmrk").open("a") as file:
        file.write("Mk2=Bad Interval,,901,500,0\n")
    summary = run("ica", "b.bdf", "a.vhdr", "c.set", "--method", "jade", "--out", "model")
    assert [(span["first"], span["last"]) for span in summary["left_out"]] == [(3901, 4000)]


def test_one_command_cleans_each_in_its_own_format(runs):
    run("ica", *runs, "--method", "jade", "--out", "model")
    summary = run("clean", "model", *runs, "--remove", "1,3", "--out", "clean")
    assert [entry["file"] for entry in summary["runs"]] == [f"clean/{path}" for path in runs]
    for path, x in PARTS.items():
        assert_allclose(microvolts(f"clean/{path}"), without(x, "model", [0, 2]), atol=1e-3)
    assert mne.io.read_raw("clean/b.bdf", verbose="error").ch_names == NAMES[::-1]
    run("clean", "model", "c.set", "--remove", "1,3", "--out", "one/")
    assert_allclose(microvolts("one/c.set"), microvolts("clean/c.set"))


def test_cleaned_runs_replace_nothing_unasked_and_come_all_or_none(runs):
    run("ica", *runs, "--method", "jade", "--out", "model")
    clean = ["clean", "model", "--remove", 1]
    assert "--out DIR" in refusal(*clean, *runs, "--out", "clean.edf")
    assert "replace the input" in refusal(*clean, *runs, "--out", ".", "--force")
    assert "both become" in refusal(*clean, "c.set", "./c.set", "--out", "clean")
    write("d.edf", X[:, :3], NAMES[:3])
    assert "d.edf: the model's channels Oz" in refusal(*clean, *runs, "d.edf", "--out", "clean")
    Path("clean").mkdir()
    Path("clean/a.eeg").write_text("mine")
    assert "a.eeg exists" in refusal(*clean, *runs, "--out", "clean")
    run(*clean, *runs, "--out", "clean", "--force")
    assert microvolts("clean/a.vhdr").shape == (1000, 4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rate": 200}, "a.vhdr has a rate of 100 Hz, but b.edf has a rate of 200 Hz"),
        ({"names": ["Fz", "Cz", "Pz", "O1"]}, "b.edf lacks the channels Oz of a.vhdr"),
        ({"x": X[:, [0, 1, 2, 3, 0]], "names": [*NAMES, "O1"]}, "a.vhdr lacks the channels O1"),
        ({"unit": "fT"}, "channel Fz is in uV in a.vhdr, but in fT in b.edf"),
    ],
)
def test_runs_that_differ_are_refused(changes, cause):
    write("a.vhdr", X)
    write("b.edf", **{"x": X} | changes)
    assert cause in refusal("ica", "a.vhdr", "b.edf", "--out", "model")


def test_plain_matrices_go_by_order():
    np.save("a.npy", X[:100].astype("f4"))
    np.save("b.npy", X[100:])
    np.save("c.npy", X[:, :3])
    assert_allclose(read("a.npy", "b.npy"), X, 1e-7)
    assert "a.npy has 4 channels, but c.npy has 3" in refusal("info", "a.npy", "c.npy")
