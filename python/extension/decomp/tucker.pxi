# Tucker models.


@dataclass(slots=True, eq=False)
class TuckerResult(Result):
    """A core times a matrix in each mode. It unpacks as ``core, factors``, like TensorLy's.

    Attributes
    ----------
    core : ndarray or SymmetricTensor
        Packed if the input was.
    factors : list of ndarray
        With orthonormal columns, by falling singular value; of a symmetric model, one array
        repeated.
    singular_values : list of ndarray
        Those kept in each mode.
    relative_error : float
        Over the observed entries.
    whole : tuple of int
        The modes that were left as they are. Each has a read-only identity as its factor, and no
        singular values.
    """

    core: Any
    factors: list[Array]
    singular_values: list[Array]
    relative_error: float
    whole: tuple[int, ...] = ()

    def reconstruct(self) -> Array:
        """The dense tensor of the model."""
        if isinstance(self.core, SymmetricTensor):
            return self.core.transform(self.factors[0]).to_dense()
        modes = [n for n in range(len(self.factors)) if n not in self.whole]
        return mode_products(self.core, [self.factors[n] for n in modes], modes)

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """TensorLy's ``(core, factors)``."""
        return np.asarray(self.core), list(self.factors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_tensorly())

    def __getitem__(self, index: int) -> Any:
        return self.to_tensorly()[index]

    def __repr__(self) -> str:
        shape, ranks = zip(*[factor.shape for factor in self.factors])
        return summary(self, f"core {extents(ranks)} of {extents(shape)}")


cdef const int64_t *ranks_of(Call call, ranks, int order) except? NULL:
    """One for each mode."""
    if ranks is None:
        return NULL
    listed = integers_of(call, ranks)
    if listed.count != 1 and listed.count != order:
        raise ValueError(f"a tensor of order {order} takes one rank or as many, not {listed.count}")
    each = <int64_t *>allocate(call, order * sizeof(int64_t))
    for n in range(order):
        each[n] = listed.items[n if listed.count > 1 else 0]
        if each[n] < 1:
            raise ValueError(f"a rank must be positive, not {each[n]}")
    return each


ctypedef polyad_status (*TuckerSolver)(
    const polyad_tensor *, const polyad_tucker_options *, polyad_tucker_model *
) noexcept nogil


cdef fit_tucker(Call call, TuckerSolver solve, x, ranks, whole, polyad_tucker_options *options):
    view = tensor(call, x)
    options.whole = mode_set_of(whole, view.order)
    options.ranks = ranks_of(call, ranks, view.order)
    cdef polyad_tucker_model model
    clear(&model)
    try:
        run(call, solve(view, options, &model))
        result = new_result(TuckerResult, &model.convergence, &model.notes)
        result.core = take(&model.core)
        result.factors = take_list(view.order, model.factors)
        result.singular_values = take_list(view.order, model.singular_values)
        result.relative_error = model.relative_error
        result.whole = tuple([n for n in range(view.order) if model.whole >> n & 1])
        for mode in result.whole:
            result.factors[mode].flags.writeable = False
    finally:
        polyad_tucker_model_free(&model)
    return warned(result)


def hosvd(
    x: ArrayLike,
    ranks: int | Sequence[int] | None = None,
    tol: float | None = None,
    *,
    sequential: bool = False,
    whole: int | Sequence[int] | None = None,
) -> TuckerResult:
    """The higher-order SVD, whole or truncated.

    Parameters
    ----------
    x : array_like
    ranks : int or sequence of int, optional
        At most so many directions, in all modes or in each.
    tol : float, optional
        Take the smallest ranks that guarantee this relative error.
    sequential : bool
        Truncate each mode before looking at the next, which is faster. Later modes' singular
        values are then those of the truncated tensor.
    whole : int or sequence of int, optional
        Modes to leave as they are, whatever their ranks.

    Returns
    -------
    TuckerResult
    """
    cdef polyad_tucker_options options
    clear(&options)
    options.relative_error = real_of(tol)
    options.sequential = sequential
    return fit_tucker(new_call(may_be_long=True), polyad_hosvd, x, ranks, whole, &options)


def tucker(
    x: ArrayLike,
    ranks: int | Sequence[int] | None = None,
    *,
    relative_error: float | None = None,
    whole: int | Sequence[int] | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> TuckerResult:
    """A locally best Tucker model, by orthogonal iteration from the HOSVD.

    Parameters
    ----------
    x : array_like
        NaN marks a missing entry. The fit is then by alternating least squares, and needs `ranks`.
    ranks : int or sequence of int, optional
    relative_error : float, optional
        Take the smallest ranks that guarantee this error.
    whole : int or sequence of int, optional
        Modes to leave as they are, whatever their ranks.
    tol, max_iter, progress : optional
        The residual is the relative fall of the error in a sweep. The defaults are 1e-9 and 500.

    Returns
    -------
    TuckerResult
    """
    call = new_call()
    cdef polyad_tucker_options options
    clear(&options)
    options.relative_error = real_of(relative_error)
    options.control = control_of(call, tol, max_iter, progress)
    return fit_tucker(call, polyad_tucker, x, ranks, whole, &options)


ctypedef polyad_status (*SymmetricTuckerSolver)(
    const polyad_symmetric *,
    const polyad_symmetric_tucker_options *,
    polyad_symmetric_tucker_model *,
) noexcept nogil


cdef fit_symmetric_tucker(
    Call call, SymmetricTuckerSolver solve, t, const polyad_symmetric_tucker_options *options
):
    cdef polyad_symmetric_tucker_model model
    clear(&model)
    try:
        run(call, solve(symmetric(call, t), options, &model))
        result = new_result(TuckerResult, &model.convergence, &model.notes)
        core = take_symmetric(&model.core)
        result.core = core if isinstance(t, SymmetricTensor) else core.to_dense()
        result.factors = [take(&model.factor)] * model.core.order
        result.singular_values = [take(&model.singular_values)] * model.core.order
        result.relative_error = model.relative_error
        result.whole = ()
    finally:
        polyad_symmetric_tucker_model_free(&model)
    return warned(result)


def hoevd(
    t: SymmetricTensor | ArrayLike, rank: int | None = None, tol: float | None = None
) -> TuckerResult:
    """The higher-order EVD: the HOSVD of a symmetric tensor, with one factor for all modes.

    Parameters
    ----------
    t : SymmetricTensor or array_like
    rank : int, optional
    tol : float, optional
        Take the smallest rank that guarantees this relative error.

    Returns
    -------
    TuckerResult
    """
    cdef polyad_symmetric_tucker_options options
    clear(&options)
    options.rank = count_of(rank)
    options.relative_error = real_of(tol)
    return fit_symmetric_tucker(new_call(), polyad_hoevd, t, &options)


def symmetric_tucker(
    t: SymmetricTensor | ArrayLike,
    rank: int | None = None,
    *,
    relative_error: float | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> TuckerResult:
    """A locally best symmetric Tucker model, from the `hoevd`; otherwise as `tucker`."""
    call = new_call()
    cdef polyad_symmetric_tucker_options options
    clear(&options)
    options.rank = count_of(rank)
    options.relative_error = real_of(relative_error)
    options.control = control_of(call, tol, max_iter, progress)
    return fit_symmetric_tucker(call, polyad_symmetric_tucker, t, &options)
