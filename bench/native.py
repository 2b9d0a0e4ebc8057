"""libpolyad through ctypes: only what the benchmarks call."""

import ctypes
import os
import time
import weakref
from collections.abc import Callable
from ctypes import Structure, byref, c_bool, c_double, c_int, c_int64, c_void_p
from typing import Any

library = ctypes.CDLL(os.environ["POLYAD_LIBRARY"])

# These pin an old system OpenBLAS to safe kernels. It has read them by now, and they would only
# slow the peers' own, newer builds.
for pin in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(pin, None)

import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

Array = NDArray[Any]
TYPES: list[Any] = [None, np.float32, np.float64, np.complex64, np.complex128]

library.polyad_last_error.restype = ctypes.c_char_p
library.polyad_kernels.restype = ctypes.c_char_p


class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        ("order", c_int),
        ("extent", c_int64 * 16),
        ("stride", c_int64 * 16),
        ("read_only", c_bool),
        ("storage", c_void_p),
    )

    @staticmethod
    def of(array: Array) -> "Tensor":
        """A view that keeps the array alive."""
        view = Tensor(array.ctypes.data, TYPES.index(array.dtype.type), array.ndim)
        view.extent[: array.ndim] = array.shape
        view.stride[: array.ndim] = [step // array.itemsize for step in array.strides]
        view.array = array
        return view

    def copy(self) -> Array:
        array = np.empty(self.extent[: self.order], TYPES[self.type])
        bind("polyad_copy", self, array)()
        return array


class Symmetric(Structure):
    _fields_ = (("order", c_int), ("dimension", c_int64), ("entries", Tensor))


class Source(Structure):
    _fields_ = (
        ("samples", Tensor),
        ("epoch_length", c_int64),
        ("read", c_void_p),
        ("context", c_void_p),
        ("workers", c_int64 * 4),
    )


class Convergence(Structure):
    _fields_ = (("stop", c_int), ("iterations", c_int64), ("residual", c_double))


class Control(Structure):
    PROGRESS = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int64, c_double)
    _fields_ = (
        ("tolerance", c_double),
        ("max_iterations", c_int64),
        ("progress", PROGRESS),
        ("context", c_void_p),
    )

    @staticmethod
    def timed(moments: list[float], tolerance: float) -> "Control":
        """Notes when each iteration starts."""

        def note(_context: int, _iteration: int, _residual: float) -> bool:
            moments.append(time.perf_counter())
            return True

        return Control(tolerance, progress=Control.PROGRESS(note))


class TuckerOptions(Structure):
    _fields_ = (
        ("ranks", ctypes.POINTER(c_int64)),
        ("relative_error", c_double),
        ("sequential", c_bool),
        ("control", Control),
    )


class TuckerModel(Structure):
    _fields_ = (
        ("core", Tensor),
        ("factors", Tensor * 16),
        ("singular_values", Tensor * 16),
        ("relative_error", c_double),
        ("convergence", Convergence),
    )


class CpOptions(Structure):
    _fields_ = (("starts", c_int64), ("seed", c_int64), ("control", Control))


class CpModel(Structure):
    _fields_ = (
        ("order", c_int),
        ("weights", Tensor),
        ("factors", Tensor * 16),
        ("relative_error", c_double),
        ("is_degenerate", c_bool),
        ("convergence", Convergence),
    )


class Diagonalization(Structure):
    _fields_ = (
        ("order", c_int),
        ("rotation", Tensor),
        ("diagonals", Tensor),
        ("criterion", c_double),
        ("off_diagonal", c_double),
        ("relative_error", c_double),
        ("starts_at_best", c_int64),
        ("convergence", Convergence),
    )


class IcaOptions(Structure):
    _fields_ = (
        ("method", c_int),
        ("cumulant_order", c_int),
        ("eigenmatrices", c_bool),
        ("from_samples", c_bool),
        ("score", c_int),
        ("lags", c_void_p),
        ("lag_count", c_int64),
        ("components", c_int64),
        ("variance_share", c_double),
        ("count_by_mdl", c_bool),
        ("standardize", c_bool),
        ("rounding_steps", c_void_p),
        ("white_noise", c_bool),
        ("noise_covariance", c_void_p),
        ("beamformer", c_int),
        ("start", c_void_p),
        ("starts", c_int64),
        ("seed", c_int64),
        ("control", Control),
        ("channel_names", c_void_p),
    )


METHODS = {"HOEVD": 1, "MD": 2, "JADE": 3, "STOTD": 4}
ALL_METHODS = METHODS | {"Picard": 5, "Picard-O": 6, "FastICA": 7, "SOBI": 8}


class IcaReport(Structure):
    _fields_ = (
        ("method", c_int),
        ("cumulant_order", c_int),
        ("samples", c_int64),
        ("rank", c_int64),
        ("spectrum", Tensor),
        ("deviation", Tensor),
        ("standardized", c_bool),
        ("noise_variance", c_double),
        ("spike_sample", c_int64),
        ("spike_channel", c_int64),
        ("cumulants", Tensor),
        ("variance_share", Tensor),
        ("criterion", c_double),
        ("diagonality", c_double),
        ("starts_at_best", c_int64),
        ("convergence", Convergence),
        ("score", c_int),
        ("score_scales", Tensor),
    )


class Quality(Structure):
    _fields_ = (("isr", Tensor), ("sir", Tensor), ("snr", Tensor), ("sinr", Tensor))


class Ica(Structure):
    _fields_ = (
        ("mean", Tensor),
        ("unmixing", Tensor),
        ("mixing", Tensor),
        ("channel_names", c_void_p),
        ("report", IcaReport),
    )


def bind(name: str, *arguments: Any) -> Callable[[], None]:
    """A call with its arguments converted ahead of time. It raises the library's message."""
    function = getattr(library, name)
    wrapped = [Tensor.of(x) if isinstance(x, np.ndarray) else x for x in arguments]
    converted = [
        byref(x) if isinstance(x, Structure) else c_double(x) if isinstance(x, float) else x
        for x in wrapped
    ]

    def call() -> None:
        if function(*converted):
            raise RuntimeError(library.polyad_last_error().decode())

    return call


def tensors(*arrays: Array) -> Any:
    """A C array of views; the caller keeps the arrays alive."""
    return (Tensor * len(arrays))(*map(Tensor.of, arrays))


def bind_new(name: str, *arguments: Any) -> tuple[Callable[[], None], Tensor]:
    """A call that allocates its output tensor each time, and that tensor."""
    result = Tensor()
    weakref.finalize(
        run := bind_fresh(name, "polyad_tensor_free", result, *arguments),
        library.polyad_tensor_free,
        byref(result),
    )
    return run, result


def bind_fresh(name: str, free: str, result: Structure, *arguments: Any) -> Callable[[], None]:
    """A call whose last argument is a new result; each run first frees the one before."""
    call = bind(name, *arguments, result)
    release = getattr(library, free)
    pointer = byref(result)

    def run() -> None:
        release(pointer)
        call()

    return run
