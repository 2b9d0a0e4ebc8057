// What the kernels on forms take. They work on one point in each lane of a vector, so "a vector"
// below is `lanes` doubles, and arrays of vectors start on a cache line.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PD_FORM_LANES = 8, // the most that any kernel set has
    PD_FORM_ROWS = 6,  // that are summed at once
};

// The form A x^N of a real symmetric tensor, laid out to give the matrix A x^(N-2).
typedef struct {
    int order;
    int64_t dimension;
    // Monomial 0 is 1, and monomial k is monomial parent[k] times x[factor[k]]. The last `terms`
    // of them have degree N - 2.
    int64_t monomials, terms;
    const int32_t *parent, *factor;
    // A row of `terms` for each entry i <= j of the matrix, and zero rows up to a multiple of
    // PD_FORM_ROWS.
    int64_t rows;
    double *coefficients;
} pd_form;

// The highest and lowest value of a form in each cell of a grid, and the points that have them.
typedef struct {
    int64_t cells, points, size; // whole vectors of cells; points in each; distinct entries
    const double *powers;        // [cells / lanes][points][size] vectors
    const double *entries;
    double *extremes[2]; // the highest, and minus the lowest
    double *places[2];
} pd_screening;

// Climbs sign A x^N on the unit sphere, for a tensor of norm at most 1.
typedef struct {
    double *x; // `dimension` vectors, of unit starts and then of the ends
    const double *sign;
    double tolerance;
    int64_t most_steps;
    double *height, *residual; // sign A x^N and |A x^(N-1) - (A x^N) x|
    void *work;
} pd_climb;

static inline int64_t pd_climb_vectors(const pd_form *form) {
    return form->monomials + form->rows + 7 * form->dimension;
}

// A Newton step from a complex unit x towards a solution of
//
//     (1 - s) (A x^(N-1))[i] + s d[i] x[i + shift]^(N-1) = value x[i]^power.
//
// A complex vector is one of real parts and then one of imaginary parts.
typedef struct {
    int power, shift;
    const double *d; // `dimension` complex numbers, which all lanes share
    const double *s;
    double *x, *tangent; // `dimension` complex vectors each; the tangent is dx/ds
    double *moved;
    // Before the step: |value|, the residual and, unless NULL, the inverse Jacobian's norm.
    double *magnitude, *residual, *condition;
    void *work;
} pd_correction;

static inline int64_t pd_correction_vectors(const pd_form *form) {
    return 2 * (form->monomials + form->rows + (form->dimension + 1) * (form->dimension + 4));
}
