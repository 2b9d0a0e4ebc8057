// The inner loops of Jacobi's method.
#pragma once

#include "tensor/kernels/vector.h"

static void rotate(const pd_row_pairs *job, double cosine, double sine) {
    const pd_row_pairs rows = *job;
    for (int64_t i = 0; i < rows.count; i++) {
        double *x = rows.data + rows.x[i] * rows.width;
        double *y = rows.data + rows.y[i] * rows.width;
        for (int64_t k = 0; k < rows.width; k += LANES) {
            const vector old_x = load(x + k);
            const vector old_y = load(y + k);
            store(x + k, cosine * old_x + sine * old_y);
            store(y + k, cosine * old_y - sine * old_x);
        }
    }
}

static void pair_sums(int64_t count, const double *pp, const double *pq, const double *qq,
                      double sums[3]) {
    vector dd = {0};
    vector de = {0};
    vector ee = {0};
    for (int64_t k = 0; k < count; k += LANES) {
        const vector d = load(pp + k) - load(qq + k);
        const vector e = 2 * load(pq + k);
        dd += d * d;
        de += d * e;
        ee += e * e;
    }
    sums[0] = sum_lanes(dd);
    sums[1] = sum_lanes(de);
    sums[2] = sum_lanes(ee);
}
