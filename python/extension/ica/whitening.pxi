# Whitening on its own.

cdef dict WHITENINGS = {"pca": POLYAD_WHITEN_PCA, "zca": POLYAD_WHITEN_ZCA}


@dataclass(slots=True, eq=False)
class Whitening:
    """``(samples - mean) @ whitening.T`` is white, and ``white @ colouring.T + mean`` goes back.

    Attributes
    ----------
    mean : ndarray, shape (n_channels,)
    whitening : ndarray, shape (n_white, n_channels)
        `n_white` is the number of components, or for ZCA of channels.
    colouring : ndarray, shape (n_channels, n_white)
    variances : ndarray, shape (n_components,)
        Of the principal components, falling. They divide by the number of samples.
    samples : int
        Without those that were left out.
    rank : int
        The directions that are stronger than rounding noise.
    notes : tuple of Note
    """

    mean: Array
    whitening: Array
    colouring: Array
    variances: Array
    samples: int
    rank: int
    notes: tuple[Note, ...]

    def transform(self, samples: ArrayLike) -> Array:
        """The white samples, in the precision of these."""
        call = new_call(may_be_long=True)
        held, view = whitening_of(call, self), tensor(call, samples)
        run(call, polyad_whitening_transform(held, view, &call.out))
        return take(&call.out)

    def inverse_transform(self, white: ArrayLike) -> Array:
        """The part of the samples that was kept."""
        call = new_call(may_be_long=True)
        held, view = whitening_of(call, self), tensor(call, white)
        run(call, polyad_whitening_inverse_transform(held, view, &call.out))
        return take(&call.out)


cdef polyad_whitening *whitening_of(Call call, result) except NULL:
    held = <polyad_whitening *>allocate(call, sizeof(polyad_whitening))
    held.mean = tensor(call, np.ascontiguousarray(result.mean))[0]
    held.whitening = tensor(call, np.ascontiguousarray(result.whitening))[0]
    held.colouring = tensor(call, np.ascontiguousarray(result.colouring))[0]
    return held


def whiten(
    samples: ArrayLike,
    components: int | None = None,
    *,
    kind: Literal["pca", "zca"] = "pca",
    variance_share: float | None = None,
    count_by_mdl: bool = False,
    standardize: bool = False,
    rounding_steps: ArrayLike | None = None,
    sample_mask: ArrayLike | None = None,
) -> Whitening:
    """The matrix that makes the channels uncorrelated and of unit variance.

    Parameters
    ----------
    samples : array_like, shape (n_samples, n_channels)
        A memory-mapped array is not loaded.
    components : int, optional
        How many principal components to keep. The default is the rank.
    kind : {"pca", "zca"}
        Give those components, or the white channels that are nearest to the given ones.
    variance_share : float, optional
        Instead, keep the fewest that hold this share of the variance.
    count_by_mdl : bool
        Instead, keep those that Wax and Kailath's test finds above white noise.
    standardize : bool
        Weigh the channels alike in choosing what to keep.
    rounding_steps : array_like, shape (n_channels,), optional
        The step to which each channel's values were rounded.
    sample_mask : array_like of bool, optional
        True for the samples to use.

    Returns
    -------
    Whitening
    """
    call = new_call()
    source = source_of(call, samples)
    mask_samples(call, source, mask_of(sample_mask))
    cdef polyad_whitening_options options
    clear(&options)
    options.kind = <polyad_whitening_kind>choice_of(kind, WHITENINGS)
    options.components = count_of(components)
    options.variance_share = real_of(variance_share)
    options.count_by_mdl, options.standardize = count_by_mdl, standardize
    if rounding_steps is not None:
        options.rounding_steps = doubles(
            call, rounding_steps, source.samples.extent[1], "rounding steps"
        )
    cdef polyad_whitening found
    clear(&found)
    try:
        run(call, polyad_whiten(source, &options, &found))
        result = Whitening(
            mean=take(&found.mean),
            whitening=take(&found.whitening),
            colouring=take(&found.colouring),
            variances=take(&found.variances),
            samples=found.samples,
            rank=found.rank,
            notes=notes_from(&found.notes),
        )
    finally:
        polyad_whitening_free(&found)
    return warned(result)
