#include "decomp/symmetric_cp/orthogonal.h"

#include "decomp/symmetric_cp/gaps.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <polyad/decomp/diagonalize.h>

#include <math.h>
#include <string.h>

// A real matrix's eigenvectors. A complex one is sum_r w_r a_r a_r^T (Takagi), where the parts of
// a_r form the eigenvectors of [Re A, Im A; Im A, -Re A] for its positive eigenvalues w_r.
static polyad_status factor_matrix(const polyad_symmetric *a, pd_terms *terms) {
    const int64_t n = a->dimension;
    const int64_t size = n * pd_parts(a->entries.type);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor matrix = pd_scope_matrix(&scope, POLYAD_F64, size, size);
    const pd_terms unordered = {.vectors = pd_scope_matrix(&scope, a->entries.type, n, n),
                                .weights = pd_scope_array(&scope, size, sizeof(double))};
    PD_TRY(scope.status);
    for (int64_t i = 0; i < size; i++) {
        for (int64_t j = 0; j < size; j++) {
            const pd_scalar entry =
                pd_get(a->entries.type, a->entries.data, pd_pair_position(n, i % n, j % n));
            *pd_at(&matrix, i, j) = (i < n) != (j < n) ? cimag(entry)
                                    : i < n            ? creal(entry)
                                                       : -creal(entry);
        }
    }
    PD_TRY(pd_eigh(&matrix, unordered.weights, &matrix));
    for (int64_t i = 0; i < n; i++)
        for (int64_t r = 0; r < n; r++)
            pd_set_entry(
                &unordered.vectors, i, r,
                pd_complex(*pd_at(&matrix, i, r), size > n ? *pd_at(&matrix, n + i, r) : 0));
    terms->error = 0;
    return pd_terms_take_strongest(&unordered, n, terms);
}

// De Lathauwer, De Moor and Vandewalle (2000), equation 26: orthogonal terms are the diagonal of
// the rotated tensor.
static polyad_status find_all_terms(pd_scope *scope, const polyad_symmetric *a,
                                    const polyad_symmetric_cp_options *options, pd_cp_fit *fit) {
    const int64_t n = a->dimension;
    *fit = (pd_cp_fit){.terms = {.vectors = pd_scope_matrix(scope, a->entries.type, n, n),
                                 .weights = pd_scope_array(scope, n, sizeof(double))},
                       .restarts = {.starts_at_best = 1},
                       .starts = 1};
    PD_TRY(scope->status);
    if (a->order == 2)
        return factor_matrix(a, &fit->terms);
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(polyad_diagonalize(a,
                              &(polyad_diagonalize_options){.starts = options->starts,
                                                            .seed = options->seed,
                                                            .control = options->control},
                              &diagonal));
    const polyad_tensor vectors = pd_transposed(&diagonal.rotation);
    pd_copy(&vectors, &fit->terms.vectors);
    memcpy(fit->terms.weights, diagonal.diagonals.data, (size_t)n * sizeof(double));
    fit->terms.error = diagonal.relative_error;
    fit->restarts = (pd_restarts){.starts_at_best = diagonal.starts_at_best,
                                  .convergence = diagonal.convergence};
    fit->starts = pd_max(options->starts, diagonal.starts_at_best);
    return POLYAD_OK;
}

// The fewest terms that leave no more than this error, or else all.
static int64_t terms_for_error(const pd_terms *terms, double allowed) {
    int64_t rank = pd_terms_rank(terms);
    for (double error = terms->error;
         rank > 1 && (error = hypot(error, terms->weights[rank - 1])) <= allowed;)
        rank--;
    return rank;
}

static int64_t choose_rank(double exact, double allowed, pd_symmetric_outcome *outcome) {
    const pd_terms *terms = &outcome->fit.terms;
    const int64_t all = pd_terms_rank(terms);
    const int64_t most = outcome->rank ? pd_min(outcome->rank, all) : all;
    if (allowed > 0) {
        outcome->choice = POLYAD_RANK_BY_ERROR;
        outcome->wanted_error = fmax(allowed, exact);
        return pd_min(most, terms_for_error(terms, outcome->wanted_error));
    }
    if (outcome->rank)
        return most;
    outcome->choice = terms->error <= exact ? POLYAD_RANK_EXACT : POLYAD_RANK_BY_GAP;
    if (terms->error <= exact)
        return terms_for_error(terms, exact);
    // What is left off the diagonal stands for the noise after the last term.
    const int64_t gap =
        pd_last_clear_gap((pd_sequence){.values = terms->weights, .count = all}, 1, all);
    const bool keeps_all = fabs(terms->weights[all - 1]) > 2 * terms->error;
    outcome->has_doubtful_rank = !gap && !keeps_all;
    return gap && !keeps_all ? gap : all;
}

polyad_status pd_fit_orthogonal(pd_scope *scope, const polyad_symmetric *a, double exact,
                                const polyad_symmetric_cp_options *options,
                                pd_symmetric_outcome *outcome) {
    pd_terms *terms = &outcome->fit.terms;
    PD_TRY(find_all_terms(scope, a, options, &outcome->fit));
    const polyad_tensor weights = pd_vector_view(POLYAD_F64, terms->weights, a->dimension);
    outcome->spectrum = pd_scope_copy(scope, POLYAD_F64, &weights);
    PD_TRY(scope->status);
    terms->vectors.extent[1] = choose_rank(exact, options->relative_error, outcome);
    for (int64_t r = 0; r < a->dimension; r++) {
        const double kept = r < pd_terms_rank(terms) ? terms->weights[r] / (1 + options->ridge) : 0;
        terms->error = hypot(terms->error, terms->weights[r] - kept);
        terms->weights[r] = kept;
    }
    return POLYAD_OK;
}
