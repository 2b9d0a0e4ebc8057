# What one call into the library owns until its Python function returns.

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pystate cimport PyThreadState
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from libc.string cimport memset

cdef extern from *:
    """
    #define CLEAR(pointer) memset(pointer, 0, sizeof *(pointer))
    """
    # Zeroes the struct at a pointer, as options and results must be before they are filled.
    void clear "CLEAR"(...)

# The header of a piece of memory.
cdef struct Block:
    Block *next
    PyObject *kept

cdef struct Operand:
    Operand *next
    PyObject *array  # as it was given
    polyad_tensor *view


@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Call:
    cdef Block *blocks
    cdef Operand *operands  # the inputs that share a type
    cdef polyad_type shared_type

    cdef polyad_tensor out
    cdef polyad_symmetric packed_out
    cdef object given_out

    cdef bint may_be_long  # otherwise the GIL is not worth releasing
    cdef double work  # the product of the inputs' sizes, which bounds that of any product of them
    cdef PyThreadState *released
    cdef double next_signal_check
    cdef object progress
    cdef object error  # what a callback raised

    def __dealloc__(self):
        cdef Block *block
        if self.out.storage:
            polyad_tensor_free(&self.out)
        if self.packed_out.entries.storage:
            polyad_symmetric_free(&self.packed_out)
        while self.blocks:
            block, self.blocks = self.blocks, self.blocks.next
            Py_XDECREF(block.kept)
            PyMem_Free(block)


cdef inline Call new_call(bint may_be_long=False):
    """`may_be_long` is for work that the sizes of the inputs do not bound."""
    cdef Call call = Call.__new__(Call)
    call.may_be_long = may_be_long
    return call


cdef void *allocate(Call call, size_t size, kept=None) except NULL:
    """Zeroed memory that lasts as long as the call, as `kept` then does."""
    cdef Block *block = <Block *>PyMem_Malloc(sizeof(Block) + size)
    if not block:
        raise MemoryError
    Py_INCREF(kept)
    block.next, block.kept = call.blocks, <PyObject *>kept
    call.blocks = block
    return memset(block + 1, 0, size)


cdef inline int keep(Call call, kept) except -1:
    allocate(call, 0, kept)
    return 0
