// The average over permutations for a stack of small tensors. Walking their fibres would cost more
// than reading them, so one table lists the copies of each distinct entry for all.
#include "tensor/base/threads.h"
#include "tensor/symmetric/average.h"

typedef struct {
    const pd_averages *wanted;
    int64_t copies;   // all the entries of a tensor
    int64_t *offsets; // of them, those of each distinct entry together
    int64_t *ends;    // of each distinct entry's offsets
    int64_t pieces;
    polyad_tensor picked, widened; // a row for each piece
} listing;

static void list_copies(const listing *job) {
    const polyad_tensor one = pd_select(&job->wanted->dense, 0, 0);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    int64_t listed = 0;
    int64_t *end = job->ends;
    do {
        int64_t index[POLYAD_MAX_ORDER];
        for (int n = 0; n < one.order; n++)
            index[n] = multiset[n];
        do {
            job->offsets[listed] = 0;
            for (int n = 0; n < one.order; n++)
                job->offsets[listed] += index[n] * one.stride[n];
            listed++;
        } while (pd_next_ordering(one.order, index));
        *end++ = listed;
    } while (pd_multiset_next(one.order, one.extent[0], multiset));
}

// Averages the real or the imaginary parts, and says whether any copies differ.
static bool average_part(const listing *job, const double *values, int64_t parts, void *means) {
    const polyad_type real = pd_real_type(job->picked.type);
    bool differs = false;
    for (int64_t e = 0, first = 0; first < job->copies; first = job->ends[e++]) {
        const double representative = values[first * parts];
        double excess = 0;
        for (int64_t i = first + 1; i < job->ends[e]; i++) {
            if (values[i * parts] != representative) {
                excess += values[i * parts] - representative;
                differs = true;
            }
        }
        pd_set(real, means, e * parts,
               excess == 0 ? representative
                           : representative + excess / (double)(job->ends[e] - first));
    }
    return differs;
}

static double asymmetry_of(const listing *job, const double *values, const void *means) {
    const polyad_type real = pd_real_type(job->picked.type);
    const int64_t parts = pd_parts(job->picked.type);
    double size = 0;
    for (int64_t i = 0; i < parts * job->copies; i++)
        size = fabs(values[i]) > size ? fabs(values[i]) : size;
    const double unit = 1 / fmax(size, DBL_MIN);
    double symmetric = 0;
    double rest = 0;
    for (int64_t part = 0; part < parts; part++) {
        for (int64_t e = 0, first = 0; first < job->copies; first = job->ends[e++]) {
            const double mean = unit * creal(pd_get(real, means, e * parts + part));
            symmetric += (double)(job->ends[e] - first) * mean * mean;
            for (int64_t i = first; i < job->ends[e]; i++) {
                const double difference = unit * values[i * parts + part] - mean;
                rest += difference * difference;
            }
        }
    }
    return pd_asymmetry(size, symmetric, rest);
}

static polyad_status average_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const listing *job = context;
    const polyad_tensor *dense = &job->wanted->dense;
    const polyad_tensor *packed = &job->wanted->packed;
    const polyad_type type = dense->type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const pd_kernels *wide_kernels = pd_kernels_for(job->widened.type);
    void *picked = pd_select(&job->picked, 0, piece).data;
    double *values = pd_is_single(type) ? pd_select(&job->widened, 0, piece).data : picked;
    const pd_strip widening = {
        .rows = 1, .count = job->copies, .a = picked, .c = values, .step = {1, 0, 1}};
    const int64_t end = pd_piece_start(dense->extent[0], job->pieces, piece + 1);
    for (int64_t k = pd_piece_start(dense->extent[0], job->pieces, piece); k < end; k++) {
        kernels->pick(pd_advance(type, dense->data, k * dense->stride[0]), job->offsets,
                      job->copies, picked);
        if (pd_is_single(type))
            wide_kernels->elementwise[pd_conversion_from(type)](&widening);
        void *means = pd_advance(type, packed->data, k * packed->stride[0]);
        bool differs = false;
        for (int64_t part = 0; part < pd_parts(type); part++)
            differs |= average_part(job, values + part, pd_parts(type),
                                    pd_advance(pd_real_type(type), means, part));
        if (job->wanted->asymmetry)
            job->wanted->asymmetry[k] = differs ? asymmetry_of(job, values, means) : 0;
    }
    return POLYAD_OK;
}

polyad_status pd_average_by_table(const pd_averages *wanted) {
    const polyad_tensor *dense = &wanted->dense;
    const int64_t copies = polyad_tensor_size(dense) / dense->extent[0];
    const int workers = pd_workers(4 * (double)polyad_tensor_size(dense));
    PD_AUTO(pd_scope) scope = {0};
    listing job = {.wanted = wanted,
                   .copies = copies,
                   .offsets = pd_scope_array(&scope, copies, sizeof(int64_t)),
                   .ends = pd_scope_array(&scope, wanted->packed.extent[1], sizeof(int64_t)),
                   .pieces = workers,
                   .picked = pd_scope_matrix(&scope, dense->type, workers, copies + PD_CACHE_LINE),
                   .widened = pd_scope_matrix(&scope, pd_double_type(dense->type), workers,
                                              copies + PD_CACHE_LINE)};
    PD_TRY(scope.status);
    list_copies(&job);
    return pd_parallel(workers, workers, average_piece, &job);
}
