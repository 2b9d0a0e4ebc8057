"""Linear algebra, against NumPy and against backward errors."""

import itertools

import numpy as np
import polyad
import pytest
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose, assert_array_equal

TYPES = [np.float64, np.float32, np.complex128, np.complex64]
SIZES = [1, 2, 3, 8, 13, 20, 50]  # by the kernel, and by LAPACK
each_type = pytest.mark.parametrize("dtype", TYPES)


def draw(random, dtype, *shape):
    x = random.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        x = x + 1j * random.standard_normal(shape)
    return x.astype(dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def wide(*arrays):
    return [np.asarray(x, np.clongdouble if np.iscomplexobj(x) else np.longdouble) for x in arrays]


def size(x, axis=(-2, -1)):
    return abs(x).max(axis, keepdims=True, initial=0)


def assert_small(residual, bound, dtype):
    n = max(residual.shape[-2:])
    assert np.all(abs(residual) <= 20 * (n + 2) * np.finfo(dtype).eps * bound)


def assert_orthonormal(q):
    assert_small(adjoint(q) @ q - np.eye(q.shape[-1]), 1, q.dtype)


def grades(random, dtype, *shape):
    digits = 12 if np.finfo(dtype).bits == 64 else 6
    return (10 ** random.uniform(-digits, digits, shape)).astype(np.finfo(dtype).dtype)


def extremes(dtype):
    return (1e-200, 1e200) if np.finfo(dtype).bits == 64 else (1e-30, 1e30)


def awkward(random, dtype, m, n):
    """Stacks of matrices that are graded, extreme, of low rank, or with repeated values."""
    a = draw(random, dtype, 9, m, n)
    rank = max(min(m, n) // 2, 1)
    low = draw(random, dtype, 9, m, rank) @ draw(random, dtype, 9, rank, n)
    yield from (a, low, low + 1e-12 * a, 0 * a, np.ones_like(a), 0 * a + np.eye(m, n, dtype=dtype))
    yield from (a * scale for scale in extremes(dtype))
    yield a * grades(random, dtype, 9, m, 1)
    yield a * grades(random, dtype, 9, 1, n)
    yield a * (random.random(a.shape) < 0.3)


@each_type
def test_factorizations_hold_for_awkward_matrices(dtype):
    random = np.random.default_rng(0)
    shapes = [(1, 1), (1, 4), (3, 3), (5, 2), (4, 7), (8, 8), (14, 12), (35, 40)]
    for (m, n), complete in itertools.product(shapes, (False, True)):
        k = min(m, n)
        for a in awkward(random, dtype, m, n):
            q, r = polyad.qr(a, complete=complete)
            assert (q.shape[-1], q.dtype) == (m if complete else k, dtype)
            assert_orthonormal(q)
            assert_small(np.matmul(*wide(q, r)) - a, size(wide(a)[0], -2), dtype)
            assert_array_equal(r, np.triu(r))
            diagonal = np.diagonal(r, axis1=-2, axis2=-1)
            assert_array_equal(diagonal, abs(diagonal))
            u, s, vh = polyad.svd(a, complete=complete)
            assert (u.shape[-1], vh.shape[-2]) == ((m, n) if complete else (k, k))
            assert_orthonormal(u)
            assert_orthonormal(adjoint(vh))
            assert_small(u[..., :k] * s[:, None] @ vh[:, :k] - a, size(a), dtype)
            assert np.all(np.diff(s) <= 0)
            assert_small((polyad.svdvals(a) - np.linalg.svd(a)[1])[:, None], s[:, None, :1], dtype)


@each_type
def test_eigenvectors_hold_for_awkward_matrices(dtype):
    random = np.random.default_rng(1)
    for n in SIZES:
        q = np.linalg.qr(draw(random, dtype, 9, n, n))[0]
        repeated = q * random.integers(-1, 2, (9, 1, n)).astype(dtype) @ adjoint(q)
        grade = grades(random, dtype, 9, n, 1)
        for half in (*awkward(random, dtype, n, n), repeated, grade * q * adjoint(grade)):
            a = half + adjoint(half)
            values, vectors = polyad.eigh(a)
            assert values.dtype == a.real.dtype
            assert_orthonormal(vectors)
            assert_small(a @ vectors - vectors * values[:, None], size(a), dtype)
            assert np.all(np.diff(values) >= 0)
            assert_small((polyad.eigvalsh(a) - np.linalg.eigvalsh(a))[:, None], size(a), dtype)


def well_conditioned(random, dtype, n):
    """Dense, sparse, tridiagonal and triangular, with rows in any order."""
    a = draw(random, dtype, 9, n, n)
    for part in (a, a * (random.random(a.shape) < 0.3), np.triu(np.tril(a, 1), -1), np.triu(a)):
        dominant = part + np.eye(n, dtype=dtype) * (1 + 2 * abs(part).sum(-1, keepdims=True))
        yield dominant[:, random.permutation(n)]


@each_type
@pytest.mark.parametrize("sides", ["", "rows", "columns", "rows and columns"])
def test_bad_scaling_costs_a_solution_no_digits(dtype, sides):
    random = np.random.default_rng(2)
    for n in SIZES:
        for core in well_conditioned(random, dtype, n):
            rows = grades(random, dtype, 9, n, 1) ** ("rows" in sides)
            columns = grades(random, dtype, 9, 1, n) ** ("columns" in sides)
            a, x = rows * core * columns, draw(random, dtype, 9, n, 2)
            loss = 1e3 if sides else 1  # what a matrix may lose before it is scaled again
            found = polyad.solve(a, rows * (core @ x)) * adjoint(columns)
            assert_small(found - x, loss * size(x), dtype)
            inverse = polyad.inv(a) * adjoint(columns) * adjoint(rows)
            assert_small(inverse - np.linalg.inv(core), loss * size(inverse), dtype)
            sign, logarithm = polyad.slogdet(a)
            expected = np.linalg.slogdet(core)
            shift = np.log(rows.astype(float)).sum((1, 2)) + np.log(columns.astype(float)).sum(
                (1, 2)
            )
            assert_small((sign - expected[0])[:, None], loss, dtype)
            assert_small((logarithm - expected[1] - shift)[:, None], loss * 30 * n, dtype)


@each_type
def test_tiny_and_huge_matrices_are_solved(dtype):
    random = np.random.default_rng(3)
    for n, scale in itertools.product(SIZES, extremes(dtype)):
        a, x = next(well_conditioned(random, dtype, n)), draw(random, dtype, 9, n, 2)
        assert_small(polyad.solve(a * scale, a @ x * scale) - x, size(x), dtype)
        assert_small(polyad.lstsq(a * scale, a @ x * scale).solution - x, size(x), dtype)
        for invert in (polyad.inv, polyad.pinv):
            assert_small(invert(a * scale) * scale @ a - np.eye(n), 1, dtype)
        expected = np.linalg.slogdet(a)[1] + n * np.log(scale)
        assert_allclose(polyad.slogdet(a * scale).logabsdet, expected, 20 * np.finfo(dtype).eps)


@each_type
def test_determinants_are_numpy_s(dtype):
    random = np.random.default_rng(4)
    for n in SIZES[:-1]:
        for a in itertools.islice(awkward(random, dtype, n, n), 6):
            bound = np.linalg.norm(a.astype(complex), axis=-1).prod(-1)
            assert_small((polyad.det(a) - np.linalg.det(a))[:, None], bound[:, None], dtype)
    assert polyad.slogdet(np.ones((3, 3), dtype)) == (0, -np.inf)
    with pytest.raises(LinAlgError, match=r"determinant of about 1e.*slogdet"):
        polyad.det(np.eye(3, dtype=dtype) * extremes(dtype)[1])


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("n", SIZES[1:])
def test_singular_matrices_are_refused_and_nearly_singular_ones_solved(dtype, n):
    random = np.random.default_rng(5)
    for attempt in range(12):
        a = draw(random, dtype, 2, 5, n, n)
        factor = draw(random, dtype, n, n - 1)
        a[1, 3] = factor @ draw(random, dtype, n - 1, n)
        gram = a @ adjoint(a) + np.eye(n)
        gram[1, 3] = factor @ adjoint(factor)
        near = a + 1e-9 * draw(random, dtype, n, n)
        b = draw(random, dtype, n, 1)
        x = polyad.solve(near, b)
        assert_small(near @ x - b, size(near) * size(x), dtype)
        rows, columns = grades(random, dtype, 2, n, 1) ** (attempt % 2)
        with pytest.raises(LinAlgError, match=r"matrix \[1, 3\] of the stack is singular"):
            polyad.solve(rows * a * columns.T, b)
        with pytest.raises(LinAlgError, match=r"\[1, 3\] of the stack is not positive definite"):
            polyad.cholesky(rows * gram * rows.T)


@each_type
def test_cholesky_factors_of_graded_matrices(dtype):
    random = np.random.default_rng(6)
    for n in SIZES:
        x = draw(random, dtype, 9, n, n + 2)
        gram, grade = x @ adjoint(x), grades(random, dtype, 9, n, 1)
        for a in (gram, grade * gram * adjoint(grade), *(gram * s for s in extremes(dtype))):
            lower = polyad.cholesky(a)
            assert_array_equal(lower, np.tril(lower))
            root = np.sqrt(abs(np.diagonal(a, axis1=-2, axis2=-1)))[..., None]
            assert_small(lower @ adjoint(lower) - a, root * adjoint(root), dtype)


@each_type
def test_least_squares_are_numpy_s(dtype):
    random = np.random.default_rng(7)
    for m, n in [(1, 1), (5, 1), (1, 5), (7, 3), (3, 7), (8, 8), (60, 40), (40, 60), (3000, 4)]:
        for rank in {min(m, n), min(m, n) // 2}:
            left, right = (np.linalg.qr(draw(random, dtype, 6, k, rank))[0] for k in (m, n))
            a = left * random.uniform(1, 3, rank).astype(dtype) @ adjoint(right)
            b = draw(random, dtype, 6, m, 2)
            expected = np.linalg.pinv(a, 1e-3)
            for cutoff in (None, 1e-3):
                x, ranks = polyad.lstsq(a, b, cutoff)
                assert_array_equal(ranks, [rank] * 6)
                assert_small(x - expected @ b, size(b), dtype)
                assert_small(polyad.pinv(a, cutoff) - expected, 1, dtype)


@each_type
def test_bad_scaling_lowers_no_rank_unless_a_cutoff_is_given(dtype):
    random = np.random.default_rng(8)
    for m, n in [(4, 2), (9, 5), (6, 6), (70, 40)]:
        core, x = draw(random, dtype, 9, m, n), draw(random, dtype, 9, n, 1)
        bound = size(x) * np.linalg.cond(core)[:, None, None]
        rows, columns = grades(random, dtype, 9, m, 1), grades(random, dtype, 9, 1, n)
        found, ranks = polyad.lstsq(core * columns, core @ x)
        assert_array_equal(ranks, n)
        assert_small(found * adjoint(columns) - x, bound, dtype)
        found, ranks = polyad.lstsq(adjoint(core * columns), adjoint(columns) * x)
        assert_array_equal(ranks, n)
        assert_small(found - np.linalg.pinv(adjoint(core)) @ x, bound, dtype)
        found, ranks = polyad.lstsq(rows * core, rows * (core @ x))
        assert_array_equal(ranks, n)
        assert_small(found - x, 1e3 * bound, dtype)
    assert polyad.lstsq(np.diag([1, 1e-8]).astype(dtype), [1, 1], 1e-4).rank == 1
    assert polyad.lstsq(np.diag([1, 1e-8]).astype(dtype), [1, 1], 0).rank == 2


def test_stacks_broadcast_as_numpy_s():
    random = np.random.default_rng(9)
    a = draw(random, complex, 2, 1, 4, 4)
    for shape in [(4,), (4, 4), (3, 4, 2), (5, 1, 3, 4, 1), (0, 4, 2), (4, 0)]:
        b = draw(random, np.float32, *shape)
        assert_allclose(polyad.solve(a, b), np.linalg.solve(a, b), 1e-10, strict=True)
        assert_allclose(polyad.lstsq(a, b).solution, np.linalg.solve(a, b), 1e-10, strict=True)
        assert_allclose(polyad.matmul(a, b), a @ b, 1e-12, strict=True)
        assert_allclose(polyad.matmul(a, b, a_form="adjoint"), adjoint(a) @ b, 1e-12, strict=True)
    b = draw(random, float, 4, 4)
    expected = np.linalg.solve(a, b[..., None])[..., 0]
    assert_allclose(polyad.solve(a, b, vectors=True), expected, 1e-10)
    assert_allclose(polyad.lstsq(a, b, vectors=True).solution, expected, 1e-10)
    assert_allclose(polyad.matmul(b[0], a, b_form="transposed"), b[0] @ a.swapaxes(-1, -2))
    assert polyad.matmul(a[0, 0, 0], b[0], a_form="adjoint") == pytest.approx(
        np.vdot(a[0, 0, 0], b[0])
    )
    with pytest.raises(ValueError, match="do not broadcast"):
        polyad.solve(a, np.ones((3, 1, 4, 1)))


def test_a_result_does_not_depend_on_its_neighbours():
    a = draw(np.random.default_rng(10), complex, 21, 5, 5)
    a += adjoint(a)
    a[::3] *= np.eye(5)
    for function in (polyad.eigh, polyad.svd, polyad.qr):
        for together, alone in zip(function(a), zip(*map(function, a), strict=True), strict=True):
            assert_array_equal(together, alone)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0), (0, 3), (3, 0), (2, 3, 0)])
