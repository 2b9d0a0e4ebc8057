// Reading a source from start to end.
#pragma once

#include "tensor/samples/source.h"

typedef struct {
    const polyad_source *source;
    bool stops_at_breaks;
    polyad_tensor buffer;
    polyad_tensor chunk; // the samples just read; none at the end
    int64_t first;       // the index of the chunk's first sample, counting those left out
    bool ends_epoch;
    // What the source gave last, of which the chunk is one run of kept samples.
    polyad_tensor batch;
    int64_t batch_first;
    bool batch_ends_epoch;
    bool follows_gap; // samples were left out just before the chunk, or before the end
} pd_reading;

// Check the scope before use.
pd_reading pd_reading_start(pd_scope *scope, const polyad_source *source, bool stops_at_breaks);
polyad_status pd_reading_next(pd_reading *reading);
// Goes on to the next batch, for a caller that skips the samples that are left out by itself.
polyad_status pd_reading_next_batch(pd_reading *reading);
