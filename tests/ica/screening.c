#include "tests/support/signals.h"

SUITE(screening);

enum {
    SAMPLES = 10000
};

static polyad_ica *fitted_by(const polyad_tensor *x, polyad_ica_method method) {
    return fitted(x, (polyad_ica_options){.method = method});
}

static void add_burst(const polyad_tensor *x, int64_t first, int64_t count, double size) {
    for (int64_t t = first; t < first + count; t++)
        for (int64_t c = 0; c < x->extent[1]; c++)
            set(x, t, c, cell(x, t, c) + size * (normal() + imaginary(normal())));
}

Test(screening, bursts_of_any_length_and_size_are_left_out) {
    for (int trial = 0; trial < 24; trial++) {
        const int64_t n = 2 + trial % 8;
        const int64_t length = (int64_t[]){50, 200, 1000}[trial % 3];
        const polyad_tensor *mixing = mixing_of_condition(n, n, 5);
        const polyad_tensor *x = mixed(independent_sources(SAMPLES, n), mixing);
        add_burst(x, 3000, length, trial < 12 ? 50 : 1e5);
        add_burst(x, SAMPLES - 40, 40, 50);
        const polyad_ica *model = fitted_by(x, POLYAD_ICA_AUTO);
        CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.08);
        CHECK(model->report.samples <= SAMPLES - length - 40);
        CHECK(model->report.samples >= SAMPLES - length - 40 - 75);
        NOTED(&model->report.notes, BURSTS, "to 9999 hold bursts");
        const polyad_source source = polyad_source_of(x);
        polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
        OK(polyad_ica_assess(model, &source, trust));
        CHECK(trust->verdicts[1] == POLYAD_PAIR_TRUSTED && at(&trust->interference, 0, 1) < 0.002);
        CHECK(fitted_by(x, POLYAD_ICA_JADE)->report.samples == SAMPLES);
        release_all();
    }
}

Test(screening, complex_bursts_are_left_out) {
    const polyad_tensor *mixing = orthonormal(POLYAD_C128, 3, 3);
    const polyad_tensor *x = mixed(modulated_sources(SAMPLES, 3, (int[]){2, 4, 16}), mixing);
    add_burst(x, 500, 50, 50);
    CHECK(crosstalk(product(&fitted_by(x, POLYAD_ICA_AUTO)->unmixing, mixing)) < 0.05);
}

Test(screening, padding_is_left_out_beside_a_mask) {
    const polyad_tensor *mixing = mixing_of_condition(4, 4, 5);
    const polyad_tensor *x = mixed(independent_sources(SAMPLES, 4), mixing);
    bool *mask = kept_memory(SAMPLES);
    EACH_INDEX (i, x) {
        put(x, i, i[0] < 20 || i[0] >= 9900 ? 0 : get(x, i) + 100);
        mask[i[0]] = i[0] % 10 != 5;
    }
    const polyad_ica *model = fitted_by(x, POLYAD_ICA_AUTO);
    NOTED(&model->report.notes, PADDING, "Samples 0 to 19 and 9900 to 9999 are");
    CHECK(model->report.samples == 9880 && model->report.left_out_count == 2);
    CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.08);
    CHECK(fitted_by(x, POLYAD_ICA_PICARD)->report.samples == SAMPLES);

    polyad_source source = polyad_source_of(x);
    source.sample_mask = mask;
    source.mask_length = SAMPLES;
    set(x, 4321, 2, 1e6);
    polyad_ica *masked = empty_model();
    OK(polyad_ica_fit_source(&source, NULL, masked));
    NOTED(&masked->report.notes, PADDING, "Samples 0 to 19 and 9900 to 9999 are");
    CHECK(masked->report.samples == 9880 - 988 - 1 && masked->report.spike_sample == 4321);
}

Test(screening, a_dropout_is_left_out_beside_a_mask) {
    const polyad_tensor *mixing = mixing_of_condition(4, 4, 5);
    const polyad_tensor *x = mixed(independent_sources(SAMPLES, 4), mixing);
    bool *mask = kept_memory(SAMPLES);
    for (int64_t t = 0; t < SAMPLES; t++)
        mask[t] = t % 10 != 5;
    for (int64_t t = 3000; t < 3400; t++)
        for (int64_t c = 0; c < 4; c++)
            set(x, t, c, 2);
    polyad_source source = polyad_source_of(x);
    source.sample_mask = mask;
    source.mask_length = SAMPLES;
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit_source(&source, NULL, model));
    NOTED(&model->report.notes, PADDING, "Samples 3000 to 3399 are");
    CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.08);
}

// Each is on for a share of the time, in runs of a mean length.
static polyad_tensor *gated_sources(int64_t n, double share, double length, bool is_binary) {
    polyad_tensor *s = zeros(POLYAD_F64, SHAPE(SAMPLES, n));
    for (int64_t c = 0; c < n; c++) {
        bool is_on = false;
        for (int64_t t = 0; t < SAMPLES; t++) {
            is_on = uniform() * length < 1 ? uniform() < share : is_on;
            set(s, t, c, !is_on ? 0 : is_binary ? 1 : normal());
        }
    }
    return s;
}

Test(screening, sparse_and_binary_sources_lose_no_sample) {
    for (int trial = 0; trial < 120; trial++) {
        const int64_t n = 2 + trial % 5;
        const polyad_tensor *s = gated_sources(n, (double[]){0.03, 0.1, 0.25, 0.5}[trial % 4],
                                               (double[]){1, 10, 60}[trial % 3], trial >= 60);
        const polyad_tensor *x = mixed(s, mixing_of_condition(n, n, 5));
        CHECK(fitted_by(x, POLYAD_ICA_AUTO)->report.samples == SAMPLES);
        release_all();
    }
}
