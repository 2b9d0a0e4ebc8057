#include "tensor/products/labelled.h"

#include "tensor/engine/product.h"

#include <string.h>

static void note_strides(const pd_labelled *x, int operand, pd_loop *loops, pd_labels *seen) {
    for (int n = 0; n < x->tensor.order; n++) {
        if (!(*seen & pd_label_bit(x->label[n])))
            loops[x->label[n]] = (pd_loop){.extent = x->tensor.extent[n]};
        *seen |= pd_label_bit(x->label[n]);
        loops[x->label[n]].stride[operand] = x->tensor.stride[n];
    }
}

polyad_status pd_contract(const pd_labelled *a, const pd_labelled *b, const pd_labelled *c) {
    const polyad_type type = c->tensor.type;
    const pd_labels kept = pd_labels_of(c);
    pd_loop loops[PD_LABEL_COUNT];
    pd_labels seen = 0;
    note_strides(a, PD_A, loops, &seen);
    if (b)
        note_strides(b, PD_B, loops, &seen);
    note_strides(c, PD_C, loops, &seen);
    pd_scalar one = 0;
    pd_set(type, &one, 0, 1);
    pd_product product;
    pd_product_start(&product, type, a->tensor.data, b ? b->tensor.data : &one, c->tensor.data);
    for (pd_labels rest = seen; rest; rest &= rest - 1) {
        const int label = __builtin_ctzll(rest);
        pd_product_add(&product, loops[label], !(kept & pd_label_bit(label)));
    }
    if (b || product.group[PD_DEPTH].count > 0)
        return pd_product_run(&product);
    pd_map_run(&(pd_map){.operation = pd_conversion_from(type),
                         .a_type = type,
                         .type = type,
                         .a = product.a,
                         .c = product.c},
               &product.group[PD_ROWS]);
    return POLYAD_OK;
}

// The operands that remain, and the intermediate products among them, which it owns.
typedef struct {
    int count;
    pd_labelled *operands;
} operand_list;

static void operand_list_free(operand_list *list) {
    for (int i = 0; i < list->count; i++)
        polyad_tensor_free(&list->operands[i].tensor);
}

// Adds x's modes with these labels, from its slowest to its fastest.
static void add_modes(const pd_labelled *x, pd_labels wanted, pd_labelled *result) {
    for (wanted &= pd_labels_of(x); wanted;) {
        int slowest = -1;
        for (int n = 0; n < x->tensor.order; n++)
            if (wanted & pd_label_bit(x->label[n]) &&
                (slowest < 0 || pd_abs(x->tensor.stride[n]) > pd_abs(x->tensor.stride[slowest])))
                slowest = n;
        pd_add_mode(result, x->label[slowest], x->tensor.extent[slowest]);
        wanted &= ~pd_label_bit(x->label[slowest]);
    }
}

// A new tensor for the product of a and b (or a alone) that keeps these labels. It follows the
// layout of the largest tensor that it meets, so that both stream in order: `partner`, if that is
// larger than the operands, and otherwise the larger of them.
static polyad_status new_product(const pd_labelled *a, const pd_labelled *b,
                                 const pd_labelled *partner, pd_labels kept, pd_labelled *result) {
    const bool a_is_larger = !b || polyad_tensor_size(&a->tensor) >= polyad_tensor_size(&b->tensor);
    const pd_labelled *large = a_is_larger ? a : b;
    const pd_labelled *small = a_is_larger ? b : a;
    pd_labels added = small ? kept & pd_labels_of(small) & ~pd_labels_of(large) : 0;
    const int order = __builtin_popcountll(added | (kept & pd_labels_of(large)));
    if (order > POLYAD_MAX_ORDER)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "an intermediate product would have order %d, past the limit of %d", order,
                       POLYAD_MAX_ORDER);
    pd_labelled layout = {0};
    add_modes(large, ~(pd_labels)0, &layout);
    const bool keeps_fastest =
        layout.tensor.order > 0 && kept & pd_label_bit(layout.label[layout.tensor.order - 1]);
    *result = (pd_labelled){0};
    if (partner && polyad_tensor_size(&partner->tensor) > polyad_tensor_size(&large->tensor)) {
        add_modes(partner, added | (kept & pd_labels_of(large)), result);
        added &= ~pd_labels_of(result);
    } else if (added && keeps_fastest) {
        add_modes(large, kept & pd_labels_of(small), result);
        add_modes(small, added, result);
        added = 0;
    }
    add_modes(large, kept & ~pd_labels_of(result), result);
    if (small)
        add_modes(small, added, result);
    return pd_tensor_new(a->tensor.type, result->tensor.order, result->tensor.extent,
                         &result->tensor);
}

