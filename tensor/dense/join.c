// Several tensors as one.
#include "tensor/dense/check.h"

#include <stdio.h>

// A part as it lies in the whole. To stack is to concatenate along a new mode of extent 1.
static polyad_tensor part_of(const polyad_tensor *x, int mode, bool is_new) {
    return is_new ? pd_repeated(x, mode, 1) : pd_view(x);
}

// Like the first part, but in the mode along which they are joined, if they have it.
static polyad_status check_part(const char *name, const polyad_tensor *x,
                                const polyad_tensor *first, int mode, bool is_new) {
    polyad_tensor like = *first;
    if (!is_new && x->order == first->order)
        like.extent[mode] = x->extent[mode];
    return pd_check_like(name, x, like.type, like.order, like.extent);
}

static polyad_status check_parts(int count, const polyad_tensor *parts, int mode, bool is_new) {
    PD_REQUIRE(count >= 1, "at least one tensor is needed, not %d", count);
    PD_REQUIRE_POINTER(parts);
    PD_TRY(pd_check_tensor("parts[0]", parts));
    PD_REQUIRE(parts->order + is_new <= POLYAD_MAX_ORDER,
               "the stack would have order %d, past the limit of %d", parts->order + 1,
               POLYAD_MAX_ORDER);
    PD_TRY(pd_check_mode(&(polyad_tensor){.order = parts->order + is_new}, mode));
    for (int i = 1; i < count; i++) {
        if (check_part("", &parts[i], parts, mode, is_new) == POLYAD_OK)
            continue;
        char name[24]; // formatted only now, since that takes longer than a small copy
        snprintf(name, sizeof name, "parts[%d]", i);
        return check_part(name, &parts[i], parts, mode, is_new);
    }
    return POLYAD_OK;
}

static polyad_status join(int count, const polyad_tensor *parts, int mode, bool is_new,
                          polyad_tensor *out) {
    PD_TRY(check_parts(count, parts, mode, is_new));
    polyad_tensor whole = part_of(parts, mode, is_new);
    for (int i = 1; i < count && (double)whole.extent[mode] < 2 * PD_MOST_ENTRIES; i++)
        whole.extent[mode] += is_new ? 1 : parts[i].extent[mode];
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, whole.type, whole.order, whole.extent, &result));
    for (int i = 0; i < count; i++)
        PD_TRY(pd_check_apart(&result, "a part", &parts[i]));
    for (int64_t i = 0, first = 0; i < count; i++) {
        const polyad_tensor part = part_of(&parts[i], mode, is_new);
        const polyad_tensor place = pd_range(&result, mode, first, part.extent[mode]);
        pd_copy(&part, &place);
        first += part.extent[mode];
    }
    return pd_output_close(&result, out);
}

polyad_status polyad_concatenate(int count, const polyad_tensor *parts, int mode,
                                 polyad_tensor *out) {
    return join(count, parts, mode, false, out);
}

polyad_status polyad_stack(int count, const polyad_tensor *parts, int mode, polyad_tensor *out) {
    return join(count, parts, mode, true, out);
}
