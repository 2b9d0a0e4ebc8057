// The middle is that of the sphere that fits best: |p|^2 = 2 p c + d, by least squares. Electrodes
// on too small a patch cannot give it, and the origin then stands.
#include "ica/scalp/directions.h"

#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    FEWEST_FOR_SPHERE = 12
};

static double length_of(const double *p) {
    return hypot(hypot(p[0], p[1]), p[2]);
}

static polyad_status find_middle(const polyad_tensor *points, int64_t known, double size,
                                 double *middle) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor design = pd_scope_matrix(&scope, POLYAD_F64, known, 4);
    const polyad_tensor squares = pd_scope_matrix(&scope, POLYAD_F64, known, 1);
    PD_TRY(scope.status);
    for (int64_t c = 0, row = 0; c < points->extent[0]; c++) {
        const double *p = pd_at(points, c, 0);
        if (isnan(*p))
            continue;
        for (int i = 0; i < 4; i++)
            *pd_at(&design, row, i) = i < 3 ? 2 * p[i] / size : 1;
        *pd_at(&squares, row++, 0) = pow(length_of(p) / size, 2);
    }
    double solution[4];
    const polyad_tensor view = polyad_matrix_view(POLYAD_F64, solution, 4, 1);
    PD_TRY(pd_least_squares(&design, &squares, &view));
    const double radius = sqrt(solution[3] + pow(length_of(solution), 2));
    for (int i = 0; i < 3 && radius > 0.6 && radius < 1.3; i++)
        middle[i] = size * solution[i];
    return POLYAD_OK;
}

polyad_status pd_directions_of(pd_scope *scope, const polyad_tensor *positions, int64_t channels,
                               polyad_tensor *directions) {
    PD_TRY(pd_check_tensor("positions", positions));
    PD_REQUIRE(!pd_is_complex(positions->type), "positions must be real");
    PD_TRY(pd_check_like("positions", positions, positions->type, 2, (int64_t[]){channels, 3}));
    *directions = pd_scope_copy(scope, POLYAD_F64, positions);
    PD_TRY(scope->status);
    int64_t known = 0;
    double size = 0;
    for (int64_t c = 0; c < channels; c++) {
        double *p = pd_at(directions, c, 0);
        if (!(length_of(p) > 0 && isfinite(length_of(p)))) // files mark an unknown one by zeros too
            p[0] = p[1] = p[2] = NAN;
        else
            size += (length_of(p) - size) / (double)++known;
    }
    double middle[3] = {0};
    if (known >= FEWEST_FOR_SPHERE)
        PD_TRY(find_middle(directions, known, size, middle));
    for (int64_t c = 0; c < channels; c++) {
        double *p = pd_at(directions, c, 0);
        pd_real_combine(3, 1, p, -1, middle, p);
        pd_real_combine(3, 1 / length_of(p), p, 0, middle, p);
    }
    return POLYAD_OK;
}
