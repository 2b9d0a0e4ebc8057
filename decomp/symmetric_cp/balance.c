#include "decomp/symmetric_cp/balance.h"

#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_ROUNDS = 16 // some tensors, such as x^2 y, have no balanced form
};

// Of the strongest direction to the weakest.
static const double UNBALANCED = 3, BALANCED = 1.5;

bool pd_is_unbalanced(const pd_symmetric_problem *problem) {
    return !problem->is_balanced &&
           problem->strengths[0] >
               UNBALANCED * problem->strengths[problem->core.tensor.dimension - 1];
}

// With U and s from the HOEVD, each mode of A is multiplied by D^-1 U' and `back` by U D, where
// D = diag(sqrt(J) s)^(1/N). That is the identity once all s are equal and the norm is 1.
static polyad_status scale_directions(const polyad_symmetric *a, double ratio,
                                      const polyad_tensor *back, const polyad_tensor *forth,
                                      bool *is_done) {
    const int64_t n = a->dimension;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    pd_core core;
    PD_TRY(pd_core_of(&scope, a, &core));
    PD_TRY(pd_leading_subspace(&core.fibres, 1, (pd_truncation){0}, &vectors, &values));
    const double *s = values.data;
    *is_done = s[0] <= ratio * s[n - 1];
    if (*is_done)
        return POLYAD_OK;
    const polyad_tensor before = pd_scope_copy(&scope, back->type, back);
    const polyad_tensor basis = pd_scope_matrix(&scope, back->type, n, n);
    double *scales = pd_scope_array(&scope, n, sizeof *scales);
    PD_TRY(scope.status);
    for (int64_t i = 0; i < n; i++)
        scales[i] = pow(sqrt((double)n) * fmax(s[i], DBL_EPSILON * s[0]), 1.0 / a->order);
    pd_scale_mode(&vectors, 1, scales, &basis);
    PD_TRY(pd_matmul(&before, &basis, back));
    for (int64_t i = 0; i < n; i++)
        scales[i] = 1 / scales[i];
    pd_scale_mode(&vectors, 1, scales, &basis);
    if (forth) {
        pd_copy(forth, &before);
        PD_TRY(pd_matmul(&before, &basis, forth));
    }
    PD_TRY(pd_core_within(&scope, a, &basis, &core));
    pd_copy(&core.tensor.entries, &a->entries);
    return POLYAD_OK;
}

polyad_status pd_balance(const polyad_symmetric *a, double ratio, const polyad_tensor *back,
                         const polyad_tensor *forth) {
    pd_set_identity(back);
    if (forth)
        pd_set_identity(forth);
    bool is_done = false;
    for (int round = 0; round < MOST_ROUNDS && !is_done; round++)
        PD_TRY(scale_directions(a, ratio, back, forth, &is_done));
    return POLYAD_OK;
}

polyad_status pd_need_balanced(pd_symmetric_problem *problem) {
    if (problem->balanced)
        return POLYAD_OK;
    polyad_symmetric a = problem->core.tensor;
    a.entries = pd_scope_copy(problem->scope, a.entries.type, &problem->core.tensor.entries);
    problem->from_balanced =
        pd_scope_matrix(problem->scope, a.entries.type, a.dimension, a.dimension);
    problem->balanced = pd_scope_array(problem->scope, 1, sizeof *problem->balanced);
    PD_TRY(problem->scope->status);
    PD_TRY(pd_balance(&a, BALANCED, &problem->from_balanced, NULL));
    // Its errors are not the caller's, so it reports no progress.
    *problem->balanced = (pd_symmetric_problem){.scope = problem->scope,
                                                .options = problem->options,
                                                .monitor = problem->monitor,
                                                .is_balanced = true};
    problem->balanced->monitor.control.progress = NULL;
    return pd_symmetric_problem_start(problem->balanced, &a, DBL_EPSILON);
}

polyad_status pd_unbalance(const pd_symmetric_problem *problem, const pd_terms *balanced,
                           pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor whole = pd_scope_copy(&scope, terms->vectors.type, &terms->vectors);
    PD_TRY(scope.status);
    PD_TRY(pd_core_expand(&problem->balanced->core, &balanced->vectors, &whole));
    PD_TRY(pd_matmul(&problem->from_balanced, &whole, &terms->vectors));
    pd_normalize_columns(&terms->vectors, terms->weights);
    for (int64_t r = 0; r < rank; r++)
        terms->weights[r] =
            balanced->weights[r] * pow(terms->weights[r], problem->core.tensor.order);
    terms->error = balanced->error;
    return POLYAD_OK;
}
