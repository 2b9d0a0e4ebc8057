#include "decomp/tucker/masked.h"

#include "decomp/solvers/conjugate_gradients.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"
#include "tensor/products/labelled.h"

#include <math.h>

enum {
    MOST_CORE_STEPS = 50
};

static const double CORE_REDUCTION = 1e-3;

// A sum over slabs, to which several pieces add at once.
typedef struct {
    polyad_tensor pieces[PD_MOST_SLAB_PIECES];
} slab_sum;

static void slab_sum_free(slab_sum *sum) {
    for (int i = 0; i < PD_MOST_SLAB_PIECES; i++)
        polyad_tensor_free(&sum->pieces[i]);
}

// It may take the term over.
static void add_term(slab_sum *sum, int64_t piece, polyad_tensor *term) {
    polyad_tensor *own = &sum->pieces[piece];
    if (own->data)
        pd_map_tensors(PD_COMBINE, 1, own, 1, term, own);
    else
        *own = pd_take(term);
}

static void add_pieces(const slab_sum *sum, const polyad_tensor *total) {
    for (int i = 0; i < PD_MOST_SLAB_PIECES; i++)
        if (sum->pieces[i].data)
            pd_map_tensors(PD_COMBINE, 1, total, 1, &sum->pieces[i], total);
}

typedef struct {
    const polyad_tucker_model *model;
    const polyad_tensor *out;
    slab_sum sum;
} model_pass;

static void model_pass_free(model_pass *job) {
    slab_sum_free(&job->sum);
}

// This slab of a model, with zeros in the gaps.
static polyad_status expand(const polyad_tucker_model *model, const pd_observed_slab *slab,
                            polyad_tensor *out) {
    PD_TRY(pd_expand_slab(model, slab->cut, slab->first, out));
    pd_map_tensors(PD_MULTIPLY, 0, out, 0, &slab->part.weights, out);
    return POLYAD_OK;
}

static polyad_status subtract_slab(void *context, const pd_observed_slab *slab) {
    const model_pass *job = context;
    polyad_tensor rest = pd_slab_of(job->out, slab->cut, slab->first);
    PD_TRY(expand(job->model, slab, &rest));
    pd_map_tensors(PD_COMBINE, 1, &slab->part.values, -1, &rest, &rest);
    return POLYAD_OK;
}

polyad_status pd_masked_residual(const pd_observed *data, const polyad_tucker_model *model,
                                 const polyad_tensor *residual) {
    return pd_each_observed_slab(data, ~0U, subtract_slab,
                                 &(model_pass){.model = model, .out = residual});
}

static polyad_status mask_slab(void *context, const pd_observed_slab *slab) {
    model_pass *job = context;
    const polyad_tucker_model part = pd_tucker_slab(job->model, slab->cut, slab->first);
    PD_AUTO(polyad_tensor) masked = {0};
    PD_AUTO(polyad_tensor) image = {0};
    const bool has_own_core = pd_is_whole(&part, slab->cut.mode);
    if (has_own_core)
        image = pd_slab_of(job->out, slab->cut, slab->first);
    PD_TRY(expand(job->model, slab, &masked));
    PD_TRY(pd_times_factors(&masked, &part, POLYAD_ALL_MODES, POLYAD_ADJOINT, &image));
    if (!has_own_core)
        add_term(&job->sum, slab->piece, &image);
    return POLYAD_OK;
}

typedef struct {
    const pd_observed *data;
    const polyad_tucker_model *model;
    polyad_tensor given, image; // room for two cores
} core_system;

static polyad_tensor core_view(const polyad_tensor *core, polyad_type type, const void *data) {
    return polyad_tensor_view(type, (void *)data, core->order, core->extent, NULL);
}

// U' W U, with U all the factors and W the mask. Its eigenvalues cluster at the observed share.
static polyad_status apply_mask(const void *context, const double *vector, double *image) {
    const core_system *system = context;
    const polyad_type wide = pd_double_type(system->given.type);
    const polyad_tensor from = core_view(&system->given, wide, vector);
    const polyad_tensor to = core_view(&system->given, wide, image);
    polyad_tucker_model trial = *system->model;
    trial.core = system->given;
    PD_AUTO(model_pass) job = {.model = &trial, .out = &system->image};
    pd_copy(&from, &trial.core);
    pd_fill(0, job.out);
    PD_TRY(pd_each_observed_slab(system->data, ~0U, mask_slab, &job));
    add_pieces(&job.sum, job.out);
    pd_copy(job.out, &to);
    return POLYAD_OK;
}

