// Minimizes |W (x - core x_1 U_1 ... x_N U_N)|, with W the mask of the observed entries, by
// alternating least squares. A start from the tensor with zeros in its gaps would lose the weak
// directions behind the strong ones' gaps. So the ranks grow from 1, each time by the leading
// singular vectors of the residual, under a ridge that follows the error and ends at nothing.
#include "decomp/tucker/completion.h"

#include "decomp/coverage.h"
#include "decomp/notes.h"
#include "decomp/tucker/masked.h"
#include "decomp/tucker/subspace.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_STAGE_SWEEPS = 10
};

static const double STAGE_TOLERANCE = 0.01; // on the fall of the error, before the ranks grow
static const double RIDGE_DECAY = 0.3, LEAST_RIDGE = 0.01;
static const double LITTLE_GAIN = 0.8, STRAYING = 0.75; // both as shares of the damped error
static const double RUNAWAY_SIZE = 3; // of the model's entries over the observed ones

typedef struct {
    const pd_observed *data;
    polyad_tucker_model *model;
    polyad_tensor residual;
    int64_t ranks[POLYAD_MAX_ORDER]; // to be reached
} completion;

static void completion_free(completion *job) {
    polyad_tensor_free(&job->residual);
}

static int64_t count_below(const polyad_tensor *counts, int64_t needed) {
    int64_t found = 0;
    for (int64_t i = 0; i < counts->extent[0]; i++)
        found += creal(pd_entry(counts, i, 0)) < (double)needed - 0.5;
    return found;
}

// No rank exceeds its mode's slices with entries, or the product of the other ranks.
static polyad_status limit_ranks(const int64_t *asked, completion *job) {
    const polyad_tensor *x = &job->data->input.tensor;
    int64_t size = 1;
    for (int n = 0; n < x->order; size *= job->ranks[n++]) {
        job->ranks[n] = x->extent[n];
        if (pd_is_whole(job->model, n))
            continue;
        PD_AUTO(pd_scope) scope = {0};
        polyad_tensor counts;
        PD_TRY(pd_count_observed(&scope, job->data, POLYAD_MODE(n), &counts));
        job->ranks[n] -= count_below(&counts, 1);
        job->ranks[n] = pd_min(asked[n], job->ranks[n]);
    }
    for (int n = 0; n < x->order; n++) // only one rank can be above the others' product
        if (!pd_is_whole(job->model, n))
            job->ranks[n] = pd_min(job->ranks[n], size / job->ranks[n]);
    return POLYAD_OK;
}

static polyad_status measure(const completion *job) {
    const double norm = job->data->input.norm;
    PD_TRY(pd_masked_residual(job->data, job->model, &job->residual));
    job->model->relative_error = norm > 0 ? pd_norm(&job->residual) / norm : 0;
    return POLYAD_OK;
}

// Replaces a factor by an orthonormal basis of `columns`, which span it. The model stays the same.
static polyad_status rebase(const polyad_tensor *columns, int mode, polyad_tucker_model *model) {
    PD_AUTO(polyad_tensor) basis = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_AUTO(polyad_tensor) change = {0};
    PD_TRY(pd_leading_subspace(columns, 0, (pd_truncation){0}, &basis, &values));
    PD_TRY(polyad_mode_product(&model->factors[mode], &basis, 0, POLYAD_ADJOINT, &change));
    PD_TRY(pd_multiply_mode(&change, mode, POLYAD_PLAIN, &model->core));
    polyad_tensor_free(&model->factors[mode]);
    model->factors[mode] = pd_take(&basis);
    return POLYAD_OK;
}

static polyad_status widen(const completion *job, int mode, int64_t rank) {
    const polyad_tensor *factor = &job->model->factors[mode];
    const int64_t had = factor->extent[1];
    PD_AUTO(polyad_tensor) outside = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_AUTO(polyad_tensor) inside = {0};
    PD_AUTO(polyad_tensor) added = {0};
    PD_AUTO(polyad_tensor) columns = {0};
    // Some of the residual's leading vectors may lie in the factor's span, so more are taken.
    PD_TRY(pd_leading_subspace(&job->residual, mode,
                               (pd_truncation){.rank = rank, .roughly = rank - had}, &outside,
                               &values));
    pd_scale_mode(&outside, 1, values.data, &outside);
    PD_TRY(polyad_mode_product(&outside, factor, 0, POLYAD_ADJOINT, &inside));
    pd_scale(-1, &inside, &inside);
    PD_TRY(pd_matmul_with(PD_ACCUMULATE, factor, &inside, &outside));
    PD_TRY(pd_leading_subspace(&outside, 0, (pd_truncation){.rank = rank - had}, &added, &values));
    PD_TRY(pd_tensor_new(factor->type, 2, (int64_t[]){factor->extent[0], rank}, &columns));
    const polyad_tensor parts[] = {pd_range(&columns, 1, 0, had),
                                   pd_range(&columns, 1, had, rank - had)};
    pd_copy(factor, &parts[0]);
    pd_copy(&added, &parts[1]);
    return rebase(&columns, mode, job->model);
}

