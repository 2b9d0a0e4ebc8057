// Jacobi's method for joint diagonalization (Cardoso and Souloumiac 1996): each pair of indices in
// turn gets the rotation G that maximizes the sum of |diag(G' A G)|^2 over the matrices A.
#include "decomp/diagonalize/stack.h"
#include "tensor/linalg/matrix.h"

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

typedef struct {
    const pd_stack *stack;
    const pd_kernels *kernels;
    int64_t *rows;           // of the entry (i, j), at i * dimension + j
    int64_t *imaginary_rows; // likewise
    double *spare;           // room for four rows
} sweeper;

static void rotate_rows(const sweeper *work, const int64_t *x, const int64_t *y, int64_t first,
                        int64_t end, double cosine, double sine) {
    const polyad_tensor *entries = &work->stack->entries;
    work->kernels->rotate(&(pd_row_pairs){.data = entries->data,
                                          .width = entries->stride[0],
                                          .count = end - first,
                                          .x = x + first,
                                          .y = y + first},
                          cosine, sine);
}

static void rotate_basis(const sweeper *work, int64_t x, int64_t y, double cosine, double sine) {
    const polyad_tensor *rotation = &work->stack->rotation;
    work->kernels->rotate(
        &(pd_row_pairs){
            .data = rotation->data, .width = rotation->stride[0], .count = 1, .x = &x, .y = &y},
        cosine, sine);
}

static void rotate_pair(const sweeper *work, int64_t p, int64_t q, double angle) {
    const double cosine = cos(angle);
    const double sine = sin(angle);
    const pd_stack *stack = work->stack;
    const int64_t n = stack->dimension;
    for (int part = 0; part <= stack->is_complex; part++) {
        // Between p and q one imaginary part is stored with the opposite sign.
        const int64_t *rows = part ? work->imaginary_rows : work->rows;
        rotate_rows(work, rows + p * n, rows + q * n, 0, p, cosine, sine);
        rotate_rows(work, rows + p * n, rows + q * n, p + 1, q, cosine, part ? -sine : sine);
        rotate_rows(work, rows + p * n, rows + q * n, q + 1, n, cosine, sine);
        rotate_basis(work, part * n + p, part * n + q, cosine, sine);
    }
    // The 2 x 2 corner turns from both sides, and is not symmetric in between.
    const int64_t width = stack->entries.stride[0];
    const int64_t corner[] = {work->rows[p * n + p], work->rows[p * n + q], work->rows[p * n + q],
                              work->rows[q * n + q]};
    for (int i = 0; i < 4; i++)
        memcpy(work->spare + i * width, pd_at(&stack->entries, corner[i], 0),
               (size_t)width * sizeof(double));
    work->kernels->rotate(&(pd_row_pairs){.data = work->spare,
                                          .width = width,
                                          .count = 4,
                                          .x = (int64_t[]){0, 2, 0, 1},
                                          .y = (int64_t[]){1, 3, 2, 3}},
                          cosine, sine);
    for (int i = 0; i < 4; i++)
        memcpy(pd_at(&stack->entries, corner[i], 0), work->spare + i * width,
               (size_t)width * sizeof(double));
}

// The top eigenvector of a symmetric 3 x 3 matrix, which it destroys, by Jacobi's method again.
static void top_eigenvector(double g[3][3], double top[3]) {
    double basis[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int turn = 0; turn < 18; turn++) {
        const int p = turn % 3 / 2;
        const int q = turn % 3 ? 2 : 1;
        if (fabs(g[p][q]) <= 1e-20 * (g[p][p] + g[q][q]))
            continue;
        const double gap = g[p][p] - g[q][q];
        const double tangent =
            2 * g[p][q] / (gap + copysign(sqrt(gap * gap + 4 * g[p][q] * g[p][q]), gap));
        const double cosine = 1 / sqrt(1 + tangent * tangent);
        g[p][p] += tangent * g[p][q];
        g[q][q] -= tangent * g[p][q];
        g[p][q] = g[q][p] = 0;
        double *const turned[4][2] = {{&g[3 - p - q][p], &g[3 - p - q][q]},
                                      {&basis[p][0], &basis[q][0]},
                                      {&basis[p][1], &basis[q][1]},
                                      {&basis[p][2], &basis[q][2]}};
        for (int i = 0; i < 4; i++) {
            const double x = *turned[i][0];
            *turned[i][0] = cosine * (x + tangent * *turned[i][1]);
            *turned[i][1] = cosine * (*turned[i][1] - tangent * x);
        }
        g[p][3 - p - q] = g[3 - p - q][p];
        g[q][3 - p - q] = g[3 - p - q][q];
    }
    const int best = g[0][0] >= fmax(g[1][1], g[2][2]) ? 0 : g[1][1] >= g[2][2] ? 1 : 2;
    memcpy(top, basis[best], sizeof *basis);
}

