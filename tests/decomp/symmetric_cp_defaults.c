// The defaults on fresh draws of inputs that are not generic.
#include "tests/support/powers.h"
#include "tests/support/signals.h"

SUITE(symmetric_cp_defaults);

enum {
    DRAWS = 20
};

typedef polyad_symmetric *generator(void);

static polyad_symmetric *of_vectors(int order, const polyad_tensor *vectors) {
    const polyad_cp_model truth = planted_powers(order, vectors);
    return tensor_of(&truth);
}

static polyad_symmetric *six_terms_in_five_of_twenty_dimensions(void) {
    return of_vectors(
        3, product(gaussian(POLYAD_F64, SHAPE(20, 5)), gaussian(POLYAD_F64, SHAPE(5, 6))));
}

// With one covariance for all, it is the third central moment of the means.
static polyad_symmetric *cumulant_of_six_gaussians(void) {
    const polyad_tensor *means = gaussian(POLYAD_F64, SHAPE(6, 12));
    const polyad_tensor *draws = zeros(POLYAD_F64, SHAPE(40, 12));
    for (int64_t t = 0; t < 40; t++) {
        const int64_t cluster = t < 18 ? t % 6 : below(6);
        for (int64_t c = 0; c < 12; c++)
            set(draws, t, c, at(means, cluster, c));
    }
    return pack(cumulant_of(draws, 3));
}

static polyad_symmetric *twelve_terms(void) {
    return of_vectors(3, gaussian(POLYAD_F64, SHAPE(10, 12)));
}

static polyad_symmetric *fifteen_terms(void) {
    return of_vectors(3, gaussian(POLYAD_F64, SHAPE(10, 15)));
}

static polyad_symmetric *positive_terms(void) {
    const polyad_tensor *vectors = zeros(POLYAD_F64, SHAPE(8, 10));
    EACH_INDEX (i, vectors)
        put(vectors, i, uniform());
    return of_vectors(3, vectors);
}

static polyad_symmetric *graded_terms(void) {
    const polyad_cp_model truth = planted_powers(4, gaussian(POLYAD_F64, SHAPE(6, 12)));
    for (int r = 0; r < 12; r++)
        set(&truth.weights, r, 0, pow(-0.3, r));
    return tensor_of(&truth);
}

// Channels in unlike units, the last a thousandth of the first.
static polyad_symmetric *of_graded_channels(int order, int64_t dimension, int64_t rank) {
    const polyad_tensor *vectors = gaussian(POLYAD_F64, SHAPE(dimension, rank));
    for (int64_t i = 0; i < dimension; i++)
        for (int64_t r = 0; r < rank; r++)
            set(vectors, i, r, at(vectors, i, r) * pow(1e-3, (double)i / (double)(dimension - 1)));
    return of_vectors(order, vectors);
}

static polyad_symmetric *cubic_of_graded_channels(void) {
    return of_graded_channels(3, 8, 11);
}

static polyad_symmetric *quartic_of_graded_channels(void) {
    return of_graded_channels(4, 6, 10);
}

static polyad_symmetric *rotated_xyzw(void) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(4, 4, 4, 4));
    polyad_symmetric *monomial = empty_symmetric();
    polyad_symmetric *rotated = empty_symmetric();
    put(x, (int64_t[]){0, 1, 2, 3}, 1);
    OK(polyad_symmetrize(x, monomial));
    OK(polyad_symmetric_transform(monomial, below(2) ? identity(4) : orthonormal(POLYAD_F64, 4, 4),
                                  rotated));
    return rotated;
}

static void expect_exact(generator *draw, int64_t rank) {
    for (int is_given = 0; is_given < 2; is_given++) {
        int right = 0;
        for (uint64_t seed = 0; seed < DRAWS; seed++) {
            const polyad_symmetric *a = draw();
            const polyad_cp_model *model =
                symmetric_fit(a, is_given ? rank : 0, (polyad_symmetric_cp_options){.seed = seed});
            const bool is_exact = error_of(model, a) < 1e-10;
            CHECK(is_exact || model->notes.count > 0);
            right += is_exact && model->weights.extent[0] == rank;
        }
        CHECK(right >= DRAWS - 1);
    }
}

Test(symmetric_cp_defaults, more_terms_than_the_dimensions_that_they_span) {
    expect_exact(six_terms_in_five_of_twenty_dimensions, 6);
    expect_exact(cumulant_of_six_gaussians, 6);
}

Test(symmetric_cp_defaults, more_terms_than_dimensions) {
    expect_exact(twelve_terms, 12);
    expect_exact(fifteen_terms, 15);
    expect_exact(positive_terms, 10);
}

Test(symmetric_cp_defaults, weights_from_one_to_a_millionth) {
    expect_exact(graded_terms, 12);
}

Test(symmetric_cp_defaults, channels_from_one_to_a_thousandth) {
    expect_exact(cubic_of_graded_channels, 11);
    expect_exact(quartic_of_graded_channels, 10);
}

