import itertools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import refusal, run


def written(*words):
    run("symmetric", *words, "--out", "out.npy", "--force")
    return np.load("out.npy")


def symmetric(seed):
    vectors = np.random.default_rng(seed).standard_normal((3, 4))
    return np.einsum("ir,jr,kr->ijk", *[vectors] * 3)


@pytest.mark.parametrize("heading", ["", "i,j,k,weight\n"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rising_indices_are_neither_headings_nor_time(heading, is_weighted):
    rows = [(i, 2, 3, 4)[: 3 + is_weighted] for i in range(1, 41)]
    rows[1], rows[-1] = (2, 1, 1, -0.5)[: len(rows[0])], (40, 1, 9, 1.5)[: len(rows[0])]
    Path("edges.csv").write_text(heading + "".join(",".join(map(str, r)) + "\n" for r in rows))
    expected = np.zeros((41,) * 3)
    for row in rows:
        for index in itertools.permutations(np.subtract(row[:3], 1)):
            expected[index] = row[3] if is_weighted else 1
    assert_array_equal(written("edges.csv", "--indices", 3, "--dimension", 41), expected)


@pytest.mark.parametrize(
    "table",
    [
        ",i,j\n0,1,2\n1,2,3\n",  # pandas
        '"","i","j"\n"1",1,2\n"2",2,3\n',  # R's write.csv
        '"i" "j"\n"1" 1 2\n"2" 2 3\n',  # R's write.table
        "time,Event\n1,2\n2,3\n",
    ],
)
def test_a_row_index_is_left_out_but_no_named_column(table):
    Path("edges.csv").write_text(table)
    assert_array_equal(written("edges.csv", "--indices", 2), [[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def test_repeats_add_up_on_request():
    Path("edges.txt").write_text("1 2 3\n2 1 4\n")
    assert_array_equal(written("edges.txt", "--indices", 2, "--add-repeats"), [[0, 7], [7, 0]])


@pytest.mark.parametrize(
    ("words", "name", "expected"),
    [
        (["symcp", "--rank", 2], "weights", [8, 4]),
        (["hoevd"], "singular_values", [8, 4]),
        (["tucker", "--rank", 2], "singular_values", [8, 4]),
        (["diagonalize"], "diagonals", [8, 4]),
        (["eigenpairs"], "values", [8, 4, 8 / 3, 8 / 3]),
    ],
)
def test_the_symmetric_methods_read_a_polynomial(words, name, expected):
    # 2 (x + y)^4 + (x - y)^4
    Path("p.csv").write_text("4,0,3\n3,1,4\n2,2,18\n1,3,4\n0,4,3\n")
    run("decompose", words[0], "p.csv", "--polynomial", *words[1:], "--out", "out")
    assert_allclose(np.load(f"out/{name}.npy").ravel(), expected)


def test_tensors_are_scaled_added_and_contracted():
    a, b, c = symmetric(0), symmetric(1).astype(np.float32), 1j * symmetric(2)
    vectors = np.random.default_rng(3).standard_normal((3, 10))
    for name, x in {"a": a, "b": b, "c": c, "vectors": vectors}.items():
        np.save(name, x)
    np.savetxt("vector.csv", vectors[:, :1].T, delimiter=",")
    combined = written("a.npy", "--scale", -2, "--add", "b.npy", "--subtract", "c.npy")
    assert_allclose(combined, -2 * a + b - c, 0, 1e-6)
    assert_allclose(written("a.npy", "--contract", "vector.csv"), a @ vectors[:, 0])
    values = written("a.npy", "--contract", "vectors.npy", "--modes", 3)
    assert_allclose(values, np.einsum("ijk,ir,jr,kr->r", a, *[vectors] * 3))
    np.save("stack.npy", written("a.npy", "--contract", "vectors.npy", "--write-packed"))
    assert_allclose(
        written("stack.npy", "--packed", 2, "--stack"), (a @ vectors).transpose(2, 0, 1)
    )
    assert "input" in refusal("symmetric", "a.npy", "--add", "b.npy", "--out", "b.npy", "--force")


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("2 1 5\n1 1 5\n", ["--polynomial"], "row 2 has degree 2, but row 1 has 3"),
        ("2 1 5\n4 -1 5\n", ["--polynomial"], "row 2 has the exponent -1"),
        ("2,1,5\n1,2,\n", ["--polynomial"], "row 2 of the coefficients"),
        ("1 2 3\n1 0 2\n", ["--indices", 3], "row 2 has the index 0"),
        ("1 2 3\n1 2.5 2\n", ["--indices", 3], "row 2 has the index 2.5"),
        ("1 2 3\n1 2 5000\n", ["--indices", 3], "row 2 makes the tensor too large"),
        ("1 2 3\n2 1 4\n", ["--indices", 2], "rows 1 and 2"),
        ("1 2 3\n2 1 4\n", ["--indices", 4], "there are 3 columns"),
        ("1 2 3 4 5 40\n", ["--indices", 6], "--write-packed"),
        ("1 2 3\n", ["--indices", 3, "--polynomial"], "neither together"),
        ("1 2\n2 1\n", ["--dimension", 3], "need --indices"),
        ("1 2\n2 1\n", ["--modes", 2], "needs --contract"),
    ],
)
def test_bad_input_is_named(text, words, message):
    Path("x.txt").write_text(text)
    assert message in refusal("symmetric", "x.txt", *words, "--out", "out.npy")
