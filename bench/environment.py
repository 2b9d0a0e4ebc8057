"""Where the build is, and the libraries' settings. Import it before NumPy."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"
sys.path.insert(0, str(BUILD / "python"))

# For a child process that imports this module in its turn.
STARTING_ENVIRONMENT = dict(os.environ)

# These pin an old system OpenBLAS to safe kernels. It reads them as it is loaded here, and they
# would only slow the peers' own, newer builds.
ctypes.CDLL(str(BUILD / "libpolyad.so"))
for pin in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(pin, None)

# POLYAD_AVX2=1 keeps Polyad and the peers from AVX-512.
IS_AVX2 = "POLYAD_AVX2" in os.environ
if IS_AVX2:
    os.environ |= {
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "ATEN_CPU_CAPABILITY": "avx2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "BLIS_ARCH_TYPE": "haswell",
    }

from numpy.typing import NDArray  # noqa: E402

Array = NDArray[Any]
