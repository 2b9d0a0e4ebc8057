# Maps of the scalp, and what components may be.


def electrode_positions(names: Iterable[str]) -> Array:
    """Unit vectors (right, front, up) for names of the 10-05 system; NaN for other names."""
    call = new_call()
    listed = tuple(names)
    run(call, polyad_electrode_positions(len(listed), texts_of(call, listed), &call.out))
    return take(&call.out)


@dataclass(slots=True, eq=False)
class ScalpMaps:
    """The head from above, with the nose up and the equator at a distance of 1.

    Attributes
    ----------
    places : ndarray, shape (n_channels, 2)
    reach : float
        Each map covers the square from -reach to reach, and has meaning within that circle.
    values : ndarray, shape (n_maps, size, size)
        Rows go from the back to the front.
    """

    places: Array
    reach: float
    values: Array


def scalp_maps(positions: ArrayLike, weights: ArrayLike, size: int = 64) -> ScalpMaps:
    """A thin-plate spline through each column of `weights`, such as a mixing matrix.

    Parameters
    ----------
    positions : array_like, shape (n_channels, 3)
        To the right, the front and the top, in any unit; NaN where unknown.
    weights : array_like, shape (n_channels, n_maps)
    size : int
    """
    call = new_call()
    cdef polyad_maps maps
    clear(&maps)
    try:
        run(call, polyad_scalp_maps(
            tensor(call, positions), tensor(call, weights), integer_of(size), &maps))
        return ScalpMaps(take(&maps.places), maps.reach, take(&maps.values))
    finally:
        polyad_maps_free(&maps)


@dataclass(slots=True, eq=False)
class ComponentLabel:
    """What a component may be, by plain rules. A figure that could not be taken is NaN.

    Attributes
    ----------
    label : {"eye", "heart", "muscle", "line", "channel"} or None
    reason : str
    eye_correlation, heart_correlation : float
        The largest with an EOG lead or the frontal electrodes, and with an ECG lead.
    periodicity : float
        The share of the time in regular beats, of 40 to 170 a minute.
    slow_share, line_share : float
        Of the power: that below 5 Hz, and that in peaks at 50 or 60 Hz and their multiples.
    fast_ratio : float
        The power's density from 25 to 100 Hz, over that from 3 to 15.
    focality : float
        The share of the mixing vector's squares in its strongest channel.
    """

    label: Literal["eye", "heart", "muscle", "line", "channel"] | None
    reason: str
    eye_correlation: float
    heart_correlation: float
    periodicity: float
    slow_share: float
    fast_ratio: float
    line_share: float
    focality: float


cdef label_from(const polyad_component_label *found):
    cdef const char *name = polyad_label_name(found.label)
    return ComponentLabel(
        label=text_from(name) if name else None,
        reason=text_from(found.reason),
        eye_correlation=found.eye_correlation,
        heart_correlation=found.heart_correlation,
        periodicity=found.periodicity,
        slow_share=found.slow_share,
        fast_ratio=found.fast_ratio,
        line_share=found.line_share,
        focality=found.focality,
    )


def ica_label(
    estimator: Model,
    names: tuple[str, ...],
    samples: ArrayLike,
    *,
    sample_mask: ArrayLike | None = None,
    rate: float | None = None,
    positions: ArrayLike | None = None,
    leads: ArrayLike | None = None,
    lead_names: tuple[str, ...] = (),
) -> list[ComponentLabel]:
    call = new_call()
    cdef polyad_ica model
    view_labelled_model(call, estimator, names, &model)
    source = source_of(call, samples)
    mask_samples(call, source, mask_of(sample_mask))
    cdef polyad_label_options options
    clear(&options)
    options.rate = real_of(rate)
    options.positions = optional_tensor(call, positions)
    if leads is not None:
        options.leads = source_of(call, leads)
        require_count(len(lead_names), options.leads.samples.extent[1], "names of leads")
        options.lead_names = texts_of(call, lead_names)
    cdef int64_t count = model.unmixing.extent[0]
    found = <polyad_component_label *>allocate(call, count * sizeof(polyad_component_label))
    run(call, polyad_ica_label(&model, source, &options, found))
    return [label_from(&found[j]) for j in range(count)]
