// Symmetric CP for callers inside the library.
#pragma once

#include <polyad/decomp/cp.h>

// polyad_symmetric_cp, which checks a chosen rank for hidden terms only if `reveals` is set.
polyad_status pd_symmetric_cp(const polyad_symmetric *a, int64_t rank,
                              const polyad_symmetric_cp_options *options, bool reveals,
                              polyad_cp_model *model);
