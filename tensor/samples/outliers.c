#include "tensor/samples/outliers.h"

#include "tensor/samples/found_spans.h"

#include <math.h>
#include <string.h>

enum {
    BINS = 256, // two for each doubling of the squared norm, from 1 on
    GAP = 5
};

typedef struct {
    int64_t width, parts, first; // `first` is this worker's
    double *counts;              // for each lane
    int lowest_bin;              // of an outlier
    pd_found_spans found;
    double shares;
} outlier_pass;

// The exponent and the first bit of the fraction count half doublings.
static int bin_of(const double *y, int64_t width) {
    double sums[2] = {0};
    for (int64_t c = 0; c < width; c += 2) { // rows are padded with zeros
        sums[0] += y[c] * y[c];
        sums[1] += y[c + 1] * y[c + 1];
    }
    const double square = sums[0] + sums[1];
    uint64_t bits = 0;
    memcpy(&bits, &square, sizeof bits);
    return (int)pd_min(pd_max((int64_t)(bits >> 51) - 2L * 1023, 0), BINS - 1);
}

static polyad_status count_block(void *context, const pd_block *block, int lane) {
    const outlier_pass *job = context;
    for (int64_t t = 0; t < block->rows; t++)
        job->counts[lane * BINS +
                    bin_of((const double *)block->data + t * block->stride, job->width)]++;
    return POLYAD_OK;
}

static polyad_status list_block(void *context, const pd_block *block, int lane) {
    (void)lane;
    outlier_pass *job = context;
    for (int64_t t = 0; t < block->rows; t++) {
        const double *y = (const double *)block->data + t * block->stride;
        if (bin_of(y, job->width) < job->lowest_bin)
            continue;
        double all = 0;
        double largest = 0;
        for (int64_t c = 0; c < job->width; c += job->parts) {
            const double square = y[c] * y[c] + (job->parts == 2 ? y[c + 1] * y[c + 1] : 0);
            all += square;
            largest = fmax(largest, square);
        }
        job->shares += largest / all;
        PD_TRY(pd_found_spans_add(
            &job->found, (polyad_span){.first = job->first + block->first + t, .count = 1}));
    }
    return POLYAD_OK;
}

polyad_status pd_find_outliers(pd_scope *scope, const pd_sample_view *view, int64_t most,
                               pd_outliers *found) {
    *found = (pd_outliers){0};
    pd_schedule schedule = pd_pass_schedule(view, (double)pd_view_width(view));
    outlier_pass job = {.width = pd_view_width(view),
                        .parts = pd_parts(view->source->samples.type),
                        .counts = pd_scope_zeros(scope, schedule.lanes, BINS * sizeof(double)),
                        .found = {.scope = scope}};
    PD_TRY(scope->status);
    PD_TRY(pd_pass(view, schedule, count_block, &job, NULL));
    for (int i = BINS; i < schedule.lanes * BINS; i++)
        job.counts[i % BINS] += job.counts[i];
    PD_TRY(pd_sum_across(view->source, job.counts, BINS));
    double above = 0;
    double outliers = 0;
    // No gap counts among norms of the usual size, where sparse sources leave some.
    for (int bin = BINS - 1, empty = 0; bin >= 2 * log2((double)job.width) && above <= (double)most;
         bin--) {
        above += job.counts[bin];
        empty = job.counts[bin] > 0 ? 0 : empty + 1;
        if (empty == GAP && above > 0) {
            job.lowest_bin = bin + GAP;
            outliers = above;
        }
    }
    if (outliers == 0)
        return POLYAD_OK;
    polyad_span part;
    PD_TRY(pd_kept_part(view->source, &part));
    job.first = part.first;
    schedule.lanes = 1;
    PD_TRY(pd_pass(view, schedule, list_block, &job, NULL));
    PD_TRY(pd_sum_across(view->source, &job.shares, 1));
    found->concentration = job.shares / outliers;
    return pd_found_spans_join(view->source, &job.found, &found->spans);
}
