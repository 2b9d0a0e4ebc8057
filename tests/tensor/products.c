#include "tests/support/support.h"

#include <sys/mman.h>

SUITE(products);

// The matrix that `u` stands for, in a form; a vector is one row.
static const polyad_tensor *effective(const polyad_tensor *u, polyad_form form, int64_t columns) {
    const polyad_tensor *matrix =
        zeros(u->type, SHAPE(u->order == 1 ? 1 : u->extent[form != POLYAD_PLAIN], columns));
    EACH_INDEX (i, matrix) {
        const double complex value =
            form == POLYAD_PLAIN && u->order == 2 ? get(u, i) : cell(u, i[1], i[0]);
        put(matrix, i, form == POLYAD_ADJOINT ? conj(value) : value);
    }
    return matrix;
}

static void check_chain(const polyad_tensor *x, int count, int64_t most_rows) {
    const polyad_form form = below(3);
    int modes[POLYAD_MAX_ORDER] = {0};
    bool drops[POLYAD_MAX_ORDER] = {0};
    polyad_tensor *factors = kept_memory(POLYAD_MAX_ORDER * sizeof *factors);
    shuffle(x->order, modes);
    polyad_tensor expected = *x;
    for (int i = 0; i < count; i++) {
        const int64_t extent = x->extent[modes[i]];
        const int64_t rows = below(most_rows + 1);
        drops[modes[i]] = below(5) == 0;
        factors[i] = drops[modes[i]]        ? *strided_input(x->type, SHAPE(extent))
                     : form == POLYAD_PLAIN ? *strided_input(x->type, SHAPE(rows, extent))
                                            : *strided_input(x->type, SHAPE(extent, rows));
        expected = *times_mode(&expected, effective(&factors[i], form, extent), modes[i]);
    }
    for (int n = x->order - 1; n >= 0; n--)
        if (drops[n])
            OK(polyad_select(&expected, n, 0, &expected));
    polyad_tensor *out =
        below(2) ? empty() : strided_output(x->type, expected.order, expected.extent);
    OK(count == 1 ? polyad_mode_product(x, factors, *modes, form, out)
                  : polyad_mode_products(x, count, factors, modes, form, out));
    SAME(out, &expected, 10 * tolerance_of(x->type));
    release_all();
}

static void check_mode_products(void) {
    for (int trial = 0; trial < 250; trial++)
        check_chain(any_tensor(1, 2000), 1, trial % 4 ? 9 : 40);
    for (int trial = 0; trial < 12; trial++)
        check_chain(
            gaussian(POLYAD_F32 + trial % 4, SHAPE(40 + below(20), 30 + below(40), 20 + below(40))),
            1, trial < 8 ? 20 : 70);
    for (int trial = 0; trial < 80; trial++) {
        const polyad_tensor *x = any_tensor(0, 1500);
        check_chain(x, (int)below(x->order + 1), x->order > 6 ? 2 : 5);
    }
}

Test(products, mode_products_equal_plain_loops) {
    under_each_kernel_set(check_mode_products);
}

static void check_outer_and_kronecker(void) {
    for (int trial = 0; trial < 60; trial++) {
        const int order = (int)below(7);
        const polyad_type type = any_type();
        int64_t extent[2][6];
        for (int n = 0; n < 2 * order; n++)
            extent[n % 2][n / 2] = 1 + below(order < 3 ? 12 : order < 5 ? 3 : 2);
        const polyad_tensor *a = strided_input(type, order, extent[0]);
        const polyad_tensor *b = strided_input(type, order, extent[1]);
        polyad_tensor *outer = empty();
        polyad_tensor *first = empty();
        OK(polyad_outer(a, b, outer));
        OK(polyad_kronecker(a, b, first));
        polyad_tensor *kronecker = any_output(first);
        OK(polyad_kronecker(a, b, kronecker));
        CHECK(outer->order == 2 * order &&
              polyad_tensor_size(kronecker) == polyad_tensor_size(a) * polyad_tensor_size(b));
        EACH_INDEX (i, outer) {
            int64_t joined[POLYAD_MAX_ORDER] = {0};
            for (int n = 0; n < order; n++)
                joined[n] = i[n] * b->extent[n] + i[order + n];
            NEAR(get(outer, i), get(a, i) * get(b, i + order), tolerance_of(type));
            NEAR(get(kronecker, joined), get(outer, i), tolerance_of(type));
        }
    }
}

