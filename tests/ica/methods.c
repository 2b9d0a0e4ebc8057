#include "tests/support/signals.h"

SUITE(methods);

static polyad_ica *default_fit(const polyad_tensor *x) {
    return converged_fit(x, (polyad_ica_options){.method = method_under_test});
}

static void check_worked_example(void) {
    const polyad_ica *model = default_fit(mixed(worked_example_sources(), worked_example_mixing()));
    // The second mixing vector is the longer, and its largest entry is negative.
    const polyad_tensor canonical =
        polyad_matrix_const_view(POLYAD_F64, (double[]){0, 1, -1, 0}, 2, 2);
    SAME(&model->mixing, product(worked_example_mixing(), &canonical), 1e-10);
    NEAR(item(&model->report.cumulants, 0), -2, 1e-10);
    NEAR(item(&model->report.cumulants, 1), -1.5, 1e-10);
    NEAR(model->report.criterion, 6.25, 1e-10);
    NEAR(model->report.diagonality, 1, 1e-10);
    NEAR(item(&model->report.variance_share, 0), 3.25 / 5, 1e-10);
}

Test(methods, separates_the_worked_example) {
    under_each_method(check_worked_example);
}

static void check_white_sources(void) {
    method_under_test = POLYAD_ICA_JADE;
    const polyad_tensor *mixing = mixing_of_condition(13, 13, 100);
    const polyad_tensor *x = mixed(independent_sources(12000, 13), mixing);
    const polyad_ica *model = default_fit(x);
    CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.2);
    polyad_tensor *sources = strided_output(POLYAD_F64, 2, x->extent);
    polyad_tensor *back = empty();
    OK(polyad_ica_transform(model, x, sources));
    OK(polyad_ica_inverse_transform(model, sources, back));
    SAME(sources, mixed(centred(x), &model->unmixing), 1e-12);
    SAME(back, x, 1e-12);
    for (int64_t j = 0; j < 13; j++) {
        NEAR(plain_moment(sources, SHAPE(j, 3)), j == 3, 1e-10);
        NEAR(plain_cumulant(sources, SHAPE(j, j, j, j)), item(&model->report.cumulants, j), 1e-9);
    }
}

Test(methods, jade_gives_white_sources_that_mix_back_into_the_samples) {
    under_each_kernel_set(check_white_sources);
}

static void check_other_inputs(void) {
    const polyad_tensor *x = mixed(independent_sources(20000, 7), mixing_of_condition(7, 7, 1e4));
    const polyad_ica *expected = default_fit(x);
    SAME(&default_fit(x)->unmixing, &expected->unmixing, 0);
    for (int threads = 1; threads <= 5; threads += 2) {
        polyad_threads_set(threads);
        const polyad_source source =
            piecewise_source(&(piecewise){.samples = x, .epoch_length = 999});
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit_source(&source, &(polyad_ica_options){.method = method_under_test},
                                 model));
        // FastICA stops sooner by default.
        SAME(&model->unmixing, &expected->unmixing,
             method_under_test == POLYAD_ICA_FASTICA ? 1e-4 : 1e-6);
    }
}

Test(methods, a_reader_or_another_thread_count_gives_the_same_model) {
    under_each_method(check_other_inputs);
    under_each_score_method(check_other_inputs);
}

static void check_heavy_tails(void) {
    for (int seed = 0; seed < 40; seed++) {
        const polyad_tensor *sources = zeros(POLYAD_F64, SHAPE(3000, 2));
        for (int t = 0; t < 3000; t++) {
            set(sources, t, 0, t % 64 < 32 ? 1 : -1);
            set(sources, t, 1, tan(M_PI * uniform()));
        }
        const polyad_ica *model =
            default_fit(copy_as(POLYAD_F32, mixed(sources, mixing_of_condition(2, 2, 3))));
        CHECK(model->report.rank == 2 && isfinite(norm_of(&model->unmixing)));
        NEAR(item(&model->report.cumulants, 1), -2, 0.05);
    }
}

Test(methods, stays_finite_on_a_square_wave_and_a_cauchy_source_in_float32) {
    under_each_method(check_heavy_tails);
}

