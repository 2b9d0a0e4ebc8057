// The higher-order SVD (De Lathauwer, De Moor and Vandewalle 2000, A multilinear SVD):
//
//     x = core x_1 U_1 ... x_N U_N,  with U_n the left singular vectors of x's mode-n unfolding,
//
// also truncated in sequence (Vannieuwenhoven, Vandebril and Meerbergen 2012). Orthogonal iteration
// then raises |core|: U_n becomes the leading subspace of x times U_m' in all other modes m.
#include "decomp/notes.h"
#include "decomp/tucker/budget.h"
#include "decomp/tucker/completion.h"
#include "decomp/tucker/core.h"
#include "decomp/tucker/model.h"
#include "tensor/linalg/matrix.h"

enum {
    DEFAULT_SWEEPS = 500,
    LARGE_ENTRIES = 1 << 20 // from here on, passes over the tensor and memory count
};

static const double DEFAULT_TOLERANCE = 1e-9, SINGLE_TOLERANCE = 1e-6;
static const double MOST_MEMORY = 0.45; // of a large input's

static double sum_of_squares(const polyad_tensor *values) {
    return creal(pd_dot(values, values));
}

// Truncates a core that is x times the factors before the mode. If the old and the new one are too
// large to hold at once, x is read again.
static polyad_status truncate_core(const polyad_tensor *x, int mode, polyad_tucker_model *model) {
    const polyad_tensor *factor = &model->factors[mode];
    const double size = (double)polyad_tensor_size(x);
    const double old = (double)polyad_tensor_size(&model->core) / size;
    const double both = old + old * (double)factor->extent[1] / (double)factor->extent[0];
    if (size < LARGE_ENTRIES || old > MOST_MEMORY || both <= MOST_MEMORY)
        return pd_multiply_mode(factor, mode, POLYAD_ADJOINT, &model->core);
    polyad_tensor_free(&model->core);
    return pd_times_factors(x, model, POLYAD_MODE(mode + 1) - 1, POLYAD_ADJOINT, &model->core);
}

// The squared error is at most the sum of what the modes drop, and equals it if they go in
// sequence.
static polyad_status decompose(const pd_dense_input *input, const polyad_tucker_options *options,
                               polyad_tucker_model *model) {
    const polyad_tensor *x = &input->tensor;
    pd_budget budget =
        pd_budget_for(input, options->relative_error, x->order - __builtin_popcount(model->whole));
    double squares = input->norm * input->norm;
    model->core = pd_view(x);
    for (int n = 0; n < x->order; n++) {
        if (pd_is_whole(model, n))
            continue;
        PD_TRY(pd_leading_subspace(options->sequential ? &model->core : x, n,
                                   pd_next_truncation(&budget, options->ranks[n]),
                                   &model->factors[n], &model->singular_values[n]));
        const double kept = sum_of_squares(&model->singular_values[n]);
        pd_spend(&budget, squares, kept);
        if (options->sequential) {
            squares = kept;
            PD_TRY(truncate_core(x, n, model));
        }
    }
    if (model->core.storage)
        return POLYAD_OK;
    model->core = (polyad_tensor){0};
    return pd_times_factors(x, model, POLYAD_ALL_MODES, POLYAD_ADJOINT, &model->core);
}

// Sweeps will follow, so rough subspaces in the cheapest order serve as well as exact ones.
static polyad_status start_roughly(const polyad_tensor *x, const int64_t *ranks,
                                   polyad_tucker_model *model) {
    int64_t kept[POLYAD_MAX_ORDER] = {0};
    for (int n = 0; n < x->order; n++)
        kept[n] = ranks[n];
    model->core = pd_view(x);
    for (int n = pd_cheapest_cut(x, kept); n >= 0; n = pd_cheapest_cut(&model->core, kept)) {
        PD_TRY(pd_leading_subspace(&model->core, n,
                                   (pd_truncation){.rank = kept[n], .roughly = kept[n]},
                                   &model->factors[n], &model->singular_values[n]));
        PD_TRY(pd_multiply_mode(&model->factors[n], n, POLYAD_ADJOINT, &model->core));
        kept[n] = 0;
    }
    return POLYAD_OK;
}

