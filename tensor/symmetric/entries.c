// Single entries, scalar products and norms.
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>

polyad_status polyad_symmetric_position(const polyad_symmetric *a, const int64_t *index,
                                        int64_t *position) {
    PD_TRY(pd_check_stack("a", a));
    PD_REQUIRE(index || a->order == 0, "index is NULL");
    PD_REQUIRE_POINTER(position);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    for (int m = 0; m < a->order; m++) {
        PD_REQUIRE(index[m] >= 0 && index[m] < a->dimension,
                   "index %" PRId64 " lies outside the dimension %" PRId64, index[m], a->dimension);
        multiset[m] = index[m];
    }
    pd_multiset_sort(a->order, multiset);
    *position = polyad_symmetric_size(a->order, a->dimension) - 1;
    for (int m = 0; m < a->order; m++)
        *position -= polyad_symmetric_size(a->order - m, a->dimension - 1 - multiset[m]);
    return POLYAD_OK;
}

polyad_status polyad_symmetric_get(const polyad_symmetric *a, const int64_t *index,
                                   polyad_scalar *value) {
    int64_t position = 0;
    PD_REQUIRE_POINTER(value);
    PD_TRY(pd_check_symmetric("a", a));
    PD_TRY(polyad_symmetric_position(a, index, &position));
    *value =
        pd_public_scalar(pd_get(a->entries.type, a->entries.data, position * a->entries.stride[0]));
    return POLYAD_OK;
}

// The strips are filled in once, since the runs are many and short.
typedef struct {
    const pd_kernels *kernels;
    const polyad_tensor *a, *b;
    pd_strip weighing, summing;
} run_sums;

static pd_scalar run_dot(run_sums *runs, int64_t first, int64_t count, const void *weights) {
    pd_scalar sum = 0; // a real kernel adds to its real part
    pd_strip *summing = &runs->summing;
    summing->count = runs->weighing.count = count;
    summing->a = runs->weighing.a =
        pd_advance(runs->a->type, runs->a->data, first * runs->a->stride[0]);
    summing->b = pd_advance(runs->b->type, runs->b->data, first * runs->b->stride[0]);
    summing->c = &sum;
    summing->step[PD_A] = weights ? 1 : runs->a->stride[0];
    if (weights) {
        runs->weighing.b = weights;
        runs->kernels->elementwise[PD_MULTIPLY](&runs->weighing);
        summing->a = runs->weighing.c;
    }
    runs->kernels->sum_along_rows(summing);
    summing->c = NULL;
    return sum;
}

// With all but the last two indices fixed, the entries form a triangle. Its first row repeats the
// last fixed index; in the rest an entry counts in proportion to 1, or on the diagonal to 1/2.
static polyad_status full_dot(const polyad_symmetric *a, const polyad_tensor *b, pd_scalar *sum) {
    const polyad_tensor *entries = &a->entries;
    const int fixed = a->order - 2;
    const int64_t n = a->dimension;
    *sum = fixed < 0 ? pd_dot(entries, b) : 0;
    if (fixed < 0 || n == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor weights = pd_scope_vector(&scope, b->type, n * (n + 1) / 2);
    const polyad_tensor spare = pd_scope_vector(&scope, b->type, weights.extent[0]);
    PD_TRY(scope.status);
    pd_fill(1, &weights);
    for (int64_t i = 0; i < n; i++)
        pd_set(b->type, weights.data, pd_pair_position(n, i, i), 0.5);
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    run_sums runs = {.kernels = pd_kernels_for(b->type),
                     .a = entries,
                     .b = b,
                     .weighing = {.rows = 1, .c = spare.data, .step = {entries->stride[0], 1, 1}},
                     .summing = {.rows = 1, .step = {0, b->stride[0]}, .conjugate_b = true}};
    int64_t at = 0;
    do {
        const int64_t first = fixed > 0 ? prefix[fixed - 1] : 0;
        const int64_t row = n - first;
        const int64_t rest = row * (row - 1) / 2;
        double repeats = 0;
        for (int m = 0; m < fixed; m++)
            repeats += prefix[m] == first;
        const pd_scalar corner = pd_get(b->type, entries->data, at * entries->stride[0]) *
                                 conj(pd_get(b->type, b->data, at * b->stride[0]));
        pd_scalar triangle = corner / (repeats + 2);
        if (row > 1)
            triangle += run_dot(&runs, at + 1, row - 1, NULL);
        triangle /= repeats + 1;
        if (rest > 0)
            triangle += run_dot(&runs, at + row, rest,
                                pd_advance(b->type, weights.data, weights.extent[0] - rest));
        *sum += pd_multiset_multiplicity(fixed, prefix) * a->order * (a->order - 1) * triangle;
        at += row + rest;
    } while (pd_multiset_next(fixed, n, prefix));
    return POLYAD_OK;
}

polyad_status polyad_symmetric_dot(const polyad_symmetric *a, const polyad_symmetric *b,
                                   polyad_scalar *value) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_TRY(pd_check_symmetric("b", b));
    PD_TRY(pd_check_alike(a, b));
    PD_REQUIRE_POINTER(value);
    pd_scalar sum = 0;
    PD_TRY(full_dot(a, &b->entries, &sum));
    // An infinite real sum has gone through complex products, which leave NaN beside it.
    *value = pd_public_scalar(pd_is_complex(a->entries.type) ? sum : creal(sum));
    return POLYAD_OK;
}

polyad_status polyad_symmetric_norm(const polyad_symmetric *a, double *norm) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_REQUIRE_POINTER(norm);
    pd_scalar squares = 0;
    PD_TRY(full_dot(a, &a->entries, &squares));
    *norm = sqrt(creal(squares));
    if (*norm > 0x1p-60 && *norm < INFINITY)
        return POLYAD_OK;
    // The squares may have left the range of a number.
    const double size = *norm = pd_norm(&a->entries);
    if (!(size > 0 && size < INFINITY))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_symmetric scaled = {
        .order = a->order,
        .dimension = a->dimension,
        .entries = pd_scope_copy(&scope, pd_double_type(a->entries.type), &a->entries)};
    const double unit = fmax(size, DBL_MIN);
    PD_TRY(scope.status);
    pd_scale(1 / unit, &scaled.entries, &scaled.entries);
    PD_TRY(full_dot(&scaled, &scaled.entries, &squares));
    *norm = unit * sqrt(creal(squares));
    return POLYAD_OK;
}
