// Symmetric CP: the subspace power method finds the terms, and Gauss-Newton polishes them.
#include "decomp/cp/symmetric.h"

#include "decomp/cp/model.h"
#include "decomp/input.h"
#include "decomp/solvers/restarts.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/diagonalize.h>

#include <math.h>
#include <string.h>

enum {
    DEFAULT_STEPS = 500,
    HIGH_RANK_STARTS = 10,
    MOST_TERMS = 4096
};

static const double DEFAULT_TOLERANCE = 1e-10;

typedef struct {
    polyad_tensor vectors;
    double *weights;
    double error;
    polyad_convergence convergence;
} solution;

static double exact_error(double epsilon) {
    return fmax(4 * epsilon, 1e-12);
}

static solution new_solution(pd_scope *scope, int64_t dimension, int64_t rank) {
    return (solution){.vectors = pd_scope_matrix(scope, POLYAD_F64, dimension, rank),
                      .weights = pd_scope_zeros(scope, rank, sizeof(double)),
                      .error = INFINITY};
}

// Terms that the power method cannot give start at random. Those that the tensor does not need
// keep the weight 0.
static polyad_status run_start(const polyad_symmetric *a, const pd_flattening *flattening,
                               uint64_t seed, bool uses_subspace, pd_monitor monitor,
                               solution *found) {
    const int64_t rank = found->vectors.extent[1];
    const int64_t capacity = pd_flattening_capacity(flattening);
    const bool is_determined =
        flattening->above_rounding < flattening->count && flattening->above_rounding <= capacity;
    const polyad_tensor needed = pd_range(
        &found->vectors, 1, 0, is_determined ? pd_min(rank, flattening->above_rounding) : rank);
    const polyad_tensor from_subspace = pd_range(
        &needed, 1, 0, pd_min(needed.extent[1], pd_min(capacity, flattening->above_rounding)));
    pd_random_normal(seed, &found->vectors);
    pd_normalize_columns(&found->vectors, found->weights);
    memset(found->weights, 0, (size_t)rank * sizeof *found->weights);
    found->error = 0;
    if (uses_subspace && from_subspace.extent[1] > 0)
        PD_TRY(pd_subspace_power_method(flattening, seed, &from_subspace));
    if (needed.extent[1] > 0)
        PD_TRY(pd_polish_terms(a, &monitor, found->weights, &needed, &found->error));
    found->convergence = monitor.convergence;
    return POLYAD_OK;
}

static polyad_status fit_free(pd_scope *scope, const polyad_symmetric *a,
                              const pd_flattening *flattening,
                              const polyad_symmetric_cp_options *options, double epsilon,
                              solution *best) {
    const int64_t rank = best->vectors.extent[1];
    const bool is_high = rank > pd_flattening_capacity(flattening);
    const int64_t starts = options->starts ? options->starts : is_high ? HIGH_RANK_STARTS : 1;
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&options->control, DEFAULT_TOLERANCE, DEFAULT_STEPS, &monitor));
    solution trial = new_solution(scope, a->dimension, rank);
    PD_TRY(scope->status);
    pd_restarts restarts = {0};
    for (int64_t start = 0; start < starts && pd_restarts_continue(&restarts, exact_error(epsilon));
         start++) {
        PD_TRY(run_start(a, flattening, pd_random_stream(options->seed, (uint64_t)start),
                         start % 2 == 0 && !is_high, monitor, &trial));
        if (pd_restarts_record(&restarts, trial.error, 0, trial.convergence)) {
            const solution before = *best;
            *best = trial;
            trial = before;
        }
    }
    best->convergence = restarts.convergence;
    return POLYAD_OK;
}

