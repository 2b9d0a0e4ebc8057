// Rank detection, and the inputs that defeat it in other tools.
#include "tests/support/signals.h"

SUITE(whitening);

enum {
    SAMPLES = 4000,
    CHANNELS = 6
};

static int64_t rank_of(const polyad_tensor *x) {
    const polyad_ica *model = fit_under_test(x, (polyad_ica_options){0});
    CHECK(model->unmixing.extent[0] == model->report.rank);
    return model->report.rank;
}

static polyad_tensor *recording(void) {
    return mixed(independent_sources(SAMPLES, CHANNELS),
                 mixing_of_condition(CHANNELS, CHANNELS, 20));
}

static polyad_tensor *average_referenced(const polyad_tensor *x) {
    const polyad_tensor *reference = identity(CHANNELS);
    EACH_INDEX (index, reference)
        put(reference, index, get(reference, index) - 1.0 / CHANNELS);
    return mixed(x, reference);
}

static polyad_tensor *rescaled(const polyad_tensor *x, double even, double odd, double offset) {
    polyad_tensor *y = copy_as(POLYAD_F64, x);
    EACH_INDEX (index, y)
        put(y, index, get(y, index) * (index[1] % 2 ? odd : even) + offset);
    return y;
}

// How far the sources of two recordings differ, order and sign aside.
static double source_difference(const polyad_tensor *x, const polyad_tensor *y,
                                int64_t components) {
    polyad_tensor *sources[] = {empty(), empty()};
    OK(polyad_ica_transform(fit_under_test(x, (polyad_ica_options){.components = components}), x,
                            sources[0]));
    OK(polyad_ica_transform(fit_under_test(y, (polyad_ica_options){.components = components}), y,
                            sources[1]));
    CHECK(sources[0]->extent[1] == sources[1]->extent[1]);
    return crosstalk(product(adjoint(sources[0]), sources[1]));
}

static void check_dependent_channels(void) {
    const polyad_tensor *copied = recording();
    const polyad_tensor *interpolated = recording();
    for (int t = 0; t < SAMPLES; t++) {
        set(copied, t, 4, at(copied, t, 1));
        set(interpolated, t, 0, 0.3 * at(interpolated, t, 1) + 0.7 * at(interpolated, t, 2));
    }
    const polyad_tensor *cases[] = {average_referenced(recording()), copied, interpolated};
    for (int i = 0; i < 3; i++) {
        const polyad_tensor *single = copy_as(POLYAD_F32, cases[i]);
        CHECK(rank_of(cases[i]) == CHANNELS - 1 && rank_of(single) == CHANNELS - 1);
        CHECK(rank_of(rescaled(single, 1e-6, 3.7, 0)) == CHANNELS - 1);
        CHECK(rank_of(copy_as(POLYAD_F64, copy_as(POLYAD_F32, rescaled(cases[i], 1, 1, 300)))) ==
              CHANNELS - 1);
    }
    const polyad_tensor *spectrum =
        &fit_under_test(cases[0], (polyad_ica_options){0})->report.spectrum;
    CHECK(item(spectrum, CHANNELS - 2) > 1e4 && item(spectrum, CHANNELS - 1) < 1e-6);
}

Test(whitening, dependent_channels_add_no_component_even_after_float32) {
    under_each_method(check_dependent_channels);
}

static void check_rounding_steps(void) {
    const polyad_tensor *x = average_referenced(recording());
    EACH_INDEX (index, x)
        put(x, index, round(creal(get(x, index)) * 1000) / 1000);
    double steps[CHANNELS] = {1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3};
    CHECK(rank_of(x) == CHANNELS);
    CHECK(fit_under_test(x, (polyad_ica_options){.rounding_steps = steps})->report.rank ==
          CHANNELS - 1);
    for (int t = 0; t < SAMPLES; t++) { // a rare trigger, written to one decimal
        set(x, t, 1, at(x, t, 1) + at(x, t, 0));
        set(x, t, 0, t % 1000 == 0);
    }
    steps[0] = 0.1;
    CHECK(fit_under_test(x, (polyad_ica_options){.rounding_steps = steps})->report.rank ==
          CHANNELS - 1);
    for (int c = 0; c < CHANNELS; c++)
        steps[c] = 0.5;
    CHECK(fit_under_test(recording(), (polyad_ica_options){.rounding_steps = steps})->report.rank ==
          CHANNELS);
}

Test(whitening, a_rounding_step_counts_unless_it_would_cost_signal) {
    under_each_method(check_rounding_steps);
}

static void check_units_and_offsets(void) {
    const polyad_tensor *cases[] = {recording(), average_referenced(recording())};
    const double changes[][3] = {
        {1e-13, 1e-13, 0}, {1e6, 1e6, 0}, {1e-13, 1e-5, 0}, {1, 1, 1e6}, {1e200, 1e-200, 0}};
    for (int i = 0; i < 10; i++) {
        const double *change = changes[i / 2];
        NEAR(source_difference(cases[i % 2],
                               rescaled(cases[i % 2], change[0], change[1], change[2]), 0),
             0, 1e-5);
    }
}

