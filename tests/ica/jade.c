#include "tests/support/signals.h"

SUITE(jade);

static polyad_ica *fitted(const polyad_tensor *x) {
    polyad_ica *model = empty_model();
    OK(polyad_ica_fit(x, NULL, model));
    CHECK(model->report.convergence.stop == POLYAD_CONVERGED);
    return model;
}

Test(jade, separates_the_worked_example) {
    const polyad_ica *model = fitted(mixed(worked_example_sources(), worked_example_mixing()));
    // The second mixing vector is the longer, and its largest entry is negative.
    const polyad_tensor canonical =
        polyad_matrix_const_view(POLYAD_F64, (double[]){0, 1, -1, 0}, 2, 2);
    SAME(&model->mixing, product(worked_example_mixing(), &canonical), 1e-10);
    NEAR(item(&model->report.kurtosis, 0), -2, 1e-10);
    NEAR(item(&model->report.kurtosis, 1), -1.5, 1e-10);
    NEAR(model->report.criterion, 6.25, 1e-10);
    NEAR(item(&model->report.variance_share, 0), 3.25 / 5, 1e-10);
}

static void check_white_sources(void) {
    const polyad_tensor *mixing = mixing_of_condition(13, 13, 100);
    const polyad_tensor *x = mixed(independent_sources(12000, 13), mixing);
    const polyad_ica *model = fitted(x);
    CHECK(crosstalk(product(&model->unmixing, mixing)) < 0.2);
    polyad_tensor *sources = strided_output(POLYAD_F64, 2, x->extent);
    polyad_tensor *back = empty();
    OK(polyad_ica_transform(model, x, sources));
    OK(polyad_ica_inverse_transform(model, sources, back));
    SAME(sources, mixed(centred(x), &model->unmixing), 1e-12);
    SAME(back, x, 1e-12);
    for (int64_t j = 0; j < 13; j++) {
        NEAR(plain_moment(sources, SHAPE(j, 3)), j == 3, 1e-10);
        NEAR(plain_cumulant(sources, SHAPE(j, j, j, j)), item(&model->report.kurtosis, j), 1e-9);
    }
}

Test(jade, gives_white_sources_that_mix_back_into_the_samples) {
    under_each_kernel_set(check_white_sources);
}

Test(jade, a_reader_or_another_thread_count_gives_the_same_model) {
    const polyad_tensor *x = mixed(independent_sources(20000, 7), mixing_of_condition(7, 7, 1e4));
    const polyad_ica *expected = fitted(x);
    SAME(&fitted(x)->unmixing, &expected->unmixing, 0);
    for (int threads = 1; threads <= 5; threads += 2) {
        polyad_threads_set(threads);
        const polyad_source source = piecewise_source(&(piecewise){x, 999});
        polyad_ica *model = empty_model();
        OK(polyad_ica_fit_source(&source, NULL, model));
        SAME(&model->unmixing, &expected->unmixing, 1e-6);
    }
}

Test(jade, stays_finite_on_a_square_wave_and_a_cauchy_source_in_float32) {
    for (int seed = 0; seed < 40; seed++) {
        const polyad_tensor *sources = zeros(POLYAD_F64, SHAPE(3000, 2));
        for (int t = 0; t < 3000; t++) {
            set(sources, t, 0, t % 64 < 32 ? 1 : -1);
            set(sources, t, 1, tan(M_PI * uniform()));
        }
        const polyad_ica *model =
            fitted(copy_as(POLYAD_F32, mixed(sources, mixing_of_condition(2, 2, 3))));
        CHECK(model->report.rank == 2 && isfinite(norm_of(&model->unmixing)));
        NEAR(item(&model->report.kurtosis, 1), -2, 0.05);
    }
}

Test(jade, finds_the_blink_in_average_referenced_eeg) {
    const polyad_ica *model = fitted(load(shared_file("eeg/eeglab_prepared.npy")));
    CHECK(model->report.rank == 31 && model->unmixing.extent[0] == 31);
    CHECK(model->report.criterion > 30760 && model->report.criterion < 30762.8);
    double highest = 0;
    for (int j = 0; j < 31; j++)
        highest = fmax(highest, item(&model->report.kurtosis, j));
    NEAR(highest, 173.14, 0.01);
}
