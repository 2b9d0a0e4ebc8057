// Likelihoods whose density for each output is one of two, as in extended Infomax (Lee, Girolami
// and Sejnowski 1999). The sign s_i is 1 for a super-Gaussian output and -1 for a sub-Gaussian one.
#pragma once

#include "ica/separation/contrast.h"

// The value, gradient and curvature from outputs that were just measured.
typedef polyad_status pd_likelihood_terms(const pd_outputs *outputs, const double *signs,
                                          pd_point *point);

// A maximizer's whole work. The signs are revised at each iterate, and end in the run's scales.
polyad_status pd_maximize_likelihood(pd_contrast_run *run, const pd_geometry *geometry,
                                     pd_likelihood_terms *terms);
