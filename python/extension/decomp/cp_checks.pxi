# Checks of CP models: outlying slices, agreement between halves, and the choice of a rank.


@dataclass(slots=True, eq=False)
class CPInfluence:
    """For each mode, a value for each slice. An outlier is high in either, or in both.

    Attributes
    ----------
    leverages : list of ndarray
        From 0 to 1, where the slice has a direction of the factor to itself.
    residuals : list of ndarray
        The root of the mean weighted squared error of the observed entries; NaN if there are none.
    """

    leverages: list[Array]
    residuals: list[Array]

    def __repr__(self) -> str:
        return summary(self, f"the slices of {extents(map(len, self.leverages))}")


@dataclass(slots=True, eq=False)
class CPHalves:
    """Fits of two halves of one mode.

    Attributes
    ----------
    agreement : float
        The least of the congruences; near 1 at the right rank.
    congruences : ndarray
        For each term of the first model, the product over the other modes of the absolute cosines
        with its partner in the second.
    mode : int
        Its slice i is in the half that the parity of i's bits names.
    models : list of CPResult
    notes : tuple of Note
    """

    agreement: float
    congruences: Array
    mode: int
    models: list[CPResult]
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        rank = len(self.congruences)
        return summary(self, f"rank {rank}", f"mode {self.mode}", f"agreement {self.agreement:.3f}")


@dataclass(slots=True, eq=False)
class CPScan:
    """CP models of several ranks, and the one to take. It prints as a table.

    Attributes
    ----------
    rank : int
        The suggestion, whose model is `model`.
    criterion : {"exact", "noise", "checks", "fall", "none"}
    reason : str
    ranks, relative_errors, core_consistencies, agreements, is_degenerate : ndarray
    gains : ndarray
        The fall of the error from the rank below, over the most that noise would give.
    models : list of CPResult
    mode : int
        The one that was halved.
    notes : tuple of Note
        Doubts about the suggestion. Each model has its own notes.
    """

    rank: int
    criterion: Literal["exact", "noise", "checks", "fall", "none"]
    reason: str
    ranks: Array
    relative_errors: Array
    gains: Array
    core_consistencies: Array
    agreements: Array
    is_degenerate: Array
    models: list[CPResult]
    mode: int
    notes: tuple[Note, ...]

    @property
    def model(self) -> CPResult:
        """The one of the suggested rank."""
        return self.models[self.rank - self.ranks[0]]

    def __str__(self) -> str:
        lines = ["rank       error      gain  consistency  agreement  degenerate"]
        for i, rank in enumerate(self.ranks):
            lines.append(
                f"{rank:4}{self.relative_errors[i]:12.5g}{self.gains[i]:10.4g}"
                f"{self.core_consistencies[i]:13.4g}{self.agreements[i]:11.3f}"
                f"{'yes' if self.is_degenerate[i] else 'no':>12}"
            )
        return "\n".join([*lines, self.reason, *[note.text for note in self.notes]])

    def __repr__(self) -> str:
        tried = f"ranks {self.ranks[0]} to {self.ranks[-1]}"
        return summary(self, tried, f"suggests {self.rank}")


def cp_slice_influence(
    model: Iterable[Any], x: ArrayLike, *, weights: ArrayLike | None = None
) -> CPInfluence:
    """The leverage and residual of each slice, to find outliers.

    Parameters
    ----------
    model : CPResult or (weights, factors)
    x : array_like
        Of the model's shape. An entry that is NaN or masked is missing.
    weights : array_like, optional
        Of the entries, as for `cp`.

    Returns
    -------
    CPInfluence
    """
    call = new_call(may_be_long=True)
    cdef polyad_cp_model viewed
    sizes, factors = model
    view_cp(call, sizes, factors, &viewed)
    cdef polyad_tensor *entries = tensor(call, x)
    cdef polyad_tensor *counts = entry_weights(call, weights, entries)
    cdef polyad_cp_influence found
    clear(&found)
    try:
        run(call, polyad_cp_slice_influence(&viewed, entries, counts, &found))
        return CPInfluence(
            take_list(found.order, found.leverages), take_list(found.order, found.residuals))
    finally:
        polyad_cp_influence_free(&found)