Test(methods, jade_finds_the_blink_in_average_referenced_eeg) {
    method_under_test = POLYAD_ICA_JADE;
    const polyad_ica *model = default_fit(load(shared_file("eeg/eeglab_prepared.npy")));
    CHECK(model->report.rank == 31 && model->unmixing.extent[0] == 31);
    CHECK(model->report.criterion > 30760 && model->report.criterion < 30762.8);
    double highest = 0;
    for (int j = 0; j < 31; j++)
        highest = fmax(highest, item(&model->report.cumulants, j));
    NEAR(highest, 173.14, 0.01);
}

// Cardoso's section 3.2: without noise the result does not depend on the mixture.
static void check_equivariance(void) {
    const polyad_tensor *sources = independent_sources(3000, 4);
    const polyad_ica *unmixed = default_fit(sources);
    CHECK(crosstalk(&unmixed->unmixing) < 0.25);
    for (int trial = 0; trial < 3; trial++) {
        const polyad_tensor *mixing = mixing_of_condition(4 + trial, 4, pow(100, trial));
        const polyad_tensor *global =
            product(&default_fit(mixed(sources, mixing))->unmixing, mixing);
        NEAR(crosstalk(product(global, &unmixed->mixing)), 0, 1e-5);
    }
}

Test(methods, are_equivariant_in_the_mixing_matrix) {
    under_each_method(check_equivariance);
}

static void check_removal(void) {
    const polyad_tensor *x = mixed(independent_sources(900, 5), mixing_of_condition(5, 5, 9));
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(x, &(polyad_ica_options){.method = method_under_test, .components = 3},
                      model));
    for (polyad_type type = POLYAD_F32; type <= POLYAD_F64; type++) {
        polyad_tensor *cleaned = copy_as(type, x);
        OK(polyad_ica_remove(model, cleaned, 0, NULL, cleaned));
        SAME(cleaned, copy_as(type, x), 0);
        OK(polyad_ica_remove(model, cleaned, 2, (int64_t[]){2, 0}, cleaned));
        const polyad_tensor *sources = mixed(centred(x), &model->unmixing);
        EACH_INDEX (i, x)
            NEAR(get(cleaned, i),
                 get(x, i) - at(sources, i[0], 0) * at(&model->mixing, i[1], 0) -
                     at(sources, i[0], 2) * at(&model->mixing, i[1], 2),
                 tolerance_of(type));
    }
    REFUSED(polyad_ica_remove(model, x, 1, (int64_t[]){3}, empty()), ARGUMENT, "numbered 3");
}

Test(methods, removal_subtracts_only_the_chosen_components) {
    under_each_method(check_removal);
}

Test(methods, order_three_separates_skewed_sources_of_zero_kurtosis) {
    const polyad_tensor *sources = zeros(POLYAD_F64, SHAPE(20000, 3));
    const double chance = 0.5 - sqrt(1.0 / 12); // a coin that falls so has no excess kurtosis
    EACH_INDEX (i, sources) {
        const double coin = ((uniform() < chance) - chance) * sqrt(6);
        const double share = 1 - 0.2 * (double)i[1];
        put(sources, i, sqrt(share) * coin + sqrt(1 - share) * normal());
    }
    const polyad_tensor *mixing = mixing_of_condition(3, 3, 5);
    const polyad_tensor *x = mixed(sources, mixing);
    for (polyad_ica_method method = POLYAD_ICA_HOEVD; method <= POLYAD_ICA_MD; method++) {
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit(x, &(polyad_ica_options){.method = method, .cumulant_order = 3}, model));
        CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.08);
        for (int64_t j = 0; j < 3; j++)
            NEAR(item(&model->report.cumulants, j),
                 plain_cumulant(mixed(x, &model->unmixing), SHAPE(j, j, j)), 1e-9);
    }
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_JADE, .cumulant_order = 3},
                           empty_model()),
            ARGUMENT, "order 3");
}

