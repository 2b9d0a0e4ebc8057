# CP models.


@dataclass(slots=True, eq=False)
class CPResult(Result):
    """A weighted sum of outer products. It unpacks as ``weights, factors``, like TensorLy's.

    Attributes
    ----------
    weights : ndarray
        By falling magnitude: positive, or signed in a symmetric model.
    factors : list of ndarray
        With a unit column for each term; of a symmetric model, one array repeated.
    relative_error : float
        Over the observed entries.
    is_degenerate : bool
        Some terms are large and nearly cancel, so a best fit of this rank may not exist.
    """

    weights: Array
    factors: list[Array]
    relative_error: float
    is_degenerate: bool

    def reconstruct(self) -> Array:
        """The dense tensor of the model. `SymmetricTensor.from_powers` gives a packed one."""
        call = new_call(may_be_long=True)
        cdef polyad_cp_model model
        view_cp(call, self.weights, self.factors, &model)
        run(call, polyad_cp_reconstruct(&model, &call.out))
        return take(&call.out)

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """TensorLy's ``(weights, factors)``."""
        return self.weights, list(self.factors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]


cdef take_cp(polyad_cp_model *model):
    result = new_result(CPResult, &model.convergence, &model.notes)
    result.weights = take(&model.weights)
    result.factors = take_list(model.order, model.factors)
    result.relative_error = model.relative_error
    result.is_degenerate = model.is_degenerate
    return warned(result)


cdef int view_cp(Call call, weights, factors, polyad_cp_model *model) except -1:
    listed = tuple(factors)
    if not 1 <= len(listed) <= POLYAD_MAX_ORDER:
        raise ValueError(f"a model has 1 to {<int>POLYAD_MAX_ORDER} factors")
    clear(model)
    model.order = len(listed)
    if weights is None:
        weights = np.ones(np.shape(listed[0])[-1])
    put_operand(call, weights, &model.weights)
    for n in range(model.order):
        put_operand(call, listed[n], &model.factors[n])
    return 0


def cp(
    x: ArrayLike,
    rank: int,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """A CP (PARAFAC) model, by accelerated alternating least squares.

    Parameters
    ----------
    x : array_like
        Of order 2 or more. An entry that is NaN or masked is missing.
    rank : int
    starts, seed : optional
        The default is one start, from the HOSVD. CP has local minima, so try more where the rank
        is high for the data.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a sweep. The defaults are 1e-9 (1e-6 in
        single precision) and 5000.

    Returns
    -------
    CPResult
    """
    call = new_call()
    cdef polyad_cp_options options
    clear(&options)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_cp(tensor(call, x), int_of(rank), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)


def symmetric_cp(
    t: SymmetricTensor | ArrayLike,
    rank: int | None = None,
    *,
    orthogonal: bool = False,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """A real symmetric tensor as a sum of outer powers with signed weights.

    Parameters
    ----------
    t : SymmetricTensor or array_like
        Of order 3 or more.
    rank : int, optional
        It may exceed the dimension. By default it is estimated.
    orthogonal : bool
        Keep the vectors orthonormal.
    starts, seed : optional
    tol, max_iter, progress : optional
        The residual is the relative size of a Gauss-Newton step. The defaults are 1e-10 and 500.

    Returns
    -------
    CPResult
    """
    call = new_call()
    cdef polyad_symmetric_cp_options options
    clear(&options)
    options.orthogonal = orthogonal
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_symmetric_cp(symmetric(call, t), count_of(rank), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)


def cp_match(a: Iterable[Any], b: Iterable[Any]) -> tuple[Array, float]:
    """Pair the terms of two CP models as well as can be.

    Parameters
    ----------
    a, b : CPResult or (weights, factors)
        `b` has at least as many terms.

    Returns
    -------
    partner : ndarray of int
        The term of `b` for each term of `a`.
    score : float
        The mean of the pairs' cosines times the ratios of their norms; 1 for equal models.
    """
    call = new_call()
    cdef polyad_cp_model first, second
    weights, factors = a
    view_cp(call, weights, factors, &first)
    weights, factors = b
    view_cp(call, weights, factors, &second)
    cdef cnp.npy_intp terms = polyad_tensor_size(&first.weights)
    cdef cnp.ndarray partner = cnp.PyArray_ZEROS(1, &terms, cnp.NPY_INT64, 0)
    places = <int64_t *>cnp.PyArray_DATA(partner)
    cdef double score = 0
    run(call, polyad_cp_match(&first, &second, places, &score))
    return partner, score
