#include "tests/support/signals.h"

SUITE(stability);

static polyad_ica_trust *assessed(const polyad_tensor *x, polyad_ica_options options) {
    const polyad_source source = polyad_source_of(x);
    polyad_ica *model = empty_model();
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_fit(x, &options, model));
    OK(polyad_ica_assess(model, &source, trust));
    return trust;
}

static double trusted_share(const polyad_ica_trust *trust) {
    const int64_t n = trust->stability.extent[0];
    int64_t count = -n;
    for (int64_t i = 0; i < n * n; i++)
        count += trust->verdicts[i] == POLYAD_PAIR_TRUSTED;
    return (double)count / (double)(n * (n - 1));
}

static double least_stability(const polyad_ica_trust *trust) {
    double least = 1;
    for (int64_t p = 0; p < trust->stability.extent[0]; p++)
        least = fmin(least, item(&trust->stability, p));
    return least;
}

// The sources have distinct spectra and kurtoses, and the noise is not white.
Test(stability, every_method_finds_its_sources_again_with_the_options_of_the_fit) {
    const polyad_tensor *s = independent_sources(20000, 3);
    EACH_INDEX (i, s)
        if (i[0] > 0 && below(3) < i[1])
            put(s, i, cell(s, i[0] - 1, i[1]));
    const polyad_tensor *x = mixed(s, mixing_of_condition(3, 3, 3));
    for (polyad_ica_method method = 0; polyad_ica_method_describe(method); method++)
        CHECK(least_stability(
                  assessed(x, (polyad_ica_options){.method = method, .components = 3})) > 0.97);
    polyad_tensor *noise = zeros(POLYAD_F64, SHAPE(3, 3));
    set(noise, 0, 0, 0.09);
    for (int64_t t = 0; t < x->extent[0]; t++)
        set(x, t, 0, at(x, t, 0) + 0.3 * normal());
    const polyad_source source = polyad_source_of(x);
    polyad_ica *model = empty_model();
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_fit(x, &(polyad_ica_options){.noise_covariance = noise}, model));
    set(noise, 0, 0, NAN); // the model has its own copy
    OK(polyad_ica_assess(model, &source, trust));
    CHECK(least_stability(trust) > 0.99 && trusted_share(trust) == 1);
}

Test(stability, noise_is_unstable) {
    const polyad_ica_trust *trust = assessed(gaussian(POLYAD_F64, SHAPE(3000, 16)),
                                             (polyad_ica_options){.method = POLYAD_ICA_PICARD});
    CHECK(least_stability(trust) < 0.5 && trusted_share(trust) == 0);
    NOTED(&trust->notes, UNSTABLE, "did not come back");
}

Test(stability, a_source_that_one_half_lacks_is_the_only_unstable_one) {
    const polyad_tensor *s = independent_sources(6400, 3);
    for (int64_t t = 0; t < s->extent[0]; t++)
        set(s, t, 2, t / 200 == 4 ? 30 * normal() : 0);
    const polyad_ica_trust *trust = assessed(s, (polyad_ica_options){0});
    NOTED(&trust->notes, UNSTABLE, "Component 0 did");
    CHECK(trust->verdicts[1] != POLYAD_PAIR_TRUSTED && trust->verdicts[5] == POLYAD_PAIR_TRUSTED);
}

Test(stability, a_false_optimum_that_both_halves_reach_is_not_trusted) {
    const polyad_tensor *s = zeros(POLYAD_F64, SHAPE(20000, 2));
    EACH_INDEX (i, s)
        put(s, i, uniform() < 0.25);
    const polyad_tensor *start = identity(2);
    set(start, 0, 1, 1);
    set(start, 1, 0, -1);
    const polyad_ica_trust *trust =
        assessed(s, (polyad_ica_options){.method = POLYAD_ICA_PICARD, .start = start});
    CHECK(trusted_share(trust) == 0);
    NOTED(&trust->notes, FALSE_OPTIMUM, "Components 0 and 1 are still mixed");
    CHECK(trusted_share(assessed(s, (polyad_ica_options){.method = POLYAD_ICA_JADE})) == 1);
}

Test(stability, clipping_is_told_from_discrete_sources_and_rounding) {
    const polyad_tensor *x = independent_sources(5000, 4);
    EACH_INDEX (i, x)
        put(x, i, round(50 * creal(get(x, i))));
    CHECK(trusted_share(assessed(x, (polyad_ica_options){0})) == 1);
    for (int64_t t = 0; t < x->extent[0]; t++)
        set(x, t, 1, fmin(at(x, t, 1), 80));
    const polyad_ica_trust *trust = assessed(x, (polyad_ica_options){0});
    CHECK(trust->verdicts[1] == POLYAD_PAIR_CLIPPED);
    NOTED(&trust->notes, CLIPPED, "in channel 1.");
}

// They are judged in panels.
Test(stability, two_hundred_sources_are_trusted_with_the_right_figures) {
    const polyad_tensor *x = zeros(POLYAD_F32, SHAPE(12000, 200));
    EACH_INDEX (i, x)
        put(x, i, below(4) ? 0.2 * normal() : 2 * normal());
    const polyad_source source = polyad_source_of(x);
    polyad_ica *model = empty_model();
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_FASTICA}, model));
    OK(polyad_ica_assess(model, &source, trust));
    CHECK(trusted_share(trust) > 0.97);
    for (int64_t p = 0; p < 200; p++) {
        double estimated = 0;
        double power = 0;
        double own = 0;
        for (int64_t q = 0; q < 200; q++) {
            CHECK((at(&trust->interference, p, q) == 0) == (p == q));
            estimated += fmax(at(&trust->interference, p, q), 0);
            power += pow(at(&model->unmixing, p, q), 2);
            own = fmax(own, pow(at(&model->unmixing, p, q), 2));
        }
        NEAR(log(estimated / (power / own - 1)), 0, log(2));
    }
}
