// Gauss's and Cholesky's eliminations, for a matrix in each lane.
//
// The condition is bounded as they go. With M(T) the triangle T with the moduli of its entries,
// negated off the diagonal, |T^-1| e <= M(T)^-1 e for the vector of ones e.
#pragma once

#include "tensor/kernels/lane_operands.h"

#include <math.h>

// Of the inverse's norm, for a matrix with entries near 1.
static const double MOST_INVERSE_NORM = 1e10;
static const double MOST_IF_GRADED = 1e6; // beyond it, other scales may do better

typedef struct {
    vector *row_factors, *column_factors;
    number pivots; // their product, with the sign of the exchanges
    index_vector is_graded, is_well_conditioned, has_zero_pivot;
} elimination;

// Lanes differ in their pivot rows, so each row in turn is exchanged where it is the one.
INLINE index_vector bring_up_pivot(int64_t n, int64_t k, number *a, int64_t width, number *b,
                                   vector *bound) {
    vector largest = size_of(a[k * n + k]);
    vector row = all((double)k);
    for (int64_t i = k + 1; i < n; i++) {
        const vector size = size_of(a[i * n + k]);
        row = choose(size > largest, all((double)i), row);
        largest = larger(size, largest);
    }
    for (int64_t i = k + 1; i < n; i++) {
        const index_vector is_pivot = row == (double)i;
        const vector own = bound[k];
        exchange(is_pivot, n - k, a + k * n + k, a + i * n + k);
        exchange(is_pivot, width, b + k * width, b + i * width);
        bound[k] = choose(is_pivot, bound[i], own);
        bound[i] = choose(is_pivot, own, bound[i]);
    }
    return row != (double)k;
}

// Equilibrates and eliminates [a b], stored by rows. It leaves U with its diagonal inverted.
// gcc 12 crashes on a copy of it that is inlined late.
INLINE elimination eliminate(lane_job *job, number *a, int64_t width, number *b) {
    const int64_t n = job->n;
    vector *bound = (vector *)job->array[2];
    elimination e = {
        .row_factors = bound + n, .column_factors = bound + 2 * n, .pivots = real_number(all(1))};
    for (int64_t i = 0; i < n; i++) {
        e.row_factors[i] = normalize(n, 1, a + i * n, &job->is_sound);
        scale_all(width, 1, e.row_factors[i], b + i * width);
        bound[i] = all(1);
    }
    for (int64_t j = 0; j < n; j++)
        e.column_factors[j] = normalize(n, n, a + j, &job->is_sound);
    e.is_graded = spread_of(n, e.row_factors) * spread_of(n, e.column_factors) > PD_GRADED_SPREAD;
    for (int64_t k = 0; k < n; k++) {
        const index_vector was_exchanged = bring_up_pivot(n, k, a, width, b, bound);
        const number pivot = a[k * n + k];
        const index_vector is_zero = size_of(pivot) == 0;
        const number inverse = a[k * n + k] = either(is_zero, pivot, reciprocal(pivot));
        e.has_zero_pivot |= is_zero;
        e.pivots = times(e.pivots, either(was_exchanged, negated(pivot), pivot));
        for (int64_t i = k + 1; i < n; i++) {
            const number factor = negated(times(a[i * n + k], inverse));
            add_multiple(n - k - 1, factor, a + k * n + k + 1, a + i * n + k + 1);
            add_multiple(width, factor, b + k * width, b + i * width);
            bound[i] += modulus(factor) * bound[k];
        }
    }
    vector largest = choose(e.has_zero_pivot, all(INFINITY), all(0));
    for (int64_t k = n - 1; k >= 0; k--) {
        vector sum = bound[k];
        for (int64_t j = n - 1; j > k; j--)
            sum += size_of(a[k * n + j]) * bound[j];
        bound[k] = sum * size_of(a[k * n + k]);
        largest = larger(largest, bound[k]);
    }
    e.is_well_conditioned =
        (largest < MOST_IF_GRADED) | (~e.is_graded & (largest < MOST_INVERSE_NORM));
    return e;
}

