#include "decomp/observed.h"

#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_HELD = 1 << 19, // entries
    CACHED_ENTRIES =
        1 << 15, // of a slab, so that its parts are still in the cache when they are read
    SLABS_PER_PIECE = 8
};

static pd_observed_part new_part(pd_scope *scope, const polyad_tensor *x) {
    polyad_tensor views[2];
    for (int i = 0; i < 2; i++)
        views[i] =
            polyad_tensor_view(x->type, pd_scope_vector(scope, x->type, polyad_tensor_size(x)).data,
                               x->order, x->extent, NULL);
    return (pd_observed_part){.values = views[0], .weights = views[1]};
}

static void fill_part(const pd_observed *data, pd_slabs cut, int64_t first,
                      const pd_observed_part *part) {
    const polyad_tensor x = pd_slab_of(&data->input.tensor, cut, first);
    pd_map_tensors(PD_IS_KNOWN, 0, &x, 0, NULL, &part->weights);
    if (data->weights.data) {
        const polyad_tensor given = pd_slab_of(&data->weights, cut, first);
        pd_copy(&given, &part->values);
        pd_map_tensors(PD_KNOWN, 0, &part->values, 0, NULL, &part->values);
        pd_scale(1 / data->weight_unit, &part->values, &part->values);
        pd_map_tensors(PD_MULTIPLY, 0, &part->weights, 0, &part->values, &part->weights);
    }
    pd_map_tensors(PD_KNOWN, 0, &x, 0, NULL, &part->values);
    if (data->weights.data)
        pd_map_tensors(PD_MULTIPLY, 0, &part->values, 0, &part->weights, &part->values);
}

typedef struct {
    const pd_observed *data;
    pd_slabs cut;
    int64_t count, pieces;
    pd_slab_task *task;
    void *context;
} walk;

static polyad_status visit_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const walk *job = context;
    const polyad_tensor *x = &job->data->input.tensor;
    const polyad_tensor thickest = pd_slab_of(x, job->cut, 0);
    PD_AUTO(pd_scope) scope = {0};
    const pd_observed_part room =
        job->data->has_gaps ? new_part(&scope, &thickest) : (pd_observed_part){0};
    PD_TRY(scope.status);
    const int64_t end = pd_piece_start(job->count, job->pieces, piece + 1);
    for (int64_t i = pd_piece_start(job->count, job->pieces, piece); i < end; i++) {
        pd_observed_slab slab = {.cut = job->cut, .first = i * job->cut.thickness, .piece = piece};
        slab.part.values = slab.entries = pd_slab_of(x, job->cut, slab.first);
        if (job->data->has_gaps) {
            slab.part.values =
                polyad_tensor_view(x->type, room.values.data, x->order, slab.entries.extent, NULL);
            slab.part.weights =
                polyad_tensor_view(x->type, room.weights.data, x->order, slab.entries.extent, NULL);
            fill_part(job->data, job->cut, slab.first, &slab.part);
        }
        PD_TRY(job->task(job->context, &slab));
    }
    return POLYAD_OK;
}

polyad_status pd_each_observed_slab(const pd_observed *data, unsigned modes, pd_slab_task *task,
                                    void *context) {
    const polyad_tensor *x = &data->input.tensor;
    if (data->held.values.data)
        return task(context, &(pd_observed_slab){.entries = pd_view(x),
                                                 .part = data->held,
                                                 .cut = pd_slabs_among(x, 0, 0)});
    walk job = {.data = data,
                .cut = pd_slabs_among(x, modes, CACHED_ENTRIES),
                .task = task,
                .context = context};
    job.count = pd_divide_up(job.cut.extent, job.cut.thickness);
    job.pieces = pd_min(pd_min(pd_workers((double)polyad_tensor_size(x)), PD_MOST_SLAB_PIECES),
                        pd_max(job.count / SLABS_PER_PIECE, 1));
    return pd_parallel((int)job.pieces, job.pieces, visit_piece, &job);
}

typedef struct {
    double norm, weights, squared_weights;
} sizes;

typedef struct {
    bool is_weighted;
    sizes pieces[PD_MOST_SLAB_PIECES];
} census;

static polyad_status add_sizes(void *context, const pd_observed_slab *slab) {
    census *job = context;
    sizes *sums = &job->pieces[slab->piece];
    const polyad_tensor *weights = &slab->part.weights;
    const double squares = creal(pd_dot(weights, weights));
    double norm = pd_norm(&slab->part.values);
    double sum = squares;
    if (job->is_weighted) {
        PD_AUTO(pd_scope) scope = {0};
        const polyad_tensor known = pd_scope_copy(&scope, weights->type, &slab->entries);
        PD_TRY(scope.status);
        pd_map_tensors(PD_KNOWN, 0, &known, 0, NULL, &known);
        const double unit = pd_norm(&known); // squares may overflow
        if (unit > 0 && isfinite(unit))
            pd_scale(1 / unit, &known, &known);
        norm = isfinite(unit) ? sqrt(unit) * sqrt(creal(pd_dot(&slab->part.values, &known))) : unit;
        pd_fill(1, &known);
        sum = creal(pd_dot(weights, &known));
    }
    *sums = (sizes){hypot(sums->norm, norm), sums->weights + sum, sums->squared_weights + squares};
    return POLYAD_OK;
}

