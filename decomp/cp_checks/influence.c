// Each slice's leverage and residual, as in regression. The leverages of a mode are the diagonal of
// the projector A (A' A)^+ A' onto its factor's columns.
#include "decomp/cp/model.h"
#include "decomp/cp_checks/squares.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/cp_checks.h>

#include <math.h>

static polyad_status find_leverages(const polyad_tensor *factor, double *leverages) {
    const int64_t rows = factor->extent[0];
    const int64_t rank = factor->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor known = pd_scope_copy(&scope, pd_double_type(factor->type), factor);
    const polyad_tensor basis = pd_scope_matrix(&scope, known.type, rows, pd_min(rows, rank));
    double *values = pd_scope_array(&scope, rank, sizeof *values);
    PD_TRY(scope.status);
    pd_map_tensors(PD_KNOWN, 0, &known, 0, NULL, &known);
    pd_normalize_columns(&known, values);
    PD_TRY(pd_svd(&known, &basis, values, NULL));
    int64_t spanned = 0;
    while (spanned < basis.extent[1] && values[spanned] > 100 * pd_epsilon(factor->type) * *values)
        spanned++;
    for (int64_t i = 0; i < rows; i++) {
        const polyad_tensor row = pd_select(factor, 0, i);
        leverages[i] = isnan(pd_norm(&row)) ? NAN : 0;
        for (int64_t r = 0; r < spanned; r++)
            leverages[i] += pow(cabs(pd_entry(&basis, i, r)), 2);
    }
    return POLYAD_OK;
}

// Of one slice. Those of all modes lie in one array.
typedef struct {
    double squares, count;
} tally;

// Each mode has its first slice's place among the tallies.
static void add_entries(const polyad_tensor *slab, const double *errors, const int64_t *places,
                        tally *tallies) {
    const int last = slab->order - 1;
    const int64_t length = slab->extent[last];
    const int64_t lines = polyad_tensor_size(slab) / length;
    for (int64_t line = 0; line < lines; line++) {
        double squares = 0;
        double count = 0;
        for (int64_t i = 0, at = line * length; i < length; i++, at++) {
            if (isnan(errors[at]))
                continue;
            tallies[places[last] + i].squares += errors[at];
            tallies[places[last] + i].count++;
            squares += errors[at];
            count++;
        }
        int64_t rest = line;
        for (int n = last - 1; n >= 0; rest /= slab->extent[n--]) {
            tally *slice = &tallies[places[n] + rest % slab->extent[n]];
            slice->squares += squares;
            slice->count += count;
        }
    }
}

static polyad_status add_slab(const pd_observed *data, const polyad_cp_model *model, pd_slabs cut,
                              int64_t first, tally *tallies) {
    const polyad_tensor x = pd_slab_of(&data->input.tensor, cut, first);
    PD_AUTO(pd_scope) scope = {0};
    pd_slab_squares squares;
    PD_TRY(pd_slab_squares_of(&scope, data, model, cut, first, &squares));
    int64_t places[POLYAD_MAX_ORDER] = {0};
    int64_t earlier = 0;
    for (int n = 0; n < x.order; n++) {
        places[n] = earlier + (n == cut.mode ? first : 0);
        earlier += data->input.tensor.extent[n];
    }
    add_entries(&x, squares.errors, places, tallies);
    return POLYAD_OK;
}

static polyad_status find_residuals(const pd_observed *data, const polyad_cp_model *model,
                                    polyad_tensor *residuals) {
    const polyad_tensor *x = &data->input.tensor;
    PD_AUTO(pd_scope) scope = {0};
    const pd_cp_target layout = pd_layout_of(x);
    tally *tallies = pd_scope_zeros(&scope, pd_target_rows(&layout), sizeof *tallies);
    PD_TRY(scope.status);
    const pd_slabs cut = pd_slabs_among(x, ~0U, PD_SLAB_ENTRIES);
    for (int64_t first = 0; first < cut.extent; first += cut.thickness) {
        PD_TRY(pd_check_interruption());
        PD_TRY(add_slab(data, model, cut, first, tallies));
    }
    for (int n = 0; n < x->order; n++) {
        PD_TRY(pd_tensor_new(POLYAD_F64, 1, &x->extent[n], &residuals[n]));
        double *roots = residuals[n].data;
        for (int64_t i = 0; i < x->extent[n]; i++, tallies++)
            roots[i] = tallies->count == 0 ? NAN
                                           : sqrt(tallies->squares / tallies->count) *
                                                 sqrt(data->weight_unit) * data->input.unit;
    }
    return POLYAD_OK;
}

polyad_status polyad_cp_slice_influence(const polyad_cp_model *model, const polyad_tensor *x,
                                        const polyad_tensor *weights,
                                        polyad_cp_influence *influence) {
    PD_REQUIRE_POINTER(influence);
    PD_TRY(pd_check_cp_model("model", model));
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(model->weights.extent[0] > 0, "the model has no terms");
    PD_REQUIRE(pd_is_complex(x->type) || !pd_is_complex(model->weights.type),
               "the model is complex, but x is real");
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < model->order; n++)
        extent[n] = model->factors[n].extent[0];
    PD_TRY(pd_check_like("x", x, x->type, model->order, extent));
    PD_AUTO(pd_scope) scope = {0};
    pd_observed data;
    PD_TRY(pd_weighted_of(&scope, x, weights, &data));
    PD_AUTO(polyad_cp_influence) found = {.order = x->order};
    for (int n = 0; n < x->order; n++) {
        PD_TRY(pd_tensor_new(POLYAD_F64, 1, &extent[n], &found.leverages[n]));
        PD_TRY(find_leverages(&model->factors[n], found.leverages[n].data));
    }
    PD_TRY(find_residuals(&data, model, found.residuals));
    PD_HAND_OVER(found, influence);
    return POLYAD_OK;
}

void polyad_cp_influence_free(polyad_cp_influence *influence) {
    if (!influence)
        return;
    for (int n = 0; n < POLYAD_MAX_ORDER; n++) {
        polyad_tensor_free(&influence->leverages[n]);
        polyad_tensor_free(&influence->residuals[n]);
    }
    *influence = (polyad_cp_influence){0};
}
