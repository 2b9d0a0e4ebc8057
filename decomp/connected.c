// Union-find over the entries. They are taken a diagonal at a time, since a few of those mostly
// join everything.
#include "decomp/connected.h"

#include <math.h>

static int64_t root_of(int64_t *parents, int64_t at) {
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

static bool is_observed(const polyad_tensor *x, int64_t at, const polyad_tensor *weights,
                        int64_t weight_at) {
    const pd_scalar value = pd_get(x->type, x->data, at);
    return !isnan(creal(value) + cimag(value)) &&
           (weights == x || pd_get(weights->type, weights->data, weight_at) != 0);
}

polyad_status pd_count_groups(const pd_observed *data, const int modes[2], int64_t occupied,
                              int64_t *groups) {
    const polyad_tensor *x = &data->input.tensor;
    const polyad_tensor *weights = data->weights.data ? &data->weights : x;
    const bool swaps = x->extent[modes[0]] < x->extent[modes[1]];
    const int longer = modes[swaps];
    const int shorter = modes[!swaps];
    const int64_t rows = x->extent[longer];
    const int64_t columns = x->extent[shorter];
    PD_AUTO(pd_scope) scope = {0};
    int64_t *parents = pd_scope_array(&scope, rows + columns, sizeof *parents);
    PD_TRY(scope.status);
    for (int64_t i = 0; i < rows + columns; i++)
        parents[i] = i;
    pd_nest others = {.count = 0};
    for (int n = x->order - 1; n >= 0; n--)
        if (n != longer && n != shorter)
            pd_nest_add(&others, (pd_loop){.extent = x->extent[n],
                                           .stride = {x->stride[n], weights->stride[n]}});
    pd_cursor at;
    pd_cursor_start(&at, &others, 0);
    *groups = occupied;
    do {
        for (int64_t diagonal = 0; diagonal<columns && * groups> 1; diagonal++) {
            for (int64_t i = 0, j = diagonal; i < rows; i++, j = j + 1 < columns ? j + 1 : 0) {
                if (parents[i] == parents[rows + j] ||
                    !is_observed(x,
                                 at.offset[PD_A] + i * x->stride[longer] + j * x->stride[shorter],
                                 weights,
                                 at.offset[PD_B] + i * weights->stride[longer] +
                                     j * weights->stride[shorter]))
                    continue;
                const int64_t from = root_of(parents, i);
                parents[from] = root_of(parents, rows + j);
                *groups -= parents[from] != from;
            }
        }
    } while (*groups > 1 && pd_cursor_next(&at));
    return POLYAD_OK;
}
