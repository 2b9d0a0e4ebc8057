from pathlib import Path

import mne
import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, read, refusal, run, shared, without, write_edf

INTEGERS = np.round(mixture(1000, 3)[0] * 500)


def eeg(**changes):
    return [{"label": name, "values": INTEGERS[:, c]} | changes for c, name in enumerate("ABC")]


def notes(*lists):
    return {"label": "EDF Annotations", "samples": 30, "values": list(lists)}


def peer(path, **options):
    return mne.io.read_raw(path, preload=True, **options)


@pytest.mark.parametrize(
    "name",
    [
        "eeg/S001R03.edf",
        "edf/mne_test.edf",
        "edf/mne_test.bdf",
        "edf/mne_duplicate_channel_labels.edf",
        "edf/mne_test_uneven_samp.edf",
    ],
)
def test_real_files_read_as_in_mne(name):
    about = run("info", shared(name))
    raw = peer(shared(name), exclude=["0.2Hz Blk 1/0uV"])
    kept = [c for c, channel in enumerate(about["channels"]) if channel["role"] == "signal"]
    volts = [1e-6 if about["channels"][c]["unit"] == "uV" else 1 for c in kept]
    assert kept == [c for c, kind in enumerate(raw.get_channel_types()) if kind != "stim"]
    assert_allclose(read(shared(name))[:, kept] * volts, raw.get_data(kept).T, 1e-12, 1e-15)
    assert about["rate"] == raw.info["sfreq"]
    assert [mark["text"] for mark in about["annotations"]] == list(raw.annotations.description)
    assert_allclose(
        [mark["onset"] for mark in about["annotations"]], raw.annotations.onset, atol=1e-6
    )


@pytest.mark.parametrize("kind", ["edf", "bdf"])
def test_real_files_read_as_in_eeglab(kind):
    expected = scipy.io.loadmat(shared(f"edf/mne_test_{kind}_eeglab.mat"))["data"].T
    assert_allclose(read(shared(f"edf/mne_test.{kind}"))[:, :72], expected[:, :72], 1e-6, 1e-3)


@pytest.mark.parametrize(
    "name", ["eeg/S001R03.edf", "edf/mne_test.edf", "edf/mne_test_uneven_samp.edf"]
)
def test_an_unchanged_file_is_written_as_it_was(name):
    run("convert", shared(name), "--out", "copy.edf")
    before, after = shared(name).read_bytes(), Path("copy.edf").read_bytes()
    header = int(before[184:192])
    assert (after[:256], after[header:]) == (before[:256], before[header:])
    assert_array_equal(read("copy.edf"), read(shared(name)))


@pytest.mark.parametrize(
    "quirk",
    [
        {"count": -1},
        {"count": -1, "tail": b"\1\2\3"},
        {"tail": b"\xff" * 5000},
        {"date": "2/3/2002", "time": "9:5"},
        {"date": "", "time": "", "header": ""},
        {"duration": "1,0"},
        {"duration": " 1.000\0\0"},
    ],
)
def test_loose_headers_give_the_clean_result(quirk):
    write_edf("clean.edf", eeg(), 10)
    write_edf("loose.edf", eeg(), 10, **quirk)
    assert_array_equal(read("loose.edf"), read("clean.edf"))
    assert run("info", "loose.edf")["rate"] == 100


@pytest.mark.parametrize(
    ("source", "target"), [("edf", "edf"), ("edf", "bdf"), ("bdf", "bdf"), ("bdf", "edf")]
)
def test_cleaning_leaves_all_else_and_never_clips(source, target):
    triggers = np.arange(1000) % 7 * 4000 + (source == "bdf") * 0x110000
    top = 32767 if source == "edf" else 8388607
    others = [
        {"label": "Status", "values": triggers, "low": -top - 1, "high": top, "unit": ""},
        {"label": "flat", "values": np.zeros(1000), "low": 0, "high": 0},
        {"label": "slow", "values": np.arange(50) * 9, "unit": "\xb0C"},
        notes(
            *[b"+%d\x14\x14\0+%d.5\x151\x14\xc3\xbcber\x14" % (r, r) for r in range(9)],
            b"+9\x14\x14",
        ),
    ]
    narrow = eeg(unit="\xb5V", digital_low=-100, digital_high=100)
    write_edf(f"x.{source}", narrow + others, 10, 2 + (source == "bdf"), variant="EDF+C")
    summary = run("ica", f"x.{source}", "--out", "model")
    assert summary["channels"] == list("ABC")
    assert "slow (5 Hz)" in summary["assumptions"][0]
    run("clean", "model", f"x.{source}", "--remove", 2, "--out", f"y.{target}")

    before, after = (peer(name, exclude=["slow"]) for name in (f"x.{source}", f"y.{target}"))
    expected = without(before.get_data(list("ABC")).T * 1e6, "model", [1])
    step = np.ptp(expected, axis=0).max() / (2**16 if target == "edf" else 2**24)
    assert_allclose(after.get_data(list("ABC")).T * 1e6, expected, 0, 0.51 * step)
    assert_array_equal(after.get_data("Status")[0] % 65536, triggers % 65536)
    assert (after.ch_names, after.info["meas_date"]) == (before.ch_names, before.info["meas_date"])
    assert list(after.annotations.description) == ["\xfcber"] * 9
    assert_array_equal(after.annotations.onset, before.annotations.onset)
    assert_allclose(read(f"y.{target}", "--rate", 5), read(f"x.{source}", "--rate", 5), 0, 1e-3)
    assert run("info", f"y.{target}")["channels"][0]["unit"] == "uV"


