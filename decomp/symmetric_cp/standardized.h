// Terms that were fitted in a basis where they are alike in size, and not to the least error.
#pragma once

#include "decomp/cp/terms.h"

#include <polyad/decomp/notes.h>

// In both, `errors` holds the standard error of each of the terms' vectors, in radians.

// Whether other unit vectors differ from the terms' in number, or by more than those errors.
polyad_status pd_vectors_differ(const pd_terms *terms, const double *errors,
                                const polyad_tensor *vectors, bool *differ);

// `basis` completes "The terms were fitted".
polyad_status pd_note_standardized(const char *basis, int64_t count, const double *errors,
                                   polyad_notes *notes);
