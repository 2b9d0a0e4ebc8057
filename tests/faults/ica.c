#include "tests/faults/allocation.h"

SUITE(ica_faults);

static void fit_and_assess(const polyad_tensor *x, polyad_ica_options options) {
    const polyad_source source = polyad_source_of(x);
    polyad_ica *model = empty_model();
    options.control.max_iterations = options.method == POLYAD_ICA_HOEVD ? 0 : 16;
    OK(polyad_ica_fit(x, &options, model));
    SURVIVES(polyad_ica, polyad_ica_fit_source(&source, &options, &result))
    SURVIVES(polyad_ica_trust, polyad_ica_assess(model, &source, &result))
}

Test(ica_faults, runs_and_noise) {
    const polyad_tensor *x = noisy(independent_sources(400, 3), 100);
    const polyad_source source = polyad_source_of(x);
    SURVIVES(polyad_tensor, polyad_run_offsets(&source, 2, (int64_t[]){100, 300}, &result))
    SURVIVES(polyad_ica,
             polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_JADE}, &result))
}

Test(ica_faults, fits) {
    const polyad_tensor *x =
        noisy(mixed(independent_sources(300, 3), mixing_of_condition(5, 3, 5)), 0.01);
    const polyad_tensor *hard = mixed(independent_sources(300, 3), mixing_of_condition(3, 3, 1e5));
    const polyad_tensor *noise = zeros(POLYAD_F64, SHAPE(5, 5));
    for (int c = 0; c < 5; c++)
        set(noise, c, c, 1e-5);
    set(hard, 7, 0, 1e4);
    fit_and_assess(x, (polyad_ica_options){.method = POLYAD_ICA_ADAPTIVE, .components = 3});
    for (polyad_ica_method method = POLYAD_ICA_HOEVD; method <= POLYAD_ICA_SOBI; method++)
        fit_and_assess(x, (polyad_ica_options){.method = method, .components = 3});
    fit_and_assess(
        hard, (polyad_ica_options){.method = POLYAD_ICA_PICARD, .start = identity(3), .starts = 2});
    fit_and_assess(x, (polyad_ica_options){.method = POLYAD_ICA_STOTD,
                                           .from_samples = true,
                                           .variance_share = 0.99,
                                           .standardize = true});
    fit_and_assess(x, (polyad_ica_options){
                          .method = POLYAD_ICA_MD, .cumulant_order = 3, .noise_covariance = noise});
    fit_and_assess(x, (polyad_ica_options){.eigenmatrices = true,
                                           .count_by_mdl = true,
                                           .white_noise = true,
                                           .beamformer = POLYAD_MVDR});
    for (int i = 0; i < 3; i++)
        fit_and_assess(gaussian(POLYAD_C64, SHAPE(300, 3)),
                       (polyad_ica_options){.method = (int[]){POLYAD_ICA_JADE, POLYAD_ICA_HOEVD,
                                                              POLYAD_ICA_SOBI}[i]});
}

Test(ica_faults, screening) {
    const polyad_tensor *x = independent_sources(600, 2);
    EACH_INDEX (i, x)
        put(x, i, i[0] < 20 ? 0 : i[0] / 20 == 9 ? 500 * normal() : get(x, i));
    fit_and_assess(x, (polyad_ica_options){0});
}

Test(ica_faults, complex_contrasts) {
    const polyad_tensor *x = modulated_sources(300, 2, (int[]){2, 4});
    for (int i = 0; i < 3; i++)
        fit_and_assess(x, (polyad_ica_options){.method = (int[]){POLYAD_ICA_MD, POLYAD_ICA_STOTD,
                                                                 POLYAD_ICA_FASTICA}[i]});
}

Test(ica_faults, wide_and_referenced_fits) {
    const polyad_tensor *wide = mixed(independent_sources(20, 2), mixing_of_condition(300, 2, 1e4));
    const polyad_tensor *x = independent_sources(300, 3);
    for (int t = 0; t < 300; t++)
        set(x, t, 2, 5e-6 * normal() - at(x, t, 0) - at(x, t, 1));
    fit_and_assess(wide, (polyad_ica_options){.method = POLYAD_ICA_JADE});
    fit_and_assess(x, (polyad_ica_options){.method = POLYAD_ICA_JADE});
    for (int t = 0; t < 300; t++)
        set(x, t, 2, 5e-6 * normal() + at(x, t, 0));
    fit_and_assess(x, (polyad_ica_options){.method = POLYAD_ICA_JADE});
}

