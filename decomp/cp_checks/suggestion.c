// The best term of white noise of variance v has a square of about v (sum_n sqrt(I_n))^2 at most.
// A rank's gain is d log(e_below^2 / e^2) over that sum's square, with e the error and d the
// entries less the unknowns; so noise gains less than 1. Uneven noise gains more, so a small gain
// is measured again with weights (uneven_noise.c). Where the error falls to noise, that decides.
// Real data often hold more than noise beside their terms, and then the checks decide.
#include "decomp/cp_checks/suggestion.h"

#include "decomp/cp_checks/halves.h"
#include "decomp/cp_checks/uneven_noise.h"
#include "decomp/notes.h"
#include "tensor/dense/tensor.h"

#include <math.h>
#include <stdio.h>

enum {
    HIGHEST_RANK = 30,
    RANKS_THAT_FAIL = 3, // and so end a scan
    HIDDEN_TERMS = 12    // of equal size, which a scan must not take for noise
};

static const double LEAST_CONSISTENCY = 80, FAIR_CONSISTENCY = 50;
static const double CLEAR_STEP = 3;     // from a gain down to noise
static const double STEEP_STEP = 5;     // down to gains that are more than noise
static const double THINNING = 0.8;     // of the gain over two ranks
static const double USUAL_NOISE = 0.7;  // its gain; a lower one is a local minimum's
static const double MOST_NOISE = 30;    // that uneven noise gains
static const double LEAST_LEFT = 0.2;   // of the error, by a term that fits such noise
static const double NOISE_MARGIN = 0.5; // in deviations of the noise
static const double SPIKE = 0.5;        // of a term's square, in one entry

static double freedom_at(const pd_scan_facts *facts, int64_t rank) {
    double unknowns = facts->x->order == 2 ? 2 - (double)rank : 1; // a matrix's terms can be mixed
    for (int n = 0; n < facts->x->order; n++)
        unknowns += (double)facts->x->extent[n] - 1;
    return facts->entries - (double)rank * unknowns;
}

static double noise_bound(const pd_scan_facts *facts) {
    double sum = NOISE_MARGIN;
    for (int n = 0; n < facts->x->order; n++)
        sum += facts->x->extent[n] > 1 ? sqrt((double)facts->x->extent[n]) : 0;
    return sum * sum;
}

// Sweeps leave more than rounding.
static double exact_error(const pd_scan_facts *facts) {
    return pd_is_single(facts->x->type) ? 1e-5 : 1e-10;
}

int64_t pd_highest_rank(const pd_scan_facts *facts) {
    int64_t rank = 1;
    while (rank < HIGHEST_RANK && freedom_at(facts, rank + 1) > 0)
        rank++;
    return rank;
}

static double error_of(const polyad_cp_model *model) {
    return model ? model->relative_error : 1;
}

static const polyad_cp_model *best_below(const pd_scan_facts *facts, const polyad_cp_ranks *scan,
                                         int64_t place) {
    const polyad_cp_model *best = facts->below;
    for (int64_t i = 0; i < place; i++)
        if (scan->candidates[i].model.relative_error < error_of(best))
            best = &scan->candidates[i].model;
    return best;
}

static double gain_of(const pd_scan_facts *facts, int64_t rank, double fall) {
    return fmax(fall, 0) * fmax(freedom_at(facts, rank), 0) / noise_bound(facts);
}

static double plain_gain(const pd_scan_facts *facts, const polyad_cp_ranks *scan, int64_t place) {
    const polyad_cp_candidate *candidate = &scan->candidates[place];
    const double error = fmax(candidate->model.relative_error, exact_error(facts));
    return gain_of(facts, candidate->rank,
                   2 * log(error_of(best_below(facts, scan, place)) / error));
}

// The weighed gain only tells terms from noise. It understates a real term, which raises the
// variances that it is weighed by.
polyad_status pd_measure_gain(const pd_scan_facts *facts, polyad_cp_ranks *scan) {
    const int64_t place = scan->count - 1;
    polyad_cp_candidate *last = &scan->candidates[place];
    last->gain = plain_gain(facts, scan, place);
    const double error = last->model.relative_error;
    const polyad_cp_model *below = best_below(facts, scan, place);
    if (last->gain <= 1 || last->gain > MOST_NOISE || error <= exact_error(facts) ||
        error < LEAST_LEFT * error_of(below))
        return POLYAD_OK;
    double fall = 0;
    PD_TRY(pd_fall_in_uneven_noise(facts->data, facts->entries, below, &last->model, &fall));
    const double weighed = gain_of(facts, last->rank, fall);
    last->gain = weighed < 1 ? weighed : last->gain;
    return POLYAD_OK;
}

static bool is_reproduced(const polyad_cp_candidate *candidate) {
    return !candidate->model.is_degenerate && !(candidate->agreement < PD_LEAST_AGREEMENT);
}

