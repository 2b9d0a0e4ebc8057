#include "python/extension/call.h"

#include <float.h>
#include <stdarg.h>

enum {
    BRIEF_ENTRIES = 2048,
    BRIEF_WORK = 1 << 20
};

// The arrays that are to share one type, and where their views go.
typedef struct {
    int count;
    PyArrayObject *arrays[2 * POLYAD_MAX_OPERANDS];
    polyad_tensor *views[2 * POLYAD_MAX_OPERANDS];
} promotion;

PyObject *hold(call *c, PyObject *object) {
    if (object)
        c->held[c->held_count++] = object;
    return object;
}

static polyad_type type_for(PyArrayObject *array) {
    switch (PyArray_TYPE(array)) {
    case NPY_HALF:
    case NPY_FLOAT:
        return POLYAD_F32;
    case NPY_CFLOAT:
        return POLYAD_C64;
    case NPY_CDOUBLE:
    case NPY_CLONGDOUBLE:
        return POLYAD_C128;
    default:
        return POLYAD_F64;
    }
}

static bool is_viewable(PyArrayObject *array, polyad_type type) {
    bool fits = PyArray_TYPE(array) == numpy_type(type) && PyArray_ISBEHAVED_RO(array);
    for (int n = 0; fits && n < PyArray_NDIM(array); n++)
        fits = (PyArray_STRIDE(array, n) & (PyArray_ITEMSIZE(array) - 1)) == 0 ||
               PyArray_DIM(array, n) < 2;
    return fits;
}

// All but a plain array of numbers goes through _arrays.py.
static PyArrayObject *array_of(call *c, PyObject *object) {
    if (PyArray_CheckExact(object) && PyArray_ISNUMBER((PyArrayObject *)object))
        return (PyArrayObject *)object;
    PyObject *helpers = PyImport_ImportModule("polyad._arrays");
    PyObject *array = helpers ? PyObject_CallMethod(helpers, "as_array", "(O)", object) : NULL;
    Py_XDECREF(helpers);
    return (PyArrayObject *)hold(c, array);
}

static bool view_as(call *c, PyArrayObject *array, polyad_type type, polyad_tensor *view) {
    if (PyArray_NDIM(array) > POLYAD_MAX_ORDER)
        return PyErr_Format(PyExc_ValueError, "an array may have at most %d modes, not %d",
                            POLYAD_MAX_ORDER, PyArray_NDIM(array));
    if (!is_viewable(array, type))
        array = (PyArrayObject *)hold(
            c, PyArray_FromArray(array, PyArray_DescrFromType(numpy_type(type)),
                                 NPY_ARRAY_ENSURECOPY | NPY_ARRAY_FORCECAST));
    if (!array)
        return false;
    *view = (polyad_tensor){PyArray_DATA(array), type, PyArray_NDIM(array),
                            .read_only = !PyArray_ISWRITEABLE(array)};
    const int shift = __builtin_ctz((unsigned)PyArray_ITEMSIZE(array));
    for (int n = 0; n < view->order; n++) {
        view->extent[n] = PyArray_DIM(array, n);
        view->stride[n] = PyArray_STRIDE(array, n) >> shift;
    }
    c->work = Py_MAX(c->work, 1) * (double)polyad_tensor_size(view);
    c->may_be_long |= polyad_tensor_size(view) > BRIEF_ENTRIES || c->work > BRIEF_WORK;
    return true;
}

static bool take_tensor(call *c, PyObject *object, promotion *shared, polyad_tensor *view) {
    PyArrayObject *array = array_of(c, object);
    if (!array || !shared)
        return array && view_as(c, array, type_for(array), view);
    shared->arrays[shared->count] = array;
    shared->views[shared->count++] = view;
    return true;
}

// Counted from float32, one bit of a type says double and the other complex.
static bool promote(call *c, const promotion *shared) {
    unsigned bits = 0;
    for (int i = 0; i < shared->count; i++)
        bits |= type_for(shared->arrays[i]) - POLYAD_F32;
    for (int i = 0; i < shared->count; i++)
        if (!view_as(c, shared->arrays[i], POLYAD_F32 + bits, shared->views[i]))
            return false;
    return true;
}

static PyObject *sequence_of(call *c, PyObject *object, Py_ssize_t most) {
    PyObject *items = hold(c, PySequence_Tuple(object));
    if (items && PyTuple_GET_SIZE(items) > most)
        return PyErr_Format(PyExc_ValueError, "at most %zd items are allowed, not %zd", most,
                            PyTuple_GET_SIZE(items));
    return items;
}

static bool take_tensors(call *c, PyObject *object, promotion *shared, tensor_list *list) {
    PyObject *items = sequence_of(c, object, POLYAD_MAX_OPERANDS);
    for (list->count = 0; items && list->count < PyTuple_GET_SIZE(items); list->count++)
        if (!take_tensor(c, PyTuple_GET_ITEM(items, list->count), shared,
                         &list->items[list->count]))
            return false;
    return items;
}

