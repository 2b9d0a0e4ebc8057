import itertools

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polyad import SymmetricTensor

TYPES = [np.float32, np.float64, np.complex64, np.complex128]


def drawn(dtype, *stack, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *stack, 20))
    entries = parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]
    return SymmetricTensor(3, 3, entries.astype(dtype)[..., ::-2])


def test_each_tensor_of_a_stack_is_symmetrized():
    x = np.random.default_rng(0).standard_normal((50, 3, 3, 3))
    expected = sum(x.transpose(0, *modes) for modes in itertools.permutations((1, 2, 3))) / 6
    assert_allclose(polyad.symmetrize(x, stack=True), expected, 0, 1e-14)


def test_a_polynomial_is_evaluated_at_many_points():
    t = SymmetricTensor.from_polynomial([[2, 1, 0], [0, 0, 3], [1, 1, 1], [2, 1, 0]], [1, -2, 6, 2])
    x, y, z = points = np.random.default_rng(0).standard_normal((3, 40))
    assert t[0, 1, 0] == t[0, 1, 2] == 1
    assert_allclose(t.contract(points, 3), 3 * x**2 * y - 2 * z**3 + 6 * x * y * z, 0, 1e-13)
    gradient = [6 * x * y + 6 * y * z, 3 * x**2 + 6 * x * z, 6 * x * y - 6 * z**2]
    assert_allclose((3 * t).contract(points, 2), np.transpose(gradient), 0, 1e-13)
    with pytest.raises(ValueError, match="row 1 has degree 2"):
        SymmetricTensor.from_polynomial([[2, 1], [1, 1]], [1, 1])


def test_a_hypergraph_has_an_adjacency_tensor():
    edges = [(0, 1, 2), (3, 1, 2), (2, 1, 0)]
    expected = np.zeros((5, 5, 5))
    for edge in edges:
        for index in itertools.permutations(edge):
            expected[index] += 1
    added = SymmetricTensor.from_indices(edges, dimension=5, add_repeats=True)
    assert_array_equal(added, expected)
    assert_array_equal(SymmetricTensor.from_indices(edges), expected[:4, :4, :4] > 0)
    with pytest.raises(ValueError, match="rows 0 and 2"):
        SymmetricTensor.from_indices(edges, [1, 2, 3])
    with pytest.raises(MemoryError, match="row 1 makes"):
        SymmetricTensor.from_indices([(0, 1, 2), (0, 1, 10**9)])


@pytest.mark.parametrize("dtype", TYPES)
def test_the_entries_of_a_dense_tensor_list_it(dtype):
    x = drawn(dtype).to_dense()
    t = SymmetricTensor.from_indices(np.argwhere(x), x[x != 0])
    assert t.dtype == dtype
    assert_array_equal(t, x)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("stack", [(), (4,)])
def test_arithmetic_stays_packed_and_keeps_the_precision(dtype, stack):
    a, b = drawn(dtype, *stack), drawn(dtype, seed=1)
    x, y = a.to_dense(), b.to_dense()
    cases = [(a + b, x + y), (b - a, y - x), (-a, -x), (sum([a, b, a]), x + y + x)]
    for number in (3, 0.5, 2j, np.float64(3), np.float32(3), np.int64(3), np.complex128(1j)):
        plain = np.asarray(number).item()
        cases += [(number * a, plain * x), (a * number, plain * x), (a / number, x / plain)]
    for actual, expected in cases:
        assert isinstance(actual, SymmetricTensor)
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        assert_allclose(actual, expected, 0, 30 * np.finfo(dtype).eps)


def test_other_operands_are_promoted_left_to_numpy_or_refused():
    a = drawn(np.float32)
    x = a.to_dense()
    assert (a + drawn(np.complex128)).dtype == np.complex128
    for actual, expected in [(x + a, 2 * x), (a - x, 0 * x), (x * a, x * x), (np.abs(a), abs(x))]:
        assert type(actual) is np.ndarray
        assert_array_equal(actual, expected)
    for wrong in (lambda: a * a, lambda: a + 1, lambda: 1 + a, lambda: 1 / a, lambda: a * "2"):
        with pytest.raises(TypeError):
            wrong()
    with pytest.raises(ZeroDivisionError):
        a / 0
    with pytest.raises(ValueError, match="b has 2 and 4"):
        a + SymmetricTensor(2, 4, np.ones(10))