static bool can_start_roughly(const polyad_tensor *x, const polyad_tucker_options *options) {
    bool answer = polyad_tensor_size(x) >= LARGE_ENTRIES && options->relative_error == 0 &&
                  __builtin_popcount(options->whole) < x->order;
    for (int n = 0; n < x->order; n++)
        answer &= options->whole & POLYAD_MODE(n) ||
                  (options->ranks[n] > 0 && options->ranks[n] < x->extent[n]);
    return answer;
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
        PD_AUTO(polyad_tensor) difference = {0};
        PD_TRY(pd_expand_slab(model, slabs, first, &difference));
        pd_map_tensors(PD_COMBINE, 1, &difference, -1, &slab, &difference);
        model->relative_error = hypot(model->relative_error, pd_norm(&difference) / input->norm);
    }
    return POLYAD_OK;
}

// Of a large tensor the mode that shrinks most goes first, so that the others work on little.
static int first_mode(const polyad_tensor *x, const polyad_tucker_model *model) {
    const int64_t *ranks = model->core.extent;
    int best = 0;
    for (int n = 1; n < x->order && polyad_tensor_size(x) >= LARGE_ENTRIES; n++)
        best = x->extent[n] * ranks[best] > x->extent[best] * ranks[n] ? n : best;
    return best;
}

// Each factor becomes the best for the others. The product with the earlier ones is kept.
static polyad_status sweep(const polyad_tensor *x, polyad_tucker_model *model) {
    const int first = first_mode(x, model);
    polyad_mode_set later = POLYAD_ALL_MODES;
    polyad_tensor_free(&model->core);
    model->core = pd_view(x);
    for (int i = 0; i < x->order; i++) {
        const int n = (first + i) % x->order;
        later &= ~POLYAD_MODE(n);
        if (pd_is_whole(model, n))
            continue;
        PD_AUTO(polyad_tensor) others = {0};
        PD_TRY(pd_times_factors(&model->core, model, later, POLYAD_ADJOINT, &others));
        PD_TRY(pd_leading_subspace(&others, n, (pd_truncation){.rank = model->factors[n].extent[1]},
                                   &model->factors[n], &model->singular_values[n]));
        PD_TRY(pd_multiply_mode(&model->factors[n], n, POLYAD_ADJOINT, &model->core));
    }
    return POLYAD_OK;
}

static polyad_status iterate(const pd_dense_input *input, pd_monitor *monitor,
                             polyad_tucker_model *model) {
    const double rounding = 8 * pd_epsilon(input->tensor.type);
    double fall = model->relative_error > rounding;
    while (pd_monitor_continue(monitor, fall)) {
        const double before = model->relative_error;
        PD_TRY(sweep(&input->tensor, model));
        PD_TRY(measure_error(input, model));
        fall = model->relative_error > rounding ? fmax(0, 1 - model->relative_error / before) : 0;
    }
    return pd_align_with_core(model);
}

static polyad_status note_cut_ranks(const polyad_tensor *x, const int64_t *ranks,
                                    polyad_tucker_model *model) {
    const polyad_tensor *core = &model->core;
    for (int n = 0; n < x->order; n++) {
        const int64_t others = polyad_tensor_size(core) / core->extent[n];
        if (core->extent[n] < pd_min(ranks[n], x->extent[n]) && core->extent[n] >= others)
            return pd_note(&model->notes, POLYAD_NOTE_LOWER_RANK,
                           "The core is %s: in a mode of rank %" PRId64 ", %" PRId64
                           " vectors suffice for all that the other modes keep.",
                           PD_SHAPE(core), ranks[n], others);
    }
    return POLYAD_OK;
}

// Also puts the ranks in `ranks`, with 0 for a whole mode.
static polyad_status take_options(const polyad_tensor *x, const polyad_tucker_options *options,
                                  int64_t *ranks, polyad_tucker_options *settings) {
    *settings = options ? *options : (polyad_tucker_options){0};
    PD_REQUIRE(settings->relative_error >= 0, "the relative error must be at least 0, not %g",
               settings->relative_error);
    PD_TRY(pd_check_decomposable(x));
    const polyad_mode_set all = POLYAD_MODE(x->order) - 1;
    PD_REQUIRE(settings->whole == POLYAD_ALL_MODES || !(settings->whole & ~all),
               "a mode to be left whole is beyond the tensor's %d", x->order);
    settings->whole &= all;
    for (int n = 0; n < x->order; n++) {
        ranks[n] = settings->ranks && !(settings->whole & POLYAD_MODE(n)) ? settings->ranks[n] : 0;
        PD_REQUIRE(ranks[n] >= 0, "the rank of mode %d is %" PRId64, n, ranks[n]);
    }
    settings->ranks = ranks;
    return POLYAD_OK;
}

