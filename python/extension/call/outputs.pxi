# Tensors as arrays, which take their memory over.

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.type cimport PyType_GenericNew

cdef extern from "numpy/arrayobject.h":
    # This takes the reference to `base` even if it fails.
    int set_base "PyArray_SetBaseObject"(cnp.ndarray array, PyObject *base) except -1


cdef cnp.ndarray array_viewing(const polyad_tensor *x):
    cdef cnp.npy_intp extents[POLYAD_MAX_ORDER]
    cdef cnp.npy_intp strides[POLYAD_MAX_ORDER]
    cdef cnp.npy_intp size = polyad_type_size(x.type)
    for n in range(x.order):
        extents[n] = x.extent[n]
        strides[n] = x.stride[n] * size
    return <cnp.ndarray>cnp.PyArray_New(
        cnp.ndarray, x.order, extents, numpy_type(x.type), strides, x.data, 0,
        cnp.NPY_ARRAY_WRITEABLE, <object>NULL,
    )


cdef void free_storage(capsule) noexcept:
    cdef polyad_tensor owner
    clear(&owner)
    owner.storage = PyCapsule_GetPointer(capsule, NULL)
    polyad_tensor_free(&owner)


cdef take(polyad_tensor *x):
    """The array that owns the tensor's memory from now on, or None for an empty tensor."""
    if x.type == POLYAD_NO_TYPE:
        return None
    array = array_viewing(x)
    owner = PyCapsule_New(x.storage, NULL, free_storage)
    x.storage = NULL
    Py_INCREF(owner)
    set_base(array, <PyObject *>owner)
    return array


cdef list take_list(int count, polyad_tensor *items):
    """A tensor that owns nothing is a view of the first."""
    arrays = []
    for i in range(count):
        arrays.append(arrays[0] if i > 0 and not items[i].storage else take(&items[i]))
    return arrays


cdef polyad_tensor *output(Call call, out) except NULL:
    """Where the library writes: to the caller's `out`, or for None to new memory."""
    if out is None:
        return &call.out
    if not cnp.PyArray_Check(out) or not is_viewable(out, type_for(out)):
        raise TypeError("out must be an aligned array of float32, float64, complex64 or complex128")
    call.given_out = out
    fill_view(call, out, type_for(out), &call.out)
    count_work(call, &call.out)
    return &call.out


cdef take_output(Call call):
    """The caller's own `out` if there is one, and a scalar for order 0."""
    if call.given_out is not None:
        return call.given_out
    return take(&call.out) if call.out.order else take(&call.out)[()]


cdef inline blank(kind):
    """An instance whose fields are then set by name, which is far quicker than its constructor."""
    return PyType_GenericNew(kind, None, None)


cdef number_from(polyad_scalar value, polyad_type kind):
    if is_complex(kind):
        return complex(value.re, value.im)
    return value.re


cdef str text_from(const char *text):
    """For text that may quote a file's, which need not be UTF-8."""
    return (<bytes>text).decode("utf-8", "replace")
