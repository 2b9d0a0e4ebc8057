// A tensor contracted with all factors but one, for each mode in turn.
#pragma once

#include "decomp/observed.h"

// The values and the weights are contracted with matrices of their own, one for each mode and of
// x's type. Either may be NULL.
typedef struct {
    const polyad_tensor *of_values, *of_weights;
    unsigned skipped; // the modes whose bits are set are not visited
} pd_tree_factors;

// It may change its mode's factors, and later modes then see the new ones.
typedef polyad_status pd_mode_visitor(void *context, int mode, const polyad_tensor *values,
                                      const polyad_tensor *weights);

polyad_status pd_contract_each_mode(const pd_observed *data, pd_tree_factors factors,
                                    pd_mode_visitor *visit, void *context);
