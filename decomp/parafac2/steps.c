// Levenberg and Marquardt's method, with the projections eliminated. Slice k leaves
//
//     E = S_k - P_k B D_k C^T W_k'.
//
// Turning the slice adds Omega S_k for a skew Omega, and the best P_k takes that part of any
// change. What a step must fit is the rest: (s_i E_ij + s_j conj(E_ji)) / hypot(s_i, s_j), for
// i <= j. Row k of A meets only slice k, so it is eliminated too, and the equations that are solved
// hold only B and C. A step is divided by its term's weight, as in cp/normal_equations.h.
#include "decomp/parafac2/steps.h"

#include "decomp/parafac2/small_products.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_TRIAL = 200,
    PACE_STEPS = 10 // over which a trial's pace is judged
};

static const double FIRST_DAMPING = 1e-2, LEAST_DAMPING = 1e-13, MOST_DAMPING = 1e8;

// Unknowns and equations are real: a complex entry counts twice.
typedef struct {
    const pd_slice_core *core;
    bool is_nonnegative;
    int64_t rank, parts, pairs;
    int64_t shared, own;    // the unknowns of B and C, and those of a row of A
    polyad_tensor jacobian; // of one slice, transposed: the shared unknowns, E, and its own
    polyad_tensor normal;   // the products of the shared rows and E, summed over the slices
    polyad_tensor coupling; // those of each slice's own rows with all of its rows
    polyad_tensor solved, reduced, block;
    polyad_tensor left, axes, right; // P_k B, conj(W_k) and conj(W_k) C
    double *shares;                  // of E_ij and of E_ji, for each pair
    double *split;                   // the real and imaginary parts of two vectors
    double *damping, *step;
} equations;

static equations new_equations(pd_scope *scope, const pd_slice_core *core, bool is_nonnegative) {
    const polyad_type type = core->basis.type;
    const int64_t rank = core->basis.extent[1];
    const int64_t parts = pd_parts(type);
    const int64_t pairs = rank * (rank + 1) / 2;
    const int64_t own = parts * rank;
    const int64_t shared = 2 * rank * own;
    const int64_t all_own = core->slices.count * own;
    return (equations){.core = core,
                       .is_nonnegative = is_nonnegative,
                       .rank = rank,
                       .parts = parts,
                       .pairs = pairs,
                       .shared = shared,
                       .own = own,
                       .jacobian =
                           pd_scope_matrix(scope, POLYAD_F64, shared + 1 + own, parts * pairs),
                       .normal = pd_scope_matrix(scope, POLYAD_F64, shared + 1, shared + 1),
                       .coupling = pd_scope_matrix(scope, POLYAD_F64, all_own, shared + 1 + own),
                       .solved = pd_scope_matrix(scope, POLYAD_F64, all_own, shared + 1),
                       .reduced = pd_scope_matrix(scope, POLYAD_F64, shared, shared),
                       .block = pd_scope_matrix(scope, POLYAD_F64, own, own),
                       .left = pd_scope_matrix(scope, type, rank, rank),
                       .right = pd_scope_matrix(scope, type, rank, rank),
                       .axes = pd_scope_matrix(scope, type, rank, rank),
                       .shares = pd_scope_array(scope, 2 * pairs, sizeof(double)),
                       .split = pd_scope_array(scope, 4 * rank, sizeof(double)),
                       .damping = pd_scope_array(scope, rank, sizeof(double)),
                       .step = pd_scope_array(scope, all_own + shared, sizeof(double))};
}

static void set_shares(const equations *e, const double *s) {
    double *share = e->shares;
    for (int64_t i = 0; i < e->rank; i++) {
        for (int64_t j = i; j < e->rank; j++) {
            const double ratio = s[i] > 0 ? s[j] / s[i] : 1; // the values fall
            *share++ = i == j ? 0.5 : 1 / sqrt(1 + ratio * ratio);
            *share = ratio * share[-1];
            share++;
        }
    }
}

