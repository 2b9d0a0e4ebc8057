#include "tests/support/support.h"

SUITE(cp);

static polyad_cp_model planted(polyad_type type, int64_t rank, int order, const int64_t *extent) {
    polyad_cp_model model = {.order = order, .weights = *zeros(type, SHAPE(rank))};
    for (int64_t r = 0; r < rank; r++)
        set(&model.weights, r, 0, 1 + uniform());
    for (int n = 0; n < order; n++)
        model.factors[n] = *gaussian(type, SHAPE(extent[n], rank));
    return model;
}

static polyad_tensor *expanded(const polyad_cp_model *model) {
    int64_t extent[POLYAD_MAX_ORDER] = {0};
    for (int n = 0; n < model->order; n++)
        extent[n] = model->factors[n].extent[0];
    polyad_tensor *x = zeros(model->weights.type, model->order, extent);
    EACH_INDEX (i, x) {
        double complex sum = 0;
        for (int64_t r = 0; r < model->weights.extent[0]; r++) {
            double complex term = cell(&model->weights, r, 0);
            for (int n = 0; n < model->order; n++)
                term *= cell(&model->factors[n], i[n], r);
            sum += term;
        }
        put(x, i, sum);
    }
    return x;
}

static polyad_cp_model *fitted(const polyad_tensor *x, int64_t rank, polyad_cp_options options) {
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_cp(x, rank, &options, model));
    return model;
}

static double score_of(const polyad_cp_model *a, const polyad_cp_model *b) {
    double score = 0;
    OK(polyad_cp_match(a, b, NULL, &score));
    return score;
}

Test(cp, recovers_planted_factors_in_canonical_form) {
    for (int trial = 0; trial < 16; trial++) {
        const int order = 3 + trial / 4;
        const int64_t side = (int64_t[]){18, 8, 5, 4}[trial / 4];
        const polyad_cp_model truth =
            planted(POLYAD_F32 + trial % 4, 5, order,
                    (int64_t[]){side + 1, side, side - 1, side, side, side});
        const polyad_tensor *x = expanded(&truth);
        const polyad_cp_model *model = fitted(x, 5, (polyad_cp_options){0});
        polyad_tensor *rebuilt = empty();
        OK(polyad_cp_reconstruct(model, rebuilt));
        CHECK(model->convergence.stop == POLYAD_CONVERGED && !model->is_degenerate);
        SAME(rebuilt, x, 10 * tolerance_of(x->type));
        NEAR(score_of(&truth, model), 1, 100 * tolerance_of(x->type));
        for (int64_t r = 0; r < 5; r++) {
            CHECK(item(&model->weights, r) > (r < 4 ? item(&model->weights, r + 1) : 0));
            polyad_tensor vector;
            OK(polyad_select(&model->factors[0], 1, r, &vector));
            double complex largest = 0;
            EACH_INDEX (i, &vector)
                largest = cabs(get(&vector, i)) > cabs(largest) ? get(&vector, i) : largest;
            NEAR(largest / cabs(largest), norm_of(&vector), 1e-6);
        }
    }
}

Test(cp, under_noise_fits_at_least_as_well_as_the_planted_model) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_cp_model truth =
            planted(POLYAD_F32 + trial % 4, 6, 3, (int64_t[]){trial < 4 ? 20 : 4, 15, 12});
        const polyad_tensor *x = noisy(expanded(&truth), 0.2);
        const polyad_cp_model *model = fitted(x, 6, (polyad_cp_options){0});
        NEAR(model->relative_error, relative_distance(expanded(model), x), 1e-5);
        CHECK(model->relative_error <= relative_distance(expanded(&truth), x));
    }
}

Test(cp, missing_entries_are_recovered_and_not_counted) {
    for (int trial = 0; trial < 4; trial++) {
        const polyad_cp_model truth =
            planted(trial % 2 ? POLYAD_F64 : POLYAD_C128, 3, 3, (int64_t[]){12, 13, 14});
        const polyad_tensor *x = noisy(expanded(&truth), trial < 2 ? 0 : 0.1);
        EACH_INDEX (i, x)
            if (uniform() < 0.5)
                put(x, i, NAN);
        const polyad_cp_model *model = fitted(x, 3, (polyad_cp_options){0});
        const polyad_tensor *rebuilt = expanded(model);
        EACH_INDEX (i, x) {
            if (isnan(creal(get(x, i)))) {
                put(x, i, 0);
                put(rebuilt, i, 0);
            }
        }
        NEAR(model->relative_error, relative_distance(rebuilt, x), 1e-12);
        NEAR(score_of(&truth, model), 1, trial < 2 ? 1e-9 : 0.03);
    }
}

