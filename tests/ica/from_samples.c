// Picard, Picard-O, FastICA, and MD and STOTD without their cumulant.
#include "tests/support/signals.h"

SUITE(from_samples);

static double plain_score(polyad_score score, double y) {
    return score == POLYAD_SCORE_CUBE  ? y * y * y
           : score == POLYAD_SCORE_EXP ? y * exp(-y * y / 2)
                                       : tanh(y);
}

// The mean of g(scale y_p) y_q.
static double score_product(const polyad_tensor *y, polyad_score score, double scale, int64_t p,
                            int64_t q) {
    double sum = 0;
    for (int64_t t = 0; t < y->extent[0]; t++)
        sum += plain_score(score, scale * at(y, t, p)) * at(y, t, q);
    return sum / (double)y->extent[0];
}

static polyad_tensor *sources_of(const polyad_ica *model, const polyad_tensor *x) {
    return mixed(centred(copy_as(POLYAD_F64, x)), &model->unmixing);
}

// At the optimum the products form a symmetric matrix, once each row has its source's sign.
static void expect_stationary_rotation(const polyad_tensor *x, polyad_ica_options options) {
    const polyad_ica *model = converged_fit(x, options);
    const polyad_tensor *y = sources_of(model, x);
    for (int64_t p = 0; p < y->extent[1]; p++) {
        const double kurtosis = item(&model->report.cumulants, p);
        NEAR(kurtosis, plain_cumulant(y, SHAPE(p, p, p, p)), 1e-9);
        for (int64_t q = 0; q < p; q++) {
            const double sign = copysign(1, kurtosis * item(&model->report.cumulants, q));
            NEAR(plain_moment(y, SHAPE(p, q)), 0, 1e-10);
            NEAR(score_product(y, options.score, 1, p, q),
                 sign * score_product(y, options.score, 1, q, p), 1e-9);
        }
    }
}

static void check_equations(void) {
    const polyad_tensor *mixing = mixing_of_condition(11, 11, 30);
    const polyad_tensor *x = mixed(independent_sources(5003, 11), mixing);
    const polyad_control tight = {.tolerance = 1e-11};
    expect_stationary_rotation(
        x, (polyad_ica_options){.method = POLYAD_ICA_PICARD_O, .control = tight});
    for (polyad_score score = POLYAD_SCORE_LOG_COSH; score <= POLYAD_SCORE_CUBE; score++)
        expect_stationary_rotation(
            x,
            (polyad_ica_options){.method = POLYAD_ICA_FASTICA, .score = score, .control = tight});

    const polyad_ica *model =
        converged_fit(x, (polyad_ica_options){.method = POLYAD_ICA_PICARD, .control = tight});
    const polyad_tensor *y = sources_of(model, x);
    const polyad_tensor *scales = &model->report.score_scales;
    EACH_INDEX (i, mixing) {
        const double scale = item(scales, i[0]); // tanh is odd, so this brings the sign along
        NEAR((fabs(scale) * plain_moment(y, 2, i) +
              score_product(y, POLYAD_SCORE_LOG_COSH, scale, i[0], i[1])) *
                 fabs(item(scales, i[1])),
             i[0] == i[1], 1e-9);
        CHECK(scale * item(&model->report.cumulants, i[0]) > 0);
    }
    NEAR(plain_moment(y, SHAPE(4, 4)), 1, 1e-10);
    SAME(product(&model->unmixing, &model->mixing), identity(11), 1e-10);
    CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.15);
}

Test(from_samples, each_method_solves_its_estimating_equations) {
    under_each_kernel_set(check_equations);
}

static void check_same_optimum(void) {
    const polyad_tensor *x =
        noisy(mixed(independent_sources(9000, 9), mixing_of_condition(12, 9, 3)), 0.2);
    for (int trial = 0; trial < 4; trial++) {
        polyad_ica_options options = {.method = trial % 2 ? POLYAD_ICA_MD : POLYAD_ICA_STOTD,
                                      .components = 9,
                                      .white_noise = trial < 2};
        const polyad_ica *stored = converged_fit(x, options);
        options.from_samples = true;
        const polyad_ica *model = converged_fit(x, options);
        SAME(&model->unmixing, &stored->unmixing, 1e-6);
        SAME(&model->report.cumulants, &stored->report.cumulants, 1e-6);
        NEAR(model->report.criterion / stored->report.criterion, 1, 1e-10);
        CHECK(isnan(model->report.diagonality));
    }
}

