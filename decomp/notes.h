// Adding notes to a result.
#pragma once

#include "tensor/base/memory.h"

#include <polyad/decomp/iteration.h>

polyad_status pd_note(polyad_notes *notes, polyad_note_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Says so if an error was asked for, and the model's is larger.
polyad_status pd_note_missed_error(polyad_notes *notes, double error, double asked);

// Notes a stop that the caller did not ask for.
polyad_status pd_note_convergence(polyad_notes *notes, const polyad_convergence *convergence);

void pd_notes_remove(polyad_notes *notes, polyad_note_code code);
void pd_notes_free(polyad_notes *notes);

typedef struct {
    char text[512];
} pd_list_text;

// Such as "1, 3 and 4", or "Fp1, Fp2 and 70 more" where all would not fit. The indices become
// `names`, or without those count from `first`.
pd_list_text pd_describe_list(int64_t count, const int64_t *indices, const char *const *names,
                              int64_t first);
