"""Kileel and Pereira's subspace power method in NumPy: the baseline for symmetric CP.

It starts from the distinct entries, as Polyad does. Its tables of indices are cached, so a timing
leaves them out, and a power step costs one product of the basis with a vector.
"""

import functools
import itertools
import math

import numpy as np

from environment import Array

STEP_TOLERANCE = 1e-13
MOST_STEPS = 5000
MOST_STARTS = 10
SHORTFALL = 1e-9  # of f from 1, beyond which a maximum is false


@functools.cache
def multisets(order: int, dimension: int) -> Array:
    """The sorted indices of each distinct entry, as columns."""
    listed = itertools.combinations_with_replacement(range(dimension), order)
    return np.fromiter(itertools.chain.from_iterable(listed), np.intp).reshape(-1, order).T.copy()


@functools.cache
def multiplicities(order: int, dimension: int) -> Array:
    indices = multisets(order, dimension)
    repeats = [(indices[: m + 1] == indices[m]).sum(0) for m in range(order)]
    return np.asarray(math.factorial(order) / np.prod(repeats, axis=0))


@functools.cache
def joined(first: int, second: int, dimension: int) -> Array:
    """The position of the entry that joins each multiset of one order with each of the other."""
    left, right = multisets(first, dimension), multisets(second, dimension)
    both = np.stack(np.broadcast_arrays(*left[:, :, None], *right[:, None, :]))
    shape = (dimension,) * (first + second)
    distinct = np.ravel_multi_index(tuple(multisets(first + second, dimension)), shape)
    return np.searchsorted(distinct, np.ravel_multi_index(tuple(np.sort(both, axis=0)), shape))


def power(x: Array, order: int) -> Array:
    """The distinct entries of an outer power."""
    return x if order == 1 else np.multiply.reduce(x[multisets(order, len(x))])


def factor(flat: Array, is_symmetric: bool, rank: int | None) -> tuple[Array, Array, Array]:
    """The flattening as left @ diag(values) @ right.T, without the values that are rounding."""
    if is_symmetric:
        values, left = np.linalg.eigh(flat)
        right = left
    else:
        left, values, transposed = np.linalg.svd(flat, full_matrices=False)
        right = transposed.T
    sizes = np.abs(values)
    kept = np.argsort(-sizes)[: rank or np.count_nonzero(sizes > 1e-10 * sizes.max())]
    return left[:, kept], values[kept], right[:, kept]


def climb(basis: Array, n: int, x: Array) -> tuple[Array, Array]:
    """A maximum of f, the squared norm of the projection of x^n; and that projection."""
    rank, dimension, _ = basis.shape
    rows, largest_shift = basis.reshape(rank * dimension, -1), math.sqrt((n - 1) / n)
    x = x / math.sqrt(x.dot(x))
    for _ in range(MOST_STEPS):
        contracted = rows.dot(power(x, n - 1)).reshape(rank, dimension)
        projection = contracted.dot(x)
        f = min(float(projection.dot(projection)), 1.0)
        shift = largest_shift * (1 - f / 2 if f <= 2 / 3 else math.sqrt(2 * f * (1 - f)))
        moved = projection.dot(contracted) + shift * x
        moved /= math.sqrt(moved.dot(moved))
        step, x = moved - x, moved
        if step.dot(step) < STEP_TOLERANCE**2:
            break
    return x, projection


def find_term(basis: Array, n: int, random: np.random.Generator) -> tuple[Array, Array]:
    maxima = []
    for _ in range(MOST_STARTS):
        x, projection = climb(basis, n, random.standard_normal((basis.shape[1],)))
        maxima.append((projection.dot(projection), x, projection))
        if maxima[-1][0] > 1 - SHORTFALL:
            break
    return max(maxima, key=lambda found: found[0])[1:]


def without(direction: Array, rows: Array) -> Array:
    """Reflects `direction` onto the last of the rows, and drops that one."""
    normal = direction / math.sqrt(direction.dot(direction))
    normal[-1] += math.copysign(1, normal[-1])
    rows[:-1] -= np.multiply.outer(normal[:-1], normal.dot(rows) / abs(normal[-1]))
    return rows[:-1]


def subspace_power(
    entries: Array, order: int, dimension: int, rank: int | None = None
) -> tuple[Array, Array]:
    """The weights, and the unit vectors as columns, of a tensor of order 3 or more."""
    n, m = order - order // 2, order // 2
    row_roots, column_roots = (np.sqrt(multiplicities(k, dimension)) for k in (n, m))
    flat = entries[joined(n, m, dimension)] * np.multiply.outer(row_roots, column_roots)
    left, values, right = factor(flat, n == m, rank)

    # With one mode unpacked, a product with the packed x^(n-1) contracts all the others.
    places = joined(1, n - 1, dimension)
    scales = multiplicities(n - 1, dimension) / row_roots[places]
    basis = np.ascontiguousarray(left.T[:, places] * scales).reshape(len(values), -1)
    cobasis = np.ascontiguousarray(right.T * column_roots)
    inverse = np.diag(1 / values)  # of the flattening in those bases

    random = np.random.default_rng(0)
    weights, vectors = np.empty(len(values)), np.empty((dimension, len(values)))
    for r in range(len(values)):
        x, a = find_term(basis.reshape(-1, *places.shape), n, random)
        b = a if n == m else cobasis.dot(power(x, m))
        from_a, from_b = inverse.dot(a), b.dot(inverse)
        weights[r], vectors[:, r] = 1 / b.dot(from_a), x
        basis = without(from_b, basis)
        inverse = without(from_b, without(from_a, inverse).T).T
        if n != m:
            cobasis = without(from_a, cobasis)
    return weights, vectors
