// The thin-plate spline (Duchon 1977) f(p) = a + b p + sum_c w_c r_c^2 log r_c, with r_c the
// distance from electrode c, and weights w that are orthogonal to every plane.
#include "ica/scalp/directions.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <polyad/ica/scalp.h>

#include <math.h>

enum {
    FEWEST_ELECTRODES = 4,
    MOST_ELECTRODES = 2048,
    LARGEST_SIZE = 1024
};

static const double SMOOTHING = 1e-8; // lets two electrodes share a place
static const double RIM = 1.04;       // beyond the outermost electrode

typedef struct {
    int64_t count;
    int64_t *channels;
    const polyad_tensor *places;
} electrodes;

// The values of the spline's count + 3 functions at a place.
static void take_basis(const electrodes *known, double x, double y, double *row) {
    for (int64_t i = 0; i < known->count; i++) {
        const double *place = pd_at(known->places, known->channels[i], 0);
        const double square = (x - place[0]) * (x - place[0]) + (y - place[1]) * (y - place[1]);
        row[i] = square > 0 ? square * log(square) / 2 : 0;
    }
    row[known->count] = 1;
    row[known->count + 1] = x;
    row[known->count + 2] = y;
}

static void project(const polyad_tensor *directions, polyad_maps *maps, electrodes *known) {
    maps->reach = 1;
    for (int64_t c = 0; c < directions->extent[0]; c++) {
        const double *p = pd_at(directions, c, 0);
        const double radius = atan2(hypot(p[0], p[1]), p[2]) / M_PI_2;
        *pd_at(&maps->places, c, 0) = radius * cos(atan2(p[1], p[0]));
        *pd_at(&maps->places, c, 1) = radius * sin(atan2(p[1], p[0]));
        maps->reach = fmax(maps->reach, RIM * radius);
        if (!isnan(radius))
            known->channels[known->count++] = c;
    }
}

static bool span_a_plane(const electrodes *known) {
    const double *first = pd_at(known->places, known->channels[0], 0);
    double moments[3] = {0};
    for (int64_t i = 1; i < known->count; i++) {
        const double *place = pd_at(known->places, known->channels[i], 0);
        const double offset[] = {place[0] - first[0], place[1] - first[1]};
        for (int m = 0; m < 3; m++)
            moments[m] += offset[m / 2] * offset[(m + 1) / 2];
    }
    return moments[0] * moments[2] - moments[1] * moments[1] >
           1e-4 * pow(moments[0] + moments[2], 2);
}

static polyad_status fit_splines(const electrodes *known, const polyad_tensor *weights,
                                 const polyad_tensor *coefficients) {
    const int64_t size = known->count + 3;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor system = pd_scope_matrix(&scope, POLYAD_F64, size, size);
    const polyad_tensor right = pd_scope_matrix(&scope, POLYAD_F64, size, weights->extent[1]);
    PD_TRY(scope.status);
    pd_fill(0, &system);
    pd_fill(0, &right);
    for (int64_t i = 0; i < known->count; i++) {
        const double *place = pd_at(known->places, known->channels[i], 0);
        const polyad_tensor rows[] = {pd_select(weights, 0, known->channels[i]),
                                      pd_select(&right, 0, i)};
        take_basis(known, place[0], place[1], pd_at(&system, i, 0));
        *pd_at(&system, i, i) = SMOOTHING;
        for (int64_t j = known->count; j < size; j++)
            *pd_at(&system, j, i) = *pd_at(&system, i, j);
        pd_copy(&rows[0], &rows[1]);
    }
    return pd_least_squares(&system, &right, coefficients);
}

static polyad_status evaluate(const electrodes *known, const polyad_tensor *coefficients,
                              const polyad_maps *maps) {
    const int64_t size = maps->values.extent[1];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor basis = pd_scope_matrix(&scope, POLYAD_F64, size, known->count + 3);
    PD_TRY(scope.status);
    const double pixel = 2 * maps->reach / (double)size;
    for (int64_t i = 0; i < size; i++) {
        const polyad_tensor rows = pd_select(&maps->values, 1, i);
        const polyad_tensor columns = pd_transposed(&rows);
        for (int64_t j = 0; j < size; j++)
            take_basis(known, ((double)j + 0.5) * pixel - maps->reach,
                       ((double)i + 0.5) * pixel - maps->reach, pd_at(&basis, j, 0));
        PD_TRY(pd_matmul(&basis, coefficients, &columns));
    }
    return POLYAD_OK;
}

polyad_status polyad_scalp_maps(const polyad_tensor *positions, const polyad_tensor *weights,
                                int64_t size, polyad_maps *maps) {
    PD_REQUIRE_POINTER(maps);
    PD_TRY(pd_check_order("weights", weights, 2));
    PD_REQUIRE(!pd_is_complex(weights->type), "a map takes real weights");
    PD_TRY(pd_check_finite("weights", weights));
    PD_REQUIRE(size >= 1 && size <= LARGEST_SIZE, "a map's size must be 1 to %d, not %" PRId64,
               LARGEST_SIZE, size);
    const int64_t channels = weights->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_maps) found = {0};
    polyad_tensor directions;
    electrodes known = {.channels = pd_scope_array(&scope, channels, sizeof(int64_t)),
                        .places = &found.places};
    PD_TRY(pd_directions_of(&scope, positions, channels, &directions));
    PD_TRY(pd_tensor_new(POLYAD_F64, 2, (int64_t[]){channels, 2}, &found.places));
    project(&directions, &found, &known);
    if (known.count < FEWEST_ELECTRODES || known.count > MOST_ELECTRODES || !span_a_plane(&known))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "a map needs %d to %d positions that are not in one line, but %" PRId64
                       " are known",
                       FEWEST_ELECTRODES, MOST_ELECTRODES, known.count);
    const polyad_tensor coefficients =
        pd_scope_matrix(&scope, POLYAD_F64, known.count + 3, weights->extent[1]);
    PD_TRY(scope.status);
    PD_TRY(
        pd_tensor_new(POLYAD_F64, 3, (int64_t[]){weights->extent[1], size, size}, &found.values));
    if (weights->extent[1] > 0) {
        PD_TRY(fit_splines(&known, weights, &coefficients));
        PD_TRY(evaluate(&known, &coefficients, &found));
    }
    PD_HAND_OVER(found, maps);
    return POLYAD_OK;
}

void polyad_maps_free(polyad_maps *maps) {
    if (!maps)
        return;
    polyad_tensor_free(&maps->places);
    polyad_tensor_free(&maps->values);
    *maps = (polyad_maps){0};
}
