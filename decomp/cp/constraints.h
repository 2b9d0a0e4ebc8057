// What a dense CP model's factors are held to.
#pragma once

#include "decomp/cp/terms.h"

#include <polyad/decomp/cp.h>

// Sets of the tensor's own modes. A unimodal one is non-negative too, and a fixed one is neither.
typedef struct {
    polyad_mode_set nonnegative, unimodal, fixed;
} pd_constraints;

static inline bool pd_has_mode(polyad_mode_set modes, int mode) {
    return modes >> mode & 1;
}

static inline polyad_mode_set pd_modes_below(int order) {
    return POLYAD_MODE(order) - 1;
}

// Refuses a contradictory request, and a start that does not fit x.
polyad_status pd_constraints_of(const polyad_tensor *x, int64_t rank,
                                const polyad_cp_options *options, pd_constraints *constraints);

// The modes for which a start has vectors.
polyad_mode_set pd_modes_given(const polyad_cp_model *start);

// Puts a start's vectors for these modes into the terms, and gives those its sizes over `unit`.
polyad_status pd_terms_from_start(const pd_cp_target *layout, const polyad_cp_model *start,
                                  polyad_mode_set modes, double unit, pd_terms *terms);

// Turns each term's vectors so that the constraints cost it least, and its weight is not negative.
void pd_orient_terms(const pd_cp_target *layout, pd_constraints constraints, const pd_terms *terms);

// Gives each vector the nearest that meets its constraints, and then unit length.
polyad_status pd_make_feasible(const pd_cp_target *layout, pd_constraints constraints,
                               const pd_terms *terms);
