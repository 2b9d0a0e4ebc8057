#include "decomp/cp/normal_equations.h"

#include "decomp/solvers/conjugate_gradients.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    FEWEST_INNER_STEPS = 10, // that are worth trying before a factorization
    USUAL_INNER_STEPS = 40,
    MOST_INNER_STEPS = 200
};

static polyad_tensor *new_squares(pd_scope *scope, polyad_type type, int count, int64_t rank) {
    polyad_tensor *squares = pd_scope_array(scope, count, sizeof *squares);
    for (int i = 0; scope->status == POLYAD_OK && i < count; i++)
        squares[i] = pd_scope_matrix(scope, type, rank, rank);
    return squares;
}

pd_normal_equations pd_normal_equations_new(pd_scope *scope, const pd_cp_target *target,
                                            int64_t rank, double *cycles) {
    const int count = target->factors;
    const polyad_type type = target->type;
    return (pd_normal_equations){
        .target = target,
        .grams = new_squares(scope, type, count, rank),
        .gamma = new_squares(scope, type, count, rank),
        .inverses = new_squares(scope, type, count, rank),
        .couplings = new_squares(scope, type, count * (count + 1) / 2, rank),
        .mixed = new_squares(scope, type, count, rank),
        .sum = pd_scope_matrix(scope, type, rank, rank),
        .spare = pd_scope_array(scope, 3 * pd_target_rows(target) * rank, (size_t)pd_bytes(type)),
        .cycles = cycles};
}

static const polyad_tensor *coupling_of(const pd_normal_equations *equations, int f, int g) {
    return &equations->couplings[f > g ? f * (f + 1) / 2 + g : g * (g + 1) / 2 + f];
}

static int coupled_modes(const pd_cp_target *target, int f, int g) {
    return target->repeats - (f == g);
}

// `first` times the Gram matrices of all modes but one of f and one of g, which may be -1.
static void multiply_grams(const pd_normal_equations *equations, int f, int g, double first,
                           const polyad_tensor *out) {
    pd_fill(first, out);
    for (int h = 0; h < equations->target->factors; h++)
        for (int copy = (h == f) + (h == g); copy < equations->target->repeats; copy++)
            pd_map_tensors(PD_MULTIPLY, 0, out, 0, &equations->grams[h], out);
}

// D_f^T conj(A_f)
static polyad_status mix(const pd_normal_equations *equations, const polyad_tensor *d, int f,
                         const polyad_tensor *out) {
    const polyad_tensor factor = pd_factor_of(equations->target, equations->vectors, f);
    const polyad_tensor rows = pd_factor_of(equations->target, d, f);
    const polyad_tensor transposed = pd_transposed(&rows);
    return pd_matmul_with(PD_CONJUGATE_B, &transposed, &factor, out);
}

polyad_status pd_normal_equations_at(pd_normal_equations *equations, const polyad_tensor *vectors) {
    equations->vectors = vectors;
    for (int f = 0; f < equations->target->factors; f++)
        PD_TRY(mix(equations, vectors, f, &equations->grams[f]));
    for (int f = 0; f < equations->target->factors; f++)
        multiply_grams(equations, f, -1, 1, &equations->gamma[f]);
    return POLYAD_OK;
}

// The vectors have unit length, so the diagonals are known.
static void take_blocks(const pd_normal_equations *equations, double ridge, const double *damping) {
    for (int f = 0; f < equations->target->factors; f++) {
        for (int64_t r = 0; r < equations->sum.extent[0]; r++)
            pd_set_entry(&equations->gamma[f], r, r, 1 + ridge + (damping ? damping[r] : 0));
        for (int g = 0; g <= f; g++) {
            const int modes = coupled_modes(equations->target, f, g);
            const polyad_tensor diagonal = pd_diagonal(coupling_of(equations, f, g));
            multiply_grams(equations, f, g, modes, coupling_of(equations, f, g));
            pd_fill(modes * (1 + ridge), &diagonal);
        }
    }
}

static polyad_tensor shaped_as_step(const pd_normal_equations *equations, const double *entries) {
    return polyad_matrix_view(equations->target->type, (void *)entries,
                              equations->vectors->extent[0], equations->vectors->extent[1]);
}

