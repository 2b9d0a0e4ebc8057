// Each slice's leverage and residual, as in regression. The leverages of a mode are the diagonal of
// the projector A (A' A)^+ A' onto its factor's columns.
#include "decomp/cp/model.h"
#include "decomp/observed.h"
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

// The residual and any weights are row-major, in double precision. Each mode has its first slice's
// place among the tallies.
static void add_entries(const polyad_tensor *residual, const double *weights, const int64_t *places,
                        tally *tallies) {
    const int last = residual->order - 1;
    const int64_t length = residual->extent[last];
    const int64_t lines = polyad_tensor_size(residual) / length;
    const bool is_complex = pd_is_complex(residual->type);
    const double *parts = residual->data;
    for (int64_t line = 0; line < lines; line++) {
        double squares = 0;
        double count = 0;
        for (int64_t i = 0, at = line * length; i < length; i++, at++) {
            const double weight = weights ? weights[at] : 1;
            const double square =
                is_complex ? parts[2 * at] * parts[2 * at] + parts[2 * at + 1] * parts[2 * at + 1]
                           : parts[at] * parts[at];
            if (isnan(square) || weight == 0)
                continue;
            tallies[places[last] + i].squares += weight * square;
            tallies[places[last] + i].count++;
            squares += weight * square;
            count++;
        }
        int64_t rest = line;
        for (int n = last - 1; n >= 0; rest /= residual->extent[n--]) {
            tally *slice = &tallies[places[n] + rest % residual->extent[n]];
            slice->squares += squares;
            slice->count += count;
        }
    }
}

static polyad_status add_slab(const pd_observed *data, const polyad_cp_model *model, pd_slabs cut,
                              int64_t first, tally *tallies) {
    const polyad_type type = model->weights.type;
    const polyad_tensor x = pd_slab_of(&data->input.tensor, cut, first);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) fitted = {0};
    const polyad_tensor residual = pd_scope_copy(&scope, type, &x);
    polyad_tensor weights = {0};
    if (data->weights.data) {
        const polyad_tensor given = pd_slab_of(&data->weights, cut, first);
        weights = pd_scope_copy(&scope, POLYAD_F64, &given);
    }
    PD_TRY(scope.status);
    if (weights.data)
        pd_scale(1 / data->weight_unit, &weights, &weights);
    polyad_tensor rows[POLYAD_MAX_ORDER];
    int64_t places[POLYAD_MAX_ORDER] = {0};
    int64_t earlier = 0;
    for (int n = 0; n < x.order; n++) {
        rows[n] = pd_slab_rows(&model->factors[n], n, cut, first);
        places[n] = earlier + (n == cut.mode ? first : 0);
        earlier += data->input.tensor.extent[n];
    }
    PD_TRY(pd_tensor_new(type, x.order, x.extent, &fitted));
    PD_TRY(pd_cp_expand(&model->weights, rows, &fitted));
    pd_map_tensors(PD_COMBINE, 1, &residual, -1, &fitted, &residual);
    add_entries(&residual, weights.data, places, tallies);
    return POLYAD_OK;
}

static polyad_status find_residuals(const pd_observed *data, const polyad_cp_model *model,
                                    polyad_tensor *residuals) {
    const polyad_tensor *x = &data->input.tensor;
    const polyad_type type = pd_double_type(x->type);
    PD_AUTO(pd_scope) scope = {0};
    polyad_cp_model scaled = {.weights = pd_scope_copy(&scope, type, &model->weights)};
    const pd_cp_target layout = pd_layout_of(x);
    tally *tallies = pd_scope_zeros(&scope, pd_target_rows(&layout), sizeof *tallies);
    for (int n = 0; n < x->order; n++)
        scaled.factors[n] = pd_scope_copy(&scope, type, &model->factors[n]);
    PD_TRY(scope.status);
    pd_scale(1 / data->input.unit, &scaled.weights, &scaled.weights);
    const pd_slabs cut = pd_slabs_among(x, ~0U, PD_SLAB_ENTRIES);
    for (int64_t first = 0; first < cut.extent; first += cut.thickness) {
        PD_TRY(pd_check_interruption());
        PD_TRY(add_slab(data, &scaled, cut, first, tallies));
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
