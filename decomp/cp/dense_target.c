#include "decomp/cp/dense_target.h"

#include "decomp/cp/model.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

// Contracts x with each column of all factors but those of two modes, which may be the same.
static polyad_status contract_others(const pd_cp_target *target, const polyad_tensor *x,
                                     const polyad_tensor *vectors, int first, int second,
                                     const polyad_tensor *out) {
    pd_labelled operands[POLYAD_MAX_ORDER] = {pd_label_modes(x)};
    pd_labelled kept = {0};
    int count = 1;
    for (int n = 0; n < x->order; n++) {
        const polyad_tensor factor = pd_factor_of(target, vectors, n);
        if (n != first && n != second)
            operands[count++] = pd_label_factor(&factor, n);
    }
    pd_add_mode(&kept, first, x->extent[first]);
    if (second != first)
        pd_add_mode(&kept, second, x->extent[second]);
    pd_add_mode(&kept, PD_RANK_LABEL, vectors->extent[1]);
    kept.tensor = pd_view(out);
    return pd_contract_all(count, operands, NULL, &kept);
}

static polyad_status contract_each(const pd_cp_target *target, const polyad_tensor *x,
                                   const polyad_tensor *vectors, const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor conjugates = pd_scope_copy(&scope, target->type, vectors);
    PD_TRY(scope.status);
    pd_map_tensors(PD_CONJUGATE, 0, &conjugates, 0, NULL, &conjugates);
    for (int n = 0; n < x->order; n++) {
        const polyad_tensor place = pd_factor_of(target, out, n);
        PD_TRY(contract_others(target, x, &conjugates, n, n, &place));
    }
    return POLYAD_OK;
}

static polyad_status contract(const pd_cp_target *target, const polyad_tensor *vectors,
                              const polyad_tensor *out) {
    return contract_each(target, target->context, vectors, out);
}

static polyad_status contract_residual(const pd_cp_target *target, pd_terms *terms,
                                       const polyad_tensor *out) {
    const polyad_tensor *x = target->context;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) residual = {0};
    const polyad_tensor scaled = pd_scope_copy(&scope, target->type, &terms->vectors);
    PD_TRY(scope.status);
    PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &residual));
    polyad_tensor factors[POLYAD_MAX_ORDER];
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        factors[n] = n < x->order ? pd_factor_of(target, &scaled, n) : (polyad_tensor){0};
    pd_scale_mode(factors, 1, terms->weights, factors);
    PD_TRY(pd_cp_expand(NULL, factors, &residual));
    pd_map_tensors(PD_COMBINE, 1, x, -1, &residual, &residual);
    terms->error = pd_norm(&residual);
    return contract_each(target, &residual, &terms->vectors, out);
}

pd_cp_target pd_dense_target(const polyad_tensor *x) {
    pd_cp_target target = {
        .type = x->type,
        .factors = x->order,
        .repeats = 1,
        .norm = pd_norm(x),
        .cycles = x->order * (2e3 + (double)(polyad_tensor_size(x) * pd_parts(x->type)) / 4),
        .contract = contract,
        .contract_residual = contract_residual,
        .context = x};
    for (int n = 0; n < x->order; n++)
        target.extent[n] = x->extent[n];
    return target;
}

static int longest_mode_but(const pd_cp_target *target, int other) {
    int longest = other == 0;
    for (int n = 0; n < target->factors; n++)
        if (n != other && target->extent[n] > target->extent[longest])
            longest = n;
    return longest;
}

bool pd_has_pencil(const pd_cp_target *target, int64_t rank) {
    return target->extent[longest_mode_but(target, longest_mode_but(target, -1))] >= rank;
}

// After Leurgans, Ross and Abel (1993). Two random combinations of the slices are S_i = A D_i B^T,
// so the eigenvectors of S_1^+ S_2 are the columns of B^-T. Contracted with one of them, the tensor
// is a single term, whose vectors power steps find.
polyad_status pd_dense_pencil(const pd_cp_target *target, uint64_t seed, const pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const int a = longest_mode_but(target, -1);
    const int b = longest_mode_but(target, a);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor pair = pd_scope_matrix(&scope, target->type, pd_target_rows(target), 2);
    const polyad_tensor slices = polyad_tensor_view(
        target->type,
        pd_scope_matrix(&scope, target->type, target->extent[a] * target->extent[b], 2).data, 3,
        (int64_t[]){target->extent[a], target->extent[b], 2}, NULL);
    const polyad_tensor duals = pd_scope_matrix(&scope, target->type, rank, rank);
    const polyad_tensor identity = pd_scope_matrix(&scope, target->type, rank, rank);
    const polyad_tensor images =
        pd_scope_matrix(&scope, target->type, pd_target_rows(target), rank);
    PD_TRY(scope.status);
    pd_random_normal(seed, &pair);
    PD_TRY(contract_others(target, target->context, &pair, a, b, &slices));
    const polyad_tensor leading = pd_range(&slices, 1, 0, rank);
    const polyad_tensor s[] = {pd_select(&leading, 2, 0), pd_select(&leading, 2, 1)};
    PD_TRY(pd_least_squares(&s[0], &s[1], &duals));
    PD_TRY(pd_eigenvectors(&duals, &duals));
    const polyad_tensor factor = pd_factor_of(target, &terms->vectors, b);
    const polyad_tensor top = pd_range(&factor, 0, 0, rank);
    pd_terms_randomize(target, pd_random_stream(seed, 0), 0, terms);
    for (int step = 0; step < 3; step++) {
        pd_fill(0, &factor);
        pd_map_tensors(PD_CONJUGATE, 0, &duals, 0, NULL, &top);
        PD_TRY(contract(target, &terms->vectors, &images));
        pd_copy(&images, &terms->vectors);
        pd_terms_normalize(target, terms);
    }
    const polyad_tensor transposed = pd_transposed(&duals);
    pd_set_identity(&identity);
    pd_fill(0, &factor);
    PD_TRY(pd_least_squares(&transposed, &identity, &top));
    pd_terms_normalize(target, terms);
    return POLYAD_OK;
}
