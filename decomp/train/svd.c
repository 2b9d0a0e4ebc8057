// TT-SVD (Oseledets 2011, Tensor-train decomposition). The rest C starts as x. For each mode, with
// a row of C for each left rank and index,
//
//     G_n = the leading left singular vectors of C,  C <- G_n' C.
//
// The squared error is the sum of what the steps drop.
#include "decomp/notes.h"
#include "decomp/train/model.h"
#include "decomp/tucker/budget.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"

#include <polyad/tensor/products.h>

typedef struct {
    polyad_tensor rest; // row-major
    double squares;     // of the rest
    pd_budget budget;
} remainder_of_x;

static void remainder_of_x_free(remainder_of_x *state) {
    polyad_tensor_free(&state->rest);
}

static polyad_status split_off(remainder_of_x *state, int64_t left, int64_t extent, int64_t rank,
                               polyad_tensor *core) {
    const polyad_type type = state->rest.type;
    const int64_t rows = left * extent;
    const int64_t columns = polyad_tensor_size(&state->rest) / rows;
    const polyad_tensor matrix = polyad_matrix_view(type, state->rest.data, rows, columns);
    const pd_truncation truncation = pd_next_truncation(&state->budget, rank);
    const double squares = state->squares;
    // Where nothing can be dropped any basis serves, and the identity spares reading the rest.
    const bool keeps_all = rows <= columns && truncation.allowed_loss == 0 &&
                           (truncation.rank == 0 || truncation.rank >= rows);
    PD_AUTO(polyad_tensor) vectors = {0};
    if (!keeps_all) {
        PD_AUTO(polyad_tensor) values = {0};
        polyad_tensor projected = {0};
        PD_TRY(pd_leading_subspace(&matrix, 0, truncation, &vectors, &values));
        PD_TRY(polyad_mode_product(&matrix, &vectors, 0, POLYAD_ADJOINT, &projected));
        polyad_tensor_free(&state->rest);
        state->rest = projected;
        state->squares = creal(pd_dot(&values, &values));
    }
    pd_spend(&state->budget, squares, state->squares);
    const int64_t right = keeps_all ? rows : vectors.extent[1];
    PD_TRY(pd_tensor_new(type, 3, (int64_t[]){left, extent, right}, core));
    const polyad_tensor basis = polyad_matrix_view(type, core->data, rows, right);
    if (keeps_all)
        pd_set_identity(&basis);
    else
        pd_copy(&vectors, &basis);
    return POLYAD_OK;
}

static polyad_status decompose(const pd_dense_input *input,
                               const polyad_tensor_train_options *options,
                               polyad_tensor_train_model *model) {
    const polyad_tensor *x = &input->tensor;
    const int last = x->order - 1;
    PD_AUTO(remainder_of_x) state = {.squares = input->norm * input->norm,
                                     .budget = pd_budget_for(input, options->relative_error, last)};
    if (pd_is_contiguous(x))
        state.rest = pd_view(x);
    else
        PD_TRY(polyad_copy(x, &state.rest));
    int64_t left = 1;
    for (int n = 0; n < last; left = model->cores[n++].extent[2]) {
        PD_TRY(pd_check_interruption());
        PD_TRY(split_off(&state, left, x->extent[n], options->ranks ? options->ranks[n] : 0,
                         &model->cores[n]));
    }
    const polyad_tensor end = polyad_tensor_view(x->type, state.rest.data, 3,
                                                 (int64_t[]){left, x->extent[last], 1}, NULL);
    return polyad_copy(&end, &model->cores[last]);
}

polyad_status polyad_tensor_train(const polyad_tensor *x,
                                  const polyad_tensor_train_options *options,
                                  polyad_tensor_train_model *model) {
    const polyad_tensor_train_options settings =
        options ? *options : (polyad_tensor_train_options){0};
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(settings.relative_error >= 0, "the relative error must be at least 0, not %g",
               settings.relative_error);
    PD_AUTO(pd_scope) scope = {0};
    pd_dense_input input;
    PD_TRY(pd_dense_input_of(&scope, x, &input));
    for (int n = 0; settings.ranks && n < x->order - 1; n++)
        PD_REQUIRE(settings.ranks[n] >= 0, "the rank after mode %d is %" PRId64, n,
                   settings.ranks[n]);
    PD_AUTO(polyad_tensor_train_model) found = {.order = x->order};
    PD_TRY(decompose(&input, &settings, &found));
    const polyad_tensor *last = &found.cores[x->order - 1];
    found.relative_error = pd_error_from_squares(
        x->type, input.norm * input.norm - creal(pd_dot(last, last)), input.norm);
    if (found.relative_error < 0)
        PD_TRY(pd_train_error(&input, &found, &found.relative_error));
    PD_TRY(pd_note_missed_error(&found.notes, found.relative_error, settings.relative_error));
    PD_TRY(pd_restore_unit(input.unit, last));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
