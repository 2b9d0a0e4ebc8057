#include "decomp/cp/gauss_newton.h"

#include "decomp/cp/normal_equations.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    WINDOW = 8, // steps over which a trial's pace is measured
    LONGEST_TRIAL = 200
};

// Below this share of the norm, an error from a difference of squares has too few digits.
static const double SMALL_ERROR = 3e-3;

typedef struct {
    pd_terms terms;
    polyad_tensor gradient; // the residual tensor, contracted
    double squares;         // the squared error, which is negative if the norm is underestimated
    double noise;           // in those
} point;

typedef struct {
    const pd_cp_target *target;
    const pd_gauss_newton_options *options;
    pd_scope scope;
    pd_normal_equations equations;
    const point *linearized; // the point that the equations are at
    polyad_tensor descent, step, scaled;
    double *along, *damping;
} solver;

static void solver_free(solver *s) {
    pd_scope_free(&s->scope);
}

double pd_terms_loss(const pd_terms *terms, double ridge) {
    if (isinf(terms->error)) // a start's weights may be of any size
        return INFINITY;
    return sqrt(terms->error * terms->error +
                ridge * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights));
}

polyad_status pd_fit_weights(const pd_cp_target *target, double ridge, const pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    double cycles = 0;
    PD_AUTO(pd_scope) scope = {0};
    pd_normal_equations equations = pd_normal_equations_new(&scope, target, rank, &cycles);
    const polyad_tensor contracted = pd_scope_copy(&scope, target->type, &terms->vectors);
    const polyad_tensor products = pd_scope_matrix(&scope, target->type, 1, rank);
    const polyad_tensor weights = pd_scope_matrix(&scope, target->type, 1, rank);
    PD_TRY(scope.status);
    const polyad_tensor first = pd_factor_of(target, &terms->vectors, 0);
    const polyad_tensor images = pd_factor_of(target, &contracted, 0);
    PD_TRY(target->contract(target, &terms->vectors, &contracted));
    PD_TRY(pd_normal_equations_at(&equations, &terms->vectors));
    pd_map_tensors(PD_MULTIPLY, 0, equations.gamma, 0, equations.grams, &equations.sum);
    for (int64_t r = 0; r < rank; r++) {
        const polyad_tensor pair[] = {pd_select(&images, 1, r), pd_select(&first, 1, r)};
        pd_set_entry(&products, 0, r, pd_dot(&pair[0], &pair[1]));
        pd_set_entry(&equations.sum, r, r, 1 + ridge);
    }
    PD_TRY(pd_invert_positive(&equations.sum, DBL_EPSILON, &equations.sum));
    PD_TRY(pd_matmul(&products, &equations.sum, &weights));
    for (int64_t r = 0; r < rank; r++) {
        const pd_scalar weight = pd_entry(&weights, 0, r);
        const polyad_tensor vector = pd_select(&first, 1, r);
        terms->weights[r] = pd_is_complex(target->type) ? cabs(weight) : creal(weight);
        if (pd_is_complex(target->type))
            pd_scale(cexp(pd_complex(0, carg(weight) / target->repeats)), &vector, &vector);
    }
    return POLYAD_OK;
}

static polyad_status linearize(solver *s, const point *at) {
    s->linearized = at;
    return pd_normal_equations_at(&s->equations, &at->terms.vectors);
}

// The model's own contraction is A_f diag(w) Gamma_f, and |T - M|^2 = |T|^2 - <T, M> - <T - M, M>.
static polyad_status evaluate_by_grams(solver *s, point *at) {
    const pd_cp_target *target = s->target;
    const int64_t rank = pd_terms_rank(&at->terms);
    const polyad_tensor first = pd_factor_of(target, &at->terms.vectors, 0);
    PD_TRY(target->contract(target, &at->terms.vectors, &at->gradient));
    PD_TRY(linearize(s, at));
    pd_column_products(&first, &at->gradient, s->along);
    at->squares = target->norm * target->norm - pd_real_dot(rank, s->along, at->terms.weights);
    pd_scale_mode(&at->terms.vectors, 1, at->terms.weights, &s->scaled);
    pd_scale(-1, &s->scaled, &s->scaled);
    for (int f = 0; f < target->factors; f++) {
        const polyad_tensor factor = pd_factor_of(target, &s->scaled, f);
        const polyad_tensor gradient = pd_factor_of(target, &at->gradient, f);
        PD_TRY(pd_matmul_with(PD_ACCUMULATE, &factor, &s->equations.gamma[f], &gradient));
    }
    pd_column_products(&first, &at->gradient, s->along);
    at->squares -= pd_real_dot(rank, s->along, at->terms.weights);
    at->terms.error = sqrt(fmax(at->squares, 0));
    return POLYAD_OK;
}

