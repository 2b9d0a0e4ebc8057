// The terms that the cumulant of whitened samples shows clearly.
#pragma once

#include "decomp/symmetric_cp/entry_errors.h"
#include "decomp/symmetric_cp/significance.h"

#include <polyad/decomp/cp.h>

// Values of pd_misfit: the most that chance gives, and one that is plain.
static const double PD_CHANCE_MISFIT = 3.3, PD_PLAIN_MISFIT = 10;

// It must stay in place.
typedef struct {
    pd_whitening whitening;
    pd_entry_errors errors;
    pd_significance axes;
    double norm;           // of the cumulant
    polyad_cp_model terms; // there may be none
    double misfit;
    bool is_marginal; // a term beyond the significant axes was only just needed
} pd_whitened_fit;

void pd_whitened_fit_free(pd_whitened_fit *f);

// Completes a fit whose whitening is set. With `may_add` it can have more terms than axes.
polyad_status pd_fit_whitened(pd_scope *scope, pd_whitened_fit *f, bool may_add, uint64_t seed);

static inline int64_t pd_whitened_count(const pd_whitened_fit *f) {
    return f->terms.weights.extent[0];
}

// The norm of the residual over the weakest weight.
double pd_share_left(const pd_whitened_fit *f);

// Whether the residual is within chance, or too small to matter.
bool pd_leaves_nothing(const pd_whitened_fit *f);

// The terms of the tensor itself under this ridge, and the standard error of each vector in
// radians. The scope owns both.
polyad_status pd_colour_terms(pd_scope *scope, const pd_sample_tensor *tensor,
                              const pd_whitened_fit *f, double ridge, pd_terms *terms,
                              double **errors);
