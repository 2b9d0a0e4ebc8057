// Solves in the balanced basis, and gives the result in the caller's.
#include "decomp/congruence/congruence.h"

#include "decomp/canonical.h"
#include "decomp/congruence/doubts.h"
#include "decomp/congruence/search.h"
#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

// In double precision and the caller's units.
typedef struct {
    polyad_tensor v, mixing, diagonals;
    polyad_tensor turned; // all V A_k V'
} optimum;

// Scales each row so that its diagonal entries have a mean magnitude of 1. Overwrites w.
static polyad_status read_optimum(const polyad_tensor *matrices, const pd_balanced *stack,
                                  const polyad_tensor *w, const polyad_tensor *inverse,
                                  const optimum *found) {
    const int64_t rank = w->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    double *factors = pd_scope_zeros(&scope, rank, sizeof *factors);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul(w, &stack->forward, &found->v));
    PD_TRY(pd_matmul(&stack->back, inverse, &found->mixing));
    PD_TRY(pd_congruence(matrices, &found->v, stack->spare, &found->turned));
    for (int64_t i = 0; i < rank; i++) {
        for (int64_t k = 0; k < stack->matrices.extent[0]; k++)
            factors[i] +=
                stack->shares[k] * fabs(creal(pd_get(w->type, found->turned.data,
                                                     (stack->kept[k] * rank + i) * rank + i)));
        factors[i] = factors[i] > 0 ? 1 / sqrt(factors[i]) : 1;
    }
    pd_scale_mode(&found->v, 0, factors, &found->v);
    for (int64_t i = 0; i < rank; i++)
        for (int64_t j = 0; j < rank; j++)
            pd_set_entry(w, i, j, factors[i] * factors[j]);
    const polyad_tensor products = pd_repeated(w, 0, matrices->extent[0]);
    pd_map_tensors(PD_MULTIPLY, 0, &found->turned, 0, &products, &found->turned);
    for (int64_t i = 0; i < rank; i++) {
        factors[i] = 1 / factors[i];
        for (int64_t k = 0; k < matrices->extent[0]; k++)
            *pd_at(&found->diagonals, k, i) =
                creal(pd_get(w->type, found->turned.data, (k * rank + i) * rank + i));
    }
    pd_scale_mode(&found->mixing, 1, factors, &found->mixing);
    return POLYAD_OK;
}

// Each matrix's figures.
typedef struct {
    const optimum *found;
    bool is_definite;
    polyad_tensor negated_adjoint; // of the mixing matrix
    polyad_tensor residuals;       // one matrix for each piece
    double *norms, *errors, *turned_norms, *off_norms, *pham;
} figures;

// log det diag C - log det C, for a C of either sign.
static double pham_criterion(const polyad_tensor *c, const double *diagonal, void *spare) {
    const int64_t rank = c->extent[0];
    const polyad_tensor work = polyad_matrix_view(c->type, spare, rank, rank);
    pd_scale(copysign(1, diagonal[0]), c, &work);
    if (!pd_cholesky(&work))
        return INFINITY;
    double sum = 0;
    for (int64_t i = 0; i < rank; i++)
        sum += log(fabs(diagonal[i]) / pd_squared_magnitude(pd_entry(&work, i, i)));
    return fmax(sum, 0);
}

static polyad_status measure_block(const void *context, const pd_block *block) {
    const figures *f = context;
    const polyad_tensor *mixing = &f->found->mixing;
    const int64_t n = mixing->extent[0];
    const polyad_tensor terms =
        polyad_matrix_view(mixing->type, block->spare, n, mixing->extent[1]);
    const polyad_tensor residual = pd_range(&f->residuals, 0, block->piece * n, n);
    for (int64_t k = block->first; k < block->first + block->matrices.extent[0]; k++) {
        const polyad_tensor a = pd_select(&block->matrices, 0, k - block->first);
        const polyad_tensor c = pd_select(&f->found->turned, 0, k);
        const polyad_tensor diagonal = pd_diagonal(&c);
        const double *d = pd_at(&f->found->diagonals, k, 0);
        f->pham[k] = f->is_definite ? pham_criterion(&c, d, block->spare) : 0;
        const double on = pd_norm(&diagonal);
        pd_fill(0, &diagonal);
        f->off_norms[k] = pd_norm(&c);
        f->turned_norms[k] = hypot(on, f->off_norms[k]);
        pd_copy(&a, &residual);
        f->norms[k] = pd_norm(&residual);
        pd_scale_mode(mixing, 1, d, &terms);
        PD_TRY(pd_matmul_with(PD_ACCUMULATE, &terms, &f->negated_adjoint, &residual));
        f->errors[k] = pd_norm(&residual);
    }
    return POLYAD_OK;
}

static double weighted_norm(const pd_balanced *stack, const double *norms) {
    double norm = 0;
    for (int64_t k = 0; k < stack->matrices.extent[0]; k++)
        norm = hypot(norm, sqrt(stack->shares[k]) * norms[stack->kept[k]]);
    return norm;
}

