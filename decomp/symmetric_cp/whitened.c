// A source's term grows as the Nth power of its size, and so does the sampling error that it adds.
// With the covariance V S^2 V', the cumulant of z = S^-1 V' y has terms k_r b_r o ... o b_r that
// are alike in size and nearly orthogonal. They are those of y with the vectors V S b_r.
#include "decomp/symmetric_cp/whitened.h"

#include "decomp/symmetric_cp/gaps.h"
#include "decomp/symmetric_cp/noise_levels.h"
#include "decomp/symmetric_cp/serial_error.h"
#include "decomp/symmetric_cp/standardized.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_DIRECTIONS = 24,
    SPARE_DIRECTIONS = 6, // whose sizes show whether a gap is clear
    FEWEST_OF_NOISE = 3   // directions
};

static const double LEAST_SIZE = 1e-6;  // of the largest; the covariance cannot resolve less
static const double CLEAR_ANGLE = 0.15; // the standard error up to which a vector is a term
static const double LEAST_SHARE = 0.8;  // of a plain vector's square, within the directions
// Of the weakest weight, that a fit with fewer terms than the plain one may leave.
static const double MOST_LEFT = 0.3;
// A kurtosis that even slow noise seldom falls below, as a few periods of a wave do.
static const double FLATTEST_NOISE = -1;

typedef struct {
    int order;
    double samples;
    polyad_tensor axes;  // V
    double *sizes;       // the diagonal of S
    polyad_tensor basis; // V S^-1
    polyad_symmetric cumulant;
    double norm; // of the cumulant
    polyad_cp_model terms;
    int64_t apparent, significant; // terms, if samples were independent and as they are
} whitening;

static void whitening_free(whitening *w) {
    polyad_symmetric_free(&w->cumulant);
    polyad_cp_model_free(&w->terms);
}

// Rounding and a floor of noise are left out, since they need not be Gaussian.
static polyad_status find_axes(pd_scope *scope, const pd_sample_tensor *tensor, int64_t most,
                               whitening *w) {
    const pd_sample_view *view = &tensor->view;
    const int64_t channels = tensor->second.extent[0];
    const int64_t count = pd_min(channels, most + SPARE_DIRECTIONS);
    const polyad_tensor axes = pd_scope_matrix(scope, POLYAD_F64, channels, count);
    w->sizes = pd_scope_array(scope, channels, sizeof *w->sizes);
    PD_TRY(scope->status);
    PD_TRY(pd_eigh(&tensor->second, w->sizes, &axes));
    double peak = 1;
    for (int64_t c = 0; c < channels; c++)
        peak = fmax(peak, fabs(view->centre[c]) * view->scale[c]);
    const double rounding =
        fmax(2 * peak * pd_epsilon(view->source->samples.type), LEAST_SIZE * sqrt(w->sizes[0]));
    int64_t rank = 0;
    for (; rank < count && w->sizes[rank] > rounding * rounding; rank++)
        w->sizes[rank] = sqrt(w->sizes[rank]);
    const bool may_be_noisy = rank >= count - 1; // a common reference takes one direction
    const int64_t gap = may_be_noisy
                            ? pd_last_clear_gap((pd_sequence){.values = w->sizes, .count = rank}, 1,
                                                rank - FEWEST_OF_NOISE)
                            : 0;
    w->axes = pd_range(&axes, 1, 0, gap ? gap : pd_min(rank, most));
    return POLYAD_OK;
}

// Whether the directions hold the plain terms, and are no fewer.
static polyad_status holds_terms(const whitening *w, const polyad_tensor *vectors, bool *holds) {
    *holds = vectors->extent[1] <= w->axes.extent[1];
    if (!*holds)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor within =
        pd_scope_matrix(&scope, POLYAD_F64, w->axes.extent[1], vectors->extent[1]);
    double *norms = pd_scope_array(&scope, vectors->extent[1], sizeof *norms);
    PD_TRY(scope.status);
    PD_TRY(pd_adjoint_matmul(&w->axes, vectors, &within));
    pd_normalize_columns(&within, norms);
    for (int64_t r = 0; r < vectors->extent[1]; r++)
        *holds &= norms[r] * norms[r] > LEAST_SHARE;
    return POLYAD_OK;
}