static bool is_overfitted(const polyad_cp_candidate *candidate) {
    return !is_reproduced(candidate) && !(candidate->model.core_consistency > 0);
}

// A weak term may fail the checks though it is real: halves hold only half its signal.
static bool may_be_real(const polyad_cp_candidate *candidate) {
    return candidate->gain > 1 && !candidate->model.is_degenerate &&
           candidate->model.core_consistency >= FAIR_CONSISTENCY;
}

// Whether some term lies mostly in one entry. The factors' columns have unit length.
static bool has_spike(const polyad_cp_model *model) {
    for (int64_t r = 0; r < model->weights.extent[0]; r++) {
        double peak = 1;
        for (int n = 0; n < model->order; n++) {
            const polyad_tensor *factor = &model->factors[n];
            double largest = 0;
            for (int64_t i = 0; i < factor->extent[0]; i++)
                largest = fmax(largest, cabs(pd_entry(factor, i, r)));
            peak *= largest;
        }
        if (peak * peak > SPIKE)
            return true;
    }
    return false;
}

// A gain over the largest at a higher rank, or 0 for the last.
static double step_after(const polyad_cp_ranks *scan, int64_t place) {
    double largest = USUAL_NOISE;
    for (int64_t i = place + 1; i < scan->count; i++)
        largest = fmax(largest, scan->candidates[i].gain);
    return place + 1 < scan->count ? scan->candidates[place].gain / largest : 0;
}

// The same, though the next rank's gain counts as it was before weighing.
static double plain_step_after(const pd_scan_facts *facts, const polyad_cp_ranks *scan,
                               int64_t place) {
    return fmin(step_after(scan, place),
                scan->candidates[place].gain / plain_gain(facts, scan, place + 1));
}

// Collinear terms have a low core consistency at the right rank too, and beyond an extent there is
// none. So a steep step may stand for it.
static bool passes_checks(const polyad_cp_ranks *scan, int64_t place) {
    const polyad_cp_candidate *candidate = &scan->candidates[place];
    return candidate->gain > 1 && is_reproduced(candidate) &&
           (candidate->model.core_consistency >= LEAST_CONSISTENCY ||
            step_after(scan, place) > STEEP_STEP);
}

// Places among the candidates, or -1.
typedef struct {
    int64_t exact;    // the first
    int64_t gaining;  // the last that gains more than noise
    int64_t unbroken; // the last up to which all do
    int64_t passing;  // the last
    int64_t steep;    // the last that gains more than noise, and has a steep step after it
    bool is_clear;    // the gains step down to noise
} landmarks;

static landmarks survey(const pd_scan_facts *facts, const polyad_cp_ranks *scan) {
    const polyad_cp_candidate *all = scan->candidates;
    landmarks found = {.exact = -1, .gaining = -1, .unbroken = -1, .passing = -1, .steep = -1};
    for (int64_t i = 0; i < scan->count && found.exact < 0; i++) {
        if (all[i].model.relative_error <= exact_error(facts) &&
            (all[i].rank == 1 || freedom_at(facts, all[i].rank) > 0))
            found.exact = i;
        found.gaining = all[i].gain > 1 ? i : found.gaining;
        found.unbroken += all[i].gain > 1 && found.unbroken == i - 1;
        found.passing = passes_checks(scan, i) ? i : found.passing;
        found.steep = all[i].gain > 1 && step_after(scan, i) > STEEP_STEP ? i : found.steep;
    }
    found.is_clear = found.gaining >= 0 && step_after(scan, found.gaining) > CLEAR_STEP;
    return found;
}

bool pd_scan_is_settled(const pd_scan_facts *facts, const polyad_cp_ranks *scan) {
    const landmarks found = survey(facts, scan);
    const int64_t last = scan->count - 1;
    const polyad_cp_candidate *all = scan->candidates;
    if (found.exact >= 0)
        return true;
    // In a small tensor, one of many terms takes no larger share of the rest than noise would.
    const double share = noise_bound(facts) / freedom_at(facts, all[last].rank);
    const bool may_hide_terms = share * (double)(HIDDEN_TERMS - all[last].rank) > 1;
    if (last - found.gaining >= 2)
        return found.is_clear || !may_hide_terms;
    // Weighing may take one sparse term for noise, while others are still unfitted.
    if (found.gaining < last)
        return found.is_clear && !may_hide_terms &&
               plain_step_after(facts, scan, found.gaining) > CLEAR_STEP;
    if (last - found.passing < RANKS_THAT_FAIL || last < RANKS_THAT_FAIL - 1)
        return false;
    if (may_be_real(&all[last]) || may_be_real(&all[last - 1]))
        return false;
    // Noise that is not white gains more than white noise does, but little, and at every rank.
    const bool gains_little = share * all[last].gain * HIDDEN_TERMS < 1 ||
                              (found.steep >= 0 && all[last].gain < CLEAR_STEP);
    if (gains_little && is_overfitted(&all[last]) && is_overfitted(&all[last - 1]))
        return true;
    // As terms run out, each takes a larger share of the rest. Other structure thins out instead.
    return last >= RANKS_THAT_FAIL && all[last].gain < THINNING * all[last - 2].gain &&
           all[last].gain < all[last - 1].gain;
}

