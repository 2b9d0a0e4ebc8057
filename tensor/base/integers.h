// Small integer helpers.
#pragma once

#include <stdint.h>

static inline int64_t pd_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t pd_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t pd_abs(int64_t a) {
    return a < 0 ? -a : a;
}

static inline int64_t pd_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t pd_round_up(int64_t a, int64_t multiple) {
    return pd_divide_up(a, multiple) * multiple;
}

// Where piece `index` starts when `total` items are cut into `pieces` nearly equal pieces.
static inline int64_t pd_piece_start(int64_t total, int64_t pieces, int64_t index) {
    return total / pieces * index + pd_min(index, total % pieces);
}

// The size of equal blocks that cover `total` items, at most about `limit` each.
static inline int64_t pd_even_block(int64_t total, int64_t limit, int64_t multiple) {
    return total <= limit ? total
                          : pd_round_up(pd_divide_up(total, pd_divide_up(total, limit)), multiple);
}