static polyad_status measure(pd_observed *data) {
    census job = {.is_weighted = data->weights.data};
    PD_TRY(pd_each_observed_slab(data, ~0U, add_sizes, &job));
    sizes all = {0};
    for (const sizes *part = job.pieces; part < job.pieces + PD_MOST_SLAB_PIECES; part++)
        all = (sizes){hypot(all.norm, part->norm), all.weights + part->weights,
                      all.squared_weights + part->squared_weights};
    if (all.weights == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "every entry of x is missing");
    data->input.norm = all.norm;
    data->share = all.weights / (double)polyad_tensor_size(&data->input.tensor);
    data->count = all.weights * all.weights / all.squared_weights;
    return POLYAD_OK;
}

static polyad_status hold(pd_scope *scope, pd_observed *data) {
    const polyad_tensor *x = &data->input.tensor;
    if (!data->held.values.data)
        data->held = new_part(scope, x);
    PD_TRY(scope->status);
    fill_part(data, pd_slabs_among(x, 0, 0), 0, &data->held);
    return POLYAD_OK;
}

// Weights that were computed from x are NaN where it is.
static polyad_status check_unknown_weights(const polyad_tensor *weights, const polyad_tensor *x) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor copy = pd_scope_copy(&scope, weights->type, weights);
    PD_TRY(scope.status);
    pd_nest nest;
    pd_cursor at;
    pd_nest_of(x, &copy, x, &nest);
    pd_cursor_start(&at, &nest, 0);
    do {
        const pd_scalar entry = pd_get(x->type, x->data, at.offset[PD_A]);
        if (isnan(creal(entry) + cimag(entry)) &&
            isnan(creal(pd_get(copy.type, copy.data, at.offset[PD_B]))))
            pd_set(copy.type, copy.data, at.offset[PD_B], 0);
    } while (pd_cursor_next(&at));
    return pd_check_finite("weights", &copy);
}

static polyad_status take_weights(const polyad_tensor *weights, pd_observed *data) {
    const polyad_tensor *x = &data->input.tensor;
    PD_TRY(pd_check_tensor("weights", weights));
    PD_REQUIRE(!pd_is_complex(weights->type), "the entries' weights must be real");
    PD_TRY(pd_check_like("weights", weights, weights->type, x->order, x->extent));
    pd_nest nest;
    pd_nest_of(weights, NULL, weights, &nest);
    pd_nest_simplify(&nest, PD_A);
    pd_cursor at;
    pd_cursor_start(&at, &nest, 0);
    double largest = 0;
    double least = INFINITY; // above 0
    bool are_finite = true;
    do {
        const double weight = creal(pd_get(weights->type, weights->data, at.offset[PD_A]));
        PD_REQUIRE(!(weight < 0), "an entry has the weight %g, but none may be negative", weight);
        are_finite &= isfinite(weight) != 0;
        largest = weight > largest ? weight : largest;
        least = weight > 0 && weight < least ? weight : least;
    } while (pd_cursor_next(&at));
    if (!are_finite)
        PD_TRY(check_unknown_weights(weights, x));
    data->is_graded = least < (1 - 1e-6) * largest;
    PD_REQUIRE(largest >= DBL_MIN, "every entry has the weight 0");
    PD_REQUIRE(!pd_is_single(x->type) || (largest > 1e-30 && largest < 1e30),
               "the largest weight is %g, which single precision cannot take", largest);
    data->weights = pd_view(weights);
    data->weight_unit = largest;
    return POLYAD_OK;
}

polyad_status pd_weighted_of(pd_scope *scope, const polyad_tensor *x, const polyad_tensor *weights,
                             pd_observed *data) {
    PD_TRY(pd_check_decomposable(x));
    *data = pd_all_observed(x, weights ? NAN : pd_norm(x));
    data->has_gaps = isnan(data->input.norm);
    if (!data->has_gaps)
        return pd_dense_input_with(scope, x, data->input.norm, &data->input);
    if (weights)
        PD_TRY(take_weights(weights, data));
    if (polyad_tensor_size(x) <= MOST_HELD)
        PD_TRY(hold(scope, data));
    PD_TRY(measure(data));
    if (!isfinite(
            data->input.norm)) { // the refusal should name the infinite entry, not a missing one
        data->weights.data = NULL;
        PD_TRY(hold(scope, data));
        return pd_dense_input_with(scope, &data->held.values, INFINITY, &data->input);
    }
    PD_TRY(pd_dense_input_with(scope, x, data->input.norm, &data->input));
    return data->held.values.data && data->input.unit != 1 ? hold(scope, data) : POLYAD_OK;
}

polyad_status pd_observed_of(pd_scope *scope, const polyad_tensor *x, pd_observed *data) {
    return pd_weighted_of(scope, x, NULL, data);
}
