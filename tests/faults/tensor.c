#include "tensor/samples/pass.h"
#include "tests/faults/allocation.h"

SUITE(tensor_faults);

// Large tensors take other routes than small ones, and several threads.
static const int64_t SIDES[] = {3, 70};

Test(tensor_faults, dense_routines) {
    polyad_threads_set(2);
    for (int i = 0; i < 4; i++) {
        const int64_t n = SIDES[i % 2];
        const polyad_type type = i < 2 ? POLYAD_F64 : POLYAD_C64;
        const polyad_tensor *x = strided_input(type, SHAPE(n, n, n));
        const polyad_tensor *u = gaussian(type, SHAPE(n, n));
        const polyad_tensor *flat = gaussian(type, SHAPE(n, n * n));
        const polyad_tensor list[] = {*x, *u, *u, *u};
        const int modes[] = {1, 0};
        SURVIVES(polyad_tensor, polyad_tensor_new(type, 3, x->extent, &result))
        SURVIVES(polyad_tensor, polyad_copy(x, &result))
        SURVIVES(polyad_tensor, polyad_convert(x, POLYAD_C128, &result))
        SURVIVES(polyad_tensor, polyad_unfold(x, 2, modes, POLYAD_CYCLIC, &result))
        SURVIVES(polyad_tensor,
                 polyad_fold(flat, 1, modes, POLYAD_KOLDA_BADER, 3, x->extent, &result))
        SURVIVES(polyad_tensor, polyad_scale((polyad_scalar){2}, x, &result))
        SURVIVES(polyad_tensor, polyad_add((polyad_scalar){2}, x, (polyad_scalar){3}, x, &result))
        SURVIVES(polyad_tensor, polyad_hadamard(x, x, &result))
        SURVIVES(polyad_tensor, polyad_conjugate(x, &result))
        SURVIVES(polyad_tensor, polyad_sum(x, 2, modes, &result))
        SURVIVES(number, polyad_dot(x, x, &(polyad_scalar){0}))
        SURVIVES(number, polyad_norm(x, &result))
        SURVIVES(number, polyad_random_normal(1, (polyad_tensor *)flat))
        SURVIVES(number, polyad_random_uniform(1, (polyad_tensor *)flat))
        SURVIVES(number, polyad_fill((polyad_scalar){1}, (polyad_tensor *)flat))
        const polyad_tensor *few = gaussian(type, SHAPE(2, 3));
        SURVIVES(polyad_tensor, polyad_outer(u, few, &result))
        SURVIVES(polyad_tensor, polyad_kronecker(u, few, &result))
        SURVIVES(polyad_tensor, polyad_khatri_rao(2, list + 1, &result))
        SURVIVES(polyad_tensor, polyad_khatri_rao(3, (polyad_tensor[]){*few, *few, *few}, &result))
        SURVIVES(polyad_tensor, polyad_mode_product(x, u, 1, POLYAD_ADJOINT, &result))
        SURVIVES(polyad_tensor, polyad_mode_products(x, 3, list + 1, NULL, POLYAD_PLAIN, &result))
        SURVIVES(polyad_tensor, polyad_mttkrp(x, list + 1, 1, &result))
        SURVIVES(polyad_tensor, polyad_contract(x, "abc", x, "dbc", "da", &result))
        SURVIVES(polyad_tensor, polyad_einsum("abc,ai,bi,cc->i", 4, list, NULL, &result))
        SURVIVES(polyad_tensor, polyad_einsum_steps("abc,ai,bi,ci->i", 4, list, 7,
                                                    (int[]){3, 0, 1, 2, 2, 0, 1}, &result))
        const polyad_tensor mixed_types[] = {*x, *gaussian(POLYAD_F32, SHAPE(n)),
                                             *gaussian(POLYAD_C128, SHAPE(1, n))};
        SURVIVES(polyad_tensor, polyad_einsum("abc,a,bc->c", 3, mixed_types, NULL, &result))
        SURVIVES(number, polyad_einsum_path("abc,ai,bj,ck", 4, list, (int[6]){0}))
    }
}

static polyad_scalar negate(void *context, polyad_scalar entry) {
    (void)context;
    return (polyad_scalar){-entry.re, -entry.im};
}

static polyad_status clear(void *context, int64_t count, const void *x, void *out) {
    (void)x;
    memset(out, 0, (size_t)count * polyad_type_size(*(polyad_type *)context));
    return POLYAD_OK;
}

