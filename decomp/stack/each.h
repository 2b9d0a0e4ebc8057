// Running one solver on each tensor of a stack, with the tensors shared among the threads.
#pragma once

#include "decomp/notes.h"
#include "tensor/symmetric/symmetric.h"

// One tensor's turn.
typedef struct {
    int64_t index;
    polyad_symmetric tensor;
    polyad_control control; // the caller's, with a progress callback that ends with the stack
    void *room;             // from `prepare`
    // The solver leaves these here. The notes are then no longer its own.
    polyad_convergence convergence;
    polyad_notes notes;
} pd_turn;

typedef struct {
    const polyad_symmetric *stack; // one tensor counts as a stack of one
    const polyad_control *control;
    const polyad_numbering *numbering; // may be NULL
    int64_t together;                  // the tensors that a thread takes at a time
    // Makes what those share. It may be NULL.
    polyad_status (*prepare)(void *context, pd_scope *scope, void **room);
    polyad_status (*solve)(void *context, pd_turn *turn);
    void *context;
} pd_stack_job;

// The stack must have been checked. Gives the worst stop and residual, with the tensors that had
// their turn as iterations, and one note of each code. A failure names its tensor.
polyad_status pd_solve_each(const pd_stack_job *job, polyad_convergence *convergence,
                            polyad_notes *notes);

static inline int64_t pd_tensors_in(const polyad_symmetric *stack) {
    return pd_stack_rows(stack).extent[0];
}

// Takes over a result's convergence and notes.
static inline void pd_end_turn(pd_turn *turn, polyad_convergence convergence, polyad_notes *notes) {
    turn->convergence = convergence;
    PD_HAND_OVER(*notes, &turn->notes);
}
