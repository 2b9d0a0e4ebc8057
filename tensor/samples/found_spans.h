// Spans of kept samples that a pass finds as it goes.
#pragma once

#include "tensor/samples/kept.h"

// Starts with its scope alone, which owns the list.
typedef struct {
    pd_scope *scope;
    pd_span_list list;
    int64_t room;
} pd_found_spans;

// Spans may overlap. Memory grows only with those that stay apart.
polyad_status pd_found_spans_add(pd_found_spans *found, polyad_span span);

// Gives those of all workers, sorted and merged.
polyad_status pd_found_spans_join(const polyad_source *source, pd_found_spans *found,
                                  pd_span_list *all);
