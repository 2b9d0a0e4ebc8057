// Alternating least squares (Harshman 1970; Carroll and Chang 1970): each factor in turn becomes
//
//     A_n = M_n (the entrywise product of A_m' A_m over m != n, plus the ridge)^+,
//
// with M_n the tensor contracted with all other factors, whose columns have unit length. Where
// entries are missing, each row has a matrix of its own. Constraints change only how the
// equations are solved.
#include "decomp/cp/sweep.h"

#include "decomp/cp/residual.h"
#include "decomp/cp/rows.h"
#include "decomp/cp/tree.h"
#include "decomp/cp/unimodal.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static bool goes_by_rows(const pd_sweeper *s) {
    return s->data->has_gaps && !s->ignores_gaps;
}

polyad_status pd_sweeper_start(pd_scope *scope, int64_t rank, pd_sweeper *sweeper) {
    const polyad_tensor *x = &sweeper->data->input.tensor;
    const polyad_type wide = pd_double_type(x->type);
    int64_t longest = 0;
    sweeper->layout = pd_layout_of(x);
    for (int n = 0; n < x->order; n++) {
        longest = pd_max(longest, x->extent[n]);
        if (x->type != POLYAD_F64)
            sweeper->conjugates[n] = pd_scope_matrix(scope, x->type, x->extent[n], rank);
        if (goes_by_rows(sweeper))
            sweeper->pairs[n] =
                pd_scope_matrix(scope, x->type, x->extent[n], rank * (rank + 1) / 2);
        else
            sweeper->grams[n] = pd_scope_matrix(scope, wide, rank, rank);
    }
    sweeper->normal = pd_scope_matrix(scope, wide, rank, rank);
    sweeper->triangle = pd_scope_matrix(scope, wide, 1, rank * (rank + 1) / 2);
    sweeper->solution = pd_scope_matrix(scope, wide, longest, rank);
    return scope->status;
}

static polyad_status note_factor(pd_sweeper *s, int mode) {
    const polyad_tensor factor = pd_factor_of(&s->layout, &s->terms->vectors, mode);
    polyad_tensor *conjugate = &s->conjugates[mode];
    if (s->data->input.tensor.type == POLYAD_F64)
        *conjugate = factor;
    else
        pd_copy(&factor, conjugate);
    if (pd_is_complex(factor.type))
        pd_map_tensors(PD_CONJUGATE, 0, conjugate, 0, NULL, conjugate);
    if (goes_by_rows(s)) {
        pd_pair_columns(&factor, &s->pairs[mode]);
        return POLYAD_OK;
    }
    const polyad_tensor transposed = pd_transposed(&factor);
    return pd_matmul_with(PD_CONJUGATE_B, &transposed, &factor, &s->grams[mode]);
}

static bool is_last(const pd_sweeper *s, int mode) {
    return (pd_modes_below(s->layout.factors) & ~s->constraints.fixed) >> mode == 1;
}

static polyad_status solve_by_rows(pd_sweeper *s, int mode, const pd_row_equations *rows) {
    const polyad_tensor factor = pd_factor_of(&s->layout, &s->terms->vectors, mode);
    if (pd_has_mode(s->constraints.unimodal, mode)) {
        pd_scale_mode(&factor, 1, s->terms->weights, rows->solution);
        return pd_improve_unimodal(rows, &s->explained);
    }
    pd_row_equations equations = *rows;
    equations.likely = pd_has_mode(s->constraints.nonnegative, mode) ? &factor : NULL;
    return pd_solve_rows(&equations, &s->explained);
}

