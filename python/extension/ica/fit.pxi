# Fitting a model, for the estimator in polyad/_ica.py.

cdef dict SCORES = {
    "logcosh": POLYAD_SCORE_LOG_COSH,
    "exp": POLYAD_SCORE_EXP,
    "cube": POLYAD_SCORE_CUBE,
}
cdef dict BEAMFORMERS = {"lcmv": POLYAD_LCMV, "mvdr": POLYAD_MVDR}
cdef tuple REFIT_OPTIONS = (
    "eigenmatrices", "from_samples", "lags", "epoch_length", "standardize", "rounding_steps",
    "white_noise", "noise_covariance", "beamformer", "starts", "tol",
)


@dataclass(slots=True, eq=False)
class ICAReport(Result):
    """What a fit found out.

    Attributes
    ----------
    method : str
        The one that was used; never "auto".
    cumulant_order : int
    samples : int
        Without those that were left out.
    rank : int
        The directions that are stronger than rounding noise.
    spectrum : ndarray
        The strength of each direction, in units of that noise.
    deviation : ndarray
        Of each channel; 0 marks a constant one, which is set aside.
    standardized : bool
        Whether a reduction weighed the channels alike.
    noise_variance : float
        The estimate of `white_noise`.
    spike_sample, spike_channel : int
        A sample over 100 typical deviations out, or -1.
    cumulants : ndarray
        Each source's excess kurtosis, or at order 3 its skewness.
    variance_share : ndarray
    criterion, diagonality : float
        What the method maximized, and the share of the cumulant on its diagonal, or NaN.
    starts_at_best : int
    score : int
        FastICA's contrast: 0 for log cosh, 1 for exp and 2 for cube.
    score_scales : ndarray or None
        Picard's factor at which each source meets its density; negative if sub-Gaussian.
    left_out : tuple of slice
        The padding and bursts that "auto" left out.
    sample_mask : ndarray or None
        The one that `fit` was given; not a copy.
    options : dict
        The parameters, as they were, with which `assess` repeats the fit.
    """

    method: str
    cumulant_order: int
    samples: int
    rank: int
    spectrum: Array
    deviation: Array
    standardized: bool
    noise_variance: float
    spike_sample: int
    spike_channel: int
    cumulants: Array
    variance_share: Array
    criterion: float
    diagonality: float
    starts_at_best: int
    score: int
    score_scales: Array | None
    left_out: tuple[slice, ...] = field(default=(), kw_only=True)
    sample_mask: Array | None = field(default=None, kw_only=True)
    options: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def __repr__(self) -> str:
        return summary(self, self.method, counted(self.samples, "sample"), f"rank {self.rank}")


cdef take_report(polyad_ica_report *found):
    report = new_result(ICAReport, &found.convergence, &found.notes)
    report.method = polyad_ica_method_name(found.method)
    report.cumulant_order = found.cumulant_order
    report.samples = found.samples
    report.rank = found.rank
    report.spectrum = take(&found.spectrum)
    report.deviation = take(&found.deviation)
    report.standardized = found.standardized
    report.noise_variance = found.noise_variance
    report.spike_sample = found.spike_sample
    report.spike_channel = found.spike_channel
    report.cumulants = take(&found.cumulants)
    report.variance_share = take(&found.variance_share)
    report.criterion = found.criterion
    report.diagonality = found.diagonality
    report.starts_at_best = found.starts_at_best
    report.score = <int>found.score
    report.score_scales = take(&found.score_scales)
    report.left_out = tuple([
        slice(span.first, span.first + span.count) for span in found.left_out[: found.left_out_count]
    ])
    return report


cdef polyad_ica_options ica_options(Call call, estimator, int64_t channels) except *:
    cdef polyad_ica_options options
    clear(&options)
    parse_method(call, estimator.method, &options.method)
    options.cumulant_order = int_of(estimator.cumulant_order)
    options.eigenmatrices = estimator.eigenmatrices
    options.from_samples = estimator.from_samples
    options.score = <polyad_score>choice_of(estimator.fun, SCORES)
    lags = lags_of(call, estimator.lags)
    options.lags, options.lag_count = lags.items, lags.count
    options.components = count_of(estimator.n_components)
    options.variance_share = real_of(estimator.variance_share)
    options.count_by_mdl = estimator.count_by_mdl
    options.standardize = estimator.standardize
    if estimator.rounding_steps is not None:
        steps = np.broadcast_to(estimator.rounding_steps, channels)
        options.rounding_steps = doubles(call, steps, channels, "rounding steps")
    options.white_noise = estimator.white_noise
    options.noise_covariance = optional_tensor(call, estimator.noise_covariance)
    options.beamformer = <polyad_beamformer>choice_of(estimator.beamformer, BEAMFORMERS)
    options.start = optional_tensor(call, estimator.start)
    options.starts = count_of(estimator.starts)
    options.seed = seed_of(estimator.random_state)
    options.control = control_of(call, estimator.tol, estimator.max_iter, estimator.progress)
    options.units = units_of(call, estimator.units, channels)
    options.rate, options.highpass = real_of(estimator.rate), real_of(estimator.highpass)
    return options


def ica_fit(
    estimator: Model,
    samples: ArrayLike,
    channel_names: tuple[str, ...],
    sample_mask: ArrayLike | None,
    breaks: tuple[int, ...] = (),
) -> ICAReport:
    """Reads the options from `estimator`, and puts the model into it. It does not warn."""
    call = new_call()
    source = source_of(call, samples, estimator.epoch_length, breaks)
    mask = mask_of(sample_mask)
    mask_samples(call, source, mask)
    options = ica_options(call, estimator, source.samples.extent[1])
    if channel_names:
        require_count(len(channel_names), source.samples.extent[1], "channel names")
        options.channel_names = texts_of(call, channel_names)
    cdef polyad_ica model
    clear(&model)
    try:
        run(call, polyad_ica_fit_source(source, &options, &model))
        take_model(&model, estimator)
        report = take_report(&model.report)
        report.sample_mask = mask
        report.options = {name: getattr(estimator, name) for name in REFIT_OPTIONS}
        return report
    finally:
        polyad_ica_free(&model)
