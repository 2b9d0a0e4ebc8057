# Eigenpairs of symmetric tensors.


@dataclass(slots=True, eq=False)
class Eigenpairs(Result):
    """The distinct real eigenpairs that were found, by falling value.

    Attributes
    ----------
    values : ndarray
    vectors : ndarray, shape (dimension, count)
    kinds : list of {"maximum", "minimum", "saddle", "degenerate"}
    hits : list of int
        The starts that ended at each; low counts suggest that more pairs exist.
    """

    values: Array
    vectors: Array
    kinds: list[str]
    hits: list[int]


cdef polyad_eigenpairs_options eigenpairs_options(starts, seed) except *:
    cdef polyad_eigenpairs_options options
    clear(&options)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    return options


def eigenpairs(
    t: SymmetricTensor | ArrayLike,
    *,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Eigenpairs:
    """The real eigenpairs of a symmetric tensor, with vectors of unit norm.

    Parameters
    ----------
    t : SymmetricTensor or array_like
    starts, seed : optional
        The default is 600 random starts. No search can prove that it found all pairs.
    tol, max_iter, progress : optional
        The defaults are 1e-13 of the tensor's norm, and 100 steps for each start.

    Returns
    -------
    Eigenpairs
    """
    call = new_call()
    options = eigenpairs_options(starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_eigenpair_list pairs
    clear(&pairs)
    try:
        run(call, polyad_eigenpairs(symmetric(call, t), &options, &pairs))
        result = new_result(Eigenpairs, &pairs.convergence, &pairs.notes)
        result.values = take(&pairs.values)
        result.vectors = take(&pairs.vectors)
        result.kinds = [polyad_eigenpair_kind_name(pairs.kinds[i]) for i in range(pairs.count)]
        result.hits = [pairs.hits[i] for i in range(pairs.count)]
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
) -> CPResult:
    """The eigenpair of largest magnitude that 100 `starts` find, as a model of one term."""
    call = new_call()
    options = eigenpairs_options(starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef polyad_cp_model model
    clear(&model)
    try:
        run(call, polyad_best_rank_one(symmetric(call, t), &options, &model))
        return take_cp(&model)
    finally:
        polyad_cp_model_free(&model)
