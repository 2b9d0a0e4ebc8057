"""A model as MNE-Python's ICA holds it.

MNE's sources are U Q (B P x - m), with the projection P, a pre-whitener B, orthonormal rows Q and
a square U. Its maps are the columns of Q' U^-1, and it cleans by subtracting B^-1 times those.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from polyad import _mne
from polyad._arrays import Array

if TYPE_CHECKING:
    from polyad._ica import ICA

# How MNE names those of our methods that it has too; mne-icalabel reads this.
METHODS = {
    "picard": ("picard", {"ortho": False, "extended": True}),
    "picard-o": ("picard", {"ortho": True, "extended": True}),
    "fastica": ("fastica", {}),
}


def type_scales(mixing: Array, kinds: Array) -> Array:
    """A column of the deviation of each channel's type, which is MNE's usual pre-whitener."""
    scales = np.ones((len(mixing), 1))
    for kind in set(kinds):
        scales[kinds == kind] = np.sqrt((mixing[kinds == kind] ** 2).sum(1).mean()) or 1
    return scales


def info_for(info: Any, names: Sequence[str], projectors: Array | None) -> Any:
    """Of these channels, and with the model's own projectors, which MNE applies from there."""
    import mne

    blank = mne.EvokedArray(np.zeros((info["nchan"], 1)), info, verbose="error")
    with blank.info._unlock():
        blank.info["projs"], blank.info["comps"] = [], []
    blank.pick(_mne.indices(info, names), verbose="error")
    with blank.info._unlock():
        for number, vector in enumerate(() if projectors is None else projectors):
            data = {"nrow": 1, "ncol": len(names), "row_names": None, "col_names": list(names)}
            blank.info["projs"].append(
                mne.Projection(
                    data=data | {"data": vector[None]}, desc=f"fit-{number}", active=True
                )
            )
    return blank.info


def to_mne(model: ICA, info: Any, names: Sequence[str]) -> Any:
    """`model` is in the units of `info`, where its channels have these `names`."""
    import mne

    count, channels = model.components_.shape
    if np.iscomplexobj(model.components_):
        raise ValueError("MNE's ICA cannot hold a complex model")
    if count > channels or np.abs(model.components_ @ model.mixing_ - np.eye(count)).max() > 1e-6:
        raise ValueError(
            "MNE's ICA needs an unmixing matrix that inverts the mixing matrix, which one of MVDR "
            "or of more components than directions does not; clean with remove instead"
        )
    ica = mne.preprocessing.ICA(verbose="error")
    ica.info = info_for(info, names, model.projectors_)
    ica.ch_names = ica.info["ch_names"]

    scales = type_scales(model.mixing_, np.array(ica.info.get_channel_types()))
    maps, filters = model.mixing_ / scales, model.components_ * scales.T
    basis, sizes, turn = np.linalg.svd(maps)
    kept, rest = basis[:, :count], basis[:, count:]
    ica.pre_whitener_, ica.pca_mean_ = scales, model.mean_ / scales[:, 0]
    if np.abs(maps @ filters @ rest).max(initial=0) > 1e-11:
        # A reduction that weighed the channels otherwise projects obliquely in these scales. This
        # matrix makes it orthogonal and leaves the maps as they are. MNE takes a matrix only as a
        # noise covariance's whitener, and then expects the projection within it.
        whitener = (maps @ filters + rest @ rest.T) / scales.T
        colouring = np.linalg.inv(whitener * scales.T) * scales
        ica.noise_cov = mne.Covariance(colouring @ colouring.T, ica.ch_names, [], [], 1)
        ica.pca_mean_ = whitener @ model.mean_
        if model.projectors_ is not None:
            whitener -= whitener @ model.projectors_.T @ model.projectors_
        ica.pre_whitener_ = whitener
    ica.pca_components_ = np.vstack([kept.T, rest.T])
    ica.pca_explained_variance_ = np.pad(sizes**2, (0, channels - count))
    ica.mixing_matrix_, ica.unmixing_matrix_ = sizes[:, None] * turn, turn.T / sizes
    ica.n_components_ = count
    ica.n_components = count if count > 1 else None  # MNE would not read a 1 back
    ica._update_ica_names()

    report = getattr(model, "report_", None)
    method = report.method if report else ""
    ica.method, parameters = METHODS.get(method, (f"polyad {method}".strip(), {}))
    ica.fit_params = dict(parameters)
    ica.current_fit = "epochs" if report and report.options.get("epoch_length") else "raw"
    ica.n_samples_ = report.samples if report else None
    ica.n_iter_, ica.reject_ = getattr(model, "n_iter_", None), None
    return ica


def from_mne(ica: Any, model: ICA) -> None:
    """Fills `model`, with the components in MNE's order and sign."""
    if getattr(ica, "current_fit", "unfitted") == "unfitted":
        raise ValueError("a fitted mne.preprocessing.ICA is needed")
    names, whitener = ica.ch_names, ica.pre_whitener_
    if ica.noise_cov is None:
        colouring, whitener = np.diag(whitener[:, 0]), np.diag(1 / whitener[:, 0])
        model.projectors_ = None if ica.info is None else _mne.projectors_of(ica.info, names)
    else:
        colouring = np.linalg.pinv(whitener, rcond=1e-14)  # as MNE inverts it
        _, lost, directions = np.linalg.svd(np.eye(len(names)) - colouring @ whitener)
        model.projectors_ = directions[lost > 0.5] if lost[0] > 0.5 else None
    model.n_components, model.n_features_in_ = int(ica.n_components_), len(names)
    model.components_ = ica.unmixing_matrix_ @ ica.pca_components_[: model.n_components] @ whitener
    model.mixing_ = colouring @ ica.get_components()
    model.mean_ = colouring @ ica.pca_mean_
    model.feature_names_in_ = np.array(names, object)
    if ica.info is not None:
        model.units = model.units_ = _mne.units_of(ica.info, names)
        model.rate = model.rate_ = ica.info["sfreq"]
        model.highpass = model.highpass_ = ica.info["highpass"] or None
        model.positions_ = _mne.positions_of(ica.info, names)