// Leaves zeros on the turned matrices' diagonals.
static polyad_status measure(const polyad_tensor *matrices, const pd_balanced *stack,
                             const optimum *found, polyad_diagonalization *result) {
    const int64_t count = matrices->extent[0];
    const int64_t n = matrices->extent[1];
    const int pieces = pd_block_pieces(matrices);
    const polyad_tensor transposed = pd_transposed(&found->mixing);
    PD_AUTO(pd_scope) scope = {0};
    const figures f = {.found = found,
                       .is_definite = stack->is_definite,
                       .negated_adjoint = pd_scope_copy(&scope, matrices->type, &transposed),
                       .residuals = pd_scope_matrix(&scope, matrices->type, pieces * n, n),
                       .norms = pd_scope_array(&scope, count, sizeof(double)),
                       .errors = pd_scope_array(&scope, count, sizeof(double)),
                       .turned_norms = pd_scope_array(&scope, count, sizeof(double)),
                       .off_norms = pd_scope_array(&scope, count, sizeof(double)),
                       .pham = pd_scope_array(&scope, count, sizeof(double))};
    PD_TRY(scope.status);
    pd_scale(-1, &f.negated_adjoint, &f.negated_adjoint);
    if (pd_is_complex(matrices->type))
        pd_map_tensors(PD_CONJUGATE, 0, &f.negated_adjoint, 0, NULL, &f.negated_adjoint);
    PD_TRY(pd_run_blocks(matrices, pieces, stack->spare, measure_block, &f));
    if (stack->is_definite) { // the engine's value lacks a constant
        result->criterion = 0;
        for (int64_t k = 0; k < stack->matrices.extent[0]; k++)
            result->criterion += stack->shares[k] * f.pham[stack->kept[k]];
    }
    result->off_diagonal =
        pow(weighted_norm(stack, f.off_norms) / weighted_norm(stack, f.turned_norms), 2);
    result->relative_error = weighted_norm(stack, f.errors) / weighted_norm(stack, f.norms);
    return POLYAD_OK;
}

// By falling norm of the mixing vectors, which is that of the terms. `order` gets the permutation.
static polyad_status arrange(const optimum *found, polyad_type type, int64_t *order,
                             polyad_diagonalization *result) {
    const int64_t rank = found->v.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    double *strengths = pd_scope_array(&scope, rank, sizeof *strengths);
    pd_scalar *phases = pd_scope_array(&scope, rank, sizeof *phases);
    PD_TRY(scope.status);
    PD_TRY(pd_tensor_new(type, 2, found->v.extent, &result->rotation));
    PD_TRY(pd_tensor_new(type, 2, found->mixing.extent, &result->mixing));
    PD_TRY(pd_tensor_new(type, 2, found->diagonals.extent, &result->diagonals));
    for (int64_t i = 0; i < rank; i++) {
        const polyad_tensor column = pd_select(&found->mixing, 1, i);
        strengths[i] = pd_norm(&column);
    }
    pd_order_falling(rank, strengths, order);
    for (int64_t i = 0; i < rank; i++) {
        const polyad_tensor row = pd_select(&found->v, 0, order[i]);
        phases[i] = pd_canonical_phase(&row);
    }
    const polyad_tensor vectors = pd_transposed(&found->v);
    const polyad_tensor arranged = pd_transposed(&result->rotation);
    pd_arrange_columns(&vectors, order, phases, &arranged);
    for (int64_t i = 0; i < rank; i++)
        phases[i] = conj(phases[i]);
    pd_arrange_columns(&found->mixing, order, phases, &result->mixing);
    pd_arrange_columns(&found->diagonals, order, NULL, &result->diagonals);
    return POLYAD_OK;
}

polyad_status pd_diagonalize_by_congruence(const polyad_tensor *matrices,
                                           const polyad_diagonalize_options *options,
                                           polyad_diagonalization *result) {
    const polyad_type type = pd_double_type(matrices->type);
    const int64_t count = matrices->extent[0];
    const int64_t n = matrices->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor wide = type == matrices->type ? pd_contiguous(&scope, matrices)
                                                      : pd_scope_copy(&scope, type, matrices);
    PD_TRY(scope.status);
    pd_balanced stack;
    PD_TRY(pd_balance_stack(&scope, &wide, matrices->type, options->weights, &stack));
    const int64_t rank = stack.forward.extent[0];
    const polyad_tensor w = pd_scope_matrix(&scope, type, rank, rank);
    const polyad_tensor inverse = pd_scope_matrix(&scope, type, rank, rank);
    // The turned matrices take the place of the balanced ones, whose work is done by then.
    const optimum best = {.v = pd_scope_matrix(&scope, type, rank, n),
                          .mixing = pd_scope_matrix(&scope, type, n, rank),
                          .diagonals = pd_scope_matrix(&scope, POLYAD_F64, count, rank),
                          .turned = pd_stack_at(type, stack.matrices.data, count, rank, rank)};
    int64_t *order = pd_scope_array(&scope, rank, sizeof *order);
    PD_TRY(scope.status);
    PD_AUTO(polyad_diagonalization) found = {.order = 2, .is_definite = stack.is_definite};
    PD_TRY(pd_congruence_search(&stack, options, &w, &inverse, &found));
    PD_TRY(read_optimum(&wide, &stack, &w, &inverse, &best));
    PD_TRY(measure(&wide, &stack, &best, &found));
    PD_TRY(arrange(&best, matrices->type, order, &found));
    PD_TRY(pd_note_convergence(&found.notes, &found.convergence));
    PD_TRY(pd_note_congruence_doubts(&(pd_congruence_fit){.stack = &stack,
                                                          .diagonals = best.diagonals,
                                                          .off_diagonals = best.turned,
                                                          .order = order,
                                                          .given = matrices->type},
                                     options->numbering.first_index, &found.notes));
    PD_HAND_OVER(found, result);
    return POLYAD_OK;
}
