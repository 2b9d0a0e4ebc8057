// Beamformers, measures and bounds.
#include "python/extension/call.h"

static PyObject *beamform(call *c) {
    int kind = 0;
    polyad_tensor mixing;
    polyad_tensor *covariance = &(polyad_tensor){0};
    AUTO(polyad_tensor) out = {0};
    return take(c, "itu", &kind, &mixing, &covariance) &&
                   RUN(c, polyad_beamform(kind, &mixing, covariance, &out))
               ? give(&out)
               : NULL;
}

static PyObject *mixing_error(call *c) {
    polyad_tensor estimate;
    polyad_tensor mixing;
    bool unit_norm = false;
    bool aligns = false;
    double error = 0;
    AUTO(polyad_tensor) aligned = {0};
    if (!take(c, "ttbb", &estimate, &mixing, &unit_norm, &aligns) ||
        !RUN(c,
             polyad_mixing_error(&estimate, &mixing, unit_norm, aligns ? &aligned : NULL, &error)))
        return NULL;
    return aligns ? give(&aligned) : PyFloat_FromDouble(error);
}

static PyObject *mixing_error_bound(call *c) {
    polyad_tensor estimate;
    polyad_tensor mixing;
    bool unit_norm = false;
    double bound = 0;
    return take(c, "ttb", &estimate, &mixing, &unit_norm) &&
                   RUN(c, polyad_mixing_error_bound(&estimate, &mixing, unit_norm, &bound))
               ? PyFloat_FromDouble(bound)
               : NULL;
}

static PyObject *index_of(call *c, polyad_status (*measure)(const polyad_tensor *,
                                                            const polyad_tensor *, double *)) {
    polyad_tensor unmixing;
    polyad_tensor mixing;
    double value = 0;
    return take(c, "tt", &unmixing, &mixing) && RUN(c, measure(&unmixing, &mixing, &value))
               ? PyFloat_FromDouble(value)
               : NULL;
}

static PyObject *minimum_distance_index(call *c) {
    return index_of(c, polyad_minimum_distance_index);
}

static PyObject *amari_index(call *c) {
    return index_of(c, polyad_amari_index);
}

static PyObject *separation_measure(call *c) {
    polyad_tensor unmixing;
    polyad_tensor mixing;
    polyad_tensor *noise = &(polyad_tensor){0};
    AUTO(polyad_separation_quality) quality = {0};
    if (!take(c, "ttu", &unmixing, &mixing, &noise) ||
        !RUN(c, polyad_separation_measure(&unmixing, &mixing, noise, &quality)))
        return NULL;
    return Py_BuildValue("NNNN", give(&quality.isr), give(&quality.sir), give(&quality.snr),
                         give(&quality.sinr));
}

static PyObject *rejection_rates(call *c) {
    return of_pair(c, polyad_rejection_rates);
}

static PyObject *interference_bound(call *c) {
    return of_pair(c, polyad_interference_bound);
}

static PyObject *under_noise(call *c, polyad_status (*measure)(const polyad_tensor *, double,
                                                               polyad_tensor *)) {
    polyad_tensor mixing;
    double variance = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "td", &mixing, &variance) && RUN(c, measure(&mixing, variance, &out))
               ? give(&out)
               : NULL;
}

static PyObject *hardness(call *c) {
    return under_noise(c, polyad_hardness);
}

static PyObject *pairwise_bound(call *c) {
    return under_noise(c, polyad_pairwise_bound);
}

static PyObject *jade_rates(call *c) {
    polyad_tensor mixing;
    polyad_tensor k;
    polyad_tensor l;
    double variance = 0;
    AUTO(polyad_tensor) out = {0};
    return take(c, "tdff", &mixing, &variance, &k, &l) &&
                   has_count(k.extent[0], mixing.extent[1], "values of k") &&
                   has_count(l.extent[0], mixing.extent[1], "values of l") &&
                   RUN(c, polyad_jade_rates(&mixing, variance, k.data, l.data, &out))
               ? give(&out)
               : NULL;
}

const binding MEASURE_BINDINGS[] = {BIND(beamform),           BIND(mixing_error),
                                    BIND(mixing_error_bound), BIND(minimum_distance_index),
                                    BIND(amari_index),        BIND(separation_measure),
                                    BIND(rejection_rates),    BIND(interference_bound),
                                    BIND(hardness),           BIND(pairwise_bound),
                                    BIND(jade_rates),         {0}};
