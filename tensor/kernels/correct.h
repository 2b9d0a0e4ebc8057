// Newton's step along a path of eigenvectors, for a complex point in each lane.
#pragma once

#include "tensor/kernels/form_matrix.h"

typedef struct {
    vector re, im;
} complex_vector;

// c + a b, and c + conj(a) b.
INLINE complex_vector plus_product(complex_vector c, complex_vector a, complex_vector b) {
    return (complex_vector){.re = c.re + a.re * b.re - a.im * b.im,
                            .im = c.im + a.re * b.im + a.im * b.re};
}

INLINE complex_vector plus_inner(complex_vector c, complex_vector a, complex_vector b) {
    return plus_product(c, (complex_vector){.re = a.re, .im = -a.im}, b);
}

INLINE complex_vector product_of(complex_vector a, complex_vector b) {
    return (complex_vector){.re = a.re * b.re - a.im * b.im, .im = a.re * b.im + a.im * b.re};
}

INLINE complex_vector scaled_by(vector factor, complex_vector a) {
    return (complex_vector){.re = factor * a.re, .im = factor * a.im};
}

INLINE vector squared(complex_vector a) {
    return a.re * a.re + a.im * a.im;
}

INLINE complex_vector raised(complex_vector a, int power) {
    complex_vector result = power ? a : (complex_vector){.re = each_lane(1)};
    for (int k = 1; k < power; k++)
        result = product_of(result, a);
    return result;
}

// With G the left side of the equation less its right, and y = x^[power], the m = n + 1 rows are
//
//     [ dG/dx  y | -G  -dG/ds ]
//     [  x'    0 |  0     0   ],   stored by columns.
//
// The value is the one that makes G smallest, so it need not be carried along the path.
INLINE void set_equations(int64_t n, const pd_form *form, const pd_correction *job,
                          const complex_vector *matrix, complex_vector *restrict columns) {
    const int64_t m = n + 1;
    const complex_vector *x = (const complex_vector *)job->x;
    const complex_vector zero = {0};
    const vector s = load(job->s);
    const double degree = form->order - 1;
    complex_vector *y = columns + n * m;
    complex_vector *g = y + m;
    complex_vector *slope = g + m;
    for (int64_t i = 0; i < m; i++)
        y[i] = g[i] = slope[i] = zero;
    for (int64_t i = 0; i < n; matrix += n - ++i) {
        for (int64_t j = i; j < n; j++) {
            columns[i * m + j] = columns[j * m + i] = scaled_by(degree * (1 - s), matrix[j]);
            slope[i] = plus_product(slope[i], matrix[j], x[j]);
            if (j > i)
                slope[j] = plus_product(slope[j], matrix[j], x[i]);
        }
        columns[i * m + n] = (complex_vector){.re = x[i].re, .im = -x[i].im};
    }
    complex_vector value = zero;
    vector squares = {0};
    for (int64_t i = 0; i < n; i++) {
        const int64_t j = i + job->shift < n ? i + job->shift : 0;
        const complex_vector d = {.re = each_lane(job->d[2 * i]),
                                  .im = each_lane(job->d[2 * i + 1])};
        const complex_vector lower = product_of(d, raised(x[j], form->order - 2));
        const complex_vector start = product_of(lower, x[j]);
        columns[j * m + i].re += degree * s * lower.re;
        columns[j * m + i].im += degree * s * lower.im;
        g[i] = (complex_vector){.re = (s - 1) * slope[i].re - s * start.re,
                                .im = (s - 1) * slope[i].im - s * start.im};
        slope[i].re -= start.re;
        slope[i].im -= start.im;
        y[i] = raised(x[i], job->power);
        value = plus_inner(value, y[i], g[i]);
        squares += squared(y[i]);
    }
    value = scaled_by(-1 / squares, value);
    squares = (vector){0};
    for (int64_t i = 0; i < n; i++) {
        g[i] = plus_product(g[i], value, y[i]);
        squares += squared(g[i]);
        columns[i * m + i] =
            plus_product(columns[i * m + i], scaled_by(each_lane(-job->power), value),
                         raised(x[i], job->power - 1));
    }
    store(job->magnitude, square_root(squared(value)));
    store(job->residual, square_root(squares));
}

