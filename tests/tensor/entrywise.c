// Differences, quotients, moduli, a caller's functions and closeness.
#include "tests/support/support.h"

#include <float.h>

SUITE(entrywise);

static double complex number(double re, double im) {
    double complex value = 0;
    memcpy(&value, (double[]){re, im}, sizeof value);
    return value;
}

static bool is_single(polyad_type type) {
    return type == POLYAD_F32 || type == POLYAD_C64;
}

static polyad_scalar shift(void *context, polyad_scalar entry) {
    return (polyad_scalar){entry.re + *(double *)context, -entry.im};
}

static polyad_status negate(void *context, int64_t count, const void *x, void *out) {
    const polyad_type type = *(polyad_type *)context;
    const polyad_tensor given = polyad_tensor_const_view(type, x, 1, &count, NULL);
    polyad_tensor results = polyad_tensor_view(type, out, 1, &count, NULL);
    return polyad_scale((polyad_scalar){-1}, &given, &results);
}

static void check_operations(void) {
    for (int trial = 0; trial < 200; trial++) {
        const polyad_tensor *x = any_tensor(0, trial % 21 ? 3000 : 150000);
        const polyad_tensor *y = strided_input(x->type, x->order, x->extent);
        polyad_type type = x->type;
        const int operation = trial % 5;
        polyad_tensor *out = any_output(x);
        const polyad_tensor *first = x;
        if (operation == 2 && is_complex(type)) {
            out = strided_output(is_single(type) ? POLYAD_F32 : POLYAD_F64, x->order, x->extent);
        } else if (trial % 3 == 0) { // in place
            OK(polyad_copy(x, out));
            first = out;
        }
        OK(operation == 0   ? polyad_subtract(first, y, out)
           : operation == 1 ? polyad_divide(first, y, out)
           : operation == 2 ? polyad_absolute(first, out)
           : operation == 3 ? polyad_apply(shift, &(double){3}, first, out)
                            : polyad_apply_blocks(negate, &type, first, out));
        EACH_INDEX (i, x) {
            const double complex a = get(x, i);
            const double complex expected[] = {a - get(y, i), a / get(y, i), cabs(a), conj(a) + 3,
                                               -a};
            NEAR(get(out, i), expected[operation],
                 4 * (is_single(type) ? FLT_EPSILON : DBL_EPSILON) * cabs(expected[operation]));
        }
        release_all();
    }
}

Test(entrywise, operations_equal_plain_loops) {
    under_each_kernel_set(check_operations);
}

static polyad_tensor *filled(polyad_type type, double re, double im) {
    polyad_tensor *x = zeros(type, SHAPE(19));
    OK(polyad_fill((polyad_scalar){re, im}, x));
    return x;
}

