// One call from Python into the library: take the arguments, run without the GIL, give the results.
#pragma once

#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL polyad_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <polyad/ica.h>

enum {
    MOST_HELD = 4 * POLYAD_MAX_OPERANDS + 16 // two lists, with each item converted twice
};

typedef struct {
    PyObject *const *arguments;
    Py_ssize_t count;
    PyObject *out;      // the caller's own output array, or NULL
    PyObject *progress; // the caller's callback, or NULL
    bool may_be_long;   // otherwise the GIL is not worth releasing
    double work; // the product of the operands' sizes, which bounds that of any product of them
    PyThreadState *released;
    int64_t epoch_length; // of samples that are read in blocks
    bool has_raised;      // in a callback
    double next_signal_check, started;
    int held_count;
    PyObject *held[MOST_HELD]; // until the call ends
} call;

// Each returns a new reference, or NULL with an exception set.
typedef struct {
    const char *name;
    PyObject *(*run)(call *c);
} binding;

#define BIND(name)                                                                                 \
    { #name, name }

extern const binding PRODUCT_BINDINGS[], SYMMETRIC_BINDINGS[], STATISTIC_BINDINGS[],
    DECOMPOSITION_BINDINGS[], ICA_BINDINGS[], MEASURE_BINDINGS[], RUNTIME_BINDINGS[];

// Declares a variable that <type>_free releases on every path out of its block.
#define AUTO(type) __attribute__((cleanup(type##_free))) type

// arguments.c

typedef struct {
    int count;
    polyad_tensor items[POLYAD_MAX_OPERANDS];
} tensor_list;

// None gives a count of -1, and one integer a count of 1.
typedef struct {
    int count;
    int64_t items[2 * POLYAD_MAX_OPERANDS];
    int as_ints[2 * POLYAD_MAX_OPERANDS];
} integer_list;

// Of any length; None is empty.
typedef struct {
    int64_t count;
    const int64_t *items;
} long_list;

// Fills one pointer for each letter. Tensors under capital letters are promoted to one type.
//   T t  polyad_tensor; with u, a pointer to one, which is NULL for None
//   L    tensor_list          S  polyad_symmetric, from (order, dimension, entries)
//   o    polyad_tensor: the caller's output, or empty for None
//   r    polyad_source, from a matrix; one that would need a copy of a mapped file is read in
//   blocks f    polyad_tensor: a contiguous float64 vector, or empty for None i    int     b  bool
//   s  const char *     J  integer_list     O  PyObject * n    int64_t, positive, or 0 for None z
//   uint64_t         d  double, or 0 for None K    long_list C    polyad_control, from three
//   arguments: tolerance, limit and callback
bool take(call *c, const char *format, ...);

// Keeps a new reference, which may be NULL, until the call ends.
PyObject *hold(call *c, PyObject *object);

// Python counts negative modes from the end.
static inline int mode_of(int mode, int order) {
    return mode < 0 && mode >= -order ? mode + order : mode;
}

const int *modes_of(integer_list *modes, int order);

// For what the library reads without knowing its length. If the counts differ, this raises.
bool has_count(int64_t count, int64_t needed, const char *what);

// Time then breaks after each so many samples, unless that is 0.
const polyad_source *with_epochs(call *c, int64_t length, polyad_source *source);

// running.c

void enter_library(call *c);
bool leave_library(call *c, polyad_status status);
// Whether the library's call succeeded; if not, an exception is set.
#define RUN(c, library_call) (enter_library(c), leave_library(c, library_call))

// The benchmark's clock of the time spent within the library. It reads 0 while it is stopped.
double library_clock_read(void);
void library_clock_add(double seconds);

polyad_progress report_progress;
// For callbacks that need Python. The second says whether they raised nothing.
void resume_python(call *c);
bool suspend_python(call *c);

// results.c: an array takes a tensor's memory over. An empty tensor gives None.

int numpy_type(polyad_type type);
PyObject *array_viewing(const polyad_tensor *x);
PyObject *give(polyad_tensor *x);
PyObject *give_list(int count, polyad_tensor *items);
// The caller's own output if there is one, and a scalar for order 0.
PyObject *give_output(call *c, polyad_tensor *out);
PyObject *give_symmetric(polyad_symmetric *a);
PyObject *give_scalar(polyad_scalar value, polyad_type type);

// products.c: the whole binding of a function of two tensors and an output.
PyObject *of_pair(call *c, polyad_status (*product)(const polyad_tensor *, const polyad_tensor *,
                                                    polyad_tensor *));

// The first three fields of a solver's result, for Py_BuildValue's "sLd".
#define CONVERGENCE(of) polyad_stop_name((of).stop), (long long)(of).iterations, (of).residual
