// With Z_k = X_k C^-T, the cross-products are
//
//     Z_k' Z_k = D_k' (B' B) D_k.
//
// Their diagonals give the sizes of the D_k. Their correlations are those of B but for the signs of
// D_k, which are found by turning each slice's to agree with the sum of the others'.
#include "decomp/parafac2/signs.h"

#include "decomp/parafac2/small_products.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    ALIGNMENTS = 2
};

static const double LEAST_EIGENVALUE = 1e-10; // of B' B; a singular B could not leave its span
// Of a term's squares, by which those of one sign outweigh the others in a peak.
static const double LEAST_EXCESS = 0.5;

static pd_scalar phase_of(pd_scalar value) {
    return cabs(value) > DBL_MIN ? value / cabs(value) : 1;
}

// The phases u that roughly maximize the real part of sum_rs conj(sum_rs) u_r gram_rs conj(u_s),
// in correlations. They are those of a leading eigenvector.
static polyad_status align(const polyad_tensor *gram, const polyad_tensor *sum,
                           const polyad_tensor *work, const polyad_tensor *phases) {
    const int64_t rank = gram->extent[0];
    for (int64_t r = 0; r < rank; r++) {
        for (int64_t s = 0; s < rank; s++) {
            const double scale = sqrt(creal(pd_entry(gram, r, r) * pd_entry(gram, s, s))) *
                                 sqrt(creal(pd_entry(sum, r, r) * pd_entry(sum, s, s)));
            pd_set_entry(work, r, s,
                         r != s && scale > DBL_MIN
                             ? pd_entry(gram, r, s) * conj(pd_entry(sum, r, s)) / scale
                             : 0);
        }
    }
    PD_TRY(pd_eigh(work, NULL, phases));
    for (int64_t r = 0; r < rank; r++)
        pd_set_entry(phases, r, 0, conj(phase_of(pd_entry(phases, r, 0))));
    return POLYAD_OK;
}

// B from B' B, which is `sum` over the products of A's sizes.
static polyad_status take_root(const polyad_tensor *sum, const polyad_tensor *sizes,
                               const polyad_tensor *b) {
    const int64_t rank = b->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor products = pd_scope_matrix(&scope, POLYAD_F64, rank, rank);
    const polyad_tensor inner = pd_scope_matrix(&scope, b->type, rank, rank);
    double *values = pd_scope_array(&scope, rank, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(sizes, sizes, &products));
    for (int64_t r = 0; r < rank; r++) // transposed, so that the eigenvectors need no conjugate
        for (int64_t s = 0; s < rank; s++)
            pd_set_entry(&inner, s, r,
                         pd_entry(sum, r, s) / fmax(*pd_at(&products, r, s), DBL_MIN));
    const polyad_tensor vectors = pd_transposed(b);
    PD_TRY(pd_eigh(&inner, values, &vectors));
    for (int64_t r = 0; r < rank; r++)
        values[r] = sqrt(fmax(values[r], LEAST_EIGENVALUE));
    pd_scale_mode(b, 0, values, b);
    return POLYAD_OK;
}

// The Z_k, one below the other, for slices of norm 1.
static polyad_status unmix(const pd_slices *slices, const polyad_tensor *c,
                           const polyad_tensor *z) {
    const polyad_tensor columns = pd_transposed(&slices->rows);
    const polyad_tensor solution = pd_transposed(z);
    PD_TRY(pd_least_squares(c, &columns, &solution));
    pd_scale(1 / slices->norm, z, z);
    return POLYAD_OK;
}

