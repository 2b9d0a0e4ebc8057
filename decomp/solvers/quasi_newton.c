// L-BFGS (Nocedal 1980) with a preconditioner as its first inverse Hessian, as in Ablin, Cardoso
// and Gramfort (2018): the step is D = H G, for the gradient G and an H that takes each remembered
// fall in the gradient to the step that caused it.
#include "decomp/solvers/quasi_newton.h"

#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    MEMORY = 12,
    MOST_TRIALS = 12
};

static const double LARGEST_STEP = 0.5;

typedef struct {
    const pd_criterion *criterion;
    int64_t size; // entries of W
    pd_point current, trial;
    polyad_tensor direction;
    polyad_tensor steps,
        changes;             // rings of the latest steps, and of the fall in gradient over each
    double products[MEMORY]; // of each step with its change
    int newest, remembered;
} solver;

static double largest_magnitude(int64_t size, const double *x) {
    double largest = 0;
    for (int64_t i = 0; i < size; i++)
        largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;
    return largest;
}

// The two-loop recursion over the newest `count` steps.
static void find_direction(const solver *s, int count) {
    double *direction = s->direction.data;
    double weights[MEMORY] = {0};
    memcpy(direction, s->current.gradient.data, (size_t)s->size * sizeof *direction);
    int age = 0;
    for (; age < count; age++) {
        const int i = (s->newest - age + MEMORY) % MEMORY;
        weights[age] = pd_real_dot(s->size, pd_at(&s->steps, i, 0), direction) / s->products[i];
        pd_real_combine(s->size, 1, direction, -weights[age], pd_at(&s->changes, i, 0), direction);
    }
    s->criterion->geometry->precondition(&s->current, direction);
    while (age-- > 0) {
        const int i = (s->newest - age + MEMORY) % MEMORY;
        const double excess =
            pd_real_dot(s->size, pd_at(&s->changes, i, 0), direction) / s->products[i];
        pd_real_combine(s->size, 1, direction, weights[age] - excess, pd_at(&s->steps, i, 0),
                        direction);
    }
}

// Backtracks until `trial` is better, leaving the step that was taken in `direction`.
static polyad_status search_line(solver *s, bool *improved) {
    double *direction = s->direction.data;
    double shrink = fmin(1, LARGEST_STEP / largest_magnitude(s->size, direction));
    *improved = false;
    for (int attempt = 0; attempt < MOST_TRIALS && !*improved; attempt++) {
        pd_real_combine(s->size, shrink, direction, 0, direction, direction);
        const double slope = pd_real_dot(s->size, s->current.gradient.data, direction);
        if (!(slope > 0))
            return POLYAD_OK;
        PD_TRY(s->criterion->geometry->step(&s->direction, &s->current.w, &s->trial.w));
        PD_TRY(s->criterion->evaluate(s->criterion->context, &s->trial));
        // Where rounding hides the gain in the value, the slopes at both ends still show it.
        double gain = s->trial.value - s->current.value;
        if (fabs(gain) < 1e-13 * fabs(s->current.value) + s->current.noise)
            gain = (slope + pd_real_dot(s->size, s->trial.gradient.data, direction)) / 2;
        *improved = gain > 1e-4 * slope;
        shrink = fmax(0.1, fmin(0.5, slope / (2 * (slope - gain)))); // the top of a parabola
    }
    return POLYAD_OK;
}

static void accept_trial(solver *s) {
    const int next = (s->newest + 1) % MEMORY;
    const double product = pd_real_dot(s->size, s->direction.data, s->current.gradient.data) -
                           pd_real_dot(s->size, s->direction.data, s->trial.gradient.data);
    if (product > 0) { // otherwise the criterion is not concave here
        memcpy(pd_at(&s->steps, next, 0), s->direction.data, (size_t)s->size * sizeof(double));
        pd_real_combine(s->size, 1, s->current.gradient.data, -1, s->trial.gradient.data,
                        pd_at(&s->changes, next, 0));
        s->products[next] = product;
        s->newest = next;
        s->remembered += s->remembered < MEMORY;
    } else {
        s->remembered = 0;
    }
    const pd_point previous = s->current;
    s->current = s->trial;
    s->trial = previous;
}

static pd_point new_point(pd_scope *scope, int64_t n) {
    return (pd_point){.w = pd_scope_matrix(scope, POLYAD_F64, n, n),
                      .value = 0,
                      .gradient = pd_scope_matrix(scope, POLYAD_F64, n, n),
                      .curvature = pd_scope_matrix(scope, POLYAD_F64, n, n)};
}

static double residual_of(const solver *s) {
    find_direction(s, 0);
    return largest_magnitude(s->size, s->direction.data);
}

static polyad_status revise(solver *s) {
    bool is_redefined = false;
    if (s->criterion->revise)
        PD_TRY(s->criterion->revise(s->criterion, residual_of(s), &s->current, &is_redefined));
    s->remembered = is_redefined ? 0 : s->remembered;
    return POLYAD_OK;
}

polyad_status pd_quasi_newton(const pd_criterion *criterion, pd_goal goal, pd_monitor *monitor,
                              const polyad_tensor *w, double *value) {
    const int64_t n = w->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    solver s = {.criterion = criterion,
                .size = n * n,
                .current = new_point(&scope, n),
                .trial = new_point(&scope, n),
                .direction = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                .steps = pd_scope_matrix(&scope, POLYAD_F64, MEMORY, n * n),
                .changes = pd_scope_matrix(&scope, POLYAD_F64, MEMORY, n * n)};
    PD_TRY(scope.status);
    pd_copy(w, &s.current.w);
    PD_TRY(criterion->evaluate(criterion->context, &s.current));
    PD_TRY(revise(&s));
    for (int64_t iteration = 0;; iteration++) {
        const double residual = residual_of(&s);
        if (residual <= goal.tolerance || iteration == goal.most_iterations) {
            pd_monitor_stop(monitor, residual <= goal.tolerance ? POLYAD_CONVERGED : POLYAD_STALLED,
                            residual);
            break;
        }
        if (!pd_monitor_proceed(monitor, residual))
            break;
        bool improved = false;
        find_direction(&s, s.remembered);
        PD_TRY(search_line(&s, &improved));
        if (!improved && s.remembered == 0) {
            pd_monitor_stop(monitor, POLYAD_STALLED, residual);
            break;
        }
        if (improved) {
            accept_trial(&s);
            PD_TRY(revise(&s));
        } else {
            s.remembered = 0;
        }
    }
    pd_copy(&s.current.w, w);
    if (value)
        *value = s.current.value;
    return POLYAD_OK;
}