polyad_status pd_refit_core(const pd_observed *data, const polyad_tensor *residual,
                            polyad_tucker_model *model) {
    const polyad_tensor *core = &model->core;
    const polyad_type type = core->type;
    const int64_t entries = polyad_tensor_size(core);
    const int64_t size = entries * pd_parts(type);
    PD_AUTO(pd_scope) scope = {0};
    double *numbers = pd_scope_array(&scope, 4 * size, sizeof *numbers);
    core_system system = {
        .data = data,
        .model = model,
        .given = core_view(core, type, pd_scope_vector(&scope, type, entries).data),
        .image = core_view(core, type, pd_scope_vector(&scope, type, entries).data)};
    PD_TRY(scope.status);
    const polyad_tensor gradient = core_view(core, pd_double_type(type), numbers);
    const polyad_tensor step = core_view(core, pd_double_type(type), numbers + size);
    PD_TRY(pd_times_factors(residual, model, POLYAD_ALL_MODES, POLYAD_ADJOINT, &system.image));
    pd_copy(&system.image, &gradient);
    PD_TRY(pd_conjugate_gradients(&(pd_linear_system){.size = size,
                                                      .most_steps = MOST_CORE_STEPS,
                                                      .reduction = CORE_REDUCTION,
                                                      .apply = apply_mask,
                                                      .context = &system,
                                                      .spare = numbers + 2 * size},
                                  gradient.data, step.data));
    pd_copy(&step, &system.given);
    pd_map_tensors(PD_COMBINE, 1, core, 1, &system.given, core);
    return POLYAD_OK;
}

// With Z the core times the other factors, the row u of slice i solves H u = b, where
//     H_rs = sum of conj(z_r) z_s,  b_r = sum of conj(z_r) x,  over the slice's observed entries.
// The regressors are conj(z_r), and their products with z_s for s <= r.
typedef struct {
    pd_scope scope;
    pd_labelled singles, pairs;
} regressors;

static void regressors_free(regressors *terms) {
    pd_scope_free(&terms->scope);
}

// Of z's shape, but for `count` slices along the mode, each of which is contiguous.
static pd_labelled new_slices(pd_scope *scope, const polyad_tensor *z, int mode, int64_t count) {
    pd_labelled slices = pd_label_modes(z);
    int64_t span = 1;
    for (int n = z->order - 1; n >= 0; n--) {
        slices.tensor.stride[n] = span;
        span *= n == mode ? 1 : z->extent[n];
    }
    slices.tensor.data = pd_scope_matrix(scope, z->type, count, span).data;
    slices.tensor.extent[mode] = count;
    slices.tensor.stride[mode] = span;
    slices.label[mode] = PD_RANK_LABEL;
    return slices;
}

static polyad_status take_regressors(const polyad_tucker_model *model, int mode,
                                     regressors *terms) {
    const int64_t rank = model->core.extent[mode];
    PD_AUTO(polyad_tensor) z = {0};
    PD_TRY(pd_times_factors(&model->core, model, ~POLYAD_MODE(mode), POLYAD_PLAIN, &z));
    terms->singles = new_slices(&terms->scope, &z, mode, rank);
    terms->pairs = new_slices(&terms->scope, &z, mode, rank * (rank + 1) / 2);
    PD_TRY(terms->scope.status);
    const polyad_tensor *singles = &terms->singles.tensor;
    pd_copy(&z, singles);
    for (int64_t r = rank - 1; r >= 0; r--) { // the slices before r are not yet conjugated
        const polyad_tensor out = pd_range(&terms->pairs.tensor, mode, r * (r + 1) / 2, r + 1);
        const polyad_tensor earlier = pd_range(singles, mode, 0, r + 1);
        const polyad_tensor own = pd_select(singles, mode, r);
        const polyad_tensor repeated = pd_repeated(&own, mode, r + 1);
        const bool is_complex = pd_is_complex(z.type);
        if (is_complex) {
            pd_copy(&earlier, &out);
            pd_map_tensors(PD_CONJUGATE, 0, &own, 0, NULL, &own);
        }
        pd_map_tensors(PD_MULTIPLY, 0, is_complex ? &out : &earlier, 0, &repeated, &out);
    }
    return POLYAD_OK;
}