// A complex rotation is a phase on q and then a real rotation. This finds the phase, and the sums
// that the real part of the entry (p, q) will have after it.
static void find_phase(const sweeper *work, int64_t p, int64_t q, double sums[3], double phase[2]) {
    const polyad_tensor *entries = &work->stack->entries;
    const int64_t n = work->stack->dimension;
    const double *imaginary = pd_at(entries, work->imaginary_rows[p * n + q], 0);
    double other[3];
    work->kernels->pair_sums(entries->stride[0], pd_at(entries, work->rows[p * n + p], 0),
                             imaginary, pd_at(entries, work->rows[q * n + q], 0), other);
    const double mixed =
        4 * pd_real_dot(entries->stride[0], pd_at(entries, work->rows[p * n + q], 0), imaginary);
    double top[3];
    top_eigenvector((double[3][3]){{sums[0], sums[1], other[1]},
                                   {sums[1], sums[2], mixed},
                                   {other[1], mixed, other[2]}},
                    top);
    const double length = hypot(top[1], top[2]);
    const double c = phase[0] = length > 0 ? top[1] / length : 1;
    const double s = phase[1] = length > 0 ? top[2] / length : 0;
    sums[1] = c * sums[1] + s * other[1];
    sums[2] = c * c * sums[2] + 2 * c * s * mixed + s * s * other[2];
}

static void shift_phase(const sweeper *work, int64_t q, const double phase[2]) {
    const int64_t n = work->stack->dimension;
    rotate_rows(work, work->rows + q * n, work->imaginary_rows + q * n, 0, q, phase[0], phase[1]);
    rotate_rows(work, work->rows + q * n, work->imaginary_rows + q * n, q + 1, n, phase[0],
                -phase[1]);
    rotate_basis(work, q, n + q, phase[0], -phase[1]);
}

polyad_status pd_sweep_matrices(const pd_stack *stack, double tolerance, pd_sweep *sweep) {
    const int64_t n = stack->dimension;
    const polyad_tensor *entries = &stack->entries;
    PD_AUTO(pd_scope) scope = {0};
    sweeper work = {.stack = stack,
                    .kernels = pd_kernels_for(POLYAD_F64),
                    .rows = pd_scope_array(&scope, n * n, sizeof(int64_t)),
                    .imaginary_rows =
                        pd_scope_array(&scope, stack->is_complex ? n * n : 0, sizeof(int64_t)),
                    .spare = pd_scope_array(&scope, 4 * entries->stride[0], sizeof(double))};
    PD_TRY(scope.status);
    for (int64_t p = 0; p < n; p++)
        pd_packing_insertions(&stack->packing, 2, &p, 0, work.rows + p * n);
    for (int64_t i = 0; stack->is_complex && i < n * n; i++)
        work.imaginary_rows[i] = work.rows[i] + entries->extent[0] / 2;
    *sweep = (pd_sweep){0};
    for (int64_t p = 0; p < n; p++) {
        for (int64_t q = p + 1; q < n; q++) {
            double sums[3];
            double phase[2] = {1, 0};
            work.kernels->pair_sums(entries->stride[0], pd_at(entries, work.rows[p * n + p], 0),
                                    pd_at(entries, work.rows[p * n + q], 0),
                                    pd_at(entries, work.rows[q * n + q], 0), sums);
            if (stack->is_complex)
                find_phase(&work, p, q, sums, phase);
            const double angle = best_angle(sums, tolerance, &sweep->largest_angle);
            if (angle == 0)
                continue;
            if (stack->is_complex)
                shift_phase(&work, q, phase);
            rotate_pair(&work, p, q, angle);
            sweep->rotations++;
        }
    }
    return POLYAD_OK;
}
