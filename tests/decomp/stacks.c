#include "tests/support/support.h"

SUITE(stacks);

static const polyad_numbering FROM_ONE = {.first_index = 1};

// Tensor 2 is zero.
static polyad_symmetric any_stack(polyad_type type, int order, int64_t dimension, int64_t count) {
    const int64_t size = polyad_symmetric_size(order, dimension);
    const polyad_tensor *columns = gaussian(type, SHAPE(size, count));
    polyad_symmetric stack = {.order = order, .dimension = dimension};
    OK(polyad_permute(columns, (int[]){1, 0}, &stack.entries));
    for (int64_t e = 0; e < size && count > 2; e++)
        set(&stack.entries, 2, e, 0);
    return stack;
}

static polyad_symmetric tensor_of(const polyad_symmetric *stack, int64_t k) {
    polyad_symmetric a = {.order = stack->order, .dimension = stack->dimension};
    OK(polyad_select(&stack->entries, 0, k, &a.entries));
    return a;
}

static void expect_model(const polyad_cp_stack *models, int64_t k, const polyad_cp_model *alone) {
    const double tolerance = 10 * tolerance_of(alone->weights.type);
    NEAR(item(&models->relative_errors, k), alone->relative_error, tolerance);
    for (int64_t r = 0; r < models->weights.extent[1]; r++) {
        const double weight = r < alone->weights.extent[0] ? item(&alone->weights, r) : 0;
        NEAR(at(&models->weights, k, r) / fmax(1, fabs(weight)), weight / fmax(1, fabs(weight)),
             tolerance);
        for (int64_t i = 0; weight != 0 && i < models->vectors.extent[1]; i++)
            NEAR(get(&models->vectors, (int64_t[]){k, i, r}), at(alone->factors, i, r), tolerance);
    }
}

Test(stacks, each_tensor_gets_its_own_best_term_and_pairs) {
    for (int draw = 0; draw < 12; draw++) {
        const polyad_type type = draw % 5 ? POLYAD_F64 : POLYAD_F32;
        const polyad_symmetric stack = any_stack(type, 2 + draw % 3, 1 + draw % 4, draw ? 270 : 0);
        polyad_cp_stack *models = EMPTY(polyad_cp_stack);
        polyad_eigenpair_stack *lists = EMPTY(polyad_eigenpair_stack);
        if (draw && type == POLYAD_F64)
            set(&stack.entries, 9, 0, 1e200);
        OK(polyad_best_rank_one_stack(&stack, NULL, NULL, models));
        OK(polyad_eigenpairs_stack(&stack, NULL, NULL, lists));
        CHECK(models->notes.count == 0 && models->convergence.iterations == lists->count);
        for (int64_t k = 0; k < lists->count; k += k < 10 ? 1 : 37) {
            const polyad_symmetric a = tensor_of(&stack, k);
            polyad_cp_model *model = EMPTY(polyad_cp_model);
            polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
            OK(polyad_best_rank_one(&a, NULL, model));
            OK(polyad_eigenpairs(&a, NULL, pairs));
            expect_model(models, k, model);
            const int64_t first = lists->offsets[k];
            CHECK(lists->offsets[k + 1] - first == pairs->count);
            CHECK(lists->is_complete[k] == pairs->is_complete);
            for (int64_t j = 0; j < pairs->count; j++) {
                CHECK(item(&lists->values, first + j) == item(&pairs->values, j));
                CHECK(at(&lists->vectors, 0, first + j) == at(&pairs->vectors, 0, j));
                CHECK(lists->kinds[first + j] == pairs->kinds[j]);
            }
        }
    }
}

