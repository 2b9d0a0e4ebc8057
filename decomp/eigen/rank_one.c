// The best rank-1 approximation of a symmetric tensor is value x^N, for the unit x that maximizes
// |A x^N| and value = A x^N (De Lathauwer, De Moor and Vandewalle 2000).
#include "decomp/cp/model.h"
#include "decomp/eigen/grid.h"
#include "decomp/eigen/problem.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    FEWEST_STARTS = 128,
    MOST_DEFAULT_STARTS = 100000,
    AXIS_STARTS = 8,  // up and down from each of the leading singular vectors
    ENOUGH_HITS = 16, // by when a higher peak with a quarter of the basin is missed 1 time in 35
    TRUSTED_HITS = 3,
    TOGETHER = PD_FORM_LANES,
};

static const double BUDGET = 1e10; // cycles

typedef struct {
    pd_span span;
    pd_form form;
    const polyad_control *control;
    uint64_t seed;
    int64_t done;       // the starts of earlier batches
    pd_summit *summits; // one for each task of this batch
} search;

static polyad_status climb_some(void *context, int64_t first, int64_t count) {
    const search *job = context;
    const int64_t n = job->form.dimension;
    PD_AUTO(pd_scope) scope = {0};
    pd_climber climber;
    const polyad_tensor starts = pd_scope_matrix(&scope, POLYAD_F64, count, n);
    PD_TRY(pd_climber_new(&scope, &job->form, job->control, &climber));
    pd_summit *summit = &job->summits[first / TOGETHER];
    first += job->done;
    pd_random_normal(pd_random_stream(job->seed, (uint64_t)first), &starts);
    for (int64_t start = first; start < first + count; start++) {
        double *x = pd_at(&starts, start - first, 0);
        // In many dimensions a strong term has a small basin, which its singular vector lies in.
        const double *axis =
            start < pd_min(AXIS_STARTS, 2 * n) ? pd_at(&job->span.axes, start / 2, 0) : x;
        pd_real_combine(n, 1, axis, 1e-3 / sqrt((double)n), x, x);
        pd_real_combine(n, 1 / sqrt(pd_real_dot(n, x, x)), x, 0, x, x);
        pd_climber_add(&climber, x, start % 2 ? -1 : 1, summit);
    }
    pd_climber_finish(&climber, summit);
    return POLYAD_OK;
}

static polyad_status climb_batch(search *job, int64_t count, double cycles, pd_monitor *monitor,
                                 pd_summit *best) {
    const int64_t n = job->form.dimension;
    const int64_t tasks = pd_divide_up(count, TOGETHER);
    PD_AUTO(pd_scope) scope = {0};
    job->summits = pd_scope_array(&scope, tasks, sizeof *job->summits);
    double *vectors = pd_scope_array(&scope, tasks * n, sizeof *vectors);
    PD_TRY(scope.status);
    for (int64_t k = 0; k < tasks; k++)
        job->summits[k] = (pd_summit){.vector = vectors + k * n};
    PD_TRY(pd_run_rounds(&(pd_rounds){.count = count,
                                      .together = TOGETHER,
                                      .cycles = cycles,
                                      .run = climb_some,
                                      .context = job},
                         monitor));
    for (int64_t k = 0; k < tasks && job->summits[k].starts; k++)
        pd_summit_merge(n, &job->summits[k], 1, best);
    job->done += count;
    monitor->convergence.residual = best->residual;
    return POLYAD_OK;
}

// Without a given number of starts, it goes on until the best has been met often, within a budget.
static polyad_status search_from_starts(pd_scope *scope, const polyad_symmetric *a,
                                        const polyad_eigenpairs_options *options,
                                        pd_monitor *monitor, pd_summit *summit) {
    search job = {.control = &monitor->control, .seed = options->seed};
    PD_TRY(pd_span_of(scope, a, pd_rounding_of(POLYAD_F64), &job.span));
    const int64_t n = job.span.core.dimension;
    pd_summit best = {.vector = pd_scope_array(scope, n, sizeof(double))};
    PD_TRY(pd_form_of(scope, &job.span.core, &job.form));
    const double cycles = 2.0 * (double)(job.form.rows * job.form.terms + 8 * n * n + 500);
    const int64_t most =
        options->starts ? options->starts
                        : (int64_t)fmin(MOST_DEFAULT_STARTS, fmax(FEWEST_STARTS, BUDGET / cycles));
    do {
        const int64_t batch = pd_max(FEWEST_STARTS, pd_round_up(job.done / 4, TOGETHER));
        PD_TRY(climb_batch(&job, pd_min(batch, most - job.done), cycles, monitor, &best));
    } while (job.done < most && !pd_is_cancelled(monitor) &&
             (options->starts ||
              (best.starts_at_best < ENOUGH_HITS && best.residual <= monitor->control.tolerance)));
    pd_span_lift(&job.span, best.vector, summit->vector);
    best.vector = summit->vector;
    *summit = best;
    return POLYAD_OK;
}