// Equation 26 of De Lathauwer's paper: orthogonal terms are the diagonal of a rotated tensor.
static polyad_status fit_orthogonal(const polyad_symmetric *a,
                                    const polyad_symmetric_cp_options *options, solution *found) {
    const int64_t rank = found->vectors.extent[1];
    PD_REQUIRE(rank <= a->dimension,
               "%" PRId64 " vectors of dimension %" PRId64 " cannot be orthogonal", rank,
               a->dimension);
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(polyad_diagonalize(a,
                              &(polyad_diagonalize_options){.starts = options->starts,
                                                            .seed = options->seed,
                                                            .control = options->control},
                              &diagonal));
    const polyad_tensor vectors = pd_transposed(&diagonal.rotation);
    const double *weights = diagonal.diagonals.data;
    pd_copy(&vectors, &found->vectors);
    memcpy(found->weights, weights, (size_t)rank * sizeof *weights);
    found->error = sqrt(diagonal.off_diagonal +
                        pd_real_dot(a->dimension - rank, weights + rank, weights + rank));
    found->convergence = diagonal.convergence;
    return POLYAD_OK;
}

static polyad_status fit(pd_scope *scope, const polyad_symmetric *a,
                         const pd_flattening *flattening,
                         const polyad_symmetric_cp_options *options, double epsilon, int64_t rank,
                         solution *best) {
    *best = new_solution(scope, a->dimension, rank);
    PD_TRY(scope->status);
    return options->orthogonal ? fit_orthogonal(a, options, best)
                               : fit_free(scope, a, flattening, options, epsilon, best);
}

// A tall flattening of full rank may be noisy, or exact with some weak terms. Only a fit can tell.
static polyad_status fit_any_rank(pd_scope *scope, const polyad_symmetric *a,
                                  const pd_flattening *flattening,
                                  const polyad_symmetric_cp_options *options, double epsilon,
                                  solution *best) {
    int64_t rank = 0;
    const polyad_status status = pd_flattening_rank(flattening, &rank);
    PD_TRY(options->orthogonal ? POLYAD_OK : status);
    const int64_t full = flattening->count;
    if (rank < full && flattening->above_rounding == full &&
        full <= (options->orthogonal ? a->dimension : pd_flattening_capacity(flattening))) {
        PD_TRY(fit(scope, a, flattening,
                   &(polyad_symmetric_cp_options){
                       .orthogonal = options->orthogonal,
                       .starts = 1,
                       .seed = options->seed,
                       .control = {.max_iterations = options->orthogonal ? 0 : 20}},
                   epsilon, full, best));
        rank = best->error <= exact_error(epsilon) ? full : rank;
    }
    return fit(scope, a, flattening, options, epsilon,
               options->orthogonal ? pd_min(rank, a->dimension) : rank, best);
}

polyad_status polyad_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                                  const polyad_symmetric_cp_options *options,
                                  polyad_cp_model *model) {
    const polyad_symmetric_cp_options settings =
        options ? *options : (polyad_symmetric_cp_options){0};
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(rank >= 0 && rank <= MOST_TERMS, "the rank must be 0 to %d, not %" PRId64,
               MOST_TERMS, rank);
    PD_REQUIRE(settings.starts >= 0, "the number of starts is %" PRId64, settings.starts);
    PD_AUTO(pd_scope) scope = {0};
    pd_symmetric_input input;
    pd_flattening flattening = {0};
    PD_TRY(pd_symmetric_input_of(&scope, a, 3, false, &input));
    const double epsilon = pd_epsilon(a->entries.type);
    if (!settings.orthogonal || rank == 0)
        PD_TRY(pd_flattening_factor(&scope, &input.tensor, epsilon, &flattening));
    solution best;
    PD_TRY(rank ? fit(&scope, &input.tensor, &flattening, &settings, epsilon, rank, &best)
                : fit_any_rank(&scope, &input.tensor, &flattening, &settings, epsilon, &best));
    PD_AUTO(polyad_cp_model) found = {.relative_error = best.error,
                                      .convergence = best.convergence};
    PD_TRY(pd_symmetric_cp_export(best.weights, &best.vectors, a->order, input.unit,
                                  a->entries.type, &found));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}
