#include "tests/support/powers.h"
#include "tests/support/signals.h"

SUITE(symmetric_cp_of_samples);

// Skewed sources in noise.
static polyad_tensor *recording(int64_t samples, int64_t channels, int64_t sources) {
    const polyad_tensor *s = zeros(POLYAD_F64, SHAPE(samples, sources));
    EACH_INDEX (i, s)
        put(s, i, -log(1 - uniform()) - 0.9);
    return noisy(mixed(s, gaussian(POLYAD_F64, SHAPE(channels, sources))), 0.7);
}

static polyad_cp_model *of_samples(const polyad_source *source, polyad_statistic statistic,
                                   int order, int64_t rank, polyad_symmetric_cp_options options) {
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_symmetric_cp_of_samples(source, statistic, order, rank, &options, model));
    return model;
}

Test(symmetric_cp_of_samples, gives_the_terms_of_the_stored_tensor) {
    for (int trial = 0; trial < 6; trial++) {
        const int order = 3 + trial % 2;
        const bool is_moment = trial / 2 == 1;
        const bool is_narrow = trial >= 4;
        const polyad_tensor *x = recording(3000, is_narrow ? 6 : order == 3 ? 80 : 30, 3);
        piecewise pieces = {.samples = x};
        const polyad_source source = piecewise_source(&pieces);
        const polyad_symmetric_cp_options options = {.ridge = is_moment ? 0.01 : 0};
        polyad_symmetric *stored = empty_symmetric();
        OK((is_moment ? polyad_moment : polyad_cumulant)(&source, order, stored));
        const polyad_cp_model *expected = symmetric_fit(stored, 3, options);
        const polyad_cp_model *model =
            of_samples(&source, is_moment ? POLYAD_MOMENT : POLYAD_CUMULANT, order, 3, options);
        SAME(&model->weights, &expected->weights, 1e-6);
        SAME(model->factors, expected->factors, 1e-6);
        NEAR(model->relative_error / expected->relative_error, 1, 0.3);
        CHECK(is_narrow == !polyad_notes_find(&model->notes, POLYAD_NOTE_ESTIMATED_ERROR));
    }
}

Test(symmetric_cp_of_samples, chooses_the_rank_takes_a_start_and_any_scale) {
    polyad_tensor *x = recording(8000, 130, 4);
    const polyad_source source = polyad_source_of(x);
    const polyad_cp_model *model =
        of_samples(&source, POLYAD_CUMULANT, 3, 0, (polyad_symmetric_cp_options){0});
    CHECK(model->weights.extent[0] == 4 && model->rank_choice == POLYAD_RANK_BY_GAP);
    OK(polyad_scale((polyad_scalar){1e-80}, x, x));
    const polyad_cp_model *again = of_samples(
        &source, POLYAD_CUMULANT, 3, 0, (polyad_symmetric_cp_options){.start = model->factors});
    CHECK(again->starts == 1);
    NEAR(item(&again->weights, 0) * 1e240 / item(&model->weights, 0), 1, 1e-6);
    polyad_cp_model *refused = EMPTY(polyad_cp_model);
    REFUSED(polyad_symmetric_cp_of_samples(&source, POLYAD_MOMENT, 5, 2, NULL, refused), ARGUMENT,
            "3 or 4");
    set(x, 7, 2, NAN);
    REFUSED(polyad_symmetric_cp_of_samples(&source, POLYAD_MOMENT, 3, 2, NULL, refused), DATA,
            "sample 7");
}

Test(symmetric_cp_of_samples, float32_gives_weights_that_it_holds_and_refuses_others) {
    for (int64_t channels = 5; channels <= 30; channels += 25) {
        const polyad_tensor *x = recording(2000, channels, 2);
        for (int64_t t = 0; t < 2000; t++)
            set(x, t, 0, at(x, t, 0) * 1e-13);
        polyad_tensor *single = copy_as(POLYAD_F32, x);
        const polyad_source exact = polyad_source_of(x);
        const polyad_source source = polyad_source_of(single);
        const polyad_symmetric_cp_options options = {0};
        SAME(copy_as(POLYAD_F64, &of_samples(&source, POLYAD_CUMULANT, 4, 2, options)->weights),
             &of_samples(&exact, POLYAD_CUMULANT, 4, 2, options)->weights, 1e-4);
        for (int is_large = 0; is_large < 2; is_large++) {
            OK(polyad_scale((polyad_scalar){is_large ? 1e24 : 1e-13}, single, single));
            REFUSED(polyad_symmetric_cp_of_samples(&source, POLYAD_CUMULANT, 4, 2, NULL,
                                                   EMPTY(polyad_cp_model)),
                    DATA, "convert the samples to float64");
        }
    }
}
