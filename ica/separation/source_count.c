// The decomposition misses terms that hardly stand out from the cumulant's noise, and may take some
// of that noise for one. The covariance, which it has not seen, shows both.
#include "decomp/notes.h"
#include "ica/separation/mixing_vectors.h"

#include <math.h>

enum {
    REACH = 2 // of the tested counts, to either side
};

static const double CLEAR_FALL = 0.75; // of the misfit, for which a source is added
static const double STEEP_RISE = 2;    // of the misfit, for which none is dropped

// A term that fits only noise has little power, or hardly a direction.
typedef struct {
    double least_power, most_error;
} standard;

static const standard FIRM = {0.3, PD_LOOSE_ANGLE};
static const standard STRONG = {0.25, INFINITY}; // if loose, they stay and are noted
static const standard SOURCES = {0.1, 2 * PD_LOOSE_ANGLE};
static const standard NEEDED = {0.2, 3 * PD_LOOSE_ANGLE}; // where fewer have failed the test

// With as many parameters as entries any cumulant is fitted, and no residual gives the errors.
static bool is_saturated(const polyad_symmetric *c, int64_t count) {
    return count * c->dimension >= c->entries.extent[0];
}

static bool meets(const pd_mixing_vectors *vectors, standard wanted) {
    for (int64_t r = 0; r < pd_vector_count(vectors); r++)
        if (((double *)vectors->powers.data)[r] < wanted.least_power ||
            ((double *)vectors->errors.data)[r] > wanted.most_error)
            return false;
    return !polyad_notes_find(&vectors->terms.notes, POLYAD_NOTE_NOT_UNIQUE);
}

static bool was_cancelled(const pd_mixing_vectors *vectors) {
    return vectors->terms.convergence.stop == POLYAD_CANCELLED;
}

// Steps through the counts for as long as the misfit falls.
static polyad_status walk(const polyad_symmetric *c, const polyad_symmetric_cp_options *options,
                          int64_t count, int64_t step, pd_mixing_vectors *best) {
    double misfit = best->misfit;
    for (; count >= 1 && count <= PD_MOST_VECTORS && !was_cancelled(best); count += step) {
        PD_AUTO(pd_mixing_vectors) other = {0};
        PD_TRY(pd_mixing_vectors_fit(c, count, options, &other));
        if (was_cancelled(&other))
            best->terms.convergence.stop = POLYAD_CANCELLED;
        if (was_cancelled(&other) || !(other.misfit < misfit))
            break;
        misfit = other.misfit;
        const bool is_wanted = step < 0 || misfit < CLEAR_FALL * best->misfit;
        if (meets(&other, is_wanted ? SOURCES : FIRM)) {
            pd_mixing_vectors_free(best);
            PD_HAND_OVER(other, best);
        }
    }
    return POLYAD_OK;
}

// More vectors always fit the covariance more closely, so only the test can tell how many it needs.
// It hardly notices two that are nearly parallel, so further firm ones are taken too.
// One that is only plausible leaves the count in doubt.
static polyad_status take_fewest_that_pass(const pd_sample_view *whitened,
                                           const polyad_symmetric *c,
                                           const polyad_symmetric_cp_options *options,
                                           pd_mixing_vectors *best) {
    const int64_t n = c->dimension;
    const int64_t found = pd_vector_count(best);
    const bool passes = best->verdict == PD_MISFIT_BY_CHANCE;
    const int64_t first = is_saturated(c, found) ? n : pd_max(n, found - REACH);
    const int64_t last = passes ? found - 1 : pd_min(pd_max(found, n) + REACH, PD_MOST_VECTORS);
    int64_t plausible = meets(best, NEEDED) ? found : 0; // the last such count to be fitted
    bool is_replaced = false;
    for (int64_t count = first; count <= last && !is_saturated(c, count); count++) {
        if (count == found)
            continue;
        PD_AUTO(pd_mixing_vectors) other = {0};
        PD_TRY(pd_mixing_vectors_fit(c, count, options, &other));
        if (was_cancelled(&other)) {
            best->terms.convergence.stop = POLYAD_CANCELLED;
            break;
        }
        plausible = meets(&other, NEEDED) ? count : plausible;
        const bool is_fit = meets(&other, is_replaced ? FIRM : count < found ? SOURCES : NEEDED);
        // Among few channels the test is weak, so a pass does not excuse a far greater misfit.
        const bool is_far_worse =
            passes && !is_saturated(c, found) && other.misfit > STEEP_RISE * best->misfit;
        if (is_fit && !is_far_worse)
            PD_TRY(pd_test_misfit(whitened, &other));
        if (other.verdict == PD_MISFIT_BY_CHANCE) {
            pd_mixing_vectors_free(best);
            PD_HAND_OVER(other, best);
            is_replaced = true;
        } else if (is_replaced || (!is_fit && count > found)) {
            break;
        }
    }
    if (!is_replaced || plausible != pd_vector_count(best) + 1)
        return POLYAD_OK;
    return pd_note(&best->terms.notes, POLYAD_NOTE_DOUBTFUL_RANK, "One more term may be real.");
}

polyad_status pd_revise_count(const pd_sample_view *whitened, const polyad_symmetric *c,
                              const polyad_symmetric_cp_options *options, pd_mixing_vectors *best) {
    const int64_t count = pd_vector_count(best);
    if (!meets(best, SOURCES))
        PD_TRY(walk(c, options, count - 1, -1, best));
    if (pd_vector_count(best) == count)
        PD_TRY(walk(c, options, pd_max(count + 1, c->dimension), 1, best));
    if (was_cancelled(best))
        return POLYAD_OK;
    PD_TRY(pd_test_misfit(whitened, best));
    const bool is_in_doubt =
        is_saturated(c, pd_vector_count(best)) || best->verdict == PD_MISFIT_SIGNIFICANT ||
        (best->verdict == PD_MISFIT_BY_CHANCE && !meets(best, STRONG) && !meets(best, SOURCES));
    return is_in_doubt ? take_fewest_that_pass(whitened, c, options, best) : POLYAD_OK;
}
