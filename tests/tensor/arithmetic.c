#include "tests/support/support.h"

SUITE(arithmetic);

static polyad_scalar any_scalar(polyad_type type) {
    const double re = normal();
    return (polyad_scalar){re, is_complex(type) ? normal() : 0};
}

static double complex value_of(polyad_scalar scalar) {
    return scalar.re + imaginary(scalar.im);
}

static void check_elementwise(void) {
    for (int trial = 0; trial < 160; trial++) {
        const polyad_tensor *x = any_tensor(0, trial % 20 ? 3000 : 150000);
        const polyad_tensor *y = strided_input(x->type, x->order, x->extent);
        const polyad_scalar alpha = any_scalar(x->type);
        const polyad_scalar beta = any_scalar(x->type);
        polyad_tensor *out = any_output(x);
        const polyad_tensor *first = x;
        if (trial % 3 == 0) { // in place
            OK(polyad_copy(x, out));
            first = out;
        }
        const int operation = (int)below(4);
        OK(operation == 0   ? polyad_scale(alpha, first, out)
           : operation == 1 ? polyad_add(alpha, first, beta, y, out)
           : operation == 2 ? polyad_hadamard(y, first, out)
                            : polyad_conjugate(first, out));
        EACH_INDEX (i, x) {
            const double complex scaled = value_of(alpha) * get(x, i);
            const double complex expected[] = {scaled, scaled + value_of(beta) * get(y, i),
                                               get(x, i) * get(y, i), conj(get(x, i))};
            NEAR(get(out, i), expected[operation], tolerance_of(x->type));
        }
        release_all();
    }
}

Test(arithmetic, elementwise_operations_equal_plain_loops) {
    under_each_kernel_set(check_elementwise);
}

static void check_reductions(void) {
    for (int trial = 0; trial < 160; trial++) {
        const polyad_tensor *x = any_tensor(0, trial % 20 ? 3000 : 400000);
        const polyad_tensor *y = strided_input(x->type, x->order, x->extent);
        int modes[POLYAD_MAX_ORDER] = {0};
        shuffle(x->order, modes);
        const int count = (int)below(x->order + 1);
        polyad_tensor *spread =
            zeros(POLYAD_C128, x->order, x->extent); // repeats along summed modes
        polyad_tensor expected = *spread;
        for (int n = x->order - 1; n >= 0; n--) {
            for (int i = 0; i < count; i++) {
                if (modes[i] != n)
                    continue;
                spread->stride[n] = 0;
                expected.extent[n] = 1;
                OK(polyad_select(&expected, n, 0, &expected));
            }
        }
        double complex dot = 0;
        EACH_INDEX (i, x) {
            put(spread, i, get(spread, i) + get(x, i));
            dot += get(x, i) * conj(get(y, i));
        }
        polyad_scalar value;
        double norm = 0;
        OK(polyad_dot(x, y, &value));
        OK(polyad_norm(x, &norm));
        NEAR(value_of(value), dot, 1e-11 * norm * norm_of(y));
        NEAR(norm, norm_of(x), 1e-11 * norm);
        if (polyad_tensor_size(x) > 0) {
            polyad_tensor *sums = empty();
            OK(polyad_sum(x, count, modes, sums));
            SAME(sums, &expected, 100 * tolerance_of(x->type));
        }
        release_all();
    }
}

Test(arithmetic, reductions_equal_plain_loops) {
    under_each_kernel_set(check_reductions);
}

Test(arithmetic, an_empty_sum_is_zero) {
    polyad_tensor *sums = gaussian(POLYAD_F32, SHAPE(3));
    OK(polyad_sum(zeros(POLYAD_F32, SHAPE(3, 0)), 1, (int[]){1}, sums));
    NEAR(norm_of(sums), 0, 0);
}

Test(arithmetic, the_norm_neither_overflows_nor_underflows) {
    const double sizes[] = {1e-310, 1e-200, 1e-30, 1e30, 1e200, 1e307};
    for (int i = 0; i < 6; i++) {
        polyad_tensor *x = zeros(i / 2 == 1 ? POLYAD_C64 : POLYAD_C128, SHAPE(2, 2));
        double norm = 0;
        OK(polyad_fill((polyad_scalar){3 * sizes[i], -4 * sizes[i]}, x));
        OK(polyad_norm(x, &norm));
        NEAR(norm / sizes[i], 10, 1e-6);
    }
}

// Zero strides reach the count without the memory.
Test(arithmetic, counts_past_two_to_the_31) {
    polyad_tensor *row = zeros(POLYAD_F32, SHAPE(1 << 14));
    OK(polyad_fill((polyad_scalar){1}, row));
    const polyad_tensor x =
        polyad_tensor_view(POLYAD_F32, row->data, SHAPE((1 << 17) + 1, 1 << 14), (int64_t[]){0, 1});
    double norm = 0;
    OK(polyad_norm(&x, &norm));
    NEAR(norm * norm, 0x1p31 + 0x1p14, 1e-3);
}

Test(arithmetic, refuses_mismatches_and_partial_overlap) {
    polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(6));
    const polyad_tensor *before = copy_as(POLYAD_F64, x);
    polyad_tensor reversed;
    OK(polyad_slice(x, 0, 5, 6, -1, &reversed));
    REFUSED(polyad_hadamard(x, &reversed, x), ARGUMENT, "out overlaps y");
    REFUSED(polyad_hadamard(x, zeros(POLYAD_F64, SHAPE(5)), x), ARGUMENT, "y must be 6, but is 5");
    REFUSED(polyad_scale((polyad_scalar){1, 1}, x, x), ARGUMENT, "imaginary");
    REFUSED(polyad_sum(x, 1, (int[]){1}, empty()), ARGUMENT, "no mode 1");
    SAME(x, before, 0);
}
