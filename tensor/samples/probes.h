// The pass that copies a few samples from all over a view.
#pragma once

#include "tensor/samples/pass.h"

enum {
    PD_MOST_PROBE_RUNS = 255
};

// Takes `runs` runs of `length` from its expected samples, or all if those are no more. `probes` is
// float64, with a row for each real channel, and the scope owns it.
polyad_status pd_take_probes(pd_scope *scope, const pd_sample_view *view, int64_t runs,
                             int64_t length, polyad_tensor *probes);
