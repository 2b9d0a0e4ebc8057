// The error of a sample cumulant is about white once its sources are of one size. With the sizes
// g_i, the entry at (i, j, ..., l) that stands for m others therefore has the variance
//
//     (g_i g_j ... g_l)^2 / m,
//
// and so has that of white noise after its axes are scaled. The g_i are found by maximum
// likelihood.
#include "decomp/symmetric_cp/noise_levels.h"

#include <math.h>

enum {
    MOST_ROUNDS = 60
};

static const double SETTLED = 0.02; // a change in the logarithm of a variance

double pd_chance_score(int64_t dimension) {
    return 2 + 1.3 * sqrt((double)dimension);
}

int64_t pd_noise_entries(int order, int64_t dimension) {
    return polyad_symmetric_size(order, dimension) - dimension * dimension;
}

typedef struct {
    int order;
    int64_t count, dimension;
    int64_t *indices; // count x order
    double *squares;  // each times its m
} noise;

static void gather(const polyad_symmetric *a, noise *n) {
    const double *entry = a->entries.data;
    int64_t index[POLYAD_MAX_ORDER] = {0};
    do {
        const double value = *entry++;
        if (!pd_is_noise_entry(a->order, index))
            continue;
        for (int m = 0; m < a->order; m++)
            n->indices[n->count * a->order + m] = index[m];
        n->squares[n->count++] =
            (value * value + DBL_EPSILON * DBL_EPSILON) * pd_multiset_multiplicity(a->order, index);
    } while (pd_multiset_next(a->order, a->dimension, index));
}

// At the maximum, the squares over their variances have the mean 1 along each axis. A change that
// all axes share counts N times, so it is taken apart. Returns the largest change.
static double improve(const noise *n, double *precisions, double *means) {
    const double share = (double)n->dimension / (double)(n->count * n->order);
    for (int64_t i = 0; i < n->dimension; i++)
        means[i] = 0;
    for (int64_t e = 0; e < n->count; e++) {
        const int64_t *index = n->indices + e * n->order;
        double ratio = share * n->squares[e];
        for (int m = 0; m < n->order; m++)
            ratio *= precisions[index[m]];
        for (int m = 0; m < n->order; m++)
            means[index[m]] += ratio;
    }
    double shared = 0;
    double largest = 0;
    for (int64_t i = 0; i < n->dimension; i++)
        shared += log(means[i]) / (double)n->dimension;
    for (int64_t i = 0; i < n->dimension; i++) {
        const double change = (2 * log(means[i]) - shared) / n->order;
        precisions[i] *= exp(-change);
        largest = fmax(largest, fabs(change));
    }
    return largest;
}

polyad_status pd_noise_levels(const polyad_symmetric *a, double *levels, double *typical) {
    const int64_t count = pd_noise_entries(a->order, a->dimension);
    PD_AUTO(pd_scope) scope = {0};
    noise n = {.order = a->order,
               .dimension = a->dimension,
               .indices = pd_scope_array(&scope, count * a->order, sizeof *n.indices),
               .squares = pd_scope_array(&scope, count, sizeof *n.squares)};
    double *precisions = pd_scope_array(&scope, a->dimension, sizeof *precisions);
    PD_TRY(scope.status);
    gather(a, &n);
    for (int64_t i = 0; i < a->dimension; i++)
        precisions[i] = 1;
    improve(&n, precisions, typical);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve(&n, precisions, levels) < SETTLED)
            break;
    for (int64_t i = 0; i < a->dimension; i++) {
        levels[i] = 1 / sqrt(precisions[i]);
        typical[i] = sqrt(typical[i]);
    }
    return POLYAD_OK;
}
