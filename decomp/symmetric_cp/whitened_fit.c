// A source's term grows as the Nth power of its size, and so does the sampling error that it adds.
// The cumulant of whitened samples has terms k_r b_r o ... o b_r that are alike in size and nearly
// orthogonal, and an error that can be measured.
#include "decomp/symmetric_cp/whitened_fit.h"

#include "decomp/symmetric_cp/misfit.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    MOST_TO_SEARCH = 10 // directions, among which further terms are looked for
};

static const double CLEAR_ANGLE = 0.15;  // the standard error up to which a vector is a term
static const double NEGLIGIBLE = 0.08;   // a share left
static const double SLOWEST_FALL = 0.95; // the part of a misfit that a further term may leave

void pd_whitened_fit_free(pd_whitened_fit *f) {
    pd_whitening_free(&f->whitening);
    polyad_cp_model_free(&f->terms);
}

static double weakest_weight(const pd_whitened_fit *f) {
    return fabs(((double *)f->terms.weights.data)[pd_whitened_count(f) - 1]);
}

double pd_share_left(const pd_whitened_fit *f) {
    return f->norm * f->terms.relative_error / weakest_weight(f);
}

bool pd_leaves_nothing(const pd_whitened_fit *f) {
    return f->misfit < PD_CHANCE_MISFIT || (!isnan(f->misfit) && pd_share_left(f) < NEGLIGIBLE);
}

// The standard error of each coordinate of a vector, times its weight, as in a regression. What
// chance leaves may be mostly in a few entries, where two heavy tails met.
static double deviation_of(const pd_whitened_fit *f) {
    const polyad_symmetric *cumulant = &f->whitening.cumulant;
    const int64_t freedom =
        cumulant->entries.extent[0] - cumulant->dimension * pd_whitened_count(f);
    const double mean = f->norm * f->terms.relative_error / sqrt((double)pd_max(freedom, 1));
    const double typical = f->misfit < PD_CHANCE_MISFIT ? fmin(mean, sqrt(f->errors.median)) : mean;
    return fmax(typical, pd_gaussian_error(&f->whitening)) / sqrt(cumulant->order);
}

static bool are_clear(const pd_whitened_fit *f) {
    const int64_t count = pd_whitened_count(f);
    const double n = (double)f->whitening.cumulant.dimension;
    const bool are_axes = !(f->misfit >= PD_CHANCE_MISFIT) && count == f->axes.significant;
    return pd_count_apparent(&f->whitening, count, f->terms.weights.data) == count &&
           (are_axes || deviation_of(f) * sqrt(n) < CLEAR_ANGLE * weakest_weight(f)) &&
           !polyad_notes_find(&f->terms.notes, POLYAD_NOTE_DEGENERATE) &&
           !polyad_notes_find(&f->terms.notes, POLYAD_NOTE_NOT_UNIQUE);
}

static polyad_status fit(pd_whitened_fit *f, int64_t count, polyad_symmetric_cp_options options) {
    PD_AUTO(polyad_cp_model) terms = {0};
    PD_TRY(polyad_symmetric_cp(&f->whitening.cumulant, count, &options, &terms));
    polyad_cp_model_free(&f->terms);
    PD_HAND_OVER(terms, &f->terms);
    return pd_misfit(&f->errors, &f->whitening.cumulant, &f->terms, &f->misfit);
}

static polyad_status fit_from(pd_whitened_fit *f, const polyad_tensor *vectors, int64_t count) {
    const polyad_tensor start = pd_range(vectors, 1, 0, count);
    return fit(f, count, (polyad_symmetric_cp_options){.start = &start});
}

// There may be more sources than channels. Terms are added while the misfit falls, and are kept if
// they end it.
static polyad_status add_terms(pd_whitened_fit *f, const polyad_tensor *axes, uint64_t seed) {
    for (double before = INFINITY;
         f->misfit >= PD_CHANCE_MISFIT && f->misfit < SLOWEST_FALL * before;) {
        before = f->misfit;
        f->is_marginal = before < PD_PLAIN_MISFIT;
        PD_TRY(fit(f, pd_whitened_count(f) + 1, (polyad_symmetric_cp_options){.seed = seed}));
    }
    if (f->misfit < PD_CHANCE_MISFIT && are_clear(f))
        return POLYAD_OK;
    f->is_marginal = false;
    return fit_from(f, axes, f->axes.significant);
}

