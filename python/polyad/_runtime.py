"""Threads, kernels and versions."""

from polyad import _core

version: str = _core.runtime()[0]


def blas() -> str:
    """The name and build of the BLAS that serves the library's LAPACK calls."""
    return _core.runtime()[1]


def kernels() -> str:
    """The kernel set in use: "avx512", "avx2" or "baseline"."""
    return _core.runtime()[2]


def select_kernels(name: str | None) -> None:
    """Use this kernel set, or with None the best. No other call may be running."""
    _core.kernels_select(name or "")


def threads() -> int:
    """The most threads that a call uses."""
    return _core.runtime()[3]


def set_threads(count: int | None) -> None:
    """Limit the threads of each call; None follows OMP_NUM_THREADS and threadpoolctl again."""
    _core.threads_set(count)
