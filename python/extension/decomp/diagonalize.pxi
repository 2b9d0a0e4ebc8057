# Diagonalization of stacks.

Route = Literal["auto", "jacobi", "quasi-newton"]

cdef dict ROUTES = {
    "auto": POLYAD_ROUTE_AUTO,
    "jacobi": POLYAD_ROUTE_JACOBI,
    "quasi-newton": POLYAD_ROUTE_QUASI_NEWTON,
}


@dataclass(slots=True, eq=False)
class Diagonalization(Result):
    """The rotation, or the invertible matrix, that makes a stack most nearly diagonal.

    Attributes
    ----------
    order : int
        Of the stack's tensors.
    rotation : ndarray
        R, whose rows diagonalize: ``R @ A @ R.conj().T``, or R in every mode. With
        ``orthogonal=False`` it is any matrix, with a row for each direction that the stack spans.
    diagonals : ndarray, shape (count, dimension)
    criterion : float
        The weighted sum of their squared magnitudes. With ``orthogonal=False``, the loss.
    off_diagonal, relative_error : float
        The share of the squared norm that is left off them, and the error of `reconstruct`. For
        a rotation that is the share's square root.
    starts_at_best : int
    mixing : ndarray or None
        With ``orthogonal=False``, M with ``R @ M = I``; A is about ``M * diagonal @ M.conj().T``.
    is_definite : bool
        Whether such a fit took Pham's criterion, and not least squares.
    """

    order: int
    rotation: Array
    diagonals: Array
    criterion: float
    off_diagonal: float
    relative_error: float
    starts_at_best: int
    mixing: Array | None = None
    is_definite: bool = False

    def reconstruct(self) -> Array:
        """The dense stack that the diagonals alone make."""
        call = new_call(may_be_long=True)
        cdef polyad_diagonalization found
        clear(&found)
        found.order = int_of(self.order)
        put_operand(call, self.rotation, &found.rotation)
        put_operand(call, self.diagonals, &found.diagonals)
        if self.mixing is not None:
            put_operand(call, self.mixing, &found.mixing)
        run(call, polyad_diagonalization_reconstruct(&found, &call.out))
        return take(&call.out)

    def __repr__(self) -> str:
        stack = counted(len(self.diagonals), "tensor")
        return summary(self, f"{stack} of {extents(self.rotation.shape[1:] * self.order)}")


cdef take_diagonalization(polyad_diagonalization *found):
    result = new_result(Diagonalization, &found.convergence, &found.notes)
    result.order = found.order
    result.rotation = take(&found.rotation)
    result.diagonals = take(&found.diagonals)
    result.criterion = found.criterion
    result.off_diagonal = found.off_diagonal
    result.relative_error = found.relative_error
    result.starts_at_best = found.starts_at_best
    result.mixing = take(&found.mixing) if found.mixing.order else None
    result.is_definite = found.is_definite
    return warned(result)


cdef polyad_diagonalize_options diagonalize_options(
    Call call, start, route, starts, seed
) except *:
    cdef polyad_diagonalize_options options
    clear(&options)
    options.start = optional_tensor(call, start)
    options.route = <polyad_route>choice_of(route, ROUTES)
    options.starts = count_of(starts)
    options.seed = seed_of(seed)
    return options


def joint_diagonalize(
    stack: ArrayLike,
    *,
    orthogonal: bool = True,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    route: Route = "auto",
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Diagonalization:
    """The rotation R that makes all of ``R @ A @ R.conj().T`` most nearly diagonal.

    Parameters
    ----------
    stack : array_like, shape (count, n, n)
        Real symmetric matrices, or any complex ones.
    orthogonal : bool
        If false, R is any invertible matrix, and complex matrices must be Hermitian. Definite
        matrices get Pham's criterion, and others least squares. There is no Jacobi route.
    weights : array_like, shape (count,), optional
        Of each matrix's share of the criterion.
    start : array_like, shape (n, n), optional
        An R to start from.
    route : {"auto", "jacobi", "quasi-newton"}
    starts, seed : optional
    tol, max_iter, progress : optional
        The residual is the largest angle by which a pair still wants to turn. The defaults are
        1e-7 and 5000.

    Returns
    -------
    Diagonalization
    """
    call = new_call()
    matrices = tensor(call, stack)
    options = diagonalize_options(call, start=start, route=route, starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    options.non_orthogonal = not orthogonal
    if weights is not None and matrices.order == 3:  # the library refuses any other order
        options.weights = doubles(call, weights, matrices.extent[0], "weights")
    cdef polyad_diagonalization found
    clear(&found)
    try:
        run(call, polyad_joint_diagonalize(matrices, &options, &found))
        return take_diagonalization(&found)
    finally:
        polyad_diagonalization_free(&found)


def diagonalize(
    t: SymmetricTensor | ArrayLike,
    *,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    route: Route = "auto",
    starts: int | None = None,
    seed: Seed = None,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: Progress | None = None,
) -> Diagonalization:
    """As `joint_diagonalize`, for one real symmetric tensor of any order, or a packed stack."""
    call = new_call()
    stack = symmetric(call, t)
    options = diagonalize_options(call, start=start, route=route, starts=starts, seed=seed)
    options.control = control_of(call, tol, max_iter, progress)
    if weights is not None:
        count = stack.entries.extent[0] if stack.entries.order > 1 else 1
        options.weights = doubles(call, weights, count, "weights")
    cdef polyad_diagonalization found
    clear(&found)
    try:
        run(call, polyad_diagonalize(stack, &options, &found))
        return take_diagonalization(&found)
    finally:
        polyad_diagonalization_free(&found)
