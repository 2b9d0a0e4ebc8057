// Collects the distinct eigenpairs that many starts reach.
#include "decomp/cp/model.h"
#include "decomp/eigen/newton.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "decomp/solvers/monitor.h"
#include "tensor/base/threads.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_STEPS = 100,
    DEFAULT_STARTS = 600,
    RANK_ONE_STARTS = 100,
    MOST_STARTS = 1000000,
    BATCH = 60
};

static const double DEFAULT_TOLERANCE = 1e-13;

typedef struct {
    pd_symmetric_input input;
    pd_contractor contractor;
    pd_monitor monitor;
    uint64_t seed;
    int headings; // starts take the first this many in turn
    int64_t done;
    pd_eigenpair *pairs; // one for each start
} search;

static polyad_status run_start(void *context, int64_t index, int worker) {
    (void)worker;
    const search *job = context;
    const int64_t start = job->done + index;
    const int64_t n = job->input.tensor.dimension;
    pd_eigenpair *pair = &job->pairs[start];
    const polyad_tensor x = polyad_matrix_view(POLYAD_F64, pair->vector, n, 1);
    pd_random_normal(pd_random_stream(job->seed, (uint64_t)start), &x);
    pd_normalize_columns(&x, &pair->value);
    return pd_find_eigenpair(&job->contractor, n, (pd_heading)(start % job->headings),
                             &job->monitor.control, pair);
}

static polyad_status run_search(pd_scope *scope, const polyad_symmetric *a,
                                const polyad_eigenpairs_options *options, int64_t default_starts,
                                search *job) {
    const polyad_eigenpairs_options settings = options ? *options : (polyad_eigenpairs_options){0};
    const int64_t starts = settings.starts ? settings.starts : default_starts;
    PD_REQUIRE(starts > 0 && starts <= MOST_STARTS,
               "the number of starts must be 0 to %d, not %" PRId64, MOST_STARTS, starts);
    PD_TRY(pd_monitor_start(&settings.control, DEFAULT_TOLERANCE, DEFAULT_STEPS, &job->monitor));
    PD_TRY(pd_symmetric_input_of(scope, a, 2, false, &job->input));
    PD_TRY(pd_contractor_new(scope, &job->input.tensor, 2, 1, &job->contractor));
    const polyad_tensor vectors = pd_scope_matrix(scope, POLYAD_F64, starts, a->dimension);
    job->pairs = pd_scope_array(scope, starts, sizeof *job->pairs);
    job->seed = settings.seed;
    PD_TRY(scope->status);
    for (int64_t start = 0; start < starts; start++)
        job->pairs[start].vector = pd_at(&vectors, start, 0);
    polyad_convergence *state = &job->monitor.convergence;
    const polyad_control *control = &job->monitor.control;
    *state = (polyad_convergence){.stop = POLYAD_LIMIT, .iterations = 0, .residual = INFINITY};
    while (job->done < starts && state->stop != POLYAD_CANCELLED) {
        const int64_t count = pd_min(BATCH, starts - job->done);
        PD_TRY(pd_parallel(pd_workers(1e5 * (double)count), count, run_start, job));
        for (int64_t i = 0; i < count; i++)
            state->residual = fmin(state->residual, job->pairs[job->done++].residual);
        state->iterations = job->done;
        state->stop = state->residual <= control->tolerance ? POLYAD_CONVERGED : POLYAD_LIMIT;
        if (!pd_control_report(control, job->done, state->residual))
            state->stop = POLYAD_CANCELLED;
    }
    return POLYAD_OK;
}

static int by_falling_value(const void *x, const void *y) {
    const pd_eigenpair *first = x;
    const pd_eigenpair *second = y;
    return first->value != second->value
               ? (first->value < second->value ? 1 : -1)
               : (first->vector > second->vector) - (first->vector < second->vector);
}

// Moves the distinct pairs among those that converged to the front, and returns their count.
static int64_t keep_distinct(const search *job, int64_t *hits) {
    const double tolerance = job->monitor.control.tolerance;
    const double slack = fmax(1e-9, 100 * tolerance);
    pd_eigenpair *pairs = job->pairs;
    qsort(pairs, (size_t)job->done, sizeof *pairs, by_falling_value);
    int64_t count = 0;
    for (int64_t i = 0; i < job->done; i++) {
        if (!(pairs[i].residual <= tolerance))
            continue;
        int64_t twin = count - 1;
        for (; twin >= 0 && pairs[twin].value - pairs[i].value <= slack; twin--) {
            const bool both_flat =
                pairs[twin].kind == POLYAD_DEGENERATE && pairs[i].kind == POLYAD_DEGENERATE;
            if (both_flat || fabs(pd_real_dot(job->input.tensor.dimension, pairs[twin].vector,
                                              pairs[i].vector)) > 1 - slack)
                break;
        }
        if (twin < 0 || pairs[twin].value - pairs[i].value > slack)
            pairs[twin = count++] = pairs[i];
        hits[twin]++;
    }
    return count;
}