// Adds what is left of the real x y^T, where E_ij and E_ji count with these signs.
static void add_pairs(const equations *e, const double *x, const double *y, double sign,
                      double mirror_sign, double *restrict out) {
    const double *share = e->shares;
    for (int64_t i = 0; i < e->rank; i++) {
        const double xi = sign * x[i];
        const double yi = mirror_sign * y[i];
        for (int64_t j = i; j < e->rank; j++, share += 2)
            *out++ += share[0] * xi * y[j] + share[1] * yi * x[j];
    }
}

// Adds what is left of `factor` times column p of x times column q of y to a row of the Jacobian.
static void add_outer(const equations *e, pd_scalar factor, const polyad_tensor *x, int64_t p,
                      const polyad_tensor *y, int64_t q, int64_t row) {
    double *xr = e->split, *yr = xr + e->rank, *xi = yr + e->rank, *yi = xi + e->rank;
    double *out = pd_at(&e->jacobian, row, 0);
    if (e->parts == 1) {
        for (int64_t i = 0; i < e->rank; i++) {
            xr[i] = *pd_at(x, i, p);
            yr[i] = *pd_at(y, i, q);
        }
        add_pairs(e, xr, yr, creal(factor), creal(factor), out);
        return;
    }
    for (int64_t i = 0; i < e->rank; i++) {
        const pd_scalar first = factor * pd_entry(x, i, p);
        const pd_scalar second = pd_entry(y, i, q);
        xr[i] = creal(first);
        xi[i] = cimag(first);
        yr[i] = creal(second);
        yi[i] = cimag(second);
    }
    add_pairs(e, xr, yr, 1, 1, out);
    add_pairs(e, xi, yi, -1, -1, out);
    add_pairs(e, xr, yi, 1, -1, out + e->pairs);
    add_pairs(e, xi, yr, 1, -1, out + e->pairs);
}

static polyad_status fill_jacobian(const equations *e, int64_t k, const pd_parafac2_factors *f,
                                   const polyad_tensor *projection) {
    const pd_slices *slices = &e->core->slices;
    const int64_t rank = e->rank;
    const polyad_tensor axes = pd_rows_of(slices, &e->core->axes, k);
    const double *s = pd_at(&e->core->values, k, 0);
    pd_map_tensors(e->parts == 2 ? PD_CONJUGATE : PD_SCALE, 1, &axes, 0, NULL, &e->axes);
    PD_TRY(pd_small_matmul(0, projection, &f->b, &e->left));
    PD_TRY(pd_small_matmul(0, &e->axes, &f->c, &e->right));
    set_shares(e, s);
    pd_fill(0, &e->jacobian);
    for (int64_t r = 0, diagonal = 0; r < rank; diagonal += rank - r, r++) {
        const pd_scalar a = pd_entry(&f->a, k, r);
        *pd_at(&e->jacobian, e->shared, diagonal) += s[r];
        add_outer(e, -f->weights[r] * a, &e->left, r, &e->right, r, e->shared);
        for (int64_t part = 0; part < e->parts; part++) {
            const pd_scalar unit = part ? pd_complex(0, 1) : 1;
            const int64_t place = r * e->parts + part;
            add_outer(e, unit, &e->left, r, &e->right, r, e->shared + 1 + place);
            for (int64_t i = 0; i < rank; i++) {
                add_outer(e, unit * a, projection, i, &e->right, r, i * e->own + place);
                add_outer(e, unit * a, &e->left, r, &e->axes, i, (rank + i) * e->own + place);
            }
        }
    }
    // An entry that presses against its bound stays there.
    for (int64_t r = 0; e->is_nonnegative && r < rank; r++) {
        double *row = pd_at(&e->jacobian, e->shared + 1 + r, 0);
        if (*pd_at(&f->a, k, r) <= 0 &&
            pd_real_dot(e->pairs, row, pd_at(&e->jacobian, e->shared, 0)) <= 0)
            memset(row, 0, (size_t)e->pairs * sizeof *row);
    }
    return POLYAD_OK;
}

