// Checking a source.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/tensor/statistics.h>

polyad_status pd_check_source(const polyad_source *source);

polyad_status pd_check_spans(const char *name, const polyad_span *spans, int64_t count);

// Packed statistics take real samples, and the complex cumulant complex ones.
polyad_status pd_check_sample_kind(polyad_type type, bool needs_complex);

static inline int64_t pd_channels(const polyad_source *source) {
    return source->samples.extent[1];
}

// Passes see a complex channel as two real ones.
static inline int64_t pd_real_channels(const polyad_source *source) {
    return pd_channels(source) * pd_parts(source->samples.type);
}
