#include "decomp/cp/search.h"

#include "decomp/notes.h"
#include "tensor/dense/random.h"

#include <math.h>

enum {
    SPARE_TERMS = 2,
    MOST_STAGES = 24,
    STEPS_WHILE_GROWING = 15,
    STEPS_WHILE_PRUNING = 100
};

static const double SAME_ERROR = 1e-5;

static bool goes_on(const pd_cp_search *search, const pd_cp_fit *best, int64_t started) {
    if (best->starts == 0)
        return true;
    if (pd_cp_was_cancelled(best) || best->is_certain || best->terms.error <= search->enough)
        return false;
    return started < search->fewest_starts ||
           (started < search->most_starts && best->restarts.starts_at_best < search->agreement &&
            search->budget->spent < search->budget->limit);
}

static polyad_status improve(const pd_cp_search *search, const pd_gauss_newton_options *options,
                             pd_monitor *monitor, pd_terms *terms) {
    if (search->improve)
        return search->improve(search->context, options, monitor, terms);
    if (isinf(terms->error))
        PD_TRY(pd_fit_weights(search->target, options->ridge, terms));
    return pd_gauss_newton(search->target, options, monitor, terms);
}

// Keeps the strongest terms, or adds random ones; and if `steps` is not 0, fits them roughly.
static polyad_status change_rank(const pd_cp_search *search, pd_scope *scope, int64_t rank,
                                 int64_t steps, uint64_t seed, pd_terms *terms) {
    pd_terms next = pd_terms_new(scope, search->target, rank);
    const int64_t kept = pd_min(rank, pd_terms_rank(terms));
    PD_TRY(scope->status);
    PD_TRY(pd_terms_take_strongest(terms, kept, &next));
    pd_terms_randomize(search->target, pd_random_stream(seed, (uint64_t)rank), kept, &next);
    *terms = next;
    if (steps == 0)
        return POLYAD_OK;
    pd_monitor monitor = {
        .control = {.tolerance = search->monitor.control.tolerance,
                    .max_iterations = pd_min(steps, search->monitor.control.max_iterations)}};
    const pd_gauss_newton_options options = {
        .ridge = search->ridge, .is_trial = true, .cycles = &search->budget->spent};
    return improve(search, &options, &monitor, terms);
}

// Three kinds take turns, since each fails where another succeeds: random vectors; a fit with spare
// terms, which has fewer local minima, cut down again; and one that grows term by term, which finds
// weak terms after the strong ones.
static polyad_status draw_start(const pd_cp_search *search, int64_t index, uint64_t seed,
                                pd_terms *trial) {
    const int64_t rank = pd_terms_rank(trial);
    const int64_t stride = pd_divide_up(rank, MOST_STAGES);
    PD_AUTO(pd_scope) scope = {0};
    pd_terms terms = pd_terms_new(&scope, search->target, 0);
    PD_TRY(scope.status);
    for (int64_t more = rank + SPARE_TERMS; index % 3 == 1 && more > rank; more--)
        PD_TRY(change_rank(search, &scope, more, STEPS_WHILE_PRUNING, seed, &terms));
    for (int64_t fewer = stride; index % 3 == 2 && fewer < rank; fewer += stride)
        PD_TRY(change_rank(search, &scope, fewer, STEPS_WHILE_GROWING, seed, &terms));
    PD_TRY(change_rank(search, &scope, rank, 0, seed, &terms));
    pd_terms_copy(&terms, trial);
    return POLYAD_OK;
}

polyad_status pd_cp_search_run(const pd_cp_search *search, pd_cp_fit *best) {
    PD_AUTO(pd_scope) scope = {0};
    pd_terms trial = pd_terms_new(&scope, search->target, pd_terms_rank(&best->terms));
    PD_TRY(scope.status);
    for (int64_t started = 0; goes_on(search, best, started); started++, best->starts++) {
        const uint64_t seed = pd_random_stream(search->seed, (uint64_t)best->starts);
        const bool is_informed = started < search->informed;
        const pd_gauss_newton_options options = {
            .ridge = search->ridge,
            .is_trial = true,
            .rival = best->starts ? best->restarts.loss * (1 + SAME_ERROR) : INFINITY,
            .cycles = &search->budget->spent};
        pd_monitor monitor = search->monitor;
        trial.error = INFINITY;
        PD_TRY(is_informed ? search->start(search->context, started, seed, &trial)
                           : draw_start(search, started - search->informed, seed, &trial));
        PD_TRY(improve(search, &options, &monitor, &trial));
        if (!pd_restarts_record(&best->restarts, pd_terms_loss(&trial, search->ridge),
                                SAME_ERROR * best->restarts.loss, monitor.convergence))
            continue;
        pd_terms_copy(&trial, &best->terms);
        if (search->certify && monitor.convergence.stop == POLYAD_CONVERGED &&
            trial.error > search->enough)
            PD_TRY(search->certify(search->context, &trial, &best->is_certain));
    }
    best->is_unconfirmed = search->agreement > 1 && best->restarts.starts_at_best == 1 &&
                           best->starts > 1 && !best->is_certain &&
                           best->terms.error > search->enough && !pd_cp_was_cancelled(best);
    return POLYAD_OK;
}

polyad_status pd_cp_note_search(const pd_cp_fit *fit, polyad_notes *notes) {
    if (!fit->is_unconfirmed)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_UNCONFIRMED,
                   "Only one of %" PRId64
                   " starts reached this error, so a better fit may exist; try more starts.",
                   fit->starts);
}

polyad_status pd_cp_finish(const pd_cp_search *search, pd_cp_fit *best) {
    pd_monitor monitor = {.control = search->monitor.control,
                          .convergence = best->restarts.convergence};
    const pd_gauss_newton_options options = {.ridge = search->ridge,
                                             .cycles = &search->budget->spent};
    PD_TRY(improve(search, &options, &monitor, &best->terms));
    best->restarts.convergence = monitor.convergence;
    return POLYAD_OK;
}
