#include "tests/support/powers.h"

SUITE(symmetric_cp);

static void expect_terms(const polyad_cp_model *model, const polyad_cp_model *truth,
                         double tolerance) {
    int64_t *partner = kept_memory((size_t)truth->weights.extent[0] * sizeof *partner);
    double score = 0;
    CHECK(model->weights.extent[0] == truth->weights.extent[0]);
    OK(polyad_cp_match(truth, model, partner, &score));
    const polyad_tensor *overlaps = product(adjoint(truth->factors), model->factors);
    EACH_INDEX (i, truth->factors) {
        const double sign = copysign(1, at(overlaps, i[1], partner[i[1]]));
        NEAR(sign * at(model->factors, i[0], partner[i[1]]), get(truth->factors, i), tolerance);
        NEAR(pow(sign, truth->order) * item(&model->weights, partner[i[1]]),
             item(&truth->weights, i[1]), tolerance);
    }
}

Test(symmetric_cp, recovers_planted_terms_and_their_number) {
    static const int64_t CASES[][3] = {{3, 20, 20}, {3, 8, 5},  {4, 20, 120}, {4, 6, 15},
                                       {4, 2, 1},   {5, 8, 36}, {6, 6, 45},   {7, 3, 6}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const polyad_cp_model truth =
            planted_powers((int)CASES[i][0], gaussian(POLYAD_F64, 2, CASES[i] + 1));
        const polyad_cp_model *model =
            symmetric_fit(tensor_of(&truth), 0, (polyad_symmetric_cp_options){0});
        CHECK(model->convergence.stop == POLYAD_CONVERGED && model->relative_error < 1e-10);
        expect_terms(model, &truth, 1e-9);
    }
}

Test(symmetric_cp, reaches_ranks_past_the_power_method) {
    static const int64_t CASES[][3] = {{3, 10, 14}, {4, 6, 17}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const polyad_cp_model truth =
            planted_powers((int)CASES[i][0], gaussian(POLYAD_F64, 2, CASES[i] + 1));
        expect_terms(
            symmetric_fit(tensor_of(&truth), CASES[i][2], (polyad_symmetric_cp_options){0}), &truth,
            1e-9);
    }
}

Test(symmetric_cp, separates_negative_terms_30_degrees_apart) {
    const polyad_cp_model truth =
        planted_powers(4, &(polyad_tensor){.data = (double[]){1, sqrt(0.75), 0, 0.5, 0, 0},
                                           .type = POLYAD_F64,
                                           .order = 2,
                                           .extent = {3, 2},
                                           .stride = {2, 1}});
    set(&truth.weights, 0, 0, -3);
    set(&truth.weights, 1, 0, -1);
    const polyad_cp_model *model =
        symmetric_fit(tensor_of(&truth), 2, (polyad_symmetric_cp_options){0});
    SAME(&model->weights, &truth.weights, 1e-12);
    SAME(model->factors, truth.factors, 1e-12);
    const polyad_cp_model *spare =
        symmetric_fit(tensor_of(&truth), 5, (polyad_symmetric_cp_options){0});
    CHECK(spare->relative_error < 1e-14 && item(&spare->weights, 2) == 0);
}

Test(symmetric_cp, under_noise_fits_at_least_as_well_as_the_planted_model) {
    static const int64_t CASES[][3] = {{3, 12, 8}, {4, 10, 20}, {5, 5, 8}, {6, 4, 8}};
    for (int trial = 0; trial < 16; trial++) {
        const int64_t *size = CASES[trial % 4];
        const polyad_cp_model truth =
            planted_powers((int)size[0], gaussian(POLYAD_F64, 2, size + 1));
        const polyad_tensor *x =
            unpacked(pack(noisy(unpacked(tensor_of(&truth)), trial < 8 ? 1e-3 : 0.2)));
        const polyad_cp_model *model =
            symmetric_fit(pack(trial % 3 ? x : copy_as(POLYAD_F32, x)), trial < 8 ? 0 : size[2],
                          (polyad_symmetric_cp_options){0});
        CHECK(model->weights.extent[0] == size[2] && model->convergence.stop == POLYAD_CONVERGED);
        NEAR(model->relative_error, relative_distance(unpacked(tensor_of(model)), x), 1e-6);
        CHECK(model->relative_error <= relative_distance(unpacked(tensor_of(&truth)), x));
    }
}

