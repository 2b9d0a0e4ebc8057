from pathlib import Path

import h5py
import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat

from support import mixture, read, refusal, run, shared, without

X = mixture(600)[0]


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("tensors/csi_nexmon_4366c0.mat", "csi_buff"),
        ("edf/mne_test_bdf_eeglab.mat", "data"),
        ("edf/mne_test_edf_eeglab.mat", "data"),
    ],
)
def test_real_matrices_read_as_in_scipy(name, variable):
    assert_array_equal(read(shared(name)), loadmat(shared(name))[variable])


def test_a_real_tensor_reads_as_in_scipy():
    run("decompose", "hosvd", shared("tensors/claus.mat"), "--out", "t")
    parts = [np.load(f"t/{name}.npy") for name in ("core", "factor1", "factor2", "factor3")]
    rebuilt = np.einsum("abc,ia,jb,kc->ijk", *parts, optimize=True)
    assert_allclose(rebuilt, loadmat(shared("tensors/claus.mat"))["X"], 0, 1e-9)


def test_an_object_gets_advice():
    assert "double(X)" in refusal("info", shared("tensors/aminoacids_ttb.mat"))


@pytest.mark.parametrize("kind", ["i2", "u1", "i8", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
def test_each_type_and_version_is_read_and_written(kind, options):
    x = (np.abs(X * 9) + (1j * X if kind[0] == "c" else 0)).astype(kind)
    savemat("x.mat", {"x": x}, **options)
    assert_array_equal(read("x.mat"), x)
    run("convert", "x.mat", "--out", "y.mat")
    assert_array_equal(loadmat("y.mat")["x"], x)


def test_version_7_3_is_read():
    with h5py.File("x.mat", "w", userblock_size=512) as file:
        file.create_dataset("x", data=X.T).attrs["MATLAB_class"] = np.array(b"double", "S7")
    with open("x.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_array_equal(read("x.mat"), X)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_path_leads_into_structs_and_cleaning_keeps_the_rest(compressed):
    labels = np.array(["Fz", "\xb5", "Pz", "Oz"], object)
    runs = np.array([{"eeg": X[::-1], "fs": 5}, {"eeg": X.T, "fs": 200, "labels": labels}], object)
    savemat("x.mat", {"study": {"runs": runs}, "remark": "kept"}, do_compression=compressed)
    assert "study.runs{1}.eeg (600 x 4), study.runs{2}.eeg" in refusal("info", "x.mat")
    assert "no numeric array study.ru" in refusal("info", "x.mat", "--variable", "study.ru")
    choice = ("--variable", "study.runs{2}.eeg")
    summary = run("ica", "x.mat", *choice, "--out", "model")
    assert (summary["channels"], summary["rate"]) == (list(labels), 200)
    run("clean", "model", "x.mat", *choice, "--remove", 1, "--out", "y.mat")
    after = loadmat("y.mat", simplify_cells=True)
    assert_allclose(after["study"]["runs"][1]["eeg"].T, without(X, "model", [0]), 0, 1e-12)
    assert_array_equal(after["study"]["runs"][0]["eeg"], X[::-1])
    assert (after["remark"], list(after["study"]["runs"][1]["labels"])) == ("kept", list(labels))


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
def test_a_file_that_is_cut_short_is_refused(options):
    savemat("x.mat", {"x": X}, **options)
    Path("x.mat").write_bytes(Path("x.mat").read_bytes()[:-1000])
    assert "cut short" in refusal("info", "x.mat")


def test_a_shape_larger_than_its_data_is_refused():
    savemat("x.mat", {"x": X})
    whole = Path("x.mat").read_bytes()
    for rows in (601, 2**30):
        Path("x.mat").write_bytes(whole[:160] + np.int32(rows).tobytes() + whole[164:])
        assert "x.mat" in refusal("info", "x.mat")


def test_an_eeglab_set_is_read_and_cleaned_for_mne():
    path = shared("eeg/eeglab_data.set")
    before = mne.io.read_raw_eeglab(path)
    assert_allclose(read(path), before.get_data().T * 1e6, 1e-12)
    run("ica", path, "--to", 60, "--method", "jade", "--exclude", "EOG1,EOG2", "--out", "model")
    run("clean", "model", path, "--remove", 1, "--out", "y.set")
    after = mne.io.read_raw_eeglab("y.set")
    used = [name for name in before.ch_names if "EOG" not in name]
    expected = without(before.get_data(used).T * 1e6, "model", [0])
    assert_allclose(after.get_data(used).T * 1e6, expected, 0, 1e-3)
    assert_array_equal(after.get_data(["EOG1", "EOG2"]), before.get_data(["EOG1", "EOG2"]))
    assert_array_equal(after.annotations.onset, before.annotations.onset)
    assert_array_equal(after.info["chs"][3]["loc"], before.info["chs"][3]["loc"])


@pytest.mark.parametrize(
    ("source", "target"), [("eeg/eeglab_data.set", "y.edf"), ("eeg/S001R03.edf", "y.set")]
)
def test_annotations_cross_between_formats(source, target):
    run("convert", shared(source), "--out", target)
    before, after = mne.io.read_raw(shared(source)), mne.io.read_raw(target)
    assert (after.ch_names, after.info["sfreq"]) == (before.ch_names, before.info["sfreq"])
    assert_allclose(after.get_data(), before.get_data(), 0, 1e-8)
    assert list(after.annotations.description) == list(before.annotations.description)
    assert_allclose(after.annotations.onset, before.annotations.onset, 0, 1e-5)


def test_epochs_are_kept_apart():
    x = (X + np.repeat(np.arange(6) * 50, 100)[:, None]).astype("f4")
    fields = {"nbchan": 4, "pnts": 100, "trials": 6, "srate": 100.0, "xmin": -0.5}
    savemat("x.set", fields | {"data": "old name.fdt"}, appendmat=False)
    assert "old name.fdt: No such file" in refusal("info", "x.set")
    x[:-1].tofile("x.fdt")
    assert "cut short" in refusal("info", "x.set")
    x.tofile("x.fdt")
    assert_array_equal(read("x.set"), x)
    assert np.abs(read("x.set", "--highpass", 2)).max() < 20
    run("convert", "x.set", "--out", "y.set")
    assert_array_equal(loadmat("y.set", appendmat=False)["data"], x.reshape(6, 100, 4).T)
    assert run("decompose", "hosvd", "y.set", "--out", "t")["shape"] == [6, 100, 4]
    run("convert", "x.set", "--exclude", 1, "--from", 2, "--out", "z.set")
    part = loadmat("z.set", appendmat=False, squeeze_me=True)
    assert (part["xmin"], part["trials"], part["nbchan"]) == (-0.5, 4, 3)


def test_a_part_of_a_set_keeps_its_electrodes_and_a_new_rate_its_events():
    path = shared("eeg/eeglab_data.set")
    before = mne.io.read_raw_eeglab(path)
    run("convert", path, "--exclude", "FPz", "--rate", 256, "--to", 30, "--out", "y.set")
    after = mne.io.read_raw_eeglab("y.set")
    assert (after.info["sfreq"], after.ch_names) == (256, before.ch_names[1:])
    assert_allclose(after.info["chs"][3]["loc"], before.info["chs"][4]["loc"])
    onsets = before.annotations.onset / 2
    assert_allclose(after.annotations.onset, onsets[onsets < 30], 0, 1e-5)


def test_labels_may_be_a_matrix_of_characters_and_a_rate_is_written():
    savemat("x.mat", {"x": X, "labels": ["Fp1", "Fp2", "Cz", "O"], "fs": 100})
    run("convert", "x.mat", "--rate", 200, "--out", "y.mat")
    about = run("info", "y.mat")
    assert ([channel["name"] for channel in about["channels"]], about["rate"]) == (
        ["Fp1", "Fp2", "Cz", "O"],
        200,
    )
