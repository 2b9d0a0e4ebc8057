// Typical deviations: the deviation of what is left after clipping away a channel's peaks.
#include "tensor/samples/channel_stats.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROUNDS = 3
};

static const double SPIKE_DEVIATIONS = 100; // reported from here on

// The values of one channel within `limit` of `centre`, measured from there.
typedef struct {
    pd_scalar centre;
    double limit;
    pd_scalar sum;
    double count, squares, peak;
    double farthest;        // among the values outside
    double farthest_sample; // workers exchange only doubles
} clipped_sums;

typedef struct {
    polyad_type type;
    int64_t channels;
    const polyad_source *source;
    clipped_sums *sums; // lanes x channels
} clipping;

static polyad_status clip_block(void *context, const pd_block *block, int lane) {
    const clipping *job = context;
    for (int64_t c = 0; c < job->channels; c++) {
        clipped_sums sums = job->sums[lane * job->channels + c];
        for (int64_t i = 0; sums.limit > 0 && i < block->rows; i++) {
            const pd_scalar value =
                pd_get(job->type, (double *)block->data + i * block->stride, c) - sums.centre;
            const double distance = sqrt(pd_squared_magnitude(value));
            if (distance <= sums.limit) {
                sums.count++;
                sums.sum += value;
                sums.squares += distance * distance;
                sums.peak = distance > sums.peak ? distance : sums.peak;
            } else if (distance > sums.farthest) {
                sums.farthest = distance;
                sums.farthest_sample = (double)pd_sample_in(job->source, block, i);
            }
        }
        job->sums[lane * job->channels + c] = sums;
    }
    return POLYAD_OK;
}

static void add_sums(const clipped_sums *more, clipped_sums *sums) {
    sums->count += more->count;
    sums->sum += more->sum;
    sums->squares += more->squares;
    sums->peak = fmax(sums->peak, more->peak);
    if (more->farthest > sums->farthest) {
        sums->farthest = more->farthest;
        sums->farthest_sample = more->farthest_sample;
    }
}

// Leaves the sums of all lanes and workers in the first lane's.
static polyad_status join_sums(const polyad_source *source, const clipping *job, int lanes) {
    for (int64_t i = job->channels; i < lanes * job->channels; i++)
        add_sums(&job->sums[i], &job->sums[i % job->channels]);
    if (!source->workers.sum)
        return POLYAD_OK;
    const size_t size = (size_t)job->channels * sizeof *job->sums;
    PD_AUTO(pd_scope) scope = {0};
    void *records = NULL;
    PD_TRY(pd_gather_across(&scope, source, job->sums, size, &records));
    memcpy(job->sums, records, size);
    for (int64_t i = job->channels; i < source->workers.count * job->channels; i++)
        add_sums((const clipped_sums *)records + i, &job->sums[i % job->channels]);
    return POLYAD_OK;
}

// The limit for the next round; 0 once the peak carries little of the variance.
static double next_limit(double peak, double deviation, int64_t samples) {
    const double ratio = peak / deviation;
    return deviation > 0 && ratio > 6 && ratio * ratio > (double)samples / 64
               ? fmax(peak / 100, 3 * deviation)
               : 0;
}

polyad_status pd_discount_spikes(const polyad_source *source, const pd_channel_stats *stats,
                                 double *deviation, pd_spike *spike) {
    const pd_sample_view view = pd_standard_view(source, stats);
    const int64_t channels = pd_channels(source);
    const pd_schedule schedule = pd_pass_schedule(&view, (double)channels);
    PD_AUTO(pd_scope) scope = {0};
    clipping job = {.type = pd_double_type(source->samples.type),
                    .channels = channels,
                    .source = source,
                    .sums = pd_scope_zeros(&scope, schedule.lanes * channels, sizeof *job.sums)};
    PD_TRY(scope.status);
    bool clips = false;
    for (int64_t c = 0; c < channels; c++) {
        job.sums[c].limit =
            next_limit(stats->peak[c] * stats->scale[c], deviation[c], stats->samples);
        clips |= job.sums[c].limit > 0;
    }
    *spike = (pd_spike){.sample = -1, .channel = -1, .deviations = 0};
    for (int round = 0; clips && round < MOST_ROUNDS; round++) {
        for (int lane = 1; lane < schedule.lanes; lane++)
            memcpy(job.sums + lane * channels, job.sums, (size_t)channels * sizeof *job.sums);
        PD_TRY(pd_pass(&view, schedule, clip_block, &job, NULL));
        PD_TRY(join_sums(source, &job, schedule.lanes));
        clips = false;
        for (int64_t c = 0; c < channels; c++) {
            clipped_sums *sums = &job.sums[c];

            if (sums->count == 0)
                continue;
            const pd_scalar shift = sums->sum / sums->count;
            const double variance = sums->squares / sums->count - pd_squared_magnitude(shift);
            // A channel that is flat but for its spikes has no other scale than theirs.
            const bool is_flat = variance <= 1e-12 * pd_squared_magnitude(shift);
            deviation[c] = is_flat ? deviation[c] : sqrt(variance);
            *sums = (clipped_sums){.centre = sums->centre + shift,
                                   .limit = is_flat ? 0
                                                    : next_limit(sums->peak - cabs(shift),
                                                                 deviation[c], stats->samples),
                                   .farthest = sums->farthest,
                                   .farthest_sample = sums->farthest_sample};
            clips |= sums->limit > 0;
            if (sums->farthest > fmax(SPIKE_DEVIATIONS, spike->deviations) * deviation[c])
                *spike = (pd_spike){.sample = (int64_t)sums->farthest_sample,
                                    .channel = c,
                                    .deviations = sums->farthest / deviation[c]};
        }
    }
    return POLYAD_OK;
}