static bool take_integer(PyObject *object, int64_t *value) {
    if (PyFloat_Check(object))
        return PyErr_Format(PyExc_TypeError, "a mode, rank or count must be an integer, not %R",
                            object);
    *value = PyLong_AsLongLong(object);
    return *value != -1 || !PyErr_Occurred();
}

// What is too large stays too large, for the library to refuse.
static int narrowed(int64_t value) {
    return (int)(value < INT_MIN ? INT_MIN : value > INT_MAX ? INT_MAX : value);
}

static bool take_int(PyObject *object, int *value) {
    int64_t wide = 0;
    const bool is_taken = take_integer(object, &wide);
    *value = narrowed(wide);
    return is_taken;
}

static bool take_integers(call *c, PyObject *object, integer_list *list) {
    list->count = -1;
    if (object == Py_None)
        return true;
    PyObject *items =
        PyLong_Check(object) || PyFloat_Check(object) || PyArray_IsScalar(object, Integer)
            ? hold(c, PyTuple_Pack(1, object))
            : sequence_of(c, object, 2 * (Py_ssize_t)POLYAD_MAX_OPERANDS);
    for (list->count = 0; items && list->count < PyTuple_GET_SIZE(items); list->count++) {
        if (!take_integer(PyTuple_GET_ITEM(items, list->count), &list->items[list->count]))
            return false;
        list->as_ints[list->count] = narrowed(list->items[list->count]);
    }
    return items;
}

const int *modes_of(integer_list *modes, int order) {
    for (int i = 0; i < modes->count; i++)
        modes->as_ints[i] = mode_of(modes->as_ints[i], order);
    return modes->count < 0 ? NULL : modes->as_ints;
}

bool has_count(int64_t count, int64_t needed, const char *what) {
    return count == needed || PyErr_Format(PyExc_ValueError, "%lld %s are needed, not %lld",
                                           (long long)needed, what, (long long)Py_MAX(count, 0));
}

static bool take_long_list(call *c, PyObject *object, long_list *list) {
    *list = (long_list){0};
    if (object == Py_None)
        return true;
    PyObject *items = sequence_of(c, object, PY_SSIZE_T_MAX);
    PyObject *room =
        items ? hold(c, PyArray_EMPTY(1, (npy_intp[]){PyTuple_GET_SIZE(items)}, NPY_INT64, 0))
              : NULL;
    if (!room)
        return false;
    int64_t *values = PyArray_DATA((PyArrayObject *)room);
    *list = (long_list){PyTuple_GET_SIZE(items), values};
    for (int64_t i = 0; i < list->count; i++)
        if (!take_integer(PyTuple_GET_ITEM(items, i), &values[i]))
            return false;
    return true;
}

static bool take_count(PyObject *object, int64_t *value) {
    *value = 0;
    if (object == Py_None)
        return true;
    return take_integer(object, value) &&
           (*value > 0 ||
            PyErr_Format(PyExc_ValueError,
                         "a rank, count or limit must be positive or None, not %R", object));
}

static bool take_double(PyObject *object, double *value) {
    *value = object == Py_None ? 0 : PyFloat_AsDouble(object);
    return *value != -1 || !PyErr_Occurred();
}

static bool take_seed(PyObject *object, uint64_t *seed) {
    *seed = object == Py_None ? 0 : PyLong_AsUnsignedLongLongMask(object);
    return !PyErr_Occurred();
}

static bool take_control(call *c, PyObject *const *objects, polyad_control *control) {
    c->progress = objects[2] == Py_None ? NULL : objects[2];
    c->may_be_long = true;
    *control = (polyad_control){.progress = c->progress ? report_progress : NULL, .context = c};
    if (!take_double(objects[0], &control->tolerance))
        return false;
    if (control->tolerance == 0 && objects[0] != Py_None) // which would be the default in C
        control->tolerance = DBL_MIN;
    return take_count(objects[1], &control->max_iterations);
}

static bool take_output(call *c, PyObject *object, polyad_tensor *out) {
    *out = (polyad_tensor){0};
    if (object == Py_None)
        return true;
    PyArrayObject *array = (PyArrayObject *)(c->out = object);
    if (!PyArray_Check(object) || !is_viewable(array, type_for(array)))
        return PyErr_Format(
            PyExc_TypeError,
            "out must be an aligned array of float32, float64, complex64 or complex128");
    return view_as(c, array, type_for(array), out);
}

