#include "tests/support/signals.h"

SUITE(statistics);

static void check_means_and_covariances(void) {
    for (int trial = 0; trial < 40; trial++) {
        const bool is_narrow = trial >= 16; // several samples share a vector
        const int64_t samples = 1 + below(trial % 2 ? 20 : is_narrow ? 5000 : 1200);
        const polyad_tensor *x =
            strided_input(any_type(), SHAPE(samples, 1 + below(is_narrow ? 4 : 36)));
        piecewise pieces = {.samples = x, .epoch_length = 100};
        const polyad_source source = trial % 4 ? polyad_source_of(x) : piecewise_source(&pieces);
        polyad_tensor *mean = empty();
        polyad_tensor *covariance = empty();
        OK(polyad_mean(&source, mean));
        OK(polyad_covariance(&source, covariance));
        const polyad_tensor *z = centred(x);
        const polyad_tensor *sums = product(adjoint(z), z);
        EACH_INDEX (index, covariance) {
            NEAR(cell(mean, index[0], 0), cell(x, 0, index[0]) - cell(z, 0, index[0]),
                 tolerance_of(x->type));
            NEAR(get(covariance, index), conj(get(sums, index)) / (double)samples,
                 tolerance_of(x->type));
        }
    }
}

Test(statistics, mean_and_covariance_equal_plain_loops) {
    under_each_kernel_set(check_means_and_covariances);
}

static void check_cumulants(void) {
    static const int64_t MOST_CHANNELS[] = {0, 9, 300, 40, 27, 10, 8, 4, 3};
    for (int trial = 0; trial < 32; trial++) {
        const int order = 1 + trial % 8;
        const int64_t channels = trial < 8 ? MOST_CHANNELS[order] : 1 + below(MOST_CHANNELS[order]);
        const polyad_tensor *x =
            strided_input(POLYAD_F32 + below(2), SHAPE(2 + below(600), channels));
        const polyad_tensor *cumulant = cumulant_of(x, order);
        const polyad_tensor *moment = moment_of(x, order);
        for (int probe = 0; probe < 4000 >> order; probe++) {
            int64_t index[8];
            for (int n = 0; n < order; n++)
                index[n] = below(channels);
            NEAR(get(moment, index), plain_moment(x, order, index),
                 tolerance_of(x->type) * tgamma(order + 1));
            NEAR(get(cumulant, index), plain_cumulant(x, order, index),
                 tolerance_of(x->type) * tgamma(order + 1));
        }
    }
}

Test(statistics, moments_and_cumulants_equal_their_definitions) {
    under_each_kernel_set(check_cumulants);
}

// The mean of a product of channels, where a negative number -1 - c stands for c conjugated.
static double complex complex_moment(const polyad_tensor *z, int order, const int64_t *channels) {
    double complex sum = 0;
    for (int64_t t = 0; t < z->extent[0]; t++) {
        double complex term = 1;
        for (int n = 0; n < order; n++)
            term *= channels[n] < 0 ? conj(cell(z, t, ~channels[n])) : cell(z, t, channels[n]);
        sum += term;
    }
    return sum / (double)z->extent[0];
}

static void check_complex_cumulants(void) {
    for (int64_t n = 1; n <= 6; n++) {
        const polyad_type type = n % 2 ? POLYAD_C64 : POLYAD_C128;
        const polyad_tensor *x = copy_as(
            type, mixed(independent_sources(300, n), gaussian(type, SHAPE(n, n)))); // not circular
        const polyad_source source = polyad_source_of(x);
        polyad_tensor *cumulant = empty();
        OK(polyad_complex_cumulant(&source, cumulant));
        const polyad_tensor *z = centred(x);
        const polyad_tensor *expected = zeros(POLYAD_C128, 2, cumulant->extent);
        const polyad_tensor all = polyad_tensor_view(type, NULL, SHAPE(n, n, n, n), NULL);
        double complex *next = expected->data;
        EACH_INDEX (index, &all) {
            const int64_t i = index[0], k = index[1], j = ~index[2], l = ~index[3];
            if (i <= k && ~j <= ~l)
                *next++ = complex_moment(z, SHAPE(i, j, k, l)) -
                          complex_moment(z, SHAPE(i, j)) * complex_moment(z, SHAPE(k, l)) -
                          complex_moment(z, SHAPE(i, l)) * complex_moment(z, SHAPE(k, j)) -
                          complex_moment(z, SHAPE(i, k)) * complex_moment(z, SHAPE(j, l));
        }
        SAME(cumulant, expected, tolerance_of(type));
    }
}

Test(statistics, the_complex_cumulant_has_its_non_circular_term) {
    under_each_kernel_set(check_complex_cumulants);
}

static void check_lagged_covariances(void) {
    const int64_t lags[] = {0, 1, 7, 90};
    for (int trial = 0; trial < 6; trial++) {
        const polyad_tensor *x = strided_input(any_type(), SHAPE(trial < 2 ? 45000 : 1000, 3));
        const int64_t epoch = trial % 3 ? 130 : 0;
        piecewise pieces = {.samples = x, .epoch_length = epoch};
        polyad_source source = trial % 2 ? piecewise_source(&pieces) : polyad_source_of(x);
        source.epoch_length = trial % 2 ? 0 : epoch;
        polyad_tensor *actual = empty();
        OK(polyad_lagged_covariances(&source, 4, lags, actual));
        const polyad_tensor *z = centred(x);
        EACH_INDEX (i, actual) {
            double complex sum = 0;
            double pairs = 0;
            for (int64_t t = lags[i[0]]; t < x->extent[0]; t++) {
                const bool counts = !epoch || t % epoch >= lags[i[0]];
                sum += counts * cell(z, t, i[1]) * conj(cell(z, t - lags[i[0]], i[2]));
                pairs += counts;
            }
            NEAR(get(actual, i), sum / pairs, tolerance_of(x->type));
        }
        if (epoch)
            REFUSED(polyad_lagged_covariances(&source, 1, &epoch, empty()), DATA, "lag 130");
    }
}