typedef struct {
    const polyad_tucker_model *model;
    int mode;
    regressors shared;       // where the slabs are cut along the mode
    polyad_tensor equations; // for each row, b and the lower triangle of H
    slab_sum sum;
} row_pass;

static void row_pass_free(row_pass *job) {
    regressors_free(&job->shared);
    slab_sum_free(&job->sum);
}

static polyad_status regress(const regressors *terms, const pd_observed_slab *slab, int mode,
                             const polyad_tensor *equations) {
    const int64_t rank = terms->singles.tensor.extent[mode];
    const polyad_tensor b = pd_range(equations, 1, 0, rank);
    const polyad_tensor h = pd_range(equations, 1, rank, equations->extent[1] - rank);
    const pd_labelled values = pd_label_modes(&slab->part.values);
    const pd_labelled weights = pd_label_modes(&slab->part.weights);
    const pd_labelled out[] = {pd_label_factor(&b, mode), pd_label_factor(&h, mode)};
    PD_TRY(pd_contract(&values, &terms->singles, &out[0]));
    return pd_contract(&weights, &terms->pairs, &out[1]);
}

static polyad_status add_equations(void *context, const pd_observed_slab *slab) {
    row_pass *job = context;
    if (job->shared.singles.tensor.data) {
        const polyad_tensor rows = pd_slab_rows(&job->equations, job->mode, slab->cut, slab->first);
        return regress(&job->shared, slab, job->mode, &rows);
    }
    const polyad_tucker_model part = pd_tucker_slab(job->model, slab->cut, slab->first);
    PD_AUTO(regressors) terms = {0};
    PD_AUTO(polyad_tensor) term = {0};
    PD_TRY(take_regressors(&part, job->mode, &terms));
    PD_TRY(pd_tensor_new(job->equations.type, 2, job->equations.extent, &term));
    PD_TRY(regress(&terms, slab, job->mode, &term));
    add_term(&job->sum, slab->piece, &term);
    return POLYAD_OK;
}

// A slight pull toward the old row keeps H definite where entries are too few, and leaves a fixed
// point unbiased.
static void solve_row(const polyad_tensor *equations, int64_t row, double ridge,
                      const polyad_tensor *room, const polyad_tensor *factor) {
    const int64_t rank = factor->extent[1];
    const polyad_tensor h = pd_range(room, 0, 0, rank);
    const polyad_tensor b = pd_range(room, 0, rank, 1);
    for (int64_t r = 0, at = rank; r < rank; r++) {
        for (int64_t s = 0; s < r; s++)
            pd_set_entry(&h, r, s, pd_entry(equations, row, at++));
        const double diagonal = creal(pd_entry(equations, row, at++));
        const double pull = 256 * pd_epsilon(factor->type) * diagonal + (diagonal == 0);
        pd_set_entry(&h, r, r, diagonal + ridge + pull);
        pd_set_entry(&b, 0, r, pd_entry(equations, row, r) + pull * pd_entry(factor, row, r));
    }
    if (pd_solve_positive(&h, b.data))
        for (int64_t r = 0; r < rank; r++)
            pd_set_entry(factor, row, r, pd_entry(&b, 0, r));
}

polyad_status pd_refit_factor(const pd_observed *data, int mode, double ridge,
                              polyad_tucker_model *model) {
    const polyad_tensor *factor = &model->factors[mode];
    const int64_t rows = factor->extent[0];
    const int64_t rank = factor->extent[1];
    const int64_t width = rank + rank * (rank + 1) / 2;
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(row_pass) job = {.model = model,
                             .mode = mode,
                             .equations = pd_scope_matrix(&scope, factor->type, rows, width)};
    const polyad_tensor room =
        pd_scope_matrix(&scope, pd_double_type(factor->type), rank + 1, rank);
    PD_TRY(scope.status);
    pd_fill(0, &job.equations);
    // The regressors of a long mode are small, and serve all its slabs.
    const bool is_long = rows >= polyad_tensor_size(&data->input.tensor) / rows;
    if (is_long)
        PD_TRY(take_regressors(model, mode, &job.shared));
    PD_TRY(pd_each_observed_slab(data, is_long ? POLYAD_MODE(mode) : ~POLYAD_MODE(mode),
                                 add_equations, &job));
    add_pieces(&job.sum, &job.equations);
    for (int64_t row = 0; row < rows; row++)
        solve_row(&job.equations, row, ridge, &room, factor);
    return POLYAD_OK;
}
