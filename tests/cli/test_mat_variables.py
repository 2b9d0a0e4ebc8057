"""What stands beside the samples in a MAT file, and files that are not as their headers say."""

import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io.matlab
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import loadmat, savemat

import mat_files as mat
from mat_files import HANDLE, cell, records, save73
from support import attempt, mixture, read, refusal, run, without

X = mixture(600)[0]
OTHERS = {
    "count": np.int16([[1, -2, 3]]),
    "big": np.uint64([[2**63 + 1]]),
    "flags": np.array([[True, False]]),
    "z": np.array([[1 + 2j, 3j]]),
    "remark": "5 \xb5V \u8111 \U0001f9e0?",
    "nothing": np.zeros((0, 3)),
    "links": sparse.csc_matrix(np.eye(3) * [1, 0, 2.5]),
    "mixed": cell("a", 2.0, cell("\xe9")),
    "about": {"z": 1.0, "a": {"deep": np.float32([[2]])}},
    "events": records(kind=["go", 7.0], when=[1.0, 2.0]),
}


def notes(*words):
    return " ".join(run(*words)["assumptions"])


def compressed(variable):
    packed = zlib.compress(variable)
    return struct.pack("<II", 15, len(packed)) + packed


def assert_same(found, expected):
    if sparse.issparse(expected):
        found, expected = found.toarray(), expected.toarray()
    if expected is None or expected.size == 0:
        assert found is None or found.size == 0
        return
    assert (found.shape, found.dtype.names) == (expected.shape, expected.dtype.names)
    if expected.dtype.names:
        for name in expected.dtype.names:
            assert_same(found[name], expected[name])
    elif expected.dtype == object:
        for pair in zip(found.flat, expected.flat, strict=True):
            assert_same(*pair)
    else:
        assert found.dtype.newbyteorder("=") == expected.dtype.newbyteorder("=")
        assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "save",
    [
        savemat,
        lambda path, variables: savemat(path, variables, do_compression=True),
        save73,
        lambda path, variables: save73(path, variables, str),
    ],
)
def test_variables_of_every_kind_survive_cleaning(save):
    save("x.mat", {"eeg": X, "fs": 100.0} | OTHERS)
    savemat("others.mat", OTHERS)
    assert run("ica", "x.mat", "--method", "jade", "--out", "model")["rate"] == 100
    run("clean", "model", "x.mat", "--remove", 1, "--out", "y.mat")
    after, expected = loadmat("y.mat"), loadmat("others.mat")
    assert_allclose(after["eeg"], without(X, "model", [0]), 0, 1e-12)
    for name in OTHERS:
        assert_same(after[name], expected[name])
    assert ("flags", (1, 2), "logical") in scipy.io.whosmat("y.mat")
    assert "other variables (" in notes("convert", "x.mat", "--out", "y.csv")


@pytest.mark.filterwarnings("ignore")
def test_files_that_matlab_wrote_are_carried_over():
    folder = Path(scipy.io.matlab.__file__).parent / "tests" / "data"
    paths = [p for p in folder.glob("test*_[5-8].*.mat") if p.read_bytes()[124:128] == b"\0\1IM"]
    paths = [p for p in paths if "func" not in p.name and "object" not in p.name]
    if not paths:
        pytest.skip("scipy came without its test files")
    for path in paths:
        Path("x.mat").write_bytes(path.read_bytes() + mat.plain("eeg", X))
        run("convert", "x.mat", "--variable", "eeg", "--out", "y.mat", "--force")
        before, after = loadmat(path, mat_dtype=True), loadmat("y.mat", mat_dtype=True)
        for name in before:
            if not name.startswith("__"):
                assert_same(after[name], before[name])


