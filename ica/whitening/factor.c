#include "ica/whitening/factor.h"

#include "tensor/linalg/gram.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>

// The channels that vary, scaled to unit deviation.
typedef struct {
    pd_sample_view view;
    polyad_tensor standardizer, projection;
} standard_channels;

static polyad_status measure_again(const void *context, const polyad_tensor *whitener,
                                   const polyad_tensor *gram) {
    const standard_channels *channels = context;
    pd_sample_view view = channels->view;
    view.projection = &channels->projection;
    PD_TRY(pd_matmul(whitener, &channels->standardizer, view.projection));
    return pd_covariance(&view, gram);
}

static polyad_status root_of_covariance(const polyad_source *source, const pd_channel_stats *stats,
                                        const double *deviation, const polyad_tensor *covariance,
                                        const polyad_tensor *factor) {
    const int64_t channels = factor->extent[0];
    const int64_t n = factor->extent[1];
    const polyad_type type = factor->type;
    PD_AUTO(pd_scope) scope = {0};
    const standard_channels standard = {.view = pd_standard_view(source, stats),
                                        .standardizer = pd_scope_matrix(&scope, type, n, channels),
                                        .projection = pd_scope_matrix(&scope, type, n, channels)};
    const polyad_tensor restorer = pd_scope_matrix(&scope, type, channels, n);
    const polyad_tensor correlation = pd_scope_matrix(&scope, type, n, n);
    const polyad_tensor root = pd_scope_matrix(&scope, type, n, n);
    PD_TRY(scope.status);
    pd_fill(0, &standard.standardizer);
    pd_fill(0, &restorer);
    for (int64_t c = 0, i = 0; c < channels; c++) {
        if (deviation[c] > 0) {
            pd_set_entry(&standard.standardizer, i, c, 1 / deviation[c]);
            pd_set_entry(&restorer, c, i++, deviation[c]);
        }
    }
    PD_TRY(pd_matmul(&standard.standardizer, covariance, &standard.projection));
    PD_TRY(pd_matmul_adjoint(&standard.projection, &standard.standardizer, &correlation));
    PD_TRY(pd_gram_root(&correlation, measure_again, &standard, &root));
    return pd_matmul(&restorer, &root, factor);
}

// Wide samples are their own factor. Being centred they span one direction less than their number,
// and the reflection that takes their sum to the last one leaves  x[t] - x[T] / (sqrt(T) + 1).
static polyad_status hold_as_factor(pd_scope *scope, const pd_sample_view *view, double *deviation,
                                    polyad_tensor *factor) {
    const double root = sqrt((double)view->expected_samples);
    polyad_tensor samples;
    PD_TRY(pd_hold_samples(scope, view, &samples));
    const polyad_tensor rest = pd_range(&samples, 0, 0, view->expected_samples - 1);
    const polyad_tensor last = pd_select(&samples, 0, view->expected_samples - 1);
    const polyad_tensor repeated = pd_repeated(&last, 0, view->expected_samples - 1);
    pd_map_tensors(PD_COMBINE, 1 / root, &rest, -1 / (root * (root + 1)), &repeated, &rest);
    for (int64_t t = 0; t < rest.extent[0]; t++)
        for (int64_t c = 0; c < rest.extent[1]; c++)
            deviation[c] += pd_squared_magnitude(pd_entry(&rest, t, c));
    for (int64_t c = 0; c < rest.extent[1]; c++)
        deviation[c] = sqrt(deviation[c]);
    *factor = pd_transposed(&rest);
    return POLYAD_OK;
}

polyad_status pd_covariance_factor(pd_scope *scope, const polyad_source *source,
                                   const pd_channel_stats *stats, int64_t varying,
                                   double *deviation, polyad_tensor *factor) {
    const pd_sample_view view = pd_standard_view(source, stats);
    if (stats->samples <= varying)
        return hold_as_factor(scope, &view, deviation, factor);
    const int64_t channels = pd_channels(source);
    const polyad_type type = pd_double_type(source->samples.type);
    const polyad_tensor covariance = pd_scope_matrix(scope, type, channels, channels);
    *factor = pd_scope_matrix(scope, type, channels, varying);
    PD_TRY(scope->status);
    PD_TRY(pd_covariance(&view, &covariance));
    for (int64_t c = 0; c < channels; c++)
        deviation[c] = sqrt(creal(pd_entry(&covariance, c, c)));
    return root_of_covariance(source, stats, deviation, &covariance, factor);
}
