// Damped Gauss-Newton for symmetric CP. A step d_r changes term r by N sym(a_r^(N-1) d_r): its part
// along a_r changes the weight, and the rest turns the vector. The normal equations then need only
// the vectors' Gram matrix, and conjugate gradients solve them without forming them.
#include "decomp/cp/symmetric.h"
#include "decomp/solvers/conjugate_gradients.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>
#include <string.h>

enum {
    MOST_INNER_STEPS = 200
};

typedef struct {
    polyad_tensor vectors;
    double *weights;
    polyad_tensor gradient; // the residual tensor contracted with each vector in all modes but one
    double error;
} terms;

typedef struct {
    int order;
    int64_t size; // of a step
    pd_contractor contractor;
    polyad_tensor residual;      // unfolded
    polyad_tensor along, across; // the Gram matrix to the powers N - 1 and N - 2
    polyad_tensor inverse, mixed;
    polyad_tensor step, remainder;
    double *spare;
} polisher;

static polyad_status evaluate(const polisher *work, terms *at) {
    const pd_contractor *contractor = &work->contractor;
    const polyad_tensor *powers = &contractor->powers.table[work->order - 1];
    const polyad_tensor transposed = pd_transposed(&work->residual);
    pd_powers_fill(&contractor->powers, &at->vectors);
    pd_scale_mode(powers, 0, contractor->roots, powers);
    pd_scale_mode(&at->vectors, 1, at->weights, &at->gradient);
    PD_TRY(pd_matmul_adjoint(powers, &at->gradient, &work->residual));
    pd_map_tensors(PD_COMBINE, 1, &contractor->unfolding, -1, &transposed, &transposed);
    at->error = pd_norm(&work->residual);
    return pd_matmul(&transposed, powers, &at->gradient);
}

static polyad_status take_gram_powers(const polisher *work, const polyad_tensor *vectors) {
    PD_TRY(pd_adjoint_matmul(vectors, vectors, &work->mixed));
    pd_fill(1, &work->across);
    for (int n = 0; n < work->order - 2; n++)
        pd_map_tensors(PD_MULTIPLY, 0, &work->across, 0, &work->mixed, &work->across);
    pd_map_tensors(PD_MULTIPLY, 0, &work->across, 0, &work->mixed, &work->along);
    return POLYAD_OK;
}

// The least-squares weights, from zero ones.
static polyad_status fit_weights(const polisher *work, terms *at) {
    const int64_t rank = at->vectors.extent[1];
    const polyad_tensor weights = polyad_matrix_view(POLYAD_F64, at->weights, rank, 1);
    pd_fill(0, &weights);
    PD_TRY(evaluate(work, at));
    PD_TRY(take_gram_powers(work, &at->vectors));
    pd_map_tensors(PD_MULTIPLY, 0, &work->along, 0, &work->mixed, &work->along);
    PD_TRY(pd_invert_positive(&work->along, DBL_EPSILON, &work->inverse));
    PD_TRY(pd_adjoint_matmul(&at->vectors, &at->gradient, &work->mixed));
    const polyad_tensor diagonal = pd_diagonal(&work->mixed);
    const polyad_tensor values = pd_repeated(&diagonal, 1, 1);
    PD_TRY(pd_matmul(&work->inverse, &values, &weights));
    return evaluate(work, at);
}

typedef struct {
    const polisher *work;
    const polyad_tensor *vectors;
} normal_matrix;

static polyad_tensor shaped_as_step(const normal_matrix *matrix, const double *entries) {
    return polyad_matrix_view(POLYAD_F64, (void *)entries, matrix->vectors->extent[0],
                              matrix->vectors->extent[1]);
}

// image = direction along + (N - 1) vectors (across * (direction' vectors)), with * entry by entry.
static polyad_status apply_normal_matrix(const void *context, const double *vector,
                                         double *result) {
    const normal_matrix *matrix = context;
    const polisher *work = matrix->work;
    const polyad_tensor direction = shaped_as_step(matrix, vector);
    const polyad_tensor image = shaped_as_step(matrix, result);
    PD_TRY(pd_adjoint_matmul(&direction, matrix->vectors, &work->mixed));
    pd_map_tensors(PD_MULTIPLY, 0, &work->mixed, 0, &work->across, &work->mixed);
    PD_TRY(pd_matmul(&direction, &work->along, &image));
    return pd_matmul_with(PD_ACCUMULATE, matrix->vectors, &work->mixed, &image);
}

// By the inverse of the damped `along`.
static polyad_status precondition(const void *context, const double *vector, double *result) {
    const normal_matrix *matrix = context;
    const polyad_tensor remainder = shaped_as_step(matrix, vector);
    const polyad_tensor image = shaped_as_step(matrix, result);
    return pd_matmul(&remainder, &matrix->work->inverse, &image);
}

