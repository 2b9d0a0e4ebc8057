#include "decomp/symmetric_cp/result.h"

#include "decomp/cp/model.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "decomp/symmetric_cp/standardized.h"

#include <math.h>

// In radians. The errors that a stored tensor shows are too low for heavy tails.
static const double LOOSE_ANGLE = 0.12;

polyad_status pd_note_rank(polyad_rank_choice choice, bool is_doubtful, int64_t rank,
                           polyad_notes *notes) {
    const bool is_gap = choice == POLYAD_RANK_BY_GAP;
    pd_notes_remove(notes, POLYAD_NOTE_DOUBTFUL_RANK);
    pd_notes_remove(notes, POLYAD_NOTE_ESTIMATED_RANK);
    if (is_doubtful)
        return pd_note(notes, POLYAD_NOTE_DOUBTFUL_RANK,
                       "Nothing clearly parts the terms from noise, so the rank %" PRId64
                       " is a guess; give a rank or a relative error.",
                       rank);
    if (!is_gap && choice != POLYAD_RANK_BY_FALL)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_ESTIMATED_RANK,
                   "The rank %" PRId64 " was taken at %s, and the rest counts as noise.", rank,
                   is_gap ? "a gap in the spectrum" : "a steep fall of the fitted error");
}

static polyad_status add_notes(const pd_symmetric_outcome *outcome, polyad_notes *notes) {
    const int64_t found = pd_terms_rank(&outcome->fit.terms);
    PD_TRY(pd_cp_note_search(&outcome->fit, notes));
    if (outcome->may_miss_exact)
        PD_TRY(pd_note(notes, POLYAD_NOTE_INEXACT,
                       "The spectrum allows an exact fit at this rank, but none of %" PRId64
                       " starts found one.",
                       outcome->fit.starts));
    if (outcome->wanted_error > 0 && outcome->fit.terms.error > outcome->wanted_error &&
        !pd_cp_was_cancelled(&outcome->fit))
        PD_TRY(pd_note(notes, POLYAD_NOTE_ERROR_NOT_MET,
                       "The relative error at rank %" PRId64
                       " is %.3g, which is above the %.3g that was asked for.",
                       found, outcome->fit.terms.error, outcome->wanted_error));
    PD_TRY(pd_note_rank(outcome->choice, outcome->has_doubtful_rank, found, notes));
    if (outcome->errors) {
        PD_TRY(pd_note_standardized("in a basis that makes them alike in size", notes));
        PD_TRY(pd_note_loose(found, outcome->errors, LOOSE_ANGLE, notes));
    }
    if (found < outcome->rank)
        PD_TRY(pd_note(notes, POLYAD_NOTE_LOWER_RANK,
                       "Only %" PRId64 " of %" PRId64
                       " terms are needed; the others have the weight 0.",
                       found, outcome->rank));
    if (outcome->is_ambiguous)
        PD_TRY(pd_note(notes, POLYAD_NOTE_NOT_UNIQUE,
                       "The rank %" PRId64
                       " is too high for the terms to be unique: others fit as well.",
                       found));
    return POLYAD_OK;
}

polyad_status pd_symmetric_model_of(const pd_symmetric_outcome *outcome, double unit,
                                    polyad_type type, polyad_cp_model *model) {
    const pd_terms *terms = &outcome->fit.terms;
    const int64_t rank = pd_max(outcome->rank, pd_terms_rank(terms));
    PD_AUTO(pd_scope) scope = {0};
    const pd_terms all = {
        .vectors = pd_scope_matrix(&scope, terms->vectors.type, terms->vectors.extent[0], rank),
        .weights = pd_scope_zeros(&scope, rank, sizeof(double))};
    const polyad_tensor spectrum = pd_scope_copy(&scope, POLYAD_F64, &outcome->spectrum);
    PD_TRY(scope.status);
    pd_fill(0, &all.vectors);
    PD_TRY(pd_terms_take_strongest(terms, pd_terms_rank(terms), &all));
    for (double *value = spectrum.data; value < (double *)spectrum.data + spectrum.extent[0];
         value++)
        *value = fabs(*value);
    PD_AUTO(polyad_cp_model) found = {.relative_error = terms->error,
                                      .convergence = outcome->fit.restarts.convergence,
                                      .starts = outcome->fit.starts,
                                      .starts_at_best = outcome->fit.restarts.starts_at_best,
                                      .rank_choice = outcome->choice};
    PD_TRY(pd_export(&spectrum, unit, POLYAD_F64, &found.spectrum));
    PD_TRY(pd_symmetric_cp_export(all.weights, &all.vectors, outcome->order, unit, type, &found));
    PD_TRY(add_notes(outcome, &found.notes));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
