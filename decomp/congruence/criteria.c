// With C_k = W B_k W' and the shares s_k, a definite stack has Pham's criterion (2001),
//     sum_k s_k (log det diag C_k - log det C_k),
// with the curvature of Ablin, Cardoso and Gramfort (2019). Any other has the least squares
//     R = min over diagonal D_k of sum_k |B_k - W' D_k W|^2,   times det(W W')^-mu.
// That factor keeps rows from merging where no exact solution exists, and moves none that does.
// A complex W goes through the engine in its real form.
#include "decomp/congruence/criteria.h"

#include "decomp/solvers/quasi_newton.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/real_form.h"
#include "tensor/linalg/solve.h"

#include <math.h>
#include <string.h>

static const double BARRIER = 0.5;          // mu, times the size
static const double LEAST_STIFFNESS = 1e-5; // of a pair, relative to its diagonal
static const double LONGEST_TURN = 1;

typedef struct {
    const pd_balanced *stack;
    int64_t count, n, parts;
    // Of the stack's type, n x n.
    polyad_tensor w, adjoint, gram, factor, gradient;
    // Real: count x n, then n x n.
    polyad_tensor diagonals, coefficients, overlaps, curvature;
    // For each piece of the stack, an n x n matrix and a real row with both parts of n entries.
    int pieces;
    polyad_tensor slopes, rows;
} criterion;

// Solves with the block [a c; c b]. Alike profiles make it nearly singular, so it is stiffened
// until the gradient (g, h) would turn the pair by no more than a quadratic model can foresee.
static void solve_pair(double a, double b, double c, double g, double h, double *x, double *y) {
    const double p = 1 / sqrt(a);
    const double q = 1 / sqrt(b);
    const double cosine = c * p * q;
    const double pull = fabs(g * p - copysign(1, cosine) * h * q) * (p > q ? p : q) / 2;
    const double least = LEAST_STIFFNESS + pull / LONGEST_TURN;
    const double diagonal = fabs(cosine) + least > 1 ? fabs(cosine) + least : 1;
    const double u = *x * p;
    const double v = *y * q;
    const double inverse = 1 / ((diagonal - cosine) * (diagonal + cosine));
    *x = p * (diagonal * u - cosine * v) * inverse;
    *y = q * (diagonal * v - cosine * u) * inverse;
}

static void solve_pairs(const pd_point *at, bool is_definite, double *direction) {
    const int64_t n = at->w.extent[0];
    const double *h = at->curvature.data;
    const double *g = at->gradient.data;
    for (int64_t i = 0; i < n; i++) {
        direction[i * n + i] = 0; // the scale of a row changes nothing
        for (int64_t j = 0; j < i; j++) {
            const int64_t ij = i * n + j;
            const int64_t ji = j * n + i;
            solve_pair(h[is_definite ? ij : i * n + i], h[is_definite ? ji : j * n + j],
                       is_definite ? 1 : h[ij], g[ij], g[ji], direction + ij, direction + ji);
        }
    }
}

static void solve_definite_pairs(const pd_point *at, double *direction) {
    solve_pairs(at, true, direction);
}

static void solve_indefinite_pairs(const pd_point *at, double *direction) {
    solve_pairs(at, false, direction);
}

static polyad_status step_to_unit_rows(const polyad_tensor *direction, const polyad_tensor *w,
                                       const polyad_tensor *moved) {
    PD_TRY(PD_INVERTIBLE.step(direction, w, moved));
    const int64_t n = w->extent[0];
    for (int64_t i = 0; i < n; i++) {
        double *row = pd_at(moved, i, 0);
        pd_real_combine(n, 1 / sqrt(pd_real_dot(n, row, row)), row, 0, row, row);
    }
    return POLYAD_OK;
}

