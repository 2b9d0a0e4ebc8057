"""Independent component analysis as a scikit-learn transformer."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from polyad import _polyad
from polyad._arrays import Array, Progress, Seed
from polyad._estimator import Base, FitWarning, NotFittedError, as_matrix, column_names, one_line
from polyad._notes import warn_of
from polyad._polyad import Trust


class ICA(Base):  # type: ignore[misc]
    """Separates samples into independent sources of unit variance.

    Parameters
    ----------
    n_components : int, optional
        By default the rank of the data, or with more features than samples as many as stand above
        the noise. Fewer keeps the strongest principal components.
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
        An unmixing matrix to start from.
    starts : int, optional
        Try so many, and keep the best.
    tol : float, optional
        On the next step, in radians; by default the method's own.
    max_iter : int, optional
        By default the method's own.
    progress : callable, optional
        Called with each iteration's number and residual. Returning False stops the fit.
    whiten : {"unit-variance"}
        As in scikit-learn's FastICA, whose other choices are not offered.
    random_state : int, RandomState or Generator, optional
        The default is a fixed seed.
    units : str or sequence of str, optional
        Of all channels or of each, such as "uV". They tell types of sensors apart in a reduction,
        and let `convert` bring the model into other units.
    rate, highpass : float, optional
        In Hz: of the samples, and of a filter that they went through. The model keeps them.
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

    def fit(self, X: ArrayLike, y: Any = None, *, sample_mask: ArrayLike | None = None) -> ICA:
        """Fit the model.

        Parameters
        ----------
        X : array_like, shape (n_samples, n_features)
            Real or complex. A memory-mapped array is not loaded.
        y : ignored
            As everywhere in scikit-learn, it may not be complex.
        sample_mask : array_like of bool, shape (n_samples,), optional
            True for the samples to use. The fit and `assess` skip the others, whatever they hold.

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
        if type(X) is np.ndarray and X.ndim == 2 and X.size:
            names, report = None, _polyad.ica_fit(self, X, (), sample_mask)
        else:
            names = column_names(X)
            lines = () if names is None else tuple(map(one_line, names))
            report = _polyad.ica_fit(self, as_matrix(X), lines, sample_mask)
        self.report_ = report
        self.n_iter_ = report.iterations or 1  # scikit-learn counts the step that ends it
        self._name_channels(names)
        if report.notes:
            warn_of(report.notes, not_converged=FitWarning)
        return self

    def fit_transform(
        self, X: ArrayLike, y: Any = None, *, sample_mask: ArrayLike | None = None
    ) -> Array:
        """Fit the model, and give the sources of all the samples, also of those left out."""
        return self.fit(X, y, sample_mask=sample_mask).transform(X)

    def transform(self, X: ArrayLike) -> Array:
        """The sources, of shape (n_samples, n_components) and in the precision of `X`."""
        return _polyad.ica_transform(self, self._samples(X))

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The samples that these sources make, without the directions that the model dropped."""
        self._require_fit()
        return _polyad.ica_inverse_transform(self, as_matrix(X))

    def remove(
        self, X: ArrayLike, components: int | Iterable[int], out: Array | None = None
    ) -> Array:
        """Subtract some components from samples, and leave all else.

        Parameters
        ----------
        X : array_like, shape (n_samples, n_features)
        components : int or iterable of int
            Counted from 0, so 1 less than in the command's report.
        out : ndarray, optional
            It may be `X`.

        Returns
        -------
        ndarray
            With what the model dropped still in it; removing nothing gives `X` exactly.
        """
        listed = tuple(components) if isinstance(components, Iterable) else (components,)
        if listed and isinstance(listed[0], bool | np.bool_):
            raise TypeError("components are numbers, not a mask; see numpy.flatnonzero")
        return _polyad.ica_remove(self, self._samples(X), listed, out)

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
        names = tuple(map(one_line, getattr(self, "feature_names_in_", ())))
        _polyad.ica_convert(converted, names, units, scale)
        converted.units = converted.units_
        return converted

    def assess(self, X: ArrayLike) -> Trust:
        """Estimate each component's stability, and the interference that LCMV leaves in each pair.

        `X` must be what `fit` was given. The same samples are left out.
        """
        samples = self._samples(X)
        if not hasattr(self, "report_"):
            raise ValueError("a loaded model does not say how it was fitted")
        return _polyad.ica_assess(self, self.report_, samples)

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

    def _samples(self, X: ArrayLike) -> Any:
        self._require_fit()
        channels = len(self.mean_)
        if type(X) is np.ndarray and X.shape[1:] == (channels,):
            return X
        samples = as_matrix(X)
        names = column_names(X)
        if names is not None and not np.array_equal(
            names, getattr(self, "feature_names_in_", names)
        ):
            raise ValueError(
                "The feature names should match those that were passed during fit, in their "
                f"order: {list(self.feature_names_in_)}"
            )
        if samples.shape[1] != channels:
            raise ValueError(
                f"X has {samples.shape[1]} features, but ICA is expecting {channels} features "
                "as input"
            )
        return samples