static polyad_status times_blocks(const pd_normal_equations *equations, const polyad_tensor *blocks,
                                  const double *vector, double *result) {
    const polyad_tensor from = shaped_as_step(equations, vector);
    const polyad_tensor to = shaped_as_step(equations, result);
    for (int f = 0; f < equations->target->factors; f++) {
        const polyad_tensor rows = pd_factor_of(equations->target, &from, f);
        const polyad_tensor out = pd_factor_of(equations->target, &to, f);
        PD_TRY(pd_matmul(&rows, &blocks[f], &out));
    }
    return POLYAD_OK;
}

static double product_cycles(const pd_cp_target *target, int64_t rank) {
    const double parts = (double)pd_parts(target->type);
    return 5000.0 * target->factors +
           parts * parts * (double)(rank * rank) *
               ((double)pd_target_rows(target) / 2 + target->factors * target->factors);
}

static double factoring_cycles(const pd_cp_target *target, int64_t rank) {
    const double parts = (double)pd_parts(target->type);
    const double size = (double)(pd_target_rows(target) * rank);
    return 5000 + parts * size * size * (5 + parts * size / 36);
}

double pd_normal_equations_cycles(const pd_cp_target *target, int64_t rank) {
    return fmin(factoring_cycles(target, rank), USUAL_INNER_STEPS * product_cycles(target, rank));
}

static polyad_status apply(const void *context, const double *vector, double *result) {
    const pd_normal_equations *equations = context;
    const pd_cp_target *target = equations->target;
    const polyad_tensor d = shaped_as_step(equations, vector);
    const polyad_tensor image = shaped_as_step(equations, result);
    *equations->cycles += product_cycles(target, d.extent[1]);
    PD_TRY(times_blocks(equations, equations->gamma, vector, result));
    for (int g = 0; g < target->factors; g++)
        PD_TRY(mix(equations, &d, g, &equations->mixed[g]));
    for (int f = 0; f < target->factors; f++) {
        pd_elementwise operation = PD_MULTIPLY;
        for (int g = 0; g < target->factors; g++) {
            if (coupled_modes(target, f, g) == 0)
                continue;
            pd_map_tensors(operation, 0, coupling_of(equations, f, g), 0, &equations->mixed[g],
                           &equations->sum);
            operation = PD_MULTIPLY_ADD;
        }
        const polyad_tensor factor = pd_factor_of(target, equations->vectors, f);
        const polyad_tensor out = pd_factor_of(target, &image, f);
        PD_TRY(pd_matmul_with(PD_ACCUMULATE, &factor, &equations->sum, &out));
    }
    return POLYAD_OK;
}

static polyad_status precondition(const void *context, const double *vector, double *result) {
    const pd_normal_equations *equations = context;
    return times_blocks(equations, equations->inverses, vector, result);
}

// The rows (i, r) of factor f and the columns (j, s) of factor g hold
// c_fg Gamma_fg[s, r] A_f[i, s] conj(A_g[j, r]), and Gamma_f[s, r] more where i and j are one row.
// The blocks with j up to i are written.
static void form_matrix(const pd_normal_equations *equations, const polyad_tensor *matrix) {
    const pd_cp_target *target = equations->target;
    const polyad_tensor *vectors = equations->vectors;
    const polyad_type type = target->type;
    const int64_t rank = vectors->extent[1];
    const polyad_tensor conjugates = shaped_as_step(equations, equations->spare);
    pd_map_tensors(PD_CONJUGATE, 0, vectors, 0, NULL, &conjugates);
    for (int64_t f = 0, i = 0, end = 0; f < target->factors; f++) {
        const polyad_tensor gamma = pd_transposed(&equations->gamma[f]);
        for (end += target->extent[f]; i < end; i++) {
            const polyad_tensor rows = pd_range(matrix, 0, i * rank, rank);
            const polyad_tensor own = {.data = pd_advance(type, vectors->data, i * rank),
                                       .stride = {0, 1}};
            for (int64_t g = 0, j = 0; g <= f; j += target->extent[g++]) {
                const polyad_tensor coupling =
                    pd_transposed(coupling_of(equations, (int)f, (int)g));
                pd_map_tensors(PD_MULTIPLY, 0, &coupling, 0, &own, &equations->sum);
                const polyad_tensor blocks = {
                    .data = pd_advance(type, rows.data, j * rank),
                    .type = type,
                    .order = 3,
                    .extent = {rank, pd_min(target->extent[g], i + 1 - j), rank},
                    .stride = {rows.stride[0], rank, 1}};
                const polyad_tensor scaled = pd_repeated(&equations->sum, 1, blocks.extent[1]);
                const polyad_tensor other = {.data = pd_advance(type, conjugates.data, j * rank),
                                             .stride = {1, rank, 0}};
                pd_map_tensors(PD_MULTIPLY, 0, &scaled, 0, &other, &blocks);
            }
            const polyad_tensor diagonal = pd_range(&rows, 1, i * rank, rank);
            pd_map_tensors(PD_COMBINE, 1, &diagonal, 1, &gamma, &diagonal);
        }
    }
}

