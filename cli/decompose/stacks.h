// Each of these solves every tensor of a packed stack, and adds the arrays and figures.
#pragma once

#include "cli/report/decomposition.h"

polyad_status add_symmetric_cp_stack(const polyad_symmetric *stack, int64_t rank,
                                     const polyad_symmetric_cp_options *options,
                                     decomposition *result);
polyad_status add_rank_one_stack(const polyad_symmetric *stack,
                                 const polyad_eigenpairs_options *options, decomposition *result);
polyad_status add_eigenpair_stack(const polyad_symmetric *stack,
                                  const polyad_eigenpairs_options *options, decomposition *result);
