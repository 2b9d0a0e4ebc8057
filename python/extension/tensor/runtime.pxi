# Versions, kernels and threads.


def version() -> str:
    """The library's version."""
    return polyad_version()


def blas() -> str:
    """The name and build of the BLAS that serves the library's LAPACK calls."""
    return polyad_blas()


def kernels() -> str:
    """The kernel set in use: "avx512", "avx2", "neon" or "baseline"."""
    return polyad_kernels()


def select_kernels(name: str | None) -> None:
    """Use this kernel set, or with None the best. No other call may be running."""
    call = new_call()
    check(polyad_kernels_select(text_of(call, name) if name else NULL))


def threads() -> int:
    """The most threads that a call uses."""
    return polyad_threads()


def threads_set(count: int | None) -> None:
    """The library's own setting, which `polyad.set_threads` keeps track of."""
    polyad_threads_set(narrowed(count_of(count)))
