#include "tests/support/signals.h"

SUITE(measures);

static polyad_tensor *matrix(int64_t rows, int64_t columns, const double *entries) {
    const polyad_tensor view = polyad_matrix_const_view(POLYAD_F64, entries, rows, columns);
    return copy_as(POLYAD_F64, &view);
}

Test(measures, equal_their_definitions_on_a_small_case) {
    const polyad_tensor *unmixing =
        matrix(2, 2, (double[]){0.2, -2, 1, 0.5}); // the rows are swapped
    polyad_separation_quality *quality = EMPTY(polyad_separation_quality);
    OK(polyad_separation_measure(unmixing, identity(2), matrix(2, 2, (double[]){0.1, 0, 0, 0.4}),
                                 quality));
    SAME(&quality->isr, matrix(2, 2, (double[]){1, 0.25, 0.04, 4}), 1e-15);
    SAME(&quality->sir, matrix(2, 2, (double[]){1, 4, 100, 1}), 1e-15);
    NEAR(item(&quality->snr, 0), 1 / 0.2, 1e-14);
    NEAR(item(&quality->sinr, 1), 4 / (0.04 + 1.604), 1e-14);
    double index = 0;
    OK(polyad_amari_index(unmixing, identity(2), &index));
    NEAR(index, (0.1 + 0.5 + 0.2 + 0.25) / 4, 1e-15);
    OK(polyad_minimum_distance_index(unmixing, identity(2), &index));
    NEAR(index, sqrt(2 - 1 / 1.25 - 4 / 4.04), 1e-15);
    REFUSED(polyad_rejection_rates(matrix(2, 2, (double[]){1, 2, 2, 4}), identity(2), empty()),
            DATA, "not independent");
}

Test(measures, ignore_order_and_phase) {
    const polyad_tensor *mixing = gaussian(POLYAD_C128, SHAPE(7, 5));
    const polyad_tensor *scramble = zeros(POLYAD_C128, SHAPE(5, 5));
    int order[5] = {0};
    shuffle(5, order);
    for (int j = 0; j < 5; j++)
        set(scramble, order[j], j, cexp(imaginary(j + 1)));
    const polyad_tensor *near = noisy(copy_as(POLYAD_C128, mixing), 0.01);
    polyad_tensor *aligned = empty();
    polyad_tensor *rates = empty();
    polyad_tensor *filters[] = {empty(), empty()};
    double values[3] = {0};
    OK(polyad_mixing_error(product(near, scramble), mixing, false, aligned, &values[0]));
    CHECK(values[0] <= 0.01 * norm_of(mixing));
    NEAR(values[0], relative_distance(aligned, mixing) * norm_of(mixing), 1e-14);
    OK(polyad_beamform(POLYAD_LCMV, near, NULL, filters[0]));
    OK(polyad_rejection_rates(product(near, scramble), mixing, rates));
    const polyad_tensor *global = product(filters[0], mixing);
    EACH_INDEX (i, rates)
        NEAR(get(rates, i), pow(cabs(get(global, i)), 2), 1e-12);
    OK(polyad_beamform(POLYAD_LCMV, product(mixing, scramble), NULL, filters[1]));
    OK(polyad_amari_index(filters[1], mixing, &values[1]));
    OK(polyad_minimum_distance_index(filters[1], mixing, &values[2]));
    NEAR(values[1] + values[2], 0, 1e-13);
}

Test(measures, mvdr_is_distortionless_and_has_the_highest_sinr) {
    const polyad_tensor *mixing = gaussian(POLYAD_C128, SHAPE(5, 3));
    const polyad_tensor *root = gaussian(POLYAD_C128, SHAPE(5, 6));
    const polyad_tensor *noise = product(root, adjoint(root));
    polyad_tensor *covariance = empty();
    polyad_tensor *filters = empty();
    polyad_separation_quality *best = EMPTY(polyad_separation_quality);
    EACH_INDEX (i, noise)
        put(noise, i, get(noise, i) / 100);
    OK(polyad_add((polyad_scalar){1}, product(mixing, adjoint(mixing)), (polyad_scalar){1}, noise,
                  covariance));
    OK(polyad_beamform(POLYAD_MVDR, mixing, covariance, filters));
    OK(polyad_separation_measure(filters, mixing, noise, best));
    for (int trial = 0; trial < 30; trial++) {
        polyad_separation_quality *other = EMPTY(polyad_separation_quality);
        OK(polyad_separation_measure(noisy(copy_as(POLYAD_C128, filters), 1e-3), mixing, noise,
                                     other));
        NEAR(cell(product(filters, mixing), trial % 3, trial % 3), 1, 1e-12);
        CHECK(item(&other->sinr, trial % 3) < item(&best->sinr, trial % 3));
    }
}

