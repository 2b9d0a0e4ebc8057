# Linear algebra. The last two modes hold the matrices, and any before them are a stack.


class LeastSquares(NamedTuple):
    """`rank` is an integer, or for a stack an array of them."""

    solution: Array
    rank: Any


class LogDeterminant(NamedTuple):
    """The determinant is ``sign * exp(logabsdet)``."""

    sign: Array
    logabsdet: Array


class QRResult(NamedTuple):
    """``a = Q @ R``"""

    Q: Array
    R: Array


class SVDResult(NamedTuple):
    """``a = (U * S[..., None, :]) @ Vh``"""

    U: Array
    S: Array
    Vh: Array


class EighResult(NamedTuple):
    """The eigenvectors are columns."""

    eigenvalues: Array
    eigenvectors: Array


@cython.final
@cython.no_gc
cdef class Factors:
    """Owns several results until they are taken."""

    cdef polyad_tensor item[3]

    def __dealloc__(self):
        for i in range(3):
            polyad_tensor_free(&self.item[i])


cdef take_factor(Factors factors, int index):
    array = take(&factors.item[index])
    return array if factors.item[index].order else array[()]


cdef inline polyad_status as_numeric(polyad_status status) noexcept:
    """NumPy raises LinAlgError, a ValueError, for a matrix that it cannot use."""
    return POLYAD_ERROR_NUMERIC if status == POLYAD_ERROR_DATA else status


cdef double cutoff_of(cutoff) except -1:
    if cutoff is not None and not 0 <= cutoff < 1:
        raise ValueError(f"the cutoff must be at least 0 and below 1, not {cutoff!r}")
    return 0 if cutoff is None else max(<double>cutoff, 5e-324)  # 0 itself is C's default


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    out: Array | None = None,
    *,
    a_form: Form = "plain",
    b_form: Form = "plain",
) -> Array:
    """As `numpy.matmul`, of each operand itself, its transpose or its adjoint."""
    call = new_call()
    left, right = operand(call, a), operand(call, b)
    first, second = <polyad_form>choice_of(a_form, FORMS), <polyad_form>choice_of(b_form, FORMS)
    target = output(call, out)
    run(call, polyad_matmul(left, first, right, second, target))
    return take_output(call)


def solve(a: ArrayLike, b: ArrayLike, out: Array | None = None, *, vectors: bool = False) -> Array:
    """The x with ``a @ x == b``.

    Parameters
    ----------
    a : array_like, shape (..., n, n)
    b : array_like, shape (n,) or (..., n, k)
    out : ndarray, optional
    vectors : bool
        `b` and x are stacks of vectors, of shape (..., n).

    Raises
    ------
    numpy.linalg.LinAlgError
        If an entry is not finite, or a matrix is singular in double precision however its rows and
        columns are scaled. The message gives its place.
    """
    call = new_call()
    left, right = operand(call, a), operand(call, b)
    target = output(call, out)
    if vectors:
        run(call, as_numeric(polyad_solve_vectors(left, right, target)))
    else:
        run(call, as_numeric(polyad_solve(left, right, target)))
    return take_output(call)


def inv(a: ArrayLike, out: Array | None = None) -> Array:
    """The inverse of each matrix. It raises as `solve` does."""
    call = new_call()
    view, target = tensor(call, a), output(call, out)
    run(call, as_numeric(polyad_inv(view, target)))
    return take_output(call)


def lstsq(
    a: ArrayLike, b: ArrayLike, cutoff: float | None = None, *, vectors: bool = False
) -> LeastSquares:
    """The x of least norm that minimizes ``norm(a @ x - b)``, and the rank of `a`.

    Parameters
    ----------
    a : array_like, shape (..., m, n)
    b : array_like, shape (m,) or (..., m, k)
    cutoff : float, optional
        Singular values up to this times the largest count as 0. The default is at the level of
        rounding, and cuts nothing from a matrix that is merely badly scaled. Give one if a whole
        row or column may be rounding noise.
    vectors : bool
        `b` and x are stacks of vectors.

    Returns
    -------
    solution, rank
    """
    call, found = new_call(), Factors()
    left, right = operand(call, a), operand(call, b)
    cdef double least = cutoff_of(cutoff)
    x, rank = &found.item[0], &found.item[1]
    if vectors:
        run(call, as_numeric(polyad_lstsq_vectors(left, right, least, x, rank)))
    else:
        run(call, as_numeric(polyad_lstsq(left, right, least, x, rank)))
    ranks = take(rank).astype(np.int64) if rank.order else int((<double *>rank.data)[0])
    return LeastSquares(take(x), ranks)


