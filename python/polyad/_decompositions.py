"""Tucker and CP models, diagonalization and eigenpairs.

The iterative ones share these parameters, and warn if they do not converge:

tol : float, optional
    Stop at this residual.
max_iter : int, optional
progress : callable, optional
    Called with each iteration's number and residual. Returning False stops the solver.
starts, seed : optional
    Try so many starts, of which all but the first are random, and keep the best. The seed is an
    integer or one of NumPy's generators.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from polyad import _core
from polyad._arrays import Array, Choice, Progress, Seed, seed_of
from polyad._results import CPResult, Diagonalization, Eigenpairs, TuckerResult, checked
from polyad._symmetric import SymmetricTensor, packed, wrapped

Route = Literal["auto", "jacobi", "quasi-newton"]

_ROUTES = Choice("auto", "jacobi", "quasi-newton")


def hosvd(
    x: ArrayLike,
    ranks: int | Sequence[int] | None = None,
    tol: float | None = None,
    *,
    sequential: bool = False,
) -> TuckerResult:
    """The higher-order SVD, whole or truncated.

    Parameters
    ----------
    x : array_like
    ranks : int or sequence of int, optional
        At most so many directions, in all modes or in each.
    tol : float, optional
        Take the smallest ranks that guarantee this relative error.
    sequential : bool
        Truncate each mode before looking at the next, which is faster. Later modes' singular
        values are then those of the truncated tensor.

    Returns
    -------
    TuckerResult
    """
    return TuckerResult(*_core.tucker(x, ranks, tol, sequential, False, None, None, None))


def tucker(
    x: ArrayLike,
    ranks: int | Sequence[int] | None = None,
    *,
    relative_error: float | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> TuckerResult:
    """A locally best Tucker model, by orthogonal iteration from the HOSVD.

    Parameters
    ----------
    x : array_like
    ranks : int or sequence of int, optional
    relative_error : float, optional
        Take the smallest ranks that guarantee this error.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a sweep. The defaults are 1e-9 and 500.

    Returns
    -------
    TuckerResult
    """
    return checked(
        TuckerResult(*_core.tucker(x, ranks, relative_error, False, True, tol, max_iter, progress))
    )


def _symmetric_tucker(t: SymmetricTensor | ArrayLike, *options: Any) -> TuckerResult:
    stop, iterations, residual, core, factor, values, error = _core.symmetric_tucker(
        packed(t), *options
    )
    order = core[0]
    core = wrapped(core) if isinstance(t, SymmetricTensor) else _core.symmetric_unpack(core)
    return TuckerResult(stop, iterations, residual, core, [factor] * order, [values] * order, error)


def hoevd(
    t: SymmetricTensor | ArrayLike, rank: int | None = None, tol: float | None = None
) -> TuckerResult:
    """The higher-order EVD: the HOSVD of a symmetric tensor, with one factor for all modes.

    Parameters
    ----------
    t : SymmetricTensor or array_like
    rank : int, optional
    tol : float, optional
        Take the smallest rank that guarantees this relative error.

    Returns
    -------
    TuckerResult
    """
    return _symmetric_tucker(t, rank, tol, False, None, None, None)


def symmetric_tucker(
    t: SymmetricTensor | ArrayLike,
    rank: int | None = None,
    *,
    relative_error: float | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> TuckerResult:
    """A locally best symmetric Tucker model, from the `hoevd`; otherwise as `tucker`."""
    return checked(_symmetric_tucker(t, rank, relative_error, True, tol, max_iter, progress))


def cp(
    x: ArrayLike,
    rank: int,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """A CP (PARAFAC) model, by accelerated alternating least squares.

    Parameters
    ----------
    x : array_like
        Of order 2 or more. An entry that is NaN or masked is missing.
    rank : int
    starts, seed : optional
        The default is one start, from the HOSVD. CP has local minima, so try more where the rank
        is high for the data.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a sweep. The defaults are 1e-9 (1e-6 in
        single precision) and 5000.

    Returns
    -------
    CPResult
    """
    return checked(
        CPResult(*_core.cp(x, rank, starts, seed and seed_of(seed), tol, max_iter, progress))
    )


def symmetric_cp(
    t: SymmetricTensor | ArrayLike,
    rank: int | None = None,
    *,
    orthogonal: bool = False,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """A real symmetric tensor as a sum of outer powers with signed weights.

    Parameters
    ----------
    t : SymmetricTensor or array_like
        Of order 3 or more.
    rank : int, optional
        It may exceed the dimension. By default it is estimated.
    orthogonal : bool
        Keep the vectors orthonormal.
    starts, seed : optional
    tol, max_iter, progress : optional
        The residual is the relative size of a Gauss-Newton step. The defaults are 1e-10 and 500.

    Returns
    -------
    CPResult
    """
    return checked(
        CPResult(
            *_core.symmetric_cp(
                packed(t), rank, orthogonal, starts, seed and seed_of(seed), tol, max_iter, progress
            )
        )
    )


def best_rank_one(
    t: SymmetricTensor | ArrayLike,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """The eigenpair of largest magnitude that 100 `starts` find, as a model of one term."""
    return checked(
        CPResult(
            *_core.best_rank_one(packed(t), starts, seed and seed_of(seed), tol, max_iter, progress)
        )
    )


def cp_match(a: Iterable[Any], b: Iterable[Any]) -> tuple[Array, float]:
    """Pair the terms of two CP models as well as can be.

    Parameters
    ----------
    a, b : CPResult or (weights, factors)
        `b` has at least as many terms.

    Returns
    -------
    partner : ndarray of int
        The term of `b` for each term of `a`.
    score : float
        The mean of the pairs' cosines times the ratios of their norms; 1 for equal models.
    """
    return _core.cp_match(_terms(*a), _terms(*b))


def _terms(weights: ArrayLike | None, factors: Sequence[ArrayLike]) -> tuple[ArrayLike, ...]:
    return np.ones(np.shape(factors[0])[-1]) if weights is None else weights, *factors


def joint_diagonalize(
    stack: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    route: Route = "auto",
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Diagonalization:
    """The rotation R that makes all of ``R @ A @ R.conj().T`` most nearly diagonal.

    Parameters
    ----------
    stack : array_like, shape (count, n, n)
        Real symmetric matrices, or any complex ones.
    weights : array_like, shape (count,), optional
        Of each matrix's share of the criterion.
    start : array_like, shape (n, n), optional
        A rotation to start from.
    route : {"auto", "jacobi", "quasi-newton"}
    starts, seed : optional
    tol, max_iter, progress : optional
        The residual is the largest angle by which a pair still wants to turn. The defaults are
        1e-7 and 5000.

    Returns
    -------
    Diagonalization
    """
    return checked(
        Diagonalization(
            *_core.joint_diagonalize(
                stack,
                weights,
                start,
                _ROUTES[route],
                starts,
                seed and seed_of(seed),
                tol,
                max_iter,
                progress,
            )
        )
    )


def diagonalize(
    t: SymmetricTensor | ArrayLike,
    *,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    route: Route = "auto",
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Diagonalization:
    """As `joint_diagonalize`, for one real symmetric tensor of any order, or a packed stack."""
    return checked(
        Diagonalization(
            *_core.diagonalize(
                packed(t),
                weights,
                start,
                _ROUTES[route],
                starts,
                seed and seed_of(seed),
                tol,
                max_iter,
                progress,
            )
        )
    )


def eigenpairs(
    t: SymmetricTensor | ArrayLike,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Eigenpairs:
    """The real eigenpairs of a symmetric tensor, with vectors of unit norm.

    Parameters
    ----------
    t : SymmetricTensor or array_like
    starts, seed : optional
        The default is 600 random starts. No search can prove that it found all pairs.
    tol, max_iter, progress : optional
        The defaults are 1e-13 of the tensor's norm, and 100 steps for each start.

    Returns
    -------
    Eigenpairs
    """
    return checked(
        Eigenpairs(
            *_core.eigenpairs(packed(t), starts, seed and seed_of(seed), tol, max_iter, progress)
        )
    )
