// The samples that a source does not leave out. Passes see only these, one after another.
#pragma once

#include "tensor/samples/workers.h"

typedef struct {
    polyad_span *spans;
    int64_t count;
} pd_span_list;

static inline bool pd_leaves_out(const polyad_source *source) {
    return source->left_out_count > 0 || source->sample_mask;
}

// These three number the samples within this worker's part.

// The first run of kept samples from `first` up to `end`; an empty one at `end` if there is none.
polyad_span pd_kept_run(const polyad_source *source, int64_t first, int64_t end);
int64_t pd_kept_count(const polyad_source *source, int64_t first, int64_t end);
// The kept sample that follows `skipped` kept ones, from `first` on.
int64_t pd_skip_kept(const polyad_source *source, int64_t first, int64_t skipped);

// This worker's part among the kept samples of all. The last worker's has no end.
polyad_status pd_kept_part(const polyad_source *source, polyad_span *part);

// Turns rising spans of kept samples into spans of all samples.
polyad_status pd_place_spans(const polyad_source *source, polyad_span *spans, int64_t count);

// Sorts spans and joins those that touch. Gives how many are left.
int64_t pd_merge_spans(polyad_span *spans, int64_t count);

// Points `list` to a merged copy of itself and `more`, which the scope owns.
polyad_status pd_add_spans(pd_scope *scope, pd_span_list more, pd_span_list *list);

// The source without some further spans, in any order. The scope owns its list.
polyad_status pd_source_without(pd_scope *scope, const polyad_source *source, pd_span_list more,
                                polyad_source *rest);