Test(from_samples, md_and_stotd_reach_the_optimum_of_the_stored_cumulant) {
    under_each_kernel_set(check_same_optimum);
}

static void check_hard_mixtures(void) {
    const polyad_tensor *sources = independent_sources(3000, 5);
    const polyad_ica_options options = {.method = method_under_test, .components = 5};
    const polyad_ica *unmixed = converged_fit(sources, options);
    for (int trial = 0; trial < 5; trial++) {
        const polyad_tensor *mixing = mixing_of_condition(5, 5, trial ? pow(1e3, trial - 1) : 20);
        const polyad_tensor *x = copy_as(trial ? POLYAD_F64 : POLYAD_F32, mixed(sources, mixing));
        const polyad_tensor *global = product(&converged_fit(x, options)->unmixing, mixing);
        NEAR(crosstalk(product(global, &unmixed->mixing)), 0, 2e-4);
    }
    const polyad_ica *example =
        converged_fit(mixed(worked_example_sources(), worked_example_mixing()),
                      (polyad_ica_options){.method = method_under_test});
    NEAR(crosstalk(product(&example->unmixing, worked_example_mixing())), 0, 1e-6);
}

Test(from_samples, are_equivariant_in_float32_and_up_to_condition_1e9) {
    under_each_score_method(check_hard_mixtures);
}

static void check_outliers(void) {
    for (int trial = 0; trial < 10; trial++) {
        const polyad_tensor *sources = independent_sources(4000, 4);
        for (int t = 0; t < 4000; t++) {
            set(sources, t, 1, tan(M_PI * uniform()));
            set(sources, t, 3, normal());
        }
        const polyad_tensor *x = mixed(sources, mixing_of_condition(4, 4, 3));
        const polyad_ica *model = converged_fit(copy_as(trial % 2 ? POLYAD_F32 : POLYAD_F64, x),
                                                (polyad_ica_options){.method = method_under_test});
        double lowest = 0;
        for (int j = 0; j < 4; j++)
            lowest = fmin(lowest, item(&model->report.cumulants, j));
        NEAR(lowest, -2, 0.05);
    }
}

Test(from_samples, converge_beside_a_cauchy_and_a_gaussian_source) {
    under_each_score_method(check_outliers);
}

static bool stop_at_two(void *context, int64_t iteration, double residual) {
    (void)context;
    (void)residual;
    return iteration < 2;
}

static void check_control(void) {
    const polyad_tensor *x = mixed(independent_sources(4000, 6), mixing_of_condition(6, 6, 10));
    const polyad_ica *cold =
        converged_fit(x, (polyad_ica_options){.method = method_under_test, .starts = 3});
    const polyad_ica *warm = converged_fit(
        x, (polyad_ica_options){.method = method_under_test, .start = &cold->unmixing});
    CHECK(cold->report.starts_at_best == 3);
    SAME(&warm->unmixing, &cold->unmixing, 1e-3);
    polyad_ica *cut = empty_model();
    OK(polyad_ica_fit(
        x, &(polyad_ica_options){.method = method_under_test, .control.max_iterations = 2}, cut));
    CHECK(cut->report.convergence.stop == POLYAD_LIMIT && cut->report.convergence.iterations == 2);
    cut = empty_model();
    OK(polyad_ica_fit(
        x, &(polyad_ica_options){.method = method_under_test, .control.progress = stop_at_two},
        cut));
    CHECK(cut->report.convergence.stop == POLYAD_CANCELLED);
    SAME(product(&cut->unmixing, &cut->mixing), identity(6), 1e-10);
}

Test(from_samples, take_restarts_warm_starts_limits_and_cancellation) {
    under_each_score_method(check_control);
}

