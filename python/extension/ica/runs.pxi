# Preparing runs and epochs for a fit.


def run_offsets(
    samples: ArrayLike, lengths: Sequence[int], *, sample_mask: ArrayLike | None = None
) -> Array:
    """What to subtract from each run so that all share one level, or zeros if they do already.

    `ICA` does this itself for MNE's runs.

    Parameters
    ----------
    samples : array_like, shape (n_samples, n_channels)
        The runs, one after another.
    lengths : sequence of int
    sample_mask : array_like of bool, optional
        True for the samples to use.

    Returns
    -------
    ndarray, shape (len(lengths), n_channels)
    """
    call = new_call()
    source, listed = source_of(call, samples), integers_of(call, lengths)
    mask_samples(call, source, mask_of(sample_mask))
    run(call, polyad_run_offsets(source, listed.count, listed.items, &call.out))
    return take(&call.out)


def samples_mode(epochs: ArrayLike) -> int:
    """Whether the samples of a three-way array of epochs lie along axis 1 or 2.

    It is the longer, unless that clearly behaves like channels.
    """
    call = new_call()
    cdef int mode = 0
    run(call, polyad_samples_mode(tensor(call, epochs), &mode))
    return mode