// The labels of the output and of all operands but two.
static pd_labels labels_elsewhere(const operand_list *list, int first, int second, pd_labels kept) {
    for (int i = 0; i < list->count; i++)
        kept |= i == first || i == second ? 0 : pd_labels_of(&list->operands[i]);
    return kept;
}

// Replaces two operands with their product, at the end of the list; or one with its sum.
static polyad_status reduce(operand_list *list, int first, int second, pd_labels kept) {
    pd_labelled *operands = list->operands;
    const pd_labelled *b = first == second ? NULL : &operands[second];
    const pd_labelled *largest = NULL;
    for (int i = 0; i < list->count; i++)
        if (!largest ||
            polyad_tensor_size(&operands[i].tensor) > polyad_tensor_size(&largest->tensor))
            largest = &operands[i];
    pd_labelled product;
    PD_TRY(new_product(&operands[first], b, largest, labels_elsewhere(list, first, second, kept),
                       &product));
    const polyad_status status = pd_contract(&operands[first], b, &product);
    polyad_tensor_free(&operands[first].tensor);
    polyad_tensor_free(&operands[second].tensor);
    if (!b) { // a single operand keeps its place, which the path counts on
        operands[first] = product;
        return status;
    }
    int count = 0;
    for (int i = 0; i < list->count; i++)
        if (i != first && i != second)
            operands[count++] = operands[i];
    operands[count] = product;
    list->count = count + 1;
    return status;
}

// Replaces a view with a copy of this type, in the same layout.
static polyad_status convert(pd_labelled *x, polyad_type type) {
    pd_labelled copy = {0};
    add_modes(x, ~(pd_labels)0, &copy);
    PD_TRY(pd_tensor_new(type, copy.tensor.order, copy.tensor.extent, &copy.tensor));
    polyad_tensor from = pd_view(&copy.tensor);
    from.type = x->tensor.type;
    from.data = x->tensor.data;
    for (int n = 0; n < from.order; n++)
        for (int m = 0; m < from.order; m++)
            if (x->label[m] == copy.label[n])
                from.stride[n] = x->tensor.stride[m];
    pd_copy(&from, &copy.tensor);
    *x = copy;
    return POLYAD_OK;
}

polyad_status pd_contract_all(int count, pd_labelled *operands, const int *path,
                              const pd_labelled *c) {
    const pd_labels kept = pd_labels_of(c);
    PD_AUTO(operand_list) list = {.count = count, .operands = operands};
    for (int i = 0; i < count; i++)
        if (operands[i].tensor.type != c->tensor.type)
            PD_TRY(convert(&operands[i], c->tensor.type));
    for (int i = 0; count > 1 && i < count; i++) // a label that no one else has is summed first
        if (pd_labels_of(&operands[i]) & ~labels_elsewhere(&list, i, i, kept))
            PD_TRY(reduce(&list, i, i, kept));
    int chosen[2 * POLYAD_MAX_OPERANDS];
    if (!path && count > 2)
        pd_choose_path(count, operands, kept, chosen);
    for (const int *pair = path ? path : chosen; list.count > 2; pair += 2)
        PD_TRY(reduce(&list, pair[0], pair[1], kept));
    return pd_contract(&operands[0], list.count > 1 ? &operands[1] : NULL, c);
}
