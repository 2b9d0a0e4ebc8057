// One-sided Jacobi (Hestenes 1958): rotations V make the columns of a V orthogonal. With unit
// length they are U, and the factor is U V'.
#include "decomp/parafac2/polar.h"

#include "tensor/linalg/lapack.h"

#include <math.h>

enum {
    WIDEST = 8,
    MOST_SWEEPS = 12
};

// Zeros fill it to a fixed size, so that loops over a column are vectors.
typedef struct {
    double u[WIDEST], v[WIDEST];
} column;

static double dot(const double *x, const double *y) {
    double sums[2] = {0};
    for (int i = 0; i < WIDEST; i += 2) {
        sums[0] += x[i] * y[i];
        sums[1] += x[i + 1] * y[i + 1];
    }
    return sums[0] + sums[1];
}

static void rotate(double cosine, double sine, double *restrict x, double *restrict y) {
    for (int i = 0; i < WIDEST; i++) {
        const double first = x[i];
        x[i] = cosine * first - sine * y[i];
        y[i] = sine * first + cosine * y[i];
    }
}

// Pairs come in rounds of disjoint ones, whose roots the processor can take at once. It gives the
// largest squared cosine that it met.
static double sweep(int count, column *columns) {
    double largest = 0;
    for (int round = 0; round < count; round++) {
        for (int p = 0; p < count; p++) {
            const int q = round - p + (round < p ? count : 0);
            if (q <= p)
                continue;
            column *x = &columns[p], *y = &columns[q];
            const double xx = dot(x->u, x->u), yy = dot(y->u, y->u), xy = dot(x->u, y->u);
            const double squared_cosine = xy * xy / (xx * yy);
            if (!(squared_cosine > DBL_EPSILON * DBL_EPSILON))
                continue;
            largest = squared_cosine > largest ? squared_cosine : largest;
            const double half = (yy - xx) / 2;
            const double run = half + copysign(sqrt(half * half + xy * xy), half);
            const double scale = 1 / sqrt(run * run + xy * xy);
            rotate(run * scale, xy * scale, x->u, y->u);
            rotate(run * scale, xy * scale, x->v, y->v);
        }
    }
    return largest;
}

// False, with `a` as it was, if that is nearly singular.
static bool by_rotations(const polyad_tensor *a) {
    const int count = (int)a->extent[1];
    column columns[WIDEST] = {0};
    double size = 0;
    for (int i = 0; i < a->extent[0]; i++)
        for (int j = 0; j < count; j++)
            size += fabs(*pd_at(a, i, j));
    if (!(size > DBL_MIN && size < INFINITY))
        return false;
    for (int j = 0; j < count; j++) {
        columns[j].v[j] = 1;
        for (int i = 0; i < a->extent[0]; i++)
            columns[j].u[i] = *pd_at(a, i, j) * (1 / size);
    }
    // The cosines fall quadratically, so those that a sweep leaves are far below those that it met.
    for (int sweeps = 1; sweep(count, columns) > 1e-2 * DBL_EPSILON; sweeps++)
        if (sweeps == MOST_SWEEPS)
            return false;
    for (int j = 0; j < count; j++) {
        const double length = sqrt(dot(columns[j].u, columns[j].u));
        if (length < DBL_EPSILON)
            return false;
        for (int i = 0; i < WIDEST; i++)
            columns[j].u[i] *= 1 / length;
    }
    for (int i = 0; i < a->extent[0]; i++) {
        for (int k = 0; k < count; k++) {
            double sum = 0;
            for (int j = 0; j < count; j++)
                sum += columns[j].u[i] * columns[j].v[k];
            *pd_at(a, i, k) = sum;
        }
    }
    return true;
}

polyad_status pd_polar(const polyad_tensor *a) {
    if (a->type == POLYAD_F64 && a->extent[0] <= WIDEST && by_rotations(a))
        return POLYAD_OK;
    return pd_orthonormalize(a, a);
}
