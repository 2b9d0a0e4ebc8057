// Describing, checking and comparing shapes.
#pragma once

#include "tensor/base/integers.h"
#include "tensor/base/status.h"
#include "tensor/base/types.h"

// Sizes and spans stay below this, so that no offset in bytes can overflow.
#define PD_MOST_ENTRIES 0x1p56

// A shape as text, such as "3 x 4".
typedef struct {
    char text[POLYAD_MAX_ORDER * 24];
} pd_shape_text;

pd_shape_text pd_describe_shape(int order, const int64_t *extent);

#define PD_SHAPE(x) (pd_describe_shape((x)->order, (x)->extent).text)

// Type, order and extents.
static inline polyad_status pd_check_shape(const char *name, const polyad_tensor *x) {
    PD_REQUIRE(x, "%s is NULL", name);
    PD_REQUIRE(pd_is_type(x->type), "%s has no valid element type (%d)", name, (int)x->type);
    PD_REQUIRE(x->order >= 0 && x->order <= POLYAD_MAX_ORDER, "%s has order %d, outside 0 to %d",
               name, x->order, POLYAD_MAX_ORDER);
    double size = 1;
    for (int n = 0; n < x->order; n++) {
        PD_REQUIRE(x->extent[n] >= 0, "%s has the negative extent %" PRId64 " in mode %d", name,
                   x->extent[n], n);
        size *= (double)pd_max(x->extent[n], 1);
    }
    if (size > PD_MOST_ENTRIES)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "%s is %s, past the limit of 2^56 entries", name,
                       PD_SHAPE(x));
    return POLYAD_OK;
}

// Whether two views show the same memory at every index.
bool pd_same_entries(const polyad_tensor *x, const polyad_tensor *y);
