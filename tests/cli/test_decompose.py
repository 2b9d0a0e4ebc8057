import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import loadmat, savemat

from support import attempt, mixture, refusal, run, shared

RANDOM = np.random.default_rng(0)
BASIS = np.linalg.qr(RANDOM.standard_normal((4, 4)))[0]
SYMMETRIC = np.einsum("r,ir,jr,kr,lr->ijkl", [5, -3, 2], *[BASIS[:, :3]] * 4)


def decompose(method, x, *options):
    np.save("x.npy", x)
    summary = run("decompose", method, "x.npy", *options, "--out", "out", "--force")
    assert "<svg" in Path("out/report.html").read_text()
    assert sorted(path.name for path in Path("out").iterdir()) == sorted(
        [*summary["files"], "summary.json"]
    )
    return summary | {path.stem: np.load(path) for path in Path("out").glob("*.npy")}


def test_the_published_fits_are_reached():
    norm = np.linalg.norm(loadmat(shared("tensors/claus.mat"))["X"])
    summary = run("decompose", "tucker", shared("tensors/claus.mat"), "--rank", 3, "--out", "a")
    assert (summary["relative_error"] * norm) ** 2 == pytest.approx(1378327.47, rel=1e-7)
    gappy = np.load(shared("tensors/IL2_Response_Tensor.npy"))
    assert decompose("cp", gappy, "--rank", 2)["relative_error"] == pytest.approx(0.31824525)
    pairs = decompose("eigenpairs", np.load(shared("tensors/kofidis_regalia.npy")))
    expected = np.loadtxt(
        shared("tensors/kofidis_regalia_eigenpairs.csv"), delimiter=",", skiprows=1, usecols=0
    )
    assert_allclose(pairs["values"], np.sort(expected)[::-1], 0, 1e-6)


def drawn_lines(page):
    """For each curve of the page, the number of its pieces."""
    return [path.count("M") for path in re.findall(r'<path stroke=[^>]*scale[^>]*d="(.*?)"', page)]


@pytest.mark.parametrize(
    ("length", "empty", "pieces", "words", "phase"),
    [
        (9, [3], 2, "Slice 4 of mode 2 has", 1),
        (9, [0, 8], 1, "Slices 1 and 9 of mode 2 have", 1j),
        (2000, [0, 1000], 1, "Slices 1 and 1001 of mode 2 have", 1),  # narrower than a pixel
    ],
)
def test_an_empty_slice_is_named_and_is_a_gap_in_the_report(length, empty, pieces, words, phase):
    random = np.random.default_rng(2)
    x = phase * np.einsum(
        "ir,jr,kr->ijk", *(random.standard_normal((n, 2)) for n in (6, length, 5))
    )
    x[:, empty] = np.nan
    found = decompose("cp", x, "--rank", 2)
    json.loads(Path("out/summary.json").read_text(), parse_constant=pytest.fail)
    assert [(note["code"], note["needs_action"]) for note in found["notes"]] == [
        ("undetermined", True)
    ]
    arrays = (found[name] for name in ("weights", "factor1", "factor2", "factor3"))
    assert_allclose(np.einsum("r,ir,jr,kr->ijk", *arrays), x, 0, 1e-8)
    page = Path("out/report.html").read_text()
    printed = attempt("decompose", "cp", "x.npy", "--rank", 2, "--out", "other").stdout
    for text in (page, printed):
        assert f"Warning: {words} no observed entry" in text
        assert "explains 100.0000% of the sum of squares of the observed entries." in text
    assert drawn_lines(page) == [1, 1, pieces, pieces, 1, 1]
    for plot in re.findall("<svg.*?</svg>", page):
        assert not re.search("nan|inf", plot)
        assert plot.count("class=grid") >= 3


def test_only_a_tensor_with_gaps_is_said_to_have_observed_entries():
    x = np.einsum("i,j,k->ijk", *[np.arange(1.0, 5)] * 3)
    for has_gaps in (False, True):
        x[1, 2, 3] += np.nan if has_gaps else 0
        assert decompose("cp", x, "--rank", 1)["notes"] == []
        assert ("of the observed entries" in Path("out/report.html").read_text()) == has_gaps


@pytest.mark.parametrize("kind", ["csv", "mat"])
def test_unknown_loadings_are_nan_in_other_formats(kind):
    x = np.einsum("i,j,k->ijk", *[np.arange(1.0, 5)] * 3)
    x[2] = np.nan
    np.save("x.npy", x)
    run("decompose", "cp", "x.npy", "--rank", 1, "--format", kind, "--out", "out")
    path = f"out/factor1.{kind}"
    factor = loadmat(path)["data"].ravel() if kind == "mat" else np.loadtxt(path)
    assert_allclose(factor, np.array([1, 2, np.nan, 4]) / np.sqrt(21))


@pytest.mark.parametrize(
    "words", [["hoevd", "--error", 1e-6], ["tucker", "--symmetric", "--rank", 3]]
)
def test_symmetric_tucker_models_rebuild_the_tensor(words):
    found = decompose(words[0], SYMMETRIC, *words[1:])
    rebuilt = np.einsum("abcd,ia,jb,kc,ld->ijkl", found["core"], *[found["factor"]] * 4)
    assert found["rank"] == 3
    assert_allclose(rebuilt, SYMMETRIC, 0, 1e-12)


