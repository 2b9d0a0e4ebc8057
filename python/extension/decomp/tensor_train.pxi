# Tensor trains.


@dataclass(slots=True, eq=False)
class TensorTrainResult:
    """``x[i, j, ...] = cores[0][:, i] @ cores[1][:, j] @ ...``

    Attributes
    ----------
    cores : list of ndarray
        Each is left rank x extent x right rank. All but the last have orthonormal columns, as
        matrices with a column for each right rank.
    relative_error : float
    notes : tuple of Note
    """

    cores: list[Array]
    relative_error: float
    notes: tuple[Note, ...] = ()

    @property
    def ranks(self) -> tuple[int, ...]:
        """With the 1 at each end, as TensorLy has them."""
        return (1, *[core.shape[2] for core in self.cores])

    def reconstruct(self) -> Array:
        """The dense tensor of the model."""
        call = new_call(may_be_long=True)
        cdef polyad_tensor_train_model model
        clear(&model)
        if len(self.cores) > POLYAD_MAX_ORDER:
            raise ValueError(f"a train has at most {POLYAD_MAX_ORDER} cores")
        model.order = len(self.cores)
        for n in range(model.order):
            model.cores[n] = tensor(call, self.cores[n])[0]
        run(call, polyad_tensor_train_reconstruct(&model, &call.out))
        return take_output(call)

    def to_tensorly(self) -> list[Array]:
        """The list that TensorLy's ``TTTensor`` and ``tt_to_tensor`` take."""
        return list(self.cores)

    def __repr__(self) -> str:
        shape = extents([core.shape[1] for core in self.cores])
        return summary(self, f"ranks {self.ranks} of {shape}")


cdef const int64_t *inner_ranks_of(Call call, ranks, int order) except? NULL:
    if ranks is None:
        return NULL
    listed = tuple_of(ranks)
    if len(listed) == order + 1 and listed[0] == listed[order] == 1:
        listed = listed[1:order]
    if len(listed) not in (1, order - 1):
        raise ValueError(
            f"a train of order {order} takes one rank, {order - 1} ranks, or those with a 1 at "
            f"each end, not {listed}"
        )
    return ranks_of(call, listed, order - 1) if order > 1 else NULL


def tensor_train(
    x: ArrayLike, ranks: int | Sequence[int] | None = None, *, relative_error: float | None = None
) -> TensorTrainResult:
    """A tensor train, by a sequence of truncated SVDs.

    Parameters
    ----------
    x : array_like
    ranks : int or sequence of int, optional
        At most this rank between all neighbouring modes, or between each two. The list may have
        TensorLy's 1 at each end.
    relative_error : float, optional
        Take ranks that guarantee this error. With neither option the train is exact.

    Returns
    -------
    TensorTrainResult
    """
    call = new_call(may_be_long=True)
    view = tensor(call, x)
    cdef polyad_tensor_train_options options
    clear(&options)
    options.ranks = inner_ranks_of(call, ranks, view.order)
    options.relative_error = real_of(relative_error)
    cdef polyad_tensor_train_model model
    clear(&model)
    try:
        run(call, polyad_tensor_train(view, &options, &model))
        result = TensorTrainResult(
            take_list(model.order, model.cores), model.relative_error, notes_from(&model.notes)
        )
    finally:
        polyad_tensor_train_model_free(&model)
    return warned(result)