// A mode that keeps every direction of a tensor with gaps has no singular vectors to speak of.
static polyad_status prepare_for_gaps(const polyad_tensor *x, polyad_tucker_options *settings) {
    const polyad_mode_set all = POLYAD_MODE(x->order) - 1;
    for (int n = 0; n < x->order; n++)
        if (settings->ranks[n] == 0 || settings->ranks[n] >= x->extent[n])
            settings->whole |= POLYAD_MODE(n);
    if (settings->relative_error > 0 || settings->whole == all)
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "x has missing entries (NaN), so a Tucker model needs a rank below the "
                       "extent in some mode, and takes no relative error");
    return POLYAD_OK;
}

static polyad_status finish(const pd_dense_input *input, polyad_tucker_model *found,
                            polyad_tucker_model *model) {
    PD_TRY(pd_add_identities(found));
    for (int n = 0; n < input->tensor.order; n++)
        PD_TRY(pd_restore_unit(input->unit, &found->singular_values[n]));
    *model = *found;
    *found = (polyad_tucker_model){0};
    return POLYAD_OK;
}

polyad_status polyad_hosvd(const polyad_tensor *x, const polyad_tucker_options *options,
                           polyad_tucker_model *model) {
    int64_t ranks[POLYAD_MAX_ORDER];
    polyad_tucker_options settings;
    PD_REQUIRE_POINTER(model);
    PD_TRY(take_options(x, options, ranks, &settings));
    PD_AUTO(pd_scope) scope = {0};
    pd_dense_input input;
    PD_TRY(pd_dense_input_of(&scope, x, &input));
    PD_AUTO(polyad_tucker_model) found = {.whole = settings.whole};
    PD_TRY(decompose(&input, &settings, &found));
    PD_TRY(measure_error(&input, &found));
    PD_TRY(note_cut_ranks(x, ranks, &found));
    PD_TRY(pd_note_missed_error(&found.notes, found.relative_error, settings.relative_error));
    PD_TRY(pd_restore_unit(input.unit, &found.core));
    return finish(&input, &found, model);
}

static polyad_status fit_complete(const pd_dense_input *input, polyad_tucker_options *settings,
                                  pd_monitor *monitor, polyad_tucker_model *model) {
    settings->sequential = true;
    PD_TRY(can_start_roughly(&input->tensor, settings)
               ? start_roughly(&input->tensor, settings->ranks, model)
               : decompose(input, settings, model));
    PD_TRY(measure_error(input, model));
    return iterate(input, monitor, model);
}

polyad_status polyad_tucker(const polyad_tensor *x, const polyad_tucker_options *options,
                            polyad_tucker_model *model) {
    int64_t ranks[POLYAD_MAX_ORDER];
    polyad_tucker_options settings;
    PD_REQUIRE_POINTER(model);
    PD_TRY(take_options(x, options, ranks, &settings));
    PD_AUTO(pd_scope) scope = {0};
    pd_observed data;
    PD_TRY(pd_observed_of(&scope, x, &data));
    if (data.has_gaps)
        PD_TRY(prepare_for_gaps(x, &settings));
    pd_monitor monitor;
    PD_TRY(pd_monitor_start(&settings.control,
                            data.has_gaps && pd_is_single(x->type) ? SINGLE_TOLERANCE
                                                                   : DEFAULT_TOLERANCE,
                            DEFAULT_SWEEPS, &monitor));
    PD_AUTO(polyad_tucker_model) found = {.whole = settings.whole};
    PD_TRY(data.has_gaps ? pd_complete(&data, ranks, &monitor, &found)
                         : fit_complete(&data.input, &settings, &monitor, &found));
    found.convergence = monitor.convergence;
    PD_TRY(pd_note_convergence(&found.notes, &found.convergence));
    PD_TRY(note_cut_ranks(x, ranks, &found));
    PD_TRY(pd_note_missed_error(&found.notes, found.relative_error, settings.relative_error));
    PD_TRY(pd_restore_unit(data.input.unit, &found.core));
    if (data.has_gaps)
        PD_TRY(pd_judge_completion(&data, settings.numbering, &found));
    return finish(&data.input, &found, model);
}
