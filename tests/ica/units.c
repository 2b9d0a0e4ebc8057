// A model on samples of another unit or size.
#include "tests/support/signals.h"

SUITE(units);

enum {
    SAMPLES = 4000,
    CHANNELS = 4
};

static polyad_tensor *recording(void) {
    return mixed(independent_sources(SAMPLES, CHANNELS),
                 mixing_of_condition(CHANNELS, CHANNELS, 5));
}

static polyad_tensor *times(const polyad_tensor *x, double factor, int channels) {
    polyad_tensor *y = copy_as(x->type, x);
    EACH_INDEX (i, y)
        put(y, i, get(y, i) * (i[1] < channels ? factor : 1));
    return y;
}

Test(units, a_saved_model_keeps_its_units_and_is_converted) {
    const polyad_tensor *x = recording();
    const polyad_ica_options options = {
        .units = (const char *[]){"uV", "\xc2\xb5V", "T", ""}, .rate = 1e3 / 3, .highpass = 0.1};
    polyad_ica *fitted = empty_model();
    polyad_ica *model = empty_model();
    polyad_tensor *expected = empty();
    OK(polyad_ica_fit(x, &options, fitted));
    OK(polyad_ica_save(fitted, scratch("model")));
    OK(polyad_ica_load(scratch("model"), model));
    CHECK(model->rate == 1e3 / 3 && model->highpass == 0.1 && !strcmp(model->units[2], "T"));
    NEAR(at(&model->scales, 1, 0), item(&fitted->report.deviation, 1), 1e-12);
    OK(polyad_ica_remove(model, x, 1, (int64_t[]){0}, expected));
    for (int is_unlike = 0; is_unlike < 2; is_unlike++) {
        polyad_ica *converted = empty_model();
        polyad_tensor *cleaned = empty();
        const char *units[] = {"V", is_unlike ? "counts" : "Volts", "", "V"};
        if (is_unlike)
            REFUSED(polyad_ica_convert(model, units, 0, converted), DATA, "is in counts");
        OK(polyad_ica_convert(model, units, is_unlike ? 1e6 : 0, converted));
        OK(polyad_ica_remove(converted, times(x, 1e-6, 2), 1, (int64_t[]){0}, cleaned));
        SAME(times(cleaned, 1e6, 2), expected, 1e-12);
        CHECK(!strcmp(converted->units[0], "V") && !strcmp(converted->units[2], "T"));
    }
    CHECK(polyad_unit_ratio("mV", "uV") == 1000 && isnan(polyad_unit_ratio("mV^2", "V^2")));
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.rate = -1}, empty_model()), ARGUMENT, "rate");
}

Test(units, a_gross_mismatch_is_refused_unless_the_caller_insists) {
    for (int trial = 0; trial < 16; trial++) {
        const polyad_tensor *x = recording();
        const double factor = (double[]){1e-6, 1e-3, 1e3, 1e6}[trial % 4];
        const polyad_tensor *y = times(x, factor, trial < 8 ? CHANNELS : 2);
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit(x, NULL, model));
        OK(polyad_ica_transform(model, times(x, factor < 1 ? 0.02 : 50, CHANNELS), empty()));
        REFUSED(polyad_ica_transform(model, y, empty()), DATA, factor < 1 ? "smaller" : "larger");
        REFUSED(polyad_ica_remove(model, y, 1, (int64_t[]){1}, empty()), DATA, "another unit");
        REFUSED(polyad_ica_check(model, y, 0, NULL), DATA, "another unit");
        model->takes_any_size = true;
        OK(polyad_ica_transform(model, y, empty()));
    }
}

Test(units, no_stretch_of_the_fitted_recording_is_refused) {
    for (int trial = 0; trial < 6; trial++) {
        const polyad_tensor *x = recording();
        EACH_INDEX (i, x) // a quiet stretch, a flat one, and a fade
            put(x, i,
                get(x, i) * (i[0] / 500 == 1   ? pow(0.1, 2 + trial)
                             : i[0] / 500 == 3 ? 0
                             : i[0] / 500 == 7 ? exp((3500 - (double)i[0]) / 20)
                                               : 1));
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit(x, NULL, model));
        for (int piece = 0; piece < 300; piece++) {
            const int64_t length = 1 + below(piece % 2 ? 100 : 900);
            polyad_tensor block;
            OK(polyad_slice(x, 0, below(SAMPLES - length + 1), length, 1, &block));
            OK(polyad_ica_transform(model, &block, empty()));
            OK(polyad_ica_remove(model, &block, 1, (int64_t[]){0}, empty()));
        }
        REFUSED(polyad_ica_transform(model, times(x, 1e-6, CHANNELS), empty()), DATA, "smaller");
    }
}

// Rounding to a step that nobody states leaves a direction that cannot be told from a source.
Test(units, a_result_far_larger_than_the_samples_is_refused) {
    for (int trial = 0; trial < 10; trial++) {
        const polyad_tensor *x = recording();
        const polyad_tensor *y = copy_as(POLYAD_F64, x);
        EACH_INDEX (i, y) {
            double value = creal(get(x, i));
            for (int c = 0; c < CHANNELS; c++)
                value -= at(x, i[0], c) / CHANNELS;
            put(y, i, round(value * 2000) / 2000);
        }
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit(y, NULL, model));
        CHECK(model->report.rank == CHANNELS);
        REFUSED(polyad_ica_transform(model, x, empty()), DATA, "another reference");
        for (int64_t j = 0; j < CHANNELS; j++) {
            polyad_tensor *cleaned = empty();
            if (polyad_ica_remove(model, x, 1, &j, cleaned) == POLYAD_OK)
                CHECK(norm_of(cleaned) < 20 * norm_of(x));
        }
    }
}
