#include "decomp/cp_checks/squares.h"

#include "decomp/cp/model.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static polyad_status expand_slab(const polyad_cp_model *model, double unit, pd_slabs cut,
                                 int64_t first, const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor weights = pd_scope_copy(&scope, out->type, &model->weights);
    polyad_tensor rows[POLYAD_MAX_ORDER];
    for (int n = 0; n < out->order; n++) {
        const polyad_tensor own = pd_slab_rows(&model->factors[n], n, cut, first);
        rows[n] = pd_scope_copy(&scope, out->type, &own);
    }
    PD_TRY(scope.status);
    pd_scale(1 / unit, &weights, &weights);
    return pd_cp_expand(&weights, rows, out);
}

// In place: the squares take the front of the entries' array.
static double *square(const polyad_tensor *x, const double *weights, double weight_unit) {
    const int64_t size = polyad_tensor_size(x);
    const bool is_complex = pd_is_complex(x->type);
    double *parts = x->data;
    for (int64_t i = 0; i < size; i++)
        parts[i] = is_complex ? parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1]
                              : parts[i] * parts[i];
    for (int64_t i = 0; weights && i < size; i++)
        parts[i] *= weights[i] == 0 ? NAN : weights[i] / weight_unit;
    return parts;
}

polyad_status pd_slab_squares_of(pd_scope *scope, const pd_observed *data,
                                 const polyad_cp_model *model, pd_slabs cut, int64_t first,
                                 pd_slab_squares *squares) {
    const polyad_tensor x = pd_slab_of(&data->input.tensor, cut, first);
    const polyad_type type = pd_double_type(x.type);
    const polyad_tensor residual = pd_scope_copy(scope, type, &x);
    const polyad_tensor room = pd_scope_vector(scope, type, polyad_tensor_size(&x));
    polyad_tensor weights = {0};
    if (data->weights.data) {
        const polyad_tensor given = pd_slab_of(&data->weights, cut, first);
        weights = pd_scope_copy(scope, POLYAD_F64, &given);
    }
    PD_TRY(scope->status);
    const polyad_tensor fitted = polyad_tensor_view(type, room.data, x.order, x.extent, NULL);
    if (model)
        PD_TRY(expand_slab(model, data->input.unit, cut, first, &fitted));
    else
        pd_fill(0, &fitted);
    pd_map_tensors(PD_COMBINE, 1, &residual, -1, &fitted, &residual);
    squares->errors = square(&residual, weights.data, data->weight_unit);
    squares->fitted = square(&fitted, weights.data, data->weight_unit);
    return POLYAD_OK;
}
