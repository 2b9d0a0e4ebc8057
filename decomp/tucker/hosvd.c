// The higher-order SVD (De Lathauwer, De Moor and Vandewalle 2000, A multilinear SVD):
//
//     x = core x_1 U_1 ... x_N U_N,  with U_n the left singular vectors of x's mode-n unfolding,
//
// also truncated in sequence (Vannieuwenhoven, Vandebril and Meerbergen 2012). Orthogonal iteration
// then raises |core|: U_n becomes the leading subspace of x times U_m' in all other modes m.
#include "decomp/canonical.h"
#include "decomp/input.h"
#include "decomp/notes.h"
#include "decomp/slabs.h"
#include "decomp/solvers/monitor.h"
#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <polyad/decomp/tucker.h>

#include <math.h>

enum {
    DEFAULT_SWEEPS = 500
};

static const double DEFAULT_TOLERANCE = 1e-9;

static polyad_status project(const polyad_tensor *factor, int mode, polyad_tensor *x) {
    polyad_tensor projected = {0};
    PD_TRY(polyad_mode_product(x, factor, mode, POLYAD_ADJOINT, &projected));
    polyad_tensor_free(x);
    *x = projected;
    return POLYAD_OK;
}

static double sum_of_squares(const polyad_tensor *values) {
    return creal(pd_dot(values, values));
}

// The squared error is at most the sum of what the modes drop, and equals it if they go in
// sequence. Each mode may use an equal share of what the earlier ones left.
static polyad_status decompose(const pd_dense_input *input, const polyad_tucker_options *options,
                               polyad_tucker_model *model) {
    const polyad_tensor *x = &input->tensor;
    const double rounding = 8 * pd_epsilon(x->type);
    double budget = pow(fmax(options->relative_error - rounding, 0) * input->norm, 2);
    double squares = input->norm * input->norm;
    const bool is_all_dropped = input->norm == 0 && options->relative_error > 0;
    polyad_tensor_free(&model->core);
    model->core = pd_view(x);
    for (int n = 0; n < x->order; n++) {
        const int64_t rank = options->ranks ? options->ranks[n] : 0;
        const pd_truncation truncation = {.rank = is_all_dropped ? 1 : rank,
                                          .allowed_loss = budget / (x->order - n)};
        PD_TRY(pd_leading_subspace(options->sequential ? &model->core : x, n, truncation,
                                   &model->factors[n], &model->singular_values[n]));
        const double kept = sum_of_squares(&model->singular_values[n]);
        budget -= fmin(truncation.allowed_loss, fmax(squares - kept, 0) + rounding * squares);
        if (options->sequential) {
            squares = kept;
            PD_TRY(project(&model->factors[n], n, &model->core));
        }
    }
    if (options->sequential)
        return POLYAD_OK;
    model->core = (polyad_tensor){0};
    return polyad_mode_products(x, x->order, model->factors, NULL, POLYAD_ADJOINT, &model->core);
}

static polyad_status measure_error(const pd_dense_input *input, polyad_tucker_model *model) {
    model->relative_error = pd_error_from_squares(
        input->tensor.type, input->norm * input->norm - sum_of_squares(&model->core), input->norm);
    if (model->relative_error >= 0)
        return POLYAD_OK;
    const polyad_tensor *x = &input->tensor;
    const pd_slabs slabs =
        pd_slabs_among(x, ~0U, pd_max(PD_SLAB_ENTRIES, 4 * polyad_tensor_size(&model->core)));
    model->relative_error = 0;
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        const polyad_tensor slab = pd_slab_of(x, slabs, first);
        polyad_tensor factors[POLYAD_MAX_ORDER];
        for (int n = 0; n < x->order; n++)
            factors[n] = pd_slab_rows(&model->factors[n], n, slabs, first);
        PD_AUTO(polyad_tensor) difference = {0};
        PD_TRY(
            polyad_mode_products(&model->core, x->order, factors, NULL, POLYAD_PLAIN, &difference));
        pd_map_tensors(PD_COMBINE, 1, &difference, -1, &slab, &difference);
        model->relative_error = hypot(model->relative_error, pd_norm(&difference) / input->norm);
    }
    return POLYAD_OK;
}

// Each factor becomes the best for the others. The product with the earlier ones is kept.
static polyad_status sweep(const polyad_tensor *x, polyad_tucker_model *model) {
    static const int MODES[POLYAD_MAX_ORDER + 1] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                    8, 9, 10, 11, 12, 13, 14, 15};
    polyad_tensor_free(&model->core);
    model->core = pd_view(x);
    for (int n = 0; n < x->order; n++) {
        PD_AUTO(polyad_tensor) others = {0};
        PD_TRY(polyad_mode_products(&model->core, x->order - 1 - n, model->factors + n + 1,
                                    MODES + n + 1, POLYAD_ADJOINT, &others));
        PD_TRY(pd_leading_subspace(&others, n, (pd_truncation){.rank = model->factors[n].extent[1]},
                                   &model->factors[n], &model->singular_values[n]));
        PD_TRY(project(&model->factors[n], n, &model->core));
    }
    return POLYAD_OK;
}

