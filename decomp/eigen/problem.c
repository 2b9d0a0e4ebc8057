#include "decomp/eigen/problem.h"

#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    DEFAULT_STEPS = 100,
    MOST_STARTS = 1000000
};

static const double DEFAULT_TOLERANCE = 1e-13;

// An entry of the tensor whose form is the sum of x[i]^N, or else (x' x)^(N/2). That is the share
// of the pairings of the indices that pair equal ones.
static double identity_entry(int order, const int64_t *index, bool is_entrywise) {
    if (is_entrywise)
        return index[0] == index[order - 1];
    double share = order % 2 == 0;
    for (int m = 0, run = 0; m + 1 < order; m += 2) {
        run = m > 0 && index[m] == index[m - 1] ? run + 2 : 1;
        share *= index[m] == index[m + 1] ? run / (m + 1.0) : 0;
    }
    return share;
}

// A tensor near the identity has nearly equal values, and is well conditioned only without it.
static polyad_status remove_identity(const polyad_symmetric *a, bool is_entrywise,
                                     pd_eigenproblem *problem) {
    double *entries = a->entries.data;
    int64_t index[POLYAD_MAX_ORDER] = {0};
    double overlap = 0;
    double squares = 0;
    for (int64_t e = 0; e == 0 || pd_multiset_next(a->order, a->dimension, index); e++) {
        const double entry = identity_entry(a->order, index, is_entrywise);
        const double weighed = entry == 0 ? 0 : entry * pd_multiset_multiplicity(a->order, index);
        overlap += weighed * entries[e];
        squares += weighed * entry;
    }
    problem->shift = squares > 0 ? overlap / squares : 0;
    int64_t again[POLYAD_MAX_ORDER] = {0};
    for (int64_t e = 0; e == 0 || pd_multiset_next(a->order, a->dimension, again); e++)
        entries[e] -= problem->shift * identity_entry(a->order, again, is_entrywise);
    return polyad_symmetric_norm(a, &problem->scale);
}

polyad_status pd_eigenproblem_of(pd_scope *scope, const polyad_symmetric *a, bool is_entrywise,
                                 double rounding, pd_eigenproblem *problem) {
    *problem = (pd_eigenproblem){.power = is_entrywise ? a->order - 1 : 1, .span = {.core = *a}};
    if (!is_entrywise) // H-eigenpairs do not survive a change of basis
        PD_TRY(pd_span_of(scope, a, rounding, &problem->span));
    const polyad_symmetric *core = &problem->span.core;
    PD_TRY(remove_identity(core, is_entrywise, problem));
    if (problem->scale <= rounding) {
        problem->scale = 0;
        return POLYAD_OK;
    }
    problem->noise = a->order * DBL_EPSILON / problem->scale;
    pd_scale(1 / problem->scale, &core->entries, &core->entries);
    return pd_form_of(scope, core, &problem->form);
}

pd_eigenpair *pd_eigenpairs_new(pd_scope *scope, int64_t count, int64_t dimension) {
    pd_eigenpair *pairs = pd_scope_array(scope, count, sizeof *pairs);
    double *vectors = pd_scope_zeros(scope, count * dimension, sizeof *vectors);
    for (int64_t j = 0; j < count && scope->status == POLYAD_OK; j++)
        pairs[j] =
            (pd_eigenpair){.vector = vectors + j * dimension, .residual = INFINITY, .hits = 1};
    return pairs;
}

polyad_status pd_eigen_monitor(const polyad_eigenpairs_options *options, pd_monitor *monitor) {
    PD_REQUIRE(options->starts >= 0 && options->starts <= MOST_STARTS,
               "the number of starts must be 0 to %d, not %" PRId64, MOST_STARTS, options->starts);
    return pd_monitor_start(&options->control, DEFAULT_TOLERANCE, DEFAULT_STEPS, monitor);
}

polyad_status pd_rank_one_monitor(const polyad_eigenpairs_options *options, pd_monitor *monitor) {
    PD_REQUIRE(!options->entrywise, "H-eigenpairs give no best rank-1 approximation");
    return pd_eigen_monitor(options, monitor);
}
