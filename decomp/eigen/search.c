// The real pairs among the ends of the paths; and where those do not prove the list complete, also
// the pairs that random starts reach.
#include "decomp/eigen/newton.h"
#include "decomp/eigen/paths.h"
#include "tensor/dense/random.h"

#include <math.h>

enum {
    MOST_CLASSES = 100000,
    DEFAULT_STARTS = 600,
    STARTS_PER_CLASS = 6,
    MOST_UNPROVEN_ENDS = 3000, // a multiple root is the end of many paths, so a sample will do
};

static const double NEARLY_REAL = 0.2;
static const double CREEPING = 0.1; // from here to a multiple root, more steps would not help

typedef struct {
    const pd_eigenproblem *problem;
    const polyad_control *control;
    uint64_t seed;
    pd_eigenpair *pairs;
} search;

// Turns a unit x so that its real part is largest, and gives the norm of its imaginary part.
static double turn_to_real(int64_t n, double complex *x) {
    double complex square = 0;
    for (int64_t i = 0; i < n; i++)
        square += pd_times(x[i], x[i]);
    const double complex phase = square == 0 ? 1 : conj(csqrt(square / cabs(square)));
    double squares = 0;
    for (int64_t i = 0; i < n; i++) {
        x[i] = pd_times(x[i], phase);
        squares += cimag(x[i]) * cimag(x[i]);
    }
    return sqrt(squares);
}

// Moves the paths that may end at a real root to the front, and returns their count. A proven root
// within its radius of a real vector is real: or else its conjugate would have been its twin.
static int64_t keep_real_ends(int64_t n, int64_t count, pd_path *paths) {
    int64_t kept = 0;
    int64_t unproven = 0;
    for (int64_t p = 0; p < count; p++) {
        if (paths[p].s < 1 &&
            turn_to_real(n, paths[p].x) <= fmin(2 * paths[p].radius, NEARLY_REAL)) {
            unproven += !isfinite(paths[p].radius);
            paths[kept++] = paths[p];
        }
    }
    const uint64_t one_in = (uint64_t)pd_divide_up(unproven + 1, MOST_UNPROVEN_ENDS);
    int64_t sampled = 0;
    for (int64_t p = 0; p < kept; p++)
        if (isfinite(paths[p].radius) || pd_random_stream(0, (uint64_t)p) % one_in == 0)
            paths[sampled++] = paths[p];
    return sampled;
}

static polyad_status polish_ends(void *context, int64_t first, int64_t count) {
    const search *job = context;
    PD_AUTO(pd_scope) scope = {0};
    pd_newton work;
    PD_TRY(pd_newton_new(&scope, job->problem, job->control, &work));
    for (int64_t j = first; j < first + count; j++)
        PD_TRY(pd_find_eigenpair(&work, PD_ANY_PAIR, &job->pairs[j]));
    return POLYAD_OK;
}

// The starts climb, descend and go to any pair in turn. The largest H-eigenvalue of a tensor with
// no negative entry has such a vector too, so every other climb for H-eigenpairs starts at one.
static polyad_status run_starts(void *context, int64_t first, int64_t count) {
    const search *job = context;
    PD_AUTO(pd_scope) scope = {0};
    pd_newton work;
    PD_TRY(pd_newton_new(&scope, job->problem, job->control, &work));
    for (int64_t start = first; start < first + count; start++) {
        double *x = job->pairs[start].vector;
        const polyad_tensor view = pd_vector_view(POLYAD_F64, x, work.n);
        pd_random_normal(pd_random_stream(job->seed, (uint64_t)start), &view);
        for (int64_t i = 0; job->problem->power > 1 && start % 6 == 0 && i < work.n; i++)
            x[i] = 1 + fabs(x[i]);
        PD_TRY(pd_find_eigenpair(&work, (pd_heading)(start % 3), &job->pairs[start]));
    }
    return POLYAD_OK;
}

// The residual is the largest in the list; or if no start converged, the least that one reached.
static polyad_status conclude(const pd_eigenproblem *problem, bool has_run_out, pd_monitor *monitor,
                              pd_found_pairs *found) {
    double least = INFINITY;
    for (int64_t j = 0; j < found->count; j++)
        least = fmin(least, found->pairs[j].residual);
    PD_TRY(pd_keep_distinct(problem, &monitor->control, found));
    polyad_convergence *state = &monitor->convergence;
    state->residual = found->count || found->completeness == PD_COMPLETE ? 0 : least;
    for (int64_t j = 0; j < found->count; j++)
        state->residual = fmax(state->residual, found->pairs[j].residual);
    state->residual *= problem->scale;
    if (!pd_is_cancelled(monitor) && (has_run_out || state->residual > monitor->control.tolerance))
        state->stop = POLYAD_LIMIT;
    return POLYAD_OK;
}

polyad_status pd_search_eigenpairs(pd_scope *scope, const pd_eigenproblem *problem, int64_t starts,
                                   uint64_t seed, pd_monitor *monitor, pd_found_pairs *found) {
    const int64_t n = problem->form.dimension;
    *found = (pd_found_pairs){.classes = pd_class_count(problem), .completeness = PD_TOO_MANY};
    pd_path *paths = NULL;
    int64_t ends = 0;
    bool has_run_out = false;
    if (found->classes <= MOST_CLASSES) {
        const int64_t count = llround(found->classes);
        PD_TRY(pd_solve_by_homotopy(scope, problem, seed, monitor, &paths));
        for (int64_t p = 0; p < count; p++) {
            found->unproven += !isfinite(paths[p].radius);
            has_run_out |= paths[p].has_run_out && paths[p].s > CREEPING;
        }
        found->completeness = found->unproven ? PD_UNPROVEN : PD_COMPLETE;
        ends = keep_real_ends(n, count, paths);
    }
    if (found->completeness == PD_COMPLETE)
        starts = 0;
    else if (starts == 0)
        starts = (int64_t)fmin(DEFAULT_STARTS, STARTS_PER_CLASS * found->classes);
    found->count = ends + starts;
    found->pairs = pd_eigenpairs_new(scope, found->count, n);
    PD_TRY(scope->status);
    for (int64_t j = 0; j < ends; j++) {
        found->pairs[j].is_proven = isfinite(paths[j].radius);
        for (int64_t i = 0; i < n; i++)
            found->pairs[j].vector[i] = creal(paths[j].x[i]);
    }
    search job = {
        .problem = problem, .control = &monitor->control, .seed = seed, .pairs = found->pairs};
    // What was found before the caller cancelled is still listed; only an interruption stops this.
    pd_monitor polishing = {0};
    PD_TRY(pd_run_rounds(
        &(pd_rounds){
            .count = ends, .together = 16, .cycles = 1e4, .run = polish_ends, .context = &job},
        &polishing));
    if (pd_is_cancelled(&polishing)) {
        monitor->convergence.stop = POLYAD_CANCELLED;
        found->completeness = PD_UNPROVEN;
    }
    job.pairs += ends;
    PD_TRY(pd_run_rounds(
        &(pd_rounds){
            .count = starts, .together = 1, .cycles = 1e5, .run = run_starts, .context = &job},
        monitor));
    return conclude(problem, has_run_out, monitor, found);
}