Test(whitening, units_and_offsets_change_neither_rank_nor_sources) {
    under_each_method(check_units_and_offsets);
}

static void check_ill_conditioning(void) {
    const polyad_tensor *sources = independent_sources(SAMPLES, CHANNELS);
    const polyad_tensor *x = mixed(sources, mixing_of_condition(CHANNELS, CHANNELS, 1e9));
    CHECK(rank_of(x) < CHANNELS);
    NEAR(
        source_difference(x, mixed(sources, orthonormal(POLYAD_F64, CHANNELS, CHANNELS)), CHANNELS),
        0, 1e-5);
}

Test(whitening, all_components_of_condition_1e9_separate_as_orthogonal_ones_do) {
    under_each_method(check_ill_conditioning);
}

static void check_spikes(void) {
    for (int trial = 0; trial < 4; trial++) {
        const polyad_tensor *x =
            mixed(independent_sources(SAMPLES, CHANNELS),
                  mixing_of_condition(CHANNELS, CHANNELS, trial % 2 ? 1e5 : 10));
        CHECK(fit_under_test(x, (polyad_ica_options){0})->report.spike_sample == -1);
        for (int c = trial < 2 ? 3 : 0; c < (trial < 2 ? 4 : CHANNELS); c++)
            set(x, 2345, c, 1e6);
        const polyad_ica *model = fit_under_test(x, (polyad_ica_options){0});
        CHECK(model->report.rank == CHANNELS && isfinite(norm_of(&model->unmixing)));
        CHECK(model->report.spike_sample == 2345 &&
              (trial >= 2 || model->report.spike_channel == 3));
    }
}

Test(whitening, a_spike_keeps_the_rank_and_is_named) {
    under_each_method(check_spikes);
}

static void check_constant_channel(void) {
    const polyad_tensor *x = recording();
    for (int t = 0; t < SAMPLES; t++)
        set(x, t, 2, 0.1);
    const polyad_ica *model = fit_under_test(x, (polyad_ica_options){0});
    CHECK(model->report.rank == CHANNELS - 1 && item(&model->report.deviation, 2) == 0 &&
          item(&model->mean, 2) == 0.1);
    for (int j = 0; j < CHANNELS - 1; j++)
        CHECK(at(&model->unmixing, j, 2) == 0 && at(&model->mixing, 2, j) == 0);
}

Test(whitening, a_constant_channel_is_set_aside) {
    under_each_method(check_constant_channel);
}

static void check_reduction(void) {
    const polyad_tensor *axes = orthonormal(POLYAD_F64, CHANNELS, CHANNELS);
    const polyad_tensor *x =
        mixed(rescaled(independent_sources(SAMPLES, CHANNELS), 1, 1e-3, 0), axes);
    const polyad_ica *model = fit_under_test(x, (polyad_ica_options){.components = CHANNELS / 2});
    const polyad_tensor *loadings = product(adjoint(axes), &model->mixing);
    EACH_INDEX (index, loadings)
        CHECK(index[0] % 2 == 0 || cabs(get(loadings, index)) < 1e-4);
    const polyad_tensor *projector = product(&model->mixing, &model->unmixing);
    SAME(projector, adjoint(projector), 1e-10);
    CHECK(!model->report.standardized && model->report.rank == CHANNELS);
    NEAR(source_difference(rescaled(x, 1e-13, 1e-5, 0), rescaled(x, 1e6, 1, 0), CHANNELS / 2), 0,
         1e-5);
}

Test(whitening, fewer_components_span_the_principal_subspace) {
    under_each_method(check_reduction);
}

Test(whitening, refuses_what_cannot_be_whitened) {
    const polyad_tensor *x = recording();
    REFUSED(polyad_ica_fit(average_referenced(x), &(polyad_ica_options){.components = CHANNELS},
                           empty_model()),
            DATA, "span only 5");
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.components = 7}, empty_model()), ARGUMENT,
            "7 components cannot come from 6");
    REFUSED(polyad_ica_fit(gaussian(POLYAD_F64, SHAPE(6, 6)), NULL, empty_model()), DATA,
            "6 samples are too few for 6");
    REFUSED(polyad_ica_fit(zeros(POLYAD_F64, SHAPE(60, 6)), NULL, empty_model()), DATA, "constant");
    REFUSED(polyad_ica_fit(gaussian(POLYAD_F64, SHAPE(400, 300)),
                           &(polyad_ica_options){.method = POLYAD_ICA_JADE}, empty_model()),
            MEMORY, "at most");
    set(x, 17, 3, NAN);
    REFUSED(polyad_ica_fit(x, NULL, empty_model()), DATA, "sample 17 of channel 3");
}
