// The claim that a list is complete, against counts and identities that are known.
#include "tests/support/support.h"

SUITE(eigenpairs_complete);

// Each pair must solve its equation, and a note must come with each list that is not complete.
static polyad_eigenpair_list *solve(const polyad_symmetric *a, bool entrywise) {
    polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
    OK(polyad_eigenpairs(a, &(polyad_eigenpairs_options){.entrywise = entrywise}, pairs));
    CHECK(pairs->convergence.stop == POLYAD_CONVERGED);
    CHECK(pairs->is_complete == !polyad_notes_find(&pairs->notes, POLYAD_NOTE_INCOMPLETE));
    double norm = 0;
    OK(polyad_symmetric_norm(a, &norm));
    for (int64_t j = 0; j < pairs->count; j++) {
        polyad_tensor x;
        polyad_symmetric *image = empty_symmetric();
        OK(polyad_select(&pairs->vectors, 1, j, &x));
        OK(polyad_symmetric_contract(a, &x, a->order - 1, image));
        for (int64_t i = 0; i < a->dimension; i++)
            NEAR(item(&image->entries, i) / norm,
                 item(&pairs->values, j) * pow(item(&x, i), entrywise ? a->order - 1 : 1) / norm,
                 10 * tolerance_of(x.type));
        CHECK(j == 0 || item(&pairs->values, j) <= item(&pairs->values, j - 1));
    }
    return pairs;
}

static int64_t count_of(const polyad_eigenpair_list *pairs, polyad_eigenpair_kind kind) {
    int64_t count = 0;
    for (int64_t j = 0; j < pairs->count; j++)
        count += pairs->kinds[j] == kind;
    return count;
}

static polyad_symmetric *powers(const polyad_tensor *vectors, int order, const double *weights) {
    const polyad_tensor *scales = zeros(vectors->type, SHAPE(vectors->extent[1]));
    for (int64_t r = 0; r < vectors->extent[1]; r++)
        put(scales, &r, weights ? weights[r] : 1);
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetric_from_powers(scales, vectors, order, a));
    return a;
}

// `count` entries of 1, each given by `order` indices.
static polyad_symmetric *sparse(int order, int64_t dimension, int count, const int64_t *indices) {
    polyad_symmetric *a = powers(zeros(POLYAD_F64, SHAPE(dimension, 1)), order, NULL);
    for (int64_t k = 0, position = 0; k < count; k++) {
        OK(polyad_symmetric_position(a, indices + k * order, &position));
        put(&a->entries, &position, 1);
    }
    return a;
}

Test(eigenpairs_complete, a_matrix_has_as_many_as_its_size) {
    for (int draw = 0; draw < 20; draw++) {
        const polyad_eigenpair_list *pairs =
            solve(pack(symmetric_gaussian(POLYAD_F64, 2, 30)), draw % 2);
        CHECK(pairs->is_complete && pairs->count == 30 && count_of(pairs, POLYAD_SADDLE) == 28);
    }
    const polyad_eigenpair_list *pairs =
        solve(powers(orthonormal(POLYAD_F64, 3, 3), 2, (double[]){2, 1, 1}), false);
    CHECK(!pairs->is_complete && pairs->count == 2 && pairs->kinds[1] == POLYAD_DEGENERATE);
}

// Each set of k terms whose weights have one sign gives 2^(k-1) pairs.
static void orthogonal_powers(void) {
    for (int draw = 0; draw < 20; draw++) {
        const polyad_type type = draw % 4 ? POLYAD_F64 : POLYAD_F32;
        const polyad_eigenpair_list *pairs = solve(powers(orthonormal(type, 6, 6), 4, NULL), false);
        CHECK(pairs->is_complete && pairs->count == 364);
        CHECK(count_of(pairs, POLYAD_MAXIMUM) == 6 && count_of(pairs, POLYAD_MINIMUM) == 32);
        NEAR(item(&pairs->values, 363), 1.0 / 6, 10 * tolerance_of(type));
    }
    const double *const weights[] = {(double[]){1, 1, -1, -1}, (double[]){3, 2, 1, -1},
                                     (double[]){1, 1e-2, 1e-4, 1e-5}};
    for (int k = 0; k < 3; k++) {
        const polyad_eigenpair_list *pairs =
            solve(powers(orthonormal(POLYAD_F64, 4, 4), 4, weights[k]), false);
        CHECK(pairs->is_complete && pairs->count == ((int64_t[]){8, 14, 40})[k]);
    }
}

Test(eigenpairs_complete, orthogonal_powers_have_their_known_pairs) {
    under_each_kernel_set(orthogonal_powers);
}

Test(eigenpairs_complete, random_tensors_obey_euler) {
    for (int draw = 0; draw < 120; draw++) {
        const int order = 3 + draw % 4;
        const int64_t dimension = 1 + draw % 3;
        const bool entrywise = order % 2 == 0 && draw % 5 < 2;
        const polyad_eigenpair_list *pairs =
            solve(pack(symmetric_gaussian(POLYAD_F64, order, dimension)), entrywise);
        CHECK(pairs->is_complete);
        if (dimension != 2)
            CHECK(pairs->count - 2 * count_of(pairs, POLYAD_SADDLE) == 1);
        else if (order % 2 == 0)
            CHECK(count_of(pairs, POLYAD_MAXIMUM) == count_of(pairs, POLYAD_MINIMUM));
    }
}

