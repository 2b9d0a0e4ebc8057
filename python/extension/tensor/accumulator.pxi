# Statistics of samples that arrive in blocks.


cdef void free_sums(capsule) noexcept:
    polyad_accumulator_free(<polyad_accumulator *>PyCapsule_GetPointer(capsule, "sums"))


cdef polyad_accumulator *sums_of(accumulator) except NULL:
    return <polyad_accumulator *>PyCapsule_GetPointer(accumulator._sums, "sums")


class Accumulator:
    """The moments and cumulants of samples that arrive in blocks.

    Parameters
    ----------
    channels : int
    order : int
        The highest that will be asked for.
    dtype : dtype
        To which blocks are converted.
    """

    def __init__(self, channels: int, order: int = 4, dtype: DTypeLike = np.float64) -> None:
        call = new_call()
        block = tensor(call, np.empty((0, channels), dtype))
        cdef polyad_accumulator *sums = NULL
        run(call, polyad_accumulator_new(block.type, block.extent[1], int_of(order), &sums))
        self._sums = PyCapsule_New(sums, "sums", free_sums)
        self._layout = channels, order, np.dtype(dtype)
        self._lock = Lock()

    @property
    def samples(self) -> int:
        """How many it has seen. After Ctrl-C this tells whether the last block was taken."""
        with self._lock:
            return polyad_accumulator_samples(sums_of(self))

    def add(self, samples: ArrayLike) -> None:
        """Take in a block of rows. It is taken whole or, if refused or interrupted, not at all."""
        block, dtype = samples, self._layout[2]
        if not cnp.PyArray_CheckExact(block) or block.dtype != dtype:
            block = as_array(samples).astype(dtype, casting="same_kind", copy=False)
        call = new_call(may_be_long=True)
        with self._lock:
            run(call, polyad_accumulator_add(sums_of(self), tensor(call, block)))

    def merge(self, other: Accumulator) -> None:
        """Take in all that another accumulator has seen."""
        if other is self:
            raise ValueError("an accumulator cannot be merged with itself")
        call = new_call(may_be_long=True)
        first, second = sorted((self._lock, other._lock), key=id)
        with first, second:
            run(call, polyad_accumulator_merge(sums_of(self), sums_of(other)))

    def __getstate__(self) -> tuple[tuple[int, int, np.dtype[Any]], Array]:
        call = new_call(may_be_long=True)
        with self._lock:
            run(call, polyad_accumulator_export(sums_of(self), &call.out))
        return self._layout, take(&call.out)

    def __setstate__(self, state: tuple[tuple[int, int, np.dtype[Any]], Array]) -> None:
        call = new_call()
        cdef polyad_accumulator *sums = NULL
        run(call, polyad_accumulator_import(tensor(call, state[1]), &sums))
        self._sums = PyCapsule_New(sums, "sums", free_sums)
        self._layout = state[0]
        self._lock = Lock()

    def moment(self, order: int) -> SymmetricTensor:
        """As `polyad.moment` of all the samples so far."""
        call = new_call(may_be_long=True)
        with self._lock:
            run(call, polyad_accumulator_moment(sums_of(self), int_of(order), &call.packed_out))
        return take_symmetric(&call.packed_out)

    def cumulant(self, order: int = 4) -> SymmetricTensor:
        """As `polyad.cumulant` of all the samples so far."""
        call = new_call(may_be_long=True)
        with self._lock:
            run(call, polyad_accumulator_cumulant(sums_of(self), int_of(order), &call.packed_out))
        return take_symmetric(&call.packed_out)

    def complex_cumulant(self) -> Array:
        """As `polyad.complex_cumulant` of all the samples so far."""
        call = new_call(may_be_long=True)
        with self._lock:
            run(call, polyad_accumulator_complex_cumulant(sums_of(self), &call.out))
        return take(&call.out)
