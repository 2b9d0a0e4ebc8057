# CP models.


@dataclass(slots=True, eq=False)
class CPResult(Result):
    """A weighted sum of outer products. It unpacks as ``weights, factors``, like TensorLy's.

    Attributes
    ----------
    weights : ndarray
        By falling magnitude, unless a mode was fixed: positive, or signed in a symmetric model.
    factors : list of ndarray
        With a unit column for each term; of a symmetric model, one array repeated.
    relative_error : float
        Over the observed entries.
    is_degenerate : bool
        Some terms are large and nearly cancel, so a best fit of this rank may not exist.
    starts, starts_at_best : int
        The starts that were run at this rank, and those that reached its error.
    rank_choice : {"given", "exact", "error", "gap", "fall"}
        How the rank came about: as the lowest that fits exactly or meets `relative_error`, at a
        gap in the `spectrum`, or at the steepest fall of the fitted error.
    spectrum : ndarray or None
        Of a symmetric model: the leading singular values of the tensor's flattening.
    core_consistency : float
        Of a dense model, in percent: near 100 if the terms do not interact, and far below where
        the rank is too high. NaN if an extent is below the rank.
    nonnegative : tuple of int
        The modes that were held non-negative.
    """

    weights: Array
    factors: list[Array]
    relative_error: float
    is_degenerate: bool
    starts: int = 1
    starts_at_best: int = 1
    rank_choice: Literal["given", "exact", "error", "gap", "fall"] = "given"
    spectrum: Array | None = None
    core_consistency: float = float("nan")
    nonnegative: tuple[int, ...] = ()

    def project(
        self, x: ArrayLike, mode: int = 0, *, weights: ArrayLike | None = None
    ) -> CPResult:
        """The model of new slices, with the other factors fixed.

        Parameters
        ----------
        x : array_like
            With any extent in `mode`, or without that mode if it is one slice. It may have gaps.
        mode : int
        weights : array_like, optional
            Of the entries, as for `cp`.

        Returns
        -------
        CPResult
            It keeps this model's weights and other factors, so its ``factors[mode]`` compares
            with this one's, and is non-negative if that was held so.
        """
        call = new_call(may_be_long=True)
        cdef polyad_cp_model model, projected
        view_cp(call, self.weights, self.factors, &model)
        model.nonnegative = mode_set_of(self.nonnegative, model.order)
        cdef polyad_tensor *slices = tensor(call, x)
        cdef polyad_cp_options options
        clear(&options)
        options.weights = entry_weights(call, weights, slices)
        cdef int along = mode_of(mode, model.order)
        clear(&projected)
        try:
            run(call, polyad_cp_project(&model, slices, along, &options, &projected))
            return take_cp(&projected)
        finally:
            polyad_cp_model_free(&projected)

    def reconstruct(self) -> Array:
        """The dense tensor of the model. `SymmetricTensor.from_powers` gives a packed one."""
        call = new_call(may_be_long=True)
        cdef polyad_cp_model model
        view_cp(call, self.weights, self.factors, &model)
        run(call, polyad_cp_reconstruct(&model, &call.out))
        return take(&call.out)

    def plot(
        self, axes: Sequence[ArrayLike | None] | None = None, names: Sequence[str] | None = None
    ) -> Any:
        """A matplotlib figure of each mode's loadings. Imaginary parts are dotted.

        Parameters
        ----------
        axes : sequence, optional
            For each mode the values to plot against, such as wavelengths, or None.
        names : sequence of str, optional
            Of the modes.
        """
        from polyad._plots import plot_factors

        return plot_factors(self.factors, axes, names)

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """TensorLy's ``(weights, factors)``."""
        return self.weights, list(self.factors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]

    def __repr__(self) -> str:
        shape = extents([len(factor) for factor in self.factors])
        return summary(self, f"rank {len(self.weights)} of {shape}")


cdef take_quiet_cp(polyad_cp_model *model):
    result = new_result(CPResult, &model.convergence, &model.notes)
    result.weights = take(&model.weights)
    result.factors = take_list(model.order, model.factors)
    result.relative_error = model.relative_error
    result.is_degenerate = model.is_degenerate
    result.starts = model.starts
    result.starts_at_best = model.starts_at_best
    result.rank_choice = polyad_rank_choice_name(model.rank_choice)
    result.spectrum = take(&model.spectrum)
    result.core_consistency = model.core_consistency
    result.nonnegative = tuple([n for n in range(model.order) if model.nonnegative >> n & 1])
    return result


cdef take_cp(polyad_cp_model *model):
    return warned(take_quiet_cp(model))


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


cdef polyad_tensor *entry_weights(Call call, weights, const polyad_tensor *x) except? NULL:
    if weights is None:
        return NULL
    given, shape = array_of(weights), tuple([x.extent[n] for n in range(x.order)])
    try:
        repeated = np.broadcast_to(given, shape)
    except ValueError:
        raise ValueError(
            f"weights of shape {np.shape(given)} do not broadcast to that of x, {shape}") from None
    return tensor(call, repeated)


cdef polyad_cp_model *start_of(Call call, start) except? NULL:
    """A model, ``(weights, factors)`` or a list of factors, of which some may be None."""
    if start is None:
        return NULL
    weights, factors = None, tuple(start)
    if len(factors) == 2 and isinstance(factors[1], (list, tuple)) and np.ndim(factors[0]) < 2:
        weights, factors = factors
    if len(factors) > POLYAD_MAX_ORDER:
        raise ValueError(f"a start has at most {<int>POLYAD_MAX_ORDER} factors")
    model = <polyad_cp_model *>allocate(call, sizeof(polyad_cp_model))
    clear(model)
    model.order = len(factors)
    if weights is not None:
        model.weights = tensor(call, weights)[0]
    for n in range(model.order):
        if factors[n] is not None:
            model.factors[n] = tensor(call, factors[n])[0]
    return model


