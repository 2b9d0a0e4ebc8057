#include "decomp/cp/rows.h"

#include "tensor/base/threads.h"

#include <math.h>

enum {
    MOST_PIECES = 16
};

void pd_pair_columns(const polyad_tensor *factor, const polyad_tensor *pairs) {
    for (int64_t i = 0; i < factor->extent[0]; i++) {
        for (int64_t r = 0, at = 0; r < factor->extent[1]; r++) {
            const pd_scalar left = conj(pd_entry(factor, i, r));
            for (int64_t s = 0; s <= r; s++)
                pd_set_entry(pairs, i, at++,
                             pd_is_complex(factor->type) ? left * pd_entry(factor, i, s)
                                                         : creal(left) * *pd_at(factor, i, s));
        }
    }
}

typedef struct {
    const pd_row_equations *equations;
    int64_t size; // of a real system; a complex one has twice its rank
    int64_t pieces;
    double *room; // a matrix for each worker
    double explained[MOST_PIECES];
} solver;

// Fills the lower triangle and the right side. A ridge at the level of rounding gives a row with
// too few entries its solution of least norm.
static void load(const solver *s, int64_t row, double *h, double *b) {
    const pd_row_equations *equations = s->equations;
    const int64_t n = s->size;
    const int64_t parts = pd_parts(equations->right->type);
    double trace = 0;
    for (int64_t r = 0, at = 0; r < n; r += parts) {
        for (int64_t c = 0; c <= r; c += parts) {
            const pd_scalar entry = pd_entry(equations->matrices, row, at++);
            h[r * n + c] = creal(entry);
            if (parts == 2) {
                h[(r + 1) * n + c + 1] = creal(entry);
                h[(r + 1) * n + c] = cimag(entry);
                h[r * n + c + 1] = -cimag(entry);
            }
        }
        trace += h[r * n + r];
        pd_set(equations->solution->type, b, r / parts, pd_entry(equations->right, row, r / parts));
    }
    for (int64_t r = 0; r < n; r++)
        h[r * n + r] += equations->ridge + 2 * pd_epsilon(equations->right->type) * trace;
}

// By Cholesky's H = L L', whose diagonal is kept inverted. It gives b' H^-1 b.
static double solve(int64_t n, double *h, double *b) {
    double explained = 0;
    for (int64_t r = 0; r < n; r++) {
        double *row = h + r * n;
        double pivot = row[r];
        for (int64_t c = 0; c < r; c++) {
            double entry = row[c];
            for (int64_t k = 0; k < c; k++)
                entry -= row[k] * h[c * n + k];
            row[c] = entry * h[c * n + c];
            pivot -= row[c] * row[c];
            b[r] -= row[c] * b[c];
        }
        row[r] = pivot > DBL_EPSILON * row[r] ? 1 / sqrt(pivot) : 0;
        b[r] *= row[r];
        explained += b[r] * b[r];
    }
    for (int64_t r = n - 1; r >= 0; r--) {
        b[r] *= h[r * n + r];
        for (int64_t c = 0; c < r; c++)
            b[c] -= h[r * n + c] * b[r];
    }
    return explained;
}

static polyad_status solve_piece(void *context, int64_t piece, int worker) {
    solver *s = context;
    const polyad_tensor *solution = s->equations->solution;
    const int64_t end = pd_piece_start(solution->extent[0], s->pieces, piece + 1);
    double *h = s->room + worker * (s->size * s->size + PD_CACHE_LINE);
    double explained = 0;
    for (int64_t row = pd_piece_start(solution->extent[0], s->pieces, piece); row < end; row++) {
        double *a = (double *)solution->data + row * s->size;
        load(s, row, h, a);
        explained += solve(s->size, h, a);
    }
    s->explained[piece] = explained;
    return POLYAD_OK;
}

polyad_status pd_solve_rows(const pd_row_equations *equations, double *explained) {
    const polyad_tensor *solution = equations->solution;
    const int64_t size = solution->extent[1] * pd_parts(solution->type);
    const int workers =
        pd_workers((double)(solution->extent[0] * size * size) * (10 + (double)size / 3));
    PD_AUTO(pd_scope) scope = {0};
    solver s = {
        .equations = equations,
        .size = size,
        .pieces = pd_min(workers, MOST_PIECES),
        .room = pd_scope_array(&scope, workers * (size * size + PD_CACHE_LINE), sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(pd_parallel(workers, s.pieces, solve_piece, &s));
    *explained = 0;
    for (int64_t piece = 0; piece < s.pieces; piece++)
        *explained += s.explained[piece];
    return POLYAD_OK;
}
