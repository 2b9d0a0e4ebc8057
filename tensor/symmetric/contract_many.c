// Contraction of k modes with each of many vectors, as a matrix product:
//
//     out[r, s] = sum over the multisets m of k indices of  x_r^m  multiplicity(m) a[m, s].
//
// Neither factor is held whole. The slices a[m, :] are gathered in a few passes, and the monomials
// x_r^m a cache block at a time.
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

enum {
    WIDTH = 192,          // vectors in a block
    DEPTH = 256,          // monomials in a block
    SMALL_PASS = 1 << 18, // entries of slices that a pass may hold, however small the tensor
    NARROW = 24           // entries of a result that fill no register tile
};

typedef struct {
    polyad_tensor vectors, monomials, prefix;
    polyad_tensor sums; // a column for each vector, if the results go through it
} workspace;

typedef struct {
    pd_packing packing;
    int degree;       // of the monomials
    bool ends_in_dot; // all modes go: the last one is left to a scalar product
    bool uses_sums;
    const polyad_tensor *vectors, *out;
    int64_t width;
    int64_t first;        // of this pass's slices
    polyad_tensor slices; // times their multiplicities
    workspace *spaces;    // for each worker
} contraction;

// Fills `monomials` from `multiset` on, and moves that past them. The monomials that differ in the
// last index alone are one prefix times consecutive rows of the vectors.
static void fill_monomials(const contraction *job, const workspace *space,
                           const polyad_tensor *monomials, int64_t *multiset) {
    const polyad_type type = monomials->type;
    const int64_t width = job->width;
    const int64_t dimension = job->packing.dimension;
    const int last = job->degree - 1;
    void (*const multiply)(const pd_strip *) = pd_kernels_for(type)->elementwise[PD_MULTIPLY];
    pd_strip strip = {.count = monomials->extent[1], .row = {width, 0, width}, .step = {1, 1, 1}};
    for (int64_t row = 0; row < monomials->extent[0]; row += strip.rows) {
        strip.b = pd_advance(type, space->vectors.data, multiset[0] * width);
        strip.c = space->prefix.data;
        strip.rows = 1;
        for (int m = 1; m < last; m++) {
            strip.a = pd_advance(type, space->vectors.data, multiset[m] * width);
            multiply(&strip);
            strip.b = strip.c;
        }
        strip.a = pd_advance(type, space->vectors.data, multiset[last] * width);
        strip.c = pd_advance(type, monomials->data, row * width);
        strip.rows = pd_min(dimension - multiset[last], monomials->extent[0] - row);
        multiply(&strip);
        multiset[last] += strip.rows - 1;
        pd_multiset_next(job->degree, dimension, multiset);
    }
}

// target (+)= this pass's share, with a column for each of the workspace's vectors.
static polyad_status multiply_slices(const contraction *job, const workspace *space,
                                     bool accumulates, const polyad_tensor *target) {
    const int64_t count = job->slices.extent[0];
    const int64_t depth = job->degree == 1 ? count : pd_even_block(count, DEPTH, 1);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    pd_packing_multiset(&job->packing, job->degree, job->first, multiset);
    for (int64_t done = 0; done < count; done += depth) {
        const polyad_tensor slices = pd_range(&job->slices, 0, done, pd_min(depth, count - done));
        const polyad_tensor columns = pd_transposed(&slices);
        polyad_tensor monomials = job->degree == 1
                                      ? pd_range(&space->vectors, 0, job->first, count)
                                      : pd_range(&space->monomials, 0, 0, slices.extent[0]);
        monomials.extent[1] = target->extent[1];
        if (job->degree > 1)
            fill_monomials(job, space, &monomials, multiset);
        PD_TRY(pd_matmul_with(accumulates || done > 0 ? PD_ACCUMULATE : 0, &columns, &monomials,
                              target));
    }
    return POLYAD_OK;
}