Test(products, outer_and_kronecker_equal_plain_loops) {
    under_each_kernel_set(check_outer_and_kronecker);
}

static void check_factor_products(void) {
    for (int trial = 0; trial < 80; trial++) {
        const polyad_tensor *x = any_tensor(2, trial % 10 ? 1000 : 20000);
        const int mode = (int)below(x->order);
        const int64_t rank = 1 + below(20);
        polyad_tensor *factors = kept_memory(POLYAD_MAX_ORDER * sizeof *factors);
        for (int n = 0; n < x->order; n++)
            factors[n] = *strided_input(x->type, SHAPE(x->extent[n], rank));
        const polyad_tensor *expected = zeros(POLYAD_C128, SHAPE(x->extent[mode], rank));
        const polyad_tensor *columns = zeros(POLYAD_C128, SHAPE(polyad_tensor_size(x), rank));
        int64_t row = 0;
        EACH_INDEX (i, x) {
            for (int64_t r = 0; r < rank; r++) {
                double complex term = 1;
                for (int n = 0; n < x->order; n++)
                    term *= n == mode ? 1 : cell(&factors[n], i[n], r);
                set(expected, i[mode], r, cell(expected, i[mode], r) + get(x, i) * term);
                set(columns, row, r, term * cell(&factors[mode], i[mode], r));
            }
            row++;
        }
        polyad_tensor *khatri_rao = strided_output(x->type, 2, columns->extent);
        polyad_tensor *mttkrp = empty();
        OK(polyad_khatri_rao(x->order, factors, khatri_rao));
        factors[mode] = (polyad_tensor){0};
        OK(polyad_mttkrp(x, factors, mode, mttkrp));
        SAME(khatri_rao, columns, tolerance_of(x->type));
        SAME(mttkrp, expected, 10 * tolerance_of(x->type));
        release_all();
    }
}

Test(products, khatri_rao_and_mttkrp_equal_plain_loops) {
    under_each_kernel_set(check_factor_products);
}

// Only the pages that the strides touch take memory.
Test(products, offsets_reach_past_two_to_the_32) {
    const int64_t stride = (INT64_C(1) << 29) + 16;
    const size_t bytes = (size_t)stride * 20 * sizeof(float);
    float *far = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (far == MAP_FAILED)
        cr_skip_test("40 GB of addresses are not to be had");
    polyad_tensor x =
        polyad_tensor_view(POLYAD_F32, far, SHAPE(20, 9, 30), (int64_t[]){stride, 30, 1});
    const polyad_tensor *values = gaussian(POLYAD_F32, 3, x.extent);
    OK(polyad_copy(values, &x));
    for (int mode = 0; mode < 3; mode++) {
        const polyad_tensor *u = gaussian(POLYAD_F32, SHAPE(x.extent[mode], x.extent[mode]));
        polyad_tensor out =
            polyad_tensor_view(POLYAD_F32, far + 1000, 3, x.extent, (int64_t[]){stride, 1, 9});
        OK(polyad_mode_product(&x, u, mode, POLYAD_PLAIN, &out));
        SAME(&out, times_mode(values, u, mode), 1e-5);
    }
    munmap(far, bytes);
}

Test(products, refuses_mismatches_and_leaves_the_output_untouched) {
    polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(3, 4));
    const polyad_tensor *before = copy_as(POLYAD_F64, x);
    REFUSED(polyad_mode_product(x, identity(3), 0, POLYAD_PLAIN, x), ARGUMENT, "out overlaps x");
    REFUSED(polyad_mode_product(before, identity(3), 1, POLYAD_PLAIN, x), ARGUMENT,
            "mode 1 has extent 4, but its factor is 3 x 3");
    REFUSED(polyad_mode_product(before, identity(3), 2, POLYAD_PLAIN, x), ARGUMENT, "no mode 2");
    REFUSED(polyad_mode_product(before, zeros(POLYAD_F32, SHAPE(3, 3)), 0, POLYAD_PLAIN, x),
            ARGUMENT, "must be float64");
    const polyad_tensor huge =
        polyad_tensor_view(POLYAD_F64, x->data, SHAPE(INT64_C(1) << 40), (int64_t[]){0});
    REFUSED(polyad_kronecker(&huge, &huge, empty()), MEMORY, "limit");
    REFUSED(polyad_outer(&huge, before, empty()), MEMORY, "cannot allocate");
    SAME(x, before, 0);
}
