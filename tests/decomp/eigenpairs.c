#include "tests/support/support.h"

#include <stdlib.h>

SUITE(eigenpairs);

static polyad_eigenpair_list *pairs_of(const polyad_tensor *x) {
    polyad_eigenpair_list *pairs = EMPTY(polyad_eigenpair_list);
    OK(polyad_eigenpairs(pack(x), NULL, pairs));
    return pairs;
}

Test(eigenpairs, finds_all_eleven_of_kofidis_and_regalia) {
    const polyad_tensor *x = load(shared_file("tensors/kofidis_regalia.npy"));
    char *line = strchr(read_file(shared_file("tensors/kofidis_regalia_eigenpairs.csv")), '\n');
    const polyad_eigenpair_list *pairs = pairs_of(x);
    CHECK(pairs->count == 11);
    for (int64_t j = 0; j < 11; j++, line = strchr(line, '\n')) {
        NEAR(item(&pairs->values, j), strtod(line, &line), 1e-12);
        double overlap = 0;
        for (int64_t i = 0; i < 3; i++)
            overlap += at(&pairs->vectors, i, j) * strtod(line + 1, &line);
        NEAR(fabs(overlap), 1, 1e-12);
        CHECK(strncmp(line + 1, (const char *[]){"max", "min", "sad", "deg"}[pairs->kinds[j]], 3) ==
              0);
    }
    polyad_cp_model *best = EMPTY(polyad_cp_model);
    OK(polyad_best_rank_one(pack(x), NULL, best));
    NEAR(item(&best->weights, 0), item(&pairs->values, 10), 1e-12);
    NEAR(best->relative_error, sqrt(1 - pow(item(&best->weights, 0) / norm_of(x), 2)), 1e-12);
}

// On the sphere, maxima and minima outnumber saddles by Euler's 2; x and -x count once here.
Test(eigenpairs, solve_their_equation_and_obey_euler) {
    for (int order = 2; order <= 6; order++) {
        const polyad_tensor *x = symmetric_gaussian(order == 4 ? POLYAD_F32 : POLYAD_F64, order, 3);
        const polyad_eigenpair_list *pairs = pairs_of(x);
        int excess = 0;
        for (int64_t j = 0; j < pairs->count; j++) {
            polyad_tensor vector;
            OK(polyad_slice(&pairs->vectors, 1, j, 1, 1, &vector));
            const polyad_tensor *image = x;
            for (int n = 1; n < order; n++)
                image = times_mode(image, adjoint(&vector), n);
            for (int64_t i = 0; i < 3; i++)
                NEAR(item(image, i), item(&pairs->values, j) * item(&vector, i),
                     10 * tolerance_of(x->type));
            excess += pairs->kinds[j] == POLYAD_SADDLE ? -1 : 1;
            CHECK(order % 2 == 0 || item(&pairs->values, j) >= 0);
        }
        CHECK(excess == 1);
    }
}

Test(eigenpairs, a_continuum_is_listed_once_as_degenerate) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(3, 3, 3, 3));
    CHECK(pairs_of(x)->count == 1);
    set(x, 0, 0, -2);
    const polyad_eigenpair_list *pairs = pairs_of(x);
    CHECK(pairs->count == 2 && pairs->kinds[0] == POLYAD_DEGENERATE &&
          pairs->kinds[1] == POLYAD_MINIMUM);
    NEAR(item(&pairs->values, 1), -2, 1e-14);
}
