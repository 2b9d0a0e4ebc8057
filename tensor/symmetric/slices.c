// A symmetric tensor as a matrix: its distinct slices, one in each row.
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>
#include <string.h>

typedef struct {
    pd_packing packing;
    const polyad_symmetric *a;
    int slice_order;
    int64_t first;
    pd_slice_scaling scaling;
    const polyad_tensor *out;
    int64_t *positions; // for each worker, a slice's worth
    char *entries;      // for each worker, a slice's worth
    int64_t pieces;
} slicing;

static polyad_status write_slices(void *context, int64_t piece, int worker) {
    const slicing *job = context;
    const polyad_tensor *out = job->out;
    const pd_kernels *kernels = pd_kernels_for(out->type);
    const int fixed_order = job->a->order - job->slice_order;
    const int64_t size = out->extent[1];
    const int64_t origin = 0;
    int64_t *positions = job->positions + worker * size;
    void *entries = pd_advance(out->type, job->entries, worker * size);
    const int64_t first = pd_piece_start(out->extent[0], job->pieces, piece);
    int64_t fixed[POLYAD_MAX_ORDER] = {0};
    pd_packing_multiset(&job->packing, fixed_order, job->first + first, fixed);
    for (int64_t k = first; k < pd_piece_start(out->extent[0], job->pieces, piece + 1); k++) {
        pd_packing_slice(&job->packing, job->a->order, job->slice_order, fixed, positions);
        for (int64_t e = 0; job->a->entries.stride[0] != 1 && e < size; e++)
            positions[e] *= job->a->entries.stride[0];
        kernels->gather(&(pd_scattered){.data = job->a->entries.data,
                                        .rows = 1,
                                        .columns = size,
                                        .row_offset = &origin,
                                        .column_offset = positions},
                        entries, 0);
        const double multiplicity = pd_multiset_multiplicity(fixed_order, fixed);
        kernels->elementwise[PD_SCALE](&(pd_strip){
            .rows = 1,
            .count = size,
            .a = entries,
            .c = pd_advance(out->type, out->data, k * out->stride[0]),
            .step = {1, 0, out->stride[1]},
            .alpha = job->scaling == PD_BY_MULTIPLICITY ? multiplicity : sqrt(multiplicity)});
        pd_multiset_next(fixed_order, job->packing.dimension, fixed);
    }
    return POLYAD_OK;
}

polyad_status pd_gather_slices(const polyad_symmetric *a, int order, int64_t first,
                               pd_slice_scaling scaling, const polyad_tensor *out) {
    const int64_t size = out->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    slicing job = {.packing = pd_packing_new(&scope, a->order, a->dimension),
                   .a = a,
                   .slice_order = order,
                   .first = first,
                   .scaling = scaling,
                   .out = out};
    job.pieces = size ? pd_min(out->extent[0], pd_workers(6 * (double)polyad_tensor_size(out))) : 0;
    job.positions = pd_scope_array(&scope, job.pieces * size, sizeof *job.positions);
    job.entries = pd_scope_array(&scope, job.pieces * size, (size_t)pd_bytes(a->entries.type));
    PD_TRY(scope.status);
    return pd_parallel((int)job.pieces, job.pieces, write_slices, &job);
}

polyad_status polyad_symmetric_slices(const polyad_symmetric *a, int order, polyad_symmetric *out) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_REQUIRE(order >= 1 && order <= a->order,
               "slices of a tensor of order %d cannot have order %d", a->order, order);
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, a->entries.type,
                             polyad_symmetric_size(a->order - order, a->dimension), order,
                             a->dimension, &result));
    PD_TRY(pd_check_apart(&result.entries, "a", &a->entries));
    PD_TRY(pd_gather_slices(a, order, 0, PD_BY_ROOT_MULTIPLICITY, &result.entries));
    return pd_symmetric_close(&result, out);
}

polyad_status polyad_symmetric_flatten(const polyad_symmetric *a, polyad_tensor *out) {
    PD_TRY(pd_check_symmetric("a", a));
    const int row_order = a->order - a->order / 2;
    const int64_t extent[] = {polyad_symmetric_size(row_order, a->dimension),
                              polyad_symmetric_size(a->order / 2, a->dimension)};
    PD_AUTO(polyad_tensor) result = {0};
    PD_TRY(pd_output_open(out, a->entries.type, 2, extent, &result));
    PD_TRY(pd_check_apart(&result, "a", &a->entries));
    if (a->order < 2) {
        const polyad_tensor column = pd_repeated(&a->entries, 1, 1);
        pd_copy(&column, &result);
        return pd_output_close(&result, out);
    }
    PD_AUTO(pd_scope) scope = {0};
    const double *scales = pd_root_multiplicities(&scope, a->order / 2, a->dimension);
    PD_TRY(scope.status);
    PD_TRY(polyad_symmetric_slices(a, a->order / 2,
                                   &(polyad_symmetric){.order = a->order / 2,
                                                       .dimension = a->dimension,
                                                       .entries = pd_view(&result)}));
    pd_scale_mode(&result, 1, scales, &result);
    return pd_output_close(&result, out);
}