polyad_status pd_complete_from_columns(const pd_slices *core, bool is_positive, pd_terms *terms) {
    const polyad_type type = core->rows.type;
    const int64_t rank = pd_terms_rank(terms);
    const pd_parafac2_factors f = pd_parafac2_factors_of(core, terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor z = pd_scope_matrix(&scope, type, core->rows.extent[0], rank);
    const polyad_tensor sizes = pd_scope_matrix(&scope, POLYAD_F64, core->count, rank);
    const polyad_tensor gram = pd_scope_matrix(&scope, type, rank, rank);
    const polyad_tensor sum = pd_scope_matrix(&scope, type, rank, rank);
    const polyad_tensor earlier = pd_scope_matrix(&scope, type, rank, rank);
    const polyad_tensor work = pd_scope_matrix(&scope, type, rank, rank);
    const polyad_tensor phases = pd_scope_matrix(&scope, type, rank, 1);
    PD_TRY(scope.status);
    PD_TRY(unmix(core, &f.c, &z));
    pd_fill(0, &sum);
    pd_fill(1, &phases);
    for (int pass = 0; pass < (is_positive ? 1 : ALIGNMENTS); pass++) {
        pd_copy(&sum, &earlier);
        pd_fill(0, &sum);
        for (int64_t k = 0; k < core->count; k++) {
            const polyad_tensor own = pd_rows_of(core, &z, k);
            PD_TRY(pd_small_adjoint_matmul(&own, &own, &gram));
            if (!is_positive)
                PD_TRY(align(&gram, pass ? &earlier : &sum, &work, &phases));
            for (int64_t r = 0; r < rank; r++) {
                const pd_scalar u = pd_entry(&phases, r, 0);
                *pd_at(&sizes, k, r) = sqrt(creal(pd_entry(&gram, r, r)));
                pd_set_entry(&f.a, k, r, u * *pd_at(&sizes, k, r));
                for (int64_t s = 0; s < rank; s++)
                    pd_set_entry(&sum, r, s,
                                 pd_entry(&sum, r, s) +
                                     u * pd_entry(&gram, r, s) * conj(pd_entry(&phases, s, 0)));
            }
        }
    }
    PD_TRY(take_root(&sum, &sizes, &f.b));
    for (int64_t r = 0; r < rank; r++)
        terms->weights[r] = core->norm;
    pd_parafac2_normalize(core, terms);
    terms->error = INFINITY;
    return POLYAD_OK;
}

polyad_status pd_flip_signs(const pd_slices *slices, bool insists, pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const pd_parafac2_factors f = pd_parafac2_factors_of(slices, terms);
    const polyad_tensor a = f.a;
    terms->error = slices->outside;
    double mildest = INFINITY;
    int64_t row = 0;
    int64_t column = 0;
    for (int64_t k = 0; k < slices->count; k++) {
        PD_AUTO(pd_scope) scope = {0};
        const polyad_tensor projection =
            pd_scope_matrix(&scope, a.type, slices->first[k + 1] - slices->first[k], rank);
        PD_TRY(scope.status);
        double least = 0;
        PD_TRY(pd_fit_projection(slices, k, &f, &projection, &least));
        for (int64_t r = 0; r < rank; r++) {
            double error = 0;
            pd_set_entry(&a, k, r, -pd_entry(&a, k, r));
            PD_TRY(pd_fit_projection(slices, k, &f, &projection, &error));
            if (error < mildest * least) {
                mildest = error / least;
                row = k;
                column = r;
            }
            if (error < least)
                least = error;
            else
                pd_set_entry(&a, k, r, -pd_entry(&a, k, r));
        }
        terms->error = hypot(terms->error, least);
    }
    if (insists && mildest >= 1) {
        pd_set_entry(&a, row, column, -pd_entry(&a, row, column));
        terms->error = INFINITY;
    }
    return POLYAD_OK;
}

// Sets each slice's sum of z |z| in one column, and says whether those show peaks. By chance, n
// rows of either sign have an excess of about 1.4 / sqrt(n).
static bool has_peaks(const pd_slices *slices, const polyad_tensor *z, int64_t r,
                      const polyad_tensor *excess) {
    double all = 0;
    double needed = 0;
    for (int64_t k = 0; k < slices->count; k++) {
        double sum = 0;
        double squares = 0;
        for (int64_t i = slices->first[k]; i < slices->first[k + 1]; i++) {
            const double value = *pd_at(z, i, r);
            sum += value * fabs(value);
            squares += value * value;
        }
        *pd_at(excess, k, r) = sum;
        all += fabs(sum);
        needed += squares *
                  fmax(LEAST_EXCESS, 3 / sqrt((double)(slices->first[k + 1] - slices->first[k])));
    }
    return all > needed;
}

polyad_status pd_sign_by_peaks(const pd_slices *slices, const pd_terms *terms, bool *has_changed) {
    const int64_t rank = pd_terms_rank(terms);
    const pd_parafac2_factors f = pd_parafac2_factors_of(slices, terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor z = pd_scope_matrix(&scope, POLYAD_F64, slices->rows.extent[0], rank);
    const polyad_tensor signs = pd_scope_matrix(&scope, POLYAD_F64, slices->count, rank);
    PD_TRY(scope.status);
    PD_TRY(unmix(slices, &f.c, &z));
    *has_changed = false;
    for (int64_t r = 0; r < rank; r++)
        if (!has_peaks(slices, &z, r, &signs))
            return POLYAD_OK;
    for (int64_t k = 0; k < slices->count; k++)
        for (int64_t r = 0; r < rank; r++)
            *pd_at(&signs, k, r) = copysign(1, *pd_at(&signs, k, r) * *pd_at(&f.a, k, r));
    // The sign of a whole term or slice is free, so the first of each keeps its own.
    for (int64_t k = 1; k < slices->count; k++) {
        for (int64_t r = 1; r < rank; r++) {
            const double sign = *pd_at(&signs, k, r) * *pd_at(&signs, k, 0) * *pd_at(&signs, 0, r) *
                                *pd_at(&signs, 0, 0);
            *pd_at(&f.a, k, r) *= sign;
            *has_changed |= sign < 0;
        }
    }
    return POLYAD_OK;
}
