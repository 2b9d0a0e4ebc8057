"""What users stored with an earlier release. That release wrote the file, so it is never remade."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline


@pytest.fixture
def stored():
    return pickle.loads(Path(__file__).with_name("stored_by_0.1.0.pickle").read_bytes())


def test_a_stored_estimator_transforms_assesses_and_fits_again(stored):
    x = stored["samples"]
    assert [ica.report_.method for ica, _, _ in stored["fits"]] == ["jade", "picard"]
    for ica, sources, trust in stored["fits"]:
        assert ica.report_.converged
        assert ica.report_.notes == trust.notes == ()
        assert_allclose(make_pipeline(ica).transform(x[:3]), sources, atol=1e-12)
        interference, verdicts = ica.assess(x)
        assert_allclose(interference, trust.interference, rtol=1e-4)
        assert_array_equal(verdicts, trust.verdicts)
        assert_allclose(clone(ica).fit(x).components_, ica.components_, atol=1e-5)


def test_stored_results_are_whole(stored):
    kinds = [polyad.CPResult, polyad.TuckerResult, polyad.TuckerResult, polyad.Diagonalization]
    for (model, dense), kind in zip(stored["models"], kinds, strict=True):
        assert type(model) is kind
        assert model.notes == ()
        assert_allclose(model.reconstruct(), dense, atol=1e-12)
    assert stored["eigenpairs"].notes == ()
    assert "maximum" in stored["eigenpairs"].kinds
    assert stored["quality"].sinr == [3]


def test_a_stored_symmetric_tensor_and_function_are_the_present_ones(stored):
    assert_allclose(stored["symmetric"].to_dense(), polyad.symmetrize(stored["t"]).to_dense())
    assert stored["function"] is polyad.unfold


def test_fields_that_a_pickle_lacks_take_their_defaults():
    @dataclass(slots=True, eq=False)
    class Later(polyad.CPResult):
        starts: int = 1
        history: list[float] = field(default_factory=list)

    model = polyad.cp(np.ones((2, 2, 2)), 1)
    model.notes = (polyad.Note("degenerate", "A sentence.", True),)
    later = Later.__new__(Later)
    later.__setstate__(model.__reduce_ex__(4)[2])
    assert (later.starts, later.history, later.notes) == (1, [], model.notes)