static polyad_status linearize(const equations *e, const pd_terms *terms,
                               const polyad_tensor *projections) {
    const polyad_tensor all = pd_transposed(&e->jacobian);
    const polyad_tensor shared_rows = pd_range(&e->jacobian, 0, 0, e->shared + 1);
    const polyad_tensor shared_columns = pd_transposed(&shared_rows);
    const polyad_tensor own_rows = pd_range(&e->jacobian, 0, e->shared + 1, e->own);
    const pd_parafac2_factors f = pd_parafac2_factors_of(&e->core->slices, terms);
    pd_fill(0, &e->normal);
    for (int64_t k = 0; k < e->core->slices.count; k++) {
        const polyad_tensor projection = pd_rows_of(&e->core->slices, projections, k);
        const polyad_tensor coupling = pd_range(&e->coupling, 0, k * e->own, e->own);
        PD_TRY(fill_jacobian(e, k, &f, &projection));
        PD_TRY(pd_matmul_with(PD_ACCUMULATE, &shared_rows, &shared_columns, &e->normal));
        PD_TRY(pd_small_matmul(0, &own_rows, &all, &coupling));
    }
    return POLYAD_OK;
}

static void add_damping(const equations *e, const polyad_tensor *matrix) {
    for (int64_t i = 0; i < matrix->extent[0]; i++)
        *pd_at(matrix, i, i) += e->damping[i / e->parts % e->rank];
}

// By the Schur complement. `step` is laid out as the terms' vectors are.
static polyad_status solve(const equations *e, bool *is_solved) {
    const int64_t all_own = e->solved.extent[0];
    const polyad_tensor mixed = pd_range(&e->coupling, 1, 0, e->shared + 1);
    for (int64_t first = 0; first < all_own; first += e->own) {
        const polyad_tensor rows = pd_range(&e->coupling, 0, first, e->own);
        const polyad_tensor block = pd_range(&rows, 1, e->shared + 1, e->own);
        const polyad_tensor from = pd_range(&mixed, 0, first, e->own);
        const polyad_tensor to = pd_range(&e->solved, 0, first, e->own);
        pd_copy(&block, &e->block);
        add_damping(e, &e->block);
        PD_TRY(pd_small_inverse(&e->block));
        PD_TRY(pd_small_matmul(0, &e->block, &from, &to));
    }
    const polyad_tensor links = pd_range(&mixed, 1, 0, e->shared);
    const polyad_tensor solved_links = pd_range(&e->solved, 1, 0, e->shared);
    const polyad_tensor own_steps = pd_range(&e->solved, 1, e->shared, 1);
    double *shared_step = e->step + all_own;
    const polyad_tensor right = polyad_matrix_view(POLYAD_F64, shared_step, e->shared, 1);
    PD_TRY(pd_adjoint_matmul(&links, &solved_links, &e->reduced));
    PD_TRY(pd_adjoint_matmul(&links, &own_steps, &right));
    for (int64_t i = 0; i < e->shared; i++) {
        double *row = pd_at(&e->reduced, i, 0);
        pd_real_combine(e->shared, 1, pd_at(&e->normal, i, 0), -1, row, row);
        shared_step[i] = *pd_at(&e->normal, i, e->shared) - shared_step[i];
    }
    add_damping(e, &e->reduced);
    *is_solved = pd_solve_positive(&e->reduced, shared_step);
    for (int64_t i = 0; *is_solved && i < all_own; i++)
        e->step[i] = *pd_at(&e->solved, i, e->shared) -
                     pd_real_dot(e->shared, pd_at(&e->solved, i, 0), shared_step);
    return POLYAD_OK;
}