// The model of rank 1 whose core is zero.
static polyad_status start(completion *job) {
    const polyad_tensor *x = &job->data->input.tensor;
    polyad_tucker_model *model = job->model;
    int64_t extent[POLYAD_MAX_ORDER];
    PD_TRY(pd_tensor_new(x->type, x->order, x->extent, &job->residual));
    pd_map_tensors(PD_KNOWN, 0, x, 0, NULL, &job->residual);
    model->relative_error = job->data->input.norm > 0;
    for (int n = 0; n < x->order; n++) {
        extent[n] = pd_is_whole(model, n) ? x->extent[n] : 1;
        if (!pd_is_whole(model, n))
            PD_TRY(pd_leading_subspace(&job->residual, n, (pd_truncation){.rank = 1, .roughly = 1},
                                       &model->factors[n], &model->singular_values[n]));
    }
    PD_TRY(pd_tensor_new(x->type, x->order, extent, &model->core));
    pd_fill(0, &model->core);
    return POLYAD_OK;
}

// At strength 1 the ridge is what Bayes's rule gives if the residual is noise and the entries of
// a factor are Gaussian. Gives the relative fall of the error, or 0 if that is only rounding.
static polyad_status sweep(const completion *job, double strength, double *fall) {
    const pd_observed *data = job->data;
    polyad_tucker_model *model = job->model;
    const double before = model->relative_error;
    const double variance = pow(before * data->input.norm, 2) / data->count;
    PD_TRY(pd_refit_core(data, &job->residual, model));
    PD_TRY(pd_align_with_core(model));
    for (int n = 0; n < model->core.order; n++) {
        const int64_t rows = data->input.tensor.extent[n];
        if (pd_is_whole(model, n))
            continue;
        PD_TRY(pd_refit_factor(data, n, strength * variance * (double)rows, model));
        PD_TRY(rebase(&model->factors[n], n, model));
    }
    PD_TRY(measure(job));
    *fall = model->relative_error > 8 * pd_epsilon(model->core.type)
                ? fmax(0, 1 - model->relative_error / before)
                : 0;
    return POLYAD_OK;
}

static polyad_status grow(const completion *job) {
    const polyad_tensor *core = &job->model->core;
    for (int64_t rank = 2;; rank += pd_max(1, rank / 4)) {
        double fall = 1;
        for (int i = 0; i < MOST_STAGE_SWEEPS && fall > STAGE_TOLERANCE; i++) {
            PD_TRY(pd_check_interruption());
            PD_TRY(sweep(job, 1, &fall));
        }
        bool has_grown = false;
        for (int n = 0; n < core->order; n++) {
            if (core->extent[n] < pd_min(rank, job->ranks[n])) {
                PD_TRY(widen(job, n, pd_min(rank, job->ranks[n])));
                has_grown = true;
            }
        }
        if (!has_grown)
            return POLYAD_OK;
    }
}

static polyad_status copy_model(const polyad_tucker_model *model, polyad_tucker_model *copy) {
    copy->whole = model->whole;
    copy->relative_error = model->relative_error;
    for (int n = 0; n < model->core.order; n++)
        if (!pd_is_whole(model, n))
            PD_TRY(polyad_copy(&model->factors[n], &copy->factors[n]));
    return polyad_copy(&model->core, &copy->core);
}

// Directions that fit only noise can grow without bound in the gaps. The sign is a model that has
// moved from the damped one by more than the residual, for little gain. That one is then restored.
static polyad_status undo_straying(const completion *job, polyad_tucker_model *damped) {
    polyad_tucker_model *model = job->model;
    const double error = damped->relative_error;
    if (model->relative_error < LITTLE_GAIN * error || error < 1e3 * pd_epsilon(model->core.type))
        return POLYAD_OK;
    const polyad_tensor *x = &job->residual; // which is no longer needed
    const pd_slabs slabs = pd_slabs_among(x, ~0U, PD_SLAB_ENTRIES);
    double distance = 0;
    for (int64_t first = 0; first < slabs.extent; first += slabs.thickness) {
        polyad_tensor change = pd_slab_of(x, slabs, first);
        PD_AUTO(polyad_tensor) before = {0};
        PD_TRY(pd_expand_slab(model, slabs, first, &change));
        PD_TRY(pd_expand_slab(damped, slabs, first, &before));
        pd_map_tensors(PD_COMBINE, 1, &change, -1, &before, &change);
        distance = hypot(distance, pd_norm(&change));
    }
    if (sqrt(job->data->share) * distance <= STRAYING * error * job->data->input.norm)
        return POLYAD_OK;
    const polyad_tucker_model strayed = *model;
    *model = *damped;
    *damped = strayed;
    return pd_note(&model->notes, POLYAD_NOTE_UNDETERMINED,
                   "The entries hardly determine a model of these ranks: the best fit strays where "
                   "they are missing, so a damped one is given. Try lower ranks.");
}

