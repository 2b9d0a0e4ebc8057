#include "ica/separation/mixing_vectors.h"

#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

#include <math.h>

enum {
    MOST_SWEEPS = 10000
};

// Least squares under a bound, one power at a time. The normal equations are
// sum_s (a_r' a_s)^2 p_s = 1.
static void fit_powers(const polyad_tensor *cosines, pd_mixing_vectors *vectors) {
    const int64_t count = cosines->extent[0];
    const double directions = (double)vectors->terms.factors->extent[0];
    double *p = vectors->powers.data;
    double squares = 0;
    double change = 1;
    pd_fill(PD_LEAST_POWER, &vectors->powers);
    for (int sweep = 0; sweep < MOST_SWEEPS && change > 1e-14; sweep++) {
        change = 0;
        squares = directions;
        for (int64_t r = 0; r < count; r++) {
            double fitted = 0;
            for (int64_t s = 0; s < count; s++)
                fitted += *pd_at(cosines, r, s) * *pd_at(cosines, r, s) * p[s];
            squares += p[r] * (fitted - 2);
            const double step = fmax(1 - fitted, PD_LEAST_POWER - p[r]);
            p[r] = fmax(p[r] + step, PD_LEAST_POWER);
            change = fmax(change, fabs(step));
        }
    }
    vectors->misfit = sqrt(fmax(squares, 0) / directions);
}

// With c = a_r' a_s, block (r, s) is N c^(N-1) + N (N-1) c^(N-2) a_s a_r'.
void pd_mixing_vectors_curvature(const pd_mixing_vectors *vectors, const polyad_tensor *curvature) {
    const polyad_tensor *a = vectors->terms.factors;
    const int64_t n = a->extent[0];
    const int order = vectors->terms.order;
    for (int64_t row = 0; row < curvature->extent[0]; row++) {
        for (int64_t s = 0; s < a->extent[1]; s++) {
            const int64_t r = row / n;
            double c = 0;
            for (int64_t j = 0; j < n; j++)
                c += *pd_at(a, j, r) * *pd_at(a, j, s);
            const double factor = order * pow(c, order - 2);
            for (int64_t j = 0; j < n; j++)
                *pd_at(curvature, row, s * n + j) =
                    factor *
                    (c * (j == row % n) + (order - 1) * *pd_at(a, row % n, s) * *pd_at(a, j, r));
        }
        *pd_at(curvature, row, row) += 1e-10;
    }
}

// As in any regression, the covariance of the parameters is (J'J)^-1 times the residual's variance
// for each degree of freedom that is left.
static polyad_status estimate_errors(const polyad_symmetric *c, pd_mixing_vectors *vectors) {
    const int64_t n = c->dimension;
    const int64_t parameters = n * pd_vector_count(vectors);
    const double *weights = vectors->terms.weights.data;
    double *errors = vectors->errors.data;
    double norm = 0;
    PD_TRY(polyad_symmetric_norm(c, &norm));
    const double deviation = norm * vectors->terms.relative_error /
                             sqrt((double)pd_max(c->entries.extent[0] - parameters, 1));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor factor = pd_scope_matrix(&scope, POLYAD_F64, parameters, parameters);
    double *column = pd_scope_zeros(&scope, parameters, sizeof *column);
    PD_TRY(scope.status);
    pd_mixing_vectors_curvature(vectors, &factor);
    const bool is_determined = pd_solve_positive(&factor, column);
    pd_fill(is_determined ? 0 : INFINITY, &vectors->errors);
    // The inverse's diagonal holds the squared norms of the columns of the factor's inverse.
    for (int64_t j = 0; is_determined && j < parameters; j++) {
        for (int64_t i = j; i < parameters; i++)
            column[i] = ((i == j) - pd_real_dot(i - j, pd_at(&factor, i, j), column + j)) /
                        *pd_at(&factor, i, i);
        errors[j / n] += pd_real_dot(parameters - j, column + j, column + j);
    }
    for (int64_t r = 0; r < pd_vector_count(vectors); r++)
        errors[r] = fmin(deviation * sqrt(errors[r]) / fabs(weights[r]), M_PI / 2);
    return POLYAD_OK;
}

polyad_status pd_mixing_vectors_fit(const polyad_symmetric *c, int64_t count,
                                    const polyad_symmetric_cp_options *options,
                                    pd_mixing_vectors *vectors) {
    PD_AUTO(pd_mixing_vectors) found = {0};
    PD_AUTO(polyad_tensor) cosines = {0};
    PD_TRY(polyad_symmetric_cp(c, count, options, &found.terms));
    count = pd_vector_count(&found);
    if (count > PD_MOST_VECTORS)
        return PD_FAIL(POLYAD_ERROR_MEMORY,
                       "%" PRId64 " components are past the limit of %d; ask for fewer", count,
                       PD_MOST_VECTORS);
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &count, &found.powers));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &count, &found.errors));
    PD_TRY(pd_tensor_new(POLYAD_F64, 2, (int64_t[]){count, count}, &cosines));
    PD_TRY(pd_adjoint_matmul(found.terms.factors, found.terms.factors, &cosines));
    fit_powers(&cosines, &found);
    PD_TRY(estimate_errors(c, &found));
    PD_HAND_OVER(found, vectors);
    return POLYAD_OK;
}

void pd_mixing_vectors_free(pd_mixing_vectors *vectors) {
    polyad_cp_model_free(&vectors->terms);
    polyad_tensor_free(&vectors->powers);
    polyad_tensor_free(&vectors->errors);
}
