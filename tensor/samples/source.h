// Reading a source from start to end.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/tensor/statistics.h>

polyad_status pd_check_source(const polyad_source *source);

// Packed statistics take real samples, and the complex cumulant complex ones.
polyad_status pd_check_sample_kind(polyad_type type, bool needs_complex);

static inline int64_t pd_channels(const polyad_source *source) {
    return source->samples.extent[1];
}

// Passes see a complex channel as two real ones.
static inline int64_t pd_real_channels(const polyad_source *source) {
    return pd_channels(source) * pd_parts(source->samples.type);
}

typedef struct {
    const polyad_source *source;
    bool stops_at_breaks;
    polyad_tensor buffer;
    polyad_tensor chunk; // the samples just read; none at the end
    int64_t first;       // the index of the chunk's first sample
    bool ends_epoch;
} pd_reading;

// Check the scope before use.
pd_reading pd_reading_start(pd_scope *scope, const polyad_source *source, bool stops_at_breaks);
polyad_status pd_reading_next(pd_reading *reading);