// In the plane, the pairs are where x is parallel to A x^(N-1), or its entrywise power is.
Test(eigenpairs_complete, binary_forms_have_a_pair_at_each_change_of_sign) {
    for (int order = 3; order <= 16; order++) {
        const polyad_symmetric *a = powers(gaussian(POLYAD_F64, SHAPE(2, 1)), order, NULL);
        for (int e = 0; e <= order; e++)
            put(&a->entries, (int64_t[]){e},
                normal() / sqrt(tgamma(order + 1) / tgamma(e + 1) / tgamma(order - e + 1)));
        for (int entrywise = 0; entrywise < 2; entrywise++) {
            int64_t changes = 0;
            double before = 0;
            for (int step = 0; step <= 5000; step++) {
                const double x[] = {cos(step * M_PI / 5000), sin(step * M_PI / 5000)};
                const int power = entrywise ? order - 1 : 1;
                double cross = 0;
                double ways = 1;
                for (int k = 0; k < order; ways *= (order - 1.0 - k) / (k + 1), k++)
                    cross += ways * pow(x[0], order - 1 - k) * pow(x[1], k) *
                             (item(&a->entries, k) * pow(x[1], power) -
                              item(&a->entries, k + 1) * pow(x[0], power));
                changes += cross * before < 0;
                before = cross;
            }
            const polyad_eigenpair_list *pairs = solve(a, entrywise);
            CHECK(pairs->is_complete && pairs->count == changes);
        }
    }
}

Test(eigenpairs_complete, an_isotropic_part_only_shifts_the_values) {
    const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, 4, 3);
    const polyad_tensor *sum = copy_as(POLYAD_F64, x);
    const polyad_eigenpair_list *alone = solve(pack(x), false);
    for (int digits = 0; digits < 2; digits++) {
        EACH_INDEX (i, x)
            put(sum, i,
                digits * 1e-8 * get(x, i) + (i[0] == i[1] && i[2] == i[3]) +
                    (i[0] == i[2] && i[1] == i[3]) + (i[0] == i[3] && i[1] == i[2]));
        const polyad_eigenpair_list *pairs = solve(pack(sum), false);
        CHECK(pairs->is_complete == digits && pairs->count == (digits ? alone->count : 1));
        for (int64_t j = 0; j < pairs->count; j++)
            NEAR(item(&pairs->values, j), 3 + digits * 1e-8 * item(&alone->values, j), 1e-14);
    }
}

Test(eigenpairs_complete, one_null_direction_is_a_pair_and_two_are_a_continuum) {
    for (polyad_type type = POLYAD_F32; type <= POLYAD_F64; type++) {
        for (int64_t dimension = 4; dimension <= 20; dimension += 16) {
            const polyad_eigenpair_list *pairs =
                solve(powers(orthonormal(type, dimension, 3), 4, NULL), false);
            CHECK(pairs->is_complete == (dimension == 4) && pairs->count == 14);
            CHECK(pairs->kinds[13] == POLYAD_DEGENERATE && count_of(pairs, POLYAD_MINIMUM) == 0);
        }
    }
    // xyz has pairs of value 0, and each spans a continuum with the null direction.
    NOTED(&solve(sparse(3, 4, 1, (int64_t[]){0, 1, 2}), false)->notes, INCOMPLETE, "not isolated");
}

Test(eigenpairs_complete, singular_pairs_are_listed_without_the_claim) {
    const polyad_eigenpair_list *pairs = solve(sparse(3, 3, 1, (int64_t[]){0, 1, 2}), false);
    CHECK(pairs->is_complete && pairs->count == 7);
    pairs = solve(sparse(4, 4, 1, (int64_t[]){0, 1, 2, 3}), false);
    NOTED(&pairs->notes, INCOMPLETE, "not isolated");
    CHECK(pairs->count == 9 && count_of(pairs, POLYAD_DEGENERATE) == 1);
    pairs = solve(sparse(6, 2, 1, (int64_t[]){0, 0, 0, 1, 1, 1}), false);
    NOTED(&pairs->notes, INCOMPLETE, "4 of 6 paths");
    CHECK(pairs->count == 4 && count_of(pairs, POLYAD_DEGENERATE) == 2);
    pairs = solve(powers(identity(4), 4, (double[]){4, 3, 2, 1}), true);
    CHECK(!pairs->is_complete && pairs->count == 4);
    for (int64_t j = 0; j < 4; j++)
        NEAR(item(&pairs->values, j), 4 - j, 1e-9);
    pairs = solve(powers(orthonormal(POLYAD_F64, 3, 3), 4, (double[]){1, 1e-5, 1e-10}), false);
    CHECK(!pairs->is_complete || pairs->count == 13);
}

// The largest H-eigenvalue of a star of d edges of k vertices is d^(1/k), with entries of
// 1 / (k - 1)!. Nine edges have too many classes to follow.
Test(eigenpairs_complete, a_hypergraph_has_its_spectral_radius) {
    int64_t edges[27];
    for (int64_t e = 0; e < 27; e++)
        edges[e] = e % 3 ? e - e / 3 : 0;
    for (int count = 2; count <= 9; count += 7) {
        polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
        OK(polyad_eigenpairs(sparse(3, 2 * count + 1, count, edges),
                             &(polyad_eigenpairs_options){.starts = 12, .entrywise = true}, pairs));
        NEAR(item(&pairs->values, 0), 2 * cbrt(count), 1e-12);
        NOTED(&pairs->notes, INCOMPLETE, count == 9 ? "too many" : "complete");
    }
}

static bool cancels(void *context, int64_t iteration, double residual) {
    (void)context, (void)iteration, (void)residual;
    return false;
}

Test(eigenpairs_complete, a_search_that_is_cut_short_makes_no_claim) {
    const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, 4, 9));
    polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
    polyad_threads_set(2);
    OK(polyad_eigenpairs(a, &(polyad_eigenpairs_options){.control.progress = cancels}, pairs));
    CHECK(pairs->convergence.stop == POLYAD_CANCELLED && pairs->convergence.iterations < 9841);
    CHECK(!pairs->is_complete && pairs->count > 0);
}
