#include "decomp/canonical.h"

#include <math.h>

void pd_order_falling(int64_t count, const double *keys, int64_t *order) {
    for (int64_t i = 0; i < count; i++) {
        int64_t place = i;
        for (; place > 0 && keys[order[place - 1]] < keys[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

pd_scalar pd_canonical_phase(const polyad_tensor *vector) {
    const double margin = 1 + sqrt(pd_epsilon(vector->type));
    pd_scalar largest = 0;
    double magnitude = 0;
    for (int64_t i = 0; i < vector->extent[0]; i++) {
        const pd_scalar value = pd_get(vector->type, vector->data, i * vector->stride[0]);
        const double size = pd_is_complex(vector->type) ? cabs(value) : fabs(creal(value));
        if (size > magnitude * margin) {
            largest = value;
            magnitude = size;
        }
    }
    return magnitude > 0 ? conj(largest) / magnitude : 1;
}

void pd_arrange_columns(const polyad_tensor *x, const int64_t *order, const pd_scalar *phases,
                        const polyad_tensor *out) {
    for (int64_t i = 0; i < out->extent[0]; i++)
        for (int64_t j = 0; j < out->extent[1]; j++)
            pd_set_entry(out, i, j,
                         phases ? pd_entry(x, i, order[j]) * phases[j] : pd_entry(x, i, order[j]));
}

void pd_fix_phases(const polyad_tensor *x) {
    for (int64_t j = 0; j < x->extent[1]; j++) {
        const polyad_tensor column = pd_select(x, 1, j);
        pd_map_tensors(PD_SCALE, pd_canonical_phase(&column), &column, 0, NULL, &column);
    }
}
