#include "decomp/stack/models.h"

#include <math.h>

polyad_status pd_cp_stack_errors_new(const polyad_symmetric *stack, polyad_cp_stack *models) {
    models->order = stack->order;
    PD_TRY(
        pd_tensor_new(POLYAD_F64, 1, (int64_t[]){pd_tensors_in(stack)}, &models->relative_errors));
    pd_fill(NAN, &models->relative_errors);
    return POLYAD_OK;
}

polyad_status pd_cp_stack_terms_new(const polyad_symmetric *stack, int64_t rank,
                                    polyad_cp_stack *models) {
    const polyad_type type = stack->entries.type;
    const int64_t count = pd_tensors_in(stack);
    PD_TRY(pd_tensor_new(type, 2, (int64_t[]){count, rank}, &models->weights));
    PD_TRY(pd_tensor_new(type, 3, (int64_t[]){count, stack->dimension, rank}, &models->vectors));
    const polyad_tensor first_axis = pd_range(&models->vectors, 1, 0, pd_min(1, stack->dimension));
    pd_fill(0, &models->weights);
    pd_fill(0, &models->vectors);
    pd_fill(1, &first_axis);
    return POLYAD_OK;
}

void pd_cp_stack_put_terms(const polyad_cp_stack *models, int64_t index,
                           const polyad_tensor *weights, const polyad_tensor *vectors) {
    const polyad_tensor matrix = pd_select(&models->vectors, 0, index);
    for (int64_t r = 0; r < weights->extent[0]; r++) {
        pd_set_entry(&models->weights, index, r,
                     pd_get(weights->type, weights->data, r * weights->stride[0]));
        for (int64_t i = 0; i < matrix.extent[0]; i++)
            pd_set_entry(&matrix, i, r, pd_entry(vectors, i, r));
    }
}

void pd_cp_stack_put_fit(const polyad_cp_stack *models, polyad_cp_model *model, pd_turn *turn) {
    *pd_cp_stack_error(models, turn->index) = model->relative_error;
    pd_end_turn(turn, model->convergence, &model->notes);
}

bool pd_is_zero(const polyad_symmetric *a) {
    const polyad_tensor *entries = &a->entries;
    for (int64_t e = 0; e < entries->extent[0]; e++)
        if (pd_get(entries->type, entries->data, e * entries->stride[0]) != 0)
            return false;
    return true;
}

void polyad_cp_stack_free(polyad_cp_stack *models) {
    if (models) {
        polyad_tensor_free(&models->weights);
        polyad_tensor_free(&models->vectors);
        polyad_tensor_free(&models->relative_errors);
        pd_notes_free(&models->notes);
        *models = (polyad_cp_stack){0};
    }
}
