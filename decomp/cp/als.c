// Alternating least squares (Harshman 1970; Carroll and Chang 1970): each factor in turn becomes
//
//     A_n = M_n (the entrywise product of A_m' A_m over m != n)^+,
//
// with M_n the tensor contracted with all other factors, as shared by a dimension tree (Phan,
// Tichavsky and Cichocki 2013).
#include "decomp/cp/als.h"

#include "decomp/cp/model.h"
#include "decomp/input.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

typedef struct {
    const pd_cp_problem *problem;
    int64_t rank;
    pd_factors trial, conjugates;
    polyad_tensor grams;   // of each factor, in double precision
    polyad_tensor normal;  // the product of all but one of them
    polyad_tensor inverse; // of that
    polyad_tensor wide[2]; // room for the tallest factor in double precision
    double *norms;
    double explained;       // the squared norm of the model, after the latest update
    polyad_tensor expanded; // room for the model's tensor, once that is needed
} solver;

pd_factors pd_factors_new(pd_scope *scope, const polyad_tensor *x, int64_t rank) {
    int64_t rows = 0;
    for (int n = 0; n < x->order; n++)
        rows += x->extent[n];
    pd_factors factors = {.entries = pd_scope_matrix(scope, x->type, rows, rank)};
    for (int n = x->order - 1; n >= 0; n--)
        factors.of_mode[n] = pd_range(&factors.entries, 0, rows -= x->extent[n], x->extent[n]);
    return factors;
}

static polyad_status note_factor(const solver *s, int mode) {
    const polyad_tensor *factor = &s->trial.of_mode[mode];
    const polyad_tensor wide = pd_range(&s->wide[0], 0, 0, factor->extent[0]);
    const polyad_tensor transposed = pd_transposed(&wide);
    const polyad_tensor gram = pd_select(&s->grams, 0, mode);
    const polyad_tensor *conjugate = &s->conjugates.of_mode[mode];
    pd_copy(factor, &wide);
    if (mode == s->problem->x.order - 1) // or weak terms would vanish from the normal equations
        pd_normalize_columns(&wide, s->norms);
    pd_copy(&wide, conjugate);
    pd_map_tensors(PD_CONJUGATE, 0, conjugate, 0, NULL, conjugate);
    return pd_matmul_with(PD_CONJUGATE_B, &transposed, &wide, &gram);
}

// Solves for one factor, given the tensor contracted with all the others.
static polyad_status update_factor(solver *s, int mode, const polyad_tensor *contracted) {
    const int order = s->problem->x.order;
    const polyad_tensor right = pd_range(&s->wide[0], 0, 0, contracted->extent[0]);
    const polyad_tensor solution = pd_range(&s->wide[1], 0, 0, contracted->extent[0]);
    pd_fill(1, &s->normal);
    for (int n = 0; n < order; n++) {
        const polyad_tensor gram = pd_select(&s->grams, 0, n);
        if (n != mode)
            pd_map_tensors(PD_MULTIPLY, 0, &s->normal, 0, &gram, &s->normal);
    }
    pd_copy(contracted, &right);
    PD_TRY(pd_invert_positive(&s->normal, pd_epsilon(contracted->type), &s->inverse));
    PD_TRY(pd_matmul(&right, &s->inverse, &solution));
    if (mode < order - 1)
        pd_normalize_columns(&solution, s->norms);
    else
        s->explained = creal(pd_dot(&right, &solution));
    pd_copy(&solution, &s->trial.of_mode[mode]);
    return note_factor(s, mode);
}

static int balanced_split(const polyad_tensor *x, int first, int end) {
    double sizes[2] = {(double)x->extent[first], 1};
    for (int n = first + 1; n < end; n++)
        sizes[1] *= (double)x->extent[n];
    int split = first + 1;
    for (; split < end - 1 && sizes[0] * (double)x->extent[split] <= sizes[1]; split++) {
        sizes[0] *= (double)x->extent[split];
        sizes[1] /= (double)x->extent[split];
    }
    return split;
}

// Updates the modes from `first` to `end`, given the tensor contracted with all other factors.
// Each half of them shares one contraction with the other half, so a sweep reads x only twice.
static polyad_status update_modes(solver *s, const pd_labelled *partial, int first, int end) {
    if (end - first == 1)
        return update_factor(s, first, &partial->tensor);
    const polyad_tensor *x = &s->problem->x;
    const int bounds[] = {first, balanced_split(x, first, end), end};
    for (int half = 0; half < 2; half++) {
        pd_labelled operands[POLYAD_MAX_ORDER];
        pd_labelled kept = {0};
        int count = 0;
        operands[count++] = *partial;
        for (int n = first; n < end; n++) {
            if (n >= bounds[half] && n < bounds[half + 1])
                pd_add_mode(&kept, n, x->extent[n]);
            else
                operands[count++] = pd_label_factor(&s->conjugates.of_mode[n], n);
        }
        pd_add_mode(&kept, PD_RANK_LABEL, s->rank);
        PD_AUTO(polyad_tensor) contracted = {0};
        PD_TRY(pd_tensor_new(x->type, kept.tensor.order, kept.tensor.extent, &contracted));
        kept.tensor = pd_view(&contracted);
        PD_TRY(pd_contract_all(count, operands, NULL, &kept));
        PD_TRY(update_modes(s, &kept, bounds[half], bounds[half + 1]));
    }
    return POLYAD_OK;
}

