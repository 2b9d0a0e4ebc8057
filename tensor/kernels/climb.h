// The extremes of a form on the unit sphere: on a grid, and by Newton's method in a trust region.
#pragma once

#include "tensor/kernels/form_matrix.h"

static void screen(const pd_screening *job) {
    const vector *powers = (const vector *)job->powers;
    for (int64_t cell = 0; cell < job->cells; cell += LANES) {
        vector extremes[2] = {each_lane(-__builtin_inf()), each_lane(-__builtin_inf())};
        vector places[2] = {{0}, {0}};
        for (int64_t point = 0; point < job->points; point++, powers += job->size) {
            vector value = {0};
            for (int64_t e = 0; e < job->size; e++)
                value += job->entries[e] * powers[e];
            UNROLLED
            for (int side = 0; side < 2; side++, value = -value) {
                const index_vector is_beyond = value > extremes[side];
                extremes[side] = choose(is_beyond, value, extremes[side]);
                places[side] = choose(is_beyond, each_lane((double)point), places[side]);
            }
        }
        for (int side = 0; side < 2; side++) {
            store(job->extremes[side] + cell, extremes[side]);
            store(job->places[side] + cell, places[side]);
        }
    }
}

INLINE vector lane_dot(int64_t n, const vector *a, const vector *b) {
    vector sum = a[0] * b[0];
    for (int64_t i = 1; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// out = factor (M v, less its part along x), for a packed matrix M. Returns factor x' M v.
INLINE vector times_across(int64_t n, const vector *restrict matrix, const vector *x,
                           const vector *v, vector factor, vector *restrict out) {
    for (int64_t i = 0; i < n; i++)
        out[i] = (vector){0};
    for (int64_t i = 0; i < n; matrix += n - ++i) {
        vector sum = matrix[i] * v[i];
        for (int64_t j = i + 1; j < n; j++) {
            sum += matrix[j] * v[j];
            out[j] += matrix[j] * v[i];
        }
        out[i] += sum;
    }
    const vector along = lane_dot(n, x, out);
    for (int64_t i = 0; i < n; i++)
        out[i] = factor * (out[i] - along * x[i]);
    return factor * along;
}

// The equation (shift + factor M) step = gradient, across x.
typedef struct {
    const vector *matrix, *x;
    vector shift, factor;
    vector radius, enough; // the longest step, and the squared residual that ends the search
} newton_equation;

// Truncated conjugate gradients (Steihaug 1983). It adds to `step`, and uses up the gradient r.
INLINE void solve_in_region(int64_t n, const newton_equation *equation, index_vector is_open,
                            vector *restrict r, vector *restrict step, vector *restrict work) {
    vector *direction = work;
    vector *image = work + n;
    vector squares = lane_dot(n, r, r);
    for (int64_t i = 0; i < n; i++)
        direction[i] = r[i];
    for (int64_t round = 0; round < 2 * n && any_lane(is_open); round++) {
        times_across(n, equation->matrix, equation->x, direction, equation->factor, image);
        for (int64_t i = 0; i < n; i++)
            image[i] += equation->shift * direction[i];
        const vector curvature = lane_dot(n, direction, image);
        const vector dd = lane_dot(n, direction, direction);
        const vector sd = lane_dot(n, step, direction);
        const vector room = equation->radius * equation->radius - lane_dot(n, step, step);
        vector length = squares / curvature;
        const index_vector is_inside = (curvature > 0) & (length * (length * dd + 2 * sd) < room);
        if (any_lane(is_open & ~is_inside))
            length = choose(is_inside, length, (square_root(sd * sd + dd * room) - sd) / dd);
        for (int64_t i = 0; i < n; i++) {
            step[i] = choose(is_open, step[i] + length * direction[i], step[i]);
            r[i] -= length * image[i];
        }
        const vector before = squares;
        squares = lane_dot(n, r, r);
        is_open &= is_inside & (squares > equation->enough);
        for (int64_t i = 0; i < n; i++)
            direction[i] = r[i] + squares / before * direction[i];
    }
}

INLINE void climb_in(int64_t n, const pd_form *form, const pd_climb *job) {
    vector *restrict monomials = job->work;
    vector *restrict matrix = monomials + form->monomials;
    vector *restrict x = matrix + form->rows;
    vector *restrict gradient = x + n;
    vector *restrict step = gradient + n;
    vector *restrict best = (vector *)job->x;
    const vector sign = load(job->sign);
    const vector widest = each_lane(1 / __builtin_sqrt(form->order));
    vector radius = widest;
    vector height = each_lane(-__builtin_inf());
    vector residual = each_lane(__builtin_inf());
    index_vector is_open = ~(index_vector){0};
    monomials[0] = each_lane(1);
    for (int64_t i = 0; i < n; i++)
        x[i] = best[i], step[i] = (vector){0};
    for (int64_t steps = 0;; steps++) {
        for (int64_t k = 1; k < form->monomials; k++)
            monomials[k] = monomials[form->parent[k]] * x[form->factor[k]];
        sum_terms(form, 1, monomials, matrix);
        const vector value = times_across(n, matrix, x, x, sign, gradient);
        const vector squares = lane_dot(n, gradient, gradient);
        const index_vector has_gained = is_open & (value > height - 2e-15);
        height = choose(has_gained, value, height);
        residual = choose(has_gained, square_root(squares), residual);
        for (int64_t i = 0; i < n; i++) {
            best[i] = choose(has_gained, x[i], best[i]);
            step[i] = choose(has_gained, (vector){0}, 0.3 * step[i]);
        }
        is_open &= residual > job->tolerance;
        if (!any_lane(is_open) || steps == job->most_steps)
            break;
        radius = choose(has_gained, smaller(2 * radius, widest), 0.3 * radius);
        // A shift in proportion to the residual keeps the steps short along a ridge.
        const newton_equation equation = {.matrix = matrix,
                                          .x = x,
                                          .shift = value + 0.1 * residual,
                                          .factor = (double)(1 - form->order) * sign,
                                          .radius = radius,
                                          .enough =
                                              squares * smaller(each_lane(1e-2), squares) + 1e-32};
        solve_in_region(n, &equation, is_open & has_gained, gradient, step, step + n);
        for (int64_t i = 0; i < n; i++)
            x[i] = best[i] + step[i];
        const vector scale = 1 / square_root(lane_dot(n, x, x));
        for (int64_t i = 0; i < n; i++)
            x[i] *= scale;
    }
    store(job->height, height);
    store(job->residual, residual);
}

// Tensors that come by the million have dimension 3, for which the loops unroll.
static void climb(const pd_form *form, const pd_climb *job) {
    if (form->dimension == 3)
        climb_in(3, form, job);
    else
        climb_in(form->dimension, form, job);
}
