#include "tests/support/signals.h"

SUITE(runs);

static const int64_t LENGTHS[] = {700, 0, 1300};

static polyad_tensor *offsets_of(const polyad_source *source) {
    polyad_tensor *offsets = empty();
    OK(polyad_run_offsets(source, 3, LENGTHS, offsets));
    return offsets;
}

Test(runs, offsets_are_the_means_less_their_common_one) {
    const polyad_tensor *inputs[] = {independent_sources(2000, 2),
                                     modulated_sources(2000, 2, (int[]){0, 0})};
    for (int i = 0; i < 2; i++) {
        const polyad_tensor *x = inputs[i];
        const polyad_source source = polyad_source_of(x);
        SAME(offsets_of(&source), zeros(x->type, SHAPE(3, 2)), 0);
        const polyad_tensor *expected = zeros(x->type, SHAPE(3, 2));
        for (int64_t t = 0; t < 2000; t++) {
            set(x, t, 1, cell(x, t, 1) + (t < 700 ? 5 : 0));
            for (int c = 0; c < 2; c++) {
                set(expected, 0, c,
                    cell(expected, 0, c) + cell(x, t, c) * ((t < 700) / 700. - 5e-4));
                set(expected, 2, c,
                    cell(expected, 2, c) + cell(x, t, c) * ((t >= 700) / 1300. - 5e-4));
            }
        }
        SAME(offsets_of(&source), expected, 1e-12);
    }
}

Test(runs, a_glitch_or_what_is_left_out_makes_no_offset) {
    const polyad_tensor *x = independent_sources(2000, 3);
    polyad_source source = polyad_source_of(x);
    set(x, 100, 2, 1e6);
    set(x, 699, 0, NAN);
    REFUSED(polyad_run_offsets(&source, 3, LENGTHS, empty()), DATA, "699");
    source.left_out = &(polyad_span){.first = 500, .count = 400};
    source.left_out_count = 1;
    SAME(offsets_of(&source), zeros(POLYAD_F64, SHAPE(3, 3)), 0);
    REFUSED(polyad_run_offsets(&source, 2, LENGTHS, empty()), ARGUMENT, "have 700 samples");
}

Test(runs, a_source_that_is_slower_than_the_runs_is_no_offset) {
    const polyad_tensor *x = independent_sources(2000, 3);
    const polyad_source source = polyad_source_of(x);
    for (int64_t t = 0; t < 2000; t++)
        set(x, t, 0, sin((double)t / 500));
    SAME(offsets_of(&source), zeros(POLYAD_F64, SHAPE(3, 3)), 0);
}

Test(runs, samples_lie_along_the_longer_mode_unless_that_is_like_channels) {
    for (int64_t length = 20; length <= 180; length *= 3) {
        const polyad_tensor *x = independent_sources(60 * length, 60);
        for (int64_t c = 0; c < 60; c++) {
            const double gain = exp(2 * uniform());
            for (int64_t t = 0; t < x->extent[0]; t++)
                set(x, t, c, gain * cell(x, t, c));
        }
        polyad_tensor epochs = polyad_tensor_view(x->type, x->data, SHAPE(60, length, 60), NULL);
        for (int expected = 1; expected <= 2; expected++) {
            int mode = 0;
            OK(polyad_samples_mode(&epochs, &mode));
            CHECK(mode == expected);
            OK(polyad_permute(&epochs, (int[]){0, 2, 1}, &epochs));
        }
    }
}