Test(cp, ones_and_zeros_fit_exactly_with_finite_factors) {
    for (int trial = 0; trial < 4; trial++) {
        polyad_tensor *x = zeros(POLYAD_F64, SHAPE(trial < 2 ? 3 : 30, 4, 5));
        OK(polyad_fill((polyad_scalar){trial % 2}, x));
        const polyad_cp_model *model = fitted(x, 2, (polyad_cp_options){0});
        NEAR(model->relative_error, 0, 1e-14);
        SAME(expanded(model), x, 1e-14);
        NEAR(norm_of(&model->factors[1]), sqrt(2), 1e-14);
    }
    polyad_tensor *nothing = zeros(POLYAD_F64, SHAPE(2, 2));
    OK(polyad_fill((polyad_scalar){NAN}, nothing));
    REFUSED(polyad_cp(nothing, 1, NULL, EMPTY(polyad_cp_model)), DATA, "every entry");
    REFUSED(polyad_cp(identity(2), 0, NULL, EMPTY(polyad_cp_model)), ARGUMENT, "rank");
}

Test(cp, meets_the_reference_values_on_real_data) {
    const polyad_tensor *amino = amino_acids();
    NEAR(pow(fitted(amino, 3, (polyad_cp_options){0})->relative_error * norm_of(amino), 2),
         1445109.78, 0.05);
    const polyad_tensor *responses = load(shared_file("tensors/IL2_Response_Tensor.npy"));
    const polyad_cp_model *two = fitted(responses, 2, (polyad_cp_options){0});
    NEAR(two->relative_error, 0.31824525, 1e-8);
    CHECK(!two->is_degenerate && fitted(responses, 3, (polyad_cp_options){0})->is_degenerate);
}

Test(cp, matching_finds_the_best_pairing) {
    const polyad_cp_model a = planted(POLYAD_F64, 5, 2, (int64_t[]){3, 3});
    const polyad_cp_model b = planted(POLYAD_F64, 6, 2, (int64_t[]){3, 3});
    double pair_scores[5][6];
    for (int64_t pair = 0; pair < 30; pair++) {
        polyad_cp_model terms[] = {a, b};
        for (int m = 0; m < 2; m++) {
            OK(polyad_slice(&terms[m].weights, 0, m ? pair % 6 : pair / 6, 1, 1,
                            &terms[m].weights));
            for (int n = 0; n < 2; n++)
                OK(polyad_slice(&terms[m].factors[n], 1, m ? pair % 6 : pair / 6, 1, 1,
                                &terms[m].factors[n]));
        }
        const polyad_tensor *x = expanded(&terms[0]);
        const polyad_tensor *y = expanded(&terms[1]);
        double overlap = 0;
        EACH_INDEX (i, x)
            overlap += creal(get(x, i) * get(y, i));
        pair_scores[pair / 6][pair % 6] = fmax(0, overlap) / pow(fmax(norm_of(x), norm_of(y)), 2);
    }
    double best = 0;
    const polyad_tensor choices = polyad_tensor_view(POLYAD_F64, NULL, SHAPE(6, 6, 6, 6, 6), NULL);
    EACH_INDEX (i, &choices) {
        unsigned used = 0;
        double sum = 0;
        for (int r = 0; r < 5; r++) {
            used |= 1U << i[r];
            sum += pair_scores[r][i[r]];
        }
        best = __builtin_popcount(used) == 5 ? fmax(best, sum / 5) : best;
    }
    NEAR(score_of(&a, &b), best, 1e-12);
    NEAR(score_of(&a, &a), 1, 1e-12);
}

