#include "python/extension/call.h"

int numpy_type(polyad_type type) {
    return (int[]){NPY_NOTYPE, NPY_FLOAT, NPY_DOUBLE, NPY_CFLOAT, NPY_CDOUBLE}[type];
}

PyObject *array_viewing(const polyad_tensor *x) {
    npy_intp extents[POLYAD_MAX_ORDER];
    npy_intp strides[POLYAD_MAX_ORDER];
    const npy_intp bytes = (npy_intp)polyad_type_size(x->type);
    for (int n = 0; n < x->order; n++) {
        extents[n] = x->extent[n];
        strides[n] = x->stride[n] * bytes;
    }
    return PyArray_New(&PyArray_Type, x->order, extents, numpy_type(x->type), strides, x->data, 0,
                       NPY_ARRAY_WRITEABLE, NULL);
}

static void free_storage(PyObject *capsule) {
    const double start = library_clock_read();
    polyad_tensor_free(&(polyad_tensor){.storage = PyCapsule_GetPointer(capsule, NULL)});
    library_clock_add(library_clock_read() - start);
}

PyObject *give(polyad_tensor *x) {
    if (x->type == POLYAD_NO_TYPE)
        Py_RETURN_NONE;
    PyObject *owner = PyCapsule_New(x->storage, NULL, free_storage);
    if (!owner)
        return NULL;
    x->storage = NULL;
    PyObject *array = array_viewing(x);
    if (!array)
        Py_DECREF(owner);
    else if (PyArray_SetBaseObject((PyArrayObject *)array, owner) < 0)
        Py_CLEAR(array);
    return array;
}

// A tensor that owns nothing is a view of the first.
PyObject *give_list(int count, polyad_tensor *items) {
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        PyObject *array =
            i > 0 && !items[i].storage ? Py_NewRef(PyList_GET_ITEM(list, 0)) : give(&items[i]);
        if (array)
            PyList_SET_ITEM(list, i, array);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyObject *give_output(call *c, polyad_tensor *out) {
    return c->out ? Py_NewRef(c->out) : PyArray_Return((PyArrayObject *)give(out));
}

PyObject *give_symmetric(polyad_symmetric *a) {
    return Py_BuildValue("iLN", a->order, (long long)a->dimension, give(&a->entries));
}

PyObject *give_scalar(polyad_scalar value, polyad_type type) {
    return type == POLYAD_C64 || type == POLYAD_C128 ? PyComplex_FromDoubles(value.re, value.im)
                                                     : PyFloat_FromDouble(value.re);
}
