// Fits of a tensor and of its halves at rising ranks.
#include "decomp/cp/terms.h"
#include "decomp/cp_checks/halves.h"
#include "decomp/cp_checks/suggestion.h"
#include "decomp/notes.h"
#include "decomp/observed.h"
#include "decomp/solvers/monitor.h"

#include <math.h>
#include <stdlib.h>

enum {
    HALF_SWEEPS = 500
};

static const double HALF_TOLERANCE = 1e-5;

static double count_entries(const polyad_tensor *x, const polyad_tensor *weights) {
    double count = 0;
    pd_nest nest;
    pd_cursor at;
    pd_nest_of(x, weights, x, &nest);
    pd_cursor_start(&at, &nest, 0);
    do {
        const pd_scalar entry = pd_get(x->type, x->data, at.offset[PD_A]);
        count += !isnan(creal(entry) + cimag(entry)) &&
                 pd_get(weights->type, weights->data, at.offset[PD_B]) != 0;
    } while (pd_cursor_next(&at));
    return count;
}

static polyad_status check_ranks(const polyad_cp_scan_options *options) {
    PD_REQUIRE(!options->cp.start && !options->cp.fixed,
               "a scan takes no start and no fixed modes, since those have one rank");
    PD_REQUIRE(options->first_rank >= 1 && options->first_rank <= PD_MOST_TERMS,
               "the first rank must be 1 to %d, not %" PRId64, PD_MOST_TERMS, options->first_rank);
    PD_REQUIRE(options->last_rank == 0 || (options->last_rank >= options->first_rank &&
                                           options->last_rank <= PD_MOST_TERMS),
               "the last rank must be %" PRId64 " to %d, not %" PRId64, options->first_rank,
               PD_MOST_TERMS, options->last_rank);
    return POLYAD_OK;
}

// Only two digits of the agreement matter. Restarts cost most where terms fit noise or cancel, and
// there they cannot save the rank.
static polyad_status find_agreement(const polyad_tensor *x, int mode, polyad_cp_options options,
                                    polyad_cp_candidate *candidate, bool *is_cancelled) {
    options.control = pd_control_with_defaults(&options.control, HALF_TOLERANCE, HALF_SWEEPS);
    if (options.starts == 0 && (candidate->gain < 1 || candidate->model.is_degenerate))
        options.starts = 1;
    PD_AUTO(polyad_cp_halves) halves = {0};
    const polyad_status status = pd_fit_halves(x, candidate->rank, mode, &options, &halves);
    if (status != POLYAD_OK)
        return status == POLYAD_ERROR_DATA ? POLYAD_OK : status;
    *is_cancelled = pd_was_cancelled(&halves.models[0]) || pd_was_cancelled(&halves.models[1]);
    candidate->agreement = *is_cancelled ? NAN : halves.agreement;
    return POLYAD_OK;
}

polyad_status polyad_cp_scan(const polyad_tensor *x, const polyad_cp_scan_options *options,
                             polyad_cp_ranks *scan) {
    polyad_cp_scan_options settings = options ? *options : (polyad_cp_scan_options){0};
    settings.first_rank += settings.first_rank == 0;
    PD_REQUIRE_POINTER(scan);
    PD_TRY(check_ranks(&settings));
    PD_AUTO(polyad_cp_ranks) found = {.mode = settings.mode ? *settings.mode : POLYAD_LONGEST_MODE};
    PD_TRY(pd_choose_halved_mode(x, &settings.cp.numbering, &found.mode));
    PD_AUTO(pd_scope) scope = {0};
    pd_observed data;
    PD_TRY(pd_weighted_of(&scope, x, settings.cp.weights, &data));
    pd_scan_facts facts = {.x = x,
                           .data = &data,
                           .entries = settings.cp.weights ? count_entries(x, settings.cp.weights)
                                                          : data.count};
    const int64_t first = settings.first_rank;
    const int64_t last =
        settings.last_rank ? settings.last_rank : pd_max(first, pd_highest_rank(&facts));
    bool is_cancelled = false;
    PD_AUTO(polyad_cp_model) below = {0};
    if (first > 1) {
        PD_TRY(polyad_cp(x, first - 1, &settings.cp, &below));
        facts.below = &below;
        is_cancelled = pd_was_cancelled(&below);
    }
    found.candidates = calloc((size_t)(last - first + 1), sizeof *found.candidates);
    if (!found.candidates)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate the models of a scan");
    do {
        polyad_cp_candidate *candidate = &found.candidates[found.count];
        candidate->rank = first + found.count++;
        candidate->agreement = NAN;
        PD_TRY(polyad_cp(x, candidate->rank, &settings.cp, &candidate->model));
        PD_TRY(pd_measure_gain(&facts, &found));
        is_cancelled |= pd_was_cancelled(&candidate->model);
        if (!is_cancelled)
            PD_TRY(find_agreement(x, found.mode, settings.cp, candidate, &is_cancelled));
    } while (!is_cancelled && first + found.count <= last &&
             (settings.last_rank || !pd_scan_is_settled(&facts, &found)));
    PD_TRY(pd_suggest_rank(&facts, &found));
    PD_HAND_OVER(found, scan);
    return POLYAD_OK;
}

void polyad_cp_ranks_free(polyad_cp_ranks *scan) {
    if (!scan)
        return;
    for (int64_t i = 0; i < scan->count; i++)
        polyad_cp_model_free(&scan->candidates[i].model);
    free(scan->candidates);
    pd_notes_free(&scan->notes);
    *scan = (polyad_cp_ranks){0};
}
