// Terms that were fitted in a basis where they are alike in size, and not to the least error.
#pragma once

#include "decomp/cp/terms.h"

#include <polyad/decomp/notes.h>

// `errors` holds the standard error of each of the terms' vectors, in radians.

// Whether other unit vectors differ from the terms' in number, or in direction: by more than
// those errors too, unless they are NULL.
polyad_status pd_vectors_differ(const pd_terms *terms, const double *errors,
                                const polyad_tensor *vectors, bool *differ);

// `basis` completes "The terms were fitted".
polyad_status pd_note_standardized(const char *basis, polyad_notes *notes);

// Says how many of the errors are above the limit, if any are.
polyad_status pd_note_loose(int64_t count, const double *errors, double limit, polyad_notes *notes);
