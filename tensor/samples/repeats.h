// The pass that finds samples which repeat the one before them in every channel.
#pragma once

#include "tensor/samples/kept.h"

typedef struct {
    int64_t samples;
    pd_span_list runs;     // the long constant ones, among the kept samples
    int64_t other_repeats; // outside those
} pd_repeats;

// Whether there may be a constant run so long. It looks only where that takes no pass.
bool pd_may_hold_constant_run(const polyad_source *source, int64_t length);

// Runs are long from `length` samples on, at least 2. The scope owns their list.
polyad_status pd_find_repeats(pd_scope *scope, const polyad_source *source, int64_t length,
                              pd_repeats *repeats);