cdef polyad_cp_options cp_options_of(
    Call call, const polyad_tensor *entries, nonnegative, unimodal, ridge, weights, start, fixed,
    starts, seed,
) except *:
    cdef polyad_cp_options options
    clear(&options)
    options.nonnegative = mode_set_of(nonnegative, entries.order)
    options.unimodal = mode_set_of(unimodal, entries.order)
    options.fixed = mode_set_of(fixed, entries.order)
    options.ridge = real_of(ridge)
    options.weights = entry_weights(call, weights, entries)
    options.start = start_of(call, start)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    return options


def cp(
    x: ArrayLike,
    rank: int,
    *,
    nonnegative: bool | int | Iterable[int] = False,
    unimodal: bool | int | Iterable[int] = False,
    ridge: float = 0.0,
    weights: ArrayLike | None = None,
    start: Iterable[Any] | None = None,
    fixed: int | Iterable[int] | None = None,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """The CP (PARAFAC) model that fits best.

    Parameters
    ----------
    x : array_like
        Of order 2 or more. An entry that is NaN or masked is missing. A slice that is missing
        whole gets a row of NaN.
    rank : int
    nonnegative : bool, int or sequence of int
        The modes whose factors have no negative entry; True for all.
    unimodal : bool, int or sequence of int
        The modes whose columns are non-negative, rise and then fall.
    ridge : float
        This times the sum of the terms' squared weights is added to the squared error.
    weights : array_like, optional
        Broadcast to the shape of `x`. Each entry's squared error counts so many times, so inverse
        variances are best; 0 makes it missing.
    start : CPResult, (weights, factors) or list of factors, optional
        A factor may be None. If none is, it is by default the only start.
    fixed : int or sequence of int, optional
        The modes that keep the start's vectors, at unit length. The terms then keep their order.
    starts, seed : optional
        By default it starts again until the best fit is certain or has been met again.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a sweep. The defaults are 1e-9 (1e-6 in
        single precision) and 5000.

    Returns
    -------
    CPResult
    """
    call = new_call()
    cdef polyad_tensor *entries = tensor(call, x)
    cdef polyad_cp_options options = cp_options_of(
        call, entries, nonnegative, unimodal, ridge, weights, start, fixed, starts, seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_cp(entries, int_of(rank), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)


def symmetric_cp(
    t: SymmetricTensor | ArrayLike,
    rank: int | None = None,
    *,
    relative_error: float | None = None,
    orthogonal: bool = False,
    ridge: float = 0.0,
    start: ArrayLike | None = None,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult | CPStack:
    """A symmetric tensor as a sum of outer powers. Real ones have signed weights.

    Parameters
    ----------
    t : SymmetricTensor or array_like
        Real or complex, of order 2 or more.
    rank : int, optional
        It may exceed the dimension. By default it is the lowest that fits exactly, or else the one
        at which the terms give way to noise.
    relative_error : float, optional
        Take the lowest rank, up to any `rank`, that meets this.
    orthogonal : bool
        Keep the vectors orthonormal.
    ridge : float
        This times the sum of the squared weights is added to the squared error.
    start : array_like, shape (dimension, rank), optional
        Vectors to start from. Without `starts` it is the only start.
    starts, seed : optional
        By default it starts again until the fit is exact or the best error has been met again.
    tol, max_iter, progress : optional
        The residual is the relative size of a Gauss-Newton step. The defaults are 1e-10 and 500.

    Returns
    -------
    CPResult
        Or a CPStack, for a stacked SymmetricTensor.
    """
    call = new_call()
    cdef polyad_symmetric_cp_options options
    clear(&options)
    options.relative_error = real_of(relative_error)
    options.orthogonal = orthogonal
    options.ridge = real_of(ridge)
    options.start = optional_tensor(call, start)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    options.control = control_of(call, tol, max_iter, progress)
    if is_stack(t):
        return symmetric_cp_of_stack(call, t, rank, &options)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_symmetric_cp(symmetric(call, t), count_of(rank), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)


def symmetric_cp_of_samples(
    samples: ArrayLike,
    order: int,
    rank: int | None = None,
    *,
    moment: bool = False,
    ridge: float = 0.0,
    start: ArrayLike | None = None,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult:
    """The `symmetric_cp` of a cumulant or moment, which for many channels is never formed.

    Parameters
    ----------
    samples : array_like, shape (n_samples, n_channels)
        Real. A memory-mapped array is not loaded.
    order : {3, 4}
    rank : int, optional
    moment : bool
        Take the moment, not centred, in place of the cumulant.
    ridge, start, starts, seed, tol, max_iter, progress : optional
        As for `symmetric_cp`.

    Returns
    -------
    CPResult
        A note says if its relative error is an estimate.
    """
    call = new_call()
    cdef polyad_symmetric_cp_options options
    clear(&options)
    options.ridge = real_of(ridge)
    options.start = optional_tensor(call, start)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_statistic statistic = POLYAD_MOMENT if moment else POLYAD_CUMULANT
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_symmetric_cp_of_samples(
            source_of(call, samples), statistic, int_of(order), count_of(rank), &options, &model))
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