@pytest.mark.parametrize("pack", [bytes, compressed])
def test_objects_are_named_and_the_rest_stays(pack):
    about = mat.structure(
        "about",
        run=mat.plain("x", 3.0),
        started=mat.datetime(),
        f=mat.handle(),
        gain=mat.plain("x", 24.0),
    )
    rest = [mat.plain("eeg", X), mat.datetime("day"), mat.plain("fs", 100.0)]
    mat.save5("x.mat", map(pack, [mat.handle("filter"), about, *rest]))
    assert run("info", "x.mat")["rate"] == 100
    assert "filter, about.started, about.f, day" in notes("convert", "x.mat", "--out", "y.mat")
    after = loadmat("y.mat", simplify_cells=True)
    assert (after["about"]["run"], after["about"]["gain"], after["fs"]) == (3, 24, 100)
    assert_array_equal(after["eeg"], X)


def test_a_function_handle_in_version_7_3_hides_nothing():
    save73("x.mat", {"eeg": X, "filter": HANDLE, "fs": 100.0, "s": {"f": HANDLE, "gain": 24.0}})
    assert "filter, s.f" in notes("convert", "x.mat", "--out", "y.mat")
    after = loadmat("y.mat", simplify_cells=True)
    assert (after["fs"], after["s"]["gain"], run("info", "x.mat")["rate"]) == (100, 24, 100)


def test_an_array_of_strings_from_hdf5storage_names_the_channels():
    save73("x.mat", {"eeg": X, "labels": "Fp1Cz\0Pz\0O\0\0"})
    with h5py.File("x.mat", "r+") as file:
        file["labels"].attrs["Python.Shape"] = np.uint64([4])
    assert run("convert", "x.mat", "--out", "y.csv")["channels"] == ["Fp1", "Cz", "Pz", "O"]


def test_version_4_keeps_its_text_and_sparse_matrices():
    links = sparse.csr_matrix([[0, 2, 0, 1j], [3, 4, 0, 0]])
    savemat("x.mat", {"eeg": X, "names": ["ab", "\xb5V"], "links": links}, format="4")
    run("convert", "x.mat", "--out", "y.mat")
    after = loadmat("y.mat")
    assert list(after["names"]) == ["ab", "\xb5V"]
    assert_same(after["links"], links)


def test_the_other_byte_order_is_read():
    entries = X.T.astype(">f8").tobytes()
    Path("x.mat").write_bytes(struct.pack(">5i", 1000, 600, 4, 0, 2) + b"x\0" + entries)
    assert_array_equal(read("x.mat"), X)
    tags = struct.pack(">10I", 14, 48 + len(entries), 6, 8, 6, 0, 5, 8, 600, 4)
    tags += struct.pack(">HH4sII", 1, 1, b"x", 9, len(entries))
    Path("x.mat").write_bytes(b"MATLAB 5.0".ljust(124) + b"\1\0MI" + tags + entries)
    assert_array_equal(read("x.mat"), X)


def test_what_has_an_entry_for_each_sample_follows_a_time_range():
    t, onsets = 12 + np.arange(600) / 100, [[50, 350]]
    state = np.int8(np.arange(600) % 7)[:, None]
    savemat("x.mat", {"eeg": X, "t": t, "aux": {"state": state}, "onsets": onsets, "gain": 2})
    said = notes("convert", "x.mat", "--from", 1, "--to", 3, "--out", "y.mat")
    assert "samples: t, aux.state" in said
    assert "input's: onsets" in said
    after = loadmat("y.mat")
    assert_array_equal(after["eeg"], X[100:300])
    assert_array_equal(after["t"], t[None, 100:300])
    assert_same(after["aux"]["state"][0, 0], state[100:300])
    assert_array_equal(after["onsets"], onsets)


def test_a_gap_in_the_times_is_a_break():
    late = np.arange(600) >= 250
    savemat("x.mat", {"eeg": X + 1000 * late[:, None], "time": np.arange(600) / 100 + 5 * late})
    assert np.abs(read("x.mat", "--highpass", 2)).max() < 50