def test_gaps_stay_breaks_of_known_length():
    onsets = [0, 1, 2, 3, 4, 60, 61, 62, 63, 64]
    lists = [b"+%d\x14\x14\0" % onset + b"+61.5\x14late\x14" * (onset == 61) for onset in onsets]
    stepped = eeg()
    stepped[0] |= {"label": "Cz", "values": np.repeat([0, 9000], 500)}
    write_edf("x.edf", [*stepped, notes(*lists)], 10, variant="EDF+D")
    about = run("info", "x.edf")
    assert (about["stretches"], about["annotations"][0]["onset"]) == (2, 6.5)
    assert not read("x.edf", "--highpass", 1)[:, 0].any()
    run("convert", "x.edf", "--out", "y.bdf")
    assert Path("y.bdf").read_bytes()[192:197] == b"BDF+C"
    marks = [(mark["onset"], mark["description"]) for mark in peer("y.bdf").annotations]
    assert marks == [(5, "boundary"), (5, "gap of 55 s"), (6.5, "late")]


def test_gaps_and_boundaries_both_break_time():
    onsets = [0, 1, 2, 3, 4, 60, 61, 62, 63, 64]
    lists = [b"+%d\x14\x14\0" % onset + b"+2\x14boundary\x14" * (onset == 2) for onset in onsets]
    write_edf("x.edf", [*eeg(), notes(*lists)], 10, variant="EDF+D")
    assert run("info", "x.edf")["stretches"] == 3
    for name in ("y.edf", "y.set"):
        run("convert", "x.edf", "--out", name)
        assert run("info", name)["stretches"] == 3


@pytest.mark.parametrize(
    ("samples", "rate"), [(1000, 250), (1009, 256), (777, 1000 / 3), (90, 0.5)]
)
@pytest.mark.parametrize("scale", [1e-13, 1, 1e9])
def test_any_samples_become_an_edf_that_mne_reads(samples, rate, scale):
    x = (mixture(samples)[0] + 3) * scale
    np.save("x.npy", x)
    run("convert", "x.npy", "--rate", rate, "--out", "y.edf")
    raw = peer("y.edf")
    assert raw.info["sfreq"] == pytest.approx(rate, rel=1e-12)
    assert_allclose(raw.get_data().T[:samples], x, 0, np.ptp(x) / 65536)
    assert (raw.n_times > samples) == ("BAD_ACQ_SKIP" in raw.annotations.description)


def test_sixteen_bits_add_no_component():
    dependent = {"label": "D", "values": np.round(INTEGERS @ [0.3, 0.4, -0.2])}
    write_edf("x.edf", [*eeg(), dependent], 10)
    assert run("ica", "x.edf", "--out", "a")["rank"] == 3
    assert run("ica", "x.edf", "--highpass", 2, "--out", "b")["rank"] == 3


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"count": 99999999}, "promises 99999999 records"),
        ({"signals": 9999}, "cut short"),
        ({"signals": "many"}, "no number"),
        ({"version": "RIFF"}, "not an EDF"),
    ],
)
def test_a_wrong_header_is_named(fault, words):
    write_edf("x.edf", eeg(), 10, **fault)
    assert words in refusal("info", "x.edf")


@pytest.mark.parametrize("kind", ["edf", "set", "mat"])
def test_a_part_keeps_its_breaks_annotations_and_triggers(kind):
    lists = [
        b"+%d\x14\x14\0" % (r + 50 * (r > 4)) + b"+3\x14ge\xf6ffnet\x14" * (r == 3)
        for r in range(10)
    ]
    status = {"label": "Status", "values": np.arange(1000) % 5, "low": -32768, "high": 32767}
    write_edf("x.edf", [*eeg(), status, notes(*lists)], 10, variant="EDF+D")
    run("convert", "x.edf", "--from", 2, "--exclude", "B", "--highpass", 1, "--out", f"y.{kind}")
    about = run("info", f"y.{kind}")
    marks = [(mark["onset"], mark["text"]) for mark in about["annotations"]]
    gaps = [(3, "gap of 50 s")] * (kind == "edf")
    assert (about["stretches"], marks) == (2, [(1, "ge\xf6ffnet"), (3, "boundary"), *gaps])
    assert_array_equal(read(f"y.{kind}")[:, 2], np.arange(800) % 5)
    assert kind != "edf" or str(peer("y.edf").info["meas_date"]).startswith("2002-03-02 14:30:02")