// `expected` is about the error that will be found.
static polyad_status evaluate(solver *s, double expected, point *at) {
    const pd_cp_target *target = s->target;
    const int64_t rank = pd_terms_rank(&at->terms);
    const double size =
        fmax(target->norm, sqrt(pd_real_dot(rank, at->terms.weights, at->terms.weights)));
    *s->options->cycles += 2e4 + (double)rank * target->cycles;
    s->linearized = s->linearized == at ? NULL : s->linearized;
    if (!target->contract_residual || expected > SMALL_ERROR * size) {
        PD_TRY(evaluate_by_grams(s, at));
        at->noise = 16 * DBL_EPSILON * size * size;
        if (!target->contract_residual || at->terms.error > SMALL_ERROR * size / 10)
            return POLYAD_OK;
    }
    PD_TRY(target->contract_residual(target, &at->terms, &at->gradient));
    at->squares = at->terms.error * at->terms.error;
    at->noise = 4 * DBL_EPSILON * size * at->terms.error;
    return POLYAD_OK;
}

static double loss_at(const point *at, double ridge) {
    return at->squares +
           ridge * pd_real_dot(pd_terms_rank(&at->terms), at->terms.weights, at->terms.weights);
}

// Gives the fall in the loss that the step promises.
static polyad_status find_step(solver *s, const point *at, double ridge, double damping,
                               double *promised) {
    const int64_t rank = pd_terms_rank(&at->terms);
    // As if each weight were spread evenly over its vectors. Weak terms then turn no faster than
    // strong ones, unless they are weaker than what is left to fit.
    const double power = 2 - 2.0 / (s->target->factors * s->target->repeats);
    const double mean =
        sqrt(pd_real_dot(rank, at->terms.weights, at->terms.weights) / (double)rank);
    const double least = fmin(fmax(at->terms.error, 1e-9 * mean), 0.1 * mean);
    for (int64_t r = 0; r < rank; r++)
        s->damping[r] = mean > 0
                            ? damping * pow(mean / fmax(fabs(at->terms.weights[r]), least), power)
                            : damping;
    if (s->linearized != at)
        PD_TRY(linearize(s, at));
    pd_scale_mode(&at->terms.vectors, 1, at->terms.weights, &s->scaled);
    pd_map_tensors(PD_COMBINE, 1, &at->gradient, -ridge, &s->scaled, &s->descent);
    PD_TRY(pd_normal_equations_solve(&s->scope, &s->equations, ridge, s->damping, &s->descent,
                                     &s->step));
    pd_column_products(&s->step, &s->step, s->along);
    *promised = s->target->repeats *
                (creal(pd_dot(&s->step, &s->descent)) + pd_real_dot(rank, s->along, s->damping));
    return POLYAD_OK;
}

// A step's part along a vector changes the weight, and the rest turns the vector.
static void take_step(const solver *s, const pd_terms *from, const pd_terms *to) {
    const pd_cp_target *target = s->target;
    const int64_t rank = pd_terms_rank(from);
    double *along = s->along;
    pd_column_products(&from->vectors, &s->step, along);
    pd_real_combine(rank, 1, from->weights, target->repeats, along, to->weights);
    for (int f = 0; f < target->factors; f++) {
        const polyad_tensor vectors = pd_factor_of(target, &from->vectors, f);
        const polyad_tensor step = pd_factor_of(target, &s->step, f);
        const polyad_tensor moved = pd_factor_of(target, &to->vectors, f);
        pd_column_products(&vectors, &step, along);
        for (int64_t r = 0; r < rank; r++)
            along[r] = copysign(fmax(fabs(to->weights[r]), 1e-100), to->weights[r]) - along[r];
        pd_scale_mode(&vectors, 1, along, &moved);
        pd_map_tensors(PD_COMBINE, 1, &moved, 1, &step, &moved);
        pd_column_products(&moved, &moved, along);
        for (int64_t r = 0; r < rank; r++)
            along[r] = copysign(1 / sqrt(along[r]), to->weights[r]);
        pd_scale_mode(&moved, 1, along, &moved);
    }
}

