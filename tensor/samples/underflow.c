#include "tensor/samples/underflow.h"

#include <math.h>
#include <stdatomic.h>

// What underflow takes from a mean of products is below the rounding of one that is above this.
static const double TINY = 0x1p-100;

static polyad_status find_tiny_entry(const pd_sample_view *view, const double *peak, int order,
                                     const double *moment, bool *is_found) {
    const int64_t channels = pd_view_width(view);
    const bool in_pairs = pd_is_complex(view->source->samples.type);
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    int64_t cycles = 0;
    do {
        for (int64_t i = prefix[order - 2]; i < channels; i++) {
            if (fabs(*moment++) >= TINY)
                continue;
            bool varies = peak[i >> in_pairs] > 0;
            for (int m = 0; m < order - 1; m++)
                varies &= peak[prefix[m] >> in_pairs] > 0;
            *is_found |= varies;
        }
        PD_TRY(pd_check_after(order + channels, &cycles));
    } while (!*is_found && pd_multiset_next(order - 1, channels, prefix));
    return POLYAD_OK;
}

typedef struct {
    double limit;
    atomic_bool is_found;
} search;

static polyad_status find_small_sample(void *context, const pd_block *block, int lane) {
    (void)lane;
    search *job = context;
    const double *values = block->data;
    const double limit = job->limit;
    bool is_found = false;
    for (int64_t i = 0; i < block->rows * block->stride; i++)
        is_found |= (values[i] != 0) & (fabs(values[i]) < limit);
    if (is_found)
        job->is_found = true;
    return POLYAD_OK;
}

polyad_status pd_may_have_underflowed(const pd_sample_view *view, const double *peak, int order,
                                      const double *moment, bool *may_have) {
    *may_have = false;
    PD_TRY(find_tiny_entry(view, peak, order, moment, may_have));
    if (!*may_have)
        return POLYAD_OK;
    // The entry is a true zero, as of indicators, unless some product can be that small.
    pd_sample_view in_double = *view;
    in_double.is_single = false;
    search job = {.limit = pow(TINY, 1.0 / order)};
    PD_TRY(pd_pass(&in_double, pd_pass_schedule(&in_double, 0), find_small_sample, &job, NULL));
    int64_t finders = job.is_found;
    PD_TRY(pd_count_across(view->source, &finders));
    *may_have = finders > 0;
    return POLYAD_OK;
}
