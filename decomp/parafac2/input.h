// A caller's slices, checked and gathered.
#pragma once

#include "decomp/parafac2/slices.h"

#include <polyad/decomp/notes.h>

// Leaves out their padding. The caller's are `unit` times those gathered.
polyad_status pd_slices_of(pd_scope *scope, int64_t count, const polyad_tensor *given, int64_t rank,
                           polyad_numbering numbering, pd_slices *slices, double *unit);
