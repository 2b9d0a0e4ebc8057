// What a stack leaves open about its diagonalizer.
#pragma once

#include "decomp/congruence/balanced.h"

#include <polyad/decomp/notes.h>

typedef struct {
    const pd_balanced *stack;
    polyad_tensor diagonals, off_diagonals; // of every V A_k V'
    const int64_t *order;                   // in which the result lists V's rows
    polyad_type given;
} pd_congruence_fit;

polyad_status pd_note_congruence_doubts(const pd_congruence_fit *fit, int64_t first_index,
                                        polyad_notes *notes);
