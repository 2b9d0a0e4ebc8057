#include "tests/support/support.h"

SUITE(symmetric_cp);

// Unit vectors, with weights of either sign and of magnitude 1 to 2.
static polyad_cp_model planted(int order, const polyad_tensor *vectors) {
    polyad_cp_model model = {.order = order,
                             .weights = *zeros(POLYAD_F64, SHAPE(vectors->extent[1]))};
    for (int64_t r = 0; r < vectors->extent[1]; r++) {
        polyad_tensor vector;
        OK(polyad_select(vectors, 1, r, &vector));
        OK(polyad_scale((polyad_scalar){1 / norm_of(&vector)}, &vector, &vector));
        set(&model.weights, r, 0, copysign(1 + uniform(), uniform() - 0.5));
    }
    for (int n = 0; n < order; n++)
        model.factors[n] = *vectors;
    return model;
}

static polyad_symmetric *tensor_of(const polyad_cp_model *model) {
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetric_cp_reconstruct(model, a));
    return a;
}

static polyad_cp_model *fitted(const polyad_symmetric *a, int64_t rank,
                               polyad_symmetric_cp_options options) {
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_symmetric_cp(a, rank, &options, model));
    return model;
}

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
            planted((int)CASES[i][0], gaussian(POLYAD_F64, 2, CASES[i] + 1));
        const polyad_cp_model *model =
            fitted(tensor_of(&truth), 0, (polyad_symmetric_cp_options){0});
        CHECK(model->convergence.stop == POLYAD_CONVERGED && model->relative_error < 1e-10);
        expect_terms(model, &truth, 1e-9);
    }
}

Test(symmetric_cp, reaches_ranks_past_the_power_method) {
    static const int64_t CASES[][3] = {{3, 10, 14}, {4, 6, 17}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const polyad_cp_model truth =
            planted((int)CASES[i][0], gaussian(POLYAD_F64, 2, CASES[i] + 1));
        expect_terms(fitted(tensor_of(&truth), CASES[i][2], (polyad_symmetric_cp_options){0}),
                     &truth, 1e-9);
    }
}

Test(symmetric_cp, separates_negative_terms_30_degrees_apart) {
    const polyad_cp_model truth =
        planted(4, &(polyad_tensor){.data = (double[]){1, sqrt(0.75), 0, 0.5, 0, 0},
                                    .type = POLYAD_F64,
                                    .order = 2,
                                    .extent = {3, 2},
                                    .stride = {2, 1}});
    set(&truth.weights, 0, 0, -3);
    set(&truth.weights, 1, 0, -1);
    const polyad_cp_model *model = fitted(tensor_of(&truth), 2, (polyad_symmetric_cp_options){0});
    SAME(&model->weights, &truth.weights, 1e-12);
    SAME(model->factors, truth.factors, 1e-12);
    const polyad_cp_model *spare = fitted(tensor_of(&truth), 5, (polyad_symmetric_cp_options){0});
    CHECK(spare->relative_error < 1e-14 && item(&spare->weights, 2) == 0);
}

Test(symmetric_cp, under_noise_fits_at_least_as_well_as_the_planted_model) {
    static const int64_t CASES[][3] = {{3, 12, 8}, {4, 10, 20}, {5, 5, 8}, {6, 4, 8}};
    for (int trial = 0; trial < 16; trial++) {
        const int64_t *size = CASES[trial % 4];
        const polyad_cp_model truth = planted((int)size[0], gaussian(POLYAD_F64, 2, size + 1));
        const polyad_tensor *x =
            unpacked(pack(noisy(unpacked(tensor_of(&truth)), trial < 8 ? 1e-3 : 0.2)));
        const polyad_cp_model *model =
            fitted(pack(trial % 3 ? x : copy_as(POLYAD_F32, x)), trial < 8 ? 0 : size[2],
                   (polyad_symmetric_cp_options){0});
        CHECK(model->weights.extent[0] == size[2] && model->convergence.stop == POLYAD_CONVERGED);
        NEAR(model->relative_error, relative_distance(unpacked(tensor_of(model)), x), 1e-6);
        CHECK(model->relative_error <= relative_distance(unpacked(tensor_of(&truth)), x));
    }
}

Test(symmetric_cp, the_orthogonal_variant_gives_orthonormal_vectors) {
    for (int order = 3; order <= 5; order++) {
        const polyad_cp_model truth = planted(order, orthonormal(POLYAD_F64, 7, order + 2));
        expect_terms(
            fitted(tensor_of(&truth), 0, (polyad_symmetric_cp_options){.orthogonal = true}), &truth,
            1e-9);
        const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, order, 5);
        const polyad_cp_model *model =
            fitted(pack(x), 3, (polyad_symmetric_cp_options){.orthogonal = true});
        SAME(product(adjoint(model->factors), model->factors), identity(3), 1e-12);
        NEAR(model->relative_error, relative_distance(unpacked(tensor_of(model)), x), 1e-12);
    }
}

Test(symmetric_cp, handles_zeros_and_refuses_what_it_cannot_do) {
    const polyad_cp_model *nothing =
        fitted(pack(zeros(POLYAD_F64, SHAPE(3, 3, 3))), 2, (polyad_symmetric_cp_options){0});
    CHECK(nothing->relative_error == 0 && norm_of(&nothing->weights) == 0 &&
          isfinite(norm_of(nothing->factors)));
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    REFUSED(polyad_symmetric_cp(pack(symmetric_gaussian(POLYAD_C128, 3, 3)), 1, NULL, model),
            ARGUMENT, "real tensors");
    REFUSED(polyad_symmetric_cp(pack(identity(3)), 1, NULL, model), ARGUMENT, "order 3");
    REFUSED(polyad_symmetric_cp(pack(symmetric_gaussian(POLYAD_F64, 4, 6)), 0, NULL, model), DATA,
            "no gap");
    REFUSED(polyad_symmetric_cp(pack(symmetric_gaussian(POLYAD_F64, 3, 3)), 4,
                                &(polyad_symmetric_cp_options){.orthogonal = true}, model),
            ARGUMENT, "cannot be orthogonal");
}

Test(symmetric_cp, weak_terms_of_an_exact_tensor_of_full_rank_are_kept) {
    for (int trial = 0; trial < 24; trial++) {
        const int64_t n = 2 + trial % 6;
        const polyad_cp_model truth = planted(3, trial < 6 ? orthonormal(POLYAD_F64, n, n)
                                                           : gaussian(POLYAD_F64, SHAPE(n, n)));
        set(&truth.weights, 0, 0, 2000);
        expect_terms(
            fitted(tensor_of(&truth), 0, (polyad_symmetric_cp_options){.orthogonal = trial < 6}),
            &truth, 1e-6);
    }
}
