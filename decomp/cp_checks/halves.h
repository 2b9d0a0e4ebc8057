// Fits of two halves of a tensor.
#pragma once

#include <polyad/decomp/cp_checks.h>

// Below this agreement the halves have found different terms.
#define PD_LEAST_AGREEMENT 0.8

// Refuses a mode that x lacks, and replaces POLYAD_LONGEST_MODE.
polyad_status pd_choose_halved_mode(const polyad_tensor *x, const polyad_numbering *numbering,
                                    int *mode);

// x and its weights are checked, and have two slices or more. It gives POLYAD_ERROR_DATA if a half
// has no observed entry, and no notes.
polyad_status pd_fit_halves(const polyad_tensor *x, int64_t rank, int mode,
                            const polyad_cp_options *options, polyad_cp_halves *halves);

static inline bool pd_was_cancelled(const polyad_cp_model *model) {
    return model->convergence.stop == POLYAD_CANCELLED;
}
