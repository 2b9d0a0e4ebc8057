// A symmetric tensor within the span of some orthonormal vectors, as a target for CP.
#pragma once

#include "decomp/cp/terms.h"
#include "tensor/symmetric/symmetric.h"

typedef struct {
    polyad_symmetric tensor; // the whole tensor times basis' in each mode
    polyad_tensor basis;     // without data, the identity
    polyad_tensor fibres;    // its distinct fibres, scaled, in rows
    const double *roots;     // their scales
    pd_cp_target target;     // it points to this struct, which must stay in place
} pd_core;

// The scope owns the arrays of both. The first is the whole tensor, of double precision.
polyad_status pd_core_of(pd_scope *scope, const polyad_symmetric *a, pd_core *core);
polyad_status pd_core_within(pd_scope *scope, const polyad_symmetric *a, const polyad_tensor *basis,
                             pd_core *core);

// Takes vectors from the core's coordinates to the tensor's, and back.
polyad_status pd_core_expand(const pd_core *core, const polyad_tensor *vectors,
                             const polyad_tensor *out);
polyad_status pd_core_project(const pd_core *core, const polyad_tensor *vectors,
                              const polyad_tensor *out);
