#include "decomp/observed.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_HELD = 1 << 19 // entries
};

static pd_observed_part new_part(pd_scope *scope, const polyad_tensor *x) {
    polyad_tensor views[2];
    for (int i = 0; i < 2; i++)
        views[i] =
            polyad_tensor_view(x->type, pd_scope_vector(scope, x->type, polyad_tensor_size(x)).data,
                               x->order, x->extent, NULL);
    return (pd_observed_part){.values = views[0], .weights = views[1]};
}

static void fill_part(const polyad_tensor *x, const pd_observed_part *part) {
    pd_map_tensors(PD_KNOWN, 0, x, 0, NULL, &part->values);
    pd_map_tensors(PD_IS_KNOWN, 0, x, 0, NULL, &part->weights);
}

polyad_status pd_each_observed_slab(const pd_observed *data, unsigned modes, pd_slab_task *task,
                                    void *context) {
    const polyad_tensor *x = &data->input.tensor;
    if (data->held.values.data)
        return task(context, &data->held, pd_slabs_among(x, 0, 0), 0);
    const pd_slabs slabs = pd_slabs_among(x, modes, 0);
    const polyad_tensor thickest = pd_slab_of(x, slabs, 0);
    PD_AUTO(pd_scope) scope = {0};
    const pd_observed_part room =
        data->has_gaps ? new_part(&scope, &thickest) : (pd_observed_part){0};
    PD_TRY(scope.status);
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        const polyad_tensor slab = pd_slab_of(x, slabs, first);
        pd_observed_part part = {.values = slab};
        if (data->has_gaps) {
            part.values =
                polyad_tensor_view(x->type, room.values.data, x->order, slab.extent, NULL);
            part.weights =
                polyad_tensor_view(x->type, room.weights.data, x->order, slab.extent, NULL);
            fill_part(&slab, &part);
        }
        PD_TRY(task(context, &part, slabs, first));
    }
    return POLYAD_OK;
}

static polyad_status add_sizes(void *context, const pd_observed_part *part, pd_slabs slabs,
                               int64_t first) {
    (void)slabs, (void)first;
    pd_observed *data = context;
    data->input.norm = hypot(data->input.norm, pd_norm(&part->values));
    data->share += creal(pd_dot(&part->weights, &part->weights)) /
                   (double)polyad_tensor_size(&data->input.tensor);
    return POLYAD_OK;
}

polyad_status pd_observed_of(pd_scope *scope, const polyad_tensor *x, pd_observed *data) {
    PD_TRY(pd_check_decomposable(x));
    const double norm = pd_norm(x);
    *data = pd_all_observed(x, norm);
    if (!isnan(norm))
        return pd_dense_input_with(scope, x, norm, &data->input);
    *data = (pd_observed){.input = {.tensor = pd_view(x)}, .has_gaps = true};
    PD_TRY(pd_each_observed_slab(data, ~0U, add_sizes, data));
    if (data->share == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "every entry of x is missing");
    const bool is_finite = isfinite(data->input.norm);
    if (is_finite)
        PD_TRY(pd_dense_input_with(scope, x, data->input.norm, &data->input));
    if (is_finite && polyad_tensor_size(x) > MOST_HELD)
        return POLYAD_OK;
    data->held = new_part(scope, x);
    PD_TRY(scope->status);
    fill_part(&data->input.tensor, &data->held);
    // The refusal should name the infinite entry, not a missing one.
    return is_finite ? POLYAD_OK
                     : pd_dense_input_with(scope, &data->held.values, INFINITY, &data->input);
}
