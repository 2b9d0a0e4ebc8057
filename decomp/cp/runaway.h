// Terms that are large only where nothing is observed. Where a whole corner is missing, a term can
// grow there at no cost, and fit a little more noise.
#pragma once

#include "decomp/cp/terms.h"
#include "decomp/observed.h"

#define PD_RUNAWAY_SIZE 10.0

// The terms' size over what the observed entries suggest.
double pd_excess_size(const pd_observed *data, const pd_terms *terms);

// Whether some term lies mostly in the gaps.
polyad_status pd_has_hidden_term(const pd_observed *data, const pd_terms *terms, bool *answer);

// The ridge of Gaussian priors on the factors, for noise of the size of the terms' error.
double pd_prior_ridge(const pd_observed *data, const pd_terms *terms);
