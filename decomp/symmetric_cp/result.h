// From a fit to the caller's model, with its notes.
#pragma once

#include "decomp/cp/search.h"

#include <polyad/decomp/cp.h>

// What is known of a fit to a tensor of norm 1, whose vectors are in the tensor's own coordinates.
typedef struct {
    pd_cp_fit fit;
    int order;
    int64_t rank; // that was asked for, or 0; further terms get the weight 0
    polyad_rank_choice choice;
    polyad_tensor spectrum; // float64, of either sign
    bool has_doubtful_rank, is_ambiguous;
    const double *errors; // of the vectors, if they were fitted in a balanced basis; or NULL
    double wanted_error;  // that was asked for, but no less than rounding; or 0
    bool may_miss_exact;  // it is not exact, and no bound shows that it had to be
} pd_symmetric_outcome;

// The model is of `unit` times the tensor.
polyad_status pd_symmetric_model_of(const pd_symmetric_outcome *outcome, double unit,
                                    polyad_type type, polyad_cp_model *model);

// Says how sure a chosen rank is, in place of any earlier word on that.
polyad_status pd_note_rank(polyad_rank_choice choice, bool is_doubtful, int64_t rank,
                           polyad_notes *notes);
