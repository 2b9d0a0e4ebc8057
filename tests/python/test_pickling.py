"""Whatever a call gives can go to another process, or be stored."""

import copy
import dataclasses
import pickle

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_equal

RANDOM = np.random.default_rng(0)
X = RANDOM.laplace(size=(3000, 4)) @ RANDOM.standard_normal((4, 4))
T = np.einsum("ir,jr,kr->ijk", *RANDOM.standard_normal((3, 8, 2))) + RANDOM.normal(0, 0.01, [8] * 3)


def results():
    symmetric = polyad.cumulant(X)
    stack = symmetric.contract(RANDOM.standard_normal((4, 3)))
    ica = polyad.ICA().fit(X)
    cp = polyad.cp(T, 2)
    positions = polyad.electrode_positions(["Fz", "C3", "C4", "Oz"])
    yield from (symmetric, stack, ica, ica.report_, ica.assess(X), ica.label(X, rate=100)[0], cp)
    yield from (polyad.hosvd(T, 2), polyad.tucker(T, 2, whole=[0]), polyad.tensor_train(T, [2, 2]))
    yield from (polyad.cp_scan(T, [1, 2]), polyad.cp_split_half(T, 2), polyad.parafac2(T, 2))
    yield from (
        polyad.eigenpairs(symmetric),
        polyad.eigenpairs(stack),
        polyad.symmetric_cp(stack, 2),
    )
    yield from (polyad.cp_slice_influence(cp, T), polyad.scalp_maps(positions, ica.mixing_))
    yield from (polyad.whiten(X), polyad.diagonalize(symmetric), polyad.ica_methods()["jade"])


def contents(value):
    if dataclasses.is_dataclass(value):
        return [contents(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, polyad.SymmetricTensor):
        return value.order, value.entries
    if isinstance(value, list | tuple):
        return [*map(contents, value), getattr(value, "__dict__", None)]
    return contents(list(vars(value).values())) if hasattr(value, "__dict__") else value


@pytest.mark.filterwarnings("ignore")
def test_every_kind_of_result_survives_pickling():
    kinds = set()
    for result in results():
        twin = pickle.loads(pickle.dumps(result))
        assert type(twin) is type(result)
        assert_equal(contents(twin), contents(result))
        kinds.add(type(result))
    public = [getattr(polyad, name) for name in polyad.__all__]
    assert {kind for kind in public if dataclasses.is_dataclass(kind)} <= kinds


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128])
@pytest.mark.parametrize("seen", [0, 100, 2500])
def test_a_pickled_accumulator_goes_on(dtype, seen):
    is_complex = dtype is np.complex128
    x = (X + 1j * X[::-1] if is_complex else X + 10).astype(dtype)
    first = polyad.Accumulator(4, dtype=dtype)
    first.add(x[:seen])
    for twin in pickle.loads(pickle.dumps(first)), copy.copy(first):
        twin.add(x[seen:])
        assert (twin.samples, first.samples) == (len(x), seen)
        actual = twin.complex_cumulant() if is_complex else twin.cumulant().entries
        expected = polyad.complex_cumulant(x) if is_complex else polyad.cumulant(x).entries
        assert_allclose(actual, expected, atol=1000 * np.finfo(dtype).eps * abs(expected).max())
