#include "tests/support/support.h"

SUITE(cp_checks);

DECLARE_RELEASE(polyad_cp_influence)
DECLARE_RELEASE(polyad_cp_halves)
DECLARE_RELEASE(polyad_cp_ranks)

static polyad_cp_model drawn(polyad_type type, int64_t rank, int order, const int64_t *extent) {
    polyad_cp_model model = {.order = order, .weights = *zeros(type, SHAPE(rank))};
    for (int64_t r = 0; r < rank; r++)
        set(&model.weights, r, 0, 1 + uniform());
    for (int n = 0; n < order; n++)
        model.factors[n] = *gaussian(type, SHAPE(extent[n], rank));
    return model;
}

static polyad_tensor *dense(polyad_cp_model model) {
    polyad_tensor *x = empty();
    OK(polyad_cp_reconstruct(&model, x));
    return x;
}

static polyad_cp_ranks *scanned(const polyad_tensor *x, polyad_cp_scan_options options) {
    polyad_cp_ranks *scan = EMPTY(polyad_cp_ranks);
    OK(polyad_cp_scan(x, &options, scan));
    return scan;
}

static int64_t suggestion(const polyad_cp_ranks *scan) {
    return scan->candidates[scan->suggested].rank;
}

Test(cp_checks, residuals_are_their_definition) {
    for (int trial = 0; trial < 24; trial++) {
        const polyad_type type = POLYAD_F32 + trial % 4;
        const int order = 2 + trial % 3;
        const int64_t extent[] = {2 + below(5), 2 + below(5), 1 + below(4), 3};
        const polyad_cp_model model = drawn(type, 1 + below(3), order, extent);
        const polyad_tensor *fitted = dense(model);
        const polyad_tensor *x = strided_output(type, order, extent);
        const polyad_tensor *weights = strided_output(POLYAD_F64, order, extent);
        const bool is_weighted = trial >= 12;
        double sums[4][6][2] = {0};
        EACH_INDEX (i, x) {
            const double weight = uniform() < 0.1 ? 0 : 5 * uniform();
            put(weights, i, weight);
            if (uniform() < 0.15) {
                put(x, i, NAN);
                continue;
            }
            for (int n = 0; n < order && (weight > 0 || !is_weighted); n++) {
                sums[n][i[n]][0] +=
                    (is_weighted ? weight : 1) * pow(cabs(get(x, i) - get(fitted, i)), 2);
                sums[n][i[n]][1]++;
            }
        }
        polyad_cp_influence *found = EMPTY(polyad_cp_influence);
        OK(polyad_cp_slice_influence(&model, x, is_weighted ? weights : NULL, found));
        for (int n = 0; n < order; n++) {
            for (int64_t i = 0; i < extent[n]; i++) {
                if (sums[n][i][1] == 0)
                    CHECK(isnan(item(&found->residuals[n], i)));
                else
                    NEAR(item(&found->residuals[n], i), sqrt(sums[n][i][0] / sums[n][i][1]),
                         100 * tolerance_of(type));
            }
        }
    }
}

Test(cp_checks, leverages_depend_on_the_span_alone) {
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        polyad_cp_model model = drawn(type, 3, SHAPE(7, 2, 5));
        const polyad_tensor *basis = orthonormal(type, 7, 3);
        model.factors[0] = *copy_as(type, product(basis, gaussian(type, SHAPE(3, 3))));
        polyad_cp_influence *found = EMPTY(polyad_cp_influence);
        OK(polyad_cp_slice_influence(&model, dense(model), NULL, found));
        const polyad_tensor *projector = product(basis, adjoint(basis));
        for (int64_t i = 0; i < 7; i++)
            NEAR(item(&found->leverages[0], i), at(projector, i, i), 100 * tolerance_of(type));
        for (int64_t i = 0; i < 2; i++)
            NEAR(item(&found->leverages[1], i), 1, 1e-12);
    }
}

Test(cp_checks, halves_agree_at_the_right_rank_only) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_tensor *x =
            noisy(dense(drawn(POLYAD_F32 + trial % 4, 3, SHAPE(14, 17, 15))), 0.05);
        const int mode = trial / 2 - 1;
        polyad_cp_halves *right = EMPTY(polyad_cp_halves);
        polyad_cp_halves *high = EMPTY(polyad_cp_halves);
        OK(polyad_cp_split_half(x, 3, mode, NULL, right));
        OK(polyad_cp_split_half(x, 4, mode, NULL, high));
        CHECK(right->mode == (mode == POLYAD_LONGEST_MODE ? 1 : mode));
        CHECK(right->models[0].factors[right->mode].extent[0] +
                  right->models[1].factors[right->mode].extent[0] ==
              x->extent[right->mode]);
        CHECK(right->agreement > 0.98 && right->notes.count == 0);
        NOTED(&high->notes, UNSTABLE, "agree only to");
    }
}

