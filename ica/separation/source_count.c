// The decomposition misses terms that hardly stand out from the cumulant's noise, and may take some
// of that noise for one. The covariance, which it has not seen, shows both.
#include "ica/separation/mixing_vectors.h"

static const double WEAKEST_POWER = 0.1;
static const double CLEAR_FALL = 0.75; // of the misfit, for which a source is added

// A term that fits only noise has little power, or hardly a direction.
static bool are_all_sources(const pd_mixing_vectors *vectors) {
    for (int64_t r = 0; r < pd_vector_count(vectors); r++)
        if (((double *)vectors->powers.data)[r] < WEAKEST_POWER ||
            ((double *)vectors->errors.data)[r] > 2 * PD_LOOSE_ANGLE)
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
        if (are_all_sources(&other) && (step < 0 || misfit < CLEAR_FALL * best->misfit)) {
            pd_mixing_vectors_free(best);
            PD_HAND_OVER(other, best);
        }
    }
    return POLYAD_OK;
}

polyad_status pd_revise_count(const polyad_symmetric *c, const polyad_symmetric_cp_options *options,
                              pd_mixing_vectors *best) {
    const int64_t count = pd_vector_count(best);
    if (!are_all_sources(best))
        PD_TRY(walk(c, options, count - 1, -1, best));
    return pd_vector_count(best) == count
               ? walk(c, options, pd_max(count + 1, c->dimension), 1, best)
               : POLYAD_OK;
}
