# Permutations and unfoldings. `out` is as for the products.

Ordering = Literal["row-major", "kolda-bader", "cyclic"]

cdef dict ORDERINGS = {
    "row-major": POLYAD_ROW_MAJOR,
    "kolda-bader": POLYAD_KOLDA_BADER,
    "cyclic": POLYAD_CYCLIC,
}


def permute(x: ArrayLike, axes: Sequence[int], out: Array | None = None) -> Array:
    """Copy a tensor with its modes in another order.

    Parameters
    ----------
    x : array_like
    axes : sequence of int
        Mode n of the result is mode ``axes[n]`` of `x`.
    out : ndarray, optional

    Returns
    -------
    ndarray
        A C-contiguous copy of ``x.transpose(axes)``, or `out`.
    """
    call = new_call()
    view = tensor(call, x)
    modes = modes_of(call, axes, view.order)
    require_count(modes.count, view.order, "axes")
    check(polyad_permute(view, modes.items, view))
    run(call, polyad_copy(view, output(call, out)))
    return take_output(call)


def unfold(
    x: ArrayLike,
    mode: int | Sequence[int],
    out: Array | None = None,
    *,
    ordering: Ordering = "row-major",
) -> Array:
    """Lay a tensor out as a matrix.

    Parameters
    ----------
    x : array_like
    mode : int or sequence of int
        What the rows stand for; the columns stand for the other modes.
    out : ndarray, optional
    ordering : {"row-major", "kolda-bader", "cyclic"}
        Of the columns: as in TensorLy, as in MATLAB, or as in De Lathauwer's papers.

    Returns
    -------
    ndarray
    """
    call = new_call()
    view = tensor(call, x)
    modes = modes_of(call, mode, view.order)
    columns = <polyad_unfolding>choice_of(ordering, ORDERINGS)
    run(call, polyad_unfold(view, modes.count, modes.items, columns, output(call, out)))
    return take_output(call)


def fold(
    matrix: ArrayLike,
    mode: int | Sequence[int],
    shape: Sequence[int],
    out: Array | None = None,
    *,
    ordering: Ordering = "row-major",
) -> Array:
    """The tensor of this `shape` whose `unfold` is `matrix`."""
    call = new_call()
    view, extents = tensor(call, matrix), integers_of(call, shape)
    order = narrowed(extents.count)
    modes = modes_of(call, mode, order)
    columns = <polyad_unfolding>choice_of(ordering, ORDERINGS)
    target = output(call, out)
    run(call, polyad_fold(view, modes.count, modes.items, columns, order, extents.items, target))
    return take_output(call)