// Takes the step, and gives the fall in the squared error that the linear model expects.
static double move(const equations *e, const pd_terms *terms, pd_terms *trial) {
    const int64_t all_own = e->solved.extent[0];
    double *entries = trial->vectors.data;
    double expected = 0;
    pd_terms_copy(terms, trial);
    for (int64_t i = 0; i < all_own + e->shared; i++) {
        const int64_t r = i / e->parts % e->rank;
        const double gradient = i < all_own ? *pd_at(&e->coupling, i, e->shared)
                                            : *pd_at(&e->normal, i - all_own, e->shared);
        expected += e->step[i] * (gradient + e->damping[r] * e->step[i]);
        entries[i] += e->step[i] / terms->weights[r];
        if (e->is_nonnegative && i < all_own)
            entries[i] = fmax(entries[i], 0);
    }
    pd_parafac2_normalize(&e->core->slices, trial);
    return expected;
}

static double step_cycles(const pd_slices *slices, int64_t rank) {
    const double own = (double)(pd_parts(slices->rows.type) * rank);
    const double shared = 2 * own * (double)rank;
    return (double)slices->count * (1e4 + shared * shared * (3 + own * (double)(rank + 3) / 16)) +
           shared * shared * shared / 20;
}

polyad_status pd_parafac2_steps(const pd_slice_core *core, bool is_nonnegative,
                                const pd_gauss_newton_options *options, pd_monitor *monitor,
                                pd_terms *terms) {
    const pd_slices *slices = &core->slices;
    const int64_t rank = pd_terms_rank(terms);
    const pd_cp_target layout = pd_slices_layout(slices, rank);
    const double rounding = 16 * DBL_EPSILON * slices->norm;
    const double tolerance = monitor->control.tolerance;
    PD_AUTO(pd_scope) scope = {0};
    const equations e = new_equations(&scope, core, is_nonnegative);
    pd_terms trial = pd_terms_new(&scope, &layout, rank);
    const polyad_tensor projections =
        pd_scope_matrix(&scope, layout.type, slices->rows.extent[0], rank);
    PD_TRY(scope.status);
    PD_TRY(pd_fit_projections(slices, terms, &projections));
    double damping = FIRST_DAMPING;
    double growth = 2;
    double earlier = terms->error;
    double fall = terms->error > rounding;
    bool has_moved = true;
    for (int64_t steps = 1; pd_monitor_continue(monitor, fall); steps++) {
        const double misfit = pow(terms->error, 2) - pow(slices->outside, 2);
        for (int64_t r = 0; r < rank; r++) { // a weak term's vectors must not swing wildly
            terms->weights[r] = fmax(terms->weights[r], DBL_EPSILON * slices->norm);
            e.damping[r] = fmax(damping * (1 + misfit / pow(terms->weights[r], 2)), LEAST_DAMPING);
        }
        if (has_moved)
            PD_TRY(linearize(&e, terms, &projections));
        *options->cycles += step_cycles(slices, rank) + pd_projection_cycles(slices, rank);
        PD_TRY(solve(&e, &has_moved));
        const double expected = has_moved ? move(&e, terms, &trial) : INFINITY;
        if (has_moved)
            PD_TRY(pd_fit_projections(slices, &trial, &projections));
        has_moved = has_moved && trial.error < terms->error;
        if (has_moved) { // Nielsen's rule
            const double gain = pow(terms->error, 2) - pow(trial.error, 2);
            fall = trial.error > rounding ? 1 - trial.error / terms->error : 0;
            if (damping > 1e3 * LEAST_DAMPING && gain > 0.9 * expected && steps < PACE_STEPS)
                fall = fmax(fall, 2 * tolerance); // the damping alone may have kept it short
            damping = fmax(damping * fmax(0.2, 1 - pow(2 * gain / expected - 1, 3)), LEAST_DAMPING);
            growth = 2;
            pd_terms_copy(&trial, terms);
        } else {
            damping *= growth;
            growth *= 2;
            if (damping > MOST_DAMPING || expected < tolerance * pow(terms->error, 2))
                fall = 0;
        }
        if (!options->is_trial || steps % PACE_STEPS || fall <= tolerance)
            continue;
        if (pd_trial_is_hopeless(options, earlier, terms->error) || steps >= LONGEST_TRIAL) {
            pd_monitor_stop(monitor, POLYAD_STALLED, fall);
            break;
        }
        earlier = terms->error;
    }
    return POLYAD_OK;
}
