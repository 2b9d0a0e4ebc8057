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

static void fill_part(const polyad_tensor *x, const pd_observed_part *part) {
    pd_map_tensors(PD_KNOWN, 0, x, 0, NULL, &part->values);
    pd_map_tensors(PD_IS_KNOWN, 0, x, 0, NULL, &part->weights);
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
        const polyad_tensor entries = pd_slab_of(x, job->cut, slab.first);
        slab.part.values = entries;
        if (job->data->has_gaps) {
            slab.part.values =
                polyad_tensor_view(x->type, room.values.data, x->order, entries.extent, NULL);
            slab.part.weights =
                polyad_tensor_view(x->type, room.weights.data, x->order, entries.extent, NULL);
            fill_part(&entries, &slab.part);
        }
        PD_TRY(job->task(job->context, &slab));
    }
    return POLYAD_OK;
}

polyad_status pd_each_observed_slab(const pd_observed *data, unsigned modes, pd_slab_task *task,
                                    void *context) {
    const polyad_tensor *x = &data->input.tensor;
    if (data->held.values.data)
        return task(context,
                    &(pd_observed_slab){.part = data->held, .cut = pd_slabs_among(x, 0, 0)});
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
    double norm, count;
} sizes;

static polyad_status add_sizes(void *context, const pd_observed_slab *slab) {
    sizes *sums = (sizes *)context + slab->piece;
    sums->norm = hypot(sums->norm, pd_norm(&slab->part.values));
    sums->count += creal(pd_dot(&slab->part.weights, &slab->part.weights));
    return POLYAD_OK;
}

static polyad_status hold(pd_scope *scope, pd_observed *data) {
    data->held = new_part(scope, &data->input.tensor);
    PD_TRY(scope->status);
    fill_part(&data->input.tensor, &data->held);
    return POLYAD_OK;
}

polyad_status pd_observed_of(pd_scope *scope, const polyad_tensor *x, pd_observed *data) {
    PD_TRY(pd_check_decomposable(x));
    double norm = pd_norm(x);
    *data = pd_all_observed(x, norm);
    if (!isnan(norm))
        return pd_dense_input_with(scope, x, norm, &data->input);
    *data = (pd_observed){.input = {.tensor = pd_view(x)}, .has_gaps = true};
    if (polyad_tensor_size(x) <= MOST_HELD)
        PD_TRY(hold(scope, data));
    sizes sums[PD_MOST_SLAB_PIECES] = {0};
    PD_TRY(pd_each_observed_slab(data, ~0U, add_sizes, sums));
    norm = 0;
    for (int piece = 0; piece < PD_MOST_SLAB_PIECES; piece++) {
        norm = hypot(norm, sums[piece].norm);
        data->share += sums[piece].count / (double)polyad_tensor_size(x);
    }
    if (data->share == 0)
        return PD_FAIL(POLYAD_ERROR_DATA, "every entry of x is missing");
    if (!isfinite(norm)) { // the refusal should name the infinite entry, not a missing one
        PD_TRY(hold(scope, data));
        return pd_dense_input_with(scope, &data->held.values, INFINITY, &data->input);
    }
    PD_TRY(pd_dense_input_with(scope, x, norm, &data->input));
    if (data->held.values.data && data->input.unit != 1)
        fill_part(&data->input.tensor, &data->held);
    return POLYAD_OK;
}
