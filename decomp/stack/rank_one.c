// The best rank-1 approximation of each tensor of a stack. Where a grid serves, all share one, and
// nothing is allocated for a tensor.
#include "decomp/canonical.h"
#include "decomp/eigen/grid.h"
#include "decomp/eigen/problem.h"
#include "decomp/stack/models.h"

#include <math.h>

enum {
    TOGETHER_ON_GRID = 256,
    MOST_ENTRIES = (POLYAD_MAX_ORDER + 1) * (POLYAD_MAX_ORDER + 2) / 2, // in three dimensions
};

typedef struct {
    polyad_eigenpairs_options options;
    polyad_control control; // with the defaults
    pd_grid grid;
    const polyad_cp_stack *models;
} fits;

static polyad_status fit_alone(void *context, pd_turn *turn) {
    const fits *job = context;
    polyad_eigenpairs_options options = job->options;
    options.control = turn->control;
    PD_AUTO(polyad_cp_model) model = {0};
    PD_TRY(polyad_best_rank_one(&turn->tensor, &options, &model));
    pd_cp_stack_put_terms(job->models, turn->index, &model.weights, &model.factors[0]);
    pd_cp_stack_put_fit(job->models, &model, turn);
    return POLYAD_OK;
}

static polyad_status prepare_grid(void *context, pd_scope *scope, void **room) {
    const fits *job = context;
    *room = pd_scope_array(scope, 1, sizeof(pd_grid_search));
    PD_TRY(scope->status);
    return pd_grid_search_new(scope, &job->grid, &job->control, *room);
}

static polyad_status fit_on_grid(void *context, pd_turn *turn) {
    const fits *job = context;
    const polyad_cp_stack *models = job->models;
    const polyad_symmetric *a = &turn->tensor;
    const polyad_type type = a->entries.type;
    const int64_t size = a->entries.extent[0];
    double entries[MOST_ENTRIES];
    double squares = 0;
    for (int64_t e = 0; e < size; e++) {
        entries[e] = creal(pd_get(type, a->entries.data, e * a->entries.stride[0]));
        squares += job->grid.multiplicities[e] * entries[e] * entries[e];
    }
    if (squares == 0 && pd_is_zero(a)) {
        *pd_cp_stack_error(models, turn->index) = 0;
        return POLYAD_OK;
    }
    if (!(squares > 1e-200 && squares < (pd_is_single(type) ? 1e70 : 1e200)))
        return fit_alone(context, turn); // which minds the range, and refuses NaN
    const double norm = sqrt(squares);
    const double scale = 1 / norm;
    for (int64_t e = 0; e < size; e++)
        entries[e] *= scale;
    double x[PD_GRID_DIMENSIONS];
    pd_summit summit = {.vector = x};
    pd_grid_search_run(turn->room, entries, &summit);
    const polyad_tensor vector = pd_vector_view(POLYAD_F64, x, a->dimension);
    const double sign = creal(pd_canonical_phase(&vector));
    for (int64_t i = 0; i < a->dimension; i++)
        pd_set(type, models->vectors.data, turn->index * a->dimension + i, sign * x[i]);
    pd_set(type, models->weights.data, turn->index,
           (a->order % 2 ? sign : 1) * norm * summit.value);
    *pd_cp_stack_error(models, turn->index) =
        pd_summit_error(a->order, a->dimension, entries, &summit);
    turn->convergence = pd_summit_convergence(&summit, &job->control);
    return pd_note_convergence(&turn->notes, &turn->convergence);
}

polyad_status polyad_best_rank_one_stack(const polyad_symmetric *stack,
                                         const polyad_eigenpairs_options *options,
                                         const polyad_numbering *numbering,
                                         polyad_cp_stack *models) {
    PD_REQUIRE_POINTER(models);
    PD_TRY(pd_check_stack("stack", stack));
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_cp_stack) found = {0};
    fits job = {.options = options ? *options : (polyad_eigenpairs_options){0}, .models = &found};
    pd_monitor monitor;
    PD_TRY(pd_rank_one_monitor(&job.options, &monitor));
    job.control = monitor.control;
    // What the grid cannot take is left for polyad_best_rank_one to refuse.
    const bool takes_grid = pd_takes_grid(stack, &job.options) && stack->order >= 2 &&
                            stack->dimension > 0 && !pd_is_complex(stack->entries.type);
    if (takes_grid)
        PD_TRY(pd_grid_new(&scope, stack->order, stack->dimension, &job.grid));
    PD_TRY(pd_cp_stack_errors_new(stack, &found));
    PD_TRY(pd_cp_stack_terms_new(stack, 1, &found));
    PD_TRY(pd_solve_each(&(pd_stack_job){.stack = stack,
                                         .control = &job.control,
                                         .numbering = numbering,
                                         .together = takes_grid ? TOGETHER_ON_GRID : 1,
                                         .prepare = takes_grid ? prepare_grid : NULL,
                                         .solve = takes_grid ? fit_on_grid : fit_alone,
                                         .context = &job},
                         &found.convergence, &found.notes));
    PD_HAND_OVER(found, models);
    return POLYAD_OK;
}