// Turns the factors so that the core is all-orthogonal, as an HOSVD's is.
static polyad_status align_with_core(const polyad_tensor *x, polyad_tucker_model *model) {
    for (int n = 0; n < x->order; n++) {
        PD_AUTO(polyad_tensor) turn = {0};
        polyad_tensor turned = {0};
        PD_TRY(pd_leading_subspace(&model->core, n, (pd_truncation){0}, &turn,
                                   &model->singular_values[n]));
        PD_TRY(polyad_mode_product(&model->factors[n], &turn, 1, POLYAD_TRANSPOSED, &turned));
        pd_fix_phases(&turned);
        const polyad_status status = pd_adjoint_matmul(&model->factors[n], &turned, &turn);
        polyad_tensor_free(&model->factors[n]);
        model->factors[n] = turned;
        PD_TRY(status);
        PD_TRY(project(&turn, n, &model->core));
    }
    return POLYAD_OK;
}

static polyad_status iterate(const pd_dense_input *input, const polyad_control *control,
                             polyad_tucker_model *model) {
    const double rounding = 8 * pd_epsilon(input->tensor.type);
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(control, DEFAULT_TOLERANCE, DEFAULT_SWEEPS, &monitor));
    double fall = model->relative_error > rounding;
    while (pd_monitor_continue(&monitor, fall)) {
        const double before = model->relative_error;
        PD_TRY(sweep(&input->tensor, model));
        PD_TRY(measure_error(input, model));
        fall = model->relative_error > rounding ? fmax(0, 1 - model->relative_error / before) : 0;
    }
    model->convergence = monitor.convergence;
    PD_TRY(pd_note_convergence(&model->notes, &model->convergence));
    return align_with_core(&input->tensor, model);
}

static polyad_status note_cut_ranks(const polyad_tensor *x, const int64_t *ranks,
                                    polyad_tucker_model *model) {
    const polyad_tensor *core = &model->core;
    for (int n = 0; ranks && n < x->order; n++) {
        const int64_t others = polyad_tensor_size(core) / core->extent[n];
        if (core->extent[n] < pd_min(ranks[n], x->extent[n]) && core->extent[n] >= others)
            return pd_note(&model->notes, POLYAD_NOTE_LOWER_RANK,
                           "The core is %s: in a mode of rank %" PRId64 ", %" PRId64
                           " vectors suffice for all that the other modes keep.",
                           PD_SHAPE(core), ranks[n], others);
    }
    return POLYAD_OK;
}

static polyad_status fit(const polyad_tensor *x, const polyad_tucker_options *options,
                         bool iterates, polyad_tucker_model *model) {
    polyad_tucker_options settings = options ? *options : (polyad_tucker_options){0};
    settings.sequential |= iterates;
    PD_REQUIRE_POINTER(model);
    PD_REQUIRE(settings.relative_error >= 0, "the relative error must be at least 0, not %g",
               settings.relative_error);
    PD_AUTO(pd_scope) scope = {0};
    pd_dense_input input;
    PD_TRY(pd_dense_input_of(&scope, x, &input));
    for (int n = 0; settings.ranks && n < x->order; n++)
        PD_REQUIRE(settings.ranks[n] >= 0, "the rank of mode %d is %" PRId64, n, settings.ranks[n]);
    PD_AUTO(polyad_tucker_model) found = {0};
    PD_TRY(decompose(&input, &settings, &found));
    PD_TRY(measure_error(&input, &found));
    if (iterates)
        PD_TRY(iterate(&input, &settings.control, &found));
    PD_TRY(note_cut_ranks(x, settings.ranks, &found));
    PD_TRY(pd_restore_unit(input.unit, &found.core));
    for (int n = 0; n < x->order; n++)
        PD_TRY(pd_restore_unit(input.unit, &found.singular_values[n]));
    PD_HAND_OVER(found, model);
    return POLYAD_OK;
}

polyad_status polyad_hosvd(const polyad_tensor *x, const polyad_tucker_options *options,
                           polyad_tucker_model *model) {
    return fit(x, options, false, model);
}

polyad_status polyad_tucker(const polyad_tensor *x, const polyad_tucker_options *options,
                            polyad_tucker_model *model) {
    return fit(x, options, true, model);
}

polyad_status polyad_tucker_reconstruct(const polyad_tucker_model *model, polyad_tensor *out) {
    PD_REQUIRE_POINTER(model);
    return polyad_mode_products(&model->core, model->core.order, model->factors, NULL, POLYAD_PLAIN,
                                out);
}

void polyad_tucker_model_free(polyad_tucker_model *model) {
    if (!model)
        return;
    polyad_tensor_free(&model->core);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++) {
        polyad_tensor_free(&model->factors[n]);
        polyad_tensor_free(&model->singular_values[n]);
    }
    pd_notes_free(&model->notes);
    *model = (polyad_tucker_model){0};
}
