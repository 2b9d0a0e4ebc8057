// Separation by the stored cumulant C of the whitened samples.
#pragma once

#include "ica/separation/problem.h"

// Each limit is where a fit takes a few gigabytes.
enum {
    PD_MOST_STORED_COMPONENTS = 160,
    PD_MOST_STORED_COMPLEX_COMPONENTS = 80
};

pd_limiter pd_stored_cumulant_limit;

// Finds W from a real C, and the sources' cumulants.
typedef polyad_status pd_real_rotator(const pd_ica_problem *problem, const polyad_symmetric *c,
                                      const pd_separation *separation);
// Finds W from the Hermitian matrix slices of a complex C, which lie along mode 0.
typedef polyad_status pd_complex_rotator(const pd_ica_problem *problem, const polyad_tensor *slices,
                                         const pd_separation *separation);

// These form C, call `rotate`, and report the diagonality.
polyad_status pd_separate_real(const pd_ica_problem *problem, pd_real_rotator *rotate,
                               const pd_separation *separation);
polyad_status pd_separate_complex(const pd_ica_problem *problem, pd_complex_rotator *rotate,
                                  const pd_separation *separation);

// A pd_real_rotator's work, if W is to diagonalize all slices of C that have this order.
polyad_status pd_diagonalize_slices(const pd_ica_problem *problem, const polyad_symmetric *c,
                                    int order, const pd_separation *separation);

// The sources' cumulants C~[i,..,i], for a W that was found in another way.
polyad_status pd_take_rotated_cumulants(const polyad_symmetric *c, const pd_separation *separation);

// The sum of their squares.
double pd_squared_cumulants(const pd_separation *separation);
void pd_report_diagonality(double norm, const pd_separation *separation);
