// PARAFAC2 (Harshman 1972; Kiers, ten Berge and Bro 1999): the A, B, C and P_k that minimize
//
//     sum_k |X_k - P_k B D_k C^T|^2,   with P_k' P_k = I and D_k = diag(weights * row k of A).
#include "decomp/canonical.h"
#include "decomp/cp/consistency.h"
#include "decomp/cp/model.h"
#include "decomp/notes.h"
#include "decomp/parafac2/input.h"
#include "decomp/parafac2/search.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_STEPS = 5000,
    FEWEST_UNIQUE = 4 // slices; the cross-products of fewer have no more entries than unknowns
};

static polyad_status constraints_of(const polyad_parafac2_options *options, polyad_type type,
                                    pd_constraints *constraints) {
    const polyad_mode_set allowed = POLYAD_MODE(PD_SLICE_MODE) | POLYAD_MODE(PD_COLUMN_MODE);
    const int64_t first = options->numbering.first_index;
    PD_REQUIRE(options->nonnegative == POLYAD_ALL_MODES || !(options->nonnegative & ~allowed),
               "only modes %" PRId64 " and %" PRId64
               " can be non-negative, and not the profiles, which vary between slices",
               first + PD_SLICE_MODE, first + PD_COLUMN_MODE);
    PD_REQUIRE(!options->nonnegative || !pd_is_complex(type),
               "a fit of complex slices cannot be non-negative");
    *constraints = (pd_constraints){.nonnegative = options->nonnegative & allowed};
    return POLYAD_OK;
}

// P_k takes up any phase that is common to a row of A. So each row is turned to agree with the sum
// of those before it.
static polyad_status orient_slices(const pd_slices *slices, const pd_terms *terms) {
    const pd_parafac2_factors f = pd_parafac2_factors_of(slices, terms);
    const int64_t rank = pd_terms_rank(terms);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor sum = pd_scope_vector(&scope, f.a.type, rank);
    PD_TRY(scope.status);
    pd_fill(0, &sum);
    for (int64_t k = 0; k < slices->count; k++) {
        const polyad_tensor row = pd_select(&f.a, 0, k);
        const pd_scalar agreement = pd_dot(&sum, &row);
        if (cabs(agreement) > DBL_MIN)
            pd_scale(agreement / cabs(agreement), &row, &row);
        pd_map_tensors(PD_COMBINE, 1, &sum, 1, &row, &sum);
    }
    return POLYAD_OK;
}

// C is read as it is, so its vectors get their canonical phases, and B takes up the rest.
static void orient_columns(const polyad_cp_model *cp) {
    for (int64_t r = 0; r < cp->weights.extent[0]; r++) {
        const polyad_tensor b = pd_select(&cp->factors[PD_PROFILE_MODE], 1, r);
        const polyad_tensor c = pd_select(&cp->factors[PD_COLUMN_MODE], 1, r);
        const pd_scalar phase = pd_canonical_phase(&c);
        pd_scale(phase, &c, &c);
        pd_scale(conj(phase), &b, &b);
    }
}

static polyad_status export_projections(const pd_slices *slices, const polyad_tensor *projections,
                                        polyad_type type, polyad_parafac2_model *model) {
    model->projections = calloc((size_t)slices->count, sizeof *model->projections);
    if (!model->projections)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate %" PRId64 " projections",
                       slices->count);
    model->count = slices->count;
    for (int64_t k = 0; k < slices->count; k++) {
        const polyad_tensor projection = pd_rows_of(slices, projections, k);
        PD_TRY(polyad_convert(&projection, type, &model->projections[k]));
    }
    return POLYAD_OK;
}

static polyad_status export_fit(const pd_slices *slices, pd_constraints constraints, double unit,
                                polyad_type type, pd_cp_fit *fit, polyad_parafac2_model *model) {
    const int64_t rank = pd_terms_rank(&fit->terms);
    const pd_cp_target layout = pd_slices_layout(slices, rank);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor projections =
        pd_scope_matrix(&scope, layout.type, slices->rows.extent[0], rank);
    const polyad_tensor projected = pd_projected_new(&scope, slices, rank);
    PD_TRY(scope.status);
    PD_TRY(orient_slices(slices, &fit->terms));
    PD_TRY(pd_fit_projections(slices, &fit->terms, &projections));
    PD_TRY(pd_project_slices(slices, &projections, &projected));
    const pd_observed data = pd_all_observed(&projected, pd_norm(&projected));
    model->cp =
        (polyad_cp_model){.relative_error = slices->norm > 0 ? fit->terms.error / slices->norm : 0,
                          .convergence = fit->restarts.convergence,
                          .nonnegative = constraints.nonnegative,
                          .starts = fit->starts,
                          .starts_at_best = fit->restarts.starts_at_best};
    PD_TRY(pd_core_consistency(&data, &fit->terms, &model->cp.core_consistency));
    PD_TRY(pd_cp_export(&layout, constraints, &fit->terms, unit, type, &model->cp));
    orient_columns(&model->cp);
    PD_TRY(pd_cp_note_search(fit, &model->cp.notes));
    if (rank > 1 && slices->count < FEWEST_UNIQUE)
        PD_TRY(pd_note(&model->cp.notes, POLYAD_NOTE_NOT_UNIQUE,
                       "With fewer than %d slices, other terms of this rank may fit as well.",
                       FEWEST_UNIQUE));
    return export_projections(slices, &projections, type, model);
}

polyad_status polyad_parafac2(int64_t count, const polyad_tensor *slices, int64_t rank,
                              const polyad_parafac2_options *options,
                              polyad_parafac2_model *model) {
    const polyad_parafac2_options settings = options ? *options : (polyad_parafac2_options){0};
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(rank >= 1 && rank <= PD_MOST_TERMS, "the rank must be 1 to %d, not %" PRId64,
               PD_MOST_TERMS, rank);
    PD_REQUIRE(settings.starts >= 0, "the number of starts is %" PRId64, settings.starts);
    PD_AUTO(pd_scope) scope = {0};
    pd_slices data;
    double unit = 1;
    PD_TRY(pd_slices_of(&scope, count, slices, rank, settings.numbering, &data, &unit));
    pd_constraints constraints;
    PD_TRY(constraints_of(&settings, slices->type, &constraints));
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&settings.control, pd_is_single(slices->type) ? 1e-6 : 1e-9,
                            DEFAULT_STEPS, &monitor));
    const pd_cp_target layout = pd_slices_layout(&data, rank);
    pd_cp_fit best = {.terms = pd_terms_new(&scope, &layout, rank)};
    PD_TRY(scope.status);
    if (data.norm == 0)
        pd_fill(0, &best.terms.vectors);
    else
        PD_TRY(pd_parafac2_search(&data, constraints, &settings, pd_epsilon(slices->type), &monitor,
                                  &best));
    PD_AUTO(polyad_parafac2_model) found = {0};
    PD_TRY(export_fit(&data, constraints, unit, slices->type, &best, &found));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