Test(from_samples, the_default_corrects_noise_by_jade_up_to_20_components_and_then_by_md) {
    const polyad_tensor *x =
        noisy(mixed(independent_sources(6000, 21), mixing_of_condition(23, 21, 2)), 0.01);
    CHECK(converged_fit(x, (polyad_ica_options){.components = 20, .white_noise = true})
              ->report.method == POLYAD_ICA_JADE);

    CHECK(converged_fit(x, (polyad_ica_options){.components = 21, .white_noise = true})
              ->report.method == POLYAD_ICA_MD);
}

Test(from_samples, picard_converges_on_eeg_and_md_finds_its_best_known_criterion) {
    const polyad_tensor *eeg = load(shared_file("eeg/eeglab_prepared.npy"));
    const polyad_ica *model = converged_fit(eeg, (polyad_ica_options){.method = POLYAD_ICA_PICARD});
    CHECK(model->unmixing.extent[0] == 31);
    model = converged_fit(
        eeg, (polyad_ica_options){.method = POLYAD_ICA_MD, .from_samples = true, .starts = 3});
    NEAR(model->report.criterion / 30599.607, 1, 1e-5);
}

Test(from_samples, options_of_another_method_and_oversized_requests_are_refused) {
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(400, 200));
    const struct {
        polyad_ica_options options;
        const char *words;
    } cases[] = {
        {.options = {.method = POLYAD_ICA_JADE, .score = POLYAD_SCORE_CUBE},
         .words = "for fastica"},
        {.options = {.method = POLYAD_ICA_JADE, .from_samples = true}, .words = "for md and stotd"},
        {.options = {.method = POLYAD_ICA_PICARD, .components = 2, .white_noise = true},
         .words = "corrected for noise"},
        {.options = {.method = POLYAD_ICA_MD, .lags = (int64_t[]){1}, .lag_count = 1},
         .words = "for sobi"},
        {.options = {.method = POLYAD_ICA_SOBI, .lags = (int64_t[]){0}, .lag_count = 1},
         .words = "must be positive"},
        {.options = {.method = POLYAD_ICA_SOBI, .lags = (int64_t[]){400}, .lag_count = 1},
         .words = "lies outside"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REFUSED(polyad_ica_fit(x, &cases[i].options, empty_model()), ARGUMENT, cases[i].words);
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_JADE}, empty_model()),
            MEMORY, "about 8 GB; ask for fewer, or use picard");
    REFUSED(polyad_ica_fit(copy_as(POLYAD_C128, x),
                           &(polyad_ica_options){.method = POLYAD_ICA_PICARD}, empty_model()),
            ARGUMENT, "takes real samples");
}

static double contrast_at(polyad_score score, double y) {
    return score == POLYAD_SCORE_EXP    ? -exp(-y * y / 2)
           : score == POLYAD_SCORE_CUBE ? pow(y, 4) / 4
                                        : log(cosh(y));
}

Test(from_samples, fastica_s_criterion_is_the_distance_from_a_gaussian_s_contrast) {
    const polyad_tensor *x = mixed(independent_sources(2000, 3), mixing_of_condition(3, 3, 5));
    for (polyad_score score = POLYAD_SCORE_LOG_COSH; score <= POLYAD_SCORE_CUBE; score++) {
        polyad_ica *model = empty_model();
        polyad_tensor *y = empty();
        OK(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_FASTICA, .score = score},
                          model));
        OK(polyad_ica_transform(model, x, y));
        double of_gaussian = 0;
        for (int i = -1000; i <= 1000; i++)
            of_gaussian += contrast_at(score, i / 100.0) * exp(-i * i / 2e4) / sqrt(2 * M_PI) / 100;
        double distance = 0;
        for (int j = 0; j < 3; j++) {
            double mean = 0;
            for (int t = 0; t < 2000; t++)
                mean += contrast_at(score, at(y, t, j)) / 2000;
            distance += fabs(mean - of_gaussian);
        }
        NEAR(model->report.criterion, distance, 1e-5);
    }
}
