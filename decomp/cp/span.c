#include "decomp/cp/span.h"

#include "decomp/cp/dense_target.h"
#include "decomp/cp/residual.h"
#include "decomp/cp/sweep.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 25
};

static const double TOLERANCE = 1e-9;

// Between a factor of the tensor and one of the core.
static polyad_status change_basis(const pd_core *core, bool goes_in, const pd_terms *large,
                                  const pd_terms *small) {
    const pd_cp_target layout = pd_layout_of(&core->tensor);
    int64_t first = 0;
    for (int n = 0; n < layout.factors; n++) {
        const bool is_whole = !core->bases[n].data;
        const polyad_tensor inner = pd_factor_of(&layout, &small->vectors, n);
        const polyad_tensor outer = pd_range(&large->vectors, 0, first,
                                             is_whole ? inner.extent[0] : core->bases[n].extent[0]);
        first += outer.extent[0];
        if (is_whole) {
            pd_copy(goes_in ? &outer : &inner, goes_in ? &inner : &outer);
            continue;
        }
        PD_AUTO(pd_scope) scope = {0};
        const polyad_tensor basis = core->bases[n].type == layout.type
                                        ? pd_view(&core->bases[n])
                                        : pd_scope_copy(&scope, layout.type, &core->bases[n]);
        PD_TRY(scope.status);
        PD_TRY(goes_in ? pd_adjoint_matmul(&basis, &outer, &inner)
                       : pd_matmul(&basis, &inner, &outer));
    }
    memcpy((goes_in ? small : large)->weights, (goes_in ? large : small)->weights,
           (size_t)pd_terms_rank(small) * sizeof *small->weights);
    return POLYAD_OK;
}

polyad_status pd_terms_into_core(const pd_core *core, const pd_terms *terms,
                                 const pd_terms *small) {
    return change_basis(core, true, terms, small);
}

polyad_status pd_terms_from_core(const pd_core *core, const pd_terms *small, pd_terms *terms) {
    terms->error = INFINITY;
    return change_basis(core, false, terms, small);
}

static polyad_status take_basis(const polyad_tensor *factor, polyad_type type,
                                polyad_tensor *basis) {
    PD_TRY(pd_tensor_new(
        type, 2, (int64_t[]){factor->extent[0], pd_min(factor->extent[0], factor->extent[1])},
        basis));
    if (factor->extent[0] > factor->extent[1])
        return pd_orthogonal_basis(factor, basis);
    pd_set_identity(basis);
    return POLYAD_OK;
}

polyad_status pd_core_within_span(const pd_observed *data, const pd_terms *terms, bool uses_terms,
                                  pd_core *core) {
    const polyad_tensor *x = &data->input.tensor;
    const pd_cp_target layout = pd_layout_of(x);
    int64_t extent[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->order; n++) {
        const polyad_tensor factor = pd_factor_of(&layout, &terms->vectors, n);
        PD_TRY(take_basis(&factor, x->type, &core->bases[n]));
        extent[n] = core->bases[n].extent[1];
    }
    PD_AUTO(polyad_tensor) projected = {0};
    uses_terms = uses_terms && data->has_gaps;
    if (data->has_gaps) {
        PD_TRY(pd_tensor_new(x->type, x->order, extent, &projected));
        pd_fill(0, &projected);
        PD_TRY(pd_project_residual(data, uses_terms ? terms : NULL, core->bases, &projected));
        pd_scale(1 / data->share, &projected, &projected);
    } else {
        PD_TRY(polyad_mode_products(x, x->order, core->bases, NULL, POLYAD_ADJOINT, &projected));
    }
    PD_TRY(polyad_convert(&projected, layout.type, &core->tensor));
    if (!uses_terms)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const pd_cp_target inner = pd_layout_of(&core->tensor);
    const pd_terms small = pd_terms_new(&scope, &inner, pd_terms_rank(terms));
    const polyad_tensor own = pd_scope_copy(&scope, layout.type, &core->tensor);
    PD_TRY(scope.status);
    PD_TRY(pd_terms_into_core(core, terms, &small));
    PD_TRY(pd_expand_terms(&small, &own));
    pd_map_tensors(PD_COMBINE, 1, &core->tensor, 1, &own, &core->tensor);
    return POLYAD_OK;
}

polyad_status pd_step_within_span(const pd_observed *data, pd_constraints constraints,
                                  const pd_gauss_newton_options *options, pd_terms *terms) {
    const int64_t rank = pd_terms_rank(terms);
    const pd_cp_target layout = pd_layout_of(&data->input.tensor);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(pd_core) core = {0};
    PD_TRY(pd_core_within_span(data, terms, true, &core));
    const pd_cp_target target = pd_dense_target(&core.tensor);
    pd_terms small = pd_terms_new(&scope, &target, rank);
    pd_terms moved = pd_terms_new(&scope, &layout, rank);
    PD_TRY(scope.status);
    PD_TRY(pd_terms_into_core(&core, terms, &small));
    pd_terms_normalize(&target, &small);
    pd_monitor monitor = {.control = {.tolerance = TOLERANCE, .max_iterations = MOST_STEPS}};
    const pd_gauss_newton_options steps = {.ridge = options->ridge / data->share,
                                           .is_trial = true,
                                           .rival = INFINITY,
                                           .cycles = options->cycles};
    PD_TRY(pd_gauss_newton(&target, &steps, &monitor, &small));
    PD_TRY(pd_terms_from_core(&core, &small, &moved));
    if (constraints.nonnegative) {
        pd_sweeper sweeper = {.data = data, .constraints = constraints, .ridge = options->ridge};
        PD_TRY(pd_sweeper_start(&scope, rank, &sweeper));
        pd_orient_terms(&layout, constraints, &moved);
        PD_TRY(pd_sweep(&sweeper, &moved));
        PD_TRY(pd_sweep_error(&sweeper));
    } else {
        PD_TRY(pd_measure_terms(data, &moved));
    }
    if (pd_terms_loss(&moved, options->ridge) < pd_terms_loss(terms, options->ridge))
        pd_terms_copy(&moved, terms);
    return POLYAD_OK;
}