Test(cp_checks, a_scan_finds_planted_ranks_and_doubts_noise) {
    for (int trial = 0; trial < 8; trial++) {
        const polyad_type type = POLYAD_F32 + trial % 4;
        polyad_tensor *x = dense(drawn(type, 1 + trial / 2, SHAPE(12, 13, 11)));
        const polyad_cp_ranks *exact = scanned(x, (polyad_cp_scan_options){0});
        CHECK(exact->criterion == POLYAD_SCAN_EXACT && exact->count == 1 + trial / 2);
        const polyad_cp_ranks *rough = scanned(noisy(x, 0.05), (polyad_cp_scan_options){0});
        CHECK(rough->criterion == POLYAD_SCAN_NOISE && rough->notes.count == 0);
        CHECK(suggestion(exact) == 1 + trial / 2 && suggestion(rough) == 1 + trial / 2);
        const polyad_cp_ranks *noise =
            scanned(gaussian(type, SHAPE(12, 13, 11)), (polyad_cp_scan_options){0});
        CHECK(strcmp(polyad_scan_criterion_name(noise->criterion), "none") == 0);
        NOTED(&noise->notes, DOUBTFUL_RANK, "noise alone");
    }
}

Test(cp_checks, the_amino_acids_are_three) {
    const polyad_cp_ranks *scan = scanned(amino_acids(), (polyad_cp_scan_options){0});
    CHECK(suggestion(scan) == 3 && scan->criterion == POLYAD_SCAN_CHECKS);
    CHECK(scan->mode == 1 && scan->notes.count == 0 && strstr(scan->reason, "Rank 3"));
    NEAR(scan->candidates[1].model.core_consistency, 100, 0.005);
    NEAR(scan->candidates[2].model.core_consistency, 99.85, 0.005);
    NEAR(scan->candidates[3].model.relative_error, 0.021405, 1e-6);
    CHECK(scan->candidates[2].agreement > 0.999);
}

typedef struct {
    int64_t left;
} countdown;

static bool count_down(void *context, int64_t iteration, double residual) {
    (void)iteration, (void)residual;
    return ((countdown *)context)->left-- != 0;
}

Test(cp_checks, one_refusal_to_go_on_ends_a_scan) {
    const polyad_tensor *x = noisy(dense(drawn(POLYAD_F64, 5, SHAPE(9, 8, 7))), 0.1);
    for (int64_t calls = 0; calls < 60; calls += 3) {
        countdown state = {calls};
        const polyad_cp_ranks *scan = scanned(
            x, (polyad_cp_scan_options){.cp.control = {.progress = count_down, .context = &state}});
        CHECK(state.left < 0 && scan->count < 5);
        NOTED(&scan->notes, DOUBTFUL_RANK, "doubtful");
    }
}

Test(cp_checks, bad_requests_are_named) {
    const polyad_cp_model model = drawn(POLYAD_F64, 2, SHAPE(4, 1, 3));
    const polyad_tensor *x = dense(model);
    polyad_cp_influence influence;
    polyad_cp_halves halves;
    polyad_cp_ranks scan;
    REFUSED(polyad_cp_slice_influence(&model, zeros(POLYAD_F64, SHAPE(4, 3)), NULL, &influence),
            ARGUMENT, "4 x 1 x 3");
    REFUSED(polyad_cp_slice_influence(&model, x, x, &influence), ARGUMENT, "negative");
    REFUSED(polyad_cp_split_half(x, 2, 1, NULL, &halves), ARGUMENT, "cannot be halved");
    REFUSED(polyad_cp_split_half(x, 2, 3, NULL, &halves), ARGUMENT, "no mode 3");
    REFUSED(polyad_cp_split_half(x, 0, 0, NULL, &halves), ARGUMENT, "rank");
    REFUSED(polyad_cp_split_half(x, 2, 0, &(polyad_cp_options){.fixed = 2}, &halves), ARGUMENT,
            "no start");
    REFUSED(polyad_cp_scan(x, &(polyad_cp_scan_options){.cp.start = &model}, &scan), ARGUMENT,
            "no start");
    REFUSED(polyad_cp_scan(x, &(polyad_cp_scan_options){.first_rank = 3, .last_rank = 2}, &scan),
            ARGUMENT, "last rank");
    REFUSED(polyad_cp_scan(x, &(polyad_cp_scan_options){.first_rank = -1}, &scan), ARGUMENT,
            "first rank");
    REFUSED(polyad_cp_scan(x, NULL, NULL), ARGUMENT, "NULL");
}