// Reads the diagonals of a block's C_k off its B_k W', and adds those up with their coefficients.
static polyad_status pass_block(const void *context, const pd_block *block) {
    const criterion *c = context;
    const pd_kernels *kernels = pd_kernels_for(POLYAD_F64);
    const int64_t count = block->matrices.extent[0];
    const int64_t n = c->n;
    const int64_t width = c->parts * n;
    const polyad_tensor rows = pd_all_rows(&block->matrices);
    const polyad_tensor half = polyad_matrix_view(rows.type, block->spare, count * n, n);
    const polyad_tensor diagonals = pd_range(&c->diagonals, 0, block->first, count);
    const polyad_tensor coefficients = pd_range(&c->coefficients, 0, block->first, count);
    double *row = pd_at(&c->rows, block->piece, 0);
    PD_TRY(pd_matmul(&rows, &c->adjoint, &half));
    for (int64_t k = 0; k < count; k++) {
        double *d = pd_at(&diagonals, k, 0);
        double *sums = c->parts == 1 ? d : row;
        memset(sums, 0, (size_t)width * sizeof *sums);
        kernels->sum_across_rows(&(pd_strip){.rows = n,
                                             .count = width,
                                             .a = (double *)half.data + k * n * width,
                                             .b = c->adjoint.data,
                                             .c = sums,
                                             .row = {width, width},
                                             .step = {1, 1}});
        for (int64_t i = 0; c->parts == 2 && i < n; i++)
            d[i] = row[2 * i] + row[2 * i + 1];
        for (int64_t i = 0; c->stack->is_definite && i < n; i++) {
            d[i] = d[i] > DBL_EPSILON ? d[i] : DBL_EPSILON;
            *pd_at(&coefficients, k, i) = c->stack->shares[block->first + k] / d[i];
        }
    }
    if (!c->stack->is_definite)
        PD_TRY(pd_matmul(&diagonals, &c->overlaps, &coefficients));
    for (int64_t k = 0; k < count; k++) {
        const double *factors = pd_at(&coefficients, k, 0);
        for (int64_t i = 0; c->parts == 2 && i < n; i++)
            row[2 * i] = row[2 * i + 1] = factors[i];
        kernels->elementwise[PD_MULTIPLY_ADD](
            &(pd_strip){.rows = n,
                        .count = width,
                        .a = (double *)half.data + k * n * width,
                        .b = c->parts == 1 ? factors : row,
                        .c = (double *)c->slopes.data + block->piece * n * width,
                        .row = {width, 0, width},
                        .step = {1, 1, 1}});
    }
    return POLYAD_OK;
}

// Fills the diagonals, the coefficients, and gradient[i, j] = sum_k coefficients[k, i] C_k[i, j].
static polyad_status pass_stack(const criterion *c) {
    const int64_t size = c->parts * c->n * c->n;
    const polyad_tensor transposed = pd_transposed(&c->w);
    const polyad_tensor total = pd_range(&c->slopes, 0, 0, c->n);
    pd_copy(&transposed, &c->adjoint);
    if (c->parts == 2)
        pd_map_tensors(PD_CONJUGATE, 0, &c->adjoint, 0, NULL, &c->adjoint);
    pd_fill(0, &c->slopes);
    PD_TRY(pd_run_blocks(&c->stack->matrices, c->pieces, c->stack->spare, pass_block, c));
    for (int piece = 1; piece < c->pieces; piece++)
        pd_real_combine(size, 1, total.data, 1, (double *)total.data + piece * size, total.data);
    return pd_adjoint_matmul(&total, &c->adjoint, &c->gradient);
}

// The value is minus half of the criterion.
static polyad_status evaluate_pham(const criterion *c, double log_volume, pd_point *point) {
    PD_TRY(pass_stack(c));
    point->value = log_volume / 2;
    point->noise = 0;
    for (int64_t k = 0; k < c->count; k++) {
        const double share = c->stack->shares[k];
        double product = 1; // logarithms are dear, so many entries share one
        double logarithm = 0;
        double inverses = 0;
        for (int64_t i = 0; i < c->n; i++) {
            inverses += *pd_at(&c->coefficients, k, i);
            product *= *pd_at(&c->diagonals, k, i);
            if (i % 8 == 7 || i == c->n - 1) {
                logarithm += log(product);
                product = 1;
            }
        }
        point->value -= share * logarithm / 2;
        point->noise += 10 * DBL_EPSILON * inverses;
    }
    pd_scale(-1, &c->gradient, &c->gradient);
    return pd_adjoint_matmul(&c->coefficients, &c->diagonals, &c->curvature);
}

// The value is minus a quarter of the criterion. The D_k solve |W W'|^2 D_k = diag C_k.
static polyad_status evaluate_squares(const criterion *c, double log_volume, pd_point *point) {
    const int64_t n = c->n;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            *pd_at(&c->overlaps, i, j) = pd_squared_magnitude(pd_entry(&c->gram, i, j));
    PD_TRY(pd_invert_positive(&c->overlaps, DBL_EPSILON, &c->overlaps));
    PD_TRY(pass_stack(c));
    PD_TRY(pd_adjoint_matmul(&c->coefficients, &c->coefficients, &c->curvature));
    const double mu = BARRIER / (double)n;
    const double barrier = exp(-mu * log_volume);
    const double left = fmax(0, 1 - creal(pd_dot(&c->coefficients, &c->diagonals)));
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++)
            pd_set_entry(&c->factor, i, j, -*pd_at(&c->curvature, i, j) * pd_entry(&c->gram, i, j));
        pd_set_entry(&c->factor, i, i, pd_entry(&c->factor, i, i) - mu * left / 2);
        *pd_at(&c->curvature, i, i) += mu * left / 2 + DBL_EPSILON;
    }
    PD_TRY(pd_matmul_with(PD_ACCUMULATE, &c->factor, &c->gram, &c->gradient));
    pd_scale(barrier, &c->gradient, &c->gradient);
    pd_scale(barrier, &c->curvature, &c->curvature);
    point->value = -left * barrier / 4;
    point->noise = 10 * DBL_EPSILON * pd_norm(&c->overlaps);
    return POLYAD_OK;
}

