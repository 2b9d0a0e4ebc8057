// Jacobi's rotations for Hermitian eigenvectors, and on one side for singular vectors, for a matrix
// in each lane. A lane that has converged is turned by exactly nothing, so no matrix's result
// depends on its neighbours.
#pragma once

#include "tensor/kernels/lane_operands.h"

enum {
    MOST_SWEEPS = 20,
    MOST_PAIRS = 8 // whose angles are found together, so that their roots and quotients overlap
};

// (x, y) <- (cosine x - conj(sine) y, sine x + cosine y), for the columns p < q.
typedef struct {
    number sine;
    vector cosine, shift; // the diagonal's entry p falls by the shift, and q rises
    index_vector turns;
    int64_t p, q;
} rotation;

// The smaller rotation that makes [pp pq; conj(pq) qq] diagonal, unless |pq|^2 is within the
// tolerance of |pp qq|.
INLINE void find_rotation(vector pp, number pq, vector qq, double tolerance, rotation *r) {
    const vector half = 0.5 * (qq - pp);
    const vector squares = squared(pq);
    r->turns = squares > tolerance * absolute(pp * qq) + 1e-280;
    if (!any_lane(r->turns))
        return;
    const vector radius = square_root(half * half + squares);
    const vector side = absolute(half) + radius;
    const vector inverse = 1 / square_root(side * side + squares);
    const vector signed_inverse = choose(half < 0, -inverse, inverse);
    r->cosine = choose(r->turns, side * inverse, all(1));
    r->sine = scaled(choose(r->turns, signed_inverse, all(0)), pq);
    r->shift = choose(r->turns, 2 * radius * inverse * squares * signed_inverse, all(0));
}

INLINE void turn(vector cosine, number sine, number *x, number *y) {
    const number old = *x;
    *x = plus_times(scaled(cosine, old), negated(conjugated(sine)), *y);
    *y = plus_times(scaled(cosine, *y), sine, old);
}

INLINE void turn_columns(const rotation *r, int64_t length, number *columns) {
    const vector cosine = r->cosine;
    const number sine = r->sine;
    number *x = columns + r->p * length;
    number *y = columns + r->q * length;
    for (int64_t i = 0; i < length; i++)
        turn(cosine, sine, x + i, y + i);
}

// Of the lower triangle, stored by rows.
INLINE void turn_both_sides(const rotation *r, int64_t n, number *a) {
    const vector cosine = r->cosine;
    const number sine = r->sine;
    const int64_t p = r->p;
    const int64_t q = r->q;
    for (int64_t k = 0; k < p; k++)
        turn(cosine, conjugated(sine), a + p * n + k, a + q * n + k);
    for (int64_t k = p + 1; k < q; k++) {
        number mirrored = conjugated(a[q * n + k]);
        turn(cosine, sine, a + k * n + p, &mirrored);
        a[q * n + k] = conjugated(mirrored);
    }
    for (int64_t k = q + 1; k < n; k++)
        turn(cosine, sine, a + k * n + p, a + k * n + q);
    a[p * n + p].re -= r->shift;
    a[q * n + q].re += r->shift;
    a[q * n + p] = either(r->turns, real_number(all(0)), a[q * n + p]);
}

// Turns the pairs p < q with this sum, from `first` on. They are disjoint, and taking the sums in
// rising order is equivalent to the cyclic order by rows. `a` has n columns of length m.
INLINE index_vector turn_pairs(bool is_one_sided, int64_t m, int64_t n, int64_t sum, int64_t first,
                               number *a, number *vectors) {
    const double tolerance = DBL_EPSILON * DBL_EPSILON * (is_one_sided ? (double)m : 0.25);
    const int64_t count = pd_min(MOST_PAIRS, (sum + 1) / 2 - first);
    rotation pairs[MOST_PAIRS];
    index_vector turned = {0};
    for (int64_t i = 0; i < count; i++) {
        const int64_t p = pairs[i].p = first + i;
        const int64_t q = pairs[i].q = sum - p;
        const number *x = a + p * m;
        const number *y = a + q * m;
        if (is_one_sided)
            find_rotation(inner(m, x, x).re, inner(m, x, y), inner(m, y, y).re, tolerance,
                          pairs + i);
        else
            find_rotation(x[p].re, conjugated(y[p]), y[q].re, tolerance, pairs + i);
    }
    for (int64_t i = 0; i < count; i++) {
        if (!any_lane(pairs[i].turns))
            continue;
        turned |= pairs[i].turns;
        if (is_one_sided)
            turn_columns(pairs + i, m, a);
        else
            turn_both_sides(pairs + i, n, a);
        if (vectors)
            turn_columns(pairs + i, n, vectors);
    }
    return turned;
}

