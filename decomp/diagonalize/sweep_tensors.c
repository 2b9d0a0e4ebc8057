// Jacobi's method at any order N (Comon 1994). Turning a pair by t makes the criterion a constant
// plus the sum over h up to N / 2 of b_h cos 4ht + c_h sin 4ht, whose coefficients follow from the
// N + 1 entries that have only the pair's indices.
#include "decomp/diagonalize/stack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_HARMONICS = POLYAD_MAX_ORDER / 2,
    GRID_PER_HARMONIC = 12,
    NEWTON_STEPS = 6
};

static const double ROUNDING = 16 * DBL_EPSILON;

typedef struct {
    int order, harmonics;
    double binomial[POLYAD_MAX_ORDER + 1];
    // Harmonic 4h of 2 cos^(2N-m) sin^m: of the cosine for an even m, and of the sine for an odd
    // one.
    double harmonic[2 * POLYAD_MAX_ORDER + 1][MOST_HARMONICS + 1];
} expansion;

typedef struct {
    int64_t p, q;
    double angle, gain;
} turn;

// The harmonics are coefficients of (1 + z)^(2N-m) (z - 1)^m, with z = exp(2it).
static void expand(int order, expansion *terms) {
    terms->order = order;
    terms->harmonics = order / 2;
    for (int j = 0; j <= order; j++)
        terms->binomial[j] = j == 0 ? 1 : terms->binomial[j - 1] * (order - j + 1) / j;
    for (int m = 0; m <= 2 * order; m++) {
        double polynomial[2 * POLYAD_MAX_ORDER + 2] = {1};
        for (int factor = 0; factor < 2 * order; factor++)
            for (int k = factor + 1; k >= 0; k--)
                polynomial[k] =
                    (k ? polynomial[k - 1] : 0) + (factor < m ? -polynomial[k] : polynomial[k]);
        for (int h = 1; h <= terms->harmonics; h++)
            terms->harmonic[m][h] = ldexp(
                m % 4 < 2 ? polynomial[order + 2 * h] : -polynomial[order + 2 * h], 2 - 2 * order);
    }
}

// The criterion's gain at the angle u / 4, and its two derivatives by u.
static void evaluate(int harmonics, const pd_scalar *coefficients, double u, double result[3]) {
    result[0] = result[1] = result[2] = 0;
    for (int h = 1; h <= harmonics; h++) {
        const double b = creal(coefficients[h]);
        const double c = cimag(coefficients[h]);
        const double half_sine = sin(h * u / 2);
        const double sine = 2 * half_sine * cos(h * u / 2);
        const double versine = 2 * half_sine * half_sine; // 1 - cos, without cancelling
        result[0] += c * sine - b * versine;
        result[1] += h * (c * (1 - versine) - b * sine);
        result[2] -= h * h * (b * (1 - versine) + c * sine);
    }
}

// Climbs from 0 and from the best point of a grid, unless the first harmonic leaves no doubt.
static void maximize(int harmonics, const pd_scalar *coefficients, double noise, turn *best) {
    double higher = 0;
    double slope = 0;
    double curvature = 0;
    for (int h = 1; h <= harmonics; h++) {
        higher += h > 1 ? h * h * sqrt(pd_squared_magnitude(coefficients[h])) : 0;
        slope += h * cimag(coefficients[h]);
        curvature += h * h * creal(coefficients[h]);
    }
    if (2 * higher < creal(coefficients[1]) &&
        fabs(slope) < 1e-5 * curvature) { // a parabola will do
        best->angle = slope / curvature / 4;
        best->gain = fabs(slope) > noise ? slope * slope / curvature / 2 : 0;
        return;
    }
    double starts[2] = {0, carg(coefficients[1])};
    double at[3];
    double highest = -INFINITY;
    for (int i = 0; 2 * higher > cabs(coefficients[1]) && i < GRID_PER_HARMONIC * harmonics; i++) {
        const double u = M_PI * (1 - 2.0 * i / (GRID_PER_HARMONIC * harmonics));
        evaluate(harmonics, coefficients, u, at);
        starts[1] = at[0] > highest ? u : starts[1];
        highest = fmax(highest, at[0]);
    }
    for (int i = 0; i < 2; i++) {
        double u = starts[i];
        evaluate(harmonics, coefficients, u, at);
        for (int step = 0; step < NEWTON_STEPS && at[2] < 0 && fabs(at[1]) > noise; step++) {
            u += fmax(-0.5, fmin(0.5, -at[1] / at[2]));
            evaluate(harmonics, coefficients, u, at);
        }
        if (at[0] > best->gain + (i ? noise : 0)) {
            best->angle = u / 4;
            best->gain = at[0];
        }
    }
}

