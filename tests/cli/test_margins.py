"""What stands around a table's numbers: headings, labels, axes, and the encoding of them all."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, read, refusal, run

X = np.round(mixture(40)[0], 3)
DOWN, ACROSS = 300 + 5 * np.arange(24), 240 + 10 * np.arange(9)
SPECTRA = np.round(np.outer(np.sin(DOWN / 17), np.cos(ACROSS / 13)) + 2, 5)


def write(rows, encoding="utf-8", separator=","):
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    Path("x.csv").write_text(text.replace(".", "," if separator == ";" else "."), encoding)


def decomposed(matrix, *options, path="x.csv"):
    summary = run("decompose", "hosvd", path, *options, "--out", "d", "--force")
    assert summary["shape"] == list(np.shape(matrix))
    expected = np.linalg.svd(matrix, compute_uv=False)
    assert_allclose(np.load("d/singular_values1.npy"), expected, atol=1e-9)
    return [axis and axis["values"] for axis in summary["axes"]]


def test_a_matrix_drops_nothing_for_its_name():
    names = ["time_on_task", "effort", "Event", "score"]
    matrix = np.c_[X[:, :3], np.arange(40) // 20]
    write([names, *matrix])
    assert decomposed(matrix) == [None, names]
    assert decomposed(matrix[:, [0, 3]], "--exclude", "effort,3")[1] == ["time_on_task", "score"]
    np.save("x.npy", matrix)
    decomposed(matrix[:, 2:], "--exclude", "1-2", path="x.npy")
    np.save("x.npy", matrix.reshape(4, 5, 8))
    assert "4 x 5 x 8" in refusal("decompose", "hosvd", "x.npy", "--exclude", 1, "--out", "e")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("corner", ["", "0", "nm", "Em/Ex"])
def test_numeric_axes_are_kept_apart(corner, separator):
    rows = [[corner, *ACROSS], *([d, *row] for d, row in zip(DOWN, SPECTRA, strict=True))]
    write(rows, separator=separator)
    assert decomposed(SPECTRA) == [list(DOWN), list(ACROSS)]
    summary = run("decompose", "cp", "x.csv", "--rank", 2, "--out", "cp")
    assert (summary["shape"], summary["relative_error"] < 1e-5) == ([24, 9], True)


def test_labels_are_kept_apart():
    labels = [f"<sample> {i}x" for i in range(1500)]
    matrix = np.round(mixture(1500)[0], 3)
    write([["id", *"abcd"], *([label, *row] for label, row in zip(labels, matrix, strict=True))])
    assert decomposed(matrix) == [labels, list("abcd")]


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, 2, 3, 4], [3, 0, 1, 1], [2, 0, 6, 9], [5, 0, 9, 7]],
        np.arange(16).reshape(4, 4),
        np.arange(120).reshape(40, 3),
        np.c_[np.arange(8), X[:8]],
    ],
)
def test_entries_in_order_stay_entries(matrix):
    write(matrix)
    decomposed(matrix)


@pytest.mark.parametrize("first", ["x-7.52,22.48,23.2,27.79", "oops,2.48,-3.2,7.79"])
def test_a_damaged_first_row_is_no_header(first):
    write([[first], *X])
    assert "line 1, column 1" in refusal("ica", "x.csv", "--out", "model")


def test_names_make_columns_the_channels_even_if_they_are_many():
    wide = np.round(mixture(6, 12)[0], 3)
    write([[f"{side}{n}" for side in "FCP" for n in range(4)], *wide])
    assert run("info", "x.csv")["samples"] == 6
    assert_array_equal(read("x.csv"), wide)
    write([[f"V{n + 1}" for n in range(12)], *wide])  # as R counts any columns
    assert run("info", "x.csv")["samples"] == 12


@pytest.mark.parametrize("heading", ["{} (µV)", "{}[µV]", "{} [µV]", "{}(µV)"])
def test_a_heading_is_split_into_name_and_unit(heading):
    write([[heading.format(name) for name in ("Fp1", "Fp2")] + ["left (A)", "x[0]"], *X])
    found = [(channel["name"], channel["unit"]) for channel in run("info", "x.csv")["channels"]]
    assert found == [("Fp1", "µV"), ("Fp2", "µV"), ("left (A)", ""), ("x[0]", "")]
    assert_array_equal(read("x.csv", "--channels", heading.format("Fp2")), X[:, [1]])


@pytest.mark.parametrize(("encoding", "line"), [("windows-1252", 2), ("utf-16", 1)])
def test_other_encodings_are_named_by_the_user(encoding, line):
    write([["# a trial"], [f"{name} [µV]" for name in "abcd"], *X], encoding)
    message = refusal("ica", "x.csv", "--out", "model")
    assert f"line {line} " in message
    assert "--encoding" in message
    run("ica", "x.csv", "--encoding", encoding, "--out", "model")
    run("clean", "model", "x.csv", "--encoding", encoding, "--remove", 1, "--out", "y.csv")
    assert Path("y.csv").read_text().splitlines()[1] == "a [µV],b [µV],c [µV],d [µV]"
    assert "unknown" in refusal("info", "x.csv", "--encoding", "no-such")
    assert "another --encoding" in refusal("info", "x.csv", "--encoding", "ascii")


def test_a_stray_byte_is_found_anywhere():
    write([[*row, "ok"] for row in X] + [[*X[0], "caf\xe9"]], "latin-1")
    assert "line 41 is not UTF-8" in refusal("info", "x.csv")


@pytest.mark.parametrize(
    ("line", "rate"),
    [
        ("# Sampling frequency (Hz): 512.5", 512.5),
        ("fs=2 kHz", 2000),
        ("% sample_rate,128", 128),
        ("# heart rate 60, offs 3", None),
    ],
)
def test_a_stated_rate_is_taken(line, rate):
    write([[line], list("abcd"), *X])
    assert run("info", "x.csv")["rate"] == rate