// `vectors` may be NULL.
INLINE void sweep_until_diagonal(lane_job *job, bool is_one_sided, number *a, number *vectors) {
    const int64_t n = job->n;
    if (vectors)
        set_identity(n, n, vectors);
    index_vector turned = job->is_sound;
    for (int sweep = 0; sweep < MOST_SWEEPS && any_lane(turned & job->is_sound); sweep++) {
        turned = (index_vector){0};
        for (int64_t sum = 1; sum <= 2 * n - 3; sum++)
            for (int64_t first = pd_max(0, sum - n + 1); 2 * first < sum; first += MOST_PAIRS)
                turned |= turn_pairs(is_one_sided, job->m, n, sum, first, a, vectors);
    }
    job->is_sound &= ~turned;
}

// Orders the real values, rising for a direction of 1, and the columns of up to two arrays.
INLINE void sort_columns(const lane_job *job, double direction, number *values, number *square,
                         number *tall) {
    const int64_t m = job->m;
    const int64_t n = job->n;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = i + 1; j < n; j++) {
            const index_vector is_before = direction * values[j].re < direction * values[i].re;
            exchange(is_before, 1, values + i, values + j);
            if (square)
                exchange(is_before, n, square + i * n, square + j * n);
            if (tall)
                exchange(is_before, m, tall + i * m, tall + j * m);
        }
    }
}

static void eigh(lane_job *job) {
    const int64_t n = job->n;
    number *a = job->array[0];
    number *values = job->array[1];
    number *vectors = has_operand(job, PD_RESULT + 1) ? job->array[2] : NULL;
    vector *ones = (vector *)job->array[3];
    read_operand(job, PD_MATRIX, BY_ROWS, a);
    const vector unit = inverse_power(normalize(n * n, 1, a, &job->is_sound));
    for (int64_t i = 0; i < n; i++)
        ones[i] = all(1);
    make_hermitian(job, ones, a);
    sweep_until_diagonal(job, false, a, vectors);
    for (int64_t i = 0; i < n; i++)
        values[i] = real_number(unit * a[i * n + i].re);
    sort_columns(job, 1, values, vectors, NULL);
    write_result(job, 0, BY_ROWS, values);
    write_result(job, 1, BY_COLUMNS, job->array[2]);
}

// a V = U S. A column that vanishes gives no left vector, and is not sound.
static void svd(lane_job *job) {
    const int64_t m = job->m;
    const int64_t n = job->n;
    number *a = job->array[0];
    number *values = job->array[1];
    number *right = has_operand(job, PD_RESULT + 2) ? job->array[2] : NULL;
    read_operand(job, PD_MATRIX, BY_COLUMNS, a);
    const vector unit = inverse_power(normalize(m * n, 1, a, &job->is_sound));
    sweep_until_diagonal(job, true, a, right);
    for (int64_t j = 0; j < n; j++) {
        const vector norm = square_root(inner(m, a + j * m, a + j * m).re);
        job->is_sound &= norm > 1e-60;
        values[j] = real_number(unit * norm);
        scale_all(m, 1, 1 / norm, a + j * m);
    }
    sort_columns(job, -1, values, right, has_operand(job, PD_RESULT) ? a : NULL);
    for (int64_t i = 0; PD_PARTS == 2 && right && i < n * n; i++)
        right[i] = conjugated(right[i]);
    write_result(job, 0, BY_COLUMNS, a);
    write_result(job, 1, BY_ROWS, values);
    write_result(job, 2, BY_ROWS, job->array[2]);
}