// A spike gains more than noise would, but lies in one half only, and stands out less than the
// terms. A weak term may fail in the halves too, but ends a run of ranks that all gain.
static bool is_told_from_noise(const pd_scan_facts *facts, const landmarks *found,
                               const polyad_cp_ranks *scan) {
    if (found->gaining < 0 || found->gaining == scan->count - 1)
        return false;
    const polyad_cp_candidate *last = &scan->candidates[found->gaining];
    if (is_reproduced(last))
        return true;
    const double rival = found->passing < 0 ? 0 : step_after(scan, found->passing);
    if (found->is_clear && plain_step_after(facts, scan, found->gaining) > rival)
        return true;
    // Rank 1 stands out in any data with a large mean.
    const bool stands_out = rival > STEEP_STEP && scan->candidates[found->passing].rank > 1;
    return found->unbroken == found->gaining && !last->model.is_degenerate && !stands_out &&
           !has_spike(&last->model);
}

static void choose(const pd_scan_facts *facts, const landmarks *found, polyad_cp_ranks *scan) {
    if (found->exact >= 0) {
        scan->criterion = POLYAD_SCAN_EXACT;
        scan->suggested = found->exact;
    } else if (is_told_from_noise(facts, found, scan)) {
        scan->criterion = POLYAD_SCAN_NOISE;
        scan->suggested = found->gaining;
    } else if (found->steep > found->passing &&
               (found->passing < 0 ||
                step_after(scan, found->steep) > step_after(scan, found->passing))) {
        scan->criterion = POLYAD_SCAN_FALL;
        scan->suggested = found->steep;
    } else {
        scan->criterion = found->passing >= 0 ? POLYAD_SCAN_CHECKS : POLYAD_SCAN_NONE;
        scan->suggested = pd_max(found->passing, 0);
    }
}

// NULL if there is none.
static const char *doubt_about(const pd_scan_facts *facts, const landmarks *found,
                               const polyad_cp_ranks *scan) {
    const polyad_cp_candidate *chosen = &scan->candidates[scan->suggested];
    if (scan->criterion == POLYAD_SCAN_NONE)
        return found->gaining >= 0
                   ? "no model both gains more than noise would and passes the checks"
               : chosen->rank > 1 ? "no rank gains more than noise would; scan lower ranks"
                                  : "no term gains more than it would from noise alone";
    if (scan->criterion == POLYAD_SCAN_EXACT && chosen->rank > 1 &&
        error_of(facts->below) <= exact_error(facts))
        return "a lower rank is exact too";
    if (chosen->model.is_degenerate)
        return "its model is degenerate";
    if (scan->criterion == POLYAD_SCAN_EXACT)
        return NULL;
    if (scan->suggested == scan->count - 1)
        return "it is the last that was fitted; scan higher ranks";
    if (!is_reproduced(chosen))
        return "fits of two halves do not agree on its terms";
    const bool may_be_a_mean = chosen->rank == 1 && may_be_real(chosen + 1);
    if (scan->criterion == POLYAD_SCAN_CHECKS &&
        (found->steep != scan->suggested || found->is_clear || may_be_a_mean))
        return "higher ranks still gain much, though they fail the checks";
    return NULL;
}

polyad_status pd_suggest_rank(const pd_scan_facts *facts, polyad_cp_ranks *scan) {
    static const char *const REASONS[] = {
        [POLYAD_SCAN_EXACT] = "is the lowest of the scan that fits exactly",
        [POLYAD_SCAN_NOISE] = "is the last that lowers the error by more than noise would",
        [POLYAD_SCAN_CHECKS] =
            "is the highest that passes the checks of its core, its halves and its degeneracy",
        [POLYAD_SCAN_FALL] = "is the last at which the error falls steeply",
        [POLYAD_SCAN_NONE] = "is only the lowest of the scan, since nothing supports any rank"};
    const landmarks found = survey(facts, scan);
    choose(facts, &found, scan);
    const int64_t rank = scan->candidates[scan->suggested].rank;
    snprintf(scan->reason, sizeof scan->reason, "Rank %" PRId64 " %s.", rank,
             REASONS[scan->criterion]);
    const char *doubt = doubt_about(facts, &found, scan);
    return doubt ? pd_note(&scan->notes, POLYAD_NOTE_DOUBTFUL_RANK,
                           "Rank %" PRId64 " is doubtful: %s.", rank, doubt)
                 : POLYAD_OK;
}

const char *polyad_scan_criterion_name(polyad_scan_criterion criterion) {
    static const char *const NAMES[] = {"exact", "noise", "checks", "fall", "none"};
    return (unsigned)criterion <= POLYAD_SCAN_NONE ? NAMES[criterion] : "unknown";
}
