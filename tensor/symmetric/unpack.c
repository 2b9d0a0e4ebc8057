// From packed tensors to dense ones.
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/fibres.h"
#include "tensor/symmetric/symmetric.h"

#include <string.h>

typedef struct {
    pd_packing packing;
    polyad_tensor dense;  // with a first mode that counts tensors
    polyad_tensor packed; // a row for each
    int64_t pieces;       // of each tensor
    int64_t room;         // for each worker in the next two
    int64_t *positions;
    char *fibres;
} expansion;

static polyad_status unpack_piece(void *context, int64_t task, int worker) {
    const expansion *job = context;
    const int64_t dimension = job->packing.dimension;
    const polyad_type type = job->dense.type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const polyad_tensor dense = pd_select(&job->dense, 0, task / job->pieces);

    pd_fibre_walk walk = pd_fibre_walk_of(&job->packing, &dense, job->pieces, task % job->pieces,
                                          job->positions + worker * job->room);
    const void *entries =
        pd_advance(type, job->packed.data, task / job->pieces * job->packed.stride[0]);
    pd_strip copying = {.rows = 1,
                        .count = dimension,
                        .a = pd_advance(type, job->fibres, worker * job->room),
                        .step = {1, 0, dense.stride[dense.order - 1]}};
    const size_t bytes = (size_t)(dimension * pd_bytes(type));
    while (pd_next_group(&walk)) {
        for (int64_t i = 0; job->packed.stride[1] != 1 && i < dimension; i++)
            walk.positions[i] *= job->packed.stride[1];
        kernels->pick(entries, walk.positions, dimension, (void *)copying.a);
        do {
            copying.c = pd_fibre(&walk);
            if (copying.step[PD_C] == 1)
                memcpy(copying.c, copying.a, bytes);
            else
                kernels->elementwise[pd_conversion_from(type)](&copying);
        } while (pd_next_fibre(&walk));
    }
    return POLYAD_OK;
}

static polyad_status unpack_rows(const polyad_tensor *packed, const polyad_tensor *dense) {
    if (polyad_tensor_size(dense) == 0)
        return POLYAD_OK;
    if (dense->order == 1) { // scalars have no fibres
        const polyad_tensor column = pd_select(packed, 1, 0);
        pd_copy(&column, dense);
        return POLYAD_OK;
    }
    const int64_t dimension = dense->extent[1];
    // Fibres of a line or two would have workers write to the same lines.
    const int workers = pd_workers((double)polyad_tensor_size(dense) / (dimension < 24 ? 4 : 1));
    PD_AUTO(pd_scope) scope = {0};
    expansion job = {.packing = pd_packing_new(&scope, dense->order - 1, dimension),
                     .dense = pd_fastest_last(dense),
                     .packed = *packed,
                     .pieces = dense->extent[0] < workers ? workers : 1,
                     .room = dimension + PD_CACHE_LINE};
    job.positions = pd_scope_array(&scope, workers * job.room, sizeof *job.positions);
    job.fibres = pd_scope_array(&scope, workers * job.room, (size_t)pd_bytes(dense->type));
    PD_TRY(scope.status);
    return pd_parallel(workers, dense->extent[0] * job.pieces, unpack_piece, &job);
}

polyad_status polyad_symmetric_unpack(const polyad_symmetric *a, polyad_tensor *out) {
    PD_TRY(pd_check_stack("a", a));
    PD_REQUIRE(a->order < POLYAD_MAX_ORDER, "a has order %d; unpacking takes at most %d", a->order,
               POLYAD_MAX_ORDER - 1);
    const polyad_tensor packed = pd_stack_rows(a);
    const bool is_stack = a->entries.order == 2;
    int64_t extent[POLYAD_MAX_ORDER] = {packed.extent[0]};
    for (int n = 1; n <= a->order; n++)
        extent[n] = a->dimension;
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, packed.type, a->order + is_stack, extent + !is_stack, &result));
    PD_TRY(pd_check_apart(&result, "a", &packed));
    const polyad_tensor dense = is_stack ? pd_view(&result) : pd_repeated(&result, 0, 1);
    PD_TRY(unpack_rows(&packed, &dense));
    return pd_output_close(&result, out);
}