static polyad_status take_cumulant(pd_scope *scope, const pd_sample_tensor *tensor, whitening *w) {
    w->basis = pd_scope_copy(scope, POLYAD_F64, &w->axes);
    double *gains = pd_scope_array(scope, w->axes.extent[1], sizeof *gains);
    PD_TRY(scope->status);
    for (int64_t i = 0; i < w->basis.extent[1]; i++)
        gains[i] = 1 / w->sizes[i];
    pd_scale_mode(&w->basis, 1, gains, &w->basis);
    PD_TRY(pd_sample_tensor_store(tensor, &w->basis, &w->cumulant));
    return polyad_symmetric_norm(&w->cumulant, &w->norm);
}

// The standard error of a Gaussian's cumulant along one direction.
static double gaussian_error(const whitening *w) {
    return sqrt(tgamma(w->order + 1) / w->samples);
}

// The terms above the most that Gaussian samples show in any direction, with the farthest of them.
static int64_t count_significant(const whitening *w) {
    const double n = (double)w->axes.extent[1];
    const double chance = gaussian_error(w) * (3 + 2 * sqrt(n)) +
                          pow(n + 2 * log(w->samples), w->order / 2.0) / w->samples;
    const double *weights = w->terms.weights.data;
    int64_t count = 0;
    while (count < w->terms.weights.extent[0] && fabs(weights[count]) > chance)
        count++;
    return count;
}

// A slow Gaussian has few independent samples, and so a cumulant by chance. The vectors of the
// other apparent terms are moved to the front.
static polyad_status drop_slow_noise(const pd_sample_tensor *tensor, whitening *w) {
    const polyad_tensor vectors = pd_range(w->terms.factors, 1, 0, w->apparent);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor filters =
        pd_scope_matrix(&scope, POLYAD_F64, w->apparent, w->basis.extent[0]);
    double *errors = pd_scope_array(&scope, w->apparent, sizeof *errors);
    PD_TRY(scope.status);
    const polyad_tensor columns = pd_transposed(&filters);
    PD_TRY(pd_matmul(&w->basis, &vectors, &columns));
    pd_sample_view view = tensor->view;
    view.projection = &filters;
    PD_TRY(pd_serial_errors(&view, w->order, errors));
    const double *weights = w->terms.weights.data;
    for (int64_t r = 0; r < w->apparent; r++) {
        const bool is_flat = w->order == 4 && weights[r] < FLATTEST_NOISE;
        if (!is_flat && fabs(weights[r]) <= pd_chance_score(vectors.extent[0]) * errors[r])
            continue;
        for (int64_t i = 0; i < vectors.extent[0]; i++)
            *pd_at(&vectors, i, w->significant) = *pd_at(&vectors, i, r);
        w->significant++;
    }
    return POLYAD_OK;
}

// The standard error of each coordinate of a vector, times its weight, as in a regression.
static double deviation_of(const whitening *w) {
    const int64_t freedom =
        w->cumulant.entries.extent[0] - w->cumulant.dimension * w->terms.weights.extent[0];
    const double left = w->norm * w->terms.relative_error / sqrt((double)pd_max(freedom, 1));
    return fmax(left, gaussian_error(w)) / sqrt(w->order);
}

static double weakest_weight(const whitening *w) {
    return fabs(((double *)w->terms.weights.data)[w->terms.weights.extent[0] - 1]);
}

static polyad_status refit(whitening *w, int64_t count, double ridge) {
    const polyad_tensor start = pd_range(w->terms.factors, 1, 0, count);
    PD_AUTO(polyad_cp_model) terms = {0};
    PD_TRY(polyad_symmetric_cp(&w->cumulant, count,
                               &(polyad_symmetric_cp_options){.start = &start, .ridge = ridge},
                               &terms));
    polyad_cp_model_free(&w->terms);
    PD_HAND_OVER(terms, &w->terms);
    return POLYAD_OK;
}

// The significant terms of the most diagonal rotation are freed, and the weakest dropped until all
// are clear.
static polyad_status fit_clear_terms(const pd_sample_tensor *tensor, whitening *w, uint64_t seed,
                                     bool *are_clear) {
    const int64_t n = w->cumulant.dimension;
    PD_AUTO(polyad_cp_model) diagonal = {0};
    PD_TRY(polyad_symmetric_cp(&w->cumulant, n,
                               &(polyad_symmetric_cp_options){.orthogonal = true, .seed = seed},
                               &diagonal));
    PD_HAND_OVER(diagonal, &w->terms);
    *are_clear = false;
    w->apparent = count_significant(w);
    if (w->apparent > 0)
        PD_TRY(drop_slow_noise(tensor, w));
    for (int64_t count = w->significant; count > 0 && !*are_clear; count--) {
        PD_TRY(refit(w, count, 0));
        *are_clear = count_significant(w) == count &&
                     deviation_of(w) * sqrt((double)n) < CLEAR_ANGLE * weakest_weight(w) &&
                     !polyad_notes_find(&w->terms.notes, POLYAD_NOTE_DEGENERATE);
    }
    return POLYAD_OK;
}

