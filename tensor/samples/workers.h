// Joining the results of workers that each hold a part of a source.
#pragma once

#include "tensor/samples/source.h"

static inline polyad_status pd_sum_across(const polyad_source *source, double *values,
                                          int64_t count) {
    const polyad_workers *workers = &source->workers;
    return workers->sum ? workers->sum(workers->context, values, count) : POLYAD_OK;
}

polyad_status pd_count_across(const polyad_source *source, int64_t *count);

// Every worker's record of `size` bytes of doubles, by rank. The scope owns them.
polyad_status pd_gather_across(pd_scope *scope, const polyad_source *source, const void *record,
                               size_t size, void **records);
