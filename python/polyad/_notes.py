"""The library's notes, and the warnings that they become."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from typing import NamedTuple


class Note(NamedTuple):
    """Something that the library has to say about an input or a result.

    Attributes
    ----------
    code : str
        Such as "not_converged" or "constant_channel".
    text : str
        Channels, samples and components count from 0 in it.
    needs_action : bool
        Then it is also a `NoteWarning`. Otherwise it only says what was done.
    """

    code: str
    text: str
    needs_action: bool


class NoteWarning(UserWarning):
    """A note that needs action. The result lists it in its `notes`."""


class ConvergenceWarning(NoteWarning):
    """A solver stopped above its tolerance. Its result is the best that it found."""


# scikit-learn wraps an estimator's fit_transform in a function of its own.
_WRAPPERS = ("polyad.", "sklearn.utils._set_output")


def warn_of(notes: Iterable[Note], not_converged: type[Warning] = ConvergenceWarning) -> None:
    """Warns of those that need action, at the line that called the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_WRAPPERS):
        level, frame = level + 1, frame.f_back
    for note in notes:
        if note.needs_action:
            category = not_converged if note.code == "not_converged" else NoteWarning
            warnings.warn(note.text, category, stacklevel=level)
