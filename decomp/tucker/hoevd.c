// The higher-order EVD (De Lathauwer, De Moor and Vandewalle 2000, section 5.1):
//
//     a = core x_1 U ... x_N U,  with U the left singular vectors of a's unfolding,
//
// and from it the U that maximizes |core|, by shifted orthogonal iteration (Regalia 2013).
#include "decomp/canonical.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "decomp/solvers/monitor.h"
#include "decomp/tucker/subspace.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/tucker.h>

#include <math.h>

enum {
    DEFAULT_STEPS = 2000
};

static const double DEFAULT_TOLERANCE = 1e-12;

// The distinct fibres of a symmetric tensor, scaled, have the singular values of its unfolding.
static polyad_status leading_subspace(const polyad_symmetric *a, pd_truncation truncation,
                                      polyad_tensor *vectors, polyad_tensor *values) {
    PD_AUTO(polyad_symmetric) fibres = {0};
    PD_TRY(polyad_symmetric_slices(a, 1, &fibres));
    return pd_leading_subspace(&fibres.entries, 1, truncation, vectors, values);
}

static polyad_status project(const polyad_symmetric *a, const polyad_tensor *factor,
                             polyad_symmetric *out) {
    const polyad_tensor transposed = pd_transposed(factor);
    PD_AUTO(polyad_tensor) adjoint = {0};
    PD_TRY(polyad_conjugate(&transposed, &adjoint));
    polyad_symmetric_free(out);
    return polyad_symmetric_transform(a, &adjoint, out);
}

// Finds the core and the error for the model's factor. `a` has norm 1 or 0.
static polyad_status complete(const pd_symmetric_input *input,
                              polyad_symmetric_tucker_model *model) {
    double norm = 0;
    PD_TRY(project(&input->tensor, &model->factor, &model->core));
    PD_TRY(polyad_symmetric_norm(&model->core, &norm));
    model->relative_error = pd_error_from_squares(POLYAD_F64, 1 - norm * norm, input->unit > 0);
    if (model->relative_error >= 0)
        return POLYAD_OK;
    PD_AUTO(polyad_symmetric) difference = {0};
    PD_TRY(polyad_symmetric_tucker_reconstruct(model, &difference));
    pd_map_tensors(PD_COMBINE, 1, &difference.entries, -1, &input->tensor.entries,
                   &difference.entries);
    return polyad_symmetric_norm(&difference, &model->relative_error);
}

// One step of orthogonal iteration in all modes at once. Alone that can cycle for ever; weighing
// in the present subspace, as Regalia does, shortens the step until it gains.
static polyad_status step(const polyad_symmetric *slices, const polyad_tensor *factor, double shift,
                          polyad_symmetric_tucker_model *next) {
    const int64_t rank = factor->extent[1];
    PD_AUTO(polyad_symmetric) projected = {0};
    PD_TRY(project(slices, factor, &projected));
    const int64_t size = projected.entries.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor both =
        pd_scope_matrix(&scope, factor->type, factor->extent[0], size + rank);
    const double *roots = pd_root_multiplicities(&scope, slices->order, rank);
    PD_TRY(scope.status);
    const polyad_tensor unfolding = pd_range(&both, 1, 0, size);
    const polyad_tensor present = pd_range(&both, 1, size, rank);
    pd_scale_mode(&projected.entries, 1, roots, &unfolding);
    pd_scale(sqrt(shift) * pd_norm(&unfolding), factor, &present);
    return pd_leading_subspace(&both, 0, (pd_truncation){.rank = rank}, &next->factor,
                               &next->singular_values);
}

// Turns the factor so that the core is all-orthogonal.
static polyad_status align_with_core(const pd_symmetric_input *input,
                                     polyad_symmetric_tucker_model *model) {
    PD_AUTO(polyad_tensor) turn = {0};
    PD_AUTO(polyad_tensor) before = {0};
    PD_TRY(leading_subspace(&model->core, (pd_truncation){0}, &turn, &model->singular_values));
    PD_TRY(polyad_copy(&model->factor, &before));
    PD_TRY(pd_matmul(&before, &turn, &model->factor));
    pd_fix_phases(&model->factor);
    return complete(input, model);
}

// The HOEVD of a structured tensor can be a saddle point, from which no step leads away.
static polyad_status nudge(const pd_symmetric_input *input, polyad_symmetric_tucker_model *model) {
    PD_AUTO(polyad_tensor) noise = {0};
    PD_TRY(pd_tensor_new(model->factor.type, 2, model->factor.extent, &noise));
    pd_random_normal(0, &noise);
    pd_map_tensors(PD_COMBINE, 1, &model->factor,
                   0.01 * model->relative_error / sqrt((double)noise.extent[0]), &noise, &noise);
    PD_TRY(pd_orthonormalize(&noise, &model->factor));
    return complete(input, model);
}

