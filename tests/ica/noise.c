// More sensors than sources.
#include "tests/support/signals.h"

SUITE(noise);

enum {
    SAMPLES = 30000,
    CHANNELS = 7,
    SOURCES = 3
};

static polyad_tensor *observed(const polyad_tensor *sources, const polyad_tensor *mixing,
                               const polyad_tensor *noise, const polyad_tensor *root) {
    polyad_tensor *x = empty();
    OK(polyad_add((polyad_scalar){1}, mixed(sources, mixing), (polyad_scalar){1},
                  mixed(noise, root), x));
    return x;
}

static polyad_tensor *scaled(polyad_tensor *x, double factor) {
    OK(polyad_scale((polyad_scalar){factor}, x, x));
    return x;
}

static double error_of(const polyad_ica *model, const polyad_tensor *mixing) {
    double error = 0;
    OK(polyad_mixing_error(&model->mixing, mixing, false, NULL, &error));
    return error;
}

static void check_white_noise(void) {
    const polyad_tensor *mixing = mixing_of_condition(CHANNELS, SOURCES, 2);
    const polyad_tensor *x =
        observed(independent_sources(SAMPLES, SOURCES), mixing,
                 gaussian(POLYAD_F64, SHAPE(SAMPLES, CHANNELS)), scaled(identity(CHANNELS), 0.4));
    const polyad_ica *corrected =
        fit_under_test(x, (polyad_ica_options){.count_by_mdl = true, .white_noise = true});
    CHECK(corrected->mixing.extent[1] == SOURCES && error_of(corrected, mixing) < 0.07);
    CHECK(error_of(fit_under_test(x, (polyad_ica_options){.components = SOURCES}), mixing) > 0.15);
    NEAR(corrected->report.noise_variance, 0.16, 0.003);
    NEAR(corrected->report.criterion, 1.44 + 9 + 4, 2.5);
    SAME(product(&corrected->unmixing, &corrected->mixing), identity(SOURCES), 1e-12);

    polyad_tensor *expected = empty();
    OK(polyad_beamform(POLYAD_MVDR, &corrected->mixing, cumulant_of(x, 2), expected));
    SAME(&fit_under_test(x, (polyad_ica_options){.components = SOURCES,
                                                 .white_noise = true,
                                                 .beamformer = POLYAD_MVDR})
              ->unmixing,
         expected, 1e-9);
    const polyad_tensor *known = scaled(identity(CHANNELS), corrected->report.noise_variance);
    SAME(&fit_under_test(x, (polyad_ica_options){.components = SOURCES, .noise_covariance = known})
              ->mixing,
         &corrected->mixing, 1e-6);
}

Test(noise, white_noise_is_counted_estimated_and_corrected_for) {
    under_each_method(check_white_noise);
}

Test(noise, a_known_covariance_is_subtracted) {
    for (int is_complex_case = 0; is_complex_case < 2; is_complex_case++) {
        const polyad_type type = is_complex_case ? POLYAD_C128 : POLYAD_F64;
        const polyad_tensor *mixing = orthonormal(type, CHANNELS, SOURCES);
        const polyad_tensor *root = scaled(gaussian(type, SHAPE(CHANNELS, CHANNELS)), 0.15);
        const polyad_tensor *sources = is_complex_case
                                           ? modulated_sources(SAMPLES, SOURCES, (int[]){2, 4, 16})
                                           : independent_sources(SAMPLES, SOURCES);
        const polyad_tensor *noise = is_complex_case
                                         ? modulated_sources(SAMPLES, CHANNELS, (int[CHANNELS]){0})
                                         : gaussian(type, SHAPE(SAMPLES, CHANNELS));
        const polyad_tensor *x = observed(sources, mixing, noise, root);
        const polyad_ica *model = fit_under_test(
            x, (polyad_ica_options){.count_by_mdl = true,
                                    .noise_covariance = product(root, adjoint(root))});
        CHECK(model->mixing.extent[1] == SOURCES && error_of(model, mixing) < 0.08);
        const polyad_ica_options uncounted = {.noise_covariance = product(root, adjoint(root))};
        SAME(&fit_under_test(x, uncounted)->mixing, &model->mixing, 1e-9);
        const polyad_tensor *loud = scaled(identity(CHANNELS), 100);
        REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.noise_covariance = loud}, empty_model()),
                DATA, "variance for 0");
    }
}

Test(noise, a_share_of_variance_takes_the_fewest_components_that_hold_it) {
    const polyad_tensor *x =
        mixed(independent_sources(SAMPLES, 4), mixing_of_condition(6, 4, pow(10, 1.5)));
    const double shares[] = {0.85, 0.95, 0.995, 1}; // the variances fall tenfold
    for (int i = 0; i < 4; i++)
        CHECK(fit_under_test(x, (polyad_ica_options){.variance_share = shares[i]})
                  ->mixing.extent[1] == i + 1);
    CHECK(fit_under_test(x, (polyad_ica_options){.count_by_mdl = true, .white_noise = true})
              ->mixing.extent[1] == 4);
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.components = 2, .count_by_mdl = true},
                           empty_model()),
            ARGUMENT, "one way");
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.white_noise = true}, empty_model()), ARGUMENT,
            "fewer components");
}

