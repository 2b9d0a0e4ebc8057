# einsum, with the forms that NumPy's arguments take.

cdef str EINSUM_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


cdef str letters_of(sublist):
    letters = []
    for label in sublist:
        if label is Ellipsis:
            letters.append("...")
        elif 0 <= integer_of(label) < len(EINSUM_LETTERS):
            letters.append(EINSUM_LETTERS[integer_of(label)])
        else:
            raise ValueError(f"a label must be 0 to {len(EINSUM_LETTERS) - 1} or ..., not {label}")
    return "".join(letters)


cdef tuple spelled_out(first, tuple rest):
    """The text and the operands of `operand, labels, ..., [output's labels]`."""
    if isinstance(first, bytes):
        return first.decode(), rest
    if not rest:
        raise TypeError("einsum needs a string and operands, or operands and their lists of labels")
    items = (first, *rest)
    spec = ",".join([letters_of(sublist) for sublist in items[1::2]])
    if len(items) % 2:
        return f"{spec}->{letters_of(items[len(items) - 1])}", items[: len(items) - 1 : 2]
    return spec, items[::2]


cdef path_of(optimize):
    """The path that NumPy's `optimize` spells out, or None if it leaves the choice."""
    if optimize is None or isinstance(optimize, (bool, np.bool_)):
        return None
    if not isinstance(optimize, (str, list, tuple)):
        raise TypeError(f"optimize must be a bool, a name or a path, not {optimize!r}")
    name = optimize if isinstance(optimize, str) or not optimize else optimize[0]
    if not isinstance(name, str) or (name == "einsum_path" and name is not optimize):
        return optimize
    if name not in ("greedy", "optimal"):
        raise ValueError(f"{name!r} is none of 'greedy', 'optimal'")
    return None


cdef list steps_of(path):
    """Each step's number of operands, and then their places."""
    steps = []
    for step in path:
        if not isinstance(step, str):
            steps += [len(step), *step]
    return steps


def einsum(
    spec: str | ArrayLike,
    *operands: Any,
    out: Array | None = None,
    path: Sequence[Sequence[int] | str] | None = None,
    optimize: bool | str | Sequence[Any] | None = None,
) -> Array:
    """Contract tensors by index labels, in NumPy's notation.

    Parameters
    ----------
    spec : str
        Such as ``"ijk,jr,kr->ir"``. An extent of 1 repeats to match any other under its label, and
        an output without ``...`` sums over those modes. NumPy's other form serves too:
        ``einsum(a, [0, 1], b, [1, 2], [0, 2])``.
    *operands : array_like
        Up to 32.
    out : ndarray, optional
    path : sequence of tuple of int, optional
        The order of the products, as `einsum_path` or NumPy's gives it.
    optimize : bool, str or sequence, optional
        As in NumPy. A path is followed. Anything else, False too, leaves the order to
        `einsum_path`, which sets no limit on memory.

    Returns
    -------
    ndarray or scalar
        Always a new array, never a view.
    """
    if not isinstance(spec, str):
        spec, operands = spelled_out(spec, operands)
    given = path_of(optimize)
    if given is not None and path is not None:
        raise ValueError("both path and optimize give a path")
    if given is None:
        given = path
    call = new_call(may_be_long=len(operands) > 2)
    views = operands_of(call, operands)
    labels = text_of(call, spec)
    target = output(call, out)
    if not given:
        run(call, polyad_einsum(labels, views.count, views.items, NULL, target))
        return take_output(call)
    steps = modes_of(call, steps_of(given), 0)
    count = views.count
    run(call, polyad_einsum_steps(labels, count, views.items, steps.count, steps.items, target))
    return take_output(call)


def einsum_path(spec: str | ArrayLike, *operands: Any) -> list[tuple[int, int]]:
    """The order that `einsum` would choose: each pair leaves the list, and its product joins it."""
    if not isinstance(spec, str):
        spec, operands = spelled_out(spec, operands)
    call = new_call()
    views = operands_of(call, operands)
    cdef int path[POLYAD_MAX_OPERANDS][2]
    run(call, polyad_einsum_path(text_of(call, spec), views.count, views.items, path[0]))
    return [(path[i][0], path[i][1]) for i in range(views.count - 1)]
