"""Beamformers, measures and bounds, for when the true mixing matrix is known.

`mixing` and `estimate` are channels x sources, for sources of unit variance, like `ICA.mixing_`.
`unmixing` is sources x channels, like `ICA.components_`. Each function finds the best order and
phases itself, and row p of a result belongs to the true source p.
"""

from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from polyad import _core
from polyad._arrays import BEAMFORMERS, Array


class SeparationQuality(NamedTuple):
    """Power ratios, not decibels.

    Attributes
    ----------
    isr : ndarray
        ``[p, q]``: the power of source q in estimate p.
    sir : ndarray
        ``[p, q]``: that of source p over that of source q.
    snr, sinr : ndarray
        ``[p]``: that of source p over that of the noise, and over that of all else.
    """

    isr: Array
    sir: Array
    snr: Array
    sinr: Array


def beamform(
    mixing: ArrayLike, kind: Literal["lcmv", "mvdr"] = "lcmv", covariance: ArrayLike | None = None
) -> Array:
    """An unmixing matrix for a mixing matrix.

    Parameters
    ----------
    mixing : array_like, shape (n_channels, n_sources)
    kind : {"lcmv", "mvdr"}
        Cancel the other sources, or minimize them and the noise together.
    covariance : array_like, optional
        Of the samples, which MVDR needs.

    Returns
    -------
    ndarray, shape (n_sources, n_channels)
    """
    return _core.beamform(BEAMFORMERS[kind], mixing, covariance)


def amari_index(unmixing: ArrayLike, mixing: ArrayLike) -> float:
    """0 for a perfect separation and at most 1, whatever the order and phase of the rows."""
    return _core.amari_index(unmixing, mixing)


def minimum_distance_index(unmixing: ArrayLike, mixing: ArrayLike) -> float:
    """0 for a perfect separation and at most 1, whatever the order and scale of the rows."""
    return _core.minimum_distance_index(unmixing, mixing)


def separation_measure(
    unmixing: ArrayLike, mixing: ArrayLike, noise_covariance: ArrayLike | None = None
) -> SeparationQuality:
    """The interference and the noise that these filters leave."""
    return SeparationQuality(*_core.separation_measure(unmixing, mixing, noise_covariance))


def mixing_error(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> float:
    """The Frobenius norm of ``align_mixing(estimate, mixing) - mixing``."""
    return _core.mixing_error(estimate, mixing, unit_norm, False)


def align_mixing(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> Array:
    """The estimate in the order and phases nearest to `mixing`; `unit_norm` normalizes both."""
    return _core.mixing_error(estimate, mixing, unit_norm, True)


def rejection_rates(estimate: ArrayLike, mixing: ArrayLike) -> Array:
    """Cardoso's P: the power of source q that the estimate's LCMV filter p lets through."""
    return _core.rejection_rates(estimate, mixing, None)


def interference_bound(estimate: ArrayLike, mixing: ArrayLike) -> Array:
    """The least ``P[p, q] + P[q, p]`` that the estimate's whitening allows any rotation."""
    return _core.interference_bound(estimate, mixing, None)


def mixing_error_bound(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> float:
    """The least `mixing_error` that the estimate's whitening allows any rotation."""
    return _core.mixing_error_bound(estimate, mixing, unit_norm)


def hardness(mixing: ArrayLike, noise_variance: float) -> Array:
    """All that a mixture and white noise do to an orthogonal method: the variance over M' M."""
    return _core.hardness(mixing, noise_variance)


def pairwise_bound(mixing: ArrayLike, noise_variance: float) -> Array:
    """Cardoso's lower bound on the number of samples times the mean of ``P[p, q] + P[q, p]``."""
    return _core.pairwise_bound(mixing, noise_variance)


def jade_rates(mixing: ArrayLike, noise_variance: float, k: ArrayLike, ell: ArrayLike) -> Array:
    """The number of samples times JADE's mean `rejection_rates`, to first order in the noise.

    Parameters
    ----------
    mixing : array_like
        A complex one stands for circular complex signals. A real one takes no noise.
    noise_variance : float
    k, ell : array_like, shape (n_sources,)
        E|s|^4 - 2 and E|s|^6 - (E|s|^4)^2 of each source. For real sources k is E s^4 - 3, and
        `ell` also loses (E s^3)^2.

    Returns
    -------
    ndarray, shape (n_sources, n_sources)
    """
    return _core.jade_rates(mixing, noise_variance, k, ell)