Test(noise, mdl_tells_noiseless_mixtures_from_referenced_noisy_ones) {
    const polyad_ica_options options = {.count_by_mdl = true, .white_noise = true};
    const polyad_tensor *sources = independent_sources(SAMPLES, SOURCES);
    CHECK(fit_under_test(mixed(sources, orthonormal(POLYAD_F64, 6, SOURCES)), options)
              ->mixing.extent[1] == SOURCES);
    const polyad_tensor *x =
        observed(sources, orthonormal(POLYAD_F64, 5, SOURCES),
                 gaussian(POLYAD_F64, SHAPE(SAMPLES, 5)), scaled(identity(5), 0.1));
    polyad_tensor *reference = identity(5);
    EACH_INDEX (i, reference)
        put(reference, i, get(reference, i) - 0.2);
    const polyad_ica *model = fit_under_test(mixed(x, reference), options);
    CHECK(model->mixing.extent[1] == SOURCES);
    NEAR(model->report.noise_variance, 0.01, 0.001);
}

Test(noise, its_variance_is_estimated_from_fewer_samples_than_channels) {
    const polyad_tensor *x =
        observed(independent_sources(40, 2), gaussian(POLYAD_F64, SHAPE(64, 2)),
                 gaussian(POLYAD_F64, SHAPE(40, 64)), identity(64));
    NEAR(fit_under_test(x, (polyad_ica_options){.components = 2, .white_noise = true})
             ->report.noise_variance,
         1, 0.15);
}

Test(noise, mvdr_filters_follow_the_units_of_the_channels) {
    const polyad_tensor *mixing = gaussian(POLYAD_F64, SHAPE(CHANNELS, SOURCES));
    const polyad_tensor *x = noisy(mixed(independent_sources(500, SOURCES), mixing), 0.1);
    polyad_tensor *units = identity(CHANNELS);
    for (int c = 0; c < CHANNELS; c++)
        set(units, c, c, c % 2 ? 1e-5 : 1e-13);
    polyad_tensor *plain = empty();
    polyad_tensor *converted = empty();
    OK(polyad_beamform(POLYAD_MVDR, mixing, cumulant_of(x, 2), plain));
    OK(polyad_beamform(POLYAD_MVDR, product(units, mixing), cumulant_of(mixed(x, units), 2),
                       converted));
    SAME(product(converted, units), plain, 1e-9);
}

// Cardoso's equation 31. M and c U M, for a unitary U, in noise c U times as strong, are equally
// hard.
static void check_hardness(void) {
    const polyad_tensor *sources = independent_sources(500, SOURCES);
    const polyad_tensor *noise = gaussian(POLYAD_F64, SHAPE(500, CHANNELS));
    const polyad_tensor *mixing = mixing_of_condition(CHANNELS, SOURCES, 3);
    polyad_tensor *rates[] = {empty(), empty()};
    polyad_tensor *hardness[] = {empty(), empty()};
    for (int i = 0; i < 2; i++) {
        const double factor = i ? 1e3 : 1;
        const polyad_tensor *turn = scaled(orthonormal(POLYAD_F64, CHANNELS, CHANNELS), factor);
        const polyad_tensor *turned = product(turn, mixing);
        const polyad_tensor *x =
            observed(sources, turned, noise, scaled(copy_as(POLYAD_F64, turn), 0.1));
        OK(polyad_rejection_rates(
            &fit_under_test(x, (polyad_ica_options){.components = SOURCES, .white_noise = true})
                 ->mixing,
            turned, rates[i]));
        OK(polyad_hardness(turned, pow(0.1 * factor, 2), hardness[i]));
    }
    SAME(hardness[1], hardness[0], 1e-12);
    SAME(rates[1], rates[0], 1e-6);
    SAME(product(hardness[0], product(adjoint(mixing), mixing)), scaled(identity(SOURCES), 0.01),
         1e-12);
}

Test(noise, performance_depends_on_the_mixture_only_through_its_hardness) {
    under_each_method(check_hardness);
}

// Wax and Kailath's description length for real samples, from the variances by falling size.
static int64_t count_by_definition(const polyad_tensor *singular_values, double samples) {
    const int64_t n = singular_values->extent[0];
    int64_t best = 1;
    double shortest = INFINITY;
    for (int64_t k = 1; k < n; k++) {
        double arithmetic = 0;
        double geometric = 1;
        for (int64_t i = k; i < n; i++) {
            arithmetic += pow(item(singular_values, i), 2) / (double)(n - k);
            geometric *= pow(item(singular_values, i), 2 / (double)(n - k));
        }
        const double parameters = (double)(k * (2 * n - k + 1)) / 2;
        const double length =
            samples * (double)(n - k) * log(arithmetic / geometric) + parameters * log(samples);
        best = length < shortest ? k : best;
        shortest = fmin(length, shortest);
    }
    return best;
}

Test(noise, mdl_follows_its_definition_as_sources_sink_into_the_noise) {
    int counts_seen = 0;
    for (int level = 1; level <= 30; level++) {
        const polyad_tensor *x =
            noisy(mixed(independent_sources(500, 5), mixing_of_condition(8, 5, 20)), 0.04 * level);
        polyad_tucker_model *svd = EMPTY(polyad_tucker_model);
        polyad_ica *model = empty_model();
        OK(polyad_hosvd(centred(x), NULL, svd));
        OK(polyad_ica_fit(x, &(polyad_ica_options){.count_by_mdl = true}, model));
        CHECK(model->unmixing.extent[0] == count_by_definition(&svd->singular_values[1], 500));
        counts_seen |= 1 << model->unmixing.extent[0];
    }
    CHECK(__builtin_popcount((unsigned)counts_seen) >= 3);
}
