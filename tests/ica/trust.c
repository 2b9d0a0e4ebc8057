#include "tests/support/signals.h"

SUITE(trust);

enum {
    SAMPLES = 5000,
    RUNS = 40
};

// Holds each value for a random time, which keeps its law and makes it serially correlated.
static polyad_tensor *held(polyad_tensor *x, double mean_length) {
    EACH_INDEX (i, x)
        if (i[0] > 0 && uniform() * mean_length > 1)
            put(x, i, cell(x, i[0] - 1, i[1]));
    return x;
}

static polyad_ica_trust *assessed(const polyad_tensor *x, polyad_ica_options options,
                                  polyad_ica *model) {
    const polyad_source source = polyad_source_of(x);
    polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
    OK(polyad_ica_fit(x, &options, model));
    OK(polyad_ica_assess(model, &source, trust));
    return trust;
}

// The estimated interference over the true one, pooled over the trusted pairs of many runs.
static double calibration(polyad_tensor *(*draw)(void), double mean_length,
                          polyad_ica_options options) {
    double estimated = 0;
    double actual = 0;
    double trusted_share = 0;
    double withheld_share = 0; // for a component's sake, though the pair's equation holds
    for (int run = 0; run < RUNS; run++) {
        const polyad_tensor *sources = held(draw(), mean_length);
        const int64_t n = sources->extent[1];
        polyad_ica *model = empty_model();
        const polyad_tensor *mixing = mixing_of_condition(options.white_noise ? n + 2 : n, n, 2);
        const polyad_ica_trust *trust =
            assessed(noisy(mixed(sources, mixing), options.white_noise ? 0.2 : 0), options, model);
        const polyad_tensor *global = product(&model->unmixing, mixing);
        int64_t source_of[8] = {0};
        EACH_INDEX (i, global)
            source_of[i[0]] = cabs(get(global, i)) > cabs(cell(global, i[0], source_of[i[0]]))
                                  ? i[1]
                                  : source_of[i[0]];
        EACH_INDEX (i, global) {
            const bool is_trusted = trust->verdicts[i[0] * n + i[1]] == POLYAD_PAIR_TRUSTED;
            CHECK(isnan(at(&trust->interference, i[0], i[1])) == !is_trusted);
            withheld_share += (trust->verdicts[i[0] * n + i[1]] >= POLYAD_PAIR_UNSTABLE) /
                              (double)(RUNS * n * (n - 1));
            if (!is_trusted || i[0] == i[1])
                continue;
            estimated += at(&trust->interference, i[0], i[1]);
            actual += pow(
                cabs(cell(global, i[0], source_of[i[1]]) / cell(global, i[0], source_of[i[0]])), 2);
            trusted_share += 1 / (double)(RUNS * n * (n - 1));
        }
        release_all();
    }
    // HOEVD leaves alike sources mixed, which makes them unstable against every other.
    CHECK(options.method == POLYAD_ICA_HOEVD
              ? trusted_share + withheld_share > 0.2 && trusted_share > withheld_share
              : trusted_share > 0.7);
    return estimated / actual;
}

static polyad_tensor *four_laws(void) {
    return independent_sources(SAMPLES, 4);
}

static polyad_tensor *three_modulations(void) {
    return modulated_sources(SAMPLES, 3, (int[]){2, 4, 16});
}

static polyad_tensor *skewed_laws(void) {
    polyad_tensor *x = zeros(POLYAD_F64, SHAPE(SAMPLES, 3));
    EACH_INDEX (i, x) {
        const double chance = 0.1 * (double)(i[1] + 1);
        put(x, i, (uniform() < chance) / sqrt(chance * (1 - chance)));
    }
    return x;
}

static void check_real_calibration(void) {
    NEAR(log(calibration(four_laws, 1, (polyad_ica_options){.method = method_under_test})), 0,
         log(1.5));
    NEAR(log(calibration(four_laws, 5, (polyad_ica_options){.method = method_under_test})), 0,
         log(2));
}

Test(trust, estimates_match_the_true_interference_for_independent_and_correlated_samples) {
    under_each_method(check_real_calibration);
    under_each_score_method(check_real_calibration);
}

Test(trust, estimates_hold_for_complex_skewed_and_noisy_mixtures) {
    NEAR(log(calibration(three_modulations, 1, (polyad_ica_options){0})), 0, log(1.5));
    NEAR(log(calibration(three_modulations, 5, (polyad_ica_options){.method = POLYAD_ICA_HOEVD})),
         0, log(2));
    NEAR(log(calibration(skewed_laws, 1,
                         (polyad_ica_options){.method = POLYAD_ICA_MD, .cumulant_order = 3})),
         0, log(1.5));
    NEAR(log(calibration(four_laws, 1, (polyad_ica_options){.components = 4, .white_noise = true})),
         0, log(1.5));
}