polyad_status pd_complete(const pd_observed *data, const int64_t *ranks, pd_monitor *monitor,
                          polyad_tucker_model *model) {
    PD_AUTO(completion) job = {.data = data, .model = model};
    PD_TRY(limit_ranks(ranks, &job));
    PD_TRY(start(&job));
    PD_TRY(grow(&job));
    PD_AUTO(polyad_tucker_model) damped = {0};
    PD_TRY(copy_model(model, &damped));
    double strength = RIDGE_DECAY;
    double fall = 1;
    while (pd_monitor_continue(monitor, fall)) {
        PD_TRY(sweep(&job, strength, &fall));
        if (strength > 0 && fall <= fmax(STAGE_TOLERANCE, monitor->control.tolerance)) {
            strength = strength > LEAST_RIDGE ? strength * RIDGE_DECAY : 0;
            fall = 1; // only a sweep without a ridge can converge
        }
    }
    PD_TRY(undo_straying(&job, &damped));
    return pd_align_with_core(model);
}

// Each combination of indices of the whole modes has a part of the core to itself.
static polyad_status note_whole_modes(const pd_observed *data, polyad_mode_set modes,
                                      int64_t needed, polyad_notes *notes) {
    if (!(modes & (modes - 1)))
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor counts;
    PD_TRY(pd_count_observed(&scope, data, modes, &counts));
    const int64_t scarce = count_below(&counts, needed);
    if (scarce == 0)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_UNDETERMINED,
                   "At %" PRId64 " of the %" PRId64
                   " combinations of indices of the whole modes, too few entries "
                   "are observed, so the model's other values there are arbitrary.",
                   scarce, counts.extent[0]);
}

polyad_status pd_judge_completion(const pd_observed *data, polyad_numbering numbering,
                                  polyad_tucker_model *model) {
    const polyad_tensor *x = &data->input.tensor;
    const polyad_tensor *core = &model->core;
    const bool has_run_away =
        sqrt(data->share) * (pd_norm(core) / data->input.unit) > RUNAWAY_SIZE * data->input.norm;
    int64_t occupied[POLYAD_MAX_ORDER];
    int64_t unknowns = polyad_tensor_size(core);
    int64_t compressed = 1; // the core's size in the modes that are cut
    for (int n = 0; n < x->order; n++) {
        const int64_t rank = core->extent[n];
        const bool is_whole = pd_is_whole(model, n);
        PD_AUTO(pd_scope) scope = {0};
        polyad_tensor counts;
        PD_TRY(pd_count_observed(&scope, data, POLYAD_MODE(n), &counts));
        const pd_slice_census census = {.mode = n,
                                        .counts = &counts,
                                        .needed = is_whole ? polyad_tensor_size(core) / rank : rank,
                                        .unknowns = "unknowns in a slice",
                                        .rows = is_whole ? core : &model->factors[n],
                                        .row_mode = is_whole ? n : 0};
        PD_TRY(pd_note_slices(&census, numbering, &model->notes));
        occupied[n] = x->extent[n] - count_below(&counts, 1);
        unknowns = is_whole ? unknowns : unknowns + rank * (occupied[n] - rank);
        compressed *= is_whole ? 1 : rank;
    }
    PD_TRY(note_whole_modes(data, model->whole, compressed, &model->notes));
    PD_TRY(pd_note_groups(data, POLYAD_ALL_MODES, occupied, numbering, &model->notes));
    if (has_run_away)
        PD_TRY(pd_note(&model->notes, POLYAD_NOTE_UNDETERMINED,
                       "The model is far larger where entries are missing than where they are "
                       "observed; try lower ranks."));
    if ((double)unknowns <= data->count + 0.5)
        return POLYAD_OK;
    return pd_note(&model->notes, POLYAD_NOTE_NOT_UNIQUE,
                   "The model has %" PRId64 " unknowns for %.0f entries, so others fit as well; "
                   "try lower ranks.",
                   unknowns, data->count);
}
