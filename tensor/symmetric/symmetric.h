// Packed symmetric tensors inside the library.
#pragma once

#include "tensor/symmetric/packing.h"

enum {
    PD_NOT_A_STACK = -1
};

// The number of tensors in a stack, or PD_NOT_A_STACK.
static inline int64_t pd_stack_count(const polyad_symmetric *a) {
    return a->entries.order == 2 ? a->entries.extent[0] : PD_NOT_A_STACK;
}

// The entries as a matrix with a row for each tensor, even if there is one.
static inline polyad_tensor pd_stack_rows(const polyad_symmetric *a) {
    return a->entries.order == 2 ? pd_view(&a->entries) : pd_repeated(&a->entries, 0, 1);
}

// One tensor or a stack; only one tensor.
polyad_status pd_check_stack(const char *name, const polyad_symmetric *a);
polyad_status pd_check_symmetric(const char *name, const polyad_symmetric *a);

// One type, order and dimension.
polyad_status pd_check_alike(const polyad_symmetric *a, const polyad_symmetric *b);

// Rounding in a long sum leaves asymmetries of many epsilons; a real one is far larger.
static inline double pd_asymmetry_allowed(polyad_type type) {
    return pd_is_single(type) ? 1e-4 : 1e-10;
}

// The size, or a failure that names the limit.
polyad_status pd_symmetric_size(int order, int64_t dimension, int64_t *size);

// As pd_output_open and pd_output_close.
polyad_status pd_symmetric_open(const polyad_symmetric *out, polyad_type type, int64_t count,
                                int order, int64_t dimension, polyad_symmetric *result);
polyad_status pd_symmetric_close(polyad_symmetric *result, polyad_symmetric *out);

typedef enum {
    PD_BY_ROOT_MULTIPLICITY,
    PD_BY_MULTIPLICITY
} pd_slice_scaling;

// Fills the rows of `out` with a's distinct slices of this order, from the one numbered `first` on.
polyad_status pd_gather_slices(const polyad_symmetric *a, int order, int64_t first,
                               pd_slice_scaling scaling, const polyad_tensor *out);

// Row r of `out` gets the entries of a contracted in `count` modes with column r of `vectors`.
// For orders from 2 and counts from 1, and nothing empty.
polyad_status pd_contract_many(const polyad_symmetric *a, const polyad_tensor *vectors, int count,
                               const polyad_tensor *out);

// Changes the basis of tensors stored as the columns of `from`. `to` may be `from`.
polyad_status pd_transform_columns(int order, const polyad_tensor *from, const polyad_tensor *u,
                                   const polyad_tensor *to);

// The packed outer powers of each column of `vectors`. table[n] is distinct entries x vectors,
// for n from 0 to `order`.
typedef struct {
    int order;
    pd_packing packing;
    polyad_tensor table[POLYAD_MAX_ORDER + 1];
} pd_powers;

void pd_powers_new(pd_scope *scope, polyad_type type, int order, int64_t dimension, int64_t count,
                   pd_powers *powers);
void pd_powers_fill(const pd_powers *powers, const polyad_tensor *vectors);

// The gradient, for each vector, of the sum of weights[e] table[order][e] over the entries e.
// For double precision, orders from 2 and row-major matrices. It overwrites the tables above 1.
void pd_powers_gradient(const pd_powers *powers, const polyad_tensor *weights,
                        const polyad_tensor *gradient);
