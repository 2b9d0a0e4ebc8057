// CP of a dense tensor. The starts are tried on its Tucker core, which is far smaller, and the
// best is finished on the tensor itself. A matrix, or a tensor with missing entries, gets sweeps
// only.
#include "decomp/cp/als.h"
#include "decomp/cp/dense_search.h"
#include "decomp/cp/model.h"
#include "decomp/input.h"
#include "decomp/solvers/restarts.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/tucker.h>

#include <math.h>

enum {
    DEFAULT_SWEEPS = 5000,

    SPARE_DIRECTIONS = 2
};

// Notes the entries that are NaN, if there are any, and gives a copy in which they are 0.
static polyad_status find_missing(pd_scope *scope, const polyad_tensor *x, polyad_tensor *filled,
                                  const bool **missing) {
    *filled = pd_view(x);
    if (!isnan(pd_norm(x)))
        return POLYAD_OK;
    const int64_t size = polyad_tensor_size(x);
    bool *marks = pd_scope_array(scope, size, sizeof *marks);
    *filled = pd_scope_copy(scope, x->type, x);
    PD_TRY(scope->status);
    int64_t observed = 0;
    for (int64_t i = 0; i < size; i++) {
        const pd_scalar value = pd_get(x->type, filled->data, i);
        marks[i] = isnan(creal(value)) || isnan(cimag(value));
        observed += !marks[i];
        if (marks[i])
            pd_set(x->type, filled->data, i, 0);
    }
    *missing = marks;
    return observed ? POLYAD_OK : PD_FAIL(POLYAD_ERROR_DATA, "every entry of x is missing");
}

// Starts are random. The first leans on the leading singular vectors, as far as they go.
static void choose_start(const polyad_tucker_model *tucker, uint64_t seed, int64_t start,
                         const pd_factors *factors) {
    pd_random_normal(pd_random_stream(seed, (uint64_t)start), &factors->entries);
    for (int n = 0; n < tucker->core.order; n++) {
        const polyad_tensor *factor = &factors->of_mode[n];
        const polyad_tensor leading =
            pd_range(factor, 1, 0, pd_min(factor->extent[1], tucker->core.extent[n]));
        pd_scale(1 / sqrt((double)factor->extent[0]), factor, factor);
        if (start > 0)
            continue;
        pd_scale(0.01, &leading, &leading);

        pd_map_tensors(PD_COMBINE, 1, &leading, 1, &tucker->factors[n], &leading);
    }
    // Missing entries start from this model, so it should be no larger than the data.
    pd_scale(1e-3 * pd_norm(&tucker->core), &factors->of_mode[tucker->core.order - 1],
             &factors->of_mode[tucker->core.order - 1]);
}

// Runs each start, and keeps the best factors with their monitor.
static polyad_status try_starts(const pd_cp_problem *problem, const polyad_tucker_model *tucker,
                                const polyad_cp_options *options, pd_monitor *monitor,
                                const pd_factors *best, polyad_cp_model *found) {
    PD_AUTO(pd_scope) scope = {0};
    const pd_factors trial = pd_factors_new(&scope, &problem->x, best->entries.extent[1]);
    PD_TRY(scope.status);
    const double exact = 100 * pd_epsilon(problem->x.type);
    pd_restarts restarts = {0};
    for (int64_t start = 0;
         start < pd_max(options->starts, 1) && pd_restarts_continue(&restarts, exact); start++) {
        found->starts++;
        pd_monitor own = *monitor;
        double error = INFINITY;
        choose_start(tucker, options->seed, start, &trial);
        PD_TRY(pd_als(problem, &own, &trial, &error));
        if (pd_restarts_record(&restarts, error, 0, own.convergence))
            pd_copy(&trial.entries, &best->entries);
    }
    monitor->convergence = restarts.convergence;
    found->relative_error = restarts.loss;
    found->starts_at_best = restarts.starts_at_best;
    return POLYAD_OK;
}

static polyad_status fit(const pd_cp_problem *problem, const polyad_cp_options *options,
                         pd_monitor *monitor, const pd_factors *factors, polyad_cp_model *found) {
    double *error = &found->relative_error;
    const polyad_tensor *x = &problem->x;
    const int64_t rank = factors->entries.extent[1];
    int64_t ranks[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++)
        ranks[n] = rank + SPARE_DIRECTIONS;
    PD_AUTO(polyad_tucker_model) tucker = {0};
    PD_TRY(polyad_hosvd(x, &(polyad_tucker_options){.ranks = ranks, .sequential = true}, &tucker));
    if (problem->missing || x->order == 2)
        return try_starts(problem, &tucker, options, monitor, factors, found);

    PD_AUTO(pd_scope) scope = {0};
    const pd_factors small = pd_factors_new(&scope, &tucker.core, rank);
    PD_TRY(scope.status);
    PD_TRY(pd_search_core(&tucker.core, options, monitor, &small, found));
    for (int n = 0; n < x->order; n++)
        PD_TRY(pd_matmul(&tucker.factors[n], &small.of_mode[n], &factors->of_mode[n]));
    *error = hypot(*error * pd_norm(&tucker.core) / problem->norm, tucker.relative_error);
    return pd_als(problem, monitor, factors, error);
}

polyad_status polyad_cp(const polyad_tensor *x, int64_t rank, const polyad_cp_options *options,
                        polyad_cp_model *model) {
    polyad_cp_options settings = options ? *options : (polyad_cp_options){0};
    PD_REQUIRE_POINTER(model);
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order >= 2, "CP needs a tensor of order 2 or more, but x is %s", PD_SHAPE(x));
    PD_REQUIRE(rank >= 1 && rank <= PD_MOST_TERMS, "the rank must be 1 to %d, not %" PRId64,
               PD_MOST_TERMS, rank);
    PD_REQUIRE(settings.starts >= 0, "the number of starts is %" PRId64, settings.starts);

    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&settings.control, pd_is_single(x->type) ? 1e-6 : 1e-9, DEFAULT_SWEEPS,
                            &monitor));
    PD_AUTO(pd_scope) scope = {0};
    pd_cp_problem problem = {0};
    pd_dense_input input;
    PD_TRY(find_missing(&scope, x, &problem.x, &problem.missing));
    PD_TRY(pd_dense_input_of(&scope, &problem.x, &input));
    problem.x = input.tensor;
    problem.norm = input.norm;
    const pd_factors factors = pd_factors_new(&scope, x, rank);
    PD_TRY(scope.status);
    pd_fill(0, &factors.entries);
    PD_AUTO(polyad_cp_model) found = {0};
    if (input.norm > 0)
        PD_TRY(fit(&problem, &settings, &monitor, &factors, &found));
    found.convergence = monitor.convergence;
    PD_TRY(pd_cp_export(factors.of_mode, x->order, input.unit, &found));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