static bool take_symmetric(call *c, PyObject *parts, promotion *shared, polyad_symmetric *a) {
    if (!PyTuple_Check(parts) || PyTuple_GET_SIZE(parts) != 3)
        return PyErr_Format(PyExc_TypeError, "a packed tensor is needed");
    c->may_be_long = true; // few entries may stand for many
    return take_int(PyTuple_GET_ITEM(parts, 0), &a->order) &&
           take_integer(PyTuple_GET_ITEM(parts, 1), &a->dimension) &&
           take_tensor(c, PyTuple_GET_ITEM(parts, 2), shared, &a->entries);
}

static bool take_doubles(call *c, PyObject *object, polyad_tensor *vector) {
    if (object == Py_None) {
        *vector = (polyad_tensor){0};
        return true;
    }
    object = (PyObject *)array_of(c, object);
    PyObject *array = object ? hold(c, PyArray_ContiguousFromAny(object, NPY_DOUBLE, 1, 1)) : NULL;
    return array && view_as(c, (PyArrayObject *)array, POLYAD_F64, vector);
}

// The samples are the call's first argument.
static polyad_status read_converted(void *context, int64_t first, const polyad_tensor *block,
                                    int64_t *count, bool *ends_epoch) {
    call *c = context;
    resume_python(c);
    const int64_t left = c->epoch_length ? c->epoch_length - first % c->epoch_length : INT64_MAX;
    PyObject *rows =
        PySequence_GetSlice(*c->arguments, first, first + Py_MIN(block->extent[0], left));
    polyad_tensor filled = *block;
    *count = filled.extent[0] = rows ? PySequence_Length(rows) : 0;
    *ends_epoch = *count == left;
    PyObject *target = rows ? array_viewing(&filled) : NULL;
    if (target)
        PyArray_CopyObject((PyArrayObject *)target, rows);
    Py_XDECREF(rows);
    Py_XDECREF(target);
    return suspend_python(c) ? POLYAD_OK : POLYAD_ERROR_INTERRUPTED;
}

static bool take_source(call *c, PyObject *object, polyad_source *source) {
    PyArrayObject *array = array_of(c, object);
    polyad_tensor samples;
    c->may_be_long = true;
    if (!array)
        return false;
    if (PyArray_NDIM(array) == 2 && !is_viewable(array, type_for(array)) && PyArray_Check(object) &&
        PyObject_HasAttrString(object, "filename")) {
        *source =
            polyad_source_of_reader(type_for(array), PyArray_DIM(array, 1), read_converted, c);
        return true;
    }
    if (!view_as(c, array, type_for(array), &samples))
        return false;
    *source = polyad_source_of(&samples);
    return true;
}

const polyad_source *with_epochs(call *c, int64_t length, polyad_source *source) {
    *(source->read ? &c->epoch_length : &source->epoch_length) = length;
    return source;
}

static bool take_optional(call *c, PyObject *object, polyad_tensor **view) {
    if (object == Py_None)
        *view = NULL;
    return !*view || take_tensor(c, object, NULL, *view);
}

static bool take_one(call *c, char letter, PyObject *const *objects, promotion *shared,
                     void *target) {
    switch (letter) {
    case 'T':
    case 't':
        return take_tensor(c, *objects, letter == 'T' ? shared : NULL, target);
    case 'u':
        return take_optional(c, *objects, target);
    case 'L':
        return take_tensors(c, *objects, shared, target);
    case 'S':
        return take_symmetric(c, *objects, shared, target);
    case 'o':
        return take_output(c, *objects, target);
    case 'r':
        return take_source(c, *objects, target);
    case 'f':
        return take_doubles(c, *objects, target);
    case 'i':
        return take_int(*objects, target);
    case 'b': {
        const int truth = PyObject_IsTrue(*objects);
        *(bool *)target = truth > 0;
        return truth >= 0;
    }
    case 's':
        return PyArg_Parse(*objects, "s", target);
    case 'J':
        return take_integers(c, *objects, target);
    case 'K':
        return take_long_list(c, *objects, target);
    case 'n':
        return take_count(*objects, target);
    case 'z':
        return take_seed(*objects, target);
    case 'd':
        return take_double(*objects, target);
    case 'C':
        return take_control(c, objects, target);
    default:
        *(PyObject **)target = *objects;
        return true;
    }
}

bool take(call *c, const char *format, ...) {
    promotion shared;
    shared.count = 0;
    bool is_taken = true;
    va_list targets;
    va_start(targets, format);
    for (Py_ssize_t next = 0; is_taken && *format; format++) {
        PyObject *const *objects = c->arguments + next;
        next += *format == 'C' ? 3 : 1;
        is_taken = next <= c->count
                       ? take_one(c, *format, objects, &shared, va_arg(targets, void *))
                       : PyErr_Format(PyExc_TypeError, "arguments are missing") != NULL;
    }
    va_end(targets);
    return is_taken && promote(c, &shared);
}
