#include "decomp/symmetric_cp/whitened.h"

#include "decomp/symmetric_cp/standardized.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double RIGHT_ANGLE = 0.1; // a cosine
// Shares left: one too small for a further term, and the most for a fit with fewer terms than the
// plain one.
static const double LEAST_LEFT = 0.08, MOST_LEFT = 0.3;
static const double HINT = 0.5, STRONG_HINT = 1.5; // misfits

void pd_sample_check_free(pd_sample_check *check) {
    pd_whitened_fit_free(&check->whitened);
}

static bool are_orthogonal(const polyad_tensor *vectors) {
    for (int64_t r = 0; r < vectors->extent[1]; r++) {
        for (int64_t s = 0; s < r; s++) {
            double cosine = 0;
            for (int64_t i = 0; i < vectors->extent[0]; i++)
                cosine += *pd_at(vectors, i, r) * *pd_at(vectors, i, s);
            if (fabs(cosine) > RIGHT_ANGLE)
                return false;
        }
    }
    return true;
}

static bool hints_at_more(const pd_whitened_fit *f, double misfit) {
    return f->misfit >= misfit && pd_share_left(f) >= LEAST_LEFT;
}

// A further source leaves little, and so may hide where the terms fill the channels, of which a
// common reference may take one. It would bend the angles of the others, but so does noise.
static bool is_certain(const pd_whitened_fit *f) {
    const int64_t count = pd_whitened_count(f);
    const int64_t n = f->whitening.cumulant.dimension;

    if (count != f->axes.significant)
        return count > f->axes.significant && !f->is_marginal && f->misfit < HINT &&
               pd_share_left(f) < MOST_LEFT;
    if (count < n || n < f->whitening.patterns.extent[0] - 1)
        return pd_leaves_nothing(f) || isnan(f->misfit);
    return pd_leaves_nothing(f) && are_orthogonal(f->terms.factors) &&
           !hints_at_more(f, STRONG_HINT);
}

// A floor is noise if it is flat, as that of rounding is, or Gaussian.
static polyad_status is_floor_empty(const pd_sample_tensor *tensor,
                                    const pd_principal_axes *principal, uint64_t seed,
                                    bool *is_empty) {
    *is_empty = principal->is_flat || principal->is_whole;
    if (principal->is_flat || !principal->is_whole || principal->floor == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_whitening) w = {0};
    pd_significance axes;
    PD_TRY(
        pd_whitening_of(&scope, tensor, principal, principal->signal, principal->floor, seed, &w));
    PD_TRY(pd_significance_of(&w, &axes));
    *is_empty = axes.significant == 0 && !axes.is_close;
    return POLYAD_OK;
}

polyad_status pd_sample_check_of(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                 const polyad_symmetric_cp_options *options,
                                 pd_sample_check *check) {
    pd_whitened_fit *f = &check->whitened;
    if (rank == 1 || rank > PD_MOST_WHITENED)
        return POLYAD_OK;
    PD_TRY(pd_principal_axes_of(scope, tensor, rank, &check->principal));
    if (check->principal.signal < pd_max(rank, 1))
        return POLYAD_OK;
    PD_TRY(pd_whitening_of(scope, tensor, &check->principal, 0, check->principal.signal,
                           options->seed, &f->whitening));
    PD_TRY(pd_fit_whitened(scope, f, rank == 0, options->seed));
    if (pd_whitened_count(f) == 0 || (rank && pd_whitened_count(f) != rank))
        return POLYAD_OK;
    PD_TRY(pd_colour_terms(scope, tensor, f, options->ridge, &check->terms, &check->errors));
    return rank == 0 && is_certain(f)
               ? is_floor_empty(tensor, &check->principal, options->seed, &check->is_settled)
               : POLYAD_OK;
}

// Whether the plain fit's further terms may be real.
static bool is_outdone(const pd_whitened_fit *f, const polyad_cp_model *plain) {
    const int64_t more = plain->weights.extent[0] - pd_whitened_count(f);
    if (more <= 0 || is_certain(f))
        return false;
    if (pd_whitened_count(f) < f->axes.significant)
        return true;
    // Terms that are not unique, or that cancel, say nothing of the sources.
    if (polyad_notes_find(&plain->notes, POLYAD_NOTE_NOT_UNIQUE) ||
        polyad_notes_find(&plain->notes, POLYAD_NOTE_DEGENERATE))
        return false;
    if (plain->weights.extent[0] > f->whitening.cumulant.dimension)
        return true;
    // Standardized terms were judged as these, but without the samples. Of others, slow noise
    // accounts for as many as it gave here.
    return !polyad_notes_find(&plain->notes, POLYAD_NOTE_STANDARDIZED) &&
           more > f->axes.apparent - f->axes.significant && pd_share_left(f) > MOST_LEFT;
}

// Where the check is neither certain nor suspicious, the plain fit's own verdict stands.
static bool is_doubtful(const pd_whitened_fit *f, bool was_doubtful) {
    const int64_t count = pd_whitened_count(f);
    if (f->axes.is_close || f->axes.may_hide || count < f->axes.significant)
        return true;
    if (is_certain(f))
        return false;
    if (isnan(f->misfit))
        return was_doubtful && count == f->whitening.patterns.extent[0] &&
               pd_share_left(f) > MOST_LEFT / 2;
    return was_doubtful || count > f->axes.significant || hints_at_more(f, HINT);
}

polyad_status pd_judge_plain_fit(const pd_sample_check *check, const polyad_cp_model *plain,
                                 pd_sample_verdict *verdict) {
    const pd_whitened_fit *f = &check->whitened;
    const polyad_notes *notes = &plain->notes;
    *verdict =
        (pd_sample_verdict){.is_doubtful = polyad_notes_find(notes, POLYAD_NOTE_DOUBTFUL_RANK)};
    // The rank of what may be only sampling error is a guess.
    const bool is_checked = f->whitening.cumulant.dimension > 0;
    if (is_checked && plain->rank_choice != POLYAD_RANK_GIVEN)
        verdict->is_doubtful |= !check->errors || f->axes.may_hide;
    if (!check->errors || plain->weights.extent[0] > PD_MOST_WHITENED)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor vectors = pd_scope_copy(&scope, POLYAD_F64, plain->factors);
    PD_TRY(scope.status);
    bool holds = true;
    if (!check->is_settled)
        PD_TRY(pd_signal_holds(&check->principal, &vectors, &holds));
    if (!holds)
        return POLYAD_OK;
    if (is_outdone(f, plain)) {
        verdict->is_doubtful |= f->misfit < PD_CHANCE_MISFIT; // fewer terms would do
        return POLYAD_OK;
    }
    const bool has_more = plain->weights.extent[0] > pd_whitened_count(f);
    verdict->is_counted = true;
    verdict->is_doubtful =
        plain->rank_choice != POLYAD_RANK_GIVEN && is_doubtful(f, verdict->is_doubtful || has_more);
    PD_TRY(pd_vectors_differ(&check->terms, NULL, &vectors, &verdict->is_replaced));
    verdict->is_replaced |= polyad_notes_find(notes, POLYAD_NOTE_STANDARDIZED) ||
                            polyad_notes_find(notes, POLYAD_NOTE_DEGENERATE);
    return POLYAD_OK;
}