static polyad_status solve_together(pd_sweeper *s, int mode, const polyad_tensor *contracted,
                                    const polyad_tensor *solution) {
    const int64_t rank = s->normal.extent[0];
    const bool is_constrained = pd_has_mode(s->constraints.nonnegative, mode);
    pd_fill(1, &s->normal);
    for (int n = 0; n < s->layout.factors; n++)
        if (n != mode)
            pd_map_tensors(PD_MULTIPLY, 0, &s->normal, 0, &s->grams[n], &s->normal);
    for (int64_t r = 0, at = 0; r < rank; r++) {
        pd_set_entry(&s->normal, r, r, pd_entry(&s->normal, r, r) + s->ridge);
        for (int64_t c = 0; is_constrained && c <= r; c++)
            *pd_at(&s->triangle, 0, at++) = *pd_at(&s->normal, r, c);
    }
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor right = contracted->type == solution->type
                                    ? pd_view(contracted)
                                    : pd_scope_copy(&scope, solution->type, contracted);
    PD_TRY(scope.status);
    PD_TRY(pd_invert_positive(&s->normal, pd_epsilon(contracted->type), &s->normal));
    PD_TRY(pd_matmul(&right, &s->normal, solution));
    if (is_constrained) {
        polyad_tensor shared = s->triangle;
        shared.stride[0] = 0;
        PD_TRY(solve_by_rows(s, mode,
                             &(pd_row_equations){.matrices = &shared,
                                                 .right = &right,
                                                 .solution = solution,
                                                 .is_solved_freely = true}));
    }
    if (is_last(s, mode) && !pd_has_mode(s->constraints.unimodal, mode))
        s->explained = creal(pd_dot(&right, solution));
    return POLYAD_OK;
}

// A term whose weight falls to 0 keeps its vector, so that it can come back.
static void take_solution(const polyad_tensor *solution, const polyad_tensor *factor,
                          double *weights) {
    pd_normalize_columns(solution, weights);
    for (int64_t r = 0; r < factor->extent[1]; r++) {
        if (weights[r] >= DBL_MIN)
            continue;
        const polyad_tensor from = pd_select(factor, 1, r);
        const polyad_tensor to = pd_select(solution, 1, r);
        pd_copy(&from, &to);
    }
    pd_copy(solution, factor);
}

static polyad_status update_factor(void *context, int mode, const polyad_tensor *values,
                                   const polyad_tensor *weights) {
    pd_sweeper *s = context;
    const polyad_tensor factor = pd_factor_of(&s->layout, &s->terms->vectors, mode);
    const polyad_tensor solution = pd_range(&s->solution, 0, 0, factor.extent[0]);
    const pd_row_equations rows = {
        .matrices = weights, .right = values, .ridge = s->ridge, .solution = &solution};
    PD_TRY(goes_by_rows(s) ? solve_by_rows(s, mode, &rows)
                           : solve_together(s, mode, values, &solution));
    take_solution(&solution, &factor, s->terms->weights);
    return is_last(s, mode) ? POLYAD_OK : note_factor(s, mode);
}

polyad_status pd_sweep(pd_sweeper *sweeper, pd_terms *terms) {
    sweeper->terms = terms;
    terms->error = INFINITY;
    PD_TRY(pd_make_feasible(&sweeper->layout, sweeper->constraints, terms));

    for (int n = !pd_has_mode(sweeper->constraints.fixed, 0); n < sweeper->layout.factors; n++)
        PD_TRY(note_factor(sweeper, n));
    const pd_tree_factors factors = {.of_values = sweeper->conjugates,
                                     .of_weights = goes_by_rows(sweeper) ? sweeper->pairs : NULL,
                                     .skipped = sweeper->constraints.fixed};
    return pd_contract_each_mode(sweeper->data, factors, update_factor, sweeper);
}

polyad_status pd_sweep_error(const pd_sweeper *sweeper) {
    const pd_dense_input *input = &sweeper->data->input;
    pd_terms *terms = sweeper->terms;
    const double penalty =
        sweeper->ridge * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights);
    terms->error = input->norm *
                   pd_error_from_squares(input->tensor.type,
                                         input->norm * input->norm - sweeper->explained - penalty,
                                         input->norm);
    return terms->error < 0 ? pd_measure_terms(sweeper->data, terms) : POLYAD_OK;
}

double pd_sweep_cycles(const pd_observed *data, int64_t rank) {
    const polyad_tensor *x = &data->input.tensor;
    const double parts = (double)pd_parts(x->type);
    const double columns = (double)(data->has_gaps ? rank * (rank + 3) / 2 : rank);
    double rows = 0;
    for (int n = 0; n < x->order; n++)
        rows += (double)x->extent[n];
    return 1e4 * x->order + parts * parts *
                                ((double)polyad_tensor_size(x) * (2 + columns / 6) +
                                 rows * columns * (10 + (double)rank));
}