polyad_status polyad_eigenpairs(const polyad_symmetric *a, const polyad_eigenpairs_options *options,
                                polyad_eigenpair_list *pairs) {
    PD_REQUIRE_POINTER(pairs);
    PD_AUTO(pd_scope) scope = {0};
    search job = {.headings = 3};
    PD_TRY(run_search(&scope, a, options, DEFAULT_STARTS, &job));
    PD_AUTO(polyad_eigenpair_list) found = {.convergence = job.monitor.convergence};
    found.kinds = calloc((size_t)job.done, sizeof *found.kinds);
    found.hits = calloc((size_t)job.done, sizeof *found.hits);
    // NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not follow PD_AUTO
    if (!found.kinds || !found.hits)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the list of eigenpairs");
    found.count = keep_distinct(&job, found.hits);
    const polyad_tensor values = pd_scope_vector(&scope, POLYAD_F64, found.count);
    PD_TRY(scope.status);
    // NOLINTEND(clang-analyzer-unix.Malloc)
    PD_TRY(
        pd_tensor_new(a->entries.type, 2, (int64_t[]){a->dimension, found.count}, &found.vectors));
    for (int64_t j = 0; j < found.count; j++) {
        found.kinds[j] = job.pairs[j].kind;
        ((double *)values.data)[j] = job.pairs[j].value;
        for (int64_t i = 0; i < a->dimension; i++)
            pd_set_entry(&found.vectors, i, j, job.pairs[j].vector[i]);
    }
    PD_TRY(pd_export(&values, job.input.unit, a->entries.type, &found.values));
    PD_TRY(pd_note_convergence(&found.notes, &found.convergence));
    PD_HAND_OVER(found, pairs);
    return POLYAD_OK;
}

void polyad_eigenpair_list_free(polyad_eigenpair_list *pairs) {
    if (pairs) {
        polyad_tensor_free(&pairs->values);
        polyad_tensor_free(&pairs->vectors);
        free(pairs->kinds);
        free(pairs->hits);
        pd_notes_free(&pairs->notes);
        *pairs = (polyad_eigenpair_list){0};
    }
}

polyad_status polyad_best_rank_one(const polyad_symmetric *a,
                                   const polyad_eigenpairs_options *options,
                                   polyad_cp_model *model) {
    PD_REQUIRE_POINTER(model);
    PD_AUTO(pd_scope) scope = {0};
    search job = {.headings = 2};
    PD_TRY(run_search(&scope, a, options, RANK_ONE_STARTS, &job));
    const pd_eigenpair *best = job.pairs;
    for (const pd_eigenpair *pair = job.pairs; pair < job.pairs + job.done; pair++)
        if (fabs(pair->value) >
            fabs(best->value) + (pair->residual < best->residual ? -1e-14 : 1e-14))
            best = pair;
    const polyad_tensor vector = polyad_matrix_view(POLYAD_F64, best->vector, a->dimension, 1);
    const polyad_tensor weight = pd_vector_view(POLYAD_F64, &best->value, 1);
    PD_AUTO(polyad_cp_model) found = {.convergence = job.monitor.convergence};
    found.convergence.residual = best->residual;
    if (found.convergence.stop == POLYAD_CONVERGED &&
        best->residual > job.monitor.control.tolerance)
        found.convergence.stop = POLYAD_LIMIT;
    PD_AUTO(polyad_symmetric) term = {0};
    PD_TRY(polyad_symmetric_from_powers(&weight, &vector, a->order, &term));
    pd_map_tensors(PD_COMBINE, 1, &term.entries, -1, &job.input.tensor.entries, &term.entries);
    PD_TRY(polyad_symmetric_norm(&term, &found.relative_error));
    PD_TRY(pd_symmetric_cp_export(&best->value, &vector, a->order, job.input.unit, a->entries.type,
                                  &found));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}

const char *polyad_eigenpair_kind_name(polyad_eigenpair_kind kind) {
    static const char *const NAMES[] = {"maximum", "minimum", "saddle", "degenerate"};
    return (unsigned)kind <= POLYAD_DEGENERATE ? NAMES[kind] : "unknown";
}