cdef int halved_mode_of(mode, int order) except -2:
    if mode is None:
        return POLYAD_LONGEST_MODE
    if not 0 <= mode_of(mode, order) < order:
        raise ValueError(f"a tensor of order {order} has no mode {mode}")
    return mode_of(mode, order)


def cp_split_half(
    x: ArrayLike,
    rank: int,
    mode: int | None = None,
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
) -> CPHalves:
    """Fit two interleaved halves of a mode, and compare their vectors in the other modes.

    Parameters
    ----------
    x : array_like
    rank : int
    mode : int, optional
        By default the longest.
    nonnegative, unimodal, ridge, weights, start, fixed, starts, seed, tol, max_iter, progress
        As for `cp`. Of a start, only the fixed modes are used.

    Returns
    -------
    CPHalves
    """
    call = new_call()
    cdef polyad_tensor *entries = tensor(call, x)
    cdef polyad_cp_options options = cp_options_of(
        call, entries, nonnegative, unimodal, ridge, weights, start, fixed, starts, seed)
    options.control = control_of(call, tol, max_iter, progress)
    cdef int along = halved_mode_of(mode, entries.order)
    cdef polyad_cp_halves found
    clear(&found)
    try:
        run(call, polyad_cp_split_half(entries, int_of(rank), along, &options, &found))
        return warned(CPHalves(
            agreement=found.agreement,
            congruences=take(&found.congruences),
            mode=found.mode,
            models=[take_quiet_cp(&found.models[half]) for half in range(2)],
            notes=notes_from(&found.notes),
        ))
    finally:
        polyad_cp_halves_free(&found)


cdef take_scan(polyad_cp_ranks *scan):
    models = [take_quiet_cp(&scan.candidates[i].model) for i in range(scan.count)]
    result = warned(CPScan(
        rank=scan.candidates[scan.suggested].rank,
        criterion=polyad_scan_criterion_name(scan.criterion),
        reason=text_from(scan.reason),
        ranks=np.array([scan.candidates[i].rank for i in range(scan.count)]),
        relative_errors=np.array([model.relative_error for model in models]),
        gains=np.array([scan.candidates[i].gain for i in range(scan.count)]),
        core_consistencies=np.array([model.core_consistency for model in models]),
        agreements=np.array([scan.candidates[i].agreement for i in range(scan.count)]),
        is_degenerate=np.array([model.is_degenerate for model in models]),
        models=models,
        mode=scan.mode,
        notes=notes_from(&scan.notes),
    ))
    warned(result.model)
    return result


def cp_scan(
    x: ArrayLike,
    ranks: Iterable[int] | None = None,
    *,
    mode: int | None = None,
    nonnegative: bool | int | Iterable[int] = False,
    unimodal: bool | int | Iterable[int] = False,
    ridge: float = 0.0,
    weights: ArrayLike | None = None,
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> CPScan:
    """Fit and check CP models of rising rank, and suggest one.

    Parameters
    ----------
    x : array_like
    ranks : range, optional
        Consecutive, such as ``range(1, 7)``. By default from 1 until the suggestion is settled.
    mode : int, optional
        The one to halve, as for `cp_split_half`.
    nonnegative, unimodal, ridge, weights, starts, seed, tol, max_iter, progress : optional
        As for `cp`.

    Returns
    -------
    CPScan
        It warns of its own notes and of the suggested model's.
    """
    call = new_call()
    cdef polyad_tensor *entries = tensor(call, x)
    cdef polyad_cp_scan_options options
    clear(&options)
    options.cp = cp_options_of(
        call, entries, nonnegative, unimodal, ridge, weights, None, None, starts, seed)
    options.cp.control = control_of(call, tol, max_iter, progress)
    if ranks is not None:
        listed = [int_of(rank) for rank in ranks] if isinstance(ranks, Iterable) else []
        if not listed or listed[0] < 1 or np.any(np.diff(listed) != 1):
            raise ValueError("ranks must be consecutive and positive, such as range(1, 7)")
        options.first_rank, options.last_rank = listed[0], listed[-1]
    cdef int along = halved_mode_of(mode, entries.order)
    options.mode = &along
    cdef polyad_cp_ranks scan
    clear(&scan)
    try:
        run(call, polyad_cp_scan(entries, &options, &scan))
        return take_scan(&scan)
    finally:
        polyad_cp_ranks_free(&scan)
