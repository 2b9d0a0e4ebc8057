"""What the solvers return. The compiled module gives each one's fields in this order."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from polyad import _core
from polyad._arrays import Array
from polyad._products import mode_products
from polyad._symmetric import SymmetricTensor


class ConvergenceWarning(UserWarning):
    """A solver stopped above its tolerance. Its result is the best that it found."""


@dataclass(slots=True, eq=False)
class Result:
    """How a solver ended.

    Attributes
    ----------
    stop : {"converged", "stalled", "limit", "cancelled"}
    iterations : int
    residual : float
        What is compared with the tolerance.
    """

    stop: Literal["converged", "stalled", "limit", "cancelled"]
    iterations: int
    residual: float

    @property
    def converged(self) -> bool:
        return self.stop == "converged"


AnyResult = TypeVar("AnyResult", bound=Result)


def checked(result: AnyResult, category: type[Warning] = ConvergenceWarning) -> AnyResult:
    """Warns the public function's caller of a stop that they did not ask for."""
    if result.stop != "converged" and result.stop != "cancelled":
        cause = "raise max_iter" if result.stop == "limit" else "no step improves it"
        warnings.warn(
            f"the fit did not converge in {result.iterations} iterations "
            f"(residual {result.residual:.2g}): {cause}",
            category,
            stacklevel=3,
        )
    return result


@dataclass(slots=True, eq=False)
class TuckerResult(Result):
    """A core times a matrix in each mode. It unpacks as ``core, factors``, like TensorLy's.

    Attributes
    ----------
    core : ndarray or SymmetricTensor
        Packed if the input was.
    factors : list of ndarray
        With orthonormal columns, by falling singular value; of a symmetric model, one array
        repeated.
    singular_values : list of ndarray
        Those kept in each mode.
    relative_error : float
    """

    core: Any
    factors: list[Array]
    singular_values: list[Array]
    relative_error: float

    def reconstruct(self) -> Array:
        """The dense tensor of the model."""
        if isinstance(self.core, SymmetricTensor):
            return self.core.transform(self.factors[0]).to_dense()
        return mode_products(self.core, self.factors)

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """TensorLy's ``(core, factors)``."""
        return np.asarray(self.core), list(self.factors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]


@dataclass(slots=True, eq=False)
class CPResult(Result):
    """A weighted sum of outer products. It unpacks as ``weights, factors``, like TensorLy's.

    Attributes
    ----------
    weights : ndarray
        By falling magnitude: positive, or signed in a symmetric model.
    factors : list of ndarray
        With a unit column for each term; of a symmetric model, one array repeated.
    relative_error : float
        Over the observed entries.
    is_degenerate : bool
        Some terms are large and nearly cancel, so a best fit of this rank may not exist.
    """

    weights: Array
    factors: list[Array]
    relative_error: float
    is_degenerate: bool

    def reconstruct(self) -> Array:
        """The dense tensor of the model. `SymmetricTensor.from_powers` gives a packed one."""
        return _core.cp_reconstruct((self.weights, *self.factors))

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """TensorLy's ``(weights, factors)``."""
        return self.weights, list(self.factors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]


@dataclass(slots=True, eq=False)
class Diagonalization(Result):
    """The rotation that makes a stack most nearly diagonal.

    Attributes
    ----------
    order : int
        Of the stack's tensors.
    rotation : ndarray
        R, whose rows diagonalize: ``R @ A @ R.conj().T``, or R in every mode.
    diagonals : ndarray, shape (count, dimension)
    criterion : float
        The weighted sum of their squared magnitudes.
    off_diagonal, relative_error : float
        The share of the squared norm that is left off them, and its square root.
    starts_at_best : int
    """

    order: int
    rotation: Array
    diagonals: Array
    criterion: float
    off_diagonal: float
    relative_error: float
    starts_at_best: int

    def reconstruct(self) -> Array:
        """The dense stack that the diagonals alone make."""
        return _core.diagonalization_reconstruct(self.order, self.rotation, self.diagonals)


@dataclass(slots=True, eq=False)
class Eigenpairs(Result):
    """The distinct real eigenpairs that were found, by falling value.

    Attributes
    ----------
    values : ndarray
    vectors : ndarray, shape (dimension, count)
    kinds : list of {"maximum", "minimum", "saddle", "degenerate"}
    hits : list of int
        The starts that ended at each; low counts suggest that more pairs exist.
    """

    values: Array
    vectors: Array
    kinds: list[str]
    hits: list[int]


@dataclass(slots=True, eq=False)
class ICAReport(Result):
    """What a fit found out.

    Attributes
    ----------
    method : str
        The one that was used; never "auto".
    cumulant_order, samples : int
    rank : int
        The directions that are stronger than rounding noise.
    spectrum : ndarray
        The strength of each direction, in units of that noise.
    deviation : ndarray
        Of each channel; 0 marks a constant one, which is set aside.
    standardized : bool
        Whether a reduction weighed the channels alike.
    noise_variance : float
        The estimate of `white_noise`.
    spike_sample, spike_channel : int
        A sample over 100 typical deviations out, or -1.
    cumulants : ndarray
        Each source's excess kurtosis, or at order 3 its skewness.
    variance_share : ndarray
    criterion, diagonality : float
        What the method maximized, and the share of the cumulant on its diagonal, or NaN.
    starts_at_best : int
    score : int
        FastICA's contrast: 0 for log cosh, 1 for exp and 2 for cube.
    score_scales : ndarray or None
        Picard's factor at which each source meets its density; negative if sub-Gaussian.
    """

    method: str
    cumulant_order: int
    samples: int
    rank: int
    spectrum: Array
    deviation: Array
    standardized: bool
    noise_variance: float
    spike_sample: int
    spike_channel: int
    cumulants: Array
    variance_share: Array
    criterion: float
    diagonality: float
    starts_at_best: int
    score: int
    score_scales: Array | None
