# Numbers, names and lists of them, from Python to C. None gives the 0 that means a default.

from cpython.long cimport PyLong_AsLongLong, PyLong_AsUnsignedLongLongMask
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.limits cimport INT_MAX, INT_MIN
from libc.string cimport strlen

cdef struct Integers:
    int64_t count  # -1 for None
    int64_t *items

cdef struct Modes:
    int count  # -1 for None
    int *items


cdef int64_t integer_of(value) except? -1:
    if isinstance(value, float):
        raise TypeError(f"a mode, rank or count must be an integer, not {value!r}")
    return PyLong_AsLongLong(value)


cdef inline int narrowed(int64_t value) noexcept:
    """What is too large stays too large, for the library to refuse."""
    return <int>max(<int64_t>INT_MIN, min(value, <int64_t>INT_MAX))


cdef inline int int_of(value) except? -1:
    return narrowed(integer_of(value))


cdef int mode_of(value, int order) except? -1:
    """Python counts negative modes from the end."""
    cdef int mode = int_of(value)
    return mode + order if -order <= mode < 0 else mode


cdef int64_t count_of(value) except -1:
    if value is None:
        return 0
    cdef int64_t count = integer_of(value)
    if count < 1:
        raise ValueError(f"a rank, count or limit must be positive or None, not {value!r}")
    return count


cdef inline double real_of(value) except? -1:
    return 0 if value is None else <double>value


cdef uint64_t seed_of(seed) except? 0:
    if seed is None:
        return 0
    if not isinstance(seed, int) and isinstance(seed, (np.random.RandomState, np.random.Generator)):
        seed = int.from_bytes(seed.bytes(8), "little")
    return PyLong_AsUnsignedLongLongMask(seed)


cdef int choice_of(name, dict choices) except -1:
    number = choices.get(name)
    if number is None:
        raise ValueError(f"{name!r} is none of {', '.join(map(repr, choices))}")
    return number


cdef const char *whole_text(Call call, text, const char *start, size_t size) except NULL:
    if strlen(start) != size:
        raise ValueError(f"{text!r} has an embedded null character")
    keep(call, text)
    return start


cdef const char *bytes_of(Call call, bytes text) except NULL:
    return whole_text(call, text, text, len(text))


cdef const char *text_of(Call call, text) except NULL:
    if not isinstance(text, str):
        raise TypeError(f"a string is needed, not {text!r}")
    cdef Py_ssize_t size = 0
    start = PyUnicode_AsUTF8AndSize(text, &size)
    return whole_text(call, text, start, size)


cdef const char **texts_of(Call call, tuple texts) except NULL:
    cdef const char **items = <const char **>allocate(call, len(texts) * sizeof(char *))
    for i in range(len(texts)):
        items[i] = text_of(call, texts[i])
    return items


cdef tuple tuple_of(values):
    """One number stands for a list of one."""
    if type(values) is tuple:
        return <tuple>values
    is_number = isinstance(values, (int, float)) or isinstance(values, cnp.integer)
    return (values,) if is_number else tuple(values)


cdef Integers integers_of(Call call, values) except *:
    if values is None:
        return Integers(count=-1, items=NULL)
    listed = tuple_of(values)
    cdef int64_t *items = <int64_t *>allocate(call, len(listed) * sizeof(int64_t))
    for i in range(len(listed)):
        items[i] = integer_of(listed[i])
    return Integers(count=len(listed), items=items)


cdef Modes modes_of(Call call, values, int order) except *:
    if values is None:
        return Modes(count=-1, items=NULL)
    listed = tuple_of(values)
    cdef int *items = <int *>allocate(call, len(listed) * sizeof(int))
    for i in range(len(listed)):
        items[i] = mode_of(listed[i], order)
    return Modes(count=narrowed(len(listed)), items=items)


cdef int require_count(int64_t count, int64_t needed, str what) except -1:
    """For what the library reads without knowing its length."""
    if count != needed:
        raise ValueError(f"{needed} {what} are needed, not {max(count, 0)}")
    return 0
