// Slices cut down to rank x rank. A model whose C lies in the span of a basis V sees only the
// cross-products of the X_k conj(V) = U_k S_k W_k, so S_k W_k can stand for each slice.
#pragma once

#include "decomp/parafac2/slices.h"

typedef struct {
    pd_slices slices;     // the S_k W_k
    polyad_tensor basis;  // V
    polyad_tensor values; // row k has the diagonal of S_k
    polyad_tensor axes;   // the W_k, one below the other
} pd_slice_core;

// V spans the `rank` columns of `span`.
polyad_status pd_slice_core_of(pd_scope *scope, const pd_slices *slices, const polyad_tensor *span,
                               pd_slice_core *core);

// Take terms from the slices to their core, and back. The error stays.
polyad_status pd_into_slice_core(const pd_slice_core *core, const pd_terms *terms, pd_terms *small);
polyad_status pd_from_slice_core(const pd_slice_core *core, const pd_terms *small, pd_terms *terms);