// Copies the missing entries from one row-major tensor to another.
static void copy_missing(const bool *missing, const polyad_tensor *from, const polyad_tensor *to) {
    const int64_t size = polyad_tensor_size(to);
    for (int64_t i = 0; i < size; i++)
        if (missing[i])
            pd_set(to->type, to->data, i, pd_get(from->type, from->data, i));
}

static polyad_status expand(solver *s, const pd_factors *factors) {
    const polyad_tensor *x = &s->problem->x;
    if (!s->expanded.data)
        PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &s->expanded));
    return pd_cp_expand(NULL, factors->of_mode, &s->expanded);
}

// The relative error over the observed entries, formed one by one.
static polyad_status exact_error(solver *s, const pd_factors *factors, double *error) {
    const pd_cp_problem *problem = s->problem;
    PD_TRY(expand(s, factors));
    if (problem->missing)
        copy_missing(problem->missing, &problem->x, &s->expanded);
    pd_map_tensors(PD_COMBINE, 1, &s->expanded, -1, &problem->x, &s->expanded);
    *error = pd_norm(&s->expanded) / problem->norm;
    return POLYAD_OK;
}

// Missing entries first take the model's values, so that the sweep cannot raise the error on the
// others.
static polyad_status sweep(solver *s, double *error) {
    const pd_cp_problem *problem = s->problem;
    const pd_labelled whole = pd_label_modes(&problem->x);
    double norm = problem->norm;
    if (problem->missing) {
        PD_TRY(expand(s, &s->trial));
        copy_missing(problem->missing, &s->expanded, &problem->x);
        norm = pd_norm(&problem->x);
    }
    for (int n = 1; n < problem->x.order; n++)
        PD_TRY(note_factor(s, n));
    PD_TRY(update_modes(s, &whole, 0, problem->x.order));
    *error = pd_error_from_squares(problem->x.type, norm * norm - s->explained, norm) * norm /
             problem->norm;
    return *error < 0 ? exact_error(s, &s->trial, error) : POLYAD_OK;
}

static void solver_free(solver *s) {
    polyad_tensor_free(&s->expanded);
}

// Nesterov's extrapolation between sweeps, begun afresh whenever it raises the error.
static polyad_status iterate(solver *s, pd_monitor *monitor, const pd_factors *best,
                             const polyad_tensor *previous, double *error) {
    const double rounding = 8 * pd_epsilon(previous->type);

    int64_t streak = 0;
    double fall = *error > rounding;
    pd_copy(&best->entries, previous);
    while (pd_monitor_continue(monitor, fall)) {
        const double momentum = streak > 1 ? (double)(streak - 1) / (double)(streak + 2) : 0;
        pd_map_tensors(PD_COMBINE, 1 + momentum, &best->entries, -momentum, previous,
                       &s->trial.entries);
        double trial_error = 0;
        PD_TRY(sweep(s, &trial_error));
        const double gain = 1 - trial_error / *error;
        // Only a plain sweep can show that nothing more is to be gained.
        fall = trial_error <= rounding ? 0
               : momentum == 0         ? fmax(gain, 0)
                                       : fmax(fabs(gain), 2 * monitor->control.tolerance);
        streak = gain > monitor->control.tolerance ? streak + 1 : 0;
        if (gain > 0) {
            pd_copy(&best->entries, previous);
            pd_copy(&s->trial.entries, &best->entries);
            *error = trial_error;
        }
    }
    return s->problem->missing || isinf(*error) ? exact_error(s, best, error) : POLYAD_OK;
}

polyad_status pd_als(const pd_cp_problem *problem, pd_monitor *monitor, const pd_factors *factors,
                     double *error) {
    const polyad_tensor *x = &problem->x;
    const polyad_type wide = pd_double_type(x->type);
    const int64_t rank = factors->entries.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(solver) s = {.problem = problem,
                         .rank = rank,
                         .trial = pd_factors_new(&scope, x, rank),
                         .conjugates = pd_factors_new(&scope, x, rank)};
    const polyad_tensor previous = pd_factors_new(&scope, x, rank).entries;
    s.grams = polyad_tensor_view(wide, pd_scope_matrix(&scope, wide, x->order * rank, rank).data, 3,
                                 (int64_t[]){x->order, rank, rank}, NULL);
    s.normal = pd_scope_matrix(&scope, wide, rank, rank);
    s.inverse = pd_scope_matrix(&scope, wide, rank, rank);
    for (int i = 0; i < 2; i++)
        s.wide[i] = pd_scope_matrix(&scope, wide, previous.extent[0], rank);
    s.norms = pd_scope_array(&scope, rank, sizeof *s.norms);
    PD_TRY(scope.status);
    return iterate(&s, monitor, factors, &previous, error);
}