Test(stacks, symmetric_cp_pads_ranks_that_differ) {
    const polyad_symmetric stack = any_stack(POLYAD_F64, 4, 4, 8);
    for (int64_t k = 0; k < 8; k++) {
        polyad_symmetric a = tensor_of(&stack, k);
        if (k != 2)
            OK(polyad_symmetric_from_powers(NULL, gaussian(POLYAD_F64, SHAPE(4, 1 + k % 3)), 4,
                                            &a));
    }
    polyad_cp_stack *models = EMPTY(polyad_cp_stack);
    OK(polyad_symmetric_cp_stack(&stack, 0, NULL, NULL, models));
    CHECK(models->weights.extent[1] == 3);
    for (int64_t k = 0; k < 8; k++) {
        const polyad_symmetric a = tensor_of(&stack, k);
        polyad_tensor weights;
        polyad_tensor vectors;
        polyad_symmetric *rebuilt = empty_symmetric();
        OK(polyad_select(&models->weights, 0, k, &weights));
        OK(polyad_select(&models->vectors, 0, k, &vectors));
        OK(polyad_symmetric_from_powers(&weights, &vectors, 4, rebuilt));
        SAME(&rebuilt->entries, &a.entries, 1e-9);
        CHECK(item(&models->relative_errors, k) < 1e-9);
        CHECK((item(&weights, 2) != 0) == (k == 5));
    }
}

Test(stacks, notes_and_failures_name_their_tensors) {
    const polyad_symmetric stack = any_stack(POLYAD_F64, 4, 3, 600);
    polyad_eigenpair_stack *lists = EMPTY(polyad_eigenpair_stack);
    polyad_cp_stack *models = EMPTY(polyad_cp_stack);
    for (int64_t e = 1; e < 15; e++)
        set(&stack.entries, 500, e, 0);
    OK(polyad_eigenpairs_stack(&stack, NULL, &FROM_ONE, lists));
    CHECK(lists->notes.count == 1);
    NOTED(&lists->notes, INCOMPLETE, "Tensors 3 and 501 ");
    OK(polyad_best_rank_one_stack(&stack, &(polyad_eigenpairs_options){.control.max_iterations = 1},
                                  NULL, models));
    NOTED(&models->notes, NOT_CONVERGED, "Tensors 0, 1, 3, 4,");
    CHECK(models->notes.count == 1 && models->convergence.stop == POLYAD_LIMIT);
    set(&stack.entries, 5, 7, NAN);
    set(&stack.entries, 400, 7, INFINITY);
    REFUSED(polyad_best_rank_one_stack(&stack, NULL, NULL, EMPTY(polyad_cp_stack)), DATA,
            "tensor 5:");
    REFUSED(polyad_symmetric_cp_stack(&stack, 1, NULL, &FROM_ONE, EMPTY(polyad_cp_stack)), DATA,
            "tensor 6:");
    REFUSED(polyad_eigenpairs_stack(&stack, NULL, NULL, EMPTY(polyad_eigenpair_stack)), DATA,
            "tensor 5:");
    const polyad_symmetric complex_stack = any_stack(POLYAD_C128, 4, 3, 2);
    REFUSED(polyad_best_rank_one_stack(&complex_stack, NULL, NULL, EMPTY(polyad_cp_stack)),
            ARGUMENT, "real tensors");
}

static bool cancels(void *context, int64_t iteration, double residual) {
    (void)residual;
    *(int64_t *)context = iteration;
    return false;
}

Test(stacks, a_cancelled_call_marks_the_tensors_that_it_did_not_reach) {
    const polyad_symmetric stack = any_stack(POLYAD_F64, 4, 3, 5000);
    int64_t done = 0;
    const polyad_eigenpairs_options options = {.control = {.progress = cancels, .context = &done}};
    polyad_cp_stack *models = EMPTY(polyad_cp_stack);
    polyad_threads_set(2);
    OK(polyad_best_rank_one_stack(&stack, &options, NULL, models));
    CHECK(models->convergence.stop == POLYAD_CANCELLED && models->convergence.iterations == done);
    CHECK(item(&models->relative_errors, done - 1) < 1 &&
          isnan(item(&models->relative_errors, done)));
}
