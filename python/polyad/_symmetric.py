"""Supersymmetric tensors, stored as their distinct entries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from polyad import _core
from polyad._arrays import Array, as_array

Parts = tuple[int, int, Array]


class SymmetricTensor:
    """A tensor that no permutation of its modes changes, or a stack of such tensors.

    Parameters
    ----------
    order, dimension : int
    entries : array_like, shape (size,) or (count, size)
        Those whose indices do not fall, in the order of
        ``itertools.combinations_with_replacement(range(dimension), order)``. They are not copied.

    See Also
    --------
    SymmetricTensor.from_dense, SymmetricTensor.from_powers, symmetrize, cumulant
    """

    __slots__ = ("_parts",)

    def __init__(self, order: int, dimension: int, entries: ArrayLike) -> None:
        array, size = as_array(entries), _core.symmetric_size(order, dimension)
        if size < 0:
            raise ValueError(f"no packed tensor has order {order} and dimension {dimension}")
        if array.ndim not in (1, 2) or array.shape[-1] != size:
            raise ValueError(
                f"order {order} and dimension {dimension} take {size} entries, not {array.shape}"
            )
        self._parts: Parts = (order, dimension, array if array.dtype.kind in "fc" else array * 1.0)

    @staticmethod
    def from_dense(x: ArrayLike, *, stack: bool = False) -> SymmetricTensor:
        """Pack a dense tensor, or a `stack` whose first mode counts them.

        Raises
        ------
        ValueError
            If the asymmetry is above 1e-10 of the norm, or 1e-4 in single precision.
        """
        return wrapped(_core.symmetric_pack_stack(x) if stack else _core.symmetric_pack(x))

    @staticmethod
    def from_powers(
        vectors: ArrayLike, order: int, weights: ArrayLike | None = None
    ) -> SymmetricTensor:
        """The weighted sum of the outer powers of the columns of `vectors`."""
        parts = (vectors,) if weights is None else (vectors, weights)
        return wrapped(_core.symmetric_from_powers(parts, order))

    @property
    def order(self) -> int:
        return self._parts[0]

    @property
    def dimension(self) -> int:
        return self._parts[1]

    @property
    def entries(self) -> Array:
        return self._parts[2]

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the dense tensor."""
        return self.entries.shape[:-1] + (self.dimension,) * self.order

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.entries.dtype

    def to_dense(self) -> Array:
        """All entries, as a new array."""
        return _core.symmetric_unpack(self._parts)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a packed tensor cannot become an array without a copy")
        return np.asarray(self.to_dense(), dtype)

    def __getitem__(self, index: int | tuple[int, ...]) -> Any:
        """One entry, or that of each tensor in a stack."""
        return self._parts[2].T[_core.symmetric_position(self._parts, index)]

    def __iter__(self) -> Iterator[SymmetricTensor]:
        """The tensors of a stack."""
        if self.entries.ndim < 2:
            raise TypeError("only a stack can be iterated; see to_dense and slices")
        return (wrapped((self.order, self.dimension, row)) for row in self.entries)

    def __float__(self) -> float:
        if self.shape:
            raise TypeError("only a tensor of order 0 is a number")
        return float(self.entries[0])

    def __repr__(self) -> str:
        size = f"order {self.order}, dimension {self.dimension}"
        stack = f", stack of {len(self.entries)}" if self.entries.ndim > 1 else ""
        return f"<SymmetricTensor: {size}, {self.dtype}{stack}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SymmetricTensor, self._parts

    def dot(self, other: SymmetricTensor | ArrayLike) -> float | complex:
        """The scalar product of the full tensors; `other` is conjugated."""
        return _core.symmetric_dot(self._parts, packed(other))

    def norm(self) -> float:
        """The Frobenius norm of the full tensor."""
        return _core.symmetric_norm(self._parts)

    def contract(self, vector: ArrayLike, count: int = 1) -> SymmetricTensor:
        """Contract `count` modes with one vector; all of them leave a tensor of order 0."""
        return wrapped(_core.symmetric_contract(self._parts, vector, count))

    def transform(self, u: ArrayLike) -> SymmetricTensor:
        """Multiply every mode by a matrix of `dimension` columns."""
        return wrapped(_core.symmetric_transform(self._parts, u))

    def flatten(self) -> Array:
        """The squarest flattening without its repeats, scaled to keep the singular values."""
        return _core.symmetric_flatten(self._parts)

    def slices(self, order: int) -> SymmetricTensor:
        """The stack of the distinct slices of this order, scaled to keep the norm."""
        return wrapped(_core.symmetric_slices(self._parts, order))


def symmetrize(x: ArrayLike) -> SymmetricTensor:
    """The average of a tensor over all permutations of its modes."""
    return wrapped(_core.symmetrize(x))


def wrapped(parts: Parts) -> SymmetricTensor:
    """A result of the library, which needs no checks."""
    tensor = object.__new__(SymmetricTensor)
    tensor._parts = parts
    return tensor


def packed(t: SymmetricTensor | ArrayLike) -> Parts:
    return t._parts if isinstance(t, SymmetricTensor) else _core.symmetric_pack(t)