def test_empty_matrices(shape):
    a = np.ones(shape)
    pairs = [(polyad.pinv(a), np.linalg.pinv(a))]
    for complete in (False, True):
        mode = "complete" if complete else "reduced"
        pairs += zip(polyad.qr(a, complete=complete), np.linalg.qr(a, mode), strict=True)
        pairs += zip(polyad.svd(a, complete=complete), np.linalg.svd(a, complete), strict=True)
    if shape[-1] == shape[-2]:
        for name in ("det", "inv", "cholesky", "eigvalsh", "slogdet"):
            pairs.append((getattr(polyad, name)(a), getattr(np.linalg, name)(a)))
    for ours, theirs in pairs:
        assert_array_equal(ours, theirs, strict=True)
    x, rank = polyad.lstsq(a, np.ones(shape[-2]))
    assert not x.any()
    assert not np.any(rank)


@each_type
@pytest.mark.parametrize("n", [3, 50])
def test_bad_entries_are_named(dtype, n):
    good = np.tile(np.eye(n, dtype=dtype), (11, 1, 1))
    names = ["inv", "pinv", "det", "slogdet", "cholesky", "qr", "svd", "svdvals", "eigh"]
    for value, word in ((np.nan, "NaN"), (-np.inf, "infinite")):
        a = good.copy()
        a[9, 0, 2] = value
        for name in names:
            with pytest.raises(LinAlgError, match=rf"a\[9, 0, 2\] is {word}"):
                getattr(polyad, name)(a)
        for function in (polyad.solve, polyad.lstsq):
            with pytest.raises(LinAlgError, match=rf"b\[9, 0, 2\] is {word}"):
                function(good, a)
    a[9, 0, 2] = 0.01
    for function in (polyad.eigh, polyad.eigvalsh, polyad.cholesky):
        with pytest.raises(LinAlgError, match=r"\[9\] of the stack is not (Hermitian|symmetric)"):
            function(a)
    tiny, huge = extremes(dtype)
    for function in (polyad.solve, polyad.lstsq):
        with pytest.raises(LinAlgError, match="too large for"):
            function(good * tiny, good * huge)


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_many_rows_lower_no_rank_in_single_precision(dtype):
    random = np.random.default_rng(20)
    a = np.vander(random.random(300_000), 4).astype(dtype)
    x, rank = polyad.lstsq(a, a.sum(1))
    assert rank == 4
    assert_allclose(x, 1, rtol=1e-5)
    assert_allclose(polyad.pinv(a.T).T @ a.sum(1), 1, rtol=1e-3)
    a[:, 3] = a[:, 0] / 3 + a[:, 1]
    assert polyad.lstsq(a, a.sum(1)).rank == 3


@pytest.mark.parametrize("n", [5, 50])
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_rounding_leaves_a_matrix_hermitian(dtype, n):
    random = np.random.default_rng(21)
    x = draw(random, dtype, 9, 200, n)
    product = (adjoint(x) * random.random(200, np.float32)) @ x
    q = np.linalg.qr(random.standard_normal((9, n, n)))[0]
    inverse = np.linalg.inv(q * np.logspace(0, -9, n) @ adjoint(q))
    for a in (product.astype(np.result_type(dtype, float)), inverse):
        mean = (a + adjoint(a)) / 2
        factor, values = polyad.cholesky(a), np.linalg.eigvalsh(mean)
        assert_small(factor @ adjoint(factor) - mean, size(a), a.dtype)
        assert_allclose(polyad.eigvalsh(a), values, rtol=0, atol=1e-13 * values.max())