static polyad_status contract_block(void *context, int64_t block, int worker) {
    const contraction *job = context;
    const workspace *space = &job->spaces[worker];
    const int64_t start = block * job->width;
    const int64_t width = pd_min(job->width, job->vectors->extent[1] - start);
    const polyad_tensor given = pd_range(job->vectors, 1, start, width);
    const polyad_tensor vectors = pd_range(&space->vectors, 1, 0, width);
    const polyad_tensor rows = pd_range(job->out, 0, start, width);
    const polyad_tensor out = pd_transposed(&rows);
    pd_copy(&given, &vectors);
    if (!job->uses_sums)
        return multiply_slices(job, space, job->first > 0, &out);
    polyad_tensor sums = pd_range(&space->sums, 1, 0, width);
    PD_TRY(multiply_slices(job, space, false, &sums));
    if (job->ends_in_dot) {
        pd_map_tensors(PD_MULTIPLY, 0, &sums, 0, &vectors, &sums);
        const polyad_tensor total = pd_range(&sums, 0, 0, 1);
        for (int64_t i = 1; i < sums.extent[0]; i++) {
            const polyad_tensor term = pd_range(&sums, 0, i, 1);
            pd_map_tensors(PD_COMBINE, 1, &total, 1, &term, &total);
        }
        sums = total;
    }
    if (job->first > 0)
        pd_map_tensors(PD_COMBINE, 1, &out, 1, &sums, &out);
    else
        pd_copy(&sums, &out);
    return POLYAD_OK;
}

polyad_status pd_contract_many(const polyad_symmetric *a, const polyad_tensor *vectors, int count,
                               const polyad_tensor *out) {
    const polyad_type type = vectors->type;
    const int staying = count < a->order ? a->order - count : 1;
    PD_AUTO(pd_scope) scope = {0};
    contraction job = {.packing = pd_packing_new(&scope, a->order, a->dimension),
                       .degree = a->order - staying,
                       .ends_in_dot = count == a->order,
                       .vectors = vectors,
                       .out = out};
    PD_TRY(scope.status);
    const int64_t slices = pd_packing_size(&job.packing, job.degree);
    const int64_t size = pd_packing_size(&job.packing, staying);
    const int64_t held = pd_even_block(slices, pd_max(a->entries.extent[0], SMALL_PASS) / size, 1);
    const int64_t columns = vectors->extent[1];
    int workers = pd_workers((double)held * (double)columns * (1 + (double)size / 8));
    job.uses_sums = job.ends_in_dot || size < NARROW;
    // Small tensors take more vectors at once, and few vectors are still shared among the workers.
    const int64_t widest = WIDTH * pd_max(1, pd_min(8, DEPTH / (slices + size)));
    job.width = pd_even_block(columns, pd_min(widest, pd_divide_up(columns, workers)), NARROW);
    const int64_t blocks = pd_divide_up(columns, job.width);
    workers = (int)pd_min(workers, blocks);
    const polyad_tensor room = pd_scope_matrix(&scope, type, held, size);
    job.spaces = pd_scope_array(&scope, workers, sizeof *job.spaces);
    for (int w = 0; job.spaces && w < workers; w++)
        job.spaces[w] =
            (workspace){.vectors = pd_scope_matrix(&scope, type, a->dimension, job.width),
                        .monomials = pd_scope_matrix(&scope, type, pd_min(held, DEPTH), job.width),
                        .prefix = pd_scope_vector(&scope, type, job.width),
                        .sums = pd_scope_matrix(&scope, type, job.uses_sums ? size : 0, job.width)};
    PD_TRY(scope.status);
    for (; job.first < slices; job.first += held) {
        job.slices = pd_range(&room, 0, 0, pd_min(held, slices - job.first));
        PD_TRY(pd_gather_slices(a, staying, job.first, PD_BY_MULTIPLICITY, &job.slices));
        PD_TRY(pd_parallel(workers, blocks, contract_block, &job));
    }
    return POLYAD_OK;
}
