# The GIL, Ctrl-C and exceptions around a call into the library.

from cpython.exc cimport PyErr_CheckSignals
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef extern from "Python.h":
    PyThreadState *PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState *state)
    str PyUnicode_DecodeFSDefault(const char *text)

cdef extern from *:
    """
    #define RUN(call, function) (enter_library(call), leave_library(call, function))
    """
    # run(call, polyad_f(...)) calls polyad_f, without the GIL unless it is brief, and raises if it
    # fails. Cython works out all arguments that need Python before the macro begins.
    int run "RUN"(Call call, polyad_status status) except -1

cdef double SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05


cdef int check(polyad_status status) except -1:
    if status == POLYAD_OK:
        return 0
    cdef int system_error = polyad_last_errno()
    message = PyUnicode_DecodeFSDefault(polyad_last_error())
    if status == POLYAD_ERROR_IO:
        # The number makes it a FileNotFoundError or the like.
        raise OSError(system_error, message) if system_error else OSError(message)
    if status == POLYAD_ERROR_MEMORY:
        raise MemoryError(message)
    if status == POLYAD_ERROR_NUMERIC:
        raise np.linalg.LinAlgError(message)
    raise ValueError(message)


ctypedef object (*Callback)(Call call, void *arguments)


cdef bint call_back(void *context, Callback callback, void *arguments) noexcept with gil:
    """Runs Python from within the library, and says whether no callback has raised yet."""
    call = <Call>context
    if call.error is not None:
        return False
    polyad_interrupter_set(NULL, NULL)  # the callback may call the library itself
    try:
        callback(call, arguments)
    except BaseException as error:
        call.error = error
    if call.released:
        polyad_interrupter_set(interrupts, context)
    return call.error is None


cdef check_signals(Call call, void *unused):
    PyErr_CheckSignals()


cdef c_bool interrupts(void *context) noexcept nogil:
    """Only a call that has taken a while takes the GIL to look for Ctrl-C."""
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    cdef double now = time.tv_sec + 1e-9 * time.tv_nsec
    if now >= (<Call>context).next_signal_check:
        if (<Call>context).next_signal_check > 0:
            call_back(context, check_signals, NULL)
        (<Call>context).next_signal_check = now + SECONDS_BETWEEN_SIGNAL_CHECKS
    return (<Call>context).error is not None


cdef void enter_library "enter_library"(Call call) noexcept:
    if call.may_be_long:
        polyad_interrupter_set(interrupts, <void *>call)
        call.released = PyEval_SaveThread()


cdef int leave_library "leave_library"(Call call, polyad_status status) except -1:
    if call.released:
        PyEval_RestoreThread(call.released)
        call.released = NULL
        polyad_interrupter_set(NULL, NULL)
    if call.progress is not None and isinstance(call.progress, ProgressLine):
        call.progress.close()
    if call.error is not None:
        raise call.error
    return check(status)