Test(methods, eigenmatrices_and_a_warm_start_reach_nearly_the_same_separation) {
    method_under_test = POLYAD_ICA_JADE;
    const polyad_tensor *x = mixed(independent_sources(20000, 8), mixing_of_condition(8, 8, 50));
    const polyad_ica *expected = default_fit(x);
    polyad_ica *reduced = empty_model();
    polyad_ica *warm = empty_model();
    OK(polyad_ica_fit(x, &(polyad_ica_options){.eigenmatrices = true}, reduced));
    OK(polyad_ica_fit(
        x, &(polyad_ica_options){.method = POLYAD_ICA_JADE, .start = &expected->unmixing}, warm));
    NEAR(crosstalk(product(&reduced->unmixing, &expected->mixing)), 0, 0.01);
    CHECK(reduced->report.criterion < expected->report.criterion &&
          warm->report.convergence.iterations == 1);
    SAME(&warm->unmixing, &expected->unmixing, 1e-10);
}

Test(methods, separate_bpsk_qpsk_and_16_qam_on_an_antenna_array) {
    const polyad_tensor *array = zeros(POLYAD_C128, SHAPE(6, 3));
    EACH_INDEX (i, array)
        put(array, i,
            cexp(imaginary(M_PI * (double)i[0] * sin((double[]){-0.5, 0.1, 0.45}[i[1]]))));
    const polyad_tensor *sources = modulated_sources(8000, 3, (int[]){2, 4, 16});
    const polyad_tensor *x = noisy(mixed(sources, array), 0.2);
    for (int trial = 0; trial < 4; trial++) {
        const polyad_ica_options options = {.method =
                                                trial == 0 ? POLYAD_ICA_HOEVD : POLYAD_ICA_JADE,
                                            .eigenmatrices = trial == 2,
                                            .count_by_mdl = true,
                                            .white_noise = true};
        const polyad_tensor *samples = copy_as(trial == 3 ? POLYAD_C64 : POLYAD_C128, x);
        polyad_ica *model = empty_model();
        polyad_tensor *found = empty();
        OK(polyad_ica_fit(samples, &options, model));
        OK(polyad_ica_transform(model, samples, found));
        const polyad_tensor *global = product(&model->unmixing, array);
        CHECK(global->extent[0] == 3 && crosstalk(global) < 0.06);
        SAME(found, mixed(centred(x), &model->unmixing), 1e-5);
        NEAR(model->report.noise_variance, 0.12, 0.005);
        EACH_INDEX (i, global)
            if (cabs(get(global, i)) > 0.5)
                NEAR(item(&model->report.cumulants, i[0]), ((double[]){-2, -1, -0.68})[i[1]], 0.03);
    }
    REFUSED(polyad_ica_fit(x, &(polyad_ica_options){.method = POLYAD_ICA_PICARD}, empty_model()),
            ARGUMENT, "real samples");
}

Test(methods, reach_the_reference_values_on_real_recordings) {
    static const double ECG[] = {1705.75594, 1871.251855, 1748.25189};
    static const double EEG[] = {30599.607, 30762.753, 30626.160};
    polyad_tensor ecg;
    OK(polyad_slice(load_text(shared_file("ecg/foetal_ecg.dat"), 2500, 9), 1, 1, 8, 1, &ecg));
    const polyad_tensor *eeg = load(shared_file("eeg/eeglab_prepared.npy"));
    for (polyad_ica_method method = POLYAD_ICA_MD; method <= POLYAD_ICA_STOTD; method++) {
        polyad_ica *models[] = {empty_model(), empty_model()};
        OK(polyad_ica_fit(&ecg, &(polyad_ica_options){.method = method, .starts = 5}, models[0]));
        OK(polyad_ica_fit(eeg, &(polyad_ica_options){.method = method, .starts = 6}, models[1]));
        NEAR(models[0]->report.criterion, ECG[method - POLYAD_ICA_MD], 1e-5);
        NEAR(models[1]->report.criterion, EEG[method - POLYAD_ICA_MD], 0.03);
    }
    method_under_test = POLYAD_ICA_JADE;
    double index = 0;
    const polyad_tensor *mixing = load_text(shared_file("audio/cocktail_mixing.csv"), 4, 4);
    const polyad_tensor *audio = load(shared_file("audio/cocktail_mix.npy"));
    OK(polyad_minimum_distance_index(&default_fit(audio)->unmixing, mixing, &index));
    NEAR(index, 0.07505, 1e-5);
}
