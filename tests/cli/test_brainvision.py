import shutil
from pathlib import Path

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, read, refusal, run, shared, without

SAMPLES = np.round(mixture(1000, 4)[0] * 500)
VOLTS = {"V": 1, "mV": 1e-3, "uV": 1e-6, "nV": 1e-9, "uS": 1e-6, "µS": 1e-6}
CHANNELS = "Ch1=Fz,Cz,0.5,µV\nCh2=a\\1b,,0.1,mV\nCh3=Bröt,,,\nCh4=T7,,2\n"
PLACES = "[Coordinates]\nCh1=1,45,90\nCh2=1,60,-51\nCh3=1,-92,-72\nCh4=1,-90,0\n"
MARKERS = [
    "New Segment,,1,1,0,20131113161403794232",
    "Stimulus,S\\1 1,11,1,2",
    "Bad Interval,,101,50,0",
    "New Segment,,501,1,0,20131113171403794232",
]
TYPES = {"INT_16": "<i2", "INT_32": "<i4", "IEEE_FLOAT_32": "<f4", "UINT_16": "<u2"}


def write(x=SAMPLES, markers=MARKERS, more="", kind="INT_16", encoding="utf-8", **changes):
    common = {
        "Codepage": "UTF-8",
        "DataFile": "x.eeg",
        "MarkerFile": "x.vmrk",
        "DataFormat": "BINARY",
        "DataOrientation": "MULTIPLEXED",
        "NumberOfChannels": 4,
        "DataPoints": len(x),
        "SamplingInterval": 4000,
    } | changes
    lines = "".join(f"{key}={value}\n" for key, value in common.items() if value is not None)
    Path("x.vhdr").write_text(
        f"Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\n{lines}"
        f"[Channel Infos]\n; a remark\n{CHANNELS}[Binary Infos]\nBinaryFormat={kind}\n{more}",
        encoding,
    )
    Path("x.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n"
        + "".join(f"Mk{i + 1}={marker}\n" for i, marker in enumerate(markers))
    )
    stored = x.T if common["DataOrientation"] == "VECTORIZED" else x
    stored.astype(TYPES.get(kind, "<i2")).tofile("x.eeg")


def peer(path):
    return mne.io.read_raw(path, preload=True, verbose="error")


def places(raw):
    return np.array([channel["loc"][:3] for channel in raw.info["chs"]])


def assert_read_as_in_mne(path):
    about, raw = run("info", path), peer(path)
    volts = [VOLTS.get(channel["unit"], 1) for channel in about["channels"]]
    assert [channel["name"] for channel in about["channels"]] == raw.ch_names
    assert about["rate"] == raw.info["sfreq"]
    assert_allclose(read(path) * volts, raw.get_data().T, 2e-7)
    marks = sorted((mark["onset"], mark["duration"], mark["text"]) for mark in about["annotations"])
    assert [mark[2] for mark in marks] == list(raw.annotations.description)
    assert_allclose([mark[0] for mark in marks], raw.annotations.onset, atol=1e-9)
    assert_allclose([mark[1] for mark in marks], raw.annotations.duration, atol=1e-9)


def assert_same_in_mne(path, other):
    ours, theirs = peer(path), peer(other)
    assert (ours.ch_names, ours.info["sfreq"]) == (theirs.ch_names, theirs.info["sfreq"])
    assert ours.get_channel_types() == theirs.get_channel_types()
    assert ours.info["meas_date"] == theirs.info["meas_date"]
    assert ours.info["highpass"] == theirs.info["highpass"]
    assert ours.annotations == theirs.annotations
    assert_allclose(ours.get_data(), theirs.get_data(), 3e-7)
    assert_allclose(places(ours), places(theirs), atol=1e-8)


@pytest.mark.parametrize("name", ["test", "test_units", "test_old_layout_latin1_software_filter"])
def test_real_files_read_as_in_mne_and_their_copies_open_there(name):
    path = shared(f"brainvision/{name}.vhdr")
    assert_read_as_in_mne(path)
    run("convert", path, "--out", "copy.vhdr")
    assert_same_in_mne("copy.vhdr", path)


@pytest.mark.parametrize("orientation", ["MULTIPLEXED", "VECTORIZED"])
@pytest.mark.parametrize("kind", ["INT_16", "INT_32", "IEEE_FLOAT_32"])
def test_every_layout_beyond_one_block(kind, orientation):
    x = np.random.default_rng(0).integers(-30_000, 30_000, (140_000, 4))
    write(x, kind=kind, more=PLACES, DataOrientation=orientation)
    assert_read_as_in_mne("x.vhdr")


def test_unsigned_and_big_endian_integers():
    x = SAMPLES + 32768
    write(x.astype("u2").byteswap(), kind="UINT_16", more="UseBigEndianOrder=YES\n")
    assert_allclose(read("x.vhdr"), x * [0.5, 0.1, 1, 2])