// Overwrites b with a^-1 b, and says where a is graded.
static index_vector divide(lane_job *job, number *a, int64_t width, number *b) {
    const int64_t n = job->n;
    const elimination e = eliminate(job, a, width, b);
    job->is_sound &= e.is_well_conditioned;
    for (int64_t k = n - 1; k >= 0; k--) {
        for (int64_t j = 0; j < width; j++) {
            number x = b[k * width + j] = times(b[k * width + j], a[k * n + k]);
            for (int64_t i = 0; i < k; i++)
                b[i * width + j] = plus_times(b[i * width + j], negated(x), a[i * n + k]);
            b[k * width + j] = scaled(e.column_factors[k], x);
        }
    }
    return e.is_graded;
}

// A graded matrix gets a step of refinement, which makes the residual small in any scales.
static void solve(lane_job *job) {
    const int64_t n = job->n;
    number *a = job->array[0];
    number *x = job->array[1];
    number *residual = job->array[3];
    read_operand(job, PD_MATRIX, BY_ROWS, a);
    const int64_t width = read_right_side(job, BY_ROWS, x);
    const index_vector is_graded = divide(job, a, width, x);
    if (any_lane(is_graded & job->is_sound)) {
        read_operand(job, PD_MATRIX, BY_ROWS, a);
        read_right_side(job, BY_ROWS, residual);
        for (int64_t i = 0; i < n; i++)
            for (int64_t k = 0; k < n; k++)
                add_multiple(width, negated(a[i * n + k]), x + k * width, residual + i * width);
        divide(job, a, width, residual);
        for (int64_t i = 0; i < n * width; i++)
            x[i] = either(is_graded, plus(x[i], residual[i]), x[i]);
    }
    write_result(job, 0, BY_ROWS, x);
}

static void determinant(lane_job *job) {
    read_operand(job, PD_MATRIX, BY_ROWS, job->array[0]);
    const elimination e = eliminate(job, job->array[0], 0, job->array[1]);
    index_vector exponent = {0};
    for (int64_t i = 0; i < job->n; i++)
        exponent += 2046 - (index_vector)((bit_vector)e.row_factors[i] >> 52) -
                    (index_vector)((bit_vector)e.column_factors[i] >> 52);
    const vector power = __builtin_convertvector(exponent, vector);
    // A singular matrix has a determinant too, unless it only looks so under these scales.
    job->is_sound &= e.is_well_conditioned | ~e.is_graded;
    if (job->problem->operation == PD_DETERMINANT) {
        job->is_sound &= absolute(power) < 1000;
        job->is_sound &= choose(e.has_zero_pivot, all(1), size_of(e.pivots)) > 1e-280;
        const number value = scaled((vector)((bit_vector)(exponent + 1023) << 52), e.pivots);
        write_result(job, 0, BY_ROWS, &value);
        return;
    }
    const vector size = modulus(e.pivots);
    job->is_sound &= size > 1e-140;
    const number sign = number_of(e.pivots.re / size, imaginary_part(e.pivots) / size);
    number logarithm = real_number(all(0));
    for (int64_t lane = 0; lane < job->group->count; lane++)
        logarithm.re[lane] = log(size[lane]) + M_LN2 * power[lane];
    write_result(job, 0, BY_ROWS, &sign);
    write_result(job, 1, BY_ROWS, &logarithm);
}

// The bound is that of the matrix with a unit diagonal. Scaling would change no other digit.
static void cholesky(lane_job *job) {
    const int64_t n = job->n;
    number *a = job->array[0];
    vector *bound = (vector *)job->array[1];
    read_operand(job, PD_MATRIX, BY_ROWS, a);
    for (int64_t i = 0; i < n; i++) {
        job->is_sound &= (a[i * n + i].re > 1e-280) & (a[i * n + i].re < 1e280);
        bound[i] = square_root(absolute(a[i * n + i].re));
    }
    make_hermitian(job, bound, a);
    for (int64_t k = 0; k < n; k++) {
        const number *row = a + k * n;
        const vector pivot = k ? row[k].re - inner(k, row, row).re : row[k].re;
        const vector root = square_root(absolute(pivot));
        const vector inverse = 1 / root;
        bound[k] *= inverse;
        job->is_sound &= (pivot > 0) & (bound[k] * bound[k] < 100 * MOST_INVERSE_NORM);
        a[k * n + k] = real_number(root);
        for (int64_t i = k + 1; i < n; i++) {
            number *other = a + i * n;
            other[k] =
                scaled(inverse, k ? plus(other[k], negated(inner(k, row, other))) : other[k]);
            bound[i] += size_of(other[k]) * bound[k];
            a[k * n + i] = real_number(all(0));
        }
    }
    write_result(job, 0, BY_ROWS, a);
}