Test(symmetric_cp, the_orthogonal_variant_gives_orthonormal_vectors) {
    for (int order = 3; order <= 5; order++) {
        const polyad_cp_model truth = planted_powers(order, orthonormal(POLYAD_F64, 7, order + 2));
        expect_terms(
            symmetric_fit(tensor_of(&truth), 0, (polyad_symmetric_cp_options){.orthogonal = true}),
            &truth, 1e-9);
        const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, order, 5);
        const polyad_cp_model *model =
            symmetric_fit(pack(x), 3, (polyad_symmetric_cp_options){.orthogonal = true});
        SAME(product(adjoint(model->factors), model->factors), identity(3), 1e-12);
        NEAR(model->relative_error, relative_distance(unpacked(tensor_of(model)), x), 1e-12);
    }
}

Test(symmetric_cp, handles_zeros_and_refuses_what_it_cannot_do) {
    const polyad_cp_model *nothing =
        symmetric_fit(pack(zeros(POLYAD_F64, SHAPE(3, 3, 3))), 2, (polyad_symmetric_cp_options){0});
    CHECK(nothing->relative_error == 0 && norm_of(&nothing->weights) == 0 &&
          isfinite(norm_of(nothing->factors)));
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 3, 3));
    REFUSED(polyad_symmetric_cp(pack(symmetric_gaussian(POLYAD_C128, 3, 3)), 1,
                                &(polyad_symmetric_cp_options){.orthogonal = true}, model),
            ARGUMENT, "real tensors");
    REFUSED(polyad_symmetric_cp(pack(zeros(POLYAD_F64, SHAPE(3))), 1, NULL, model), ARGUMENT,
            "order 2");
    REFUSED(polyad_symmetric_cp(a, 1, &(polyad_symmetric_cp_options){.ridge = -1}, model), ARGUMENT,
            "ridge");
    REFUSED(polyad_symmetric_cp(a, 2, &(polyad_symmetric_cp_options){.start = identity(3)}, model),
            ARGUMENT, "the start");
    REFUSED(polyad_symmetric_cp(pack(symmetric_gaussian(POLYAD_F64, 3, 3)), 4,
                                &(polyad_symmetric_cp_options){.orthogonal = true}, model),
            ARGUMENT, "cannot be orthogonal");
}

Test(symmetric_cp, weak_terms_of_an_exact_tensor_of_full_rank_are_kept) {
    for (int trial = 0; trial < 24; trial++) {
        const int64_t n = 2 + trial % 6;
        const polyad_cp_model truth = planted_powers(
            3, trial < 6 ? orthonormal(POLYAD_F64, n, n) : gaussian(POLYAD_F64, SHAPE(n, n)));
        set(&truth.weights, 0, 0, 2000);
        expect_terms(symmetric_fit(tensor_of(&truth), 0,
                                   (polyad_symmetric_cp_options){.orthogonal = trial < 6}),
                     &truth, 1e-6);
    }
}

