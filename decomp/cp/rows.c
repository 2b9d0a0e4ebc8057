#include "decomp/cp/rows.h"

#include "tensor/base/threads.h"

#include <math.h>

enum {
    MOST_PIECES = 16,
    CHANCES = 3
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
    double *room; // for each worker
    int64_t room_size;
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

// Solves for the entries that are `loose`, with the others at 0, and marks those that are wrongly
// so: negative, or held against the gradient. Gives their number.
static int64_t try_support(int64_t n, const double *h, const double *b, const bool *loose,
                           double *work, double *a, bool *wrong) {
    double largest = 0;
    for (int64_t r = 0; r < n; r++) {
        for (int64_t c = 0; c <= r; c++)
            work[r * n + c] = loose[r] && loose[c] ? h[r * n + c] : 0;
        a[r] = loose[r] ? b[r] : 0;
        largest = fmax(largest, fabs(b[r]));
    }
    solve(n, work, a);
    int64_t count = 0;
    for (int64_t r = 0; r < n; r++) {
        double descent = b[r];
        for (int64_t c = 0; !loose[r] && c < n; c++)
            descent -= h[pd_max(r, c) * n + pd_min(r, c)] * a[c];
        wrong[r] = loose[r] ? a[r] < 0 : descent > 64 * DBL_EPSILON * largest;
        count += wrong[r];
    }
    return count;
}

// Block principal pivoting (Judice and Pires 1994; Kim and Park 2011): all wrong entries change
// sides at once, and only the last of them if that keeps failing.
static double solve_nonnegative(const solver *s, int64_t row, double *h, double *a) {
    const int64_t n = s->size;
    double *work = h + n * n;
    double *b = work + n * n;
    bool *loose = (bool *)(b + n);
    bool *wrong = loose + n;
    load(s, row, h, b);
    for (int64_t r = 0; r < n; r++)
        loose[r] = *pd_at(s->equations->likely, row, r) > 0;
    for (int64_t tries = 0, fewest = n + 1, chances = 0; tries < 20 + 5 * n; tries++) {
        const int64_t count = try_support(n, h, b, loose, work, a, wrong);
        if (count == 0)
            break;
        chances = count < fewest ? CHANCES : chances - 1;
        fewest = pd_min(fewest, count);
        for (int64_t r = n - 1, changed = 0; r >= 0 && (chances >= 0 || !changed); r--) {
            loose[r] ^= wrong[r];
            changed += wrong[r];
        }
    }
    double explained = 0;
    for (int64_t r = 0; r < n; r++) {
        a[r] = a[r] > 0 ? a[r] : 0;
        double rest = b[r] - h[r * n + r] * a[r] / 2;
        for (int64_t c = 0; c < r; c++)
            rest -= h[r * n + c] * a[c];
        explained += 2 * a[r] * rest;
    }
    return explained;
}

static bool has_negative(int64_t n, const double *a) {
    bool answer = false;
    for (int64_t r = 0; r < n; r++)
        answer |= a[r] < 0;
    return answer;
}

static polyad_status solve_piece(void *context, int64_t piece, int worker) {
    solver *s = context;
    const polyad_tensor *solution = s->equations->solution;
    const int64_t end = pd_piece_start(solution->extent[0], s->pieces, piece + 1);
    double *h = s->room + worker * s->room_size;
    double explained = 0;
    for (int64_t row = pd_piece_start(solution->extent[0], s->pieces, piece); row < end; row++) {
        double *a = (double *)solution->data + row * s->size;
        if (!s->equations->likely) {
            load(s, row, h, a);
            explained += solve(s->size, h, a);
        } else if (!s->equations->is_solved_freely || has_negative(s->size, a)) {
            explained += solve_nonnegative(s, row, h, a);
        }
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
    solver s = {.equations = equations,
                .size = size,
                .pieces = pd_min(workers, MOST_PIECES),
                .room_size = 2 * size * (size + 1) + PD_CACHE_LINE};
    s.room = pd_scope_array(&scope, workers * s.room_size, sizeof(double));
    PD_TRY(scope.status);
    PD_TRY(pd_parallel(workers, s.pieces, solve_piece, &s));
    *explained = 0;
    for (int64_t piece = 0; piece < s.pieces; piece++)
        *explained += s.explained[piece];
    return POLYAD_OK;
}
