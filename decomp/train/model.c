// The cores are multiplied from both ends. The halves are small, and one product joins them.
#include "decomp/train/model.h"

#include "decomp/notes.h"
#include "decomp/slabs.h"
#include "tensor/linalg/matrix.h"
#include "tensor/products/labelled.h"

#include <math.h>

typedef struct {
    pd_scope scope;
    pd_labelled sides[2];
} halves;

static void halves_free(halves *parts) {
    pd_scope_free(&parts->scope);
}

// The first core of the right half.
static int cheapest_split(const polyad_tensor_train_model *model) {
    double size = 1;
    for (int n = 0; n < model->order; n++)
        size *= (double)model->cores[n].extent[1];
    int best = 1;
    double rows = 1;
    double lowest = INFINITY;
    for (int n = 1; n < model->order; n++) {
        rows *= (double)model->cores[n - 1].extent[1];
        const double cost = (double)model->cores[n].extent[0] * (rows + size / rows);
        if (cost < lowest) {
            best = n;
            lowest = cost;
        }
    }
    return best;
}

// The product of the cores on one side of the split, with a mode for each and one for the rank.
static polyad_status multiply_side(pd_scope *scope, const polyad_tensor_train_model *model,
                                   int split, bool is_right, pd_labelled *side) {
    const polyad_type type = model->cores[0].type;
    const int count = is_right ? model->order - split : split;
    polyad_tensor product = pd_scope_matrix(scope, type, 1, 1);
    PD_TRY(scope->status);
    pd_fill(1, &product);
    for (int i = 0; i < count; i++) {
        const polyad_tensor core =
            pd_contiguous(scope, &model->cores[is_right ? model->order - 1 - i : i]);
        const int64_t *extent = core.extent;
        const polyad_tensor matrix =
            is_right ? polyad_matrix_view(type, core.data, extent[0] * extent[1], extent[2])
                     : polyad_matrix_view(type, core.data, extent[0], extent[1] * extent[2]);
        const polyad_tensor *a = is_right ? &matrix : &product;
        const polyad_tensor *b = is_right ? &product : &matrix;
        const polyad_tensor longer = pd_scope_matrix(scope, type, a->extent[0], b->extent[1]);
        PD_TRY(scope->status);
        PD_TRY(pd_matmul(a, b, &longer));
        product = is_right
                      ? polyad_matrix_view(type, longer.data, extent[0], extent[1] * b->extent[1])
                      : polyad_matrix_view(type, longer.data, a->extent[0] * extent[1], extent[2]);
    }
    pd_labelled shape = {0};
    if (is_right)
        pd_add_mode(&shape, PD_RANK_LABEL, product.extent[0]);
    for (int n = is_right ? split : 0, end = n + count; n < end; n++)
        pd_add_mode(&shape, n, model->cores[n].extent[1]);
    if (!is_right)
        pd_add_mode(&shape, PD_RANK_LABEL, product.extent[1]);
    *side = shape;
    side->tensor = polyad_tensor_view(type, product.data, count + 1, shape.tensor.extent, NULL);
    return POLYAD_OK;
}

static polyad_status take_halves(const polyad_tensor_train_model *model, halves *parts) {
    const int split = cheapest_split(model);
    PD_TRY(multiply_side(&parts->scope, model, split, false, &parts->sides[0]));
    return multiply_side(&parts->scope, model, split, true, &parts->sides[1]);
}

static pd_labelled slab_of_side(const pd_labelled *side, pd_slabs slabs, int64_t first) {
    pd_labelled part = *side;
    for (int i = 0; i < side->tensor.order; i++)
        if (side->label[i] == slabs.mode)
            part.tensor =
                pd_range(&side->tensor, i, first, pd_min(slabs.thickness, slabs.extent - first));
    return part;
}

polyad_status pd_train_error(const pd_dense_input *input, const polyad_tensor_train_model *model,
                             double *error) {
    const polyad_tensor *x = &input->tensor;
    const pd_slabs slabs = pd_slabs_among(x, ~0U, PD_SLAB_ENTRIES);
    const polyad_tensor thickest = pd_slab_of(x, slabs, 0);
    PD_AUTO(halves) parts = {0};
    void *room = pd_scope_vector(&parts.scope, x->type, polyad_tensor_size(&thickest)).data;
    PD_TRY(take_halves(model, &parts));
    *error = 0;
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        const polyad_tensor slab = pd_slab_of(x, slabs, first);
        const polyad_tensor rest = polyad_tensor_view(x->type, room, x->order, slab.extent, NULL);
        const pd_labelled left = slab_of_side(&parts.sides[0], slabs, first);
        const pd_labelled right = slab_of_side(&parts.sides[1], slabs, first);
        const pd_labelled out = pd_label_modes(&rest);
        PD_TRY(pd_contract(&left, &right, &out));
        pd_map_tensors(PD_COMBINE, 1, &rest, -1, &slab, &rest);
        *error = hypot(*error, pd_norm(&rest) / input->norm);
    }
    return POLYAD_OK;
}

static polyad_status check_cores(const polyad_tensor_train_model *model) {
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(model->order > 0 && model->order <= POLYAD_MAX_ORDER,
               "a train has 1 to %d cores, not %d", POLYAD_MAX_ORDER, model->order);
    int64_t rank = 1;
    for (int n = 0; n < model->order; n++) {
        const polyad_tensor *core = &model->cores[n];
        PD_TRY(pd_check_tensor("a core", core));
        PD_TRY(pd_check_order("a core", core, 3));
        PD_TRY(pd_check_type("a core", core, model->cores[0].type));
        PD_REQUIRE(core->extent[0] == rank, "core %d is %s, but its left rank must be %" PRId64, n,
                   PD_SHAPE(core), rank);
        rank = core->extent[2];
    }
    PD_REQUIRE(rank == 1, "the last core's right rank must be 1, not %" PRId64, rank);
    return POLYAD_OK;
}

polyad_status polyad_tensor_train_reconstruct(const polyad_tensor_train_model *model,
                                              polyad_tensor *out) {
    PD_TRY(check_cores(model));
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < model->order; n++)
        extent[n] = model->cores[n].extent[1];
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, model->cores[0].type, model->order, extent, &result));
    PD_AUTO(halves) parts = {0};
    PD_TRY(take_halves(model, &parts));
    const pd_labelled whole = pd_label_modes(&result);
    PD_TRY(pd_contract(&parts.sides[0], &parts.sides[1], &whole));
    return pd_output_close(&result, out);
}

void polyad_tensor_train_model_free(polyad_tensor_train_model *model) {
    if (!model)
        return;
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        polyad_tensor_free(&model->cores[n]);
    pd_notes_free(&model->notes);
    *model = (polyad_tensor_train_model){0};
}
