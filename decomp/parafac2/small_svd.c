// One-sided Jacobi (Hestenes 1958): rotations V make the columns of a V orthogonal. Their lengths
// are the singular values. With unit length they are U, and the polar factor is U V'.
#include "decomp/parafac2/small_svd.h"

#include "tensor/linalg/lapack.h"

#include <math.h>

enum {
    WIDEST = 8,
    TALLEST = 32,
    RUN = 4, // zeros fill a column to a multiple of this, so that loops over it are vectors
    MOST_SWEEPS = 12
};

typedef struct {
    double u[TALLEST], v[WIDEST];
    double value;
} column;

static double dot(int length, const double *x, const double *y) {
    double sums[RUN] = {0};
    for (int first = 0; first < length; first += RUN)
        for (int i = 0; i < RUN; i++)
            sums[i] += x[first + i] * y[first + i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static void rotate(int length, double cosine, double sine, double *restrict x, double *restrict y) {
    for (int first = 0; first < length; first += RUN) {
        for (int i = 0; i < RUN; i++) {
            const double old = x[first + i];
            x[first + i] = cosine * old - sine * y[first + i];
            y[first + i] = sine * old + cosine * y[first + i];
        }
    }
}

// Pairs come in rounds of disjoint ones, whose roots the processor can take at once. It gives the
// largest squared cosine that it met.
static double sweep(int count, int height, column *columns) {
    double largest = 0;
    for (int round = 0; round < count; round++) {
        for (int p = 0; p < count; p++) {
            const int q = round - p + (round < p ? count : 0);
            if (q <= p)
                continue;
            column *x = &columns[p], *y = &columns[q];
            const double xx = dot(height, x->u, x->u), yy = dot(height, y->u, y->u),
                         xy = dot(height, x->u, y->u);
            const double squared_cosine = xy * xy / (xx * yy);
            if (!(squared_cosine > DBL_EPSILON * DBL_EPSILON))
                continue;
            largest = squared_cosine > largest ? squared_cosine : largest;
            const double half = (yy - xx) / 2;
            const double run = half + copysign(sqrt(half * half + xy * xy), half);
            const double scale = 1 / sqrt(run * run + xy * xy);
            rotate(height, run * scale, xy * scale, x->u, y->u);
            rotate(count, run * scale, xy * scale, x->v, y->v);
        }
    }
    return largest;
}

// False if the matrix is complex, large or nearly singular.
static bool by_rotations(const polyad_tensor *a, column *columns) {
    if (a->type != POLYAD_F64 || a->extent[0] > TALLEST || a->extent[1] > WIDEST)
        return false;
    const int height = (int)a->extent[0], count = (int)a->extent[1];
    double size = 0;
    for (int i = 0; i < height; i++)
        for (int j = 0; j < count; j++)
            size += fabs(*pd_at(a, i, j));
    if (!(size > DBL_MIN && size < INFINITY))
        return false;
    for (int j = 0; j < count; j++) {
        column *own = &columns[j];
        *own = (column){0};
        own->v[j] = 1;
        for (int i = 0; i < height; i++)
            own->u[i] = *pd_at(a, i, j) * (1 / size);
    }
    // The cosines fall quadratically, so those that a sweep leaves are far below those that it met.
    for (int sweeps = 1; sweep(count, height, columns) > 1e-2 * DBL_EPSILON; sweeps++)
        if (sweeps == MOST_SWEEPS)
            return false;
    for (int j = 0; j < count; j++) {
        const double length = sqrt(dot(height, columns[j].u, columns[j].u));
        if (length < DBL_EPSILON)
            return false;
        columns[j].value = length * size;
        for (int i = 0; i < height; i++)
            columns[j].u[i] *= 1 / length;
    }
    return true;
}

polyad_status pd_polar(const polyad_tensor *a) {
    column columns[WIDEST];
    if (!by_rotations(a, columns))
        return pd_orthonormalize(a, a);
    for (int i = 0; i < a->extent[0]; i++) {
        for (int k = 0; k < a->extent[1]; k++) {
            double sum = 0;
            for (int j = 0; j < a->extent[1]; j++)
                sum += columns[j].u[i] * columns[j].v[k];
            *pd_at(a, i, k) = sum;
        }
    }
    return POLYAD_OK;
}

polyad_status pd_right_singular(const polyad_tensor *a, double *values,
                                const polyad_tensor *right) {
    column columns[WIDEST];
    if (!by_rotations(a, columns))
        return pd_svd(a, NULL, values, right);
    for (int j = 0; j < a->extent[1]; j++) {
        int place = 0; // among the falling values
        for (int k = 0; k < a->extent[1]; k++)
            place +=
                k < j ? columns[k].value >= columns[j].value : columns[k].value > columns[j].value;
        values[place] = columns[j].value;
        for (int k = 0; k < a->extent[1]; k++)
            *pd_at(right, place, k) = columns[j].v[k];
    }
    return POLYAD_OK;
}
