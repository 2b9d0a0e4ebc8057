// An ICA model is three arrays in Python: the mean, and the unmixing and mixing matrices.
#include "python/extension/call.h"

#define MODEL(model) &(model).mean, &(model).unmixing, &(model).mixing

static PyObject *give_report(polyad_ica_report *report) {
    return Py_BuildValue(
        "sLdsiLLNNNdLLNNddLiN", CONVERGENCE(report->convergence),
        polyad_ica_method_name(report->method), report->cumulant_order, (long long)report->samples,
        (long long)report->rank, give(&report->spectrum), give(&report->deviation),
        PyBool_FromLong(report->standardized), report->noise_variance,
        (long long)report->spike_sample, (long long)report->spike_channel, give(&report->cumulants),
        give(&report->variance_share), report->criterion, report->diagonality,
        (long long)report->starts_at_best, (int)report->score, give(&report->score_scales));
}

static PyObject *ica_fit(call *c) {
    polyad_source source;
    polyad_tensor steps;
    polyad_tensor noise;
    polyad_tensor start;
    long_list lags;
    const char *method = NULL;
    int score = 0;
    int beamformer = 0;
    int64_t epoch_length = 0;
    polyad_ica_options o = {.noise_covariance = &noise, .start = &start};
    AUTO(polyad_ica) model = {0};
    if (!take(c, "rsibbiKnndbbfbuiunzC", &source, &method, &o.cumulant_order, &o.eigenmatrices,
              &o.from_samples, &score, &lags, &epoch_length, &o.components, &o.variance_share,
              &o.count_by_mdl, &o.standardize, &steps, &o.white_noise, &o.noise_covariance,
              &beamformer, &o.start, &o.starts, &o.seed, &o.control) ||
        (steps.type && !has_count(steps.extent[0], source.samples.extent[1], "rounding steps")))
        return NULL;
    o.score = score;
    o.beamformer = beamformer;
    o.lags = lags.items;
    o.lag_count = lags.count;
    o.rounding_steps = steps.data;
    if (!RUN(c, polyad_ica_method_parse(method, &o.method)
                    ?: polyad_ica_fit_source(with_epochs(c, epoch_length, &source), &o, &model)))
        return NULL;
    return Py_BuildValue("NNNN", give(&model.mean), give(&model.unmixing), give(&model.mixing),
                         give_report(&model.report));
}

static PyObject *applying(call *c, polyad_status (*apply)(const polyad_ica *, const polyad_tensor *,
                                                          polyad_tensor *)) {
    polyad_tensor x;
    polyad_ica model = {0};
    AUTO(polyad_tensor) out = {0};
    return take(c, "tTTT", &x, MODEL(model)) && RUN(c, apply(&model, &x, &out)) ? give(&out) : NULL;
}

static PyObject *ica_transform(call *c) {
    return applying(c, polyad_ica_transform);
}

static PyObject *ica_inverse_transform(call *c) {
    return applying(c, polyad_ica_inverse_transform);
}

static PyObject *ica_remove(call *c) {
    polyad_tensor x;
    polyad_ica model = {0};
    long_list removed;
    AUTO(polyad_tensor) out = {0};
    return take(c, "tTTTKo", &x, MODEL(model), &removed, &out) &&
                   RUN(c, polyad_ica_remove(&model, &x, removed.count, removed.items, &out))
               ? give_output(c, &out)
               : NULL;
}

static PyObject *ica_assess(call *c) {
    polyad_source source;
    polyad_ica model = {0};
    polyad_ica_report *report = &model.report;
    const char *method = NULL;
    int score = 0;
    AUTO(polyad_ica_trust) trust = {0};
    if (!take(c, "rTTTsiniff", &source, MODEL(model), &method, &report->cumulant_order,
              &report->samples, &score, &report->cumulants, &report->score_scales))
        return NULL;
    report->score = score;
    if (!RUN(c, polyad_ica_method_parse(method, &report->method)
                    ?: polyad_ica_assess(&model, &source, &trust)))
        return NULL;
    const npy_intp components = model.unmixing.extent[0];
    PyObject *verdicts = PyArray_SimpleNew(2, ((npy_intp[]){components, components}), NPY_INT);
    if (verdicts && trust.verdicts)
        memcpy(PyArray_DATA((PyArrayObject *)verdicts), trust.verdicts,
               (size_t)(components * components) * sizeof(int));
    return Py_BuildValue("NN", give(&trust.interference), verdicts);
}

static PyObject *pair_verdict_names(call *c) {
    (void)c;
    PyObject *names = PyList_New(POLYAD_PAIR_UNASSESSED + 1);
    for (int verdict = 0; names && verdict <= POLYAD_PAIR_UNASSESSED; verdict++)
        PyList_SET_ITEM(names, verdict, PyUnicode_FromString(polyad_pair_verdict_name(verdict)));
    return names;
}

// The folder is bytes, and the names a tuple of strings that may be empty.
static PyObject *ica_save(call *c) {
    polyad_ica model = {0};
    PyObject *folder = NULL;
    PyObject *names = NULL;
    const char *path = NULL;
    if (!take(c, "TTTOO", MODEL(model), &folder, &names) || !PyArg_Parse(folder, "y", &path))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(names);
    if (count != 0 && !has_count(count, polyad_tensor_size(&model.mean), "channel names"))
        return NULL;
    PyObject *room = hold(c, PyArray_ZEROS(1, (npy_intp[]){count}, NPY_INTP, 0));
    if (!room)
        return NULL;
    model.channel_names = count ? PyArray_DATA((PyArrayObject *)room) : NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_Parse(PyTuple_GET_ITEM(names, i), "s", &model.channel_names[i]))
            return NULL;
    return RUN(c, polyad_ica_save(&model, path)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *ica_load(call *c) {
    PyObject *folder = NULL;
    const char *path = NULL;
    AUTO(polyad_ica) model = {0};
    if (!take(c, "O", &folder) || !PyArg_Parse(folder, "y", &path) ||
        !RUN(c, polyad_ica_load(path, &model)))
        return NULL;
    const int64_t count = model.channel_names ? model.mean.extent[0] : 0;
    PyObject *names = PyList_New(count);
    for (int64_t i = 0; names && i < count; i++)
        PyList_SET_ITEM(names, i,
                        PyUnicode_DecodeUTF8(model.channel_names[i],
                                             (Py_ssize_t)strlen(model.channel_names[i]),
                                             "replace"));
    return Py_BuildValue("NNNN", give(&model.mean), give(&model.unmixing), give(&model.mixing),
                         names);
}

const binding ICA_BINDINGS[] = {BIND(ica_fit),    BIND(ica_transform), BIND(ica_inverse_transform),
                                BIND(ica_remove), BIND(ica_assess),    BIND(pair_verdict_names),
                                BIND(ica_save),   BIND(ica_load),      {0}};
