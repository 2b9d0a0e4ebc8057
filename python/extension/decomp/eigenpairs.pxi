# Eigenpairs of symmetric tensors.


@dataclass(slots=True, eq=False)
class Eigenpairs(Result):
    """The distinct real eigenpairs, by falling value.

    Attributes
    ----------
    values : ndarray
    vectors : ndarray, shape (dimension, count)
    kinds : list of {"maximum", "minimum", "saddle", "degenerate"}
    hits : list of int
        The paths and starts that ended at each. In a list that is not complete, low counts suggest
        that more pairs exist.
    is_complete : bool
        There is no other real eigenpair. If that is not certain, a note says why.
    """

    values: Array
    vectors: Array
    kinds: list[str]
    hits: list[int]
    is_complete: bool = field(default=False, kw_only=True)

    def __repr__(self) -> str:
        return summary(
            self,
            f"{counted(len(self.values), 'pair')} of dimension {len(self.vectors)}",
            f"largest value {self.values[0]:.6g}" if len(self.values) else "",
            "complete" if self.is_complete else "not known to be complete",
        )


cdef polyad_eigenpairs_options eigenpairs_options(starts, seed) except *:
    cdef polyad_eigenpairs_options options
    clear(&options)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    return options


def eigenpairs(
    t: SymmetricTensor | ArrayLike,
    *,
    entrywise: bool = False,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Eigenpairs | EigenpairStack:
    """The real eigenpairs ``t x^(N-1) = value x`` of a symmetric tensor, with vectors of unit norm.

    All are found, by homotopy continuation, where there are at most 100,000 complex ones.

    Parameters
    ----------
    t : SymmetricTensor or array_like
        A SymmetricTensor may be a stack.
    entrywise : bool
        H-eigenpairs, which have ``value * x ** (N - 1)`` on the right.
    starts, seed : optional
        Random starts add to a list that is not complete. The default is up to 600.
    tol, max_iter, progress : optional
        The defaults are 1e-13 of the tensor's norm, and 100 steps for each start.

    Returns
    -------
    Eigenpairs, or EigenpairStack for a stack
    """
    call = new_call()
    options = eigenpairs_options(starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    options.entrywise = entrywise
    if is_stack(t):
        return eigenpairs_of_stack(call, t, &options)
    cdef polyad_eigenpair_list pairs
    clear(&pairs)
    try:
        run(call, polyad_eigenpairs(symmetric(call, t), &options, &pairs))
        result = new_result(Eigenpairs, &pairs.convergence, &pairs.notes)
        result.values = take(&pairs.values)
        result.vectors = take(&pairs.vectors)
        result.kinds = [polyad_eigenpair_kind_name(pairs.kinds[i]) for i in range(pairs.count)]
        result.hits = [pairs.hits[i] for i in range(pairs.count)]
        result.is_complete = pairs.is_complete
    finally:
        polyad_eigenpair_list_free(&pairs)
    return warned(result)


def best_rank_one(
    t: SymmetricTensor | ArrayLike,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPResult | CPStack:
    """The eigenpair of largest magnitude, as a model of one term.

    Parameters
    ----------
    t : SymmetricTensor or array_like
        A SymmetricTensor may be a stack.
    starts, seed : optional
        By default a grid covers the sphere up to dimension 3. Beyond that, random starts go on
        until the best has been met 16 times, within a budget.
    tol, max_iter, progress : optional
        As for `eigenpairs`.

    Returns
    -------
    CPResult, or CPStack for a stack
    """
    call = new_call()
    options = eigenpairs_options(starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    if is_stack(t):
        return best_rank_one_of_stack(call, t, &options)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_best_rank_one(symmetric(call, t), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)
