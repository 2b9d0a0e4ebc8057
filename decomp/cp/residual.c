#include "decomp/cp/residual.h"

#include "decomp/cp/model.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

// In x's type, with the weights in the shortest factor.
static polyad_status take_factors(pd_scope *scope, const polyad_tensor *x, const pd_terms *terms,
                                  polyad_tensor *factors) {
    const pd_cp_target layout = pd_layout_of(x);
    int shortest = 0;
    for (int n = 0; n < x->order; n++)
        shortest = x->extent[n] < x->extent[shortest] ? n : shortest;
    for (int n = 0; n < x->order; n++) {
        factors[n] = pd_factor_of(&layout, &terms->vectors, n);
        if (n == shortest || x->type != layout.type)
            factors[n] = pd_scope_copy(scope, x->type, &factors[n]);
    }
    PD_TRY(scope->status);
    pd_scale_mode(&factors[shortest], 1, terms->weights, &factors[shortest]);
    return POLYAD_OK;
}

polyad_status pd_expand_terms(const pd_terms *terms, const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor factors[POLYAD_MAX_ORDER];
    PD_TRY(take_factors(&scope, out, terms, factors));
    return pd_cp_expand(NULL, factors, out);
}

typedef struct {
    const polyad_tensor *factors; // or NULL
    const polyad_tensor *bases;   // likewise
    bool is_weighted;
    double errors[PD_MOST_SLAB_PIECES];
    polyad_tensor cores[PD_MOST_SLAB_PIECES];
} pass;

static void pass_free(pass *job) {
    for (int piece = 0; piece < PD_MOST_SLAB_PIECES; piece++)
        polyad_tensor_free(&job->cores[piece]);
}

static void rows_for_slab(const polyad_tensor *matrices, const pd_observed_slab *slab,
                          polyad_tensor *rows) {
    for (int n = 0; n < slab->part.values.order; n++)
        rows[n] = pd_slab_rows(&matrices[n], n, slab->cut, slab->first);
}

static polyad_status add_slab(void *context, const pd_observed_slab *slab) {
    pass *job = context;
    const polyad_tensor *x = &slab->part.values;
    polyad_tensor rows[POLYAD_MAX_ORDER];
    PD_AUTO(polyad_tensor) residual = pd_view(x);
    PD_AUTO(polyad_tensor) unweighted = {0};
    if (job->factors) {
        rows_for_slab(job->factors, slab, rows);
        PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &residual));
        PD_TRY(pd_cp_expand(NULL, rows, &residual));
        pd_map_tensors(PD_COMBINE, 1, &slab->entries, -1, &residual, &residual);
        if (slab->part.weights.data)
            pd_map_tensors(PD_KNOWN, 0, &residual, 0, NULL, &residual);
    }
    if (job->factors && job->is_weighted) {
        unweighted = pd_take(&residual);
        PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &residual));
        pd_map_tensors(PD_MULTIPLY, 0, &unweighted, 0, &slab->part.weights, &residual);
    }
    if (!job->bases) {
        const double error =
            job->is_weighted ? sqrt(creal(pd_dot(&residual, &unweighted))) : pd_norm(&residual);
        job->errors[slab->piece] = hypot(job->errors[slab->piece], error);
        return POLYAD_OK;
    }
    PD_AUTO(polyad_tensor) projected = {0};
    polyad_tensor *core = &job->cores[slab->piece];
    rows_for_slab(job->bases, slab, rows);
    PD_TRY(polyad_mode_products(&residual, x->order, rows, NULL, POLYAD_ADJOINT, &projected));
    if (core->data)
        pd_map_tensors(PD_COMBINE, 1, core, 1, &projected, core);
    else
        *core = pd_take(&projected);
    return POLYAD_OK;
}

static polyad_status run(const pd_observed *data, const pd_terms *terms, pass *job) {
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor factors[POLYAD_MAX_ORDER];
    if (terms)
        PD_TRY(take_factors(&scope, &data->input.tensor, terms, factors));
    job->factors = terms ? factors : NULL;
    job->is_weighted = data->weights.data;
    const polyad_status status = pd_each_observed_slab(data, ~0U, add_slab, job);
    job->factors = NULL;
    return status;
}

polyad_status pd_measure_terms(const pd_observed *data, pd_terms *terms) {
    pass job = {0};
    PD_TRY(run(data, terms, &job));
    terms->error = 0;
    for (int piece = 0; piece < PD_MOST_SLAB_PIECES; piece++)
        terms->error = hypot(terms->error, job.errors[piece]);
    return POLYAD_OK;
}

polyad_status pd_project_residual(const pd_observed *data, const pd_terms *terms,
                                  const polyad_tensor *bases, const polyad_tensor *core) {
    PD_AUTO(pass) job = {.bases = bases};
    PD_TRY(run(data, terms, &job));
    for (int piece = 0; piece < PD_MOST_SLAB_PIECES && job.cores[piece].data; piece++)
        pd_map_tensors(PD_COMBINE, 1, core, 1, &job.cores[piece], core);
    return POLYAD_OK;
}
