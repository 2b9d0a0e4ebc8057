# Supersymmetric tensors, stored as their distinct entries.


class SymmetricTensor:
    """A tensor that no permutation of its modes changes, or a stack of such tensors.

    Parameters
    ----------
    order, dimension : int
    entries : array_like, shape (size,) or (count, size)
        Those whose indices do not fall, in the order of
        ``itertools.combinations_with_replacement(range(dimension), order)``. They are not copied.

    Notes
    -----
    Tensors add and subtract, and one tensor goes with each of a stack. Multiplying or dividing by a
    number keeps the precision. Arithmetic with a dense array is NumPy's, and gives a dense array.

    See Also
    --------
    SymmetricTensor.from_dense, SymmetricTensor.from_powers, SymmetricTensor.from_polynomial,
    SymmetricTensor.from_indices, symmetrize, cumulant
    """

    __slots__ = ("_parts",)
    __array_priority__ = -1.0  # NumPy's scalars yield to this, and its arrays do not

    def __init__(self, order: int, dimension: int, entries: ArrayLike) -> None:
        array, size = as_array(entries), polyad_symmetric_size(int_of(order), int_of(dimension))
        if size < 0:
            raise ValueError(f"no packed tensor has order {order} and dimension {dimension}")
        if array.ndim not in (1, 2) or array.shape[-1] != size:
            raise ValueError(
                f"order {order} and dimension {dimension} take {size} entries, not {array.shape}"
            )
        self._parts = order, dimension, array if array.dtype.kind in "fc" else array * 1.0

    @staticmethod
    def from_dense(x: ArrayLike, *, stack: bool = False) -> SymmetricTensor:
        """Pack a dense tensor, or a `stack` whose first mode counts them.

        Raises
        ------
        ValueError
            If the asymmetry is above 1e-10 of the norm, or 1e-4 in single precision.
        """
        return pack(x, stack)

    @staticmethod
    def from_powers(
        vectors: ArrayLike, order: int, weights: ArrayLike | None = None
    ) -> SymmetricTensor:
        """The weighted sum of the outer powers of the columns of `vectors`."""
        call = new_call(may_be_long=True)
        columns = operand(call, vectors)
        scales = NULL if weights is None else operand(call, weights)
        run(call, polyad_symmetric_from_powers(scales, columns, int_of(order), &call.packed_out))
        return take_symmetric(&call.packed_out)

    @staticmethod
    def from_polynomial(exponents: ArrayLike, coefficients: ArrayLike) -> SymmetricTensor:
        """The tensor whose contraction with x in all modes is a homogeneous polynomial p(x).

        Parameters
        ----------
        exponents : array_like, shape (terms, variables)
            ``[[2, 1], [0, 3]]`` stands for x**2 * y and y**3. Equal rows add up.
        coefficients : array_like, shape (terms,)
        """
        call = new_call(may_be_long=True)
        table, values = tensor(call, exponents), tensor(call, coefficients)
        run(call, polyad_symmetric_from_polynomial(table, values, NULL, &call.packed_out))
        return take_symmetric(&call.packed_out)

    @staticmethod
    def from_indices(
        indices: ArrayLike,
        values: ArrayLike | None = None,
        *,
        dimension: int | None = None,
        add_repeats: bool = False,
    ) -> SymmetricTensor:
        """The tensor with these entries, in every order of their indices, and 0 elsewhere.

        Parameters
        ----------
        indices : array_like, shape (count, order)
            From 0. The edges of a hypergraph give its adjacency tensor.
        values : array_like, shape (count,), optional
            By default 1.
        dimension : int, optional
            By default one more than the largest index.
        add_repeats : bool
            Add up the rows that are equal or permuted. Otherwise their values must agree.
        """
        call = new_call(may_be_long=True)
        cdef polyad_listing_options options
        clear(&options)
        options.dimension = count_of(dimension)
        options.adds_repeats = add_repeats
        table, listed = tensor(call, indices), optional_tensor(call, values)
        run(call, polyad_symmetric_from_indices(table, listed, &options, &call.packed_out))
        return take_symmetric(&call.packed_out)

    @property
    def order(self) -> int:
        """The number of modes, without that of a stack."""
        return self._parts[0]

    @property
    def dimension(self) -> int:
        """The extent of each mode."""
        return self._parts[1]

    @property
    def entries(self) -> Array:
        """The distinct ones, with a row for each tensor of a stack."""
        return self._parts[2]

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the dense tensor."""
        return self.entries.shape[:-1] + (self.dimension,) * self.order

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the entries."""
        return self.entries.dtype

    def to_dense(self) -> Array:
        """All entries, as a new array."""
        call = new_call()
        run(call, polyad_symmetric_unpack(symmetric(call, self), &call.out))
        return take(&call.out)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a packed tensor cannot become an array without a copy")
        return np.asarray(self.to_dense(), dtype)

    def __getitem__(self, index: int | tuple[int, ...]) -> Any:
        """One entry, or that of each tensor in a stack."""
        call = new_call()
        a, listed = symmetric(call, self), integers_of(call, index)
        if listed.count != a.order:
            raise IndexError(f"a tensor of order {a.order} takes as many integers")
        for n in range(a.order):
            if not -a.dimension <= listed.items[n] < a.dimension:
                raise IndexError(f"index {listed.items[n]} is outside a dimension of {a.dimension}")
            listed.items[n] %= a.dimension
        cdef int64_t position = 0
        check(polyad_symmetric_position(a, listed.items, &position))
        return self._parts[2].T[position]

    def __iter__(self) -> Iterator[SymmetricTensor]:
        """The tensors of a stack."""
        if self.entries.ndim < 2:
            raise TypeError("only a stack can be iterated; see to_dense and slices")
        return (unchecked(self.order, self.dimension, row) for row in self.entries)

    def __float__(self) -> float:
        if self.shape:
            raise TypeError("only a tensor of order 0 is a number")
        return float(self.entries[0])

    def __repr__(self) -> str:
        size = f"order {self.order}, dimension {self.dimension}"
        stack = f", stack of {len(self.entries)}" if self.entries.ndim > 1 else ""
        return f"<SymmetricTensor: {size}, {self.dtype}{stack}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SymmetricTensor, self._parts

    def __add__(self, other: SymmetricTensor) -> SymmetricTensor:
        return signed_sum(self, 1, other)

    def __radd__(self, other: Literal[0]) -> SymmetricTensor:
        """For the 0 that the built-in `sum` starts from."""
        return multiple(self, 1) if type(other) is int and other == 0 else NotImplemented

    def __sub__(self, other: SymmetricTensor) -> SymmetricTensor:
        return signed_sum(self, -1, other)

    def __neg__(self) -> SymmetricTensor:
        return multiple(self, -1)

    def __mul__(self, factor: complex | np.number[Any]) -> SymmetricTensor:
        return multiple(self, plain_number(factor))

    def __rmul__(self, factor: complex | np.number[Any]) -> SymmetricTensor:
        return multiple(self, plain_number(factor))

    def __truediv__(self, divisor: complex | np.number[Any]) -> SymmetricTensor:
        number = plain_number(divisor)
        return NotImplemented if number is None else multiple(self, 1 / number)

    def dot(self, other: SymmetricTensor | ArrayLike) -> float | complex:
        """The scalar product of the full tensors; `other` is conjugated."""
        call = new_call()
        cdef polyad_scalar value
        run(call, polyad_symmetric_dot(symmetric(call, self), symmetric(call, other), &value))
        return number_from(value, call.shared_type)

    def norm(self) -> float:
        """The Frobenius norm of the full tensor."""
        call = new_call()
        cdef double value = 0
        run(call, polyad_symmetric_norm(symmetric(call, self), &value))
        return value

    def contract(self, vector: ArrayLike, count: int = 1) -> SymmetricTensor:
        """Contract `count` modes with a vector; all of them leave a tensor of order 0.

        A matrix gives a stack, with a tensor for each column.
        """
        call = new_call()
        a, v = symmetric(call, self), operand(call, vector)
        run(call, polyad_symmetric_contract(a, v, int_of(count), &call.packed_out))
        return take_symmetric(&call.packed_out)

    def transform(self, u: ArrayLike) -> SymmetricTensor:
        """Multiply every mode by a matrix of `dimension` columns."""
        call = new_call()
        a, matrix = symmetric(call, self), operand(call, u)
        run(call, polyad_symmetric_transform(a, matrix, &call.packed_out))
        return take_symmetric(&call.packed_out)

    def flatten(self) -> Array:
        """The squarest flattening without its repeats, scaled to keep the singular values."""
        call = new_call()
        run(call, polyad_symmetric_flatten(symmetric(call, self), &call.out))
        return take(&call.out)

    def slices(self, order: int) -> SymmetricTensor:
        """The stack of the distinct slices of this order, scaled to keep the norm."""
        call = new_call()
        run(call, polyad_symmetric_slices(symmetric(call, self), int_of(order), &call.packed_out))
        return take_symmetric(&call.packed_out)
