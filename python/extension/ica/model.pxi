# Applying and storing a model, for the estimator in polyad/_ica.py.


class Model(Protocol):
    """Where the estimator keeps a model."""

    mean_: Array
    components_: Array
    mixing_: Array
    n_features_in_: int
    units_: tuple[str, ...] | None
    rate_: float | None
    highpass_: float | None
    scales_: Array | None
    positions_: Array | None
    projectors_: Array | None
    check_size: bool


cdef int view_model(Call call, estimator, polyad_ica *model) except -1:
    clear(model)
    put_operand(call, estimator.mean_, &model.mean)
    put_operand(call, estimator.components_, &model.unmixing)
    put_operand(call, estimator.mixing_, &model.mixing)
    # Scales of other channels are those of a model that the user has since cut down.
    scales = estimator.scales_
    if scales is not None and len(scales) == model.mean.extent[0]:
        model.scales = tensor(call, scales)[0]
    model.takes_any_size = not estimator.check_size
    return 0


cdef const char **units_of(Call call, units, int64_t channels) except? NULL:
    """One unit stands for all channels."""
    if units is None:
        return NULL
    listed = (units,) * channels if isinstance(units, str) else tuple(units)
    require_count(len(listed), channels, "units")
    return texts_of(call, listed)


cdef int view_labelled_model(Call call, estimator, tuple names, polyad_ica *model) except -1:
    view_model(call, estimator, model)
    channels = polyad_tensor_size(&model.mean)
    if names:
        require_count(len(names), channels, "channel names")
        model.channel_names = <char **>texts_of(call, names)
    model.units = <char **>units_of(call, estimator.units_, channels)
    model.rate, model.highpass = real_of(estimator.rate_), real_of(estimator.highpass_)
    if estimator.positions_ is not None and len(estimator.positions_) == channels:
        model.positions = tensor(call, np.asarray(estimator.positions_, float))[0]
    if estimator.projectors_ is not None and np.shape(estimator.projectors_)[-1] == channels:
        model.projectors = tensor(call, np.asarray(estimator.projectors_, float))[0]
    return 0


cdef tuple lines_from(char **lines, int64_t count):
    return tuple([text_from(lines[c]) for c in range(count)]) if lines else None


cdef int take_model(polyad_ica *model, estimator) except -1:
    estimator.mean_ = take(&model.mean)
    estimator.components_ = take(&model.unmixing)
    estimator.mixing_ = take(&model.mixing)
    estimator.n_features_in_ = model.mean.extent[0]
    estimator.units_ = lines_from(model.units, model.mean.extent[0])
    estimator.rate_, estimator.highpass_ = model.rate or None, model.highpass or None
    estimator.scales_ = take(&model.scales)
    estimator.positions_, estimator.projectors_ = take(&model.positions), take(&model.projectors)
    return 0


def ica_convert(
    estimator: Model,
    channel_names: tuple[str, ...],
    units: str | Sequence[str] | None,
    scale: float | None,
) -> None:
    """Replaces the estimator's model."""
    call = new_call()
    cdef polyad_ica model, converted
    view_labelled_model(call, estimator, channel_names, &model)
    listed, factor = units_of(call, units, polyad_tensor_size(&model.mean)), real_of(scale)
    clear(&converted)
    try:
        run(call, polyad_ica_convert(&model, listed, factor, &converted))
        take_model(&converted, estimator)
        estimator.check_size = not converted.takes_any_size
    finally:
        polyad_ica_free(&converted)


def ica_transform(estimator: Model, samples: ArrayLike) -> Array:
    call = new_call()
    cdef polyad_ica model
    view_model(call, estimator, &model)
    run(call, polyad_ica_transform(&model, tensor(call, samples), &call.out))
    return take(&call.out)


def ica_inverse_transform(estimator: Model, sources: ArrayLike) -> Array:
    call = new_call()
    cdef polyad_ica model
    view_model(call, estimator, &model)
    run(call, polyad_ica_inverse_transform(&model, tensor(call, sources), &call.out))
    return take(&call.out)


def ica_remove(
    estimator: Model, samples: ArrayLike, components: tuple[int, ...], out: Array | None
) -> Array:
    call = new_call()
    cdef polyad_ica model
    view_model(call, estimator, &model)
    view, listed = tensor(call, samples), integers_of(call, components)
    run(call, polyad_ica_remove(&model, view, listed.count, listed.items, output(call, out)))
    return take_output(call)


def ica_save(estimator: Model, folder: bytes, channel_names: tuple[str, ...]) -> None:
    call = new_call()
    cdef polyad_ica model
    view_labelled_model(call, estimator, channel_names, &model)
    run(call, polyad_ica_save(&model, bytes_of(call, folder)))


def ica_load(estimator: Model, folder: bytes) -> list[str]:
    """Puts the model into `estimator`, and gives any channel names."""
    call = new_call()
    cdef polyad_ica model
    clear(&model)
    try:
        run(call, polyad_ica_load(bytes_of(call, folder), &model))
        take_model(&model, estimator)
        return list(lines_from(model.channel_names, model.mean.extent[0]) or ())
    finally:
        polyad_ica_free(&model)
