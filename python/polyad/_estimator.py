"""scikit-learn's conventions for a transformer, with its own base classes where it is installed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from polyad._arrays import Array, as_array
from polyad._notes import ConvergenceWarning

try:
    from sklearn import base, exceptions
except ImportError:
    BASES: tuple[type, ...] = ()
    NotFittedError: type[Exception] = ValueError
    FitWarning: type[Warning] = ConvergenceWarning
else:
    BASES = (base.TransformerMixin, base.BaseEstimator)
    NotFittedError = exceptions.NotFittedError
    FitWarning = type(  # a filter for either library's warning catches it
        "FitWarning", (ConvergenceWarning, exceptions.ConvergenceWarning), {"__module__": __name__}
    )

if TYPE_CHECKING:
    Base = Any
else:
    Base = type("Base", BASES, {})


def column_names(x: Any) -> Array | None:
    """Those of a data frame, unless they are mere numbers."""
    columns = getattr(x, "columns", None)
    if columns is None or not any(isinstance(name, str) for name in columns):
        return None
    return np.array([str(name) for name in columns], object)


def require_same_names(given: Array, fitted: Array) -> None:
    """Refuses in the words that scikit-learn's own checks look for."""
    if np.array_equal(given, fitted):
        return
    lines = []
    for heading, names in (
        ("unseen at fit time", sorted(set(given) - set(fitted))),
        ("seen at fit time, yet now missing", sorted(set(fitted) - set(given))),
    ):
        if names:
            shown = names if len(names) <= 5 else [*names[:5], "..."]
            lines += [f"Feature names {heading}:", *(f"- {name}" for name in shown)]
    raise ValueError(
        "The feature names should match those that were passed during fit.\n"
        + "\n".join(lines or ["Feature names must be in the same order as they were in fit."])
        + "\n"
    )


def one_line(name: str) -> str:
    """A column's name in a form that the library takes."""
    return " ".join(name.replace("\0", " ").splitlines()).encode(errors="replace").decode()


def as_matrix(x: Any) -> Any:
    """A memory map stays one, so that the library can read it in blocks."""
    matrix = x if type(x) is np.ndarray or isinstance(x, np.memmap) else as_array(x)
    if matrix.ndim != 2:
        raise ValueError(
            f"Expected a 2D array of samples x channels, got the shape {matrix.shape}. "
            "Reshape your data with x.reshape(-1, 1) if it has a single channel."
        )
    if matrix.shape[1] == 0:
        raise ValueError(
            f"Found 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required."
        )
    return matrix
