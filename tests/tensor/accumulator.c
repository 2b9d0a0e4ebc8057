#include "tests/support/signals.h"

SUITE(accumulator);

// Blocks of very different lengths, shared between two accumulators that then merge.
static polyad_accumulator *accumulate(const polyad_tensor *x, int order) {
    polyad_accumulator *parts[2] = {0};
    for (int i = 0; i < 2; i++)
        OK(polyad_accumulator_new(x->type, x->extent[1], order, &parts[i]));
    polyad_tensor block = {0};
    for (int64_t first = 0; first < x->extent[0]; first += block.extent[0]) {
        OK(polyad_slice(x, 0, first,
                        (int64_t)fmin(pow(3000, uniform()) - 1, (double)(x->extent[0] - first)), 1,
                        &block));
        OK(polyad_accumulator_add(parts[below(2)], &block));
    }
    OK(polyad_accumulator_merge(parts[0], parts[1]));
    polyad_accumulator_free(parts[1]);
    CHECK(polyad_accumulator_samples(parts[0]) == x->extent[0]);
    return parts[0];
}

static void check_blocks(void) {
    const polyad_tensor *x = independent_sources(12000, 4);
    EACH_INDEX (i, x)
        put(x, i, get(x, i) + (double)i[0] / 4000); // a drift, so that the blocks' means differ
    polyad_accumulator *accumulator = accumulate(x, 6);
    for (int order = 1; order <= 6; order++) {
        polyad_symmetric *moment = empty_symmetric();
        polyad_symmetric *cumulant = empty_symmetric();
        OK(polyad_accumulator_moment(accumulator, order, moment));
        OK(polyad_accumulator_cumulant(accumulator, order, cumulant));
        SAME(unpacked(moment), moment_of(x, order), 1e-12);
        SAME(unpacked(cumulant), cumulant_of(x, order), 1e-11);
    }
    polyad_accumulator_free(accumulator);
}

Test(accumulator, blocks_and_merges_equal_one_call) {
    under_each_kernel_set(check_blocks);
}

Test(accumulator, stays_accurate_when_the_mean_is_a_million_deviations) {
    const polyad_tensor *x = independent_sources(20000, 4);
    EACH_INDEX (i, x)
        put(x, i, get(x, i) + 1e6);
    polyad_accumulator *accumulator = accumulate(x, 6);
    for (int order = 2; order <= 6; order++) {
        polyad_symmetric *cumulant = empty_symmetric();
        OK(polyad_accumulator_cumulant(accumulator, order, cumulant));
        SAME(unpacked(cumulant), cumulant_of(centred(x), order), 1e-8);
    }
    polyad_accumulator_free(accumulator);
}

Test(accumulator, takes_complex_samples_and_refuses_a_bad_block_whole) {
    const polyad_tensor *z = gaussian(POLYAD_C128, SHAPE(5000, 3));
    const polyad_source source = polyad_source_of(z);
    polyad_accumulator *accumulator = accumulate(z, 4);
    for (int64_t rows = 10; rows < 10000; rows *= 200) {
        const polyad_tensor *bad = gaussian(POLYAD_C128, SHAPE(rows, 3));
        set(bad, 9, 1, NAN);
        REFUSED(polyad_accumulator_add(accumulator, bad), DATA, "NaN");
    }
    REFUSED(polyad_accumulator_add(accumulator, zeros(POLYAD_C128, SHAPE(2, 4))), ARGUMENT,
            "2 x 3");
    REFUSED(polyad_accumulator_cumulant(accumulator, 4, empty_symmetric()), ARGUMENT,
            "real samples");
    polyad_tensor *actual = empty();
    polyad_tensor *expected = empty();
    OK(polyad_accumulator_complex_cumulant(accumulator, actual));
    OK(polyad_complex_cumulant(&source, expected));
    SAME(actual, expected, 1e-11);
    polyad_accumulator_free(accumulator);
}

Test(accumulator, an_imported_state_goes_on_where_the_export_stopped) {
    const polyad_tensor *x = independent_sources(3000, 3);
    polyad_tensor part = {0};
    OK(polyad_slice(x, 0, 0, 1700, 1, &part));
    polyad_accumulator *accumulator = accumulate(&part, 4);
    polyad_tensor *state = empty();
    OK(polyad_accumulator_export(accumulator, state));
    polyad_accumulator_free(accumulator);
    OK(polyad_accumulator_import(state, &accumulator));
    OK(polyad_slice(x, 0, 1700, 1300, 1, &part));
    OK(polyad_accumulator_add(accumulator, &part));
    polyad_symmetric *cumulant = empty_symmetric();
    OK(polyad_accumulator_cumulant(accumulator, 4, cumulant));
    SAME(unpacked(cumulant), cumulant_of(x, 4), 1e-11);
    polyad_accumulator_free(accumulator);

    OK(polyad_slice(state, 0, 0, state->extent[0] - 1, 1, &part));
    REFUSED(polyad_accumulator_import(&part, &accumulator), DATA, "length");
    OK(polyad_slice(state, 0, 0, 3, 1, &part));
    REFUSED(polyad_accumulator_import(&part, &accumulator), DATA, "not the state");
    put(state, (int64_t[]){0}, 2);
    REFUSED(polyad_accumulator_import(state, &accumulator), DATA, "version 2");
}
