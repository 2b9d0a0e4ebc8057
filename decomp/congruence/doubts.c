// Two rows are told apart by the part of their profiles, the diagonal entries along the stack, that
// is not proportional. Mixing the rows trades that part for the entry between them, so noise alone
// makes the two about equally long. Their gap, in units of the noise, is then Rayleigh's variable.
#include "decomp/congruence/doubts.h"

#include "decomp/notes.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

static const double CLEAR_GAP = 4;

// Sums over the stack, in the criterion's weights.
typedef struct {
    polyad_tensor profiles; // as the criterion's curvature
    polyad_tensor left;     // the squares of one part of each entry off the diagonal
    polyad_tensor weights, squared_weights; // that noise of one size has in those squares
    double *row_means, mean;
} pair_sums;

static polyad_status sum_pairs(const pd_congruence_fit *fit, pair_sums *sums) {
    const pd_balanced *stack = fit->stack;
    const int64_t count = stack->matrices.extent[0];
    const int64_t n = fit->diagonals.extent[1];
    const int64_t parts = 1 + pd_is_complex(fit->given);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor plain = pd_scope_matrix(&scope, POLYAD_F64, count, n);
    const polyad_tensor weighted = pd_scope_matrix(&scope, POLYAD_F64, count, n);
    const polyad_tensor gains = pd_scope_matrix(&scope, POLYAD_F64, count, n);
    double *scales = pd_scope_array(&scope, n, sizeof *scales);
    PD_TRY(scope.status);
    pd_fill(0, &sums->left);
    for (int64_t k = 0; k < count; k++) {
        const double *c = (const double *)fit->off_diagonals.data + stack->kept[k] * parts * n * n;
        for (int64_t i = 0; i < n; i++) {
            const double d = *pd_at(&plain, k, i) = *pd_at(&fit->diagonals, stack->kept[k], i);
            *pd_at(&weighted, k, i) = stack->shares[k] * (stack->is_definite ? 1 / d : d);
            scales[i] = stack->is_definite ? 1 / d : 1;
            *pd_at(&gains, k, i) = sqrt(stack->shares[k]) * scales[i];
        }
        for (int64_t i = 0; i < n; i++) {
            const double factor = stack->shares[k] * scales[i] / (double)parts;
            double *left = pd_at(&sums->left, i, 0);
            for (int64_t part = 0; part < parts; part++) {
                for (int64_t j = 0; j < i; j++) {
                    const double x = c[(i * n + j) * parts + part];
                    left[j] += factor * x * scales[j] * x;
                }
            }
        }
    }
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < i; j++) {
            const double share = *pd_at(&sums->left, i, j) / (double)(n - 1);
            sums->row_means[i] += share;
            sums->row_means[j] += share;
            sums->mean += 2 * share / (double)n;
        }
    }
    PD_TRY(pd_adjoint_matmul(&gains, &gains, &sums->weights));
    pd_map_tensors(PD_MULTIPLY, 0, &gains, 0, &gains, &gains);
    PD_TRY(pd_adjoint_matmul(&gains, &gains, &sums->squared_weights));
    return pd_adjoint_matmul(&weighted, &plain, &sums->profiles);
}

// For j < i.
static bool are_told_apart(const pd_congruence_fit *fit, const pair_sums *sums, int64_t i,
                           int64_t j) {
    const polyad_tensor *h = &sums->profiles;
    const double across = sqrt(fabs(*pd_at(h, i, j) * *pd_at(h, j, i)));
    const double along = sqrt(*pd_at(h, i, i) * *pd_at(h, j, j));
    const double apart = sqrt(fabs(across - along) / 2);
    const double left = *pd_at(&sums->left, i, j);
    // One pair of a short stack says little about its noise, so its rows' other pairs count too.
    const double pooled = sums->mean > 0 ? sums->row_means[i] * sums->row_means[j] / sums->mean : 0;
    // Uneven weights leave fewer matrices that count, and the pair's two unknowns take two.
    const double total = *pd_at(&sums->weights, i, j);
    const double freedom = fmax(1, total * total / *pd_at(&sums->squared_weights, i, j) - 2);
    const double noise = sqrt(fmax(left, pooled) / freedom);
    const double rounding = (pd_is_single(fit->given) ? 1e-5 : 1e-7) * sqrt(along);
    return apart - sqrt(left) > CLEAR_GAP * noise + rounding;
}

polyad_status pd_note_congruence_doubts(const pd_congruence_fit *fit, int64_t first_index,
                                        polyad_notes *notes) {
    const pd_balanced *stack = fit->stack;
    const int64_t n = fit->diagonals.extent[1];
    if (n < stack->back.extent[0])
        PD_TRY(pd_note(notes, POLYAD_NOTE_LOWER_RANK,
                       "The matrices span only %" PRId64 " of %" PRId64
                       " directions, to rounding, so the diagonalizer has that many rows.",
                       n, stack->back.extent[0]));
    PD_AUTO(pd_scope) scope = {0};
    pair_sums sums = {.profiles = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                      .left = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                      .weights = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                      .squared_weights = pd_scope_matrix(&scope, POLYAD_F64, n, n),
                      .row_means = pd_scope_zeros(&scope, n, sizeof(double)),
                      .mean = 0};
    int64_t *doubtful = pd_scope_array(&scope, n, sizeof *doubtful);
    PD_TRY(scope.status);
    PD_TRY(sum_pairs(fit, &sums));
    int64_t count = 0;
    for (int64_t place = 0; place < n; place++) {
        const int64_t i = fit->order[place];
        bool is_clear = true;
        for (int64_t j = 0; is_clear && j < n; j++)
            is_clear = j == i || are_told_apart(fit, &sums, pd_max(i, j), pd_min(i, j));
        if (!is_clear)
            doubtful[count++] = place;
    }
    if (count == 0)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_NOT_UNIQUE,
                   "The stack does not determine rows %s: beside what is left off the diagonals, "
                   "each one's diagonal entries are too nearly proportional to another's.",
                   pd_describe_list(count, doubtful, NULL, first_index).text);
}