static polyad_status solve_iteratively(const pd_normal_equations *equations, int64_t most_steps,
                                       const polyad_tensor *gradient, const polyad_tensor *step) {
    const int64_t size = polyad_tensor_size(step) * pd_parts(step->type);
    const polyad_tensor remainder = shaped_as_step(equations, equations->spare + 2 * size);
    for (int f = 0; f < equations->target->factors; f++)
        PD_TRY(pd_invert_positive(&equations->gamma[f], DBL_EPSILON, &equations->inverses[f]));
    pd_copy(gradient, &remainder);
    const pd_linear_system system = {.size = size,
                                     .most_steps = most_steps,
                                     .reduction = 1e-5,
                                     .apply = apply,
                                     .precondition = precondition,
                                     .context = equations,
                                     .spare = equations->spare};
    return pd_conjugate_gradients(&system, remainder.data, step->data);
}

// Conjugate gradients serve until they once cost as much as a factorization.
polyad_status pd_normal_equations_solve(pd_scope *scope, pd_normal_equations *equations,
                                        double ridge, const double *damping,
                                        const polyad_tensor *gradient, const polyad_tensor *step) {
    const int64_t size = polyad_tensor_size(step);
    const double factoring = factoring_cycles(equations->target, step->extent[1]);
    const double worth = factoring / product_cycles(equations->target, step->extent[1]);
    take_blocks(equations, ridge, damping);
    if (!equations->matrix.data && worth >= FEWEST_INNER_STEPS) {
        const double before = *equations->cycles;
        PD_TRY(solve_iteratively(equations, (int64_t)fmin(worth + 2, MOST_INNER_STEPS), gradient,
                                 step));
        if (*equations->cycles - before < factoring)
            return POLYAD_OK;
    }
    if (!equations->matrix.data)
        equations->matrix = pd_scope_matrix(scope, step->type, size, size);
    PD_TRY(scope->status);
    *equations->cycles += factoring;
    form_matrix(equations, &equations->matrix);
    pd_copy(gradient, step);
    return pd_solve_positive(&equations->matrix, step->data)
               ? POLYAD_OK
               : solve_iteratively(equations, USUAL_INNER_STEPS, gradient, step);
}

polyad_status pd_terms_can_move(const pd_cp_target *target, const pd_terms *terms, bool *can_move) {
    const int64_t size = polyad_tensor_size(&terms->vectors);
    double cycles = 0;
    PD_AUTO(pd_scope) scope = {0};
    pd_normal_equations equations =
        pd_normal_equations_new(&scope, target, pd_terms_rank(terms), &cycles);
    const polyad_tensor matrix = pd_scope_matrix(&scope, target->type, size, size);
    double *values = pd_scope_array(&scope, size, sizeof *values);
    PD_TRY(scope.status);
    PD_TRY(pd_normal_equations_at(&equations, &terms->vectors));
    take_blocks(&equations, 0, NULL);
    pd_fill(0, &matrix);
    form_matrix(&equations, &matrix);
    PD_TRY(pd_eigh(&matrix, values, NULL)); // it reads the lower triangle
    const int64_t exchanges = (target->factors - 1) * pd_terms_rank(terms);
    *can_move = values[size - 1 - exchanges] < 1e-14 * values[0];
    return POLYAD_OK;
}
