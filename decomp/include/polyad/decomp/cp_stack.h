// Symmetric CP models of many small tensors at once, which are shared among the threads.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. One tensor counts as a stack of one. Notes, and a failure
// that one tensor causes, name the tensors by `numbering`; NULL counts from 0. Progress is reported
// in tensors, with the worst residual so far.
#ifndef POLYAD_DECOMP_CP_STACK_H
#define POLYAD_DECOMP_CP_STACK_H

#include <polyad/decomp/cp.h>

// Each model is in the form of a symmetric polyad_cp_model. One of a lower rank than the others
// ends with terms of weight 0, and a zero tensor has only those. So has a tensor that a cancelled
// call did not reach, and its error is NaN.
typedef struct {
    int order;
    polyad_tensor weights;         // count x rank
    polyad_tensor vectors;         // count x dimension x rank
    polyad_tensor relative_errors; // count, float64
    // The worst stop and residual, and the tensors that were fitted as iterations.
    polyad_convergence convergence;
    polyad_notes notes; // one of each code, which lists the tensors that it holds for
} polyad_cp_stack;

// polyad_symmetric_cp of each tensor, with these options.
POLYAD_API polyad_status polyad_symmetric_cp_stack(const polyad_symmetric *stack, int64_t rank,
                                                   const polyad_symmetric_cp_options *options,
                                                   const polyad_numbering *numbering,
                                                   polyad_cp_stack *models);

POLYAD_API void polyad_cp_stack_free(polyad_cp_stack *models);

#endif
