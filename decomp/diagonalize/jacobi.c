// Jacobi's method: the best rotation of one pair of indices at a time.
#include "decomp/diagonalize/stack.h"

#include <math.h>
#include <string.h>

static const double ROUNDING = 8 * DBL_EPSILON; // in an entry of a stack of unit norm

// With d = A[p,p] - A[q,q] and e = 2 A[p,q], turning by t makes the criterion a constant plus
// (b cos 4t + c sin 4t) / 4. Returns the best t, or 0 where only rounding would be chased.
static double best_angle(const double sums[3], double tolerance, double *wanted) {
    const double b = sums[0] - sums[2];
    const double c = 2 * sums[1];
    const double noise = ROUNDING * (sums[0] + sums[2]);
    const double amplitude = sqrt(b * b + c * c);
    const double gain = b > 0 ? c * c / (amplitude + b) : amplitude - b;
    if ((fabs(c) <= noise && b >= -noise) || gain <= ROUNDING * ROUNDING)
        return 0;
    const double angle = atan2(c, b) / 4;
    *wanted = fmax(*wanted, fabs(angle));
    // A tiny turn still matters if it clears much of what is left off the diagonal.
    return fabs(angle) > tolerance || gain > sums[2] ? angle : 0;
}

// `p_rows` and `q_rows` list the entries (p, i) and (q, i); `spare` is room for two rows.
static void rotate_pair(const pd_stack *stack, int64_t p, int64_t q, const int64_t *p_rows,
                        const int64_t *q_rows, double angle, double *spare) {
    const pd_kernels *kernels = pd_kernels_for(POLYAD_F64);
    const double cosine = cos(angle);
    const double sine = sin(angle);
    double *entries = stack->entries.data;
    const int64_t width = stack->entries.stride[0];
    const size_t row_bytes = (size_t)width * sizeof *entries;
    const int64_t starts[] = {0, p + 1, q + 1};
    const int64_t ends[] = {p, q, stack->dimension};
    for (int part = 0; part < 3; part++)
        kernels->rotate(&(pd_row_pairs){entries, width, ends[part] - starts[part],
                                        p_rows + starts[part], q_rows + starts[part]},
                        cosine, sine);
    // The 2 x 2 corner turns from both sides, and is not symmetric in between.
    const int64_t corner[] = {p_rows[p], p_rows[q], p_rows[q], q_rows[q]};
    for (int i = 0; i < 4; i++)
        memcpy(spare + i * width, entries + corner[i] * width, row_bytes);
    kernels->rotate(
        &(pd_row_pairs){spare, width, 4, (int64_t[]){0, 2, 0, 1}, (int64_t[]){1, 3, 2, 3}}, cosine,
        sine);
    for (int i = 0; i < 4; i++)
        memcpy(entries + corner[i] * width, spare + i * width, row_bytes);
    kernels->rotate(&(pd_row_pairs){stack->rotation.data, stack->rotation.stride[0], 1, &p, &q},
                    cosine, sine);
}

polyad_status pd_jacobi_sweep(const pd_stack *stack, double tolerance, pd_sweep *sweep) {
    const int64_t n = stack->dimension;
    const polyad_tensor *entries = &stack->entries;
    PD_AUTO(pd_scope) scope = {0};
    int64_t *rows = pd_scope_array(&scope, n * n, sizeof *rows);
    double *spare = pd_scope_array(&scope, 4 * entries->stride[0], sizeof *spare);
    PD_TRY(scope.status);
    for (int64_t p = 0; p < n; p++)
        pd_packing_insertions(&stack->packing, 2, &p, 0, rows + p * n);
    *sweep = (pd_sweep){0};
    for (int64_t p = 0; p < n; p++) {
        for (int64_t q = p + 1; q < n; q++) {
            double sums[3];
            pd_kernels_for(POLYAD_F64)
                ->pair_sums(entries->stride[0], pd_at(entries, rows[p * n + p], 0),
                            pd_at(entries, rows[p * n + q], 0), pd_at(entries, rows[q * n + q], 0),
                            sums);
            const double angle = best_angle(sums, tolerance, &sweep->largest_angle);
            if (angle != 0) {
                rotate_pair(stack, p, q, rows + p * n, rows + q * n, angle, spare);
                sweep->rotations++;
            }
        }
    }
    return POLYAD_OK;
}
