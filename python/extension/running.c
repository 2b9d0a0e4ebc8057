// The GIL, Ctrl-C, callbacks and exceptions around a call into the library; and its settings.
#include "python/extension/call.h"

#include <stdatomic.h>
#include <time.h>

static const double SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05;

static atomic_bool clock_runs;
static double library_seconds;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double library_clock_read(void) {
    return clock_runs ? now() : 0;
}

void library_clock_add(double seconds) {
    library_seconds += seconds;
}

// Once a call has taken a while, it is asked whether to stop.
static bool interrupts(void *context) {
    call *c = context;
    const double time = now();
    if (c->next_signal_check > 0 && time >= c->next_signal_check && !c->has_raised) {
        resume_python(c);
        PyErr_CheckSignals();
        suspend_python(c);
    }
    if (time >= c->next_signal_check)
        c->next_signal_check = time + SECONDS_BETWEEN_SIGNAL_CHECKS;
    return c->has_raised;
}

void resume_python(call *c) {
    if (!c->released)
        return;
    polyad_interrupter_set(NULL, NULL); // a callback may call the library itself
    PyEval_RestoreThread(c->released);
}

bool suspend_python(call *c) {
    c->has_raised = PyErr_Occurred();
    if (c->may_be_long) {
        c->released = PyEval_SaveThread();
        polyad_interrupter_set(interrupts, c);
    }
    return !c->has_raised;
}

bool report_progress(void *context, int64_t iteration, double residual) {
    call *c = context;
    if (c->has_raised)
        return false;
    resume_python(c);
    PyObject *answer = PyObject_CallFunction(c->progress, "Ld", (long long)iteration, residual);
    const bool goes_on = answer == Py_None || (answer && PyObject_IsTrue(answer) > 0);
    Py_XDECREF(answer);
    return suspend_python(c) && goes_on;
}

void enter_library(call *c) {
    suspend_python(c);
    c->started = library_clock_read();
}

// OSError makes itself FileNotFoundError and the like from the system's number.
static void raise_for(polyad_status status, int system_error) {
    PyObject *message = PyUnicode_DecodeFSDefault(polyad_last_error());
    if (!message)
        return;
    if (status == POLYAD_ERROR_IO && system_error &&
        strstr(polyad_last_error(), strerror(system_error)))
        Py_SETREF(message, Py_BuildValue("(iO)", system_error, message));
    PyObject *linalg =
        status == POLYAD_ERROR_NUMERIC ? PyImport_ImportModule("numpy.linalg") : NULL;
    PyObject *numeric = linalg ? PyObject_GetAttrString(linalg, "LinAlgError") : NULL;
    PyErr_SetObject(numeric                         ? numeric
                    : status == POLYAD_ERROR_MEMORY ? PyExc_MemoryError
                    : status == POLYAD_ERROR_IO     ? PyExc_OSError
                                                    : PyExc_ValueError,
                    message);
    Py_XDECREF(numeric);
    Py_XDECREF(linalg);
    Py_XDECREF(message);
}

bool leave_library(call *c, polyad_status status) {
    const int system_error = errno;
    const double seconds = library_clock_read() - c->started;
    resume_python(c);
    c->released = NULL;
    library_clock_add(seconds);
    if (status != POLYAD_OK && !c->has_raised)
        raise_for(status, system_error);
    return status == POLYAD_OK && !c->has_raised;
}

// Gives the seconds so far, and starts from 0 again or stops.
static PyObject *library_clock(call *c) {
    bool runs = false;
    const double seconds = library_seconds;
    if (!take(c, "b", &runs))
        return NULL;
    library_seconds = 0;
    clock_runs = runs;
    return PyFloat_FromDouble(seconds);
}

static PyObject *runtime(call *c) {
    (void)c;
    return Py_BuildValue("sssi", polyad_version(), polyad_blas(), polyad_kernels(),
                         polyad_threads());
}

static PyObject *threads_set(call *c) {
    int64_t count = 0;
    if (!take(c, "n", &count))
        return NULL;
    polyad_threads_set((int)Py_MIN(count, INT_MAX));
    Py_RETURN_NONE;
}

static PyObject *kernels_select(call *c) {
    const char *name = NULL;
    return take(c, "s", &name) && RUN(c, polyad_kernels_select(*name ? name : NULL))
               ? Py_NewRef(Py_None)
               : NULL;
}

const binding RUNTIME_BINDINGS[] = {
    BIND(runtime), BIND(threads_set), BIND(kernels_select), BIND(library_clock), {0}};
