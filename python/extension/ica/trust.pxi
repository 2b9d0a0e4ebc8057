# Assessing a fit, for the estimator in polyad/_ica.py.

from libc.string cimport memcpy

cdef cnp.ndarray VERDICTS = np.array([
    polyad_pair_verdict_name(<polyad_pair_verdict><int>number)
    for number in range(POLYAD_PAIR_DROWNED + 1)
])


class _Pairs(NamedTuple):
    interference: Array
    verdicts: Array


class Trust(_Pairs):
    """How far to trust each pair of components. It unpacks as ``interference, verdicts``.

    Attributes
    ----------
    interference : ndarray, shape (n_components, n_components)
        The expected power of source q in component p, or NaN for a pair that is not trusted.
    verdicts : ndarray of str
        "trusted", or why a pair is not.
    stability : ndarray, shape (n_components,)
        The least correlation among a component and its versions from two halves of the samples.
        Under 0.9, none of its pairs is trusted.
    notes : tuple of Note
    """

    stability: Array = np.empty(0)  # as in a pickle from before there was one
    notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        count = len(self.verdicts)
        trusted = np.count_nonzero(np.triu(self.verdicts == "trusted", 1))
        least = f"least stability {self.stability.min():.2f}" if len(self.stability) else ""
        pairs = counted(count * (count - 1) // 2, "pair")
        return summary(self, counted(count, "component"), f"{trusted:,} of {pairs} trusted", least)


cdef verdict_names(const polyad_pair_verdict *verdicts, cnp.ndarray like):
    """Indexing VERDICTS by an array would take a microsecond."""
    cdef size_t size = cnp.PyArray_ITEMSIZE(VERDICTS)
    cdef cnp.ndarray names = cnp.PyArray_New(
        cnp.ndarray, 2, cnp.PyArray_DIMS(like), cnp.NPY_UNICODE, NULL, NULL, size, 0, <object>NULL
    )
    target, known = <char *>cnp.PyArray_DATA(names), <char *>cnp.PyArray_DATA(VERDICTS)
    for i in range(cnp.PyArray_SIZE(names)):
        memcpy(target + i * size, known + <size_t>verdicts[i] * size, size)
    return names


cdef int view_report(Call call, report, polyad_ica_report *view) except -1:
    """What the assessment reads of it."""
    parse_method(call, report.method, &view.method)
    view.cumulant_order = int_of(report.cumulant_order)
    view.convergence.iterations = report.iterations
    view.diagonality = report.diagonality
    view.samples = count_of(report.samples)
    view.score = <polyad_score>int_of(report.score)
    view.cumulants = vector(call, report.cumulants)[0]
    if report.score_scales is not None:
        view.score_scales = vector(call, report.score_scales)[0]
    left_out = report.left_out
    if left_out:
        view.left_out_count = len(left_out)
        view.left_out = <polyad_span *>allocate(call, len(left_out) * sizeof(polyad_span))
        for i, span in enumerate(left_out):
            view.left_out[i] = polyad_span(first=span.start, count=span.stop - span.start)
    return 0


def ica_assess(
    estimator: Model, report: ICAReport, samples: ArrayLike, breaks: tuple[int, ...] = ()
) -> Trust:
    call = new_call()
    cdef polyad_ica model
    view_model(call, estimator, &model)
    view_report(call, report, &model.report)
    as_fitted = object.__new__(type(estimator))
    vars(as_fitted).update(vars(estimator), random_state=None, progress=None, **report.options)
    as_fitted.units = estimator.units_
    options = ica_options(call, as_fitted, model.mean.extent[0])
    model.report.options = &options
    source = source_of(call, samples, as_fitted.epoch_length, breaks)
    mask_samples(call, source, mask_of(report.sample_mask))
    cdef polyad_ica_trust found
    clear(&found)
    try:
        run(call, polyad_ica_assess(&model, source, &found))
        interference = take(&found.interference)
        verdicts = verdict_names(found.verdicts, interference)
        trust = Trust(interference=interference, verdicts=verdicts)
        trust.stability = take(&found.stability)
        trust.notes = notes_from(&found.notes)
    finally:
        polyad_ica_trust_free(&found)
    return warned(trust)
