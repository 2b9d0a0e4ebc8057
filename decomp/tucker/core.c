// A sequentially truncated HOSVD, with the modes in the order that costs least.
#include "decomp/tucker/core.h"

#include "decomp/tucker/subspace.h"

#include <polyad/tensor/products.h>

#include <math.h>

enum {
    LATER_COST = 150,       // about the multiplications that each entry left will still cost
    LARGE_ENTRIES = 1 << 20 // from here on, memory counts first
};

static const double MOST_KEPT = 0.3;

int pd_cheapest_cut(const polyad_tensor *x, const int64_t *kept) {
    const double size = (double)polyad_tensor_size(x);
    int best = -1;
    double lowest = INFINITY;
    for (int n = 0; n < x->order; n++) {
        const double share =
            fmin((double)kept[n], size / (double)x->extent[n]) / (double)x->extent[n];
        if (kept[n] == 0 || share >= 1)
            continue;
        const double cost = pd_rough_subspace_cost(x, n, kept[n]) + LATER_COST * size * share +
                            (size > LARGE_ENTRIES && share > MOST_KEPT ? 1e6 * size * share : 0);
        if (cost < lowest) {
            best = n;
            lowest = cost;
        }
    }
    return best;
}

polyad_status pd_compress(const polyad_tensor *x, int64_t rank, int64_t spare, pd_core *core) {
    const pd_truncation truncation = {.rank = rank + spare, .roughly = rank};
    int64_t kept[POLYAD_MAX_ORDER];
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        kept[n] = rank + spare;
    core->tensor = pd_view(x);
    for (int n = pd_cheapest_cut(x, kept); n >= 0; n = pd_cheapest_cut(&core->tensor, kept)) {
        kept[n] = 0;
        PD_AUTO(polyad_tensor) values = {0};
        polyad_tensor projected = {0};
        PD_TRY(pd_leading_subspace(&core->tensor, n, truncation, &core->bases[n], &values));
        PD_TRY(polyad_mode_product(&core->tensor, &core->bases[n], n, POLYAD_ADJOINT, &projected));
        polyad_tensor_free(&core->tensor);
        core->tensor = projected;
        for (int64_t i = rank; i < values.extent[0]; i++)
            core->next_value = fmax(core->next_value, *pd_at(&values, i, 0));
    }
    if (!pd_is_single(x->type) && pd_is_contiguous(&core->tensor))
        return POLYAD_OK;
    polyad_tensor wide = {0};
    PD_TRY(polyad_convert(&core->tensor, pd_double_type(x->type), &wide));
    polyad_tensor_free(&core->tensor);
    core->tensor = wide;
    return POLYAD_OK;
}

void pd_core_free(pd_core *core) {
    polyad_tensor_free(&core->tensor);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        polyad_tensor_free(&core->bases[n]);
}
