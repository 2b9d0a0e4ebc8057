#include "ica/trust/sound_samples.h"

#include "ica/screening/screening.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/channel_stats.h"
#include "tensor/samples/levels.h"

#include <math.h>

static polyad_status take_deviations(const polyad_source *source, const polyad_ica *model,
                                     double *deviations) {
    const int64_t n = model->unmixing.extent[0];
    const int64_t parts = pd_parts(model->unmixing.type);
    PD_AUTO(pd_scope) scope = {0};
    const double *centres = pd_scope_zeros(&scope, n * parts, sizeof *centres);
    double *sums = pd_scope_array(&scope, 2 * n * parts, sizeof *sums);
    PD_TRY(scope.status);
    PD_TRY(pd_sum_even_powers(&(pd_sample_view){.source = source,
                                                .centre = model->mean.data,
                                                .projection = &model->unmixing,
                                                .expected_samples = model->report.samples},
                              centres, sums));
    for (int64_t p = 0; p < n; p++)
        deviations[p] = sqrt((sums[parts * p] + (parts == 2 ? sums[2 * p + 1] : 0)) /
                             (double)model->report.samples);
    return POLYAD_OK;
}

static polyad_status leave_out(pd_scope *scope, pd_span_list spans, polyad_source *source,
                               polyad_ica *model) {
    if (spans.count == 0)
        return POLYAD_OK;
    const int64_t n = model->unmixing.extent[0];
    double *before = pd_scope_array(scope, n, sizeof *before);
    double *after = pd_scope_array(scope, n, sizeof *after);
    model->unmixing = pd_scope_copy(scope, model->unmixing.type, &model->unmixing);
    model->mixing = pd_scope_copy(scope, model->mixing.type, &model->mixing);
    PD_TRY(scope->status);
    pd_channel_stats stats;
    PD_TRY(take_deviations(source, model, before));
    PD_TRY(pd_source_without(scope, source, spans, source));
    PD_TRY(pd_channel_stats_take(scope, source, &stats));
    model->mean.data = stats.mean;
    model->report.samples = stats.samples;
    PD_TRY(take_deviations(source, model, after));
    for (int64_t p = 0; p < n; p++) {
        before[p] = after[p] > 0 ? before[p] / after[p] : 1;
        after[p] = 1 / before[p];
    }
    pd_scale_mode(&model->unmixing, 0, before, &model->unmixing);
    pd_scale_mode(&model->mixing, 1, after, &model->mixing);
    return POLYAD_OK;
}

polyad_status pd_keep_sound_samples(pd_scope *scope, polyad_source *source, polyad_ica *model) {
    pd_span_list found;
    pd_padding padding;
    bool is_silence = false;
    PD_TRY(pd_find_padding(scope, source, &padding));
    PD_TRY(pd_is_silence(source, &padding, model, &is_silence));
    if (!is_silence)
        PD_TRY(leave_out(scope, padding.spans, source, model));
    PD_TRY(pd_find_bursts(scope, source, model, &found));
    return leave_out(scope, found, source, model);
}