static polyad_status evaluate(void *context, pd_point *point) {
    const criterion *c = context;
    (c->parts == 2 ? pd_complex_form : pd_copy)(&point->w, &c->w);
    PD_TRY(pd_matmul_adjoint(&c->w, &c->w, &c->gram));
    pd_copy(&c->gram, &c->factor);
    if (!pd_cholesky(&c->factor)) {
        point->value = -INFINITY;
        pd_fill(0, &point->gradient);
        pd_fill(1, &point->curvature);
        return POLYAD_OK;
    }
    double log_volume = 0;
    for (int64_t i = 0; i < c->n; i++)
        log_volume += 2 * log(creal(pd_entry(&c->factor, i, i)));
    PD_TRY((c->stack->is_definite ? evaluate_pham : evaluate_squares)(c, log_volume, point));
    const polyad_tensor diagonal = pd_diagonal(&c->gradient);
    pd_fill(0, &diagonal);
    (c->parts == 2 ? pd_real_form : pd_copy)(&c->gradient, &point->gradient);
    const int halves = c->parts == 2;
    for (int64_t i = 0; i < c->parts * c->n; i++)
        for (int64_t j = 0; j < c->parts * c->n; j++)
            *pd_at(&point->curvature, i, j) = *pd_at(&c->curvature, i >> halves, j >> halves);
    point->value *= (double)c->parts; // the real form holds each entry twice
    return POLYAD_OK;
}

polyad_status pd_congruence_descend(const pd_balanced *stack, pd_monitor *monitor,
                                    const polyad_tensor *w, double *loss) {
    const polyad_type type = w->type;
    const int64_t count = stack->matrices.extent[0];
    const int64_t n = w->extent[0];
    const int64_t parts = 1 + pd_is_complex(type);
    const int pieces = pd_block_pieces(&stack->matrices);
    PD_AUTO(pd_scope) scope = {0};
    criterion c = {.stack = stack,
                   .count = count,
                   .n = n,
                   .parts = parts,
                   .w = pd_scope_matrix(&scope, type, n, n),
                   .adjoint = pd_scope_matrix(&scope, type, n, n),
                   .gram = pd_scope_matrix(&scope, type, n, n),
                   .factor = pd_scope_matrix(&scope, type, n, n),
                   .gradient = pd_scope_matrix(&scope, type, n, n),
                   .diagonals = pd_scope_matrix(&scope, POLYAD_F64, count, n),
                   .coefficients = pd_scope_matrix(&scope, POLYAD_F64, count, n),
                   .overlaps = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                   .curvature = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                   .pieces = pieces,
                   .slopes = pd_scope_matrix(&scope, type, pieces * n, n),
                   .rows = pd_scope_matrix(&scope, POLYAD_F64, pieces, parts * n)};
    pd_point point = {.w = pd_scope_matrix(&scope, POLYAD_F64, parts * n, parts * n),
                      .value = 0,
                      .gradient = pd_scope_matrix(&scope, POLYAD_F64, parts * n, parts * n),
                      .curvature = pd_scope_matrix(&scope, POLYAD_F64, parts * n, parts * n)};
    PD_TRY(scope.status);
    const polyad_tensor columns = pd_transposed(w);
    pd_normalize_columns(&columns, c.rows.data);
    (parts == 2 ? pd_real_form : pd_copy)(w, &point.w);
    if (monitor) {
        const pd_geometry geometry = {.step = step_to_unit_rows,
                                      .precondition = stack->is_definite ? solve_definite_pairs
                                                                         : solve_indefinite_pairs};
        PD_TRY(pd_quasi_newton(
            &(pd_criterion){.geometry = &geometry, .evaluate = evaluate, .context = &c},
            (pd_goal){.tolerance = monitor->control.tolerance, .most_iterations = -1}, monitor,
            &point.w, &point.value));
        (parts == 2 ? pd_complex_form : pd_copy)(&point.w, w);
    } else {
        PD_TRY(evaluate(&c, &point));
    }
    *loss = -point.value * (stack->is_definite ? 2 : 4) / (double)parts;
    return POLYAD_OK;
}
