"""Where the build is, and the libraries' settings. Import it before NumPy."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"
sys.path.insert(0, str(BUILD / "python"))

# These pin an old system OpenBLAS to safe kernels. It reads them as it is loaded here, and they
# would only slow the peers' own, newer builds.
ctypes.CDLL(str(BUILD / "libpolyad.so"))
for pin in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(pin, None)

from numpy.typing import NDArray  # noqa: E402

Array = NDArray[Any]