Test(tensor_faults, entrywise_routines) {
    polyad_threads_set(2);
    FILE *file = tmpfile();
    for (int i = 0; i < 4; i++) {
        const int64_t n = SIDES[i % 2];
        polyad_type type = i < 2 ? POLYAD_F64 : POLYAD_C64;
        polyad_tensor *x = strided_output(type, SHAPE(n, n, n));
        const polyad_tensor parts[] = {*x, *x};
        const int modes[] = {1, 0, 2};
        const int64_t index[] = {0, 1, 2};
        int64_t *places = kept_memory((size_t)n * sizeof *places);
        const polyad_scalar one = {.re = 1};
        SURVIVES(number, polyad_get(x, index, &(polyad_scalar){0}))
        SURVIVES(number, polyad_set(x, index, one))
        SURVIVES(number, polyad_print(file, x, NULL))
        SURVIVES(polyad_tensor, polyad_identity(type, n, n, &result))
        SURVIVES(polyad_tensor, polyad_range(type, one, one, n, &result))
        SURVIVES(polyad_tensor, polyad_concatenate(2, parts, 1, &result))
        SURVIVES(polyad_tensor, polyad_stack(2, parts, 1, &result))
        SURVIVES(polyad_tensor, polyad_broadcast(x, 3, x->extent, &result))
        SURVIVES(polyad_tensor, polyad_real_part(x, &result))
        SURVIVES(polyad_tensor, polyad_imaginary_part(x, &result))
        SURVIVES(polyad_tensor, polyad_subtract(x, x, &result))
        SURVIVES(polyad_tensor, polyad_divide(x, x, &result))
        SURVIVES(polyad_tensor, polyad_absolute(x, &result))
        SURVIVES(polyad_tensor, polyad_apply(negate, NULL, x, &result))
        SURVIVES(polyad_tensor, polyad_apply_blocks(clear, &type, x, &result))
        SURVIVES(number, polyad_all_close(x, x, 0, 0, false, &(bool){0}))
        SURVIVES(polyad_tensor, polyad_average(x, 3, modes, &result))
        SURVIVES(polyad_tensor, polyad_minimum(x, 2, modes, &result, places))
        SURVIVES(polyad_tensor, polyad_maximum(x, 3, modes, &result, places))
    }
    fclose(file);
}

