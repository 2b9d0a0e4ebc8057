#include "tensor/symmetric/packing.h"

#include <math.h>

pd_packing pd_packing_new(pd_scope *scope, int order, int64_t dimension) {
    const int64_t row = dimension + 1;
    int64_t *counts = pd_scope_array(scope, (order + 1) * row, sizeof *counts);
    for (int n = 0; counts && n <= order; n++)
        for (int64_t d = 0; d < row; d++)
            counts[n * row + d] = n == 0   ? 1
                                  : d == 0 ? 0
                                           : counts[n * row + d - 1] + counts[(n - 1) * row + d];
    return (pd_packing){.dimension = dimension, .counts = counts};
}

void pd_packing_multiset(const pd_packing *packing, int order, int64_t position,
                         int64_t *multiset) {
    int64_t later = pd_packing_size(packing, order) - 1 - position;
    for (int64_t m = 0, index = 0; m < order; m++) {
        while (pd_packing_tail(packing, order - (int)m, index + 1) > later)
            index++;
        later -= pd_packing_tail(packing, order - (int)m, index + 1);
        multiset[m] = index;
    }
}

void pd_packing_insertions(const pd_packing *packing, int order, const int64_t *multiset,
                           int64_t first, int64_t *positions) {
    // `base` is the position less the new index's own term, with that index in place m.
    int64_t base = pd_packing_size(packing, order) - 1;
    for (int m = 0; m < order - 1; m++)
        base -= pd_packing_tail(packing, order - 1 - m, multiset[m] + 1);
    int64_t i = first;
    for (int m = 0; m < order - 1; m++) {
        for (; i < multiset[m]; i++)
            positions[i] = base - pd_packing_tail(packing, order - m, i + 1);
        base += pd_packing_tail(packing, order - 1 - m, multiset[m] + 1) -
                pd_packing_tail(packing, order - m, multiset[m] + 1);
    }
    for (base -= packing->dimension - 1; i < packing->dimension; i++)
        positions[i] = base + i;
}

void pd_packing_slice(const pd_packing *packing, int order, int slice_order, const int64_t *fixed,
                      int64_t *positions) {
    const int free_order = slice_order - 1;
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    int64_t done = 0;
    do {
        int64_t joined[POLYAD_MAX_ORDER];
        for (int m = 0; m < order - 1; m++)
            joined[m] = m < free_order ? prefix[m] : fixed[m - free_order];
        pd_multiset_sort(order - 1, joined);
        const int64_t first = free_order > 0 ? prefix[free_order - 1] : 0;
        pd_packing_insertions(packing, order, joined, first, positions + done - first);
        done += packing->dimension - first;
    } while (pd_multiset_next(free_order, packing->dimension, prefix));
}

double pd_multiset_multiplicity(int order, const int64_t *multiset) {
    double orderings = 1;
    double of_repeats = 1;
    for (int m = 1, repeats = 1; m < order; m++) {
        repeats = multiset[m] == multiset[m - 1] ? repeats + 1 : 1;
        orderings *= m + 1;
        of_repeats *= repeats;
    }
    return orderings / of_repeats;
}

void pd_multiplicities(int order, int64_t dimension, double *multiplicities) {
    if (order == 0)
        *multiplicities = 1;
    if (order == 0 || dimension == 0)
        return;
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    do { // along the last index, only the first entry repeats an earlier one
        const int64_t first = order > 1 ? multiset[order - 2] : 0;
        const double distinct = pd_multiset_multiplicity(order - 1, multiset) * order;
        multiset[order - 1] = first;
        *multiplicities++ = pd_multiset_multiplicity(order, multiset);
        for (int64_t i = first + 1; i < dimension; i++)
            *multiplicities++ = distinct;
    } while (pd_multiset_next(order - 1, dimension, multiset));
}

double *pd_root_multiplicities(pd_scope *scope, int order, int64_t dimension) {
    const int64_t size = polyad_symmetric_size(order, dimension);
    double *roots = pd_scope_array(scope, size, sizeof *roots);
    if (!roots)
        return NULL;
    pd_multiplicities(order, dimension, roots);
    for (int64_t e = 0; e < size; e++)
        roots[e] = sqrt(roots[e]);
    return roots;
}

void pd_multiset_sort(int order, int64_t *indices) {
    for (int m = 1; m < order; m++) {
        const int64_t index = indices[m];
        int place = m;
        for (; place > 0 && indices[place - 1] > index; place--)
            indices[place] = indices[place - 1];
        indices[place] = index;
    }
}