static bool is_same(double x, double y) {
    return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

static void check_all_are(const polyad_tensor *x, double re, double im) {
    EACH_INDEX (i, x)
        CHECK(is_same(creal(get(x, i)), re) && is_same(cimag(get(x, i)), im));
}

static void check_complex_range(void) {
    // x, y and NumPy's x / y.
    static const double QUOTIENTS[][6] = {{1, -1, 0, 0, INFINITY, -INFINITY},
                                          {1, 0, -0.0, 0, INFINITY, NAN},
                                          {0, 0, 0, 0, NAN, NAN},
                                          {1, 1, INFINITY, 0, 0, 0},
                                          {1, 1, NAN, 0, NAN, NAN},
                                          {0, 0, 0, -2, -0.0, 0},
                                          {INFINITY, 0, 1, 1, INFINITY, -INFINITY}};
    for (polyad_type type = POLYAD_C64; type <= POLYAD_C128; type++) {
        polyad_tensor *out = empty();
        polyad_tensor *moduli = empty();
        const int lowest = is_single(type) ? -149 : -1074;
        const int highest = is_single(type) ? 125 : 1021;
        for (int power = lowest; power <= highest; power++) {
            const double unit = ldexp(1, power);
            OK(polyad_absolute(filled(type, -3 * unit, 4 * unit), moduli));
            check_all_are(moduli, 5 * unit, 0);
            OK(polyad_divide(filled(type, 7 * unit, 7 * unit), filled(type, 7 * unit, -7 * unit),
                             out));
            EACH_INDEX (i, out)
                NEAR(get(out, i), number(0, 1), is_single(type) ? FLT_EPSILON : DBL_EPSILON);
        }
        for (size_t i = 0; i < sizeof QUOTIENTS / sizeof *QUOTIENTS; i++) {
            const double *q = QUOTIENTS[i];
            OK(polyad_divide(filled(type, q[0], q[1]), filled(type, q[2], q[3]), out));
            check_all_are(out, q[4], q[5]);
        }
        OK(polyad_absolute(filled(type, NAN, -INFINITY), moduli));
        check_all_are(moduli, INFINITY, 0);
        OK(polyad_absolute(filled(type, NAN, 1), moduli));
        check_all_are(moduli, NAN, 0);
        OK(polyad_absolute(filled(moduli->type, -0.0, 0), moduli));
        check_all_are(moduli, 0, 0);
        OK(polyad_subtract(filled(type, INFINITY, -0.0), filled(type, 1, 0), out));
        check_all_are(out, INFINITY, -0.0);
        release_all();
    }
}

Test(entrywise, complex_quotients_and_moduli_hold_over_the_whole_range) {
    under_each_kernel_set(check_complex_range);
}

static void check_infinite_sums(void) {
    for (int trial = 0; trial < 12; trial++) {
        const int64_t side = trial < 6 ? 9 : 300;
        polyad_tensor *x = strided_output(trial % 2 ? POLYAD_C64 : POLYAD_C128, SHAPE(side, side));
        polyad_tensor *out = empty();
        OK(polyad_fill((polyad_scalar){INFINITY, 2}, x));
        OK(polyad_average(x, trial % 3 ? 1 : 2, (int[]){trial % 3 == 1, trial % 3 != 1}, out));
        check_all_are(out, INFINITY, 2);
    }
}

Test(entrywise, an_infinite_part_stays_out_of_the_other_in_a_sum) {
    under_each_kernel_set(check_infinite_sums);
}

static polyad_scalar turn(void *context, polyad_scalar entry) {
    (void)context;
    return (polyad_scalar){-entry.im, entry.re};
}

static polyad_status refuse(void *context, int64_t count, const void *x, void *out) {
    (void)context, (void)count, (void)x, (void)out;
    return polyad_fail(POLYAD_ERROR_DATA, "not these");
}

Test(entrywise, a_failing_function_fails_the_call) {
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(300, 300));
    polyad_tensor *out = empty();
    REFUSED(polyad_apply(turn, NULL, x, out), ARGUMENT, "imaginary part");
    REFUSED(polyad_apply_blocks(refuse, NULL, x, out), DATA, "not these");
    REFUSED(polyad_apply(NULL, NULL, x, out), ARGUMENT, "function is NULL");
    CHECK(out->type == POLYAD_NO_TYPE);
}

static bool close_to(const polyad_tensor *x, const polyad_tensor *y, double relative,
                     double absolute, bool nans_match) {
    bool are_close = false;
    OK(polyad_all_close(x, y, relative, absolute, nans_match, &are_close));
    return are_close;
}

static void check_closeness(void) {
    for (int trial = 0; trial < 120; trial++) {
        const polyad_tensor *y = any_tensor(0, trial % 20 ? 500 : 150000);
        polyad_tensor *x = strided_output(y->type, y->order, y->extent);
        OK(polyad_copy(y, x));
        CHECK(close_to(x, y, 0, 0, false));
        if (polyad_tensor_size(x) == 0)
            continue;
        int64_t i[POLYAD_MAX_ORDER] = {0};
        for (int n = 0; n < x->order; n++)
            i[n] = below(x->extent[n]);
        const double complex step =
            (0.1 + 0.2 * cabs(get(y, i))) * (is_complex(y->type) ? number(0.6, -0.8) : -1);
        put(x, i, get(y, i) + 0.99 * step);
        CHECK(close_to(x, y, 0.2, 0.1, false));
        put(x, i, get(y, i) + 1.01 * step);
        CHECK(!close_to(x, y, 0.2, 0.1, true));
        release_all();
    }
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        const polyad_tensor *one = filled(type, 1, 0);
        const polyad_tensor *infinite = filled(type, INFINITY, 0);
        const polyad_tensor *unknown = filled(type, NAN, 0);
        CHECK(close_to(infinite, infinite, 0, 0, false));
        CHECK(!close_to(one, infinite, 1, 1, true) && !close_to(infinite, one, 1, 1, true));
        CHECK(!close_to(filled(type, -INFINITY, 0), infinite, 1, 1, true));
        CHECK(close_to(unknown, unknown, 0, 0, true) && !close_to(unknown, unknown, 1, 1, false));
        CHECK(!close_to(unknown, one, 1, 1, true) && !close_to(one, unknown, 1, 1, true));
        REFUSED(polyad_all_close(one, one, NAN, 0, false, &(bool){0}), ARGUMENT, "tolerances");
    }
}

Test(entrywise, one_entry_past_the_tolerance_ends_closeness) {
    under_each_kernel_set(check_closeness);
}
