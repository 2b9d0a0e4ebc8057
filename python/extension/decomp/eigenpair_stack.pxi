# Eigenpairs of the tensors of a stack.

from libc.string cimport memcpy


@dataclass(slots=True, eq=False)
class EigenpairStack(Result):
    """The eigenpairs of each tensor of a stack, one list after another.

    `stop` and `residual` are the worst of all, and `iterations` counts the tensors that were
    searched. Each note lists the tensors that it holds for.

    Attributes
    ----------
    offsets : ndarray of int, shape (count + 1,)
        Tensor k has the pairs from ``offsets[k]`` to before ``offsets[k + 1]``; see `pairs_of`.
    values, kinds, hits : ndarray, shape (pairs,)
    vectors : ndarray, shape (dimension, pairs)
        As in `Eigenpairs`.
    is_complete : ndarray of bool, shape (count,)
    """

    offsets: Array
    values: Array
    vectors: Array
    kinds: Array
    hits: Array
    is_complete: Array

    def pairs_of(self, tensor: int) -> slice:
        """Where one tensor's pairs lie, as in ``result.values[result.pairs_of(7)]``."""
        return slice(int(self.offsets[:-1][tensor]), int(self.offsets[1:][tensor]))

    def __repr__(self) -> str:
        pairs, count = counted(len(self.values), "pair"), len(self.is_complete)
        complete = f"{np.count_nonzero(self.is_complete):,} complete"
        return summary(self, f"{pairs} of {counted(count, 'tensor')}", complete)


cdef copy_of(const void *items, int64_t count, dtype):
    cdef cnp.ndarray array = np.empty(count, dtype)
    memcpy(cnp.PyArray_DATA(array), items, cnp.PyArray_NBYTES(array))
    return array


cdef eigenpairs_of_stack(Call call, t, const polyad_eigenpairs_options *options):
    names = [
        polyad_eigenpair_kind_name(<polyad_eigenpair_kind><int>kind)
        for kind in range(<int>POLYAD_DEGENERATE + 1)
    ]
    cdef polyad_eigenpair_stack lists
    clear(&lists)
    try:
        run(call, polyad_eigenpairs_stack(symmetric(call, t), options, NULL, &lists))
        total = lists.offsets[lists.count]
        kinds = copy_of(lists.kinds, total, f"i{sizeof(polyad_eigenpair_kind)}")
        result = new_result(EigenpairStack, &lists.convergence, &lists.notes)
        result.offsets = copy_of(lists.offsets, lists.count + 1, np.int64)
        result.values = take(&lists.values)
        result.vectors = take(&lists.vectors)
        result.kinds = np.array(names, object)[kinds]
        result.hits = copy_of(lists.hits, total, np.int64)
        result.is_complete = copy_of(lists.is_complete, lists.count, np.bool_)
    finally:
        polyad_eigenpair_stack_free(&lists)
    return warned(result)