// A weak vector's error along the strong directions grows with those.
static polyad_status colour(pd_scope *scope, const pd_sample_tensor *tensor, const whitening *w,
                            double deviation, pd_whitened_terms *found) {
    const int64_t count = w->terms.weights.extent[0];
    const polyad_tensor sized = pd_scope_copy(scope, POLYAD_F64, w->terms.factors);
    pd_terms *terms = &found->fit.terms;
    *terms = pd_terms_new(scope, &tensor->target, count);
    found->errors = pd_scope_array(scope, count, sizeof *found->errors);
    PD_TRY(scope->status);
    pd_scale_mode(&sized, 0, w->sizes, &sized);
    PD_TRY(pd_matmul(&w->axes, &sized, &terms->vectors));
    pd_normalize_columns(&terms->vectors, terms->weights);
    const double variance = pd_real_dot(sized.extent[0], w->sizes, w->sizes);
    for (int64_t r = 0; r < count; r++) {
        const double weight = ((double *)w->terms.weights.data)[r];
        const double size = terms->weights[r];
        found->errors[r] = deviation / fabs(weight) * sqrt(fmax(variance / (size * size) - 1, 0));
        terms->weights[r] = weight * pow(size, w->order);
    }
    return POLYAD_OK;
}

// Whitening shows no more terms than channels. It may also have dropped one that the plain fit has:
// one that is significant but unclear, or as slow noise one that was firm there.
static bool may_be_more(const whitening *w, const polyad_cp_model *plain, double left) {
    const int64_t count = w->terms.weights.extent[0];
    const bool was_doubtful = polyad_notes_find(&plain->notes, POLYAD_NOTE_DOUBTFUL_RANK);
    const bool was_firm = !was_doubtful && !polyad_notes_find(&plain->notes, POLYAD_NOTE_LOOSE);
    return (was_doubtful && count == plain->factors->extent[0] && left > MOST_LEFT / 2) ||
           count < pd_min(was_firm ? w->apparent : w->significant, plain->weights.extent[0]);
}

polyad_status pd_find_hidden_terms(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                   const polyad_symmetric_cp_options *options,
                                   const polyad_cp_model *plain, pd_whitened_terms *found) {
    *found = (pd_whitened_terms){0};
    if (rank == 1 || rank > MOST_DIRECTIONS)
        return POLYAD_OK;
    PD_AUTO(whitening) w = {.order = tensor->target.repeats};
    w.samples = (double)tensor->view.expected_samples;
    const polyad_tensor vectors = pd_scope_copy(scope, POLYAD_F64, plain->factors);
    PD_TRY(find_axes(scope, tensor,
                     rank ? pd_min(rank + SPARE_DIRECTIONS, MOST_DIRECTIONS) : MOST_DIRECTIONS,
                     &w));
    bool goes_on = false;
    PD_TRY(holds_terms(&w, &vectors, &goes_on));
    if (!goes_on || w.axes.extent[1] == 1)
        return POLYAD_OK;
    PD_TRY(take_cumulant(scope, tensor, &w));
    PD_TRY(fit_clear_terms(tensor, &w, options->seed, &goes_on));
    const int64_t count = w.terms.weights.extent[0];
    if (!goes_on || (rank && count != rank))
        return POLYAD_OK;
    const double left = w.norm * w.terms.relative_error / weakest_weight(&w);
    // Standardized terms were judged as these, but without the samples. Of others, slow noise
    // accounts for as many as it gave here.
    const bool was_standardized = polyad_notes_find(&plain->notes, POLYAD_NOTE_STANDARDIZED);
    if (!was_standardized && count + w.apparent - w.significant < vectors.extent[1] &&
        left > MOST_LEFT)
        return POLYAD_OK;
    const double deviation = deviation_of(&w);
    found->is_doubtful = may_be_more(&w, plain, left);
    if (options->ridge > 0)
        PD_TRY(refit(&w, count, options->ridge));
    PD_TRY(colour(scope, tensor, &w, deviation, found));
    PD_TRY(pd_vectors_differ(&found->fit.terms, found->errors, &vectors, &goes_on));
    goes_on |= was_standardized;
    found->fit.starts = found->fit.restarts.starts_at_best = goes_on;
    found->fit.restarts.convergence = w.terms.convergence;
    return POLYAD_OK;
}
