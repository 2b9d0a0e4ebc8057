# From arrays to SymmetricTensor, and from that to the library and back.


def symmetrize(x: ArrayLike, *, stack: bool = False) -> SymmetricTensor:
    """The average of a tensor over all permutations of its modes.

    With `stack` the first mode counts tensors, and each is averaged by itself.
    """
    call = new_call()
    if stack:
        run(call, polyad_symmetrize_stack(tensor(call, x), &call.packed_out))
    else:
        run(call, polyad_symmetrize(tensor(call, x), &call.packed_out))
    return take_symmetric(&call.packed_out)


cdef unchecked(order, dimension, entries):
    t = blank(SymmetricTensor)
    t._parts = order, dimension, entries
    return t


cdef take_symmetric(polyad_symmetric *a):
    return unchecked(a.order, a.dimension, take(&a.entries))


cdef plain_number(value):
    """A Python float or complex, or None for what is no number."""
    if isinstance(value, (complex, np.complexfloating)):
        return complex(value)
    return float(value) if isinstance(value, (int, float, np.integer, np.floating)) else None


cdef multiple(t, factor):
    if factor is None:
        return NotImplemented
    call = new_call()
    if isinstance(factor, complex):
        call.shared_type = POLYAD_C64  # the least that holds it
    alpha = polyad_scalar(re=factor.real, im=factor.imag)
    run(call, polyad_symmetric_scale(alpha, symmetric(call, t), &call.packed_out))
    return take_symmetric(&call.packed_out)


cdef signed_sum(t, double sign, other):
    if not isinstance(other, SymmetricTensor):
        return NotImplemented
    call = new_call()
    a, b = symmetric(call, t), symmetric(call, other)
    alpha, beta = polyad_scalar(re=1, im=0), polyad_scalar(re=sign, im=0)
    run(call, polyad_symmetric_add(alpha, a, beta, b, &call.packed_out))
    return take_symmetric(&call.packed_out)


cdef pack(x, bint is_stack):
    call = new_call()
    if is_stack:
        run(call, polyad_symmetric_pack_stack(tensor(call, x), &call.packed_out))
    else:
        run(call, polyad_symmetric_pack(tensor(call, x), &call.packed_out))
    return take_symmetric(&call.packed_out)


cdef polyad_symmetric *symmetric(Call call, t) except NULL:
    """As `operand`, for a SymmetricTensor or a dense array that can be packed."""
    if not isinstance(t, SymmetricTensor):
        t = pack(t, False)
    a = <polyad_symmetric *>allocate(call, sizeof(polyad_symmetric))
    order, dimension, entries = t._parts
    a.order, a.dimension = int_of(order), integer_of(dimension)
    put_operand(call, entries, &a.entries)
    call.may_be_long = True  # few entries may stand for many
    return a
