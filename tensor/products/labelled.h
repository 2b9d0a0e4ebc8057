// Tensors whose modes carry labels, and their contraction. Arguments are already checked.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/tensor/products.h>

enum {
    PD_LABEL_COUNT = 64,
    PD_RANK_LABEL = POLYAD_MAX_ORDER
};

typedef uint64_t pd_labels; // a set

// A view, whose labels are distinct.
typedef struct {
    polyad_tensor tensor;
    uint8_t label[POLYAD_MAX_ORDER];
} pd_labelled;

static inline pd_labels pd_label_bit(int label) {
    return UINT64_C(1) << label;
}

static inline pd_labels pd_labels_of(const pd_labelled *x) {
    pd_labels set = 0;
    for (int n = 0; n < x->tensor.order; n++)
        set |= pd_label_bit(x->label[n]);
    return set;
}

// Labels each mode with its number.
static inline pd_labelled pd_label_modes(const polyad_tensor *x) {
    return (pd_labelled){.tensor = pd_view(x),
                         .label = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
}

// A factor of a CP model, with its rows labelled by its mode.
static inline pd_labelled pd_label_factor(const polyad_tensor *factor, int mode) {
    return (pd_labelled){.tensor = pd_view(factor), .label = {(uint8_t)mode, PD_RANK_LABEL}};
}

static inline void pd_add_mode(pd_labelled *x, int label, int64_t extent) {
    x->label[x->tensor.order] = (uint8_t)label;
    x->tensor.extent[x->tensor.order++] = extent;
}

// c = the sum of a b over the labels that c lacks. b may be NULL.
polyad_status pd_contract(const pd_labelled *a, const pd_labelled *b, const pd_labelled *c);

// The product of many operands, two at a time, along a path or the cheapest one. It uses up the
// array of operands, and converts those of another type than c.
polyad_status pd_contract_all(int count, pd_labelled *operands, const int *path,
                              const pd_labelled *c);

void pd_choose_path(int count, const pd_labelled *operands, pd_labels kept, int *path);

// The pairs that follow valid steps, as polyad_einsum_steps takes them.
void pd_path_of_steps(int count, const pd_labelled *operands, pd_labels kept, int length,
                      const int *steps, int *path);
