"""Movement, products and reductions of dense tensors.

Operands are promoted to one type, as in NumPy. `out` must have that type and the result's shape,
may have any strides, and may not overlap an operand.
"""

from collections.abc import Sequence
from typing import Literal

from numpy.typing import ArrayLike

from polyad import _core
from polyad._arrays import Array, Choice

Form = Literal["plain", "transposed", "adjoint"]
Ordering = Literal["row-major", "kolda-bader", "cyclic"]

_FORMS = Choice("plain", "transposed", "adjoint")
_ORDERINGS = Choice("row-major", "kolda-bader", "cyclic")


def permute(x: ArrayLike, axes: Sequence[int], out: Array | None = None) -> Array:
    """Copy a tensor with its modes in another order.

    Parameters
    ----------
    x : array_like
    axes : sequence of int
        Mode n of the result is mode ``axes[n]`` of `x`.
    out : ndarray, optional

    Returns
    -------
    ndarray
        A C-contiguous copy of ``x.transpose(axes)``, or `out`.
    """
    return _core.permute(x, axes, out)


def unfold(
    x: ArrayLike,
    mode: int | Sequence[int],
    out: Array | None = None,
    *,
    ordering: Ordering = "row-major",
) -> Array:
    """Lay a tensor out as a matrix.

    Parameters
    ----------
    x : array_like
    mode : int or sequence of int
        What the rows stand for; the columns stand for the other modes.
    out : ndarray, optional
    ordering : {"row-major", "kolda-bader", "cyclic"}
        Of the columns: as in TensorLy, as in MATLAB, or as in De Lathauwer's papers.

    Returns
    -------
    ndarray
    """
    return _core.unfold(x, mode, _ORDERINGS[ordering], out)


def fold(
    matrix: ArrayLike,
    mode: int | Sequence[int],
    shape: Sequence[int],
    out: Array | None = None,
    *,
    ordering: Ordering = "row-major",
) -> Array:
    """The tensor of this `shape` whose `unfold` is `matrix`."""
    return _core.fold(matrix, mode, shape, _ORDERINGS[ordering], out)


def mode_product(
    x: ArrayLike, u: ArrayLike, mode: int, out: Array | None = None, *, form: Form = "plain"
) -> Array:
    """Multiply one mode of a tensor by a matrix or a vector.

    Parameters
    ----------
    x : array_like
    u : array_like, shape (rows, x.shape[mode]) or (x.shape[mode],)
        A vector removes the mode.
    mode : int
    out : ndarray, optional
    form : {"plain", "transposed", "adjoint"}
        Use `u` itself, its transpose or its conjugate transpose.

    Returns
    -------
    ndarray
        ``result[..., j, ...]`` is the sum over i of ``x[..., i, ...] * u[j, i]``.
    """
    return _core.mode_product(x, u, mode, _FORMS[form], out)


def mode_products(
    x: ArrayLike,
    factors: Sequence[ArrayLike],
    modes: Sequence[int] | None = None,
    out: Array | None = None,
    *,
    form: Form = "plain",
) -> Array:
    """Multiply several modes, in the order that takes the fewest operations.

    Parameters
    ----------
    x : array_like
    factors : sequence of array_like
        Matrices or vectors, as for `mode_product`.
    modes : sequence of int, optional
        The mode of each factor; by default 0, 1, 2 and so on.
    out : ndarray, optional
    form : {"plain", "transposed", "adjoint"}

    Returns
    -------
    ndarray
    """
    return _core.mode_products(x, factors, modes, _FORMS[form], out)


def mttkrp(
    x: ArrayLike, factors: Sequence[ArrayLike | None], mode: int, out: Array | None = None
) -> Array:
    """An unfolding times the Khatri-Rao product of the other modes' factors, forming neither.

    Parameters
    ----------
    x : array_like
    factors : sequence of array_like
        A matrix of shape (x.shape[n], rank) for each mode n; that of `mode` is not read, and may be
        None.
    mode : int
    out : ndarray, optional

    Returns
    -------
    ndarray, shape (x.shape[mode], rank)
        Nothing is conjugated.
    """
    if -len(factors) <= mode < len(factors) and factors[mode] is None:
        factors = list(factors)
        factors[mode] = factors[(mode + 1) % len(factors)]
    return _core.mttkrp(x, factors, mode, out)


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The outer product, with the modes of `a` and then those of `b`."""
    return _core.outer(a, b, out)


def kronecker(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The Kronecker product of two tensors of one order."""
    return _core.kronecker(a, b, out)


def khatri_rao(matrices: Sequence[ArrayLike], out: Array | None = None) -> Array:
    """The column-wise Kronecker product; the last matrix's rows run fastest."""
    return _core.khatri_rao(matrices, out)


def einsum(
    spec: str,
    *operands: ArrayLike,
    out: Array | None = None,
    path: Sequence[tuple[int, int]] | None = None,
) -> Array:
    """Contract tensors by index labels, in NumPy's notation.

    Parameters
    ----------
    spec : str
        Such as ``"ijk,jr,kr->ir"``. Only modes under ``...`` broadcast.
    *operands : array_like
        Up to 32.
    out : ndarray, optional
    path : sequence of (int, int), optional
        The order of the pairwise products, as `einsum_path` or NumPy's gives it.

    Returns
    -------
    ndarray or scalar
        Always a new array, never a view.
    """
    places = [i for pair in path if not isinstance(pair, str) for i in pair] if path else None
    return _core.einsum(spec, operands, places, out)


def einsum_path(spec: str, *operands: ArrayLike) -> list[tuple[int, int]]:
    """The order that `einsum` would choose: each pair leaves the list, and its product joins it."""
    return _core.einsum_path(spec, operands)


def dot(x: ArrayLike, y: ArrayLike) -> float | complex:
    """The sum of ``x * conj(y)`` over all entries, added in double precision."""
    return _core.dot(x, y)


def norm(x: ArrayLike) -> float:
    """The Frobenius norm, which overflows only if the norm itself does."""
    return _core.norm(x)
