# Arrays as tensors. A view lasts as long as its call, and only a change of type makes a copy.

cdef enum:
    BRIEF_ENTRIES = 2048
    BRIEF_WORK = 1 << 20

cdef struct Tensors:
    int count
    polyad_tensor *items


cdef inline int numpy_type(polyad_type kind) noexcept:
    if kind == POLYAD_F64:
        return cnp.NPY_DOUBLE
    if kind == POLYAD_F32:
        return cnp.NPY_FLOAT
    return cnp.NPY_CFLOAT if kind == POLYAD_C64 else cnp.NPY_CDOUBLE


cdef inline polyad_type type_for(cnp.ndarray array) noexcept:
    cdef int number = cnp.PyArray_TYPE(array)
    if number == cnp.NPY_FLOAT or number == cnp.NPY_FLOAT16:
        return POLYAD_F32
    if number == cnp.NPY_CFLOAT:
        return POLYAD_C64
    return POLYAD_C128 if cnp.PyTypeNum_ISCOMPLEX(number) else POLYAD_F64


cdef inline bint is_complex(polyad_type kind) noexcept:
    return kind == POLYAD_C64 or kind == POLYAD_C128


cdef polyad_type wider(polyad_type a, polyad_type b) noexcept:
    cdef bint is_double = a == POLYAD_F64 or a == POLYAD_C128 or b == POLYAD_F64 or b == POLYAD_C128
    if is_complex(a) or is_complex(b):
        return POLYAD_C128 if is_double else POLYAD_C64
    return POLYAD_F64 if is_double else POLYAD_F32


cdef bint is_viewable(cnp.ndarray array, polyad_type kind) noexcept:
    if cnp.PyArray_TYPE(array) != numpy_type(kind) or not cnp.PyArray_ISBEHAVED_RO(array):
        return False
    cdef cnp.npy_intp below_size = cnp.PyArray_ITEMSIZE(array) - 1
    for n in range(cnp.PyArray_NDIM(array)):
        if cnp.PyArray_STRIDE(array, n) & below_size and cnp.PyArray_DIM(array, n) > 1:
            return False
    return True


cdef inline cnp.ndarray array_of(x):
    if cnp.PyArray_CheckExact(x) and cnp.PyArray_ISNUMBER(<cnp.ndarray>x):
        return <cnp.ndarray>x
    return as_array(x)


cdef int fill_view(Call call, cnp.ndarray array, polyad_type kind, polyad_tensor *view) except -1:
    """The caller keeps `array`."""
    cdef int order = cnp.PyArray_NDIM(array)
    if order > POLYAD_MAX_ORDER:
        raise ValueError(f"an array may have at most {<int>POLYAD_MAX_ORDER} modes, not {order}")
    if not is_viewable(array, kind):
        array = cnp.PyArray_FROM_OTF(
            array, numpy_type(kind), cnp.NPY_ARRAY_ENSURECOPY | cnp.NPY_ARRAY_FORCECAST
        )
        keep(call, array)
    view.data, view.type, view.order = cnp.PyArray_DATA(array), kind, order
    view.read_only = not cnp.PyArray_ISWRITEABLE(array)
    cdef int shift = 2 if kind == POLYAD_F32 else 4 if kind == POLYAD_C128 else 3
    for n in range(order):
        view.extent[n] = cnp.PyArray_DIM(array, n)
        view.stride[n] = cnp.PyArray_STRIDE(array, n) >> shift
    return 0


cdef void count_work(Call call, const polyad_tensor *view) noexcept:
    cdef double size = 1
    for n in range(view.order):
        size *= view.extent[n]
    call.work = max(call.work, 1.0) * size
    call.may_be_long |= size > <double>BRIEF_ENTRIES or call.work > <double>BRIEF_WORK


cdef polyad_tensor *tensor(Call call, x) except NULL:
    """An input that keeps its own type."""
    array = array_of(x)
    view = <polyad_tensor *>allocate(call, sizeof(polyad_tensor), array)
    fill_view(call, array, type_for(array), view)
    count_work(call, view)
    return view


cdef inline polyad_tensor *optional_tensor(Call call, x) except? NULL:
    return NULL if x is None else tensor(call, x)


cdef int put_operand(Call call, x, polyad_tensor *view) except -1:
    """As `operand`, into a view that stays in its place."""
    array = array_of(x)
    earlier = call.operands
    added = <Operand *>allocate(call, sizeof(Operand), array)
    added[0] = Operand(next=earlier, array=<PyObject *>array, view=view)
    call.operands = added
    call.shared_type = wider(call.shared_type, type_for(array))
    while earlier and earlier.view.type != call.shared_type:
        fill_view(call, <cnp.ndarray>earlier.array, call.shared_type, earlier.view)
        earlier = earlier.next
    fill_view(call, array, call.shared_type, view)
    count_work(call, view)
    return 0


cdef polyad_tensor *operand(Call call, x) except NULL:
    """An input that is promoted to one type with the call's other operands, later ones too."""
    view = <polyad_tensor *>allocate(call, sizeof(polyad_tensor))
    put_operand(call, x, view)
    return view


cdef Tensors operands_of(Call call, arrays) except *:
    listed = tuple(arrays)
    cdef Py_ssize_t count = len(listed)
    if count > POLYAD_MAX_OPERANDS:
        raise ValueError(f"at most {<int>POLYAD_MAX_OPERANDS} items are allowed, not {count}")
    items = <polyad_tensor *>allocate(call, count * sizeof(polyad_tensor))
    for i in range(count):
        put_operand(call, listed[i], &items[i])
    return Tensors(count=count, items=items)


cdef polyad_tensor *vector(Call call, x) except NULL:
    """A contiguous vector of float64."""
    return tensor(call, cnp.PyArray_ContiguousFromAny(array_of(x), cnp.NPY_DOUBLE, 1, 1))


cdef const double *doubles(Call call, x, int64_t count, str what) except NULL:
    """Exactly `count` real numbers."""
    view = vector(call, x)
    require_count(view.extent[0], count, what)
    return <double *>view.data
