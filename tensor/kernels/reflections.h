// Householder's QR factorization and least squares, for a matrix in each lane.
#pragma once

#include "tensor/kernels/lane_operands.h"

#include <math.h>

// a diag(factors) = Q R, with Q the product of the reflections I + weights[k] v v'. Column k of `a`
// holds R above the diagonal, and v from there on. R's diagonal is phases[k] norms[k].
typedef struct {
    int64_t m, n;
    number *a, *phases;
    vector *factors, *weights, *norms;
    index_vector has_graded_rows;
} reflections;

INLINE void reflect(const reflections *h, int64_t k, number *column) {
    const number *v = h->a + k * h->m + k;
    add_multiple(h->m - k, scaled(h->weights[k], inner(h->m - k, v, column + k)), v, column + k);
}

// Of the m x n matrix in the job's first array, stored by columns. It takes the second too.
static reflections triangulate(lane_job *job, int64_t m, int64_t n) {
    vector *reals = (vector *)(job->array[1] + n);
    reflections h = {.m = m,
                     .n = n,
                     .a = job->array[0],
                     .phases = job->array[1],
                     .factors = reals,
                     .weights = reals + n,
                     .norms = reals + 2 * n};
    for (int64_t j = 0; j < n; j++)
        h.factors[j] = normalize(m, 1, h.a + j * m, &job->is_sound);
    for (int64_t i = 0; job->problem->operation == PD_LEAST_SQUARES && i < m; i++) {
        vector largest = {0};
        for (int64_t j = 0; j < n; j++)
            largest = larger(largest, size_of(h.a[j * m + i]));
        h.has_graded_rows |= largest < 1 / PD_GRADED_SPREAD;
    }
    for (int64_t k = 0; k < pd_min(m, n); k++) {
        number *v = h.a + k * m + k;
        const vector squares = inner(m - k, v, v).re;
        const vector norm = h.norms[k] = square_root(squares);
        const vector head = modulus(v[0]);
        const number phase =
            either(head > 1e-140, number_of(v[0].re / head, imaginary_part(v[0]) / head),
                   real_number(all(1)));
        job->is_sound &= squares > 1e-200;
        h.phases[k] = negated(phase);
        h.weights[k] = -1 / (squares + norm * head);
        v[0] = plus(v[0], scaled(norm, phase));
        for (int64_t j = k + 1; j < n; j++)
            reflect(&h, k, h.a + j * m);
    }
    return h;
}

static void qr(lane_job *job) {
    const int64_t m = job->m;
    const int64_t n = job->n;
    const int64_t steps = pd_min(m, n);
    read_operand(job, PD_MATRIX, BY_COLUMNS, job->array[0]);
    const reflections h = triangulate(job, m, n);
    number *out = job->array[2];
    const int64_t columns = job->problem->operand[PD_RESULT].columns;
    set_identity(columns, m, out);
    for (int64_t k = steps - 1; columns > 0 && k >= 0; k--) {
        out[k * m + k] = h.phases[k];
        for (int64_t j = k; j < columns; j++)
            reflect(&h, k, out + j * m);
    }
    write_result(job, 0, BY_COLUMNS, out);
    const int64_t rows = job->problem->operand[PD_RESULT + 1].rows;
    for (int64_t j = 0; j < n; j++) {
        const vector unit = inverse_power(h.factors[j]);
        for (int64_t i = 0; i < rows; i++)
            out[i * n + j] = i < j ? scaled(unit, times(conjugated(h.phases[i]), h.a[j * m + i]))
                                   : real_number(i == j ? unit * h.norms[i] : all(0));
    }
    write_result(job, 1, BY_ROWS, out);
}

// Whether the rank is surely full, by the bound on |R^-1| of elimination.h. Graded rows, which
// are not sorted here, would cost digits far below that limit.
static index_vector has_full_rank(const pd_matrix_problem *problem, const reflections *h,
                                  vector *bound) {
    vector largest = {0};
    for (int64_t k = h->n - 1; k >= 0; k--) {
        vector sum = all(1);
        for (int64_t j = h->n - 1; j > k; j--)
            sum += size_of(h->a[j * h->m + k]) * bound[j];
        bound[k] = sum / h->norms[k];
        largest = larger(largest, bound[k]);
    }
    const vector condition = 2 * (double)h->n * sqrt((double)h->m) * largest *
                             (problem->ignores_scales ? all(1) : spread_of(h->n, h->factors));
    return (~h->has_graded_rows | (largest < PD_GRADED_SPREAD)) & (condition * problem->cutoff < 1);
}

// x = diag(factors) R^-1 Q' b, which uses up b.
INLINE void solve_tall(const reflections *h, number *b, number *x) {
    for (int64_t k = 0; k < h->n; k++)
        reflect(h, k, b);
    for (int64_t k = h->n - 1; k >= 0; k--) {
        const number y = times(b[k], h->phases[k]);
        add_multiple(k, negated(y), h->a + k * h->m, b);
        x[k] = scaled(h->factors[k], y);
    }
}

// x = Q R'^-1 diag(factors) b, for the reflections of a'.
INLINE void solve_wide(const reflections *h, const number *b, number *x) {
    for (int64_t k = 0; k < h->n; k++) {
        const number given = scaled(h->factors[k], b[k]);
        x[k] = times(k ? plus(given, negated(inner(k, h->a + k * h->m, x))) : given,
                     conjugated(h->phases[k]));
    }
    for (int64_t i = h->n; i < h->m; i++)
        x[i] = real_number(all(0));
    for (int64_t k = h->n - 1; k >= 0; k--)
        reflect(h, k, x);
}

static void least_squares(lane_job *job) {
    const int64_t m = job->m;
    const int64_t n = job->n;
    const bool is_wide = m < n;
    number *b = job->array[2];
    number *x = job->array[3];
    read_operand(job, PD_MATRIX, is_wide ? BY_ROWS : BY_COLUMNS, job->array[0]);
    for (int64_t i = 0; PD_PARTS == 2 && is_wide && i < m * n; i++)
        job->array[0][i] = conjugated(job->array[0][i]);
    const reflections h = triangulate(job, pd_max(m, n), pd_min(m, n));
    job->is_sound &= has_full_rank(job->problem, &h, (vector *)x);
    for (int64_t k = 0; k < h.n; k++) // from here on, the inverse of R's diagonal
        h.phases[k] = scaled(1 / h.norms[k], conjugated(h.phases[k]));
    const int64_t width = read_right_side(job, BY_COLUMNS, b);
    for (int64_t j = 0; j < width; j++) {
        if (is_wide)
            solve_wide(&h, b + j * m, x + j * n);
        else
            solve_tall(&h, b + j * m, x + j * n);
    }
    const number rank = real_number(all((double)h.n));
    write_result(job, 0, BY_COLUMNS, x);
    write_result(job, 1, BY_ROWS, &rank);
}
