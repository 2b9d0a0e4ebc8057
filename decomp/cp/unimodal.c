// A column's best values, with the others held, are the unimodal regression of its free solution
// (Bro and Sidiropoulos 1998). That joins a rising fit of the front to a falling fit of the rest,
// and pooling adjacent violators gives the errors of all fronts in one pass (Stout 2008).
#include "decomp/cp/unimodal.h"

#include <math.h>

enum {
    MOST_CYCLES = 8
};

typedef struct {
    double weight, sum;
    double gain; // the fall in the squared error from 0, of this pool and all before it
    int64_t end;
} pool;

typedef struct {
    int64_t size;
    double *values, *weights;
    double *gains[2]; // of each number of entries, from the front and from the back
    pool *pools;
} regression;

static regression new_regression(pd_scope *scope, int64_t size) {
    return (regression){.size = size,
                        .values = pd_scope_array(scope, size, sizeof(double)),
                        .weights = pd_scope_array(scope, size, sizeof(double)),
                        .gains = {pd_scope_zeros(scope, size + 1, sizeof(double)),
                                  pd_scope_zeros(scope, size + 1, sizeof(double))},
                        .pools = pd_scope_zeros(scope, size + 1, sizeof(pool))};
}

static int64_t place_of(const regression *fit, int side, int64_t index) {
    return side ? fit->size - 1 - index : index;
}

// The rising fit of `count` entries from one side. Gives its number of pools, which count from 1.
static int64_t pool_violators(const regression *fit, int side, int64_t count) {
    pool *pools = fit->pools;
    int64_t top = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = place_of(fit, side, i);
        pool next = {
            .weight = fit->weights[at], .sum = fit->weights[at] * fit->values[at], .end = i + 1};
        for (; top > 0 && pools[top].sum * next.weight > next.sum * pools[top].weight; top--) {
            next.weight += pools[top].weight;
            next.sum += pools[top].sum;
        }
        next.gain = pools[top].gain + (next.sum > 0 ? next.sum * next.sum / next.weight : 0);
        pools[++top] = next;
        fit->gains[side][i + 1] = next.gain;
    }
    return top;
}

static void regress(const regression *fit) {
    int64_t front = 0;
    pool_violators(fit, 0, fit->size);
    pool_violators(fit, 1, fit->size);
    for (int64_t i = 1; i <= fit->size; i++)
        if (fit->gains[0][i] + fit->gains[1][fit->size - i] >
            fit->gains[0][front] + fit->gains[1][fit->size - front])
            front = i;
    for (int side = 0; side < 2; side++) {
        const pool *last = fit->pools + pool_violators(fit, side, side ? fit->size - front : front);
        for (const pool *at = fit->pools + 1; at <= last; at++)
            for (int64_t i = at[-1].end; i < at->end; i++)
                fit->values[place_of(fit, side, i)] = fmax(at->sum / at->weight, 0);
    }
}

polyad_status pd_make_unimodal(const polyad_tensor *matrix) {
    PD_AUTO(pd_scope) scope = {0};
    const regression fit = new_regression(&scope, matrix->extent[0]);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < matrix->extent[1]; r++) {
        for (int64_t i = 0; i < fit.size; i++) {
            fit.values[i] = *pd_at(matrix, i, r);
            fit.weights[i] = 1;
        }
        regress(&fit);
        for (int64_t i = 0; i < fit.size; i++)
            *pd_at(matrix, i, r) = fit.values[i];
    }
    return POLYAD_OK;
}

static double matrix_entry(const pd_row_equations *equations, int64_t row, int64_t r, int64_t s) {
    const int64_t high = pd_max(r, s);
    return creal(pd_entry(equations->matrices, row, high * (high + 1) / 2 + pd_min(r, s))) +
           (r == s ? equations->ridge : 0);
}

// b - H a
static double descent_at(const pd_row_equations *equations, int64_t row, int64_t r) {
    double sum = creal(pd_entry(equations->right, row, r));
    for (int64_t s = 0; s < equations->solution->extent[1]; s++)
        sum -= matrix_entry(equations, row, r, s) * *pd_at(equations->solution, row, s);
    return sum;
}

// Gives the squared size of the move.
static double improve_column(const pd_row_equations *equations, const regression *fit, int64_t r) {
    double moved = 0;
    for (int64_t i = 0; i < fit->size; i++) {
        // The other vectors have unit length, so no row weighs over 1. An empty one follows its
        // neighbours.
        fit->weights[i] = fmax(matrix_entry(equations, i, r, r), 1e-30);
        fit->values[i] =
            *pd_at(equations->solution, i, r) + descent_at(equations, i, r) / fit->weights[i];
    }
    regress(fit);
    for (int64_t i = 0; i < fit->size; i++) {
        double *entry = pd_at(equations->solution, i, r);
        moved += fit->weights[i] * (fit->values[i] - *entry) * (fit->values[i] - *entry);
        *entry = fit->values[i];
    }
    return moved;
}

polyad_status pd_improve_unimodal(const pd_row_equations *equations, double *explained) {
    const polyad_tensor *solution = equations->solution;
    PD_AUTO(pd_scope) scope = {0};
    const regression fit = new_regression(&scope, solution->extent[0]);
    PD_TRY(scope.status);
    double first = 0;
    for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
        double moved = 0;
        for (int64_t r = 0; r < solution->extent[1]; r++)
            moved += improve_column(equations, &fit, r);
        first = cycle ? first : moved;
        if (moved <= 1e-2 * first)
            break;
    }
    *explained = 0;
    for (int64_t i = 0; i < fit.size; i++)
        for (int64_t r = 0; r < solution->extent[1]; r++)
            *explained += *pd_at(solution, i, r) *
                          (creal(pd_entry(equations->right, i, r)) + descent_at(equations, i, r));
    return POLYAD_OK;
}
