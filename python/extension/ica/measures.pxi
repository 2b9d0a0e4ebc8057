# Beamformers, measures and bounds, for when the true mixing matrix is known.
#
# `mixing` and `estimate` are channels x sources, for sources of unit variance, like `ICA.mixing_`.
# `unmixing` is sources x channels, like `ICA.components_`. Each function finds the best order and
# phases itself, and row p of a result belongs to the true source p.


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
    call = new_call()
    how = <polyad_beamformer>choice_of(kind, BEAMFORMERS)
    m, c = tensor(call, mixing), optional_tensor(call, covariance)
    run(call, polyad_beamform(how, m, c, &call.out))
    return take(&call.out)


def amari_index(unmixing: ArrayLike, mixing: ArrayLike) -> float:
    """0 for a perfect separation and at most 1, whatever the order and phase of the rows."""
    call = new_call()
    cdef double index = 0
    run(call, polyad_amari_index(tensor(call, unmixing), tensor(call, mixing), &index))
    return index


def minimum_distance_index(unmixing: ArrayLike, mixing: ArrayLike) -> float:
    """0 for a perfect separation and at most 1, whatever the order and scale of the rows."""
    call = new_call()
    cdef double index = 0
    run(call, polyad_minimum_distance_index(tensor(call, unmixing), tensor(call, mixing), &index))
    return index


def separation_measure(
    unmixing: ArrayLike, mixing: ArrayLike, noise_covariance: ArrayLike | None = None
) -> SeparationQuality:
    """The interference and the noise that these filters leave."""
    call = new_call()
    w, m = tensor(call, unmixing), tensor(call, mixing)
    noise = optional_tensor(call, noise_covariance)
    cdef polyad_separation_quality quality
    clear(&quality)
    try:
        run(call, polyad_separation_measure(w, m, noise, &quality))
        return SeparationQuality.__new__(  # which takes keywords in half the time
            SeparationQuality,
            isr=take(&quality.isr),
            sir=take(&quality.sir),
            snr=take(&quality.snr),
            sinr=take(&quality.sinr),
        )
    finally:
        polyad_separation_quality_free(&quality)


def mixing_error(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> float:
    """The Frobenius norm of ``align_mixing(estimate, mixing) - mixing``."""
    call = new_call()
    e, m = tensor(call, estimate), tensor(call, mixing)
    cdef double error = 0
    run(call, polyad_mixing_error(e, m, unit_norm, NULL, &error))
    return error


def align_mixing(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> Array:
    """The estimate in the order and phases nearest to `mixing`; `unit_norm` normalizes both."""
    call = new_call()
    e, m = tensor(call, estimate), tensor(call, mixing)
    run(call, polyad_mixing_error(e, m, unit_norm, &call.out, NULL))
    return take(&call.out)


def rejection_rates(estimate: ArrayLike, mixing: ArrayLike) -> Array:
    """Cardoso's P: the power of source q that the estimate's LCMV filter p lets through."""
    call = new_call()
    run(call, polyad_rejection_rates(operand(call, estimate), operand(call, mixing), &call.out))
    return take(&call.out)


def interference_bound(estimate: ArrayLike, mixing: ArrayLike) -> Array:
    """The least ``P[p, q] + P[q, p]`` that the estimate's whitening allows any rotation."""
    call = new_call()
    run(call, polyad_interference_bound(operand(call, estimate), operand(call, mixing), &call.out))
    return take(&call.out)


def mixing_error_bound(estimate: ArrayLike, mixing: ArrayLike, *, unit_norm: bool = False) -> float:
    """The least `mixing_error` that the estimate's whitening allows any rotation."""
    call = new_call()
    e, m = tensor(call, estimate), tensor(call, mixing)
    cdef double bound = 0
    run(call, polyad_mixing_error_bound(e, m, unit_norm, &bound))
    return bound


def hardness(mixing: ArrayLike, noise_variance: float) -> Array:
    """All that a mixture and white noise do to an orthogonal method: the variance over M' M."""
    call = new_call()
    run(call, polyad_hardness(tensor(call, mixing), real_of(noise_variance), &call.out))
    return take(&call.out)


def pairwise_bound(mixing: ArrayLike, noise_variance: float) -> Array:
    """Cardoso's lower bound on the number of samples times the mean of ``P[p, q] + P[q, p]``."""
    call = new_call()
    run(call, polyad_pairwise_bound(tensor(call, mixing), real_of(noise_variance), &call.out))
    return take(&call.out)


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
    call = new_call()
    m = tensor(call, mixing)
    fourth = doubles(call, k, m.extent[1], "values of k")
    sixth = doubles(call, ell, m.extent[1], "values of l")
    run(call, polyad_jade_rates(m, real_of(noise_variance), fourth, sixth, &call.out))
    return take(&call.out)
