// Packed outer powers of many vectors at once. The entries of a power whose first index is i are
// v[i] times the tail of the power below.
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <string.h>

void pd_powers_new(pd_scope *scope, polyad_type type, int order, int64_t dimension, int64_t count,
                   pd_powers *powers) {
    powers->order = order;
    powers->packing = pd_packing_new(scope, order, dimension);
    for (int n = 0; n <= order; n++)
        powers->table[n] = pd_scope_matrix(scope, type, polyad_symmetric_size(n, dimension), count);
}

static void *row_of(const polyad_tensor *table, int64_t row) {
    return pd_advance(table->type, table->data, row * table->extent[1]);
}

void pd_powers_fill(const pd_powers *powers, const polyad_tensor *vectors) {
    const pd_packing *packing = &powers->packing;
    const polyad_tensor *table = powers->table;
    const int64_t count = table->extent[1];
    const pd_kernels *kernels = pd_kernels_for(table->type);
    pd_fill(1, &table[0]);
    if (powers->order > 0)
        pd_copy(vectors, &table[1]);
    for (int n = 2; n <= powers->order; n++) {
        for (int64_t i = 0; i < packing->dimension; i++) {
            const int64_t tail = pd_packing_tail(packing, n - 1, i);
            pd_strip strip = count == 1 ? (pd_strip){.rows = 1, .count = tail, .step = {1, 0, 1}}
                                        : (pd_strip){.rows = tail,
                                                     .count = count,
                                                     .row = {count, 0, count},
                                                     .step = {1, 1, 1}};
            strip.a = row_of(&table[n - 1], pd_packing_start(packing, n - 1, i));
            strip.b = row_of(&table[1], i);
            strip.c = row_of(&table[n], pd_packing_start(packing, n, i));
            kernels->elementwise[PD_MULTIPLY](&strip);
        }
    }
}

// Runs pd_powers_fill backwards: each table in turn is replaced by the derivative by its entries.
void pd_powers_gradient(const pd_powers *powers, const polyad_tensor *weights,
                        const polyad_tensor *gradient) {
    const pd_packing *packing = &powers->packing;
    const polyad_tensor *table = powers->table;
    const int64_t count = table->extent[1];
    const pd_kernels *kernels = pd_kernels_for(table->type);
    pd_fill(0, gradient);
    for (int n = powers->order; n >= 2; n--) {
        const polyad_tensor *upper = n == powers->order ? weights : &table[n];
        pd_strip strip = {.count = count, .row = {count, count, count}, .step = {1, 1, 1}};
        for (int64_t i = 0; i < packing->dimension; i++) {
            strip.rows = pd_packing_tail(packing, n - 1, i);
            strip.a = row_of(upper, pd_packing_start(packing, n, i));
            strip.b = row_of(&table[n - 1], pd_packing_start(packing, n - 1, i));
            strip.c = row_of(gradient, i);
            kernels->sum_across_rows(&strip);
        }
        const polyad_tensor *lower = n == 2 ? gradient : &table[n - 1];
        if (n > 2)
            pd_fill(0, lower);
        strip.row[PD_B] = 0;
        for (int64_t i = 0; i < packing->dimension; i++) {
            strip.rows = pd_packing_tail(packing, n - 1, i);
            strip.a = row_of(upper, pd_packing_start(packing, n, i));
            strip.b = row_of(&table[1], i);
            strip.c = row_of(lower, pd_packing_start(packing, n - 1, i));
            kernels->elementwise[PD_MULTIPLY_ADD](&strip);
        }
    }
}

static polyad_status sum_powers(const polyad_tensor *weights, const polyad_tensor *vectors,
                                const polyad_symmetric *out) {
    enum {
        TOGETHER = 64
    };
    const polyad_type type = vectors->type;
    const int64_t dimension = vectors->extent[0];
    const int64_t width = pd_even_block(vectors->extent[1], TOGETHER, 1);
    PD_AUTO(pd_scope) scope = {0};
    pd_powers powers = {0};
    pd_powers_new(&scope, type, out->order - 1, dimension, width, &powers);
    const pd_packing packing = pd_packing_new(&scope, out->order, dimension);
    const polyad_tensor some = pd_scope_matrix(&scope, type, dimension, width);
    PD_TRY(scope.status);
    const polyad_tensor entries = pd_repeated(&out->entries, 1, 1);
    pd_fill(0, &entries);
    for (int64_t first = 0; first < vectors->extent[1]; first += width) {
        const polyad_tensor from =
            pd_range(vectors, 1, first, pd_min(width, vectors->extent[1] - first));
        const polyad_tensor used = pd_range(&some, 1, 0, from.extent[1]);
        pd_fill(0, &some);
        pd_copy(&from, &used);
        pd_powers_fill(&powers, &some);
        if (weights)
            pd_map_tensors(PD_MULTIPLY, 0, &from, 0,
                           &(polyad_tensor){
                               .data = pd_advance(type, weights->data, first * weights->stride[0]),
                               .stride = {0, weights->stride[0]}},
                           &used);
        for (int64_t i = 0; i < dimension; i++) {
            const int64_t length = pd_packing_tail(&packing, powers.order, i);
            const polyad_tensor tail =
                pd_range(&powers.table[powers.order], 0,
                         pd_packing_start(&packing, powers.order, i), length);
            const polyad_tensor row = pd_range(&some, 0, i, 1);
            const polyad_tensor factors = pd_transposed(&row);
            const polyad_tensor block =
                pd_range(&entries, 0, pd_packing_start(&packing, out->order, i), length);
            PD_TRY(pd_matmul_with(PD_ACCUMULATE, &tail, &factors, &block));
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_symmetric_from_powers(const polyad_tensor *weights,
                                           const polyad_tensor *vectors, int order,
                                           polyad_symmetric *out) {
    PD_TRY(pd_check_order("vectors", vectors, 2));
    PD_REQUIRE(order >= 1, "the order of a power is at least 1, not %d", order);
    if (weights)
        PD_TRY(pd_check_like("weights", weights, vectors->type, 1, &vectors->extent[1]));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(
        pd_symmetric_open(out, vectors->type, PD_NOT_A_STACK, order, vectors->extent[0], &result));
    PD_TRY(pd_check_apart(&result.entries, "vectors", vectors));
    if (weights)
        PD_TRY(pd_check_apart(&result.entries, "weights", weights));
    PD_TRY(sum_powers(weights, vectors, &result));
    return pd_symmetric_close(&result, out);
}
