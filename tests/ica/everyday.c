// References taken in float32, types of sensors, correlated noise and wide samples.
#include "tests/support/signals.h"

SUITE(everyday);

static polyad_tensor *sources_of(const polyad_ica *model, const polyad_tensor *x) {
    polyad_tensor *y = empty();
    OK(polyad_ica_transform(model, x, y));
    return y;
}

// Makes each column an AR(1) process of the same variance.
static polyad_tensor *smoothed(polyad_tensor *x, double r) {
    for (int64_t t = 1; t < x->extent[0]; t++)
        for (int64_t c = 0; c < x->extent[1]; c++)
            set(x, t, c, r * at(x, t - 1, c) + sqrt(1 - r * r) * at(x, t, c));
    return x;
}

static polyad_tensor *plus(polyad_tensor *x, double weight, const polyad_tensor *y) {
    OK(polyad_add((polyad_scalar){1}, x, (polyad_scalar){weight}, y, x));
    return x;
}

// The first `count` channels less their mean, all in float32.
static polyad_tensor *referenced(const polyad_tensor *x, int count, float offset, bool repairs) {
    polyad_tensor *y = copy_as(POLYAD_F32, x);
    for (int64_t t = 0; t < x->extent[0]; t++) {
        float *row = (float *)y->data + t * x->extent[1];
        float sum = 0;
        for (int c = 0; c < count; c++)
            row[c] += offset;
        row[0] = repairs ? 0.3F * row[1] + 0.7F * row[2] : row[0];
        for (int c = 0; c < count; c++)
            sum += row[c];
        for (int c = 0; c < count; c++)
            row[c] -= sum / (float)count;
    }
    return y;
}

Test(everyday, a_reference_in_float32_leaves_no_ghost_and_the_model_serves_any_other) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = 6 + trial / 4 * 2;
        const polyad_tensor *x = mixed(independent_sources(2000, n), mixing_of_condition(n, n, 5));
        const polyad_tensor *y = referenced(x, n, trial % 2 ? 60 : 0, trial / 2 % 2);
        const polyad_ica *model = fitted(y, (polyad_ica_options){.method = POLYAD_ICA_JADE});
        CHECK(model->report.rank == n - 1 - trial / 2 % 2);
        polyad_tensor *other = copy_as(POLYAD_F64, y);
        EACH_INDEX (i, other)
            put(other, i, get(y, i) - at(y, i[0], 3));
        SAME(copy_as(POLYAD_F32, sources_of(model, other)), sources_of(model, y), 1e-6);
    }
}

Test(everyday, a_reference_of_some_channels_shows_by_being_white) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_tensor *x =
            mixed(smoothed(independent_sources(2000, 8), 0.9), mixing_of_condition(8, 8, 5));
        const polyad_ica *model =
            fitted(referenced(x, 6, 60, false), (polyad_ica_options){.method = POLYAD_ICA_JADE});
        CHECK(model->report.rank == 7 && item(&model->report.spectrum, 7) > 8);
    }
}

Test(everyday, a_float32_mixture_of_condition_1e4_keeps_its_rank) {
    for (int trial = 0; trial < 40; trial++) {
        const int n = 2 + trial % 10;
        const polyad_tensor *s = smoothed(independent_sources(1000, n), trial < 20 ? 0 : 0.9);
        for (int t = 0; t < 1000; t++)
            set(s, t, n - 1, 1e-4 * normal());
        const polyad_tensor *x = copy_as(POLYAD_F32, mixed(s, orthonormal(POLYAD_F64, n, n)));
        CHECK(fitted(x, (polyad_ica_options){.method = POLYAD_ICA_JADE})->report.rank == n);
    }
}

Test(everyday, a_source_on_the_smaller_type_of_sensor_is_kept) {
    const char *units[30];
    for (int c = 0; c < 30; c++)
        units[c] = c < 20 ? "fT/cm" : "fT";
    for (int trial = 0; trial < 12; trial++) {
        const double ratio = (double[]){50, 1000, 6}[trial % 3];
        const polyad_tensor *s = independent_sources(3000, 8);
        const polyad_tensor *mixing = gaussian(POLYAD_F64, SHAPE(30, 8));
        for (int c = 0; c < 20; c++)
            set(mixing, c, 0, 0);
        const polyad_tensor *x = noisy(mixed(s, mixing), 0.05);
        EACH_INDEX (i, x)
            put(x, i, get(x, i) / (i[1] < 20 ? 1 : ratio));
        const polyad_ica *model =
            fitted(x, (polyad_ica_options){.components = trial % 2 ? 8 : 0,
                                           .count_by_mdl = trial % 2 == 0,
                                           .units = ratio < 8 ? units : NULL});
        CHECK(model->unmixing.extent[0] == 8);
        CHECK(crosstalk(product(adjoint(s), sources_of(model, x))) < 0.15);
        NOTED(&model->report.notes, STANDARDIZED, "2 types");
    }
}

