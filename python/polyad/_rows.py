"""Samples as the rows of a matrix, with what their container says about them."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyad._arrays import Array, as_array
from polyad._estimator import as_matrix, column_names
from polyad._polyad import run_offsets, samples_mode


@dataclass
class Rows:
    matrix: Any
    names: Array | None = None
    epoch_length: int | None = None
    sample_mask: Array | None = None
    breaks: tuple[int, ...] = ()  # the samples before which time breaks
    units: tuple[str, ...] | None = None
    rate: float | None = None
    highpass: float | None = None
    positions: Array | None = None
    projectors: Array | None = None
    is_turned: bool = False  # an epoch has a row for each channel
    joints: tuple[int, ...] = ()  # the breaks at which runs begin
    is_copy: bool = False

    def levelled(self, sample_mask: Array | None) -> Any:
        """The matrix without any offsets between its runs."""
        if not self.joints:
            return self.matrix
        lengths = np.diff([0, *self.joints, len(self.matrix)]).tolist()
        offsets = run_offsets(self.matrix, lengths, sample_mask=sample_mask)
        matrix = self.matrix if self.is_copy or not offsets.any() else self.matrix.copy("K")
        for run, offset in zip(np.split(matrix, self.joints), offsets, strict=True):
            if offset.any():
                run -= offset
        return matrix

    def in_epochs(self, result: Array) -> Array:
        """A result with a row for each sample, cut as the input was."""
        length = self.epoch_length
        if length is None:
            return result
        epochs = result.reshape(-1, length, result.shape[1])
        return epochs.swapaxes(1, 2) if self.is_turned else epochs


def is_mne(x: Any) -> bool:
    """A Raw, Epochs or Evoked, or a list of them. Without MNE loaded there can be none."""
    mne = sys.modules.get("mne")
    first = x[0] if isinstance(x, list | tuple) and x else x
    return mne is not None and isinstance(getattr(first, "info", None), mne.Info)


def rows_of_array(
    x: Any, width: int | None = None, epoch_length: int | None = None, mode: int | None = None
) -> Rows:
    """Of samples x channels, or of epochs. `mode` has their samples if the extents do not tell."""
    array = x if type(x) is np.ndarray or isinstance(x, np.memmap) else as_array(x)
    if array.ndim == 3 and array.size:
        rows, columns = array.shape[1:]
        if rows != columns and width in (rows, columns):
            is_turned = rows == width
        elif rows != columns and epoch_length in (rows, columns):
            is_turned = columns == epoch_length
        else:
            is_turned = (mode or samples_mode(array)) == 2
        array = array.swapaxes(1, 2) if is_turned else array
        matrix = array.reshape(-1, array.shape[2])
        return Rows(matrix, epoch_length=array.shape[1], is_turned=is_turned)
    return Rows(as_matrix(array), column_names(x))
