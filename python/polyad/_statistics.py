"""Moments and cumulants. Samples are rows, and averages divide by their number."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from polyad import _core
from polyad._arrays import Array, as_array
from polyad._symmetric import SymmetricTensor, wrapped


def mean(samples: ArrayLike) -> Array:
    """The mean of each column, added in double precision."""
    return _core.mean(samples)


def covariance(samples: ArrayLike) -> Array:
    """E[x x'] of the centred samples, with ' the conjugate transpose."""
    return _core.covariance(samples)


def lagged_covariances(
    samples: ArrayLike, lags: Sequence[int], *, epoch_length: int | None = None
) -> Array:
    """E[x(t + lag) x(t)'] of the centred samples.

    Parameters
    ----------
    samples : array_like, shape (n_samples, n_channels)
    lags : sequence of int
    epoch_length : int, optional
        Time breaks after each so many samples, and no pair crosses a break.

    Returns
    -------
    ndarray, shape (len(lags), n_channels, n_channels)
    """
    return _core.lagged_covariances(samples, lags, epoch_length)


def moment(samples: ArrayLike, order: int) -> SymmetricTensor:
    """The moment tensor of real samples, not centred; otherwise as `cumulant`."""
    return wrapped(_core.moment(samples, order))


def cumulant(samples: ArrayLike, order: int = 4) -> SymmetricTensor:
    """The cumulant tensor of real samples.

    Parameters
    ----------
    samples : array_like, shape (n_samples, n_channels)
        A memory-mapped array is not loaded.
    order : int
        From 1.

    Returns
    -------
    SymmetricTensor

    Raises
    ------
    ValueError
        If a sample is NaN or infinite, or complex; see `complex_cumulant`.
    """
    return wrapped(_core.cumulant(samples, order))


def complex_cumulant(samples: ArrayLike) -> Array:
    """Cum(z_i, z_j*, z_k, z_l*) as a Hermitian matrix, over the pairs i <= k and j <= l."""
    return _core.complex_cumulant(samples)


class Accumulator:
    """The moments and cumulants of samples that arrive in blocks. It cannot be pickled.

    Parameters
    ----------
    channels : int
    order : int
        The highest that will be asked for.
    dtype : dtype
        To which blocks are converted.

    Attributes
    ----------
    samples : int
        How many it has seen.
    """

    def __init__(self, channels: int, order: int = 4, dtype: DTypeLike = np.float64) -> None:
        self._layout = channels, order, np.dtype(dtype)
        self._sums = _core.accumulator_new(np.empty((0, channels), dtype), order)
        self._lock = Lock()
        self.samples = 0

    def add(self, samples: ArrayLike) -> None:
        """Take in a block of rows. One that is refused changes nothing."""
        block, dtype = samples, self._layout[2]
        if type(block) is not np.ndarray or block.dtype != dtype:
            block = as_array(samples).astype(dtype, casting="same_kind", copy=False)
        with self._lock:
            self.samples = _core.accumulator_add(self._sums, block)

    def merge(self, other: Accumulator) -> None:
        """Take in all that another accumulator has seen."""
        if other is self:
            raise ValueError("an accumulator cannot be merged with itself")
        first, second = sorted((self._lock, other._lock), key=id)
        with first, second:
            self.samples = _core.accumulator_merge(self._sums, other._sums)

    def __copy__(self) -> Accumulator:
        twin = Accumulator(*self._layout)
        twin.merge(self)
        return twin

    def __deepcopy__(self, memo: object) -> Accumulator:
        return self.__copy__()

    def moment(self, order: int) -> SymmetricTensor:
        """As `polyad.moment` of all the samples so far."""
        with self._lock:
            return wrapped(_core.accumulator_moment(self._sums, order))

    def cumulant(self, order: int = 4) -> SymmetricTensor:
        """As `polyad.cumulant` of all the samples so far."""
        with self._lock:
            return wrapped(_core.accumulator_cumulant(self._sums, order))

    def complex_cumulant(self) -> Array:
        """As `polyad.complex_cumulant` of all the samples so far."""
        with self._lock:
            return _core.accumulator_complex_cumulant(self._sums)
