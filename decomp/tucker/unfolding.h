// A tensor's unfolding along one mode, as a matrix M whose rows are the shorter side. It is never
// formed.
#pragma once

#include "tensor/dense/tensor.h"

typedef struct {
    polyad_tensor x; // with the mode first, and the others by falling stride
    int64_t rows, columns;
    bool is_adjoint; // the mode is the longer side, so M is the unfolding's adjoint
} pd_unfolding;

pd_unfolding pd_unfolding_of(const polyad_tensor *x, int mode);

// out = M in, and out = M' in, in x's type.
polyad_status pd_unfolding_times(const pd_unfolding *m, const polyad_tensor *in,
                                 const polyad_tensor *out);
polyad_status pd_unfolding_adjoint_times(const pd_unfolding *m, const polyad_tensor *in,
                                         const polyad_tensor *out);

// The Gram matrix of whitener M, in x's type or in double precision. `whitener` may be NULL.
polyad_status pd_unfolding_gram(const pd_unfolding *m, const polyad_tensor *whitener,
                                const polyad_tensor *gram);

// |M - U U' M|, entry by entry, for orthonormal columns U of x's type.
polyad_status pd_unfolding_rest(const pd_unfolding *m, const polyad_tensor *u, double *rest);