Test(symmetric_cp_defaults, a_rank_far_too_high_falls_to_about_the_generic_one) {
    const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 3, 8));
    const polyad_cp_model *model = symmetric_fit(a, 500, (polyad_symmetric_cp_options){0});
    CHECK(error_of(model, a) < 1e-10);
    CHECK(at(&model->weights, 17, 0) == 0); // 120 entries take 15 terms
    NOTED(&model->notes, LOWER_RANK, "of 500");
}

Test(symmetric_cp_defaults, an_error_that_is_not_met_is_noted) {
    const polyad_symmetric *a = of_vectors(4, gaussian(POLYAD_F64, SHAPE(5, 4)));
    const polyad_symmetric *matrix = of_vectors(2, gaussian(POLYAD_F64, SHAPE(5, 4)));
    const polyad_symmetric_cp_options plain = {.relative_error = 1e-6};
    const polyad_symmetric_cp_options ridged = {.relative_error = 1e-6, .ridge = 1};
    const polyad_symmetric_cp_options orthogonal = {.relative_error = 1e-6, .orthogonal = true};
    NOTED(&symmetric_fit(a, 2, plain)->notes, ERROR_NOT_MET, "above the 1e-06");
    NOTED(&symmetric_fit(matrix, 2, plain)->notes, ERROR_NOT_MET, "at rank 2");
    NOTED(&symmetric_fit(a, 0, ridged)->notes, ERROR_NOT_MET, "at rank 4");
    NOTED(&symmetric_fit(a, 0, orthogonal)->notes, ERROR_NOT_MET, "at rank 5");
    CHECK(symmetric_fit(a, 0, plain)->notes.count == 0);
    CHECK(
        symmetric_fit(a, 0, (polyad_symmetric_cp_options){.relative_error = 1e-30})->notes.count ==
        0);
}

Test(symmetric_cp_defaults, subnormal_weights_are_not_degenerate) {
    const polyad_cp_model truth = planted_powers(3, orthonormal(POLYAD_F64, 4, 2));
    set(&truth.weights, 0, 0, 2e-310);
    set(&truth.weights, 1, 0, 1e-310);
    CHECK(!symmetric_fit(tensor_of(&truth), 2, (polyad_symmetric_cp_options){0})->is_degenerate);
}

Test(symmetric_cp_defaults, a_monomial_is_exact_but_not_unique) {
    expect_exact(rotated_xyzw, 8);
    NOTED(&symmetric_fit(rotated_xyzw(), 8, (polyad_symmetric_cp_options){0})->notes, NOT_UNIQUE,
          "rank 8");
    NOTED(&symmetric_fit(rotated_xyzw(), 7, (polyad_symmetric_cp_options){0})->notes, INEXACT,
          "allows an exact fit");
}

Test(symmetric_cp_defaults, a_sample_cumulant_has_the_rank_of_its_sources) {
    int right = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const polyad_tensor *x = noisy(
            mixed(independent_sources(10000, 5), gaussian(POLYAD_F64, SHAPE(8 + below(5), 5))),
            0.1);
        const polyad_cp_model *model =
            symmetric_fit(pack(cumulant_of(x, 4)), 0, (polyad_symmetric_cp_options){0});
        right += model->weights.extent[0] == 5;
        if (!polyad_notes_find(&model->notes, POLYAD_NOTE_DOUBTFUL_RANK))
            NOTED(&model->notes, ESTIMATED_RANK, "counts as noise");
    }
    CHECK(right >= 17);
}

Test(symmetric_cp_defaults, one_term_is_the_best_rank_one) {
    for (int draw = 0; draw < DRAWS; draw++) {
        const polyad_symmetric *a =
            pack(symmetric_gaussian(POLYAD_F64, 3 + draw % 3, 4 + below(5)));
        polyad_cp_model *best = EMPTY(polyad_cp_model);
        OK(polyad_best_rank_one(a, NULL, best));
        NEAR(error_of(symmetric_fit(a, 1, (polyad_symmetric_cp_options){0}), a), error_of(best, a),
             1e-12);
    }
}

Test(symmetric_cp_defaults, noise_alone_is_noted) {
    const polyad_symmetric *noise = pack(symmetric_gaussian(POLYAD_F64, 4, 5));
    NOTED(&symmetric_fit(noise, 0, (polyad_symmetric_cp_options){0})->notes, DOUBTFUL_RANK,
          "a guess");
    const polyad_symmetric *larger = pack(symmetric_gaussian(POLYAD_F64, 4, 9));
    NOTED(&symmetric_fit(larger, 8, (polyad_symmetric_cp_options){0})->notes, UNCONFIRMED,
          "Only one");
}

Test(symmetric_cp_defaults, spare_terms_are_noted) {
    const polyad_cp_model *model =
        symmetric_fit(twelve_terms(), 14, (polyad_symmetric_cp_options){0});
    NOTED(&model->notes, LOWER_RANK, "Only 12 of 14");
    CHECK(model->relative_error < 1e-12 && item(&model->weights, 12) == 0);
}
