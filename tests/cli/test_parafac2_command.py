"""polyad decompose parafac2, of a padded array and of a file for each slice."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import refusal, run

LENGTHS = [40, 46, 43, 50, 41]
OPTIONS = ("--rank", "2", "--out", "out")


@pytest.fixture
def padded():
    """Two overlapping peaks that shift from run to run."""
    random = np.random.default_rng(0)
    spectra = random.uniform(size=(6, 2))
    x = np.full((len(LENGTHS), max(LENGTHS), 6), np.nan)
    for k, length in enumerate(LENGTHS):
        peaks = np.exp(-((np.arange(length)[:, None] - k - [15, 18]) ** 2) / 8)
        x[k, :length] = peaks * random.uniform(0.2, 1, 2) @ spectra.T
    return x


def check(x, *words):
    summary = run("decompose", "parafac2", *words, *OPTIONS)
    parts = [np.load(f"out/{name}.npy") for name in ("weights", "factor1", "profiles", "factor3")]
    assert summary["lengths"] == LENGTHS
    assert_allclose(np.einsum("r,kr,kir,jr->kij", *parts), x, atol=1e-6)
    return summary, parts


def test_a_padded_array_is_reproduced(padded):
    np.save("x.npy", padded)
    check(padded, "x.npy")
    _, parts = check(padded, "x.npy", "--nonnegative", "1,3", "--force")
    assert min(parts[1].min(), parts[3].min()) >= 0


def test_the_last_mode_may_count_the_slices(padded):
    np.save("x.npy", np.moveaxis(padded, 0, 2))
    check(padded, "x.npy", "--slice-mode", "3")


def test_files_of_unlike_formats_and_types_are_slices(padded):
    names = ["0.npy", *(f"{k}.csv" for k in range(1, len(LENGTHS)))]
    np.save(names[0], padded[0, : LENGTHS[0]].astype(np.float32))
    for k in range(1, len(LENGTHS)):
        np.savetxt(names[k], padded[k, : LENGTHS[k]], delimiter=",")
    assert check(padded, *names)[0]["inputs"] == names
    assert "a file for each slice" in refusal("decompose", "parafac2", "1.csv", *OPTIONS, "--force")


def test_a_gap_is_named_counting_from_one(padded):
    padded[1, 2, 3] = np.nan
    np.save("x.npy", padded)
    assert "row 3, column 4 of slice 2" in refusal("decompose", "parafac2", "x.npy", *OPTIONS)
