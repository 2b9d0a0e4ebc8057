#include "tests/support/signals.h"

SUITE(left_out);

enum {
    SAMPLES = 9000,
    CHANNELS = 5
};

static const polyad_span SPANS[] = {{.first = 0, .count = 3},
                                    {.first = 700, .count = 0},
                                    {.first = 1000, .count = 2500},
                                    {.first = 3500, .count = 1},
                                    {.first = 8990, .count = 50}};

static bool is_kept(const polyad_source *source, int64_t t) {
    for (int64_t i = 0; i < source->left_out_count; i++)
        if (t >= SPANS[i].first && t < SPANS[i].first + SPANS[i].count)
            return false;
    return !source->sample_mask || source->sample_mask[t];
}

// Gives the kept rows, and spoils the others.
static polyad_tensor *kept_rows(const polyad_source *source, const polyad_tensor *x) {
    polyad_tensor *rows = zeros(x->type, SHAPE(SAMPLES, CHANNELS));
    int64_t count = 0;
    for (int64_t t = 0; t < SAMPLES; count += is_kept(source, t++)) {
        for (int64_t c = 0; c < CHANNELS; c++) {
            set(rows, count, c, cell(x, t, c));
            set(x, t, c, is_kept(source, t) ? cell(x, t, c) : NAN);
        }
    }
    rows->extent[0] = count;
    return rows;
}

static void expect_lagged_pairs(const polyad_source *source, const polyad_tensor *x,
                                const polyad_tensor *mean) {
    const polyad_tensor *expected = zeros(POLYAD_C128, SHAPE(1, CHANNELS, CHANNELS));
    EACH_INDEX (i, expected) {
        double complex sum = 0;
        double pairs = 0;
        for (int64_t t = 2; t < SAMPLES; t++) {
            if (is_kept(source, t) && is_kept(source, t - 1) && is_kept(source, t - 2)) {
                sum += (cell(x, t, i[1]) - get(mean, i + 1)) *
                       conj(cell(x, t - 2, i[2]) - get(mean, i + 2));
                pairs++;
            }
        }
        put(expected, i, sum / pairs);
    }
    polyad_tensor *lagged = empty();
    OK(polyad_lagged_covariances(source, 1, (int64_t[]){2}, lagged));
    SAME(lagged, expected, 100 * tolerance_of(x->type));
}

Test(left_out, statistics_are_those_of_the_other_samples) {
    for (int trial = 0; trial < 24; trial++) {
        const polyad_tensor *x = strided_output(any_type(), SHAPE(SAMPLES, CHANNELS));
        bool *mask = kept_memory(SAMPLES);
        for (int64_t t = 0; t < SAMPLES; t++)
            mask[t] = t / 1000 != 6 && below(5);
        piecewise pieces = {.samples = x};
        polyad_source source = trial % 2 ? piecewise_source(&pieces) : polyad_source_of(x);
        source.left_out = SPANS;
        source.left_out_count = trial % 3 ? 5 : 0;
        source.sample_mask = trial % 3 < 2 ? mask : NULL;
        source.mask_length = SAMPLES;
        const polyad_source rest = polyad_source_of(kept_rows(&source, x));
        polyad_tensor *results[] = {empty(), empty(), empty(), empty()};
        OK(polyad_mean(&source, results[0]));
        OK(polyad_mean(&rest, results[1]));
        SAME(results[0], results[1], 1000 * tolerance_of(x->type));
        OK(polyad_covariance(&source, results[2]));
        OK(polyad_covariance(&rest, results[3]));
        SAME(results[2], results[3], tolerance_of(x->type));
        expect_lagged_pairs(&source, x, results[1]);
        release_all();
    }
}

Test(left_out, refusals_name_their_cause) {
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(SAMPLES, CHANNELS));
    polyad_source source = polyad_source_of(x);
    source.left_out = SPANS;
    source.left_out_count = 5;
    set(x, 3520, 1, NAN);
    REFUSED(polyad_mean(&source, empty()), DATA, "sample 3520 of channel 1");
    REFUSED(polyad_covariance(&source, empty()), DATA, "sample 3520 of channel 1");
    source.left_out = (polyad_span[]){{.first = 5, .count = 5}, {.first = 9, .count = 1}};
    source.left_out_count = 2;
    REFUSED(polyad_mean(&source, empty()), ARGUMENT, "without overlap");
    piecewise pieces = {.samples = x};
    for (int trial = 0; trial < 6; trial++) {
        source = trial % 2 ? piecewise_source(&pieces) : polyad_source_of(x);
        source.sample_mask = kept_memory(SAMPLES + 1);
        source.mask_length = SAMPLES - 1 + trial / 2;
        if (source.mask_length == SAMPLES)
            REFUSED(polyad_covariance(&source, empty()), DATA, "but those left out");
        else
            REFUSED(polyad_covariance(&source, empty()), ARGUMENT, "the sample mask has");
    }
}