static polyad_status search_on_grid(pd_scope *scope, const polyad_symmetric *a, pd_monitor *monitor,
                                    pd_summit *summit) {
    pd_grid grid;
    pd_grid_search on_grid;
    PD_TRY(pd_grid_new(scope, a->order, a->dimension, &grid));
    PD_TRY(pd_grid_search_new(scope, &grid, &monitor->control, &on_grid));
    pd_grid_search_run(&on_grid, a->entries.data, summit);
    if (!pd_control_report(&monitor->control, summit->starts, summit->residual))
        monitor->convergence.stop = POLYAD_CANCELLED;
    return POLYAD_OK;
}

static polyad_status search_matrix(pd_scope *scope, const polyad_symmetric *a, pd_summit *summit) {
    pd_found_pairs found;
    PD_TRY(pd_matrix_eigenpairs(scope, a, 0, &found));
    const pd_eigenpair *last = &found.pairs[found.count - 1];
    const pd_eigenpair *best = found.pairs->value >= -last->value ? found.pairs : last;
    *summit =
        (pd_summit){.vector = best->vector, .value = best->value, .starts = 1, .starts_at_best = 1};
    return POLYAD_OK;
}

polyad_status polyad_best_rank_one(const polyad_symmetric *a,
                                   const polyad_eigenpairs_options *options,
                                   polyad_cp_model *model) {
    const polyad_eigenpairs_options settings = options ? *options : (polyad_eigenpairs_options){0};
    PD_REQUIRE_POINTER(model);
    PD_AUTO(pd_scope) scope = {0};
    pd_monitor monitor;
    pd_symmetric_input input;
    PD_TRY(pd_rank_one_monitor(&settings, &monitor));
    PD_TRY(pd_symmetric_input_of(&scope, a, 2, false, &input));
    pd_summit summit = {.vector = pd_scope_zeros(&scope, a->dimension, sizeof(double))};
    PD_TRY(scope.status);
    if (input.unit == 0)
        summit.vector[0] = 1, summit.starts = summit.starts_at_best = 1;
    else if (pd_takes_grid(a, &settings))
        PD_TRY(search_on_grid(&scope, &input.tensor, &monitor, &summit));
    else if (a->order == 2)
        PD_TRY(search_matrix(&scope, &input.tensor, &summit));
    else
        PD_TRY(search_from_starts(&scope, &input.tensor, &settings, &monitor, &summit));
    PD_AUTO(polyad_cp_model) found = {
        .starts = summit.starts,
        .starts_at_best = summit.starts_at_best,
        .convergence = pd_summit_convergence(&summit, &monitor.control),
        .relative_error = input.unit == 0 ? 0
                                          : pd_summit_error(a->order, a->dimension,
                                                            input.tensor.entries.data, &summit)};
    if (pd_is_cancelled(&monitor))
        found.convergence.stop = POLYAD_CANCELLED;
    const polyad_tensor vector = polyad_matrix_view(POLYAD_F64, summit.vector, a->dimension, 1);
    PD_TRY(pd_symmetric_cp_export(&summit.value, &vector, a->order, input.unit, a->entries.type,
                                  &found));
    if (!pd_takes_grid(a, &settings) && summit.starts >= FEWEST_STARTS &&
        summit.starts_at_best < TRUSTED_HITS && found.convergence.stop == POLYAD_CONVERGED)
        PD_TRY(pd_note(&found.notes, POLYAD_NOTE_UNCONFIRMED,
                       "Only %" PRId64 " of %" PRId64
                       " starts reached the best term, so more starts may find a better one.",
                       summit.starts_at_best, summit.starts));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