Test(everyday, sensors_far_from_the_sources_are_no_type_of_their_own) {
    const polyad_tensor *mixing = gaussian(POLYAD_F64, SHAPE(16, 3));
    EACH_INDEX (i, mixing)
        put(mixing, i, i[0] < 8 ? get(mixing, i) : 0);
    const polyad_tensor *x = noisy(mixed(independent_sources(2000, 3), mixing), 0.02);
    CHECK(!fitted(x, (polyad_ica_options){.components = 3})->report.standardized);
}

Test(everyday, mdl_counts_the_sources_in_correlated_noise) {
    const double over[][2] = {{0.3, 0}, {0.95, 0}, {0, 0.3}, {0, 0.7}, {0.8, 0.5}};
    for (int trial = 0; trial < 15; trial++) {
        const double *r = over[trial % 5];
        const polyad_tensor *noise =
            smoothed(adjoint(smoothed(gaussian(POLYAD_F64, SHAPE(48, 3000)), r[1])), r[0]);
        const polyad_tensor *x = plus(
            mixed(independent_sources(3000, 10), gaussian(POLYAD_F64, SHAPE(48, 10))), 0.5, noise);
        const polyad_ica *model =
            fitted(x, (polyad_ica_options){.method = POLYAD_ICA_JADE, .count_by_mdl = true});
        CHECK(model->unmixing.extent[0] == 10);
        if (r[1] > 0.5)
            NOTED(&model->report.notes, ESTIMATED_RANK, "not white");
    }
    const polyad_tensor *slope = mixed(independent_sources(3000, 8), mixing_of_condition(8, 8, 3));
    NOTED(&fitted(slope, (polyad_ica_options){.count_by_mdl = true})->report.notes, DOUBTFUL_RANK,
          "unsafe");
}

Test(everyday, wide_samples_give_their_sources_by_default) {
    for (int trial = 0; trial < 4; trial++) {
        const polyad_tensor *s = independent_sources(200, 3);
        const polyad_tensor *wide = mixed(s, gaussian(POLYAD_F64, SHAPE(trial ? 1000 : 8193, 3)));
        const polyad_tensor *x = copy_as(trial % 2 ? POLYAD_F64 : POLYAD_F32,
                                         noisy((polyad_tensor *)wide, trial < 2 ? 0 : 1));
        piecewise pieces = {.samples = x};
        const polyad_source source = piecewise_source(&pieces);
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit_source(&source, NULL, model));
        CHECK(model->unmixing.extent[0] == 3 && model->report.rank == (trial < 2 ? 3 : 199));
        CHECK(crosstalk(product(adjoint(s), copy_as(POLYAD_F64, sources_of(model, x)))) < 0.35);
        if (trial >= 2)
            NOTED(&model->report.notes, ESTIMATED_RANK, "only 200 samples");
    }
    REFUSED(polyad_ica_fit(gaussian(POLYAD_F64, SHAPE(50, 400)), NULL, empty_model()), DATA,
            "50 samples are too few");
}

// Samples that are repeated have the same moments, and are no longer wide.
Test(everyday, wide_samples_are_fitted_as_tall_ones_are) {
    for (int trial = 0; trial < 4; trial++) {
        const polyad_type type = trial % 2 ? POLYAD_C128 : POLYAD_F64;
        const polyad_tensor *s =
            trial % 2 ? modulated_sources(60, 3, (int[]){2, 4, 16}) : independent_sources(60, 3);
        const polyad_tensor *mixing = gaussian(type, SHAPE(300, 3));
        EACH_INDEX (i, mixing)
            put(mixing, i, get(mixing, i) * pow(trial < 2 ? 0.5 : 3e-3, (double)i[1]) + !i[1] * 4);
        const polyad_tensor *x = noisy(mixed(s, mixing), trial < 2 ? 0.05 : 0);
        const polyad_tensor *tall = zeros(type, SHAPE(360, 300));
        EACH_INDEX (i, tall)
            put(tall, i, cell(x, i[0] % 60, i[1]));
        const polyad_ica_options options = {.method = POLYAD_ICA_JADE, .components = 3};
        SAME(sources_of(fitted(x, options), x), sources_of(fitted(tall, options), x), 1e-6);
    }
}
