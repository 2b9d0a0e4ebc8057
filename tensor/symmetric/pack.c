// Between dense tensors and packed ones.
#include "tensor/base/threads.h"
#include "tensor/linalg/matrix.h"
#include "tensor/symmetric/symmetric.h"

#include <math.h>

// Rounding in a long sum leaves asymmetries of many epsilons; a real one is far larger.
static double asymmetry_allowed(polyad_type type) {
    return pd_is_single(type) ? 1e-4 : 1e-10;
}

// One dense tensor, visited by fibres along its last mode.
typedef struct {
    const pd_packing *packing;
    const polyad_tensor *dense;
    int64_t index[POLYAD_MAX_ORDER];
    int64_t offset;     // of the fibre
    int64_t *positions; // of its entries in the packed tensor
} fibre_walk;

static void locate_fibre(fibre_walk *walk) {
    const int order = walk->dense->order;
    int64_t multiset[POLYAD_MAX_ORDER];
    walk->offset = 0;
    for (int n = 0; n < order - 1; n++) {
        multiset[n] = walk->index[n];
        walk->offset += walk->index[n] * walk->dense->stride[n];
    }
    pd_multiset_sort(order - 1, multiset);
    pd_packing_insertions(walk->packing, order, multiset, 0, walk->positions);
}

static bool next_fibre(fibre_walk *walk, int first_mode) {
    for (int n = walk->dense->order - 2; n >= first_mode; n--) {
        if (++walk->index[n] < walk->packing->dimension)
            return true;
        walk->index[n] = 0;
    }
    return false;
}

typedef struct {
    pd_packing packing;
    polyad_tensor dense;    // with a first mode that counts tensors
    polyad_tensor packed;   // a row for each
    int64_t *positions;     // a fibre's worth for each worker
    char *fibres;           // likewise
    double *multiplicities; // the multiplicities
    pd_scalar *sums;        // a tensor's worth for each worker
    double *asymmetry;      // of each tensor, relative to its norm; NULL if it does not matter
} conversion;

static polyad_status unpack_slice(void *context, int64_t task, int worker) {
    const conversion *job = context;
    const int64_t dimension = job->packing.dimension;
    const polyad_type type = job->dense.type;
    const pd_kernels *kernels = pd_kernels_for(type);
    const int64_t slices = job->dense.order > 2 ? dimension : 1;
    const polyad_tensor dense = pd_select(&job->dense, 0, task / slices);
    const int64_t step = dense.stride[dense.order - 1];
    const int64_t origin = 0;
    char *fibre = pd_advance(type, job->fibres, worker * dimension);
    fibre_walk walk = {
        &job->packing, &dense, {task % slices}, 0, job->positions + worker * dimension};
    const pd_scattered from = {
        pd_advance(type, job->packed.data, task / slices * job->packed.stride[0]), 1, dimension,
        &origin, walk.positions};
    do {
        locate_fibre(&walk);
        for (int64_t i = 0; job->packed.stride[1] != 1 && i < dimension; i++)
            walk.positions[i] *= job->packed.stride[1];
        void *to = pd_advance(type, dense.data, walk.offset);
        kernels->gather(&from, step == 1 ? to : fibre, 0);
        if (step != 1)
            kernels->elementwise[pd_conversion_from(type)](
                &(pd_strip){1, dimension, fibre, NULL, to, .step = {1, 0, step}});
    } while (next_fibre(&walk, 1));
    return POLYAD_OK;
}

static double relative_distance(fibre_walk *walk, const pd_scalar *means) {
    const polyad_tensor *dense = walk->dense;
    const double norm = pd_norm(dense);
    if (norm < DBL_MIN)
        return 0;
    const double unit = 1 / norm;
    double sum = 0;
    do {
        locate_fibre(walk);
        for (int64_t i = 0; i < walk->packing->dimension; i++) {
            const pd_scalar value = pd_get(dense->type, dense->data,
                                           walk->offset + i * dense->stride[dense->order - 1]);
            sum += pd_squared_magnitude((value - means[walk->positions[i]]) * unit);
        }
    } while (next_fibre(walk, 0));
    return sqrt(sum);
}

// Averages over permutations. Summing differences from one representative keeps an exactly
// symmetric tensor's entries exact.
static polyad_status pack_tensor(void *context, int64_t index, int worker) {
    const conversion *job = context;
    const int64_t dimension = job->packing.dimension;
    const int64_t size = job->packed.extent[1];
    const polyad_tensor dense = pd_select(&job->dense, 0, index);
    const int64_t step = dense.stride[dense.order - 1];
    pd_scalar *means = job->sums + worker * size * 2;
    pd_scalar *excess = means + size;
    fibre_walk walk = {&job->packing, &dense, {0}, 0, job->positions + worker * dimension};
    int64_t seen = 0; // sorted indices come first among their permutations, and in packed order
    bool is_exact = true;
    do {
        locate_fibre(&walk);
        for (int64_t i = 0; i < dimension; i++) {
            const pd_scalar value = pd_get(dense.type, dense.data, walk.offset + i * step);
            const int64_t position = walk.positions[i];
            if (position == seen) {
                means[seen] = value;
                excess[seen++] = 0;
            } else if (value != means[position]) {
                excess[position] += value - means[position];
                is_exact = false;
            }
        }
    } while (next_fibre(&walk, 0));
    for (int64_t e = 0; e < size; e++) {
        means[e] += excess[e] / job->multiplicities[e];
        pd_set_entry(&job->packed, index, e, means[e]);
    }
    if (job->asymmetry)
        job->asymmetry[index] = is_exact ? 0 : relative_distance(&walk, means);
    return POLYAD_OK;
}

