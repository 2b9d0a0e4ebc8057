// Statistics of samples near the ends of their type's range. Powers of two rescale exactly.
#include "tests/support/signals.h"

#include <float.h>

SUITE(scales);

static polyad_tensor *times_power(polyad_type type, const polyad_tensor *x, int exponent) {
    polyad_tensor *y = copy_as(type, x);
    EACH_INDEX (i, y)
        put(y, i, ldexp(creal(get(y, i)), exponent) + imaginary(ldexp(cimag(get(y, i)), exponent)));
    return y;
}

typedef enum {
    MOMENT,
    CUMULANT,
    ACCUMULATED_MOMENT,
    ACCUMULATED_CUMULANT,
    COVARIANCE,
    LAGGED,
    COMPLEX_CUMULANT,
    SPECTRUM,
    STATISTICS
} statistic;

static polyad_status accumulate(const polyad_tensor *x, int order, bool is_moment,
                                polyad_symmetric *out) {
    polyad_accumulator *sums = NULL;
    OK(polyad_accumulator_new(x->type, x->extent[1], order, &sums));
    for (int64_t part = 0; part < 3; part++) {
        polyad_accumulator *more = NULL;
        polyad_tensor block = {0};
        OK(polyad_accumulator_new(x->type, x->extent[1], order, &more));
        OK(polyad_slice(x, 0, part * (x->extent[0] / 3), x->extent[0] / 3, 1, &block));
        OK(polyad_accumulator_add(more, &block));
        OK(polyad_accumulator_merge(sums, more));
        polyad_accumulator_free(more);
    }
    const polyad_status status =
        (is_moment ? polyad_accumulator_moment : polyad_accumulator_cumulant)(sums, order, out);
    polyad_accumulator_free(sums);
    return status;
}

static polyad_status take(statistic kind, const polyad_tensor *x, int order, polyad_tensor **out) {
    const polyad_source source = polyad_source_of(x);
    polyad_symmetric *packed = empty_symmetric();
    *out = kind < COVARIANCE ? &packed->entries : empty();
    switch (kind) {
    case MOMENT:
        return polyad_moment(&source, order, packed);
    case CUMULANT:
        return polyad_cumulant(&source, order, packed);
    case COVARIANCE:
        return polyad_covariance(&source, *out);
    case LAGGED:
        return polyad_lagged_covariances(&source, 2, (int64_t[]){0, 3}, *out);
    case COMPLEX_CUMULANT:
        return polyad_complex_cumulant(&source, *out);
    case SPECTRUM:
        return polyad_power_spectrum(x, 16, *out);
    default:
        return accumulate(x, order, kind == ACCUMULATED_MOMENT, packed);
    }
}

Test(scales, a_result_is_right_if_its_type_holds_it_and_is_refused_if_not) {
    for (int trial = 0; trial < 400; trial++) {
        const statistic kind = (statistic)(trial % STATISTICS);
        const bool is_single = kind != SPECTRUM && below(2);
        const bool has_parts = kind == COMPLEX_CUMULANT || (kind == COVARIANCE && below(2));
        const polyad_type wide = has_parts ? POLYAD_C128 : POLYAD_F64;
        const polyad_type type = !is_single ? wide : has_parts ? POLYAD_C64 : POLYAD_F32;
        const int order = kind < COVARIANCE ? 2 + (int)below(7) : kind == COMPLEX_CUMULANT ? 4 : 2;
        const polyad_tensor *x =
            copy_as(type, has_parts ? gaussian(wide, SHAPE(600, 2)) : independent_sources(600, 3));
        polyad_tensor *plain = NULL;
        polyad_tensor *actual = NULL;
        OK(take(kind, x, order, &plain));
        double largest = 0;
        EACH_INDEX (i, plain)
            largest = fmax(largest, cabs(get(plain, i)));
        const int top = is_single ? FLT_MAX_EXP : DBL_MAX_EXP;
        const int highest = (top - 1 - ilogb(largest)) / order;
        const int lowest = -((top - 4) / order);
        for (int end = 0; end < 2; end++) {
            const int exponent = end ? highest : lowest;
            OK(take(kind, times_power(type, x, exponent), order, &actual));
            SAME(times_power(wide, actual, -exponent * order), copy_as(wide, plain),
                 is_single ? 1e-5 : 1e-13);
        }
        REFUSED(take(kind, times_power(type, x, highest + 2), order, &actual), DATA, "too large");
        REFUSED(take(kind, times_power(type, x, lowest - 60 / order), order, &actual), DATA,
                is_single ? "convert the samples to" : "rescale the samples");
    }
}

Test(scales, a_true_zero_is_no_error) {
    const polyad_tensor *x = gaussian(POLYAD_F32, SHAPE(600, 3));
    for (int64_t t = 0; t < 600; t++) // symmetric about 0, beside a constant channel
        for (int64_t c = 0; c < 3; c++)
            set(x, t, c, c == 2 ? 0 : t < 300 ? at(x, t, c) : -at(x, t - 300, c));
    polyad_tensor *actual = NULL;
    for (statistic kind = MOMENT; kind < COVARIANCE; kind++) {
        for (int exponent = -70; exponent <= 70; exponent += 140) {
            OK(take(kind, times_power(POLYAD_F32, x, exponent), 3, &actual));
            CHECK(norm_of(actual) == 0);
        }
    }
}

Test(scales, channels_that_are_never_large_together_keep_their_joint_moments) {
    const polyad_tensor *x = gaussian(POLYAD_F32, SHAPE(600, 2));
    EACH_INDEX (i, x)
        put(x, i, get(x, i) * (i[0] / 300 == i[1] ? 1e8 : 1e-17));
    polyad_tensor *actual = NULL;
    OK(take(MOMENT, x, 4, &actual));
    NEAR(item(actual, 2) / plain_moment(x, SHAPE(0, 0, 1, 1)), 1, 1e-5);
}

Test(scales, an_accumulator_follows_a_scale_that_changes) {
    for (int exponent = -250; exponent <= 250; exponent += 500) {
        const polyad_tensor *x = independent_sources(600, 2);
        EACH_INDEX (i, x) // zeros come first
            put(x, i, get(x, i) * (i[0] < 200 ? 0 : (i[0] < 400) == i[1] ? 1 : 0x1p-300));
        polyad_tensor *expected = NULL;
        polyad_tensor *actual = NULL;
        OK(take(CUMULANT, x, 4, &expected));
        OK(take(ACCUMULATED_CUMULANT, times_power(POLYAD_F64, x, exponent), 4, &actual));
        SAME(times_power(POLYAD_F64, actual, -4 * exponent), expected, 1e-12);
    }
}
