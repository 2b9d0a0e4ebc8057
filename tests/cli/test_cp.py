"""polyad decompose cp: its constraints, its checks, its scan and new slices."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from support import attempt, refusal, run

RANDOM = np.random.default_rng(0)
FACTORS = [RANDOM.random((n, 3)) ** 2 for n in (12, 20, 9)]
EXACT = np.einsum("ir,jr,kr->ijk", *FACTORS)
NOISY = EXACT + 0.01 * RANDOM.standard_normal(EXACT.shape)


def cp(x, *options, out="out"):
    np.save("x.npy", x)
    summary = run("decompose", "cp", "x.npy", *options, "--out", out, "--force")
    return summary | {path.stem: np.load(path) for path in Path(out).glob("*.npy")}


def rebuilt(found):
    return np.einsum(
        "r,ir,jr,kr->ijk", *(found[name] for name in ("weights", "factor1", "factor2", "factor3"))
    )


def plot_after(words):
    return re.search(f"{words}.*?</svg>", Path("out/report.html").read_text(), re.DOTALL)[0]


@pytest.mark.parametrize(("modes", "held"), [("all", [1, 2, 3]), ("1,3", [1, 3]), ("2", [2])])
def test_the_named_modes_are_non_negative(modes, held):
    found = cp(RANDOM.standard_normal((8, 9, 10)), "--rank", 2, "--nonnegative", modes)
    assert found["nonnegative"] == held
    assert [n for n in (1, 2, 3) if found[f"factor{n}"].min() >= 0] == held


def test_a_unimodal_mode_has_one_peak():
    for column in cp(NOISY, "--rank", 2, "--unimodal", 2)["factor2"].T:
        steps, peak = np.diff(column), column.argmax()
        assert (steps[:peak] >= 0).all()
        assert (steps[peak:] <= 0).all()


def test_a_ridge_shrinks_one_term_as_it_must():
    x = np.einsum("i,j,k->ijk", *(factor[:, 0] for factor in FACTORS))
    assert_allclose(cp(x, "--rank", 1, "--ridge", 0.25)["weights"], np.linalg.norm(x) / 1.25, 1e-6)


@pytest.mark.parametrize("name", ["w.npy", "w.csv"])
def test_weights_hide_entries_from_the_fit_and_the_residuals(name):
    mask = (RANDOM.random(EXACT.shape[1:]) > 0.2) * 2.0
    np.save("w.npy", np.broadcast_to(mask, EXACT.shape))
    np.savetxt("w.csv", mask, delimiter=",")
    found = cp(np.where(mask, EXACT, 99), "--rank", 3, "--weights", name)
    assert_allclose(rebuilt(found), EXACT, 0, 1e-6)
    assert found["residuals1"].max() < 1e-6


def test_a_start_gives_the_rank_and_may_hold_only_the_fixed_factor():
    Path("known").mkdir()
    np.savetxt("known/factor2.csv", FACTORS[1], delimiter=",")
    found = cp(NOISY, "--start", "known", "--fixed", 2)
    assert_allclose(found["factor2"], FACTORS[1] / np.linalg.norm(FACTORS[1], axis=0))
    assert_allclose(rebuilt(found), EXACT, 0, 0.02)
    again = cp(NOISY, "--start", "out", out="again")
    assert again["starts"] == 1
    assert again["relative_error"] < found["relative_error"]


def test_the_checks_are_written_and_an_outlier_is_numbered_in_the_report():
    x = NOISY.copy()
    x[:, 16] += 0.05 * RANDOM.standard_normal(x[:, 16].shape)
    found = cp(x, "--rank", 3, "--split-half", "--mode", 1)
    factors = [found["factor1"] * found["weights"], found["factor2"], found["factor3"]]
    core = np.einsum("ijk,ai,bj,ck->abc", x, *map(np.linalg.pinv, factors))
    core[np.diag_indices(3, 3)] -= 1
    assert found["core_consistency"] == pytest.approx(100 * (1 - np.sum(core**2) / 3))
    assert_allclose(found["leverages2"], np.diag(factors[1] @ np.linalg.pinv(factors[1])))
    assert_allclose(found["residuals2"], np.mean((x - rebuilt(found)) ** 2, (0, 2)) ** 0.5)
    assert found["split_half"] == {"mode": 1, "agreement": pytest.approx(1, abs=0.05)}
    dots = re.findall(r"cy=(\d+)[^>]*><text[^>]*>(\d+)<", plot_after("Mode 2: residual against"))
    assert min(dots, key=lambda dot: int(dot[0]))[1] == "17"


def test_without_a_rank_it_scans_and_writes_the_suggested_model():
    found = cp(NOISY, "--nonnegative", "all")
    scan = found["scan"]
    assert (found["rank"], scan["rank"], scan["criterion"], scan["mode"]) == (3, 3, "noise", 2)
    assert scan["ranks"][2]["relative_error"] == found["relative_error"]
    assert_allclose(rebuilt(found), EXACT, 0, 0.02)
    for caption in (">Relative error<", ">Gain", ">Core consistency, cut", ">Agreement"):
        assert plot_after(caption).count("<circle") == len(scan["ranks"])
    assert scan["reason"] in attempt("decompose", "cp", "x.npy", "--out", "other").stdout
    short = cp(NOISY, "--ranks", "1-2", "--mode", 3)
    assert ([row["rank"] for row in short["scan"]["ranks"]], short["scan"]["mode"]) == ([1, 2], 3)
    assert "doubtful_rank" in [note["code"] for note in short["notes"]]


@pytest.mark.parametrize("kind", ["npy", "csv", "mat"])
@pytest.mark.parametrize("rank", [1, 3])
def test_new_slices_are_projected_on_a_saved_model(kind, rank):
    x = np.einsum("ir,jr,kr->ijk", *(factor[:, :rank] for factor in FACTORS))
    cp(x[:8], "--rank", rank, "--nonnegative", 1, "--format", kind, out="model")
    new = np.where(RANDOM.random(x[8:].shape) < 0.3, np.nan, x[8:])
    found = cp(new, "--project", "model")
    assert_allclose(rebuilt(found), x[8:], 0, 1e-6)
    assert (found["nonnegative"], found["residuals1"].shape) == ([1], (4,))
    assert not cp(-x[8], "--project", "model")["factor1"].any()


def test_one_slice_of_any_mode_may_be_a_table_with_weights():
    model = cp(EXACT, "--rank", 3, out="model")
    weights = np.ones((12, 9))
    weights[3, 4] = 0
    np.savetxt("new.csv", np.where(weights, EXACT[:, 5], 99), delimiter=",")
    np.save("w.npy", weights)
    words = ["--project", "model", "--mode", 2, "--weights", "w.npy", "--out", "out"]
    assert "Scores of slice 1 in mode 2" in attempt("decompose", "cp", "new.csv", *words).stdout
    assert_allclose(np.load("out/factor2.npy"), model["factor2"][5:6], 0, 1e-8)


def test_a_complex_model_is_projected_and_is_not_replaced():
    x = EXACT * np.exp(1j * np.arange(9))
    cp(x[:8], "--rank", 3, "--format", "csv", out="model")
    assert_allclose(rebuilt(cp(x[8:], "--project", "model")), x[8:], 0, 1e-8)
    words = ["x.npy", "--project", "model", "--out", "model", "--force"]
    assert "would replace the input" in refusal("decompose", "cp", *words)


def ticks_after(words):
    return [float(x) for x in re.findall(r"text-anchor=middle>(.*?)<", plot_after(words))]


@pytest.mark.parametrize("prefix", ["", "study."])
def test_loadings_are_plotted_against_a_mat_file_s_axes(prefix):
    variables = {
        "X": EXACT,
        "nm": 900 - np.arange(20.0) ** 2,
        "unordered": RANDOM.random(12),
        "one": np.arange(9),
        "another": np.arange(9) + 50,
    }
    savemat("x.mat", {"study": variables} if prefix else variables)
    run("decompose", "cp", "x.mat", "--rank", 3, "--out", "out")
    assert ticks_after(f"Loadings of mode 2 against {prefix}nm<") == list(range(550, 901, 50))
    assert ticks_after("Loadings of mode 1<")[-1] == 12
    assert ticks_after("Loadings of mode 3<")[-1] == 9


def test_loadings_are_plotted_against_a_table_s_time_and_headings():
    table = np.column_stack([100 + np.arange(20) / 2, EXACT[0]])
    header = ",".join(["time", *map(str, range(400, 490, 10))])
    np.savetxt("x.csv", table, delimiter=",", header=header, comments="")
    run("decompose", "cp", "x.csv", "--rank", 1, "--time-column", "yes", "--out", "out")
    assert ticks_after("Loadings of mode 1 against time")[0] == 100
    assert ticks_after("Loadings of mode 2 against the headings")[-1] == 480


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--nonnegative yes", "takes all, or modes from 1"),
        ("--nonnegative 4", "mode 4 is to be non-negative, but x has order 3"),
        ("--unimodal 40", "no mode 40"),
        ("--rank 2 --fixed 1", "--fixed needs a --start"),
        ("--start part --fixed 1", "mode 1 is fixed, but there is no start"),
        ("--start part --rank 2", "the rank is 2, but that of the start is 3"),
        ("--start absent", "is not a folder"),
        ("--start .", "holds no CP model"),
        ("--project part", "it has no weights"),
        ("--project part --rank 3", "takes no --rank"),
        ("--ranks 1,3", "one range"),
        ("--ranks 1-3 --rank 2", "takes no --rank"),
        ("--rank 2 --mode 1", "--mode serves"),
        ("--mode 4", "no mode 4"),
        ("--weights part/factor2.npy", "are 20 x 3"),
    ],
)
def test_a_wrong_request_is_named(words, message):
    np.save("x.npy", EXACT)
    Path("part").mkdir()
    np.save("part/factor2.npy", FACTORS[1])
    assert message in refusal("decompose", "cp", "x.npy", *words.split(), "--out", "out")
