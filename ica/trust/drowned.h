// Components that may be sensor noise, in which a source is drowned.
#pragma once

#include <polyad/ica.h>

// `coarseness` has, for each component, the variance with which its source's leaks can be measured,
// over that of a correlation. `is_drowned` is set for each.
polyad_status pd_find_drowned_components(const polyad_ica_report *report,
                                         const polyad_tensor *filters, const double *coarseness,
                                         bool *is_drowned);