static void check_exact_bounds(void) {
    for (int run = 0; run < 150; run++) {
        const polyad_tensor *mixing = mixing_of_condition(5, 2, 1 + run % 5);
        const polyad_tensor *x = noisy(mixed(independent_sources(100, 2), mixing), 0.1);
        polyad_ica *model = empty_model();
        polyad_tensor *rates = empty();
        polyad_tensor *bound = empty();
        double errors[2] = {0};
        OK(polyad_ica_fit(x,
                          &(polyad_ica_options){
                              .method = method_under_test, .components = 2, .white_noise = true},
                          model));
        OK(polyad_rejection_rates(&model->mixing, mixing, rates));
        OK(polyad_interference_bound(&model->mixing, mixing, bound));
        OK(polyad_mixing_error(&model->mixing, mixing, run % 2, NULL, &errors[0]));
        OK(polyad_mixing_error_bound(&model->mixing, mixing, run % 2, &errors[1]));
        CHECK(at(rates, 0, 1) + at(rates, 1, 0) >= at(bound, 0, 1) && at(bound, 0, 1) > 0 &&
              errors[0] >= errors[1] && errors[1] > 0);
    }
}

Test(measures, no_run_beats_theorems_three_and_four) {
    under_each_method(check_exact_bounds);
}

Test(measures, the_bounds_of_a_known_whitening_error_follow_the_theorems) {
    const polyad_tensor *mixing =
        matrix(2, 2, (double[]){1.25, 0.75, 0.75, 1.25}); // singular values 2 and 1/2
    const polyad_tensor *estimate = orthonormal(POLYAD_F64, 2, 2);
    polyad_tensor *bound = empty();
    double error = 0;
    OK(polyad_interference_bound(estimate, mixing, bound));
    OK(polyad_mixing_error_bound(estimate, mixing, false, &error));
    NEAR(at(bound, 1, 0), 1.875 * 1.875 / 4.25, 1e-14);
    NEAR(error * error, 4.25 + 2 - 2 * 2.5, 1e-14);
}

Test(measures, cardosos_formulas_give_their_known_values) {
    const double k[] = {-1, -1, -0.68, -0.68, 0}; // PSK, 16-QAM and Gaussian
    const double l[] = {0, 0, 0.2176, 0.2176, 2};
    const polyad_tensor *mixing = orthonormal(POLYAD_C128, 7, 5);
    polyad_tensor *rates = empty();
    polyad_tensor *bound = empty();
    OK(polyad_jade_rates(mixing, 0, k, l, rates));
    const double expected[][3] = {{0, 1, 0.25},  {0, 2, 0.147}, {2, 0, 0.515},
                                  {2, 3, 0.485}, {0, 4, 0},     {4, 0, 1}};
    for (int i = 0; i < 6; i++)
        NEAR(at(rates, (int64_t)expected[i][0], (int64_t)expected[i][1]), expected[i][2], 6e-4);
    OK(polyad_jade_rates(mixing, 0.01, k, l, rates));
    OK(polyad_pairwise_bound(mixing, 0.01, bound));
    NEAR(at(rates, 0, 1), (1 + 0.01 * 6) / 4, 1e-14);
    NEAR(at(bound, 0, 1), 1.01 * 1.01 / 2, 1e-14);
    const polyad_tensor *tilted =
        matrix(3, 2, (double[]){1, -1, 0, 1, 0, 0}); // (M'M)^-1 = [2, 1; 1, 1]
    polyad_tensor *pair = empty();
    OK(polyad_pairwise_bound(tilted, 0.5, pair));
    NEAR(at(pair, 0, 1), (2 * 1.5 + 0.25 * 3) / 2, 1e-14);
    OK(polyad_pairwise_bound(copy_as(POLYAD_C128, tilted), 0.5, pair));
    NEAR(at(pair, 0, 1), (2 * 1.5 + 0.25) / 2, 1e-14);
    REFUSED(polyad_jade_rates(tilted, 0.5, k, l, pair), ARGUMENT, "complex");
}
