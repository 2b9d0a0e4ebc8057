// FieldTrip and MNE may put NaN in place of an artifact's samples.
#include "cli/recording/derived.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <sys/param.h>

typedef struct {
    recording holed, whole;
    const polyad_span *spans;
    int64_t span_count;
    const double *means;
    polyad_tensor *room;
} patch;

static void put_value(const polyad_tensor *block, int64_t sample, int64_t column, double value) {
    const int64_t at = sample * block->stride[0] + column;
    if (block->type == POLYAD_F32)
        ((float *)block->data)[at] = (float)value;
    else
        ((double *)block->data)[at] = value;
}

static polyad_status count_holes(const patch *job, int64_t *count) {
    recording unmarked = job->holed;
    unmarked.annotation_count = unmarked.break_count = 0;
    unmarked.clock = NULL;
    for (const polyad_span *span = job->spans; span < job->spans + job->span_count; span++) {
        const recording part = recording_samples(&unmarked, span->first, span->count);
        AUTO(block_walk) walk = {.data = &part};
        while (block_walk_next(&walk))
            for (int64_t i = 0; i < walk.count * part.width; i++)
                *count +=
                    isnan(walk.values[i]) && part.channels[i % part.width].role == CHANNEL_SIGNAL;
        TRY(walk.status);
    }
    return POLYAD_OK;
}

static polyad_status find_means(const recording *data, double *means) {
    double *counts = KEPT(double, data->width);
    AUTO(block_walk) walk = {.data = data};
    while (block_walk_next(&walk)) {
        for (int64_t i = 0; i < walk.count * data->width; i++) {
            const int64_t c = i % data->width;
            if (isfinite(walk.values[i]))
                means[c] += (walk.values[i] - means[c]) / ++counts[c];
        }
    }
    return walk.status;
}

static polyad_status fill_bridged(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const patch *job = data->state;
    TRY(recording_fill(&job->holed, first, block));
    for (const polyad_span *span = job->spans; span < job->spans + job->span_count; span++) {
        const int64_t end = MIN(span->first + span->count - first, block->extent[0]);
        for (int64_t t = MAX(span->first - first, 0); t < end; t++)
            for (int64_t c = 0; c < data->width; c++)
                if (isnan(value_at(block, t, c)))
                    put_value(block, t, c, job->means[c]);
    }
    return POLYAD_OK;
}

polyad_status bridge_holes(recording *data) {
    patch job = {.holed = *data};
    int64_t count = 0;
    job.spans = bad_spans(data, &job.span_count);
    if (!is_complex_type(data->type))
        TRY(count_holes(&job, &count));
    if (count == 0)
        return POLYAD_OK;
    double *means = KEPT(double, data->width);
    job.means = means;
    TRY(find_means(data, means));
    NOTE("%" PRId64
         " values in bad stretches are NaN; in the sources each counts as its channel's mean.",
         count);
    *data = recording_derived(data, fill_bridged, &job, sizeof job);
    return POLYAD_OK;
}

static polyad_status fill_holed(const recording *data, int64_t first, const polyad_tensor *block) {
    const patch *job = data->state;
    polyad_tensor input;
    TRY(recording_fill(&job->whole, first, block));
    TRY(recording_view(&job->holed, first, block->extent[0], job->room, &input));
    for (int64_t t = 0; t < block->extent[0]; t++)
        for (int64_t c = 0; c < data->width; c++)
            if (isnan(value_at(&input, t, c)))
                put_value(block, t, c, NAN);
    return POLYAD_OK;
}

recording with_holes_of(const recording *bridged, const recording *result) {
    if (bridged->fill != fill_bridged)
        return *result;
    const patch job = {
        .holed = ((const patch *)bridged->state)->holed, .whole = *result, .room = keep_tensor()};
    return recording_derived(result, fill_holed, &job, sizeof job);
}
