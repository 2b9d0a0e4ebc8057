"""What the compiled module takes in."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Called at each iteration with its number and residual. Returning False stops the solver.
# True shows a line of progress instead.
Progress = Callable[[int, float], "bool | None"] | bool
Seed: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def as_array(x: Any) -> Array:
    """A plain array of numbers, with no copy where `x` is one. Masked entries become NaN."""
    if hasattr(x, "toarray"):
        raise TypeError("sparse input is not supported; make it dense with toarray()")
    if isinstance(x, list | tuple) and x and any(hasattr(item, "_mask") for item in x):
        x = np.ma.stack(x)
    array = np.asarray(x)
    if array.dtype == object:  # as from a data frame with pandas.NA
        array = x.to_numpy(float, na_value=np.nan) if hasattr(x, "iloc") else array.astype(float)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"an array of numbers is needed, not one of {array.dtype}")
    if x is None:
        raise TypeError("an array of numbers is needed, not None")
    return np.where(x.mask, np.nan, array) if hasattr(x, "_mask") and np.ma.is_masked(x) else array