def test_a_copy_keeps_the_integers_markers_references_and_coordinates():
    write(more=PLACES)
    assert run("convert", "x.vhdr", "--out", "y.vhdr")["assumptions"] == []
    assert_same_in_mne("y.vhdr", "x.vhdr")
    assert Path("y.eeg").read_bytes() == Path("x.eeg").read_bytes()
    assert [line[4:] for line in Path("y.vmrk").read_text().split("\n") if "Mk" in line] == MARKERS
    assert "Ch1=Fz,Cz,0.5,µV" in Path("y.vhdr").read_text()


def test_a_part_renumbers_its_markers_and_names_what_is_lost():
    write(more=PLACES + "[Comment]\nabout four channels\n")
    said = run("convert", "x.vhdr", "--exclude", "Fz", "--from", 0.02, "--out", "y.vhdr")
    assert "comments" in str(said["assumptions"])
    assert "date" in str(said["assumptions"])
    assert "Stimulus,S\\1 1,6,1,1" in Path("y.vmrk").read_text()
    assert_allclose(peer("y.vhdr").get_data(), peer("x.vhdr").get_data()[1:, 5:])
    said = str(run("convert", "x.vhdr", "--out", "y.edf")["assumptions"])
    assert all(word in said for word in ("positions", "references", "comments"))


def test_segments_are_breaks_and_bad_intervals_are_left_out_as_in_mne():
    write()
    assert run("info", "x.vhdr")["stretches"] == 2
    (span,) = run("ica", "x.vhdr", "--method", "jade", "--out", "model")["left_out"]
    bad = np.isnan(peer("x.vhdr").get_data(reject_by_annotation="NaN")[0]).nonzero()[0]
    assert (span["first"], span["last"]) == (bad[0] + 1, bad[-1] + 1)
    run("clean", "model", "x.vhdr", "--remove", 1, "--out", "clean.vhdr")
    expected = without(SAMPLES * [0.5, 0.1, 1, 2], "model", [0]) * [1e-6, 1e-3, 1e-6, 1e-6]
    assert_allclose(peer("clean.vhdr").get_data().T, expected, 2e-7)
    assert peer("clean.vhdr").annotations == peer("x.vhdr").annotations


def test_another_format_opens_in_mne():
    path = shared("eeg/S001R03.edf")
    run("convert", path, "--out", "y.vhdr")
    ours, theirs = peer("y.vhdr"), peer(path)
    assert_allclose(ours.get_data(), theirs.get_data(), 2e-7)
    assert list(ours.annotations.description) == [
        f"Comment/{text}" for text in theirs.annotations.description
    ]
    assert_allclose(ours.annotations.onset, theirs.annotations.onset, atol=0.5 / 160)


@pytest.mark.parametrize("codepage", ["ANSI", None])
def test_text_follows_the_codepage(codepage):
    write(Codepage=codepage, encoding="cp1252")
    assert_read_as_in_mne("x.vhdr")
    write(encoding="cp1252")
    assert "Ch1 is not text in its Codepage, UTF-8" in refusal("info", "x.vhdr")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"DataPoints": 1001}, "1001 samples of 4 channels, but x.eeg has 8000 bytes"),
        ({"DataPoints": 999}, "999 samples of 4 channels, but x.eeg has 8000 bytes"),
        ({"DataPoints": None, "x": SAMPLES.ravel()[1:]}, "x.eeg has 7998 bytes"),
        ({"DataFile": "lost.dat"}, "lost.dat: No such file"),
        ({"MarkerFile": "x.vhdr"}, "Marker File"),
        ({"NumberOfChannels": 5}, "lack Ch5"),
        ({"NumberOfChannels": 3}, "lists Ch4"),
        ({"SamplingInterval": 0}, "SamplingInterval"),
        ({"DataFormat": "ASCII"}, "DataFormat"),
        ({"DataType": "FREQUENCYDOMAIN"}, "DataType"),
        ({"Codepage": "KOI8"}, "Codepage"),
        ({"kind": "INT_8"}, "BinaryFormat"),
        ({"markers": ["Stimulus,S1,soon,1,0"]}, "x.vmrk: the position of Mk1"),
    ],
)
def test_faults_are_named(changes, cause):
    write(**changes)
    assert cause in refusal("info", "x.vhdr")


def test_companions_may_be_renamed_but_not_missing():
    write(DataFile="old.eeg", MarkerFile="$b.vmrk")
    assert "old.eeg" in run("info", "x.vhdr")["assumptions"][0]
    assert ".vhdr" in refusal("info", "x.eeg")
    Path("x.vmrk").unlink()
    assert "x.vmrk: No such file" in refusal("info", "x.vhdr")


@pytest.mark.parametrize("extension", ["vhdr", "vmrk", "eeg"])
def test_each_of_the_three_outputs_is_protected(extension):
    write()
    Path(f"y.{extension}").write_text("mine")
    assert f"y.{extension} exists" in refusal("convert", "x.vhdr", "--out", "y.vhdr")
    assert Path(f"y.{extension}").read_text() == "mine"
    run("convert", "x.vhdr", "--out", "y.vhdr", "--force")
    assert_array_equal(read("y.vhdr"), read("x.vhdr"))
    shutil.move("x.vhdr", "z.vhdr")
    assert "replace the input" in refusal("convert", "z.vhdr", "--out", "x.vhdr", "--force")