Test(statistics, lagged_covariances_stay_within_epochs) {
    under_each_kernel_set(check_lagged_covariances);
}

Test(statistics, the_worked_example_has_its_published_cumulant) {
    const double r = sqrt(3);
    const polyad_tensor rotation =
        polyad_matrix_const_view(POLYAD_F64, (double[]){0.5, -r / 2, r / 2, 0.5}, 2, 2);
    const polyad_tensor *cumulant = cumulant_of(mixed(worked_example_sources(), &rotation), 4);
    const double published[] = {-39, 9 * r, -21, -5 * r, -31};
    EACH_INDEX (i, cumulant)
        NEAR(get(cumulant, i), published[i[0] + i[1] + i[2] + i[3]] / 32, 1e-12);
}

Test(statistics, scale_offset_and_length_cost_no_accuracy) {
    const polyad_tensor *x = copy_as(POLYAD_F32, independent_sources(300000, 3));
    const polyad_tensor *expected = cumulant_of(copy_as(POLYAD_F64, x), 4);
    SAME(cumulant_of(x, 4), expected, 1e-5);
    const polyad_tensor *shifted = copy_as(POLYAD_F64, x);
    EACH_INDEX (index, x) {
        put(shifted, index, get(x, index) + 1e6);
        put(x, index, get(x, index) * 0x1p30);
    }
    SAME(cumulant_of(shifted, 4), expected, 1e-7);
    NEAR(get(cumulant_of(x, 4), (int64_t[]){1, 1, 1, 1}) * 0x1p-120,
         get(expected, (int64_t[]){1, 1, 1, 1}), 1e-5);
}

Test(statistics, a_reader_of_many_chunks_gives_the_same_sums) {
    const polyad_tensor *x = independent_sources(150000, 8);
    const polyad_source source = piecewise_source(&(piecewise){.samples = x});
    polyad_tensor *covariance = empty();
    OK(polyad_covariance(&source, covariance));
    SAME(covariance, cumulant_of(x, 2), 1e-13);
}

static polyad_status read_unplugged(void *context, int64_t first, const polyad_tensor *block,
                                    int64_t *count, bool *ends_epoch) {
    (void)context, (void)first, (void)block;
    *count = 0;
    *ends_epoch = true;
    return polyad_fail(POLYAD_ERROR_IO, "unplugged");
}

Test(statistics, failures_name_their_cause) {
    const polyad_tensor *x = gaussian(POLYAD_F32, SHAPE(90000, 3));
    set(x, 80000, 0, NAN);
    set(x, 70000, 2, INFINITY);
    polyad_source source = polyad_source_of(x);
    REFUSED(polyad_cumulant(&source, 4, empty_symmetric()), DATA,
            "sample 70000 of channel 2 (counting from 0) is infinite");
    REFUSED(polyad_cumulant(&source, 0, empty_symmetric()), ARGUMENT, "at least 1");
    source = polyad_source_of(zeros(POLYAD_F64, SHAPE(0, 3)));
    REFUSED(polyad_mean(&source, empty()), DATA, "no samples");
    source = polyad_source_of_reader(POLYAD_F64, 3, read_unplugged, NULL);
    REFUSED(polyad_mean(&source, empty()), IO, "unplugged");
}

Test(statistics, the_mean_of_a_constant_is_exact) {
    for (int trial = 0; trial < 16; trial++) {
        const polyad_tensor *x =
            strided_output(POLYAD_F32 + trial % 4, SHAPE(trial < 4 ? 300001 : 3 + below(3000), 4));
        const int64_t last = x->extent[0] - 1;
        polyad_threads_set(1 + (int)below(40));
        const double complex value = 0.1 + (is_complex(x->type) ? imaginary(1.0 / 3) : 0);
        EACH_INDEX (index, x)
            put(x, index, index[1] == 1 ? normal() : value * (double)(1 + index[1]));
        set(x, 1, 3, cell(x, 0, 3) + (double)x->extent[0]); // constant but for one sample
        piecewise pieces = {.samples = x};
        const polyad_source sources[] = {polyad_source_of(x), piecewise_source(&pieces)};
        for (int i = 0; i < 2; i++) {
            polyad_tensor *mean = empty();
            OK(polyad_mean(&sources[i], mean));
            CHECK(cell(mean, 0, 0) == cell(x, last, 0) && cell(mean, 2, 0) == cell(x, last, 2));
            NEAR(cell(mean, 3, 0), cell(x, 0, 3) + 1, fmax(tolerance_of(x->type), 1e-10));
        }
    }
}

Test(statistics, the_mean_names_a_bad_sample_and_outlasts_the_range_of_float32) {
    const polyad_tensor *x = zeros(POLYAD_F32, SHAPE(600000, 2));
    for (int64_t t = 0; t < x->extent[0]; t += 2)
        set(x, t, 0, 0x1p126);
    piecewise pieces = {.samples = x};
    const polyad_source sources[] = {polyad_source_of(x), piecewise_source(&pieces)};
    for (int i = 0; i < 2; i++) {
        polyad_tensor *mean = empty();
        set(x, 590000, 1, 0);
        OK(polyad_mean(&sources[i], mean));
        CHECK(item(mean, 0) == 0x1p125);
        set(x, 590000, 1, NAN);
        REFUSED(polyad_mean(&sources[i], mean), DATA, "sample 590000 of channel 1");
    }
}
