// Contraction with a vector:  out[j, ...] = sum over i of a[i, j, ...] v[i].
//
// The entries whose first index is i are a tensor B of one order less.
// They add v[i] B to the tail of the result, and B contracted with the later entries of v to the
// result's own block i.
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <string.h>

typedef struct {
    const pd_packing *packing;
    polyad_type type;
    const pd_kernels *kernels;
    const char *v; // contiguous
} contraction;

// `a` and `out` point to the blocks whose first index is i. `is_used` says that a block further out
// has added the terms of v[i] already.
static void contract_block(const contraction *job, int order, int64_t i, bool is_used,
                           const char *a, char *out) {
    const int64_t bytes = pd_bytes(job->type);
    const int64_t dimension = job->packing->dimension;
    if (!is_used)
        job->kernels->elementwise[PD_MULTIPLY_ADD](
            &(pd_strip){.rows = 1,
                        .count = pd_packing_tail(job->packing, order - 1, i),
                        .a = a,
                        .b = job->v + i * bytes,
                        .c = out,
                        .step = {1, 0, 1}});
    if (order == 3) {
        job->kernels->symmetric_times_vector(dimension - i, a, job->v + i * bytes, true, out);
        return;
    }
    for (int64_t j = i; j < dimension; j++) {
        contract_block(job, order - 1, j, j == i, a, out);
        a += pd_packing_tail(job->packing, order - 2, j) * bytes;
        out += pd_packing_tail(job->packing, order - 3, j) * bytes;
    }
}

typedef struct {
    contraction shared;
    int order;
    const char *a;
    char *sums; // a result for each piece
    int64_t pieces;
} division;

static polyad_status contract_piece(void *context, int64_t piece, int worker) {
    (void)worker;
    const division *plan = context;
    const contraction job = plan->shared;
    const pd_packing *packing = job.packing;
    const int64_t size = pd_packing_size(packing, plan->order - 1);
    char *out = memset(pd_advance(job.type, plan->sums, piece * size), 0,
                       (size_t)(size * pd_bytes(job.type)));
    if (plan->order == 2)
        job.kernels->symmetric_times_vector(packing->dimension, plan->a, job.v, false, out);
    for (int64_t i = 0; plan->order > 2 && i < packing->dimension; i++) {
        const int64_t turn = i % (2 * plan->pieces); // back and forth, since blocks shrink
        if (turn == piece || turn == 2 * plan->pieces - 1 - piece)
            contract_block(
                &job, plan->order, i, false,
                pd_advance(job.type, plan->a, pd_packing_start(packing, plan->order, i)),
                pd_advance(job.type, out, pd_packing_start(packing, plan->order - 1, i)));
    }
    return POLYAD_OK;
}

// Replaces contiguous entries with those of one order less, which the scope owns.
static polyad_status contract_once(pd_scope *scope, const pd_packing *packing, int order,
                                   const polyad_tensor *v, polyad_tensor *entries) {
    const polyad_type type = v->type;
    const int64_t size = pd_packing_size(packing, order - 1);
    const int workers = order > 2 ? pd_workers(2.5 * (double)entries->extent[0]) : 1;
    const polyad_tensor contiguous = pd_contiguous(scope, v);
    const polyad_tensor sums = pd_scope_matrix(scope, type, workers, size);
    PD_TRY(scope->status);
    const polyad_tensor result = pd_select(&sums, 0, 0);
    if (order == 1) {
        const polyad_tensor row = pd_repeated(entries, 0, 1);
        const polyad_tensor column = pd_repeated(v, 1, 1);
        *entries = result;
        return pd_matmul(&row, &column, &sums);
    }
    division plan = {.shared = {.packing = packing,
                                .type = type,
                                .kernels = pd_kernels_for(type),
                                .v = contiguous.data},
                     .order = order,
                     .a = entries->data,
                     .sums = sums.data,
                     .pieces = workers};
    PD_TRY(pd_parallel(workers, workers, contract_piece, &plan));
    for (int piece = 1; piece < workers; piece++) {
        const polyad_tensor more = pd_select(&sums, 0, piece);
        pd_map_tensors(PD_COMBINE, 1, &result, 1, &more, &result);
    }
    *entries = result;
    return POLYAD_OK;
}

static polyad_status contract_one(const polyad_symmetric *a, const polyad_tensor *vector, int count,
                                  const polyad_tensor *out) {
    PD_AUTO(pd_scope) scope = {0};
    const pd_packing packing = pd_packing_new(&scope, a->order, a->dimension);
    polyad_tensor entries = pd_contiguous(&scope, &a->entries);
    PD_TRY(scope.status);
    for (int order = a->order; order > a->order - count; order--)
        PD_TRY(contract_once(&scope, &packing, order, vector, &entries));
    pd_copy(&entries, out);
    return POLYAD_OK;
}

static polyad_status contract_columns(const polyad_symmetric *a, const polyad_tensor *vectors,
                                      int count, const polyad_tensor *out) {
    enum {
        FEWEST_FOR_PRODUCTS = 8 // to repay gathering the slices
    };
    if (count == 0) {
        const polyad_tensor copies = pd_repeated(&a->entries, 0, out->extent[0]);
        pd_copy(&copies, out);
        return POLYAD_OK;
    }
    if (a->order == 1) {
        const polyad_tensor rows = pd_transposed(vectors);
        const polyad_tensor column = pd_repeated(&a->entries, 1, 1);
        return pd_matmul(&rows, &column, out);
    }
    if (out->extent[0] >= FEWEST_FOR_PRODUCTS && a->dimension > 0)
        return pd_contract_many(a, vectors, count, out);
    for (int64_t r = 0; r < out->extent[0]; r++) {
        const polyad_tensor vector = pd_select(vectors, 1, r);
        const polyad_tensor row = pd_select(out, 0, r);
        PD_TRY(contract_one(a, &vector, count, &row));
    }
    return POLYAD_OK;
}

polyad_status polyad_symmetric_contract(const polyad_symmetric *a, const polyad_tensor *vectors,
                                        int count, polyad_symmetric *out) {
    PD_TRY(pd_check_symmetric("a", a));
    PD_TRY(pd_check_tensor("vectors", vectors));
    PD_TRY(pd_check_type("vectors", vectors, a->entries.type));
    const bool are_many = vectors->order == 2;
    PD_REQUIRE((vectors->order == 1 || are_many) && vectors->extent[0] == a->dimension,
               "a vector of %" PRId64 " entries is needed, or a matrix with one in each column, "
               "but vectors is %s",
               a->dimension, PD_SHAPE(vectors));
    PD_REQUIRE(count >= 0 && count <= a->order, "a tensor of order %d has no %d modes to contract",
               a->order, count);
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, vectors->type, are_many ? vectors->extent[1] : PD_NOT_A_STACK,
                             a->order - count, a->dimension, &result));
    PD_TRY(pd_check_apart(&result.entries, "a", &a->entries));
    PD_TRY(pd_check_apart(&result.entries, "vectors", vectors));
    PD_TRY((are_many ? contract_columns : contract_one)(a, vectors, count, &result.entries));
    return pd_symmetric_close(&result, out);
}