@pytest.mark.parametrize("form", [list, lambda names: cell(*names)])
def test_some_channels_keep_their_labels_and_the_other_variables(form):
    names = ["Fz", "\xb5 1", "\U0001f9e0", "Oz"]
    savemat("x.mat", {"s": {"eeg": X.T, "labels": form(names), "gains": [1, 2, 3, 4]}, "id": 5})
    assert "channels: gains" in notes(
        "convert", "x.mat", "--exclude", "Fz", "--rate", 50, "--out", "y.mat"
    )
    after = loadmat("y.mat", simplify_cells=True)
    assert [name.strip() for name in after["s"]["labels"]] == names[1:]
    assert (after["id"], after["s"]["rate"]) == (5, 50)
    assert_array_equal(after["s"]["eeg"], X.T[1:])


def test_no_character_is_replaced_in_silence():
    names = ["\U0001f9e0", "\xb5", "\u8111", "a?"]
    np.savetxt("x.csv", X, delimiter=",", header=",".join(names), comments="", encoding="utf-8")
    run("convert", "x.csv", "--out", "y.mat")
    assert list(loadmat("y.mat", simplify_cells=True)["labels"]) == names
    savemat("x.mat", {"x": X, "labels": cell("one", "tw#o", "three", "four")})
    Path("x.mat").write_bytes(Path("x.mat").read_bytes().replace(b"tw#o", b"tw\xb5o"))
    assert "not valid UTF-8" in notes("convert", "x.mat", "--out", "z.mat")
    assert b"tw\xb5o" in Path("z.mat").read_bytes()


@pytest.mark.parametrize("pack", [bytes, compressed])
@pytest.mark.parametrize("rows", [599, 601])
def test_a_shape_that_does_not_fit_its_entries_is_refused(pack, rows):
    whole = mat.plain("x", X)
    mat.save5("x.mat", [pack(whole[:32] + struct.pack("<i", rows) + whole[36:])])
    assert f"{rows} x 4 holds 2400 entries" in refusal("info", "x.mat")


@pytest.mark.parametrize(
    ("path", "save"),
    [
        ("x.mat", savemat),
        ("x.mat", lambda path, variables: savemat(path, variables, format="4")),
        ("x.mat", lambda path, variables: savemat(path, variables, do_compression=True)),
        ("x.mat", save73),
        ("x.npy", lambda path, variables: np.save(path, variables["x"])),
    ],
)
def test_a_shorter_or_longer_file_is_not_taken_for_whole(path, save):
    save(path, {"x": X, "y": 1.0})
    whole = Path(path).read_bytes()
    assert "left out" not in notes("info", path)
    for missing in (1, 9, 2000):
        Path(path).write_bytes(whole[:-missing])
        result = attempt("info", path, "--json")
        assert "cut short" in result.stderr or "left out" in result.stdout
    Path(path).write_bytes(whole + X[:5].tobytes())
    assert "160 bytes" in notes("info", path)


def test_a_name_that_serves_something_else_hides_nothing():
    names = cell("F3", "Fz", "C3", "Cz")
    for others in (
        {"labels": np.arange(600) % 2, "channels": names, "rate": "high", "fs": 100},
        {"labels": cell(*"ab" * 300), "ch_names": names, "t": 5, "time": np.arange(600) / 100},
    ):
        savemat("x.mat", {"x": X} | others)
        part = ("--from", 1, "--channels", "Fz,Cz", "--force")
        assert "labels" in notes("convert", "x.mat", *part, "--out", "y.csv")
        run("convert", "x.mat", *part, "--out", "y.mat")
        written = loadmat("y.mat")
        assert_array_equal(written["x"], X[100:, 1::2])
        assert written["labels"].size == 500


@pytest.mark.parametrize("kind", ["<f8", ">f8"])
def test_a_plain_file_from_h5py_is_read(kind):
    with h5py.File("x.mat", "w") as file:
        file["x"], file["fs"] = X.astype(kind), 100
    assert run("info", "x.mat")["rate"] == 100
    assert_array_equal(read("x.mat"), X.T)
