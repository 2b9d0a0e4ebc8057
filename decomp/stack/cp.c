// Symmetric CP of each tensor of a stack.
#include "decomp/stack/models.h"
#include "decomp/stack/pieces.h"

typedef struct {
    int64_t rank;
    polyad_symmetric_cp_options options;
    const polyad_cp_stack *models;
    pd_pieces terms; // each tensor's vectors, above a row of their weights
} fits;

static polyad_status fit(void *context, pd_turn *turn) {
    const fits *job = context;
    if (pd_is_zero(&turn->tensor)) {
        *pd_cp_stack_error(job->models, turn->index) = 0;
        return POLYAD_OK;
    }
    polyad_symmetric_cp_options options = job->options;
    options.control = turn->control;
    PD_AUTO(polyad_cp_model) model = {0};
    PD_TRY(polyad_symmetric_cp(&turn->tensor, job->rank, &options, &model));
    PD_TRY(pd_piece_new(&job->terms, turn->index, model.weights.extent[0]));
    const polyad_tensor piece = pd_piece_view(&job->terms, turn->index);
    const polyad_tensor vectors = pd_range(&piece, 0, 0, turn->tensor.dimension);
    const polyad_tensor weights = pd_select(&piece, 0, turn->tensor.dimension);
    pd_copy(&model.factors[0], &vectors);
    pd_copy(&model.weights, &weights);
    pd_cp_stack_put_fit(job->models, &model, turn);
    return POLYAD_OK;
}

polyad_status polyad_symmetric_cp_stack(const polyad_symmetric *stack, int64_t rank,
                                        const polyad_symmetric_cp_options *options,
                                        const polyad_numbering *numbering,
                                        polyad_cp_stack *models) {
    PD_REQUIRE_POINTER(models);
    PD_REQUIRE(rank >= 0, "the rank must be at least 0, not %" PRId64, rank);
    PD_TRY(pd_check_stack("stack", stack));
    const int64_t count = pd_tensors_in(stack);
    PD_AUTO(polyad_cp_stack) found = {0};
    PD_AUTO(pd_pieces) terms = {0};
    PD_TRY(pd_cp_stack_errors_new(stack, &found));
    PD_TRY(pd_pieces_new(stack->entries.type, stack->dimension + 1, count, &terms));
    fits job = {.rank = rank,
                .options = options ? *options : (polyad_symmetric_cp_options){0},
                .models = &found,
                .terms = terms};
    PD_TRY(pd_solve_each(&(pd_stack_job){.stack = stack,
                                         .control = &job.options.control,
                                         .numbering = numbering,
                                         .together = 1,
                                         .solve = fit,
                                         .context = &job},
                         &found.convergence, &found.notes));
    for (int64_t k = 0; k < count; k++)
        rank = pd_max(rank, terms.pieces[k].columns);
    PD_TRY(pd_cp_stack_terms_new(stack, pd_max(rank, 1), &found));
    for (int64_t k = 0; k < count; k++) {
        if (terms.pieces[k].columns == 0)
            continue;
        const polyad_tensor piece = pd_piece_view(&terms, k);
        const polyad_tensor weights = pd_select(&piece, 0, stack->dimension);
        pd_cp_stack_put_terms(&found, k, &weights, &piece);
    }
    PD_HAND_OVER(found, models);
    return POLYAD_OK;
}
