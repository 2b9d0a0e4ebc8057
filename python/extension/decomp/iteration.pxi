# What all solvers share: their control, and how they ended.

from libc.float cimport DBL_MIN

cdef struct Iteration:
    int64_t number
    double residual
    bint goes_on


@dataclass(slots=True, eq=False)
class Result:
    """How a solver ended.

    Attributes
    ----------
    stop : {"converged", "stalled", "limit", "cancelled"}
    iterations : int
    residual : float
        What is compared with the tolerance.
    notes : tuple of Note
        What the library has to say about the input or the result.
    """

    stop: Literal["converged", "stalled", "limit", "cancelled"]
    iterations: int
    residual: float
    notes: tuple[Note, ...] = field(default=(), kw_only=True)

    @property
    def converged(self) -> bool:
        """Whether the solver met its tolerance."""
        return self.stop == "converged"

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A field that is newer than the pickle takes its default."""
        for known in fields(self):
            if known.default is not MISSING:
                setattr(self, known.name, known.default)
            elif known.default_factory is not MISSING:
                setattr(self, known.name, known.default_factory())
        for name, value in state[1].items():
            setattr(self, name, value)


cdef polyad_mode_set mode_set_of(modes, int order) except? 0:
    """True stands for all modes."""
    if modes is None or isinstance(modes, (bool, np.bool_)):
        return POLYAD_ALL_MODES if modes else 0
    cdef polyad_mode_set bits = 0
    for mode in tuple_of(modes):
        if isinstance(mode, (bool, np.bool_)):
            raise TypeError("modes are given by their numbers, not by a flag for each")
        if not 0 <= mode_of(mode, order) < order:
            raise ValueError(f"a tensor of order {order} has no mode {mode}")
        bits |= <polyad_mode_set>1 << mode_of(mode, order)
    return bits


cdef ask_progress(Call call, void *arguments):
    iteration = <Iteration *>arguments
    answer = call.progress(iteration.number, iteration.residual)
    iteration.goes_on = answer is None or answer


cdef c_bool report_progress(void *context, int64_t number, double residual) noexcept nogil:
    cdef Iteration iteration = Iteration(number=number, residual=residual, goes_on=False)
    return call_back(context, ask_progress, &iteration) and iteration.goes_on


cdef polyad_control control_of(Call call, tol, max_iter, progress) except *:
    cdef polyad_control control
    clear(&control)
    control.tolerance = real_of(tol)
    if control.tolerance == 0 and tol is not None:  # which would be the default in C
        control.tolerance = DBL_MIN
    control.max_iterations = count_of(max_iter)
    if progress is not None and progress is not False:
        call.progress = ProgressLine() if progress is True else progress
        control.progress, control.context = report_progress, <void *>call
    call.may_be_long = True
    return control


cdef tuple notes_from(const polyad_notes *notes):
    if notes.count == 0:
        return ()
    return tuple([
        Note(
            code=polyad_note_name(note.code),
            text=text_from(note.text),
            needs_action=note.needs_action,
        )
        for note in notes.items[:notes.count]
    ])


cdef new_result(kind, const polyad_convergence *convergence, const polyad_notes *notes):
    """A Result of this kind, whose own fields are still to be filled."""
    result = blank(kind)
    result.stop = polyad_stop_name(convergence.stop)
    result.iterations = convergence.iterations
    result.residual = convergence.residual
    result.notes = notes_from(notes)
    return result


cdef warned(result):
    if result.notes:
        warn_of(result.notes)
    return result
