// A dimension tree (Phan, Tichavsky and Cichocki 2013): each half of the modes shares one
// contraction with the other half, so the tensor is read only twice.
#include "decomp/cp/tree.h"

#include "tensor/products/labelled.h"

enum {
    STREAMS = 2 // the values and the weights
};

typedef struct {
    const pd_observed *data;
    const polyad_tensor *factors[STREAMS];
    unsigned skipped;
    pd_mode_visitor *visit;
    void *context;
} tree;

// Contracted with the factors of all modes but those from `first` to `end`.
typedef struct {
    const tree *tree;
    int first, end;
    pd_labelled streams[STREAMS];
} node;

static void node_free(node *at) {
    for (int s = 0; s < STREAMS; s++)
        polyad_tensor_free(&at->streams[s].tensor);
}

static unsigned modes_of(const node *at) {
    unsigned modes = 0;
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        modes |= n >= at->first && n < at->end ? 1U << n : 0;
    return modes;
}

static int balanced_split(const polyad_tensor *x, int first, int end) {
    double sizes[2] = {(double)x->extent[first], 1};
    for (int n = first + 1; n < end; n++)
        sizes[1] *= (double)x->extent[n];
    int split = first + 1;
    for (; split < end - 1 && sizes[0] * (double)x->extent[split] <= sizes[1]; split++) {
        sizes[0] *= (double)x->extent[split];
        sizes[1] /= (double)x->extent[split];
    }
    return split;
}

static polyad_status contract(const node *child, int stream, const pd_labelled *parent,
                              const pd_labelled *out) {
    pd_labelled operands[POLYAD_MAX_ORDER];
    int count = 0;
    operands[count++] = *parent;
    operands[0].tensor.storage = NULL;
    for (int i = 0; i < parent->tensor.order; i++) {
        const int n = parent->label[i];
        if (n != PD_RANK_LABEL && (n < child->first || n >= child->end))
            operands[count++] = pd_label_factor(&child->tree->factors[stream][n], n);
    }
    return pd_contract_all(count, operands, NULL, out);
}

// The slab is cut along a mode that the child keeps.
static polyad_status contract_slab(void *context, const pd_observed_slab *slab) {
    const node *child = context;
    for (int s = 0; s < STREAMS; s++) {
        if (!child->tree->factors[s])
            continue;
        const pd_labelled entries = pd_label_modes(s ? &slab->part.weights : &slab->part.values);
        pd_labelled out = child->streams[s];
        if (slab->cut.thickness < slab->cut.extent)
            out.tensor = pd_range(&out.tensor, slab->cut.mode - child->first, slab->first,
                                  entries.tensor.extent[slab->cut.mode]);
        PD_TRY(contract(child, s, &entries, &out));
    }
    return POLYAD_OK;
}

// Without a parent it is taken from the tensor.
static polyad_status take_node(const node *parent, node *child) {
    const pd_observed *data = child->tree->data;
    const polyad_tensor *x = &data->input.tensor;
    for (int s = 0; s < STREAMS; s++) {
        if (!child->tree->factors[s])
            continue;
        pd_labelled *kept = &child->streams[s];
        for (int n = child->first; n < child->end; n++)
            pd_add_mode(kept, n, x->extent[n]);
        pd_add_mode(kept, PD_RANK_LABEL, child->tree->factors[s][x->order - 1].extent[1]);
        const polyad_tensor shape = kept->tensor;
        PD_TRY(pd_tensor_new(x->type, shape.order, shape.extent, &kept->tensor));
        if (parent)
            PD_TRY(contract(child, s, &parent->streams[s], kept));
    }
    if (parent)
        return POLYAD_OK;
    return data->has_gaps ? pd_each_observed_slab(data, modes_of(child), contract_slab, child)
                          : contract_slab(child, &(pd_observed_slab){.part = {.values = *x}});
}

static polyad_status descend(const tree *whole, const node *parent, int first, int end) {
    const int bounds[] = {first, balanced_split(&whole->data->input.tensor, first, end), end};
    for (int half = 0; half < 2; half++) {
        PD_AUTO(node) child = {.tree = whole, .first = bounds[half], .end = bounds[half + 1]};
        if (!(modes_of(&child) & ~whole->skipped))
            continue;
        PD_TRY(take_node(parent, &child));
        PD_TRY(child.end - child.first > 1
                   ? descend(whole, &child, child.first, child.end)
                   : whole->visit(whole->context, child.first, &child.streams[0].tensor,
                                  &child.streams[1].tensor));
    }
    return POLYAD_OK;
}

polyad_status pd_contract_each_mode(const pd_observed *data, pd_tree_factors factors,
                                    pd_mode_visitor *visit, void *context) {
    const tree whole = {.data = data,
                        .factors = {factors.of_values, factors.of_weights},
                        .skipped = factors.skipped,
                        .visit = visit,
                        .context = context};
    return descend(&whole, NULL, 0, data->input.tensor.order);
}