// The turn's gain stays 0 if it would not matter.
static turn best_turn(const pd_stack *stack, const expansion *terms, int64_t p, int64_t q,
                      double tolerance, double *wanted) {
    const int order = stack->order;
    const double *rows[POLYAD_MAX_ORDER + 1];
    for (int j = 0; j <= order; j++)
        rows[j] = pd_at(&stack->entries, pd_stack_corner_row(stack, p, q, j), 0);
    pd_scalar coefficients[MOST_HARMONICS + 1] = {0};
    double size = 0;
    double beside_diagonal = 0;
    for (int a = 0; a <= order; a++) {
        for (int b = a; b <= order; b++) {
            const int64_t count = stack->entries.extent[1];
            const double product =
                (count == 1 ? *rows[a] * *rows[b] : pd_real_dot(count, rows[a], rows[b])) *
                terms->binomial[a];
            size += a == b ? product : 0;
            beside_diagonal += a == b && (a == 1 || a == order - 1) ? product : 0;
            for (int h = 1; h <= terms->harmonics; h++) {
                const double term =
                    (a == b ? 1 : 2) * product * terms->binomial[b] * terms->harmonic[a + b][h];
                coefficients[h] += (a + b) % 2 ? pd_complex(0, term) : term;
            }
        }
    }
    turn best = {.p = p, .q = q};
    maximize(terms->harmonics, coefficients, ROUNDING * size, &best);
    if (best.gain <= ROUNDING * ROUNDING)
        return (turn){.p = p, .q = q};
    *wanted = fmax(*wanted, fabs(best.angle));
    // A tiny turn still matters if it clears much of what is left off the diagonal.
    return fabs(best.angle) > tolerance || 4 * best.gain > beside_diagonal ? best
                                                                           : (turn){.p = p, .q = q};
}

static int by_falling_gain(const void *x, const void *y) {
    const turn *first = x;
    const turn *second = y;
    if (first->gain != second->gain)
        return first->gain < second->gain ? 1 : -1;
    return first->p != second->p ? (first->p > second->p ? 1 : -1)
                                 : (first->q > second->q) - (first->q < second->q);
}

// A pair's gain depends on its own entries alone, so turns that share no index add up exactly.
static void combine_turns(turn *turns, int64_t count, bool *has_turned,
                          const polyad_tensor *rotation) {
    qsort(turns, (size_t)count, sizeof *turns, by_falling_gain);
    pd_set_identity(rotation);
    for (int64_t i = 0; i < rotation->extent[0]; i++)
        has_turned[i] = false;
    for (const turn *t = turns; t < turns + count; t++) {
        if (has_turned[t->p] || has_turned[t->q])
            continue;
        has_turned[t->p] = has_turned[t->q] = true;
        *pd_at(rotation, t->p, t->p) = *pd_at(rotation, t->q, t->q) = cos(t->angle);
        *pd_at(rotation, t->p, t->q) = sin(t->angle);
        *pd_at(rotation, t->q, t->p) = -sin(t->angle);
    }
}

polyad_status pd_sweep_tensors(const pd_stack *stack, double tolerance, int64_t rounds,
                               pd_sweep *sweep) {
    const int64_t n = stack->dimension;
    PD_AUTO(pd_scope) scope = {0};
    turn *turns = pd_scope_array(&scope, n * n / 2, sizeof *turns);
    bool *has_turned = pd_scope_array(&scope, n, sizeof *has_turned);
    const polyad_tensor rotation = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    PD_TRY(scope.status);
    expansion terms;
    expand(stack->order, &terms);
    *sweep = (pd_sweep){0};
    for (int64_t round = 0; round < rounds; round++) {
        int64_t count = 0;
        for (int64_t p = 0; p < n; p++) {
            for (int64_t q = p + 1; q < n; q++) {
                const turn best = best_turn(stack, &terms, p, q, tolerance, &sweep->largest_angle);
                if (best.gain > 0)
                    turns[count++] = best;
            }
        }
        if (count == 0)
            break;
        sweep->rotations += count;
        combine_turns(turns, count, has_turned, &rotation);
        PD_TRY(pd_stack_rotate(stack, &rotation));
    }
    return POLYAD_OK;
}