// The terms along the significant axes are freed, and the weakest dropped until all are clear.
polyad_status pd_fit_whitened(pd_scope *scope, pd_whitened_fit *f, bool may_add, uint64_t seed) {
    const pd_whitening *w = &f->whitening;
    const int64_t n = w->cumulant.dimension;
    PD_TRY(polyad_symmetric_norm(&w->cumulant, &f->norm));
    PD_TRY(pd_significance_of(w, &f->axes));
    if (f->axes.significant == 0)
        return POLYAD_OK;
    const polyad_tensor axes = pd_scope_matrix(scope, POLYAD_F64, n, f->axes.significant);
    PD_TRY(scope->status);
    pd_fill(0, &axes);
    for (int64_t r = 0; r < f->axes.significant; r++)
        *pd_at(&axes, f->axes.outputs[r], r) = 1;
    PD_TRY(pd_entry_errors_of(scope, &w->view, w->cumulant.order, &f->errors));
    PD_TRY(fit_from(f, &axes, f->axes.significant));
    const double telling = pd_leaves_nothing(f) ? PD_PLAIN_MISFIT : PD_CHANCE_MISFIT;
    if (may_add && n <= MOST_TO_SEARCH && f->misfit >= telling)
        PD_TRY(add_terms(f, &axes, seed));
    while (pd_whitened_count(f) > 1 && !are_clear(f))
        PD_TRY(fit_from(f, f->terms.factors, pd_whitened_count(f) - 1));
    if (!are_clear(f))
        polyad_cp_model_free(&f->terms);
    return POLYAD_OK;
}

// An error e of the entry (i, ..., i, j) moves the term on axis i by e / k along axis j, and its
// unit vector a by as much of that axis's pattern as lies across a. This returns k times the norm.
static double drift_of(const pd_whitened_fit *f, const polyad_tensor *whitened,
                       const polyad_tensor *coloured, int64_t r) {
    const polyad_tensor *patterns = &f->whitening.patterns;
    double squares = 0;
    for (int64_t j = 0; j < patterns->extent[1]; j++) {
        double variance = 0;
        double length = 0;
        double along = 0;
        for (int64_t i = 0; i < patterns->extent[1]; i++)
            variance += pow(*pd_at(whitened, i, r), 2) * *pd_at(&f->errors.drifts, i, j);
        for (int64_t c = 0; c < patterns->extent[0]; c++) {
            length += pow(*pd_at(patterns, c, j), 2);
            along += *pd_at(patterns, c, j) * *pd_at(coloured, c, r);
        }
        squares += fmax(variance, pow(deviation_of(f), 2)) * fmax(length - along * along, 0);
    }
    return sqrt(squares);
}

polyad_status pd_colour_terms(pd_scope *scope, const pd_sample_tensor *tensor,
                              const pd_whitened_fit *f, double ridge, pd_terms *terms,
                              double **errors) {
    const int64_t count = pd_whitened_count(f);
    const polyad_symmetric_cp_options options = {.start = f->terms.factors, .ridge = ridge};
    PD_AUTO(polyad_cp_model) shrunk = {0};
    if (ridge > 0)
        PD_TRY(polyad_symmetric_cp(&f->whitening.cumulant, count, &options, &shrunk));
    const polyad_cp_model *model = shrunk.weights.data ? &shrunk : &f->terms;
    *terms = pd_terms_new(scope, &tensor->target, count);
    *errors = pd_scope_array(scope, count, sizeof **errors);
    PD_TRY(scope->status);
    PD_TRY(pd_matmul(&f->whitening.patterns, model->factors, &terms->vectors));
    pd_normalize_columns(&terms->vectors, terms->weights);
    for (int64_t r = 0; r < count; r++) {
        const double size = terms->weights[r];
        (*errors)[r] = drift_of(f, model->factors, &terms->vectors, r) /
                       (size * fabs(((double *)f->terms.weights.data)[r]));
        terms->weights[r] = ((double *)model->weights.data)[r] * pow(size, model->order);
    }
    return POLYAD_OK;
}
