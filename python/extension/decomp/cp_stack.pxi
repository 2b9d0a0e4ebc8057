# Symmetric CP models of the tensors of a stack.


@dataclass(slots=True, eq=False)
class CPStack(Result):
    """A sum of outer powers for each tensor of a stack.

    `stop` and `residual` are the worst of all, and `iterations` counts the tensors that were
    fitted. Each note lists the tensors that it holds for.

    Attributes
    ----------
    weights : ndarray, shape (count, rank)
        Signed, by falling magnitude. A model of lower rank than the others ends with zeros.
    vectors : ndarray, shape (count, dimension, rank)
    relative_errors : ndarray, shape (count,)
        NaN for a tensor that a cancelled call did not reach.
    """

    weights: Array
    vectors: Array
    relative_errors: Array

    def __repr__(self) -> str:
        count, dimension, rank = self.vectors.shape
        return summary(self, f"{counted(count, 'tensor')} of dimension {dimension}", f"rank {rank}")


cdef bint is_stack(t) except -1:
    return isinstance(t, SymmetricTensor) and t.entries.ndim == 2


cdef take_cp_stack(polyad_cp_stack *models):
    result = new_result(CPStack, &models.convergence, &models.notes)
    result.weights = take(&models.weights)
    result.vectors = take(&models.vectors)
    result.relative_errors = take(&models.relative_errors)
    return warned(result)


cdef inline symmetric_cp_of_stack(Call call, t, rank, const polyad_symmetric_cp_options *options):
    cdef polyad_cp_stack models
    clear(&models)
    try:
        stack = symmetric(call, t)
        run(call, polyad_symmetric_cp_stack(stack, count_of(rank), options, NULL, &models))
        return take_cp_stack(&models)
    finally:
        polyad_cp_stack_free(&models)


cdef best_rank_one_of_stack(Call call, t, const polyad_eigenpairs_options *options):
    cdef polyad_cp_stack models
    clear(&models)
    try:
        run(call, polyad_best_rank_one_stack(symmetric(call, t), options, NULL, &models))
        return take_cp_stack(&models)
    finally:
        polyad_cp_stack_free(&models)
