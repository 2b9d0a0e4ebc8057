// The part of the interference that more samples would not remove.
#pragma once

#include "ica/trust/assessment.h"

// The square of a leak that is left, the leak's variance, and their weighed ratio; all 0 if it was
// not measured.
typedef struct {
    double power, variance, evidence;
} pd_bias_test;

typedef struct {
    pd_bias_test tests[2];
} pd_bias;

pd_bias pd_bias_of(const pd_assessment *job, const pd_estimating_equation *equation, int64_t p,
                   int64_t q, const pd_pair_error *error);

// Adds to each trusted pair's interference what sampling does not explain of its bias.
void pd_add_biases(const pd_bias *biases, const bool *is_drowned, const polyad_ica_trust *trust);
