#include "tensor/samples/found_spans.h"

polyad_status pd_found_spans_add(pd_found_spans *found, polyad_span span) {
    pd_span_list *list = &found->list;
    if (list->count == found->room) {
        list->count = pd_merge_spans(list->spans, list->count);
        if (2 * list->count >= found->room) {
            found->room = 2 * found->room + 256;
            polyad_span *larger = pd_scope_array(found->scope, found->room, sizeof *larger);
            PD_TRY(found->scope->status);
            for (int64_t i = 0; i < list->count; i++)
                larger[i] = list->spans[i];
            list->spans = larger;
        }
    }
    list->spans[list->count++] = span;
    return POLYAD_OK;
}

polyad_status pd_found_spans_join(const polyad_source *source, pd_found_spans *found,
                                  pd_span_list *all) {
    pd_span_list own = found->list;
    own.count = pd_merge_spans(own.spans, own.count);
    *all = own;
    if (!source->workers.sum)
        return POLYAD_OK;
    void *counts = NULL;
    PD_TRY(pd_gather_across(found->scope, source, &(double){(double)own.count}, sizeof(double),
                            &counts));
    int64_t before = 0;
    int64_t total = 0;
    for (int other = 0; other < source->workers.count; other++) {
        before = other == source->workers.rank ? total : before;
        total += (int64_t)((double *)counts)[other];
    }
    double *numbers = pd_scope_zeros(found->scope, 2 * total + 1, sizeof *numbers);
    all->spans = pd_scope_array(found->scope, total + 1, sizeof *all->spans);
    PD_TRY(found->scope->status);
    for (int64_t i = 0; i < own.count; i++) {
        numbers[2 * (before + i)] = (double)own.spans[i].first;
        numbers[2 * (before + i) + 1] = (double)own.spans[i].count;
    }
    PD_TRY(pd_sum_across(source, numbers, 2 * total + 1));
    for (int64_t i = 0; i < total; i++)
        all->spans[i] =
            (polyad_span){.first = (int64_t)numbers[2 * i], .count = (int64_t)numbers[2 * i + 1]};
    all->count = pd_merge_spans(all->spans, total);
    return POLYAD_OK;
}