def test_symmetric_cp_finds_the_rank_and_signed_weights():
    assert_allclose(decompose("symcp", SYMMETRIC)["weights"], [5, -3, 2])
    assert_allclose(
        decompose("diagonalize", SYMMETRIC)["diagonals"].ravel(), [5, -3, 2, 0], 0, 1e-9
    )
    np.save("x.npy", SYMMETRIC + 0.01 * RANDOM.standard_normal(SYMMETRIC.shape))
    assert "--symmetrize" in refusal("decompose", "symcp", "x.npy", "--out", "other")


@pytest.mark.parametrize(("count", "spec", "phase"), [(4, "kij", 1), (7, "ijk", 1), (3, "kij", 1j)])
def test_stacks_are_diagonalized_along_either_end(count, spec, phase):
    basis = BASIS * np.array([[1], [phase], [1], [phase]])
    stack = np.einsum("kr,ir,jr->kij", RANDOM.standard_normal((count, 4)), basis, basis.conj())
    rotation = decompose("diagonalize", np.einsum(f"kij->{spec}", stack))["rotation"]
    assert np.abs(rotation @ stack @ rotation.conj().T * (1 - np.eye(4))).max() < 1e-10


@pytest.mark.parametrize(("lowest", "phase"), [(0.1, 0), (-1, 0), (0.1, 1j)])
def test_stacks_are_diagonalized_without_orthogonality(lowest, phase):
    random = np.random.default_rng(2)
    mixing = random.standard_normal((4, 4)) + phase * random.standard_normal((4, 4))
    stack = mixing * random.uniform(lowest, 1, (6, 1, 4)) @ mixing.conj().T
    found = decompose("diagonalize", stack, "--non-orthogonal")
    terms = found["mixing"] * found["diagonals"][:, None]
    assert_allclose(terms @ found["mixing"].conj().T, stack, atol=1e-7)
    assert_allclose(found["rotation"] @ found["mixing"], np.eye(4), atol=1e-10)
    assert found["is_definite"] == (lowest > 0)
    words = ["--non-orthogonal", "--route", "jacobi", "--out", "other"]
    assert "Jacobi" in refusal("decompose", "diagonalize", "x.npy", *words)


@pytest.mark.parametrize("words", [["--symmetrize"], ["--packed", 2]])
def test_a_stack_may_be_unsymmetric_or_packed(words):
    # Both would also pass for one tensor: 4 x 4 x 4, and the 120 entries of a 15 x 15 matrix.
    count = 4 if words == ["--symmetrize"] else 12
    random = np.random.default_rng(1)
    stack = np.einsum("kr,ir,jr->kij", random.standard_normal((count, 4)), BASIS, BASIS)
    skew = random.standard_normal(stack.shape)
    x = stack + skew - skew.transpose(0, 2, 1) if count == 4 else stack[:, np.tri(4, dtype=bool).T]
    rotation = decompose("diagonalize", x, "--stack", *words)["rotation"]
    assert np.abs(rotation @ stack @ rotation.T * (1 - np.eye(4))).max() < 1e-10


def test_results_come_in_other_formats_and_replace_earlier_ones_whole():
    x = RANDOM.standard_normal((5, 4, 3))
    found = decompose("hosvd", x, "--rank", "2,3,2")
    savemat("x.mat", {"x": x})
    Path("out/mine.txt").write_text("kept")
    for kind in ("csv", "mat"):
        run(
            "decompose",
            "hosvd",
            "x.mat",
            "--rank",
            "2,3,2",
            "--format",
            kind,
            "--out",
            "out",
            "--force",
        )
        path = f"out/factor2.{kind}"
        factor = loadmat(path)["data"] if kind == "mat" else np.loadtxt(path, delimiter=",")
        assert_allclose(factor, found["factor2"], 0, 1e-12)
    assert_allclose(loadmat("out/core.mat")["data"], found["core"], 0, 1e-12)
    assert {path.suffix for path in Path("out").iterdir()} == {".mat", ".json", ".html", ".txt"}


def test_a_cumulant_is_its_definition_and_feeds_a_decomposition():
    x = mixture(3000, 3)[0]
    np.save("x.npy", x)
    run("cumulant", "x.npy", "--out", "dense.npy")
    run("cumulant", "x.npy", "--packed", "--out", "packed.npy")
    x -= x.mean(0)
    pairs = np.multiply.outer(*[x.T @ x / len(x)] * 2)
    moment = np.einsum("ti,tj,tk,tl->ijkl", x, x, x, x) / len(x)
    expected = moment - pairs - pairs.transpose(0, 2, 1, 3) - pairs.transpose(0, 3, 2, 1)
    assert_allclose(np.load("dense.npy"), expected, 0, 1e-10)
    values = decompose("hoevd", np.load("packed.npy"), "--packed", 4)["singular_values"]
    assert_allclose(values, np.linalg.svd(expected.reshape(3, -1))[1])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tucker"], "needs --rank"),
        (["tucker", "--error", 5], "0.05 for 5%"),
        (["hosvd", "--rank", "1,2"], "each of the 4"),
        (["hosvd", "--starts", 2], "unknown option"),
        (["svd"], "takes a method"),
    ],
)
def test_a_wrong_request_is_named(words, message):
    np.save("x.npy", SYMMETRIC)
    assert message in refusal("decompose", words[0], "x.npy", *words[1:], "--out", "out")


def test_a_missing_entry_is_counted_from_one():
    x = np.ones((3, 12, 2))
    x[0, 9, 1] = np.nan
    np.save("x.npy", x)
    assert "entry (1, 10, 2) is NaN" in refusal("decompose", "hosvd", "x.npy", "--out", "d")
