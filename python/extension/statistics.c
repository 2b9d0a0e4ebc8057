// Moments and cumulants of samples.
#include "python/extension/call.h"

static const char ACCUMULATOR[] = "polyad_accumulator";

static PyObject *dense_statistic(call *c, polyad_status (*statistic)(const polyad_source *,
                                                                     polyad_tensor *)) {
    polyad_source source;
    AUTO(polyad_tensor) out = {0};
    return take(c, "r", &source) && RUN(c, statistic(&source, &out)) ? give(&out) : NULL;
}

static PyObject *mean(call *c) {
    return dense_statistic(c, polyad_mean);
}

static PyObject *covariance(call *c) {
    return dense_statistic(c, polyad_covariance);
}

static PyObject *complex_cumulant(call *c) {
    return dense_statistic(c, polyad_complex_cumulant);
}

static PyObject *lagged_covariances(call *c) {
    polyad_source source;
    long_list lags;
    int64_t epoch_length = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "rKn", &source, &lags, &epoch_length) &&
                   RUN(c, polyad_lagged_covariances(with_epochs(c, epoch_length, &source),
                                                    lags.count, lags.items, &out))
               ? give(&out)
               : NULL;
}

static PyObject *packed_statistic(call *c, polyad_status (*statistic)(const polyad_source *, int,
                                                                      polyad_symmetric *)) {
    polyad_source source;
    int order = 0;
    AUTO(polyad_symmetric) out = {0};
    return take(c, "ri", &source, &order) && RUN(c, statistic(&source, order, &out))
               ? give_symmetric(&out)
               : NULL;
}

static PyObject *moment(call *c) {
    return packed_statistic(c, polyad_moment);
}

static PyObject *cumulant(call *c) {
    return packed_statistic(c, polyad_cumulant);
}

static void free_accumulator(PyObject *capsule) {
    polyad_accumulator_free(PyCapsule_GetPointer(capsule, ACCUMULATOR));
}

// An empty block says the type and the channels.
static PyObject *accumulator_new(call *c) {
    polyad_tensor block;
    int order = 0;
    polyad_accumulator *made = NULL;
    if (!take(c, "ti", &block, &order) ||
        !RUN(c, polyad_accumulator_new(block.type, block.extent[1], order, &made)))
        return NULL;
    PyObject *capsule = PyCapsule_New(made, ACCUMULATOR, free_accumulator);
    if (!capsule)
        polyad_accumulator_free(made);
    return capsule;
}

static polyad_accumulator *accumulator_of(call *c, PyObject *capsule) {
    c->may_be_long = true;
    return PyCapsule_GetPointer(capsule, ACCUMULATOR);
}

static PyObject *accumulator_add(call *c) {
    PyObject *own = NULL;
    polyad_tensor samples;
    polyad_accumulator *sums = take(c, "Ot", &own, &samples) ? accumulator_of(c, own) : NULL;
    return sums && RUN(c, polyad_accumulator_add(sums, &samples))
               ? PyLong_FromLongLong(polyad_accumulator_samples(sums))
               : NULL;
}

static PyObject *accumulator_merge(call *c) {
    PyObject *own = NULL;
    PyObject *other = NULL;
    polyad_accumulator *sums = take(c, "OO", &own, &other) ? accumulator_of(c, own) : NULL;
    const polyad_accumulator *added = sums ? accumulator_of(c, other) : NULL;
    return added && RUN(c, polyad_accumulator_merge(sums, added))
               ? PyLong_FromLongLong(polyad_accumulator_samples(sums))
               : NULL;
}

static PyObject *accumulated(call *c, polyad_status (*statistic)(polyad_accumulator *, int,
                                                                 polyad_symmetric *)) {
    PyObject *own = NULL;
    int order = 0;
    AUTO(polyad_symmetric) out = {0};
    polyad_accumulator *sums = take(c, "Oi", &own, &order) ? accumulator_of(c, own) : NULL;
    return sums && RUN(c, statistic(sums, order, &out)) ? give_symmetric(&out) : NULL;
}

static PyObject *accumulator_moment(call *c) {
    return accumulated(c, polyad_accumulator_moment);
}

static PyObject *accumulator_cumulant(call *c) {
    return accumulated(c, polyad_accumulator_cumulant);
}

static PyObject *accumulator_complex_cumulant(call *c) {
    PyObject *own = NULL;
    AUTO(polyad_tensor) out = {0};
    polyad_accumulator *sums = take(c, "O", &own) ? accumulator_of(c, own) : NULL;
    return sums && RUN(c, polyad_accumulator_complex_cumulant(sums, &out)) ? give(&out) : NULL;
}

const binding STATISTIC_BINDINGS[] = {BIND(mean),
                                      BIND(covariance),
                                      BIND(complex_cumulant),
                                      BIND(lagged_covariances),
                                      BIND(moment),
                                      BIND(cumulant),
                                      BIND(accumulator_new),
                                      BIND(accumulator_add),
                                      BIND(accumulator_merge),
                                      BIND(accumulator_moment),
                                      BIND(accumulator_cumulant),
                                      BIND(accumulator_complex_cumulant),
                                      {0}};