Test(tensor_faults, symmetric_routines) {
    polyad_threads_set(2);
    for (int64_t n = 3; n < 30; n += 22) {
        const polyad_tensor *dense = symmetric_gaussian(POLYAD_F64, 4, n);
        const polyad_symmetric *a = pack(dense);
        const polyad_tensor *u = gaussian(POLYAD_F64, SHAPE(n, n));
        const polyad_tensor *vector = gaussian(POLYAD_F64, SHAPE(n));
        const int64_t index[] = {2, 0, 1, 0};
        polyad_symmetric *stack = empty_symmetric();
        OK(polyad_symmetric_slices(a, 2, stack));
        SURVIVES(polyad_symmetric, polyad_symmetric_pack(dense, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_pack_stack(dense, &result))
        SURVIVES(polyad_symmetric, polyad_symmetrize(dense, &result))
        const polyad_tensor *small = gaussian(POLYAD_F32, SHAPE(n * n, 3, 3));
        SURVIVES(polyad_symmetric, polyad_symmetrize_stack(small, &result))
        SURVIVES(polyad_tensor, polyad_symmetric_unpack(a, &result))
        SURVIVES(number, polyad_symmetric_position(a, index, &(int64_t){0}))
        SURVIVES(number, polyad_symmetric_get(a, index, &(polyad_scalar){0}))
        SURVIVES(number, polyad_symmetric_dot(a, a, &(polyad_scalar){0}))
        SURVIVES(number, polyad_symmetric_norm(a, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_from_powers(vector, u, 4, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_contract(a, vector, 3, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_contract(a, u, 2, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_contract(a, u, 4, &result))
        const polyad_scalar two = {.re = 2};
        SURVIVES(polyad_symmetric, polyad_symmetric_scale(two, stack, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_add(two, a, two, a, &result))
        polyad_tensor *twos = zeros(POLYAD_F64, SHAPE(n, 3));
        OK(polyad_fill(two, twos));
        SURVIVES(polyad_symmetric, polyad_symmetric_from_polynomial(twos, vector, NULL, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_from_indices(twos, NULL, NULL, &result))
        SURVIVES(polyad_tensor, polyad_symmetric_flatten(a, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_slices(a, 3, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_transform(a, u, &result))
        SURVIVES(polyad_symmetric, polyad_symmetric_transform(stack, u, &result))
    }
}

static polyad_status accumulate(const polyad_tensor *x, polyad_symmetric *out) {
    polyad_accumulator *first = NULL;
    polyad_accumulator *second = NULL;
    polyad_status status = polyad_accumulator_new(x->type, x->extent[1], 4, &first);
    status = status ?: polyad_accumulator_new(x->type, x->extent[1], 4, &second);
    status = status ?: polyad_accumulator_add(first, x) ?: polyad_accumulator_add(second, x);
    polyad_tensor state = {0};
    status = status ?: polyad_accumulator_export(second, &state);
    polyad_accumulator_free(second);
    second = NULL;
    status = status ?: polyad_accumulator_import(&state, &second);
    polyad_tensor_free(&state);
    status = status ?: polyad_accumulator_merge(first, second);
    if (is_complex(x->type))
        status = status ?: polyad_accumulator_complex_cumulant(first, &out->entries);
    else
        status = status
                     ?: (x->type == POLYAD_F32 ? polyad_accumulator_moment
                                               : polyad_accumulator_cumulant)(first, 4, out);
    polyad_accumulator_free(first);
    polyad_accumulator_free(second);
    return status;
}

Test(tensor_faults, statistics) {
    polyad_threads_set(2);
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        const polyad_tensor *x = gaussian(type, SHAPE(type % 2 ? 20000 : 50, 4));
        const polyad_source source = polyad_source_of(x);
        SURVIVES(polyad_tensor, polyad_mean(&source, &result))
        SURVIVES(polyad_tensor, polyad_covariance(&source, &result))
        SURVIVES(polyad_tensor, polyad_lagged_covariances(&source, 2, (int64_t[]){1, 5}, &result))
        SURVIVES(polyad_symmetric, accumulate(x, &result))
        if (is_complex(type)) {
            SURVIVES(polyad_tensor, polyad_complex_cumulant(&source, &result))
        } else {
            SURVIVES(polyad_symmetric, polyad_moment(&source, 3, &result))
            SURVIVES(polyad_symmetric, polyad_cumulant(&source, 5, &result))
        }
    }
}

static polyad_status read_corner(const char *path, const polyad_tensor *block) {
    polyad_tensor shape;
    polyad_npy_file *file = NULL;
    const polyad_status status =
        polyad_npy_open(path, &shape, &file) ?: polyad_npy_read_block(file, 1, 1, block);
    polyad_npy_close(file);
    return status;
}

Test(tensor_faults, files) {
    const polyad_tensor *x = strided_input(POLYAD_F64, SHAPE(9, 4));
    const polyad_tensor *block = zeros(POLYAD_F64, SHAPE(2, 2));
    const polyad_source source = polyad_source_of(x);
    const char *path = scratch("x.npy");
    SURVIVES(number, polyad_npy_save(x, path))
    SURVIVES(number, polyad_npy_save_source(&source, 9, true, path))
    SURVIVES(polyad_tensor, polyad_npy_load(path, &result))
    SURVIVES(number, read_corner(path, block))
}

// This program can reach the library's internal functions.
Test(tensor_faults, a_projection_refuses_what_is_not_finite) {
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        const polyad_tensor *x = gaussian(type, SHAPE(20000, 3));
        const polyad_source source = polyad_source_of(x);
        const pd_sample_view view = {.source = &source,
                                     .projection = zeros(pd_double_type(type), SHAPE(2, 3))};
        polyad_tensor *made = empty();
        OK(polyad_tensor_new(type, SHAPE(20000, 2), made));
        const polyad_tensor given = pd_view(gaussian(type, SHAPE(20000, 2)));
        const polyad_tensor *before = copy_as(type, &given);
        OK(pd_project_finite("x", &view, NULL, NULL, made));
        set(x, 19000, 2, type % 2 ? NAN : INFINITY);
        REFUSED(pd_project_finite("x", &view, NULL, NULL, made), DATA, "19000");
        REFUSED(pd_project_finite("x", &view, NULL, NULL, &given), DATA, "19000");
        SAME(&given, before, 0);
    }
}
