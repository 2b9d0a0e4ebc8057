# PARAFAC2 models.


@dataclass(slots=True, eq=False)
class Parafac2Result(Result):
    """Slice k is ``projections[k] @ B @ diag(weights * A[k]) @ C.T``.

    It unpacks as ``weights, factors, projections``, like TensorLy's.

    Attributes
    ----------
    weights : ndarray
        Positive and falling.
    factors : list of ndarray
        A, with a row for each slice; B, rank x rank; and C, with a row for each column of the
        slices. All have unit columns.
    projections : list of ndarray
        For each slice, its length x rank, with orthonormal columns.
    relative_error : float
    is_degenerate : bool
        Some terms are large and nearly cancel, so a best fit of this rank may not exist.
    starts, starts_at_best : int
        The starts that were run, and those that reached its error.
    core_consistency : float
        In percent, of the projected slices. NaN if there are fewer slices than terms.
    """

    weights: Array
    factors: list[Array]
    projections: list[Array]
    relative_error: float
    is_degenerate: bool
    starts: int
    starts_at_best: int
    core_consistency: float

    def profiles(self) -> list[Array]:
        """Each slice's own factor, ``projections[k] @ B``, with unit columns."""
        return for_each_slice(self, polyad_parafac2_profiles)

    def reconstruct(self) -> list[Array]:
        """The model of each slice, without any padding."""
        return for_each_slice(self, polyad_parafac2_reconstruct)

    def to_tensorly(self) -> tuple[Array, list[Array], list[Array]]:
        """TensorLy's ``(weights, factors, projections)``."""
        return self.weights, list(self.factors), list(self.projections)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]

    def __repr__(self) -> str:
        slices, columns = len(self.projections), len(self.factors[2])
        shape = f"{counted(slices, 'slice')} with {counted(columns, 'column')}"
        return summary(self, f"rank {len(self.weights)} of {shape}")


ctypedef polyad_status (*SliceFunction)(
    const polyad_parafac2_model *, int64_t, polyad_tensor *
) noexcept nogil


cdef polyad_tensor *slices_of(Call call, tuple arrays) except NULL:
    """Views of one type, of any number."""
    items = <polyad_tensor *>allocate(call, len(arrays) * sizeof(polyad_tensor))
    for k in range(len(arrays)):
        put_operand(call, arrays[k], &items[k])
    return items


cdef list for_each_slice(result, SliceFunction function):
    call = new_call(may_be_long=True)
    cdef polyad_parafac2_model model
    view_cp(call, result.weights, result.factors, &model.cp)
    projections = tuple(result.projections)
    model.count, model.projections = len(projections), slices_of(call, projections)
    arrays = []
    cdef int64_t k
    for k in range(model.count):
        clear(&call.out)
        run(call, function(&model, k, &call.out))
        arrays.append(take(&call.out))
    return arrays


def parafac2(
    slices: Iterable[ArrayLike],
    rank: int,
    *,
    nonnegative: bool | int | Iterable[int] = False,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Parafac2Result:
    """The PARAFAC2 model that fits best: CP in which each slice has its own profiles.

    Parameters
    ----------
    slices : sequence of matrices, or array_like of order 3
        They share their columns, and have at least `rank` rows and columns. Rows at a slice's end
        that are all NaN or masked are padding. No other entry may be missing.
    rank : int
    nonnegative : bool, int or sequence of int
        0 for the slices' weights A, 2 for the columns' loadings C, and True for both.
    starts, seed : optional
        By default it starts again until the fit is exact or the best error has been met again.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a step. The defaults are 1e-9 (1e-6 in
        single precision) and 5000.

    Returns
    -------
    Parafac2Result
    """
    call = new_call()
    listed = tuple(slices)
    cdef polyad_tensor *views = slices_of(call, listed)
    cdef int64_t count = len(listed)
    cdef polyad_parafac2_options options
    clear(&options)
    options.nonnegative = mode_set_of(nonnegative, 3)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_parafac2_model model
    clear(&model)
    try:
        run(call, polyad_parafac2(count, views, int_of(rank), &options, &model))
        result = new_result(Parafac2Result, &model.cp.convergence, &model.cp.notes)
        result.weights = take(&model.cp.weights)
        result.factors = take_list(model.cp.order, model.cp.factors)
        result.projections = take_list(model.count, model.projections)
        result.relative_error = model.cp.relative_error
        result.is_degenerate = model.cp.is_degenerate
        result.starts = model.cp.starts
        result.starts_at_best = model.cp.starts_at_best
        result.core_consistency = model.cp.core_consistency
        return warned(result)
    finally:
        polyad_parafac2_model_free(&model)