// At its present pace, it would need ten more windows to reach its rival.
static bool is_hopeless(const pd_gauss_newton_options *options, double before, double loss) {
    const double fall = before - loss;
    return fall <= 1e-6 * fabs(loss) || 10 * fall < loss - options->rival * options->rival;
}

static polyad_status iterate(solver *s, pd_monitor *monitor, point **present, point *trial) {
    const pd_gauss_newton_options *options = s->options;
    const double norm = s->target->norm;
    const double rounding = 16 * DBL_EPSILON * norm;
    const bool is_measured = s->target->contract_residual;
    const double ridge = options->ridge;
    double damping = is_measured ? fmin(1e-2, pow((*present)->terms.error / norm, 2)) : 1e-2;
    double residual = !is_measured || (*present)->terms.error > rounding || ridge > 0;
    double history[WINDOW] = {0};
    for (int64_t steps = 0; pd_monitor_continue(monitor, residual);) {

        double promised = 0;
        PD_TRY(find_step(s, *present, ridge, damping, &promised));
        take_step(s, &(*present)->terms, &trial->terms);
        PD_TRY(evaluate(s, (*present)->terms.error, trial));
        double gained = loss_at(*present, ridge) - loss_at(trial, ridge);
        // Where rounding hides the gain, the step is so short that its promise holds.
        if (fmax(fabs(gained), promised) < (*present)->noise + trial->noise)
            gained = pd_norm(&trial->gradient) < pd_norm(&(*present)->gradient) || ridge > 0
                         ? promised
                         : 0;
        damping = gained > 0 ? damping * fmax(0.1, 1 - pow(2 * fmin(1, gained / promised) - 1, 3))
                             : fmax(4 * damping, 1e-12);
        if (gained > 0) {
            point *before = *present;
            *present = trial;
            trial = before;
        }
        const bool is_exact = is_measured && (*present)->terms.error <= rounding && ridge == 0;
        residual = is_exact ? 0 : pd_norm(&s->step) / norm;
        const double loss = loss_at(*present, ridge);
        if (options->is_trial && residual > monitor->control.tolerance &&
            (steps == LONGEST_TRIAL ||
             (steps >= WINDOW && is_hopeless(options, history[steps % WINDOW], loss)))) {
            pd_monitor_stop(monitor, POLYAD_STALLED, residual);
            break;
        }
        history[steps++ % WINDOW] = loss;
    }
    return POLYAD_OK;
}

polyad_status pd_gauss_newton(const pd_cp_target *target, const pd_gauss_newton_options *options,
                              pd_monitor *monitor, pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(solver) s = {.target = target, .options = options};
    point points[2];
    for (int i = 0; i < 2; i++)
        points[i] = (point){.terms = pd_terms_new(&s.scope, target, rank)};
    polyad_tensor *const matrices[] = {&s.descent, &s.step, &s.scaled, &points[0].gradient,
                                       &points[1].gradient};
    for (size_t i = 0; i < sizeof matrices / sizeof(void *); i++)
        *matrices[i] = pd_scope_matrix(&s.scope, target->type, pd_target_rows(target), rank);
    s.along = pd_scope_array(&s.scope, rank, sizeof(double));
    s.damping = pd_scope_array(&s.scope, rank, sizeof(double));
    s.equations = pd_normal_equations_new(&s.scope, target, rank, options->cycles);
    PD_TRY(s.scope.status);
    point *present = &points[0];
    pd_terms_copy(terms, &present->terms);
    PD_TRY(evaluate(&s, terms->error, present));
    PD_TRY(iterate(&s, monitor, &present, &points[1]));
    pd_terms_copy(&present->terms, terms);
    return POLYAD_OK;
}
