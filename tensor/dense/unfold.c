// Unfolding and folding: copies between a tensor and a matrix viewed with the tensor's modes.
#include "tensor/dense/check.h"

// The modes behind a matrix's rows and columns, the fastest first.
typedef struct {
    int modes[2][POLYAD_MAX_ORDER];
    int count[2];
    int64_t extent[2];
} matricization;

static polyad_status plan(const polyad_tensor *x, int count, const int *modes,
                          polyad_unfolding ordering, matricization *layout) {
    PD_TRY(pd_check_modes(x, count, modes));
    PD_REQUIRE((unsigned)ordering <= POLYAD_CYCLIC, "there is no unfolding order %d",
               (int)ordering);
    *layout = (matricization){.count = {count}, .extent = {1, 1}};
    unsigned listed = 0;
    for (int i = 0; i < count; i++) {
        layout->modes[0][i] = modes[ordering == POLYAD_KOLDA_BADER ? i : count - 1 - i];
        layout->extent[0] *= x->extent[modes[i]];
        listed |= 1U << modes[i];
    }
    const int fastest = ordering == POLYAD_CYCLIC && count > 0 ? modes[count - 1] : x->order - 1;
    for (int i = 0; i < x->order; i++) {
        const int mode = ordering == POLYAD_KOLDA_BADER ? i : (fastest - i + x->order) % x->order;
        if (!(listed >> mode & 1)) {
            layout->modes[1][layout->count[1]++] = mode;
            layout->extent[1] *= x->extent[mode];
        }
    }
    return POLYAD_OK;
}

static polyad_tensor as_tensor(const polyad_tensor *matrix, const matricization *layout,
                               const polyad_tensor *shape) {
    polyad_tensor view =
        polyad_tensor_view(matrix->type, matrix->data, shape->order, shape->extent, NULL);
    for (int side = 0; side < 2; side++) {
        int64_t stride = matrix->stride[side];
        for (int i = 0; i < layout->count[side]; i++) {
            view.stride[layout->modes[side][i]] = stride;
            stride *= view.extent[layout->modes[side][i]];
        }
    }
    return view;
}

polyad_status polyad_unfold(const polyad_tensor *x, int count, const int *modes,
                            polyad_unfolding ordering, polyad_tensor *out) {
    matricization layout;
    PD_TRY(pd_check_tensor("x", x));
    PD_TRY(plan(x, count, modes, ordering, &layout));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, x->type, 2, layout.extent, &result));
    PD_TRY(pd_check_apart(&result, "x", x));
    const polyad_tensor view = as_tensor(&result, &layout, x);
    pd_copy(x, &view);
    return pd_output_close(&result, out);
}

polyad_status polyad_fold(const polyad_tensor *matrix, int count, const int *modes,
                          polyad_unfolding ordering, int order, const int64_t *extent,
                          polyad_tensor *out) {
    matricization layout;
    PD_TRY(pd_check_tensor("matrix", matrix));
    const polyad_tensor shape = polyad_tensor_view(matrix->type, NULL, order, extent, NULL);
    PD_TRY(pd_check_shape("the folded shape", &shape));
    PD_TRY(plan(&shape, count, modes, ordering, &layout));
    PD_TRY(pd_check_like("matrix", matrix, matrix->type, 2, layout.extent));
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, matrix->type, order, extent, &result));
    PD_TRY(pd_check_apart(&result, "matrix", matrix));
    const polyad_tensor view = as_tensor(matrix, &layout, &shape);
    pd_copy(&view, &result);
    return pd_output_close(&result, out);
}