// Scalars need no rearranging, and the walks need a last mode.
static bool copies_scalars(const polyad_tensor *dense, const polyad_tensor *packed, bool unpacks) {
    if (dense->order == 1) {
        const polyad_tensor column = pd_select(packed, 1, 0);
        pd_copy(unpacks ? &column : dense, unpacks ? dense : &column);
    }
    return dense->order == 1 || polyad_tensor_size(dense) == 0;
}

static polyad_status symmetrize_rows(const polyad_tensor *dense, const polyad_tensor *packed,
                                     bool checks) {
    if (copies_scalars(dense, packed, false))
        return POLYAD_OK;
    const int order = dense->order - 1;
    const int64_t count = dense->extent[0];
    const int workers = (int)pd_min(count, pd_workers(10 * (double)polyad_tensor_size(dense)));
    PD_AUTO(pd_scope) scope = {0};
    conversion job = {pd_packing_new(&scope, order, dense->extent[1]), *dense, *packed};
    job.positions = pd_scope_array(&scope, workers * dense->extent[1], sizeof *job.positions);
    job.multiplicities = pd_scope_array(&scope, packed->extent[1], sizeof *job.multiplicities);
    job.sums = pd_scope_array(&scope, packed->extent[1] * workers * 2, sizeof *job.sums);
    if (checks) { // a refusal must leave the output untouched
        job.asymmetry = pd_scope_array(&scope, count, sizeof *job.asymmetry);
        job.packed = pd_scope_matrix(&scope, packed->type, count, packed->extent[1]);
    }
    PD_TRY(scope.status);
    pd_multiplicities(order, dense->extent[1], job.multiplicities);
    PD_TRY(pd_parallel(workers, count, pack_tensor, &job));
    if (!checks)
        return POLYAD_OK;
    for (int64_t k = 0; k < count; k++) {
        if (job.asymmetry[k] <= asymmetry_allowed(dense->type))
            continue;
        if (count == 1)
            return PD_FAIL(
                POLYAD_ERROR_DATA,
                "x is not symmetric: it differs from its symmetric part by %.2g of its norm",
                job.asymmetry[k]);
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "x[%" PRId64
                       "] is not symmetric: it differs from its symmetric part by %.2g of its norm",
                       k, job.asymmetry[k]);
    }
    pd_copy(&job.packed, packed);
    return POLYAD_OK;
}

static polyad_status pack(const polyad_tensor *x, bool is_stack, bool checks,
                          polyad_symmetric *out) {
    PD_TRY(pd_check_tensor("x", x));
    PD_REQUIRE(x->order >= is_stack, "a stack needs a first mode that counts its tensors");
    PD_REQUIRE(is_stack || x->order < POLYAD_MAX_ORDER, "x has order %d; packing takes at most %d",
               x->order, POLYAD_MAX_ORDER - 1);
    const polyad_tensor dense = is_stack ? pd_view(x) : pd_repeated(x, 0, 1);
    for (int n = 2; n < dense.order; n++)
        PD_REQUIRE(dense.extent[n] == dense.extent[1],
                   "a symmetric tensor has equal extents, but x is %s", PD_SHAPE(x));
    if (checks)
        PD_TRY(pd_check_finite("x", x));
    PD_AUTO(polyad_symmetric) result = {0};
    PD_TRY(pd_symmetric_open(out, x->type, is_stack ? x->extent[0] : PD_NOT_A_STACK,
                             dense.order - 1, dense.order > 1 ? dense.extent[1] : 0, &result));
    PD_TRY(pd_check_apart(&result.entries, "x", x));
    const polyad_tensor packed = pd_stack_rows(&result);
    PD_TRY(symmetrize_rows(&dense, &packed, checks));
    return pd_symmetric_close(&result, out);
}

polyad_status polyad_symmetric_pack(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, false, true, out);
}

polyad_status polyad_symmetric_pack_stack(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, true, true, out);
}

polyad_status polyad_symmetrize(const polyad_tensor *x, polyad_symmetric *out) {
    return pack(x, false, false, out);
}

static polyad_status unpack_rows(const polyad_tensor *packed, const polyad_tensor *dense) {
    if (copies_scalars(dense, packed, true))
        return POLYAD_OK;
    const int64_t dimension = dense->extent[1];
    const int workers = pd_workers(4 * (double)polyad_tensor_size(dense));
    PD_AUTO(pd_scope) scope = {0};
    conversion job = {pd_packing_new(&scope, dense->order - 1, dimension), *dense, *packed};
    job.positions = pd_scope_array(&scope, workers * dimension, sizeof *job.positions);
    job.fibres = pd_scope_array(&scope, workers * dimension, (size_t)pd_bytes(dense->type));
    PD_TRY(scope.status);
    return pd_parallel(workers, dense->extent[0] * (dense->order > 2 ? dimension : 1), unpack_slice,
                       &job);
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