Test(symmetric_cp, complex_tensors_have_positive_weights) {
    static const int64_t CASES[][3] = {{3, 7, 4}, {3, 7, 9}, {4, 5, 9}, {5, 3, 5}, {2, 5, 3}};
    for (int trial = 0; trial < 10; trial++) {
        const int64_t *size = CASES[trial % 5];
        const polyad_type type = trial < 5 ? POLYAD_C128 : POLYAD_C64;
        polyad_symmetric *a = empty_symmetric();
        OK(polyad_symmetric_from_powers(NULL, gaussian(type, 2, size + 1), (int)size[0], a));
        const polyad_cp_model *model = symmetric_fit(a, 0, (polyad_symmetric_cp_options){0});
        CHECK(model->weights.extent[0] == size[2] && model->rank_choice == POLYAD_RANK_EXACT);
        CHECK(error_of(model, a) < 100 * tolerance_of(type));
        EACH_INDEX (r, &model->weights)
            CHECK(creal(get(&model->weights, r)) > 0 && cimag(get(&model->weights, r)) == 0);
    }
}

Test(symmetric_cp, a_matrix_gives_its_largest_eigenvalues) {
    const polyad_cp_model truth = planted_powers(2, orthonormal(POLYAD_F64, 6, 4));
    for (int r = 0; r < 4; r++)
        set(&truth.weights, r, 0, (double[]){-4, 3, 2, -1}[r]);
    expect_terms(symmetric_fit(tensor_of(&truth), 0, (polyad_symmetric_cp_options){0}), &truth,
                 1e-12);
    NEAR(symmetric_fit(tensor_of(&truth), 2, (polyad_symmetric_cp_options){0})->relative_error,
         sqrt(5.0 / 30), 1e-12);
    CHECK(symmetric_fit(tensor_of(&truth), 0, (polyad_symmetric_cp_options){.relative_error = 0.2})
              ->weights.extent[0] == 3);
}

// Orthogonal terms leave each other alone, so errors and shrinkage follow from the weights.
Test(symmetric_cp, a_relative_error_sets_the_rank_and_a_ridge_shrinks_the_weights) {
    const polyad_cp_model truth = planted_powers(4, orthonormal(POLYAD_F64, 8, 5));
    for (int r = 0; r < 5; r++)
        set(&truth.weights, r, 0, pow(-0.1, r));
    const polyad_symmetric *a = tensor_of(&truth);
    const polyad_cp_model *model =
        symmetric_fit(a, 0, (polyad_symmetric_cp_options){.relative_error = 0.005});
    CHECK(model->weights.extent[0] == 3 && model->rank_choice == POLYAD_RANK_BY_ERROR);
    NEAR(model->relative_error, error_of(model, a), 1e-12);
    NEAR(item(&model->spectrum, 1), 0.1, 1e-12);
    CHECK(symmetric_fit(a, 2, (polyad_symmetric_cp_options){.relative_error = 0.005})
              ->weights.extent[0] == 2);
    model = symmetric_fit(a, 1, (polyad_symmetric_cp_options){.ridge = 0.25});
    NEAR(item(&model->weights, 0), 0.8, 1e-9);
    NEAR(model->relative_error, error_of(model, a), 1e-12);
    const polyad_symmetric *noise = pack(symmetric_gaussian(POLYAD_F64, 3, 6));
    CHECK(error_of(symmetric_fit(noise, 0, (polyad_symmetric_cp_options){.relative_error = 0.3}),
                   noise) <= 0.3);
}

Test(symmetric_cp, a_start_is_the_only_one_and_is_left_untouched) {
    const polyad_cp_model truth = planted_powers(3, orthonormal(POLYAD_F64, 5, 2));
    set(&truth.weights, 0, 0, 2);
    set(&truth.weights, 1, 0, 1);
    polyad_tensor weaker;
    OK(polyad_slice(truth.factors, 1, 1, 1, 1, &weaker));
    const polyad_tensor *start = noisy(copy_as(POLYAD_F32, &weaker), 0.05);
    const polyad_tensor *before = copy_as(POLYAD_F32, start);
    const polyad_cp_model *model =
        symmetric_fit(tensor_of(&truth), 0, (polyad_symmetric_cp_options){.start = start});
    CHECK(model->starts == 1);
    NEAR(fabs(item(&model->weights, 0)), 1, 1e-9);
    SAME(start, before, 0);
}
