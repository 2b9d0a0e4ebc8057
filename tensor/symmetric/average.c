// The average over permutations, a fibre at a time.
#include "tensor/symmetric/average.h"

#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/fibres.h"

#include <string.h>

typedef struct {
    bool differs; // or else the excess is unset
    double squares;
} comparison;

typedef struct {
    pd_packing packing;
    polyad_tensor dense;  // with a first mode that counts tensors
    polyad_tensor packed; // a contiguous row for each
    int64_t pieces;       // of each tensor; if there are several, the tensors take turns
    double *multiplicities;
    double *asymmetry; // of each tensor, relative to its norm; NULL if it does not matter
    // For each worker or piece.
    int64_t room; // for a fibre
    int64_t *positions;
    char *fibres;
    double *excess; // a fibre's worth of differences, then a tensor's worth
    int64_t excess_size;
    comparison *comparisons;
} averaging;

typedef struct {
    const averaging *job;
    polyad_tensor dense;
    void *representatives;
    int64_t slot; // of the first piece
    double unit;  // keeps the squares in range
} one_tensor;

static polyad_status compare_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const one_tensor *own = context;
    const averaging *job = own->job;
    const polyad_type type = own->dense.type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t dimension = job->packing.dimension;
    const int64_t parts = pd_parts(type);
    const int64_t slot = own->slot + piece;
    double *differences = job->excess + slot * job->excess_size;
    double *excess = differences + parts * job->room;
    void *expected = pd_advance(type, job->fibres, 2 * slot * job->room);
    pd_strip gathering = {.rows = 1,
                          .count = dimension,
                          .c = pd_advance(type, expected, job->room),
                          .step = {own->dense.stride[own->dense.order - 1], 0, 1}};
    pd_fibre_walk walk = pd_fibre_walk_of(&job->packing, &own->dense, job->pieces, piece,
                                          job->positions + slot * job->room);
    double squares = 0;
    bool differs = false;
    while (pd_next_group(&walk)) {
        kernels->pick(own->representatives, walk.positions, dimension, expected);
        bool group_differs = false;
        do {
            gathering.a = pd_fibre(&walk);
            if (gathering.step[PD_A] != 1)
                kernels->elementwise[pd_conversion_from(type)](&gathering);
            const void *fibre = gathering.step[PD_A] == 1 ? gathering.a : gathering.c;
            if (memcmp(fibre, expected, (size_t)(dimension * pd_bytes(type))) == 0)
                continue;
            if (!group_differs)
                memset(differences, 0, (size_t)(parts * dimension) * sizeof *differences);
            group_differs = true;
            squares +=
                pd_kernels_for(pd_real_type(type))
                    ->add_differences(fibre, expected, parts * dimension, own->unit, differences);
        } while (pd_next_fibre(&walk));
        if (group_differs && !differs)
            memset(excess, 0, (size_t)(parts * job->packed.extent[1]) * sizeof *excess);
        differs |= group_differs;
        for (int64_t i = 0; group_differs && i < dimension; i++)
            for (int64_t part = 0; part < parts; part++)
                excess[walk.positions[i] * parts + part] += differences[i * parts + part];
    }
    job->comparisons[slot] = (comparison){.differs = differs, .squares = squares};
    return POLYAD_OK;
}

// The entries whose indices are sorted.
static void take_representatives(const one_tensor *own) {
    const polyad_tensor *dense = &own->dense;
    const int64_t step = dense->stride[dense->order - 1];
    pd_fibre_walk walk = {.dense = dense};
    pd_strip run = {.rows = 1, .c = own->representatives, .step = {step, 0, 1}};
    do {
        const int64_t first = dense->order > 1 ? walk.index[dense->order - 2] : 0;
        run.count = dense->extent[0] - first;
        run.a = pd_advance(dense->type, pd_fibre(&walk), first * step);
        pd_kernels_for(dense->type)->elementwise[pd_conversion_from(dense->type)](&run);
        run.c = pd_advance(dense->type, run.c, run.count);
    } while (pd_multiset_next(dense->order - 1, dense->extent[0], walk.index));
}

static polyad_status average_tensor(void *context, int64_t index, int worker) {
    const averaging *job = context;
    const polyad_tensor row = pd_select(&job->packed, 0, index);
    const int64_t parts = pd_parts(row.type);
    one_tensor own = {.job = job,
                      .dense = pd_select(&job->dense, 0, index),
                      .representatives = row.data,
                      .slot = worker};
    take_representatives(&own);
    const double part = pd_norm(&row);
    const double size = part >= DBL_MIN ? part : pd_norm(&own.dense);
    own.unit = size >= DBL_MIN && size < INFINITY ? 1 / size : 1;
    PD_TRY(pd_parallel((int)job->pieces, job->pieces, compare_piece, &own));

    double *total = NULL;
    double squares = 0;
    for (int64_t slot = worker; slot < worker + job->pieces; slot++) {
        double *excess = job->excess + slot * job->excess_size + parts * job->room;
        if (!job->comparisons[slot].differs)
            continue;
        if (total)
            pd_real_combine(parts * row.extent[0], 1, total, 1, excess, total);
        total = total ? total : excess;
        squares += job->comparisons[slot].squares;
    }
    if (job->asymmetry)
        job->asymmetry[index] = 0;
    if (!total)
        return POLYAD_OK;
    const polyad_type real = pd_real_type(row.type);
    double norm = 0;
    for (int64_t i = 0; i < parts * row.extent[0]; i++) {
        const double count = job->multiplicities[i >> (parts - 1)];
        const double shift = total[i] / count;
        const double mean = creal(pd_get(real, row.data, i)) + shift;
        pd_set(real, row.data, i, mean);
        squares -= count * (shift * own.unit) * (shift * own.unit);
        norm += count * (mean * own.unit) * (mean * own.unit);
    }
    if (job->asymmetry)
        job->asymmetry[index] = pd_asymmetry(size, norm, squares);
    return POLYAD_OK;
}

polyad_status pd_average_by_fibres(const pd_averages *wanted) {
    const polyad_tensor *dense = &wanted->dense;
    const int order = dense->order - 1;
    const int64_t count = dense->extent[0];
    const int64_t size = wanted->packed.extent[1];
    // Each worker takes a packed tensor's worth of memory, so together about the input's.
    const int workers = (int)pd_min(pd_workers((double)polyad_tensor_size(dense)),
                                    polyad_tensor_size(dense) / size + 1);
    PD_AUTO(pd_scope) scope = {0};
    averaging job = {.packing = pd_packing_new(&scope, order, dense->extent[1]),
                     .dense = pd_fastest_last(dense),
                     .packed = wanted->packed,
                     .pieces = count < workers ? workers : 1,
                     .multiplicities = pd_scope_array(&scope, size, sizeof(double)),
                     .asymmetry = wanted->asymmetry,
                     .room = dense->extent[1] + PD_CACHE_LINE};
    job.excess_size = pd_parts(dense->type) * (job.room + size) + PD_CACHE_LINE;
    job.positions = pd_scope_array(&scope, workers * job.room, sizeof *job.positions);
    job.fibres = pd_scope_array(&scope, 2 * job.room * workers, (size_t)pd_bytes(dense->type));
    job.excess = pd_scope_array(&scope, workers * job.excess_size, sizeof *job.excess);
    job.comparisons = pd_scope_array(&scope, workers, sizeof *job.comparisons);
    PD_TRY(scope.status);
    pd_multiplicities(order, dense->extent[1], job.multiplicities);
    return pd_parallel(job.pieces > 1 ? 1 : workers, count, average_tensor, &job);
}
