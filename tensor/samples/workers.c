#include "tensor/samples/workers.h"

#include <string.h>

polyad_status pd_count_across(const polyad_source *source, int64_t *count) {
    double total = (double)*count;
    PD_TRY(pd_sum_across(source, &total, 1));
    *count = (int64_t)total;
    return POLYAD_OK;
}

polyad_status pd_gather_across(pd_scope *scope, const polyad_source *source, const void *record,
                               size_t size, void **records) {
    *records = pd_scope_zeros(scope, source->workers.count, size);
    PD_TRY(scope->status);
    memcpy((char *)*records + (size_t)source->workers.rank * size, record, size);
    return pd_sum_across(source, *records,
                         source->workers.count * (int64_t)(size / sizeof(double)));
}