Test(ica_faults, models) {
    const polyad_tensor *x = copy_as(POLYAD_F32, independent_sources(300, 2));
    const polyad_ica_options named = {.channel_names = (const char *[]){"a", "b"},
                                      .units = (const char *[]){"V", "V"}};
    const char *folder = scratch("model");
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(x, &named, model));
    SURVIVES(polyad_ica, polyad_ica_fit(x, &named, &result))
    SURVIVES(polyad_tensor, polyad_ica_transform(model, x, &result))
    SURVIVES(polyad_tensor, polyad_ica_inverse_transform(model, x, &result))
    SURVIVES(polyad_tensor, polyad_ica_remove(model, x, 1, (int64_t[]){1}, &result))
    SURVIVES(number, polyad_ica_check(model, x, 1, (int64_t[]){1}))
    SURVIVES(polyad_ica, polyad_ica_convert(model, (const char *[]){"mV", ""}, 0, &result))
    SURVIVES(number, polyad_ica_save(model, folder))
    SURVIVES(polyad_ica, polyad_ica_load(folder, &result))
}

Test(ica_faults, more_sources_than_channels) {
    const polyad_tensor *x = mixed(independent_sources(3000, 4), gaussian(POLYAD_F64, SHAPE(3, 4)));
    const polyad_ica_options options = {.method = POLYAD_ICA_OVERCOMPLETE,
                                        .components = 4,
                                        .starts = 1,
                                        .control.max_iterations = 3};
    polyad_ica *model = empty_model();
    fit_and_assess(independent_sources(3000, 2),
                   (polyad_ica_options){.method = options.method, .starts = 1});
    OK(polyad_ica_fit(x, &options, model));
    SURVIVES(polyad_ica, polyad_ica_fit(x, &options, &result))
    const polyad_tensor *square = independent_sources(3000, 3);
    const polyad_ica_options counting = {.method = options.method, .starts = 1};
    SURVIVES(polyad_ica, polyad_ica_fit(square, &counting, &result))
    SURVIVES(polyad_tensor, polyad_ica_remove(model, x, 1, (int64_t[]){1}, &result))
}

Test(ica_faults, measures) {
    const polyad_tensor *mixing = gaussian(POLYAD_C128, SHAPE(4, 2));
    const polyad_tensor *estimate = gaussian(POLYAD_F32, SHAPE(4, 2));
    const polyad_tensor *filters = adjoint(estimate);
    const polyad_tensor *covariance = identity(4);
    const double moments[] = {1, 2};
    SURVIVES(polyad_tensor, polyad_beamform(POLYAD_LCMV, mixing, NULL, &result))
    SURVIVES(polyad_tensor, polyad_beamform(POLYAD_MVDR, mixing, covariance, &result))
    SURVIVES(polyad_tensor, polyad_mixing_error(estimate, mixing, true, &result, NULL))
    SURVIVES(number, polyad_minimum_distance_index(filters, mixing, &result))
    SURVIVES(number, polyad_amari_index(filters, mixing, &result))
    SURVIVES(polyad_separation_quality,
             polyad_separation_measure(filters, mixing, covariance, &result))
    SURVIVES(polyad_tensor, polyad_rejection_rates(estimate, mixing, &result))
    SURVIVES(polyad_tensor, polyad_interference_bound(estimate, mixing, &result))
    SURVIVES(number, polyad_mixing_error_bound(estimate, mixing, true, &result))
    SURVIVES(polyad_tensor, polyad_hardness(mixing, 0.1, &result))
    SURVIVES(polyad_tensor, polyad_pairwise_bound(mixing, 0.1, &result))
    SURVIVES(polyad_tensor, polyad_jade_rates(mixing, 0.1, moments, moments, &result))
}

Test(ica_faults, labels_and_maps) {
    static const char *const NAMES[] = {"Fp1", "Fp2", "F7", "F8", "Cz", "EOG"};
    const polyad_tensor *x = mixed(independent_sources(600, 6), mixing_of_condition(6, 6, 5));
    const polyad_source source = polyad_source_of(x);
    polyad_ica *model = empty_model();
    polyad_tensor *positions = empty();
    polyad_component_label labels[6];
    OK(polyad_ica_fit(x, &(polyad_ica_options){.channel_names = NAMES, .rate = 64}, model));
    OK(polyad_electrode_positions(6, NAMES, positions));
    SURVIVES(polyad_tensor, polyad_electrode_positions(6, NAMES, &result))
    SURVIVES(polyad_tensor, polyad_power_spectrum(x, 16, &result))
    SURVIVES(polyad_maps, polyad_scalp_maps(positions, &model->mixing, 4, &result))
    SURVIVES(number, polyad_ica_label(
                         model, &source,
                         &(polyad_label_options){.leads = &source, .lead_names = NAMES}, labels))
}
