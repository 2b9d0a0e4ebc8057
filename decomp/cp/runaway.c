#include "decomp/cp/runaway.h"

#include "decomp/cp/tree.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double LEAST_SEEN = 0.2; // of a term's squared norm, over the observed share
static const double FIRMNESS = 8;     // from trials: the prior alone leaves small spikes

double pd_excess_size(const pd_observed *data, const pd_terms *terms) {
    return sqrt(data->share * pd_real_dot(pd_terms_rank(terms), terms->weights, terms->weights)) /
           data->input.norm;
}

typedef struct {
    const polyad_tensor *squares; // of the first factor's entries
    const double *weights;
    double least; // observed part of a term's squared norm
} census;

// `seen` has, for each row and term, the observed part of the other vectors' squared norm.
static polyad_status add_shares(void *context, int mode, const polyad_tensor *values,
                                const polyad_tensor *seen) {
    (void)mode, (void)values;
    census *job = context;
    for (int64_t r = 0; r < seen->extent[1]; r++) {
        const polyad_tensor pair[] = {pd_select(seen, 1, r), pd_select(job->squares, 1, r)};
        if (job->weights[r] != 0)
            job->least = fmin(job->least, creal(pd_dot(&pair[0], &pair[1])));
    }
    return POLYAD_OK;
}

polyad_status pd_has_hidden_term(const pd_observed *data, const pd_terms *terms, bool *answer) {
    const polyad_tensor *x = &data->input.tensor;
    const pd_cp_target layout = pd_layout_of(x);
    *answer = false;
    if (!data->has_gaps || data->is_graded)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor vectors = pd_scope_copy(&scope, x->type, &terms->vectors);
    const polyad_tensor all = pd_scope_copy(&scope, x->type, &terms->vectors);
    PD_TRY(scope.status);
    pd_map_tensors(PD_CONJUGATE, 0, &all, 0, NULL, &all);
    pd_map_tensors(PD_MULTIPLY, 0, &all, 0, &vectors, &all);
    polyad_tensor squares[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++)
        squares[n] = pd_factor_of(&layout, &all, n);
    census job = {.squares = squares, .weights = terms->weights, .least = 1};
    PD_TRY(pd_contract_each_mode(data, (pd_tree_factors){.of_weights = squares, .skipped = ~1U},
                                 add_shares, &job));
    *answer = job.least < LEAST_SEEN * data->share;
    return POLYAD_OK;
}

// The noise's variance over that of a factor's entry, which holds its part of the tensor's norm.
double pd_prior_ridge(const pd_observed *data, const pd_terms *terms) {
    const double unknowns = (double)polyad_tensor_size(&terms->vectors);
    return FIRMNESS * pow(terms->error / data->input.norm, 2) * data->share * unknowns /
           data->count;
}
