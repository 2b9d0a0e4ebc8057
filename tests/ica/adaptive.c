// The likelihood with fitted densities, and its kernel.
#include "tests/support/signals.h"

SUITE(adaptive);

static const polyad_ica_options ADAPTIVE = {.method = POLYAD_ICA_ADAPTIVE};

static double error_of(const polyad_ica *model, const polyad_tensor *mixing) {
    double index = NAN;
    OK(polyad_amari_index(&model->unmixing, mixing, &index));
    return index;
}

// The counts leave vectors and blocks partly filled.
static void check_accuracy(void) {
    const polyad_tensor *mixing = mixing_of_condition(19, 19, 30);
    const polyad_tensor *x = mixed(independent_sources(5003, 19), mixing);
    const double picard =
        error_of(converged_fit(x, (polyad_ica_options){.method = POLYAD_ICA_PICARD}), mixing);
    const polyad_ica *model = converged_fit(x, ADAPTIVE);
    CHECK(error_of(model, mixing) < 0.6 * picard);
    CHECK(error_of(converged_fit(copy_as(POLYAD_F32, x), ADAPTIVE), mixing) < 0.6 * picard);
    SAME(product(&model->unmixing, &model->mixing), identity(19), 1e-10);
    NEAR(plain_moment(mixed(centred(x), &model->unmixing), SHAPE(4, 4)), 1, 1e-10);
}

Test(adaptive, beats_fixed_densities_in_both_precisions) {
    under_each_kernel_set(check_accuracy);
}

Test(adaptive, is_equivariant_up_to_condition_1e9) {
    const polyad_tensor *sources = independent_sources(3000, 5);
    const polyad_ica *unmixed = converged_fit(sources, ADAPTIVE);
    for (int power = 3; power <= 9; power += 3) {
        const polyad_tensor *mixing = mixing_of_condition(5, 5, pow(10, power));
        const polyad_ica *model =
            converged_fit(mixed(sources, mixing),
                          (polyad_ica_options){.method = POLYAD_ICA_ADAPTIVE, .components = 5});
        NEAR(crosstalk(product(product(&model->unmixing, mixing), &unmixed->mixing)), 0, 0.01);
    }
}

Test(adaptive, streams_and_resumes) {
    const polyad_tensor *x = mixed(independent_sources(6000, 6), mixing_of_condition(6, 6, 10));
    const polyad_ica *model = converged_fit(x, ADAPTIVE);
    piecewise pieces = {.samples = x};
    const polyad_source source = piecewise_source(&pieces);
    polyad_ica *streamed = empty_model();
    OK(polyad_ica_fit_source(&source, &ADAPTIVE, streamed));
    NEAR(crosstalk(product(&streamed->unmixing, &model->mixing)), 0, 1e-3);
    const polyad_ica *resumed = converged_fit(
        x, (polyad_ica_options){.method = POLYAD_ICA_ADAPTIVE, .start = &model->unmixing});
    CHECK(resumed->report.convergence.iterations < model->report.convergence.iterations);
    NEAR(crosstalk(product(&resumed->unmixing, &model->mixing)), 0, 0.01);
}

Test(adaptive, is_the_default_where_the_samples_suffice) {
    const polyad_ica_options none = {0};
    CHECK(converged_fit(independent_sources(50, 3), none)->report.method == POLYAD_ICA_ADAPTIVE);
    CHECK(converged_fit(independent_sources(49, 3), none)->report.method == POLYAD_ICA_JADE);
    CHECK(converged_fit(independent_sources(590, 30), none)->report.method == POLYAD_ICA_PICARD);
    const polyad_tensor *x =
        noisy(mixed(independent_sources(2000, 2), mixing_of_condition(4, 2, 2)), 0.1);
    CHECK(converged_fit(x, (polyad_ica_options){.components = 2, .white_noise = true})
              ->report.method == POLYAD_ICA_JADE);
}