static polyad_status solve(const polisher *work, const terms *at, double damping) {
    PD_TRY(take_gram_powers(work, &at->vectors));
    pd_scale(work->order - 1, &work->across, &work->across);
    for (int64_t r = 0; r < work->along.extent[0]; r++)
        *pd_at(&work->along, r, r) += damping;
    PD_TRY(pd_invert_positive(&work->along, DBL_EPSILON, &work->inverse));
    pd_copy(&at->gradient, &work->remainder);
    const pd_linear_system system = {.size = work->size,
                                     .most_steps = MOST_INNER_STEPS,
                                     .reduction = 1e-5,
                                     .apply = apply_normal_matrix,
                                     .precondition = precondition,
                                     .context =
                                         &(normal_matrix){.work = work, .vectors = &at->vectors},
                                     .spare = work->spare};
    return pd_conjugate_gradients(&system, work->remainder.data, work->step.data);
}

static void take_step(const polisher *work, const terms *from, terms *to) {
    for (int64_t r = 0; r < from->vectors.extent[1]; r++) {
        const polyad_tensor vector = pd_select(&from->vectors, 1, r);
        const polyad_tensor step = pd_select(&work->step, 1, r);
        const polyad_tensor moved = pd_select(&to->vectors, 1, r);
        const double along = creal(pd_dot(&vector, &step));
        const double weight = to->weights[r] = from->weights[r] + work->order * along;
        const double sign = weight < 0 ? -1 : 1;
        pd_map_tensors(PD_COMBINE, fmax(fabs(weight), 1e-100) - sign * along, &vector, sign, &step,
                       &moved);
        pd_scale(1 / pd_norm(&moved), &moved, &moved);
    }
}

static polyad_status iterate(const polisher *work, pd_monitor *monitor, terms *present,
                             terms *trial) {
    const double rounding = 8 * DBL_EPSILON;
    double damping = fmin(1e-2, present->error * present->error);
    double residual = present->error > rounding;
    while (pd_monitor_continue(monitor, residual)) {
        PD_TRY(solve(work, present, damping));
        take_step(work, present, trial);
        PD_TRY(evaluate(work, trial));
        const double predicted =
            work->order * pd_real_dot(work->size, work->step.data, present->gradient.data);
        const double gained = (present->error - trial->error) * (present->error + trial->error);
        residual = fmin(trial->error, present->error) <= rounding ? 0 : pd_norm(&work->step);
        // Nielsen's rule: the better the prediction, the less damping.
        damping = gained > 0 ? damping * fmax(0.1, 1 - pow(2 * fmin(1, gained / predicted) - 1, 3))
                             : fmax(8 * damping, 1e-9);
        if (gained > 0) {
            const terms before = *present;
            *present = *trial;
            *trial = before;
        }
    }
    return POLYAD_OK;
}

polyad_status pd_polish_terms(const polyad_symmetric *a, pd_monitor *monitor, double *weights,
                              const polyad_tensor *vectors, double *error) {
    const int64_t n = a->dimension;
    const int64_t rank = vectors->extent[1];
    PD_AUTO(pd_scope) scope = {0};
    polisher work = {.order = a->order, .size = n * rank};
    PD_TRY(pd_contractor_new(&scope, a, 1, rank, &work.contractor));
    work.residual = pd_scope_matrix(&scope, POLYAD_F64, work.contractor.unfolding.extent[1], n);
    work.spare = pd_scope_array(&scope, 2 * work.size, sizeof(double));
    terms present = {.weights = pd_scope_array(&scope, rank, sizeof(double))};
    terms trial = {.weights = pd_scope_array(&scope, rank, sizeof(double))};
    polyad_tensor *const squares[] = {&work.along, &work.across, &work.inverse, &work.mixed};
    polyad_tensor *const steps[] = {&work.step,        &work.remainder, &present.vectors,
                                    &present.gradient, &trial.vectors,  &trial.gradient};
    for (int i = 0; i < 4; i++)
        *squares[i] = pd_scope_matrix(&scope, POLYAD_F64, rank, rank);
    for (int i = 0; i < 6; i++)
        *steps[i] = pd_scope_matrix(&scope, POLYAD_F64, n, rank);
    PD_TRY(scope.status);
    pd_copy(vectors, &present.vectors);
    PD_TRY(fit_weights(&work, &present));
    PD_TRY(iterate(&work, monitor, &present, &trial));
    pd_copy(&present.vectors, vectors);
    memcpy(weights, present.weights, (size_t)rank * sizeof *weights);
    *error = present.error;
    return POLYAD_OK;
}