def pinv(a: ArrayLike, cutoff: float | None = None) -> Array:
    """The pseudo-inverse of each matrix, with the `cutoff` of `lstsq`."""
    call = new_call()
    view = tensor(call, a)
    cdef double least = cutoff_of(cutoff)
    run(call, as_numeric(polyad_pinv(view, least, &call.out, NULL)))
    return take_output(call)


def det(a: ArrayLike) -> Array:
    """The determinant of each matrix. One that overflows raises; see `slogdet`."""
    call = new_call()
    view = tensor(call, a)
    run(call, as_numeric(polyad_det(view, &call.out)))
    return take_output(call)


def slogdet(a: ArrayLike) -> LogDeterminant:
    """The sign and the logarithm of the modulus of each determinant; 0 and -inf if it is 0."""
    call, found = new_call(), Factors()
    view = tensor(call, a)
    run(call, as_numeric(polyad_slogdet(view, &found.item[0], &found.item[1])))
    return LogDeterminant(take_factor(found, 0), take_factor(found, 1))


def cholesky(a: ArrayLike, out: Array | None = None) -> Array:
    """The lower triangular L with ``a == L @ L.conj().mT``.

    Raises
    ------
    numpy.linalg.LinAlgError
        If a matrix is not Hermitian, or not positive definite.
    """
    call = new_call()
    view, target = tensor(call, a), output(call, out)
    run(call, as_numeric(polyad_cholesky(view, target)))
    return take_output(call)


def qr(a: ArrayLike, *, complete: bool = False) -> QRResult:
    """Q with min(m, n) orthonormal columns, or m if `complete`, and R, whose diagonal is >= 0."""
    call, found = new_call(may_be_long=complete), Factors()
    view = tensor(call, a)
    cdef c_bool is_complete = complete
    run(call, as_numeric(polyad_qr(view, is_complete, &found.item[0], &found.item[1])))
    return QRResult(take_factor(found, 0), take_factor(found, 1))


def svd(a: ArrayLike, *, complete: bool = False) -> SVDResult:
    """U, the falling singular values and Vh. U and Vh are square only if `complete`."""
    call, found = new_call(may_be_long=complete), Factors()
    view, item = tensor(call, a), &found.item[0]
    cdef c_bool is_complete = complete
    run(call, as_numeric(polyad_svd(view, is_complete, item, item + 1, item + 2)))
    return SVDResult(take_factor(found, 0), take_factor(found, 1), take_factor(found, 2))


def svdvals(a: ArrayLike) -> Array:
    """The singular values alone."""
    call = new_call()
    view = tensor(call, a)
    run(call, as_numeric(polyad_svd(view, False, NULL, &call.out, NULL)))
    return take_output(call)


def eigh(a: ArrayLike) -> EighResult:
    """The rising eigenvalues and the eigenvectors of each Hermitian matrix.

    Raises
    ------
    numpy.linalg.LinAlgError
        If a matrix is not Hermitian. Both triangles are read.
    """
    call, found = new_call(), Factors()
    view = tensor(call, a)
    run(call, as_numeric(polyad_eigh(view, &found.item[0], &found.item[1])))
    return EighResult(take_factor(found, 0), take_factor(found, 1))


def eigvalsh(a: ArrayLike) -> Array:
    """The eigenvalues of `eigh` alone."""
    call = new_call()
    view = tensor(call, a)
    run(call, as_numeric(polyad_eigh(view, &call.out, NULL)))
    return take_output(call)
