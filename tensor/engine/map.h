// Element-wise loops and copies. Arguments are already checked, and only a visitor can fail.
#pragma once

#include "tensor/base/status.h"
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

// Cuts a nest into strips as for a map, and visits each once, on any thread. Reorders `nest`.
typedef polyad_status pd_strip_visitor(void *context, pd_loop inner, pd_loop second,
                                       const int64_t *offset);
polyad_status pd_visit_strips(pd_nest *nest, double cycles_per_entry, pd_strip_visitor *visit,
                              void *context);

static inline pd_strip pd_map_strip(const pd_map *map, pd_loop inner, pd_loop second,
                                    const int64_t *offset) {
    return (pd_strip){
        .rows = second.extent,
        .count = inner.extent,
        .a = pd_advance(map->a_type, map->a, offset[PD_A]),
        .b = map->b ? pd_advance(map->type, map->b, offset[PD_B]) : NULL,
        .c = pd_advance(map->type, map->c, offset[PD_C]),
        .row = {second.stride[PD_A], second.stride[PD_B], second.stride[PD_C]},
        .step = {inner.stride[PD_A], inner.stride[PD_B], inner.stride[PD_C]},
        .alpha = map->alpha,
        .beta = map->beta,
    };
}

// Copies and converts between tensors of one shape.
void pd_copy(const polyad_tensor *from, const polyad_tensor *to);
void pd_fill(pd_scalar value, const polyad_tensor *to);

static inline pd_elementwise pd_conversion_from(polyad_type type) {
    return (pd_elementwise)(PD_FROM_F32 + (type - POLYAD_F32));
}

// A copy that changes the order of entries in memory. `nest` is simplified for c.
void pd_rearrange(polyad_type type, const void *a, void *c, const pd_nest *nest);

enum {
    PD_STREAMED_BYTES = 16 << 20 // larger outputs would only flush the caches
};
