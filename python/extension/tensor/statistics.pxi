# Moments and cumulants. Samples are rows, and averages divide by their number.


cdef Integers lags_of(Call call, lags) except *:
    """One number is refused, since it could mean that lag or so many."""
    return Integers(count=0, items=NULL) if lags is None else integers_of(call, tuple(lags))


def mean(samples: ArrayLike) -> Array:
    """The mean of each column, added in double precision."""
    call = new_call()
    run(call, polyad_mean(source_of(call, samples), &call.out))
    return take(&call.out)


def covariance(samples: ArrayLike) -> Array:
    """E[x x'] of the centred samples, with ' the conjugate transpose."""
    call = new_call()
    run(call, polyad_covariance(source_of(call, samples), &call.out))
    return take(&call.out)


def power_spectrum(samples: ArrayLike, length: int) -> Array:
    """Welch's estimate for each column, at ``length // 2 + 1`` frequencies up to half the rate.

    Segments of `length` samples, a power of two, overlap by half. White noise gives its variance.
    """
    call = new_call()
    run(call, polyad_power_spectrum(tensor(call, samples), integer_of(length), &call.out))
    return take(&call.out)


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
    call = new_call()
    source = source_of(call, samples, epoch_length)
    listed = lags_of(call, lags)
    run(call, polyad_lagged_covariances(source, listed.count, listed.items, &call.out))
    return take(&call.out)


def moment(samples: ArrayLike, order: int) -> SymmetricTensor:
    """The moment tensor of real samples, not centred; otherwise as `cumulant`."""
    call = new_call()
    run(call, polyad_moment(source_of(call, samples), int_of(order), &call.packed_out))
    return take_symmetric(&call.packed_out)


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
        If a sample is NaN or infinite, or complex; see `complex_cumulant`. Also if the result is
        too large or small for the samples' type, as float32 near 1e-13 is at order 4.
    """
    call = new_call()
    run(call, polyad_cumulant(source_of(call, samples), int_of(order), &call.packed_out))
    return take_symmetric(&call.packed_out)


def complex_cumulant(samples: ArrayLike) -> Array:
    """Cum(z_i, z_j*, z_k, z_l*) as a Hermitian matrix, over the pairs i <= k and j <= l."""
    call = new_call()
    run(call, polyad_complex_cumulant(source_of(call, samples), &call.out))
    return take(&call.out)
