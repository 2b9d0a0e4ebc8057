#include "decomp/cp/terms.h"

#include "decomp/canonical.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

int64_t pd_target_rows(const pd_cp_target *target) {
    int64_t rows = 0;
    for (int f = 0; f < target->factors; f++)
        rows += target->extent[f];
    return rows;
}

polyad_tensor pd_factor_of(const pd_cp_target *target, const polyad_tensor *vectors, int factor) {
    int64_t first = 0;
    for (int f = 0; f < factor; f++)
        first += target->extent[f];
    return pd_range(vectors, 0, first, target->extent[factor]);
}

pd_cp_target pd_layout_of(const polyad_tensor *x) {
    pd_cp_target layout = {.type = pd_double_type(x->type), .factors = x->order, .repeats = 1};
    memcpy(layout.extent, x->extent, (size_t)x->order * sizeof *x->extent);
    return layout;
}

pd_terms pd_terms_new(pd_scope *scope, const pd_cp_target *target, int64_t rank) {
    return (pd_terms){.vectors = pd_scope_matrix(scope, target->type, pd_target_rows(target), rank),
                      .weights = pd_scope_zeros(scope, rank, sizeof(double)),
                      .error = INFINITY};
}

void pd_terms_copy(const pd_terms *from, pd_terms *to) {
    pd_copy(&from->vectors, &to->vectors);
    memcpy(to->weights, from->weights, (size_t)pd_terms_rank(to) * sizeof *to->weights);
    to->error = from->error;
}

void pd_terms_normalize_keeping_zeros(const pd_cp_target *target, unsigned factors,
                                      const pd_terms *terms) {
    enum {
        COLUMNS = 256
    };
    double norms[COLUMNS];
    for (int f = 0; f < target->factors; f++) {
        const polyad_tensor factor = pd_factor_of(target, &terms->vectors, f);
        for (int64_t first = 0; first < factor.extent[1]; first += COLUMNS) {
            const polyad_tensor part =
                pd_range(&factor, 1, first, pd_min(COLUMNS, factor.extent[1] - first));
            pd_normalize_columns(&part, norms);
            for (int64_t r = 0; r < part.extent[1]; r++)
                if (!(norms[r] >= DBL_MIN) && !(factors >> f & 1))
                    pd_set_entry(&part, 0, r, 1);
        }
    }
}

void pd_terms_randomize(const pd_cp_target *target, uint64_t seed, int64_t first,
                        const pd_terms *terms) {
    const int64_t count = pd_terms_rank(terms) - first;
    const pd_terms drawn = {.vectors = pd_range(&terms->vectors, 1, first, count)};
    pd_random_normal(seed, &drawn.vectors);
    pd_terms_normalize(target, &drawn);
    memset(terms->weights + first, 0, (size_t)count * sizeof *terms->weights);
}

polyad_status pd_terms_take_strongest(const pd_terms *from, int64_t count, const pd_terms *to) {
    const int64_t rank = pd_terms_rank(from);
    PD_AUTO(pd_scope) scope = {0};
    double *sizes = pd_scope_array(&scope, rank, sizeof *sizes);
    int64_t *order = pd_scope_array(&scope, rank, sizeof *order);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < rank; r++)
        sizes[r] = fabs(from->weights[r]);
    pd_order_falling(rank, sizes, order);
    const polyad_tensor front = pd_range(&to->vectors, 1, 0, count);
    pd_arrange_columns(&from->vectors, order, NULL, &front);
    for (int64_t r = 0; r < count; r++)
        to->weights[r] = from->weights[order[r]];
    return POLYAD_OK;
}

void pd_column_products(const polyad_tensor *a, const polyad_tensor *b, double *products) {
    const int64_t parts = pd_parts(a->type);
    memset(products, 0, (size_t)a->extent[1] * sizeof *products);
    for (int64_t part = 0; part < parts; part++)
        pd_kernels_for(POLYAD_F64)
            ->sum_across_rows(&(pd_strip){.rows = a->extent[0],
                                          .count = a->extent[1],
                                          .a = (const double *)a->data + part,
                                          .b = (const double *)b->data + part,
                                          .c = products,
                                          .row = {a->stride[0] * parts, b->stride[0] * parts},
                                          .step = {parts, parts, 1}});
}
