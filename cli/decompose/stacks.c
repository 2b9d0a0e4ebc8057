// What there is of each tensor goes into arrays alone, since a stack may hold millions.
#include "cli/decompose/stacks.h"

#include "cli/decompose/options.h"
#include "cli/report/outcome.h"
#include "cli/run/kept.h"

#include <math.h>

// `figures` follows "Of N tensors".
static void add_stack_fit(int64_t count, const char *figures, const polyad_convergence *convergence,
                          const polyad_notes *notes, decomposition *result) {
    add_fit(result, NAN, convergence, notes);
    json_object_set_new(result->summary, "tensors", json_integer(count));
    result->fit = keep_text("Of %" PRId64 " tensors %s. The largest residual is %.2g.", count,
                            figures, convergence->residual);
}

static void add_models(polyad_cp_stack *models, decomposition *result) {
    const int64_t count = models->weights.extent[0];
    const double *errors = models->relative_errors.data;
    double largest = 0;
    for (int64_t k = 0; k < count; k++)
        largest = fmax(largest, errors[k]);
    add_stack_fit(count, keep_text("the worst has a relative error of %.6g", largest),
                  &models->convergence, &models->notes, result);
    json_object_set_new(result->summary, "relative_error", json_figure(largest));
    json_object_set_new(result->summary, "rank", json_integer(models->weights.extent[1]));
    add_array(result, "weights", NULL, &models->weights);
    add_array(result, "factor", NULL, &models->vectors);
    add_array(result, "relative_errors", NULL, &models->relative_errors);
}

polyad_status add_symmetric_cp_stack(const polyad_symmetric *stack, int64_t rank,
                                     const polyad_symmetric_cp_options *options,
                                     decomposition *result) {
    AUTO(polyad_cp_stack) models = {0};
    TRY(polyad_symmetric_cp_stack(stack, rank, options, &FROM_ONE, &models));
    add_models(&models, result);
    return POLYAD_OK;
}

polyad_status add_rank_one_stack(const polyad_symmetric *stack,
                                 const polyad_eigenpairs_options *options, decomposition *result) {
    AUTO(polyad_cp_stack) models = {0};
    TRY(polyad_best_rank_one_stack(stack, options, &FROM_ONE, &models));
    add_models(&models, result);
    return POLYAD_OK;
}

// Adds a vector of float64, and gives its entries to be filled.
static double *add_numbers(const char *name, int64_t count, decomposition *result) {
    double *numbers = KEPT(double, count);
    add_array(
        result, name, NULL,
        &(polyad_tensor){
            .data = numbers, .type = POLYAD_F64, .order = 1, .extent = {count}, .stride = {1}});
    return numbers;
}

polyad_status add_eigenpair_stack(const polyad_symmetric *stack,
                                  const polyad_eigenpairs_options *options, decomposition *result) {
    AUTO(polyad_eigenpair_stack) lists = {0};
    TRY(polyad_eigenpairs_stack(stack, options, &FROM_ONE, &lists));
    const int64_t pairs = lists.offsets[lists.count];
    add_array(result, "values", NULL, &lists.values);
    add_array(result, "vectors", NULL, &lists.vectors);
    double *tensors = add_numbers("tensors", pairs, result);
    double *kinds = add_numbers("kinds", pairs, result);
    double *is_complete = add_numbers("complete", lists.count, result);
    int64_t complete = 0;
    for (int64_t k = 0; k < lists.count; k++) {
        is_complete[k] = lists.is_complete[k];
        complete += lists.is_complete[k];
        for (int64_t j = lists.offsets[k]; j < lists.offsets[k + 1]; j++) {
            tensors[j] = (double)(k + FROM_ONE.first_index);
            kinds[j] = lists.kinds[j];
        }
    }
    add_stack_fit(
        lists.count,
        keep_text("with %" PRId64 " pairs, %" PRId64 " have a complete list", pairs, complete),
        &lists.convergence, &lists.notes, result);
    json_object_set_new(result->summary, "complete", json_boolean(complete == lists.count));
    return POLYAD_OK;
}
