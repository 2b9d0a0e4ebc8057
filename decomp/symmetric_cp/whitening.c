// With the covariance V S^2 V' of y, the outputs are z = Q' S^-1 V' y for a rotation Q.
#include "decomp/symmetric_cp/whitening.h"

#include "decomp/symmetric_cp/gaps.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <polyad/decomp/cp.h>

#include <math.h>

enum {
    SPARE_DIRECTIONS = 6, // whose sizes show whether a gap is clear
    FEWEST_OF_NOISE = 3   // directions
};

static const double LEAST_SIZE = 1e-6; // of the largest; the covariance cannot resolve less
static const double LEAST_SHARE = 0.8; // of a vector's square, within the directions
static const double FLAT = 1.1;        // a ratio of variances, beyond chance

// Among m directions of white noise, the largest variance of T samples is about (1 + sqrt(m / T))^2
// times the mean.
static bool is_flat(const pd_sample_tensor *tensor, const double *sizes, int64_t signal) {
    const int64_t channels = tensor->second.extent[0];
    const double m = (double)(channels - signal);
    double rest = -pd_real_dot(signal, sizes, sizes);
    for (int64_t c = 0; c < channels; c++)
        rest += *pd_at(&tensor->second, c, c);
    return sizes[signal] <
           sqrt(FLAT * rest / m) * (1 + sqrt(m / (double)tensor->view.expected_samples));
}

static double rounding_of(const pd_sample_view *view, int64_t channels) {
    double peak = 1;
    for (int64_t c = 0; c < channels; c++)
        peak = fmax(peak, fabs(view->centre[c]) * view->scale[c]);
    return 2 * peak * pd_epsilon(view->source->samples.type);
}

polyad_status pd_principal_axes_of(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                   pd_principal_axes *principal) {
    const int64_t channels = tensor->second.extent[0];
    const int64_t most =
        rank ? pd_min(rank + SPARE_DIRECTIONS, PD_MOST_WHITENED) : PD_MOST_WHITENED;
    const int64_t count = pd_min(channels, most + SPARE_DIRECTIONS);
    principal->axes = pd_scope_matrix(scope, POLYAD_F64, channels, count);
    double *sizes = principal->sizes = pd_scope_array(scope, channels, sizeof *sizes);
    PD_TRY(scope->status);
    PD_TRY(pd_eigh(&tensor->second, sizes, &principal->axes));
    const double least = fmax(rounding_of(&tensor->view, channels), LEAST_SIZE * sqrt(sizes[0]));
    int64_t kept = 0;
    for (; kept < count && sizes[kept] > least * least; kept++)
        sizes[kept] = sqrt(sizes[kept]);
    const bool may_be_noisy = kept >= count - 1; // a common reference takes one direction
    const int64_t gap = may_be_noisy
                            ? pd_last_clear_gap((pd_sequence){.values = sizes, .count = kept}, 1,
                                                kept - FEWEST_OF_NOISE)
                            : 0;
    principal->signal = pd_min(gap ? gap : kept, most);
    principal->floor = gap ? pd_min(kept - gap, PD_MOST_WHITENED) : 0;
    principal->is_flat = gap && gap <= most && is_flat(tensor, sizes, gap);
    principal->is_whole =
        principal->signal + principal->floor == kept && (kept < count || count == channels);
    return POLYAD_OK;
}

polyad_status pd_signal_holds(const pd_principal_axes *principal, const polyad_tensor *vectors,
                              bool *holds) {
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor axes = pd_range(&principal->axes, 1, 0, principal->signal);
    const polyad_tensor within =
        pd_scope_matrix(&scope, POLYAD_F64, principal->signal, vectors->extent[1]);
    double *norms = pd_scope_array(&scope, vectors->extent[1], sizeof *norms);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(&axes, vectors, &within));
    pd_normalize_columns(&within, norms);
    *holds = true;
    for (int64_t r = 0; r < vectors->extent[1]; r++)
        *holds &= norms[r] * norms[r] > LEAST_SHARE;
    return POLYAD_OK;
}

void pd_whitening_free(pd_whitening *w) {
    polyad_symmetric_free(&w->cumulant);
}

static polyad_status turn(pd_whitening *w, int order, uint64_t seed) {
    const int64_t n = w->filters.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_symmetric) unturned = {0};
    PD_AUTO(polyad_cp_model) terms = {0};
    const polyad_tensor filters = pd_scope_copy(&scope, POLYAD_F64, &w->filters);
    const polyad_tensor patterns = pd_scope_copy(&scope, POLYAD_F64, &w->patterns);
    PD_TRY(scope.status);
    PD_TRY(pd_cumulant(&w->view, order, &unturned));
    PD_TRY(polyad_symmetric_cp(
        &unturned, n, &(polyad_symmetric_cp_options){.orthogonal = true, .seed = seed}, &terms));
    for (int64_t r = 0; r < n; r++)
        w->diagonal[r] = ((const double *)terms.weights.data)[r];
    const polyad_tensor rotation = pd_transposed(terms.factors);
    PD_TRY(pd_matmul(&rotation, &filters, &w->filters));
    PD_TRY(pd_matmul(&patterns, terms.factors, &w->patterns));
    return polyad_symmetric_transform(&unturned, &rotation, &w->cumulant);
}

polyad_status pd_whitening_of(pd_scope *scope, const pd_sample_tensor *tensor,
                              const pd_principal_axes *principal, int64_t first, int64_t count,
                              uint64_t seed, pd_whitening *w) {
    const int64_t channels = tensor->second.extent[0];
    w->patterns = pd_scope_matrix(scope, POLYAD_F64, channels, count);
    w->filters = pd_scope_matrix(scope, POLYAD_F64, count, channels);
    PD_TRY(scope->status);
    for (int64_t c = 0; c < channels; c++) {
        for (int64_t i = 0; i < count; i++) {
            const double entry = *pd_at(&principal->axes, c, first + i);
            *pd_at(&w->patterns, c, i) = entry * principal->sizes[first + i];
            *pd_at(&w->filters, i, c) = entry / principal->sizes[first + i];
        }
    }
    w->view = tensor->view;
    w->view.projection = &w->filters;
    return turn(w, tensor->target.repeats, seed);
}