Test(trust, estimates_hold_for_complex_samples_by_contrasts) {
    const polyad_ica_options cases[] = {{.method = POLYAD_ICA_MD},
                                        {.method = POLYAD_ICA_STOTD},
                                        {.method = POLYAD_ICA_FASTICA},
                                        {.method = POLYAD_ICA_FASTICA, .score = POLYAD_SCORE_EXP},
                                        {.method = POLYAD_ICA_FASTICA, .score = POLYAD_SCORE_CUBE}};
    for (int i = 0; i < 5; i++)
        NEAR(log(calibration(three_modulations, 1, cases[i])), 0, log(1.5));
    NEAR(log(calibration(three_modulations, 5, cases[2])), 0, log(2));
}

static void check_gaussian_sources(void) {
    for (int run = 0; run < 10; run++) {
        const polyad_tensor *sources = gaussian(POLYAD_F64, SHAPE(SAMPLES, 4));
        EACH_INDEX (i, sources) {
            if (i[0] > 0 && run % 2)
                put(sources, i, 0.9 * at(sources, i[0] - 1, i[1]) + sqrt(0.19) * get(sources, i));
            if (i[1] == 0)
                put(sources, i, below(2) ? 9 : -9); // the strongest, so the first component
        }
        polyad_ica *model = empty_model();
        const polyad_ica_trust *trust =
            assessed(mixed(sources, orthonormal(POLYAD_F64, 4, 4)),
                     (polyad_ica_options){.method = method_under_test}, model);
        CHECK(isfinite(norm_of(&model->unmixing)));
        EACH_INDEX (i, &trust->interference)
            CHECK((trust->verdicts[4 * i[0] + i[1]] == POLYAD_PAIR_GAUSSIAN) ==
                  (i[0] > 0 && i[1] > 0 && i[0] != i[1]));
    }
}

Test(trust, names_the_gaussian_components) {
    under_each_method(check_gaussian_sources);
}

Test(trust, gives_no_figure_where_it_would_mislead) {
    CHECK(assessed(mixed(worked_example_sources(), worked_example_mixing()),
                   (polyad_ica_options){0}, empty_model())
              ->verdicts[1] != POLYAD_PAIR_GAUSSIAN);
    const polyad_tensor *twins = modulated_sources(SAMPLES, 2, (int[]){16, 16});
    CHECK(assessed(twins, (polyad_ica_options){.method = POLYAD_ICA_HOEVD}, empty_model())
              ->verdicts[1] != POLYAD_PAIR_TRUSTED);
    CHECK(assessed(twins, (polyad_ica_options){0}, empty_model())->verdicts[1] ==
          POLYAD_PAIR_TRUSTED);
    const polyad_tensor *bursts = independent_sources(8 * (int64_t)SAMPLES, 2);
    for (int64_t t = 0; t < bursts->extent[0]; t++) {
        const double shared_level = below(4) ? 0.2 : 2;
        set(bursts, t, 0, shared_level * normal());
        set(bursts, t, 1, shared_level * normal());
    }
    CHECK(assessed(bursts, (polyad_ica_options){0}, empty_model())->verdicts[1] ==
          POLYAD_PAIR_DEPENDENT);
    polyad_ica *model = empty_model();
    CHECK(assessed(independent_sources(40, 2), (polyad_ica_options){0}, model)->verdicts[1] !=
          POLYAD_PAIR_TRUSTED);
    const polyad_source other = polyad_source_of(bursts);
    REFUSED(polyad_ica_assess(model, &other, EMPTY(polyad_ica_trust)), ARGUMENT, "not the samples");
}

// A score adds no error for binary sources, which leaves that of the whitening: 1 / (4 T).
Test(trust, binary_sources_have_the_interference_of_cardosos_bound) {
    double mean = 0;
    for (int run = 0; run < 30; run++) {
        const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(4000, 2));
        EACH_INDEX (i, x)
            put(x, i, 2 * (double)below(2) - 1);
        x = mixed(x, mixing_of_condition(2, 2, 3));
        const polyad_source source = polyad_source_of(x);
        polyad_ica *model = empty_model();
        polyad_ica_trust *trust = EMPTY(polyad_ica_trust);
        OK(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_PICARD_O}, model));
        OK(polyad_ica_assess(model, &source, trust));
        const double figure = at(&trust->interference, 0, 1);
        mean += (isnan(figure) ? 0 : 4000 * figure) / 30;
    }
    NEAR(mean, 0.25, 0.05);
}
