"""Eigenpairs, best rank 1 and stacks of them."""

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import many_peaks

RANDOM = np.random.default_rng(0)
ENTRIES = RANDOM.standard_normal((300, 15))


def test_h_eigenpairs_solve_their_equation():
    t = polyad.SymmetricTensor(4, 3, ENTRIES[0])
    pairs = polyad.eigenpairs(t, entrywise=True)
    images = np.einsum("ijkl,jr,kr,lr->ir", t.to_dense(), *[pairs.vectors] * 3)
    assert pairs.is_complete
    assert_allclose(images, pairs.values * pairs.vectors**3, 0, 1e-12)


def test_no_point_of_the_sphere_beats_the_best_term_of_a_stack():
    stack = polyad.SymmetricTensor(4, 3, ENTRIES.astype("f4"))
    models = polyad.best_rank_one(stack)
    points = RANDOM.standard_normal((3, 5000))
    points /= np.linalg.norm(points, axis=0)
    dense, x = stack.to_dense(), models.vectors[:, :, 0]
    forms = dense.reshape(300, -1) @ np.einsum("ir,jr,kr,lr->ijklr", *[points] * 4).reshape(81, -1)
    assert models.weights.dtype == "f4"
    assert (np.abs(models.weights) >= np.abs(forms) - 1e-5).all()
    assert_allclose(np.einsum("nijkl,ni,nj,nk,nl->n", dense, *[x] * 4), models.weights[:, 0], 1e-5)


def test_the_lists_of_a_stack_and_their_note():
    entries = ENTRIES.copy()
    entries[[4, 9]] = 0
    with pytest.warns(polyad.NoteWarning, match="Tensors 4 and 9 .* not complete"):
        lists = polyad.eigenpairs(polyad.SymmetricTensor(4, 3, entries))
    assert [note.code for note in lists.notes] == ["incomplete"]
    assert_array_equal(np.flatnonzero(~lists.is_complete), [4, 9])
    last, place = polyad.eigenpairs(polyad.SymmetricTensor(4, 3, entries[-1])), lists.pairs_of(-1)
    assert_array_equal(lists.values[place], last.values)
    assert_array_equal(lists.vectors[:, place], last.vectors)
    assert (list(lists.kinds[place]), list(lists.hits[place])) == (last.kinds, last.hits)
    entries[17, 3] = np.nan
    with pytest.raises(ValueError, match="tensor 17"):
        polyad.best_rank_one(polyad.SymmetricTensor(4, 3, entries))


def test_a_peak_that_few_starts_reach_is_noted():
    t = polyad.SymmetricTensor(9, 9, many_peaks())
    with pytest.warns(polyad.NoteWarning, match="of 128 starts"):
        assert polyad.best_rank_one(t, starts=128).notes[0].code == "unconfirmed"
