# Products and reductions of dense tensors. Operands are promoted to one type, as in NumPy. `out`
# must have that type and the result's shape, may have any strides, and may not overlap an operand.

Form = Literal["plain", "transposed", "adjoint"]

cdef dict FORMS = {
    "plain": POLYAD_PLAIN,
    "transposed": POLYAD_TRANSPOSED,
    "adjoint": POLYAD_ADJOINT,
}


def mode_product(
    x: ArrayLike, u: ArrayLike, mode: int, out: Array | None = None, *, form: Form = "plain"
) -> Array:
    """Multiply one mode of a tensor by a matrix or a vector.

    Parameters
    ----------
    x : array_like
    u : array_like, shape (rows, x.shape[mode]) or (x.shape[mode],)
        A vector removes the mode.
    mode : int
    out : ndarray, optional
    form : {"plain", "transposed", "adjoint"}
        Use `u` itself, its transpose or its conjugate transpose.

    Returns
    -------
    ndarray
        ``result[..., j, ...]`` is the sum over i of ``x[..., i, ...] * u[j, i]``.
    """
    call = new_call()
    view, matrix = operand(call, x), operand(call, u)
    how = <polyad_form>choice_of(form, FORMS)
    run(call, polyad_mode_product(view, matrix, mode_of(mode, view.order), how, output(call, out)))
    return take_output(call)


def mode_products(
    x: ArrayLike,
    factors: Sequence[ArrayLike],
    modes: Sequence[int] | None = None,
    out: Array | None = None,
    *,
    form: Form = "plain",
) -> Array:
    """Multiply several modes, in the order that takes the fewest operations.

    Parameters
    ----------
    x : array_like
    factors : sequence of array_like
        Matrices or vectors, as for `mode_product`.
    modes : sequence of int, optional
        The mode of each factor; by default 0, 1, 2 and so on.
    out : ndarray, optional
    form : {"plain", "transposed", "adjoint"}

    Returns
    -------
    ndarray
    """
    call = new_call(may_be_long=True)
    view, matrices = operand(call, x), operands_of(call, factors)
    listed = modes_of(call, modes, view.order)
    if modes is not None:
        require_count(listed.count, matrices.count, "modes")
    how = <polyad_form>choice_of(form, FORMS)
    target = output(call, out)
    run(call, polyad_mode_products(view, matrices.count, matrices.items, listed.items, how, target))
    return take_output(call)


def mttkrp(
    x: ArrayLike, factors: Sequence[ArrayLike | None], mode: int, out: Array | None = None
) -> Array:
    """An unfolding times the Khatri-Rao product of the other modes' factors, forming neither.

    Parameters
    ----------
    x : array_like
    factors : sequence of array_like
        A matrix of shape (x.shape[n], rank) for each mode n; that of `mode` is not read, and may be
        None.
    mode : int
    out : ndarray, optional

    Returns
    -------
    ndarray, shape (x.shape[mode], rank)
        Nothing is conjugated.
    """
    call = new_call()
    view = operand(call, x)
    cdef int kept = mode_of(mode, view.order)
    require_count(len(factors), view.order, "factors")
    if 0 <= kept < view.order and factors[kept] is None:
        factors = list(factors)
        factors[kept] = factors[(kept + 1) % view.order]
    matrices = operands_of(call, factors)
    require_count(matrices.count, view.order, "factors")
    run(call, polyad_mttkrp(view, matrices.items, kept, output(call, out)))
    return take_output(call)


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The outer product, with the modes of `a` and then those of `b`."""
    call = new_call()
    run(call, polyad_outer(operand(call, a), operand(call, b), output(call, out)))
    return take_output(call)


def kronecker(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The Kronecker product of two tensors of one order."""
    call = new_call()
    run(call, polyad_kronecker(operand(call, a), operand(call, b), output(call, out)))
    return take_output(call)


def khatri_rao(matrices: Sequence[ArrayLike], out: Array | None = None) -> Array:
    """The column-wise Kronecker product; the last matrix's rows run fastest."""
    call = new_call(may_be_long=True)
    views = operands_of(call, matrices)
    run(call, polyad_khatri_rao(views.count, views.items, output(call, out)))
    return take_output(call)


def dot(x: ArrayLike, y: ArrayLike) -> float | complex:
    """The sum of ``x * conj(y)`` over all entries, added in double precision."""
    call = new_call()
    cdef polyad_scalar value
    run(call, polyad_dot(operand(call, x), operand(call, y), &value))
    return number_from(value, call.shared_type)


def norm(x: ArrayLike) -> float:
    """The Frobenius norm, which overflows only if the norm itself does."""
    call = new_call()
    cdef double value = 0
    run(call, polyad_norm(tensor(call, x), &value))
    return value
