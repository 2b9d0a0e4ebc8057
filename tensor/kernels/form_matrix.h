// The packed matrix A x^(N-2), for a real or complex point in each lane.
#pragma once

#include "tensor/kernels/vector.h"

// Each monomial and each entry of the matrix is `parts` vectors.
INLINE void sum_terms(const pd_form *form, int64_t parts, const vector *monomials, vector *matrix) {
    const int64_t terms = form->terms;
    const vector *top = monomials + (form->monomials - terms) * parts;
    for (int64_t row = 0; row < form->rows; row += PD_FORM_ROWS) {
        const double *coefficients = form->coefficients + row * terms;
        vector sums[2 * PD_FORM_ROWS];
        UNROLLED
        for (int64_t i = 0; i < parts * PD_FORM_ROWS; i++)
            sums[i] = (vector){0};
        for (int64_t k = 0; k < terms; k++) {
            UNROLLED
            for (int64_t i = 0; i < parts * PD_FORM_ROWS; i++)
                sums[i] += coefficients[i / parts * terms + k] * top[k * parts + i % parts];
        }
        UNROLLED
        for (int64_t i = 0; i < parts * PD_FORM_ROWS; i++)
            matrix[row * parts + i] = sums[i];
    }
}

INLINE vector each_lane(double value) {
    return value - (vector){0};
}
