#include "decomp/tucker/subspace.h"

#include "decomp/canonical.h"
#include "tensor/linalg/gram.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/products/products.h"

#include <math.h>

enum {
    SLAB_ENTRIES = 1 << 20
};

// In double precision, with room for all that could be kept.
typedef struct {
    const polyad_tensor *x;
    int mode;
    pd_truncation truncation;
    polyad_tensor vectors;
    double *values;
    int64_t rank;
} search;

// `uncertainty` is how wrong each squared value may be.
static void truncate_values(search *found, double uncertainty) {
    found->rank = found->vectors.extent[1];
    double loss = 0;
    while (found->truncation.allowed_loss > 0 && found->rank > 1 &&
           (loss += pow(found->values[found->rank - 1], 2) + uncertainty) <=
               found->truncation.allowed_loss)
        found->rank--;
    if (found->truncation.rank > 0)
        found->rank = pd_min(found->rank, found->truncation.rank);
}

// Adds the Gram matrix of whitener x in double precision, a slab at a time.
static polyad_status add_gram(const polyad_tensor *x, int mode, const polyad_tensor *whitener,
                              const polyad_tensor *gram) {
    int cut = mode;
    for (int n = 0; n < x->order; n++)
        cut = n != mode && x->extent[n] > 1 &&
                      (cut == mode || pd_abs(x->stride[n]) > pd_abs(x->stride[cut]))
                  ? n
                  : cut;
    if (cut != mode && polyad_tensor_size(x) > pd_max(SLAB_ENTRIES, 2 * polyad_tensor_size(gram))) {
        const polyad_tensor first = pd_range(x, cut, 0, x->extent[cut] / 2);
        const polyad_tensor second =
            pd_range(x, cut, first.extent[cut], x->extent[cut] - first.extent[cut]);
        PD_TRY(add_gram(&first, mode, whitener, gram));
        return add_gram(&second, mode, whitener, gram);
    }
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) whitened = {0};
    const polyad_tensor slab = x->type == gram->type ? *x : pd_scope_copy(&scope, gram->type, x);
    const polyad_tensor part =
        pd_scope_matrix(&scope, gram->type, gram->extent[0], gram->extent[0]);
    PD_TRY(scope.status);
    if (whitener)
        PD_TRY(polyad_mode_product(&slab, whitener, mode, POLYAD_PLAIN, &whitened));
    PD_TRY(pd_mode_gram(whitener ? &whitened : &slab, mode, &part));
    pd_map_tensors(PD_COMBINE, 1, gram, 1, &part, gram);
    return POLYAD_OK;
}

static polyad_status measure_gram(const void *context, const polyad_tensor *whitener,
                                  const polyad_tensor *gram) {
    const search *found = context;
    pd_fill(0, gram);
    return add_gram(found->x, found->mode, whitener, gram);
}

// The fast route. It says whether the Gram matrix was accurate enough for what is kept.
static polyad_status from_gram(const polyad_tensor *gram, search *found, bool *is_accurate) {
    const bool is_single = pd_is_single(gram->type);
    if (found->truncation.rank > 0 && found->truncation.allowed_loss == 0)
        found->vectors.extent[1] = pd_min(found->vectors.extent[1], found->truncation.rank);
    PD_TRY(pd_eigh(gram, found->values, &found->vectors));
    const double largest = found->values[0];
    for (int64_t i = 0; i < found->vectors.extent[1]; i++)
        found->values[i] = sqrt(fmax(found->values[i], 0));
    const double uncertainty = 4 * pd_epsilon(gram->type) * largest;
    truncate_values(found, uncertainty);
    *is_accurate =
        pow(found->values[found->rank - 1], 2) * (is_single ? 1e2 : PD_WIDEST_GRAM_SPREAD) >=
        largest;
    return POLYAD_OK;
}

static polyad_status search_wide(search *found) {
    const polyad_tensor *x = found->x;
    const int64_t n = x->extent[found->mode];
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor gram = pd_scope_matrix(&scope, x->type, n, n);
    const polyad_tensor root = pd_scope_matrix(&scope, found->vectors.type, n, n);
    PD_TRY(scope.status);
    bool is_accurate = false;
    PD_TRY(pd_mode_gram(x, found->mode, &gram));
    PD_TRY(from_gram(&gram, found, &is_accurate));
    if (is_accurate)
        return POLYAD_OK;
    if (pd_is_single(x->type)) { // a Gram matrix in double resolves all that single precision holds
        PD_TRY(measure_gram(found, NULL, &root));
        return from_gram(&root, found, &is_accurate);
    }
    found->vectors.extent[1] = n;
    PD_TRY(pd_gram_root(&gram, measure_gram, found, &root));
    PD_TRY(pd_svd(&root, &found->vectors, found->values, NULL));
    truncate_values(found, 0);
    return POLYAD_OK;
}

// The short side's singular vectors give the long ones, unless dividing by the values would cost
// their orthogonality.
static polyad_status search_tall(search *found) {
    PD_AUTO(polyad_tensor) unfolded = {0};
    PD_TRY(polyad_unfold(found->x, 1, &found->mode, POLYAD_ROW_MAJOR, &unfolded));
    const int64_t n = unfolded.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor matrix = pd_is_single(unfolded.type)
                                     ? pd_scope_copy(&scope, found->vectors.type, &unfolded)
                                     : pd_view(&unfolded);
    const polyad_tensor gram = pd_scope_matrix(&scope, matrix.type, n, n);
    search other = {.x = &matrix,
                    .mode = 1,
                    .truncation = found->truncation,
                    .vectors = pd_scope_matrix(&scope, matrix.type, n, n),
                    .values = found->values};
    PD_TRY(scope.status);
    bool is_accurate = false;
    PD_TRY(pd_mode_gram(&matrix, 1, &gram));
    PD_TRY(from_gram(&gram, &other, &is_accurate));
    if (!(found->values[other.rank - 1] * 100 > found->values[0])) {
        PD_TRY(pd_svd(&matrix, &found->vectors, found->values, NULL));
        truncate_values(found, 0);
        return POLYAD_OK;
    }
    found->vectors.extent[1] = other.vectors.extent[1] = found->rank = other.rank;
    PD_TRY(pd_matmul_with(PD_CONJUGATE_B, &matrix, &other.vectors, &found->vectors));
    pd_normalize_columns(&found->vectors, found->values);
    return POLYAD_OK;
}

polyad_status pd_leading_subspace(const polyad_tensor *x, int mode, pd_truncation truncation,
                                  polyad_tensor *vectors, polyad_tensor *values) {
    const int64_t rows = x->extent[mode];
    const int64_t most = pd_min(rows, polyad_tensor_size(x) / rows);
    PD_AUTO(pd_scope) scope = {0};
    search found = {.x = x,
                    .mode = mode,
                    .truncation = truncation,
                    .vectors = pd_scope_matrix(&scope, pd_double_type(x->type), rows, most),
                    .values = pd_scope_array(&scope, most, sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(most == rows ? search_wide(&found) : search_tall(&found));
    found.vectors.extent[1] = found.rank;
    const polyad_tensor kept = pd_vector_view(POLYAD_F64, found.values, found.rank);
    polyad_tensor_free(vectors);
    polyad_tensor_free(values);
    PD_TRY(polyad_convert(&found.vectors, x->type, vectors));
    pd_fix_phases(vectors);
    return polyad_copy(&kept, values);
}