// Householder's reflections need no pivots, which would differ between the lanes. They leave R,
// with its diagonal inverted, and act on the two columns past it.
INLINE void triangulate(int64_t m, complex_vector *columns) {
    for (int64_t k = 0; k < m; k++) {
        complex_vector *restrict v = columns + k * m;
        vector squares = {0};
        for (int64_t i = k; i < m; i++)
            squares += squared(v[i]);
        v[k].re = choose(squared(v[k]) > 1e-200, v[k].re, each_lane(1e-100));
        const vector norm = square_root(squares);
        const vector head = square_root(squared(v[k]));
        const vector ratio = norm / head;
        const complex_vector diagonal = scaled_by(-ratio, v[k]);
        const vector factor = -1 / (squares + norm * head);
        v[k] = scaled_by(1 + ratio, v[k]);
        for (int64_t j = k + 1; j < m + 2; j++) {
            complex_vector *restrict column = columns + j * m;
            complex_vector sum = {0};
            for (int64_t i = k; i < m; i++) {
                const complex_vector term =
                    product_of((complex_vector){.re = v[i].re, .im = -v[i].im}, column[i]);
                sum.re += term.re;
                sum.im += term.im;
            }
            sum = scaled_by(factor, sum);
            for (int64_t i = k; i < m; i++)
                column[i] = plus_product(column[i], sum, v[i]);
        }
        v[k] = scaled_by(1 / squares, (complex_vector){.re = diagonal.re, .im = -diagonal.im});
    }
}

// Solves with the leading `count` rows and columns of R.
INLINE void substitute(int64_t m, int64_t count, const complex_vector *r,
                       complex_vector *restrict b) {
    for (int64_t k = count - 1; k >= 0; k--) {
        b[k] = product_of(b[k], r[k * m + k]);
        const complex_vector minus = {.re = -b[k].re, .im = -b[k].im};
        for (int64_t i = 0; i < k; i++)
            b[i] = plus_product(b[i], minus, r[k * m + i]);
    }
}

static vector norm_of_inverse(int64_t m, const complex_vector *r, complex_vector *column) {
    vector squares = {0};
    for (int64_t k = 0; k < m; k++) {
        for (int64_t i = 0; i <= k; i++)
            column[i] = (complex_vector){.re = each_lane(i == k)};
        substitute(m, k + 1, r, column);
        for (int64_t i = 0; i <= k; i++)
            squares += squared(column[i]);
    }
    return square_root(squares);
}

static void correct(const pd_form *form, const pd_correction *job) {
    const int64_t n = form->dimension;
    const int64_t m = n + 1;
    complex_vector *x = (complex_vector *)job->x;
    complex_vector *monomials = job->work;
    complex_vector *matrix = monomials + form->monomials;
    complex_vector *columns = matrix + form->rows;
    complex_vector *step = columns + m * m;
    complex_vector *tangent = step + m;
    monomials[0] = (complex_vector){.re = each_lane(1)};
    for (int64_t k = 1; k < form->monomials; k++)
        monomials[k] = product_of(monomials[form->parent[k]], x[form->factor[k]]);
    sum_terms(form, 2, (const vector *)monomials, (vector *)matrix);
    set_equations(n, form, job, matrix, columns);
    triangulate(m, columns);
    substitute(m, m, columns, step);
    substitute(m, m, columns, tangent);
    vector moved = {0};
    vector squares = {0};
    for (int64_t i = 0; i < n; i++) {
        x[i].re += step[i].re;
        x[i].im += step[i].im;
        moved += squared(step[i]);
        squares += squared(x[i]);
    }
    const vector scale = 1 / square_root(squares);
    for (int64_t i = 0; i < n; i++) {
        x[i] = scaled_by(scale, x[i]);
        ((complex_vector *)job->tangent)[i] = scaled_by(scale, tangent[i]);
    }
    store(job->moved, square_root(moved));
    if (job->condition)
        store(job->condition, norm_of_inverse(m, columns, tangent + m));
}
