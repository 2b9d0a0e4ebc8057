// Element-wise loops and copies. Arguments are already checked, and nothing here can fail.
#pragma once

#include "tensor/engine/nest.h"

typedef struct {
    pd_elementwise operation;
    polyad_type a_type, type; // b and c have `type`
    const void *a, *b;
    void *c;
    pd_scalar alpha, beta;
} pd_map;

// Reorders `nest`. c may be exactly a or b.
void pd_map_run(const pd_map *map, pd_nest *nest);

// The same for tensors of one shape; b may be NULL.
void pd_map_tensors(pd_elementwise operation, pd_scalar alpha, const polyad_tensor *a,
                    pd_scalar beta, const polyad_tensor *b, const polyad_tensor *c);

// Copies and converts between tensors of one shape.
void pd_copy(const polyad_tensor *from, const polyad_tensor *to);
void pd_fill(pd_scalar value, const polyad_tensor *to);

static inline pd_elementwise pd_conversion_from(polyad_type type) {
    return (pd_elementwise)(PD_FROM_F32 + (type - POLYAD_F32));
}

// A copy that changes the order of entries in memory. `nest` is simplified for c.
void pd_rearrange(polyad_type type, const void *a, void *c, const pd_nest *nest);
