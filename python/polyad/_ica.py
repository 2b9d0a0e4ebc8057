"""Independent component analysis as a scikit-learn transformer."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from polyad import _mne, _mne_model, _plots, _polyad
from polyad._arrays import Array, Progress, Seed
from polyad._estimator import Base, FitWarning, NotFittedError, one_line, require_same_names
from polyad._notes import warn_of
from polyad._polyad import ComponentLabel, ICAReport, Trust
from polyad._rows import Rows, is_mne, rows_of_array
from polyad._summary import counted, summary

MOST_PLOTTED = 20  # components, unless they are listed


class ICA(Base):  # type: ignore[misc]
    """Separates samples into independent sources of unit variance.

    Samples are a matrix with a column for each channel, a three-way array of epochs, or
    MNE-Python's Raw, Epochs or Evoked.

    Parameters
    ----------
    n_components : int, optional
        By default the rank of the data, or with more features than samples as many as stand above
        the noise. The default method also drops a plain floor of noise from a short recording.
        Fewer keeps the strongest principal components.
        The method "overcomplete" takes more, and by default counts the sources itself.
    method : str
        One of `polyad.ica_methods()`, which says what each accepts. By default the library chooses
        one by the samples and the other options.
    variance_share : float, optional
        Instead of `n_components`: the fewest that hold this share of the variance.
    count_by_mdl : bool
        Instead of `n_components`: as many as the MDL test finds above white noise.
    standardize : bool
        Weigh the channels alike when reducing below the rank.
    rounding_steps : float or array_like, optional
        The step to which all channels, or each, were rounded. It serves rank detection.
    white_noise : bool
        Correct for white noise, estimated from the directions that are left out.
    noise_covariance : array_like, shape (n_features, n_features), optional
        Correct for this noise.
    beamformer : {"lcmv", "mvdr"}
        Cancel the other sources, or minimize them and the noise together.
    cumulant_order : {4, 3}
        3 suits skewed sources.
    eigenmatrices : bool
        JADE on the dominant eigenmatrices rather than on all slices.
    from_samples : bool
        MD or STOTD without storing the cumulant, even for few components.
    fun : {"logcosh", "exp", "cube"}
        FastICA's contrast. Any but the first makes FastICA the automatic method.
    lags : sequence of int, optional
        SOBI's, in samples; by default 1 to 12.
    epoch_length : int, optional
        No lag crosses the break after each so many samples.
    start : array_like, shape (n_components, n_features), optional
        An unmixing matrix to start from. With the default method, its rows set the count.
    starts : int, optional
        Try so many, and keep the best.
    tol : float, optional
        On the next step, in radians; by default the method's own.
    max_iter : int, optional
        By default the method's own.
    progress : bool or callable, optional
        True shows each iteration's number and residual. A callable is given them instead, and
        stops the fit by returning False.
    whiten : {"unit-variance"}
        As in scikit-learn's FastICA, whose other choices are not offered.
    random_state : int, RandomState or Generator, optional
        The default is a fixed seed.
    units : str or sequence of str, optional
        Of all channels or of each, such as "uV". They tell types of sensors apart in a reduction,
        and let `convert` bring the model into other units.
    rate, highpass : float, optional
        In Hz: of the samples, and of a filter that they went through. The model keeps them. MNE's
        objects state their own, and their units.
    check_size : bool
        Refuse to transform or clean samples that are as if in another unit than the fit's, or whose
        result would be far larger than they are.

    Attributes
    ----------
    components_ : ndarray, shape (n_components, n_features)
        The unmixing matrix: ``sources = (X - mean_) @ components_.T``.
    mixing_ : ndarray, shape (n_features, n_components)
        Its columns come by falling norm, each with its largest entry positive.
    mean_ : ndarray, shape (n_features,)
    units_ : tuple of str, or None
    rate_, highpass_ : float or None
    scales_ : ndarray, shape (n_features, 5), or None
        Each channel's typical deviation, and four figures on its quiet and loud stretches.
    positions_ : ndarray, shape (n_features, 3), or None
        From the montage of an MNE object, or as the command saved them.
    projectors_ : ndarray, shape (n_projectors, n_features), or None
        Orthonormal rows that span its active projectors. They leave any MNE object that is cleaned.
    samples_mode_ : int or None
        The axis that held the samples of an array of epochs. It settles how square ones are read.
    n_iter_ : int
    report_ : ICAReport
        The rank, the kurtoses, the convergence, the `notes` and the rest. A loaded
        model has none.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only where the channels have names.
    """

    mean_: Array
    components_: Array
    mixing_: Array
    n_features_in_: int
    # An estimator that was pickled by an earlier release, or filled by hand, lacks these.
    units: str | Sequence[str] | None = None
    rate: float | None = None
    highpass: float | None = None
    check_size: bool = True
    units_: tuple[str, ...] | None = None
    rate_: float | None = None
    highpass_: float | None = None
    scales_: Array | None = None
    positions_: Array | None = None
    projectors_: Array | None = None
    samples_mode_: int | None = None

    def __init__(
        self,
        n_components: int | None = None,
        method: str = "auto",
        *,
        variance_share: float | None = None,
        count_by_mdl: bool = False,
        standardize: bool = False,
        rounding_steps: ArrayLike | None = None,
        white_noise: bool = False,
        noise_covariance: ArrayLike | None = None,
        beamformer: Literal["lcmv", "mvdr"] = "lcmv",
        cumulant_order: int = 4,
        eigenmatrices: bool = False,
        from_samples: bool = False,
        fun: Literal["logcosh", "exp", "cube"] = "logcosh",
        lags: Sequence[int] | None = None,
        epoch_length: int | None = None,
        start: ArrayLike | None = None,
        starts: int | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        progress: Progress | None = None,
        whiten: Literal["unit-variance"] = "unit-variance",
        random_state: Seed = None,
        units: str | Sequence[str] | None = None,
        rate: float | None = None,
        highpass: float | None = None,
        check_size: bool = True,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.variance_share = variance_share
        self.count_by_mdl = count_by_mdl
        self.standardize = standardize
        self.rounding_steps = rounding_steps
        self.white_noise = white_noise
        self.noise_covariance = noise_covariance
        self.beamformer = beamformer
        self.cumulant_order = cumulant_order
        self.eigenmatrices = eigenmatrices
        self.from_samples = from_samples
        self.fun = fun
        self.lags = lags
        self.epoch_length = epoch_length
        self.start = start
        self.starts = starts
        self.tol = tol
        self.max_iter = max_iter
        self.progress = progress
        self.whiten = whiten
        self.random_state = random_state
        self.units = units
        self.rate = rate
        self.highpass = highpass
        self.check_size = check_size

    def fit(
        self, X: Any, y: Any = None, *, sample_mask: ArrayLike | None = None, picks: Any = None
    ) -> ICA:
        """Fit the model.

        Parameters
        ----------
        X : array_like, Raw or Epochs, or a list of Raw or of Epochs
            An array has the shape (n_samples, n_features), or holds epochs along its first axis,
            whose samples lie along the axis of `epoch_length`, or else of `samples_mode`. It is
            real or complex. A memory-mapped one is not loaded. Of a Raw, what lies under a
            BAD annotation is left out. A list holds runs of one rate, with a break after each.
            The fit takes out any `run_offsets` between them.
        y : ignored
            As everywhere in scikit-learn, it may not be complex.
        sample_mask : array_like of bool, shape (n_samples,), optional
            True for the samples to use. The fit and `assess` skip the others, whatever they hold.
            For epochs it may have the shape (n_epochs, n_samples).
        picks : optional
            Channels of an MNE object, in any of MNE's forms. By default its good data channels.

        Returns
        -------
        self

        Warns
        -----
        NoteWarning
            For each of ``report_.notes`` that needs action.
        """
        if y is not None and np.iscomplexobj(np.asarray(y)):
            raise ValueError("Complex data not supported in y")
        if self.whiten != "unit-variance":
            raise ValueError(f"whiten must be 'unit-variance', not {self.whiten!r}")
        if type(X) is np.ndarray and X.ndim == 2 and X.size and picks is None:
            names, report = None, _polyad.ica_fit(self, X, (), sample_mask)
            self.samples_mode_ = None
        else:
            rows = _rows_to_fit(X, picks, self.epoch_length)
            names, report = rows.names, self._fit_rows(rows, sample_mask)
        self.report_ = report
        self.n_iter_ = report.iterations or 1  # scikit-learn counts the step that ends it
        self._name_channels(names)
        if report.notes:
            warn_of(report.notes, not_converged=FitWarning)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, *, sample_mask: ArrayLike | None = None, picks: Any = None
    ) -> Array:
        """Fit the model, and give the sources of all the samples, also of those left out."""
        return self.fit(X, y, sample_mask=sample_mask, picks=picks).transform(X)

    def transform(self, X: Any) -> Array:
        """The sources, of shape (n_samples, n_components) and in the precision of `X`.

        Those of an array of epochs lie as it does, and those of MNE's have the shape
        (n_epochs, n_samples, n_components).
        """
        if self._is_plain(X):
            return _polyad.ica_transform(self, X)
        model, rows = self._meet(X)
        return rows.in_epochs(_polyad.ica_transform(model, rows.matrix))

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The samples that these sources make, without the directions that the model dropped."""
        self._require_fit()
        if type(X) is np.ndarray and X.ndim == 2 and X.size:
            return _polyad.ica_inverse_transform(self, X)
        rows = rows_of_array(X, len(self.components_), mode=self.samples_mode_)
        return rows.in_epochs(_polyad.ica_inverse_transform(self, rows.matrix))

    def remove(self, X: Any, components: int | Iterable[int], out: Any = None) -> Any:
        """Subtract some components from samples, and leave all else.

        Parameters
        ----------
        X : array_like, Raw, Epochs or Evoked
            An MNE object's channels are found by name, and its others pass through.
        components : int or iterable of int
            Counted from 0, so 1 less than in the command's report.
        out : optional
            It may be `X`, and for an MNE object can be nothing else.

        Returns
        -------
        ndarray, or an MNE object like `X`
            With what the model dropped still in it; removing nothing gives `X` exactly, but for
            any `projectors_`.
        """
        listed = _listed(components)
        if self._is_plain(X):
            return _polyad.ica_remove(self, X, listed, out)
        if is_mne(X):
            return self._remove_in_mne(X, listed, out)
        _, rows = self._meet(X)
        if rows.epoch_length is None:
            return _polyad.ica_remove(self, rows.matrix, listed, out)
        result = rows.in_epochs(_polyad.ica_remove(self, rows.matrix, listed, None))
        if out is None:
            return result
        if np.shape(out) != result.shape:
            raise ValueError(f"out needs the shape {result.shape}, not {np.shape(out)}")
        np.copyto(out, result, "no")
        return out

    def convert(self, units: str | Sequence[str] | None = None, scale: float | None = None) -> ICA:
        """A copy of the estimator, for samples in other units.

        Parameters
        ----------
        units : str or sequence of str, optional
            Of all channels or of each. Where the model's are not known, nothing is converted.
        scale : float, optional
            How many of the model's units make one of the samples', such as 1e6 for "uV" and "V":
            for the channels whose units cannot be converted, or if there are none for all. It
            turns `check_size` off.
        """
        self._require_fit()
        converted = copy.copy(self)
        _polyad.ica_convert(converted, self._names(), units, scale)
        converted.units = converted.units_
        return converted

    def assess(self, X: Any) -> Trust:
        """Estimate each component's stability, and the interference that LCMV leaves in each pair.

        `X` must be what `fit` was given. The same samples are left out.
        """
        model, rows = (self, None) if self._is_plain(X) else self._meet(X)
        if not hasattr(self, "report_"):
            raise ValueError("a loaded model does not say how it was fitted")
        if rows is None:
            return _polyad.ica_assess(self, self.report_, X)
        if rows.rate and self.rate_ and rows.rate != self.rate_:
            raise ValueError(
                f"the data have a rate of {rows.rate:g} Hz, and the model was fitted at "
                f"{self.rate_:g} Hz; assess needs what fit was given"
            )
        breaks = _breaks_for(self.report_.method, rows)
        samples = rows.levelled(self.report_.sample_mask)
        return _polyad.ica_assess(model, self.report_, samples, breaks)

    def label(
        self,
        X: Any,
        *,
        rate: float | None = None,
        positions: ArrayLike | None = None,
        leads: Mapping[str, ArrayLike] | None = None,
        sample_mask: ArrayLike | None = None,
    ) -> list[ComponentLabel]:
        """What each component may be, by plain rules, with the evidence. Nothing is removed.

        Parameters
        ----------
        X : as for `fit`
            With its drift filtered out. An MNE object gives all the other parameters their
            defaults: its rate, its montage, its EOG and ECG channels, and its BAD annotations.
        rate : float, optional
            In Hz; by default the model's.
        positions : array_like, shape (n_features, 3), optional
            As for `scalp_maps`; by default `positions_`, or else those of the channels' names.
        leads : mapping of str to array_like, optional
            Further channels of the same samples, with EOG, ECG or EKG in their names.
        sample_mask : array_like of bool, optional
        """
        model, rows = self._meet(X)
        rate = rate or rows.rate or self.rate_
        if rate is None:
            raise ValueError("labels need the samples' rate; give it as rate=")
        further: Array | None
        if leads:
            further, names = np.stack([np.ravel(lead) for lead in leads.values()], 1), tuple(leads)
        else:
            further, names = _mne.leads_of(X) if leads is None and is_mne(X) else (None, ())
        if positions is None:
            positions = self.positions_ if rows.positions is None else rows.positions
        mask = _mask_of(rows, sample_mask)
        return _polyad.ica_label(
            model,
            self._names() if rows.names is None else tuple(map(one_line, rows.names)),
            rows.levelled(mask),
            sample_mask=mask,
            rate=rate,
            positions=positions,
            leads=further,
            lead_names=names,
        )

    def plot_components(
        self,
        components: int | Iterable[int] | None = None,
        *,
        positions: Any = None,
        labels: Sequence[ComponentLabel] | None = None,
    ) -> Any:
        """A matplotlib figure of scalp maps, or of bars where the positions are too few for one.

        Parameters
        ----------
        components : int or iterable of int, optional
            By default the first 20.
        positions : array_like of shape (n_features, 3), or an MNE object or its info, optional
            As for `scalp_maps`; by default `positions_`, or else those of the channels' names.
        labels : optional
            What `label` gave, for the titles.
        """
        chosen, names = self._plotted(components), self._names()
        titles = self._titles(chosen, labels)
        if hasattr(self, "report_"):
            shares = self.report_.variance_share[chosen]
            titles = [f"{title} ({share:.1%})" for title, share in zip(titles, shares, strict=True)]
        are_given = positions is not None
        if hasattr(positions, "ch_names"):
            info = getattr(positions, "info", positions)
            names = tuple(self._channels_in(info))
            positions = _mne.positions_of(info, names)
        if positions is None:
            positions = self.positions_
        if positions is None:
            positions = _polyad.electrode_positions(names or ("",))
        weights = self.mixing_[:, chosen]
        if np.isfinite(positions).all(-1).sum() >= 4 and not np.iscomplexobj(weights):
            try:
                return _plots.plot_maps(_polyad.scalp_maps(positions, weights), titles)
            except ValueError:
                if are_given:
                    raise
        return _plots.plot_bars(weights, names or None, titles)

    def plot_sources(
        self,
        X: Any,
        components: int | Iterable[int] | None = None,
        *,
        start: float = 0,
        stop: float | None = None,
        labels: Sequence[ComponentLabel] | None = None,
    ) -> Any:
        """A matplotlib figure of the sources' time courses, with epochs one after another.

        Parameters
        ----------
        X : as for `transform`
        components, labels : optional
            As for `plot_components`.
        start, stop : float, optional
            In seconds, and by default 10 apart. Without a rate they are samples, 2000 apart.
        """
        chosen = self._plotted(components)
        titles = self._titles(chosen, labels)
        model, rows = self._meet(X)
        rate = rows.rate or self.rate_
        unit, span, rate = ("seconds", 10, rate) if rate else ("samples", 2000, 1)
        stop = start + span if stop is None else stop
        first, end = max(round(start * rate), 0), min(round(stop * rate), len(rows.matrix))
        if first >= end:
            raise ValueError(
                f"nothing lies from {start:g} to {stop:g} in {len(rows.matrix) / rate:g} {unit}"
            )
        sources = _polyad.ica_transform(model, rows.matrix[first:end])[:, chosen]
        return _plots.plot_courses(np.arange(first, end) / rate, sources, titles, unit)

    def to_mne(self, info: Any) -> Any:
        """The model as an `mne.preprocessing.ICA`, whose `apply` cleans as `remove` does.

        Parameters
        ----------
        info : mne.Info, or an object that has one
            It must have the model's channels, and gives their types and positions.
        """
        self._require_fit()
        info = getattr(info, "info", info)
        if not hasattr(info, "ch_names"):
            raise TypeError(f"an mne.Info is needed, such as raw.info, not {type(info).__name__}")
        names = self._channels_in(info)
        # MNE's apply takes the channels in the data's order, whatever the model's.
        order = np.argsort(_mne.indices(info, names))
        model = copy.copy(self._in_units(info, names))
        model.components_, model.mixing_ = model.components_[:, order], model.mixing_[order]
        model.mean_ = model.mean_[order]
        model.projectors_ = None if self.projectors_ is None else self.projectors_[:, order]
        return _mne_model.to_mne(model, info, [names[c] for c in order])

    @classmethod
    def from_mne(cls, ica: Any) -> ICA:
        """The model of a fitted `mne.preprocessing.ICA`, with its components in their order."""
        model = cls()
        _mne_model.from_mne(ica, model)
        model._fold_projectors()
        return model

    def save(
        self, folder: str | os.PathLike[str], channel_names: Iterable[str] | None = None
    ) -> None:
        """Write the model's four files, replacing earlier ones, for C and the command too.

        The summary, report and sources that the command wrote there for another model are removed.

        Parameters
        ----------
        folder : path
        channel_names : iterable of str, optional
            By default `feature_names_in_`, if there are any.
        """
        names = getattr(self, "feature_names_in_", ()) if channel_names is None else channel_names
        self._require_fit()
        _polyad.ica_save(self, os.fsencode(folder), tuple(names))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> ICA:
        """The model in a folder that `save` or ``polyad ica`` wrote."""
        model = cls()
        names = _polyad.ica_load(model, os.fsencode(folder))
        model.n_components = len(model.components_)
        model.units, model.rate, model.highpass = model.units_, model.rate_, model.highpass_
        are_numbers = names == [f"ch{c + 1}" for c in range(len(names))]  # the command's own
        model._name_channels(None if are_numbers else np.array(names, object))
        return model

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The sources' names: "ica0", "ica1" and so on."""
        self._require_fit()
        if input_features is not None:
            known = getattr(self, "feature_names_in_", input_features)
            if not np.array_equal(known, input_features):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
        return np.array([f"ica{j}" for j in range(len(self.components_))], object)

    def __repr__(self, *arguments: Any, **options: Any) -> str:
        if not hasattr(self, "components_"):
            return super().__repr__(*arguments, **options)
        count, channels = np.shape(self.components_)
        report = getattr(self, "report_", None)
        return summary(
            self,
            report.method if report else "",
            f"{counted(count, 'component')} of {counted(channels, 'channel')}",
            counted(report.samples, "sample") if report else "",
            f"{self.rate_:g} Hz" if self.rate_ else "",
            report=report,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _name_channels(self, names: Array | None) -> None:
        if names is not None:
            self.feature_names_in_ = names
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _require_fit(self) -> None:
        if not hasattr(self, "components_"):
            raise NotFittedError("this ICA is not fitted yet; call fit first")

    def _names(self) -> tuple[str, ...]:
        return tuple(map(one_line, getattr(self, "feature_names_in_", ())))

    def _is_plain(self, X: Any) -> bool:
        """A matrix of the model's channels, which can go straight to the library."""
        self._require_fit()
        return type(X) is np.ndarray and X.shape[1:] == (len(self.mean_),)

    def _fit_rows(self, rows: Rows, sample_mask: ArrayLike | None) -> ICAReport:
        """What the samples state of themselves comes before the parameters, which stay."""
        fitted = copy.copy(self)
        fitted.epoch_length = rows.epoch_length or self.epoch_length
        if rows.units is not None:
            fitted.units, fitted.rate = rows.units, rows.rate
            fitted.highpass = rows.highpass or self.highpass
        names = () if rows.names is None else tuple(map(one_line, rows.names))
        mask, breaks = _mask_of(rows, sample_mask), _breaks_for(self.method, rows)
        report = _polyad.ica_fit(fitted, rows.levelled(mask), names, mask, breaks)
        for name, value in vars(fitted).items():
            if name.endswith("_"):
                setattr(self, name, value)
        self.positions_, self.projectors_ = rows.positions, rows.projectors
        self.samples_mode_ = 1 + rows.is_turned if rows.epoch_length and not rows.units else None
        self._fold_projectors()
        return report

    def _fold_projectors(self) -> None:
        """So that arrays, C and the command get the same sources without projecting."""
        if self.projectors_ is not None:
            self.components_ -= self.components_ @ self.projectors_.T @ self.projectors_

    def _channels_in(self, info: Any) -> list[str]:
        names = getattr(self, "feature_names_in_", None)
        return _mne.channels_of_model(info, None if names is None else list(names), len(self.mean_))

    def _in_units(self, info: Any, names: Sequence[str]) -> ICA:
        units = _mne.units_of(info, names)
        return self if self.units_ in (None, units) else self.convert(units)

    def _meet(self, X: Any) -> tuple[ICA, Rows]:
        """The model in the units of the samples, and its channels among them."""
        self._require_fit()
        if is_mne(X):
            info = _mne.runs_of(X)[0].info
            names = self._channels_in(info)
            return self._in_units(info, names), _mne.rows_of(X, names, self.projectors_)
        rows = rows_of_array(X, len(self.mean_), mode=self.samples_mode_)
        if rows.names is not None and hasattr(self, "feature_names_in_"):
            require_same_names(rows.names, self.feature_names_in_)
        if rows.matrix.shape[1] != len(self.mean_):
            raise ValueError(
                f"X has {rows.matrix.shape[1]} features, but ICA is expecting {len(self.mean_)} "
                "features as input"
            )
        return self, rows

    def _remove_in_mne(self, X: Any, components: tuple[int, ...], out: Any) -> Any:
        if out is not None and out is not X:
            raise TypeError("for MNE's objects, out can only be X itself")
        if isinstance(X, list | tuple):
            return [self.remove(run, components, None if out is None else run) for run in X]
        names = self._channels_in(X.info)
        model = self._in_units(X.info, names)

        def clean(samples: Array) -> None:
            _polyad.ica_remove(model, samples, components, samples)

        return _mne.cleaned(X, names, self.projectors_, clean, in_place=out is X)

    def _plotted(self, components: int | Iterable[int] | None) -> list[int]:
        self._require_fit()
        count = len(self.components_)
        chosen = range(min(count, MOST_PLOTTED)) if components is None else _listed(components)
        if not chosen or not all(0 <= j < count for j in chosen):
            raise ValueError(f"components from 0 to {count - 1} are needed, not {list(chosen)}")
        return list(chosen)

    def _titles(self, chosen: list[int], labels: Sequence[ComponentLabel] | None) -> list[str]:
        if labels is not None and len(labels) != len(self.components_):
            raise ValueError(f"{len(self.components_)} labels are needed, not {len(labels)}")
        return [f"{j} {labels[j].label}" if labels and labels[j].label else f"{j}" for j in chosen]


def _listed(components: int | Iterable[int]) -> tuple[int, ...]:
    listed = tuple(components) if isinstance(components, Iterable) else (components,)
    if listed and isinstance(listed[0], bool | np.bool_):
        raise TypeError("components are numbers, not a mask; see numpy.flatnonzero")
    return listed


def _rows_to_fit(X: Any, picks: Any, epoch_length: int | None) -> Rows:
    if is_mne(X):
        names = _mne.channels_to_fit(X, picks)
        return _mne.rows_of(X, names, _mne.shared_projectors(X, names))
    if picks is not None:
        raise TypeError("picks are for MNE's objects; index an array's columns instead")
    return rows_of_array(X, epoch_length=epoch_length)


def _mask_of(rows: Rows, sample_mask: ArrayLike | None) -> Array | None:
    """The samples that both the caller and the annotations keep."""
    if sample_mask is None:
        return rows.sample_mask
    mask = np.asarray(sample_mask)
    if rows.epoch_length is not None and mask.shape[1:] == (rows.epoch_length,):
        mask = mask.ravel()
    is_like = rows.sample_mask is not None and mask.shape == rows.sample_mask.shape
    return mask & rows.sample_mask if is_like and mask.dtype == bool else mask  # or it is refused


def _breaks_for(method: str, rows: Rows) -> tuple[int, ...]:
    """Only lags heed breaks, and samples that have them are read more slowly."""
    record = _polyad.ica_methods().get(method) if rows.breaks else None
    return rows.breaks if record and "lags" in record.accepts else ()
