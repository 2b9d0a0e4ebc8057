#include "decomp/tucker/model.h"

#include "decomp/canonical.h"
#include "decomp/notes.h"
#include "decomp/tucker/subspace.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"

polyad_status pd_multiply_mode(const polyad_tensor *matrix, int mode, polyad_form form,
                               polyad_tensor *x) {
    polyad_tensor product = {0};
    PD_TRY(polyad_mode_product(x, matrix, mode, form, &product));
    polyad_tensor_free(x);
    *x = product;
    return POLYAD_OK;
}

polyad_status pd_times_factors(const polyad_tensor *x, const polyad_tucker_model *model,
                               polyad_mode_set modes, polyad_form form, polyad_tensor *out) {
    polyad_tensor factors[POLYAD_MAX_ORDER];
    int listed[POLYAD_MAX_ORDER];
    int count = 0;
    for (int n = 0; n < x->order; n++) {
        if (modes & POLYAD_MODE(n) && !pd_is_whole(model, n)) {
            factors[count] = pd_view(&model->factors[n]);
            listed[count++] = n;
        }
    }
    return polyad_mode_products(x, count, count ? factors : NULL, count ? listed : NULL, form, out);
}

polyad_tucker_model pd_tucker_slab(const polyad_tucker_model *model, pd_slabs cut, int64_t first) {
    polyad_tucker_model part = {.whole = model->whole,
                                .core = pd_is_whole(model, cut.mode)
                                            ? pd_slab_of(&model->core, cut, first)
                                            : pd_view(&model->core)};
    for (int n = 0; n < model->core.order; n++)
        if (!pd_is_whole(model, n))
            part.factors[n] = pd_slab_rows(&model->factors[n], n, cut, first);
    return part;
}

polyad_status pd_expand_slab(const polyad_tucker_model *model, pd_slabs cut, int64_t first,
                             polyad_tensor *out) {
    const polyad_tucker_model part = pd_tucker_slab(model, cut, first);
    return pd_times_factors(&part.core, &part, POLYAD_ALL_MODES, POLYAD_PLAIN, out);
}

polyad_status pd_align_with_core(polyad_tucker_model *model) {
    for (int n = 0; n < model->core.order; n++) {
        if (pd_is_whole(model, n))
            continue;
        PD_AUTO(polyad_tensor) turn = {0};
        polyad_tensor turned = {0};
        PD_TRY(pd_leading_subspace(&model->core, n, (pd_truncation){0}, &turn,
                                   &model->singular_values[n]));
        PD_TRY(polyad_mode_product(&model->factors[n], &turn, 1, POLYAD_TRANSPOSED, &turned));
        pd_fix_phases(&turned);
        const polyad_status status = pd_adjoint_matmul(&model->factors[n], &turned, &turn);
        polyad_tensor_free(&model->factors[n]);
        model->factors[n] = turned;
        PD_TRY(status);
        PD_TRY(pd_multiply_mode(&turn, n, POLYAD_ADJOINT, &model->core));
    }
    return POLYAD_OK;
}

// The rows of an identity are shifts of one vector, so a long mode needs no square of memory.
polyad_status pd_add_identities(polyad_tucker_model *model) {
    const polyad_type type = model->core.type;
    for (int n = 0; n < model->core.order; n++) {
        if (!pd_is_whole(model, n))
            continue;
        const int64_t extent = model->core.extent[n];
        polyad_tensor *factor = &model->factors[n];
        PD_TRY(pd_tensor_new(type, 2, (int64_t[]){1, 2 * extent - 1}, factor));
        pd_fill(0, factor);
        pd_set_entry(factor, 0, extent - 1, 1);
        factor->data = pd_advance(type, factor->data, extent - 1);
        factor->extent[0] = factor->extent[1] = extent;
        factor->stride[0] = -1;
        factor->read_only = true;
        PD_TRY(pd_tensor_new(POLYAD_F64, 1, (int64_t[]){0}, &model->singular_values[n]));
    }
    return POLYAD_OK;
}

polyad_status polyad_tucker_reconstruct(const polyad_tucker_model *model, polyad_tensor *out) {
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_tensor("the core", &model->core));
    return pd_times_factors(&model->core, model, POLYAD_ALL_MODES, POLYAD_PLAIN, out);
}

void polyad_tucker_model_free(polyad_tucker_model *model) {
    if (!model)
        return;
    polyad_tensor_free(&model->core);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++) {
        polyad_tensor_free(&model->factors[n]);
        polyad_tensor_free(&model->singular_values[n]);
    }
    pd_notes_free(&model->notes);
    *model = (polyad_tucker_model){0};
}