Test(cp, spare_terms_and_weak_ones_do_not_spoil_an_exact_fit) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_cp_model few =
            planted(trial % 2 ? POLYAD_F32 : POLYAD_C64, 2, 3, (int64_t[]){20, 20, 20});
        NEAR(relative_distance(expanded(fitted(expanded(&few), 8, (polyad_cp_options){0})),
                               expanded(&few)),
             0, 1e-4);
        const polyad_cp_model graded = planted(POLYAD_F64, 4, 3, (int64_t[]){15, 12, 10});
        for (int r = 0; r < 4; r++)
            set(&graded.weights, r, 0, pow(0.1, r));
        NEAR(score_of(&graded, fitted(expanded(&graded), 4, (polyad_cp_options){0})), 1, 1e-6);
    }
}

// For x y z, whose largest value on the sphere is 2 / sqrt(3), the axes are stationary and give 0.
Test(cp, structured_tensors_do_not_trap_the_default_starts) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(3, 3, 3));
    EACH_INDEX (i, x)
        put(x, i, i[0] != i[1] && i[1] != i[2] && i[0] != i[2]);
    polyad_symmetric_tucker_model *tucker = EMPTY(polyad_symmetric_tucker_model);
    polyad_diagonalization *diagonal = EMPTY(polyad_diagonalization);
    OK(polyad_symmetric_tucker(pack(x), &(polyad_symmetric_tucker_options){.rank = 1}, tucker));
    OK(polyad_diagonalize(pack(x), NULL, diagonal));
    NEAR(tucker->relative_error, sqrt(7.0 / 9), 1e-8);
    NEAR(fitted(x, 1, (polyad_cp_options){0})->relative_error, sqrt(7.0 / 9), 1e-8);
    CHECK(diagonal->criterion > 4.0 / 3);
}

static int count_exact(polyad_type type, double grading, int64_t rank, int order,
                       const int64_t *extent) {
    int exact = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        polyad_cp_model model = planted(type, rank, order, extent);
        for (int64_t r = 0; r < rank; r++)
            set(&model.weights, r, 0, pow(grading, (double)r / (double)(rank - 1)));
        exact += fitted(expanded(&model), rank, (polyad_cp_options){.seed = seed})->relative_error <
                 1e-11;
    }
    return exact;
}

Test(cp, is_exact_by_default_for_graded_weights_and_more_terms_than_rows) {
    CHECK(count_exact(POLYAD_F64, 1e-6, 6, SHAPE(9, 10, 11)) == 20);
    CHECK(count_exact(POLYAD_C128, 1e-6, 6, SHAPE(9, 10, 11)) == 20);
    CHECK(count_exact(POLYAD_F64, 1e-6, 4, SHAPE(3, 6, 2, 5)) == 20);
    CHECK(count_exact(POLYAD_F64, 1, 12, SHAPE(5, 5, 40)) >= 19);
}

Test(cp, recovers_nonnegative_terms_and_scores_their_slices_again) {
    for (int trial = 0; trial < 4; trial++) {
        const polyad_cp_model truth =
            planted(trial % 2 ? POLYAD_F32 : POLYAD_F64, 3, 3, (int64_t[]){12, 15, 9});
        for (int n = 0; n < 3; n++)
            EACH_INDEX (i, &truth.factors[n])
                put(&truth.factors[n], i,
                    n == 1 ? exp(-pow((double)(i[0] - 4 * i[1] - 3) / 3, 2))
                           : fmax(uniform() - 0.2, 0));
        const polyad_tensor *x = expanded(&truth);
        EACH_INDEX (i, x)
            if (trial > 1 && (i[0] + 2 * i[1] + i[2]) % 5 == 0)
                put(x, i, NAN);
        const polyad_cp_model *model = fitted(
            x, 3, (polyad_cp_options){.nonnegative = POLYAD_ALL_MODES, .unimodal = POLYAD_MODE(1)});
        NEAR(score_of(&truth, model), 1, 1e-3);
        NEAR(model->core_consistency, 100, 1e-3);
        CHECK(model->nonnegative == 7);
        polyad_cp_model *again = EMPTY(polyad_cp_model);
        OK(polyad_cp_project(model, x, 2, NULL, again));
        NEAR(relative_distance(&again->factors[2], &model->factors[2]), 0, 1e-4);
        CHECK(polyad_cp(x, 3, &(polyad_cp_options){.fixed = POLYAD_MODE(3)}, again) ==
              POLYAD_ERROR_ARGUMENT);
    }
}
