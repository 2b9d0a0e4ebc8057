# Applying and storing a model, for the estimator in polyad/_ica.py.


class Model(Protocol):
    """Where the estimator keeps a model."""

    mean_: Array
    components_: Array
    mixing_: Array
    n_features_in_: int


cdef int view_model(Call call, estimator, polyad_ica *model) except -1:
    clear(model)
    put_operand(call, estimator.mean_, &model.mean)
    put_operand(call, estimator.components_, &model.unmixing)
    put_operand(call, estimator.mixing_, &model.mixing)
    return 0


cdef int take_model(polyad_ica *model, estimator) except -1:
    estimator.mean_ = take(&model.mean)
    estimator.components_ = take(&model.unmixing)
    estimator.mixing_ = take(&model.mixing)
    estimator.n_features_in_ = model.mean.extent[0]
    return 0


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
    view_model(call, estimator, &model)
    if channel_names:
        require_count(len(channel_names), polyad_tensor_size(&model.mean), "channel names")
        model.channel_names = <char **>texts_of(call, channel_names)
    run(call, polyad_ica_save(&model, bytes_of(call, folder)))


def ica_load(estimator: Model, folder: bytes) -> list[str]:
    """Puts the model into `estimator`, and gives any channel names."""
    call = new_call()
    cdef polyad_ica model
    clear(&model)
    try:
        run(call, polyad_ica_load(bytes_of(call, folder), &model))
        take_model(&model, estimator)
        count = model.mean.extent[0] if model.channel_names else 0
        return [text_from(model.channel_names[c]) for c in range(count)]
    finally:
        polyad_ica_free(&model)