static polyad_status iterate(const pd_symmetric_input *input, const polyad_control *control,
                             polyad_symmetric_tucker_model *model) {
    const double rounding = 8 * DBL_EPSILON;
    pd_monitor monitor;
    PD_AUTO(polyad_symmetric) slices = {0};
    PD_TRY(pd_monitor_start(control, DEFAULT_TOLERANCE, DEFAULT_STEPS, &monitor));
    PD_TRY(polyad_symmetric_slices(&input->tensor, input->tensor.order - 1, &slices));
    if (model->relative_error > rounding)
        PD_TRY(nudge(input, model));
    double shift = 0;
    double fall = model->relative_error > rounding;
    while (pd_monitor_continue(&monitor, fall)) {
        PD_AUTO(polyad_symmetric_tucker_model) next = {0};
        PD_TRY(step(&slices, &model->factor, shift, &next));
        PD_TRY(complete(input, &next));
        const double gain = 1 - next.relative_error / model->relative_error;
        // A step that gains little may only have jumped across the optimum.
        const bool is_safe = shift >= input->tensor.order;
        fall = next.relative_error <= rounding ? 0
               : is_safe                       ? fmax(gain, 0)
                                               : fmax(fabs(gain), 2 * monitor.control.tolerance);
        if (gain <= fmax(monitor.control.tolerance, 1e-3 * (shift == 0)))
            shift = fmax(4 * shift, 0.02 / (double)model->factor.extent[1]);
        if (gain > 0) {
            polyad_symmetric_tucker_model_free(model);
            PD_HAND_OVER(next, model);
        }
    }
    model->convergence = monitor.convergence;
    return align_with_core(input, model);
}

static polyad_status fit(const polyad_symmetric *a, const polyad_symmetric_tucker_options *options,
                         bool iterates, polyad_symmetric_tucker_model *model) {
    const polyad_symmetric_tucker_options settings =
        options ? *options : (polyad_symmetric_tucker_options){0};
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(settings.rank >= 0 && settings.relative_error >= 0,
               "the rank and the relative error must be at least 0, not %" PRId64 " and %g",
               settings.rank, settings.relative_error);
    PD_AUTO(pd_scope) scope = {0};
    pd_symmetric_input input;
    PD_TRY(pd_symmetric_input_of(&scope, a, 1, true, &input));
    const polyad_type type = a->entries.type;
    const double allowed = fmax(settings.relative_error - 8 * pd_epsilon(type), 0);
    PD_AUTO(polyad_symmetric_tucker_model) found = {0};
    PD_TRY(leading_subspace(
        &input.tensor,
        (pd_truncation){.rank = settings.rank, .allowed_loss = allowed * allowed / a->order},
        &found.factor, &found.singular_values));
    PD_TRY(complete(&input, &found));
    if (iterates && a->order > 2) // a matrix's truncated EVD is best already
        PD_TRY(iterate(&input, &settings.control, &found));

    PD_AUTO(polyad_symmetric_tucker_model) result = {
        .core = {.order = a->order, .dimension = found.core.dimension},
        .relative_error = found.relative_error,
        .convergence = found.convergence};
    PD_TRY(pd_export(&found.core.entries, input.unit, type, &result.core.entries));
    PD_TRY(pd_export(&found.factor, 1, type, &result.factor));
    PD_TRY(pd_export(&found.singular_values, input.unit, POLYAD_F64, &result.singular_values));
    PD_TRY(pd_note_convergence(&result.notes, &result.convergence));
    PD_TRY(pd_note_missed_error(&result.notes, result.relative_error, settings.relative_error));
    PD_HAND_OVER(result, model);
    return POLYAD_OK;
}

polyad_status polyad_hoevd(const polyad_symmetric *a,
                           const polyad_symmetric_tucker_options *options,
                           polyad_symmetric_tucker_model *model) {
    return fit(a, options, false, model);
}

polyad_status polyad_symmetric_tucker(const polyad_symmetric *a,
                                      const polyad_symmetric_tucker_options *options,
                                      polyad_symmetric_tucker_model *model) {
    return fit(a, options, true, model);
}

polyad_status polyad_symmetric_tucker_reconstruct(const polyad_symmetric_tucker_model *model,
                                                  polyad_symmetric *out) {
    PD_REQUIRE_POINTER(model);
    return polyad_symmetric_transform(&model->core, &model->factor, out);
}

void polyad_symmetric_tucker_model_free(polyad_symmetric_tucker_model *model) {
    if (model) {
        polyad_symmetric_free(&model->core);
        polyad_tensor_free(&model->factor);
        polyad_tensor_free(&model->singular_values);
        pd_notes_free(&model->notes);
        *model = (polyad_symmetric_tucker_model){0};
    }
}
