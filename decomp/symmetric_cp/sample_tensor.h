// A moment or cumulant of order 3 or 4 that is known only by its contractions with vectors, each a
// pass over the samples (Sherman and Kolda 2020).
#pragma once

#include "decomp/cp/terms.h"
#include "tensor/samples/pass.h"

#include <polyad/tensor/symmetric.h>

typedef struct {
    pd_sample_view view; // of the samples y, centred for a cumulant, and scaled
    bool is_moment;
    double unit;          // the caller's tensor is this times that of the view
    polyad_tensor second; // E[y y']
    pd_cp_target target;  // it points to this struct, which must stay in place; its norm is not set
} pd_sample_tensor;

// The scope owns the arrays.
polyad_status pd_sample_tensor_of(pd_scope *scope, const polyad_source *source, int order,
                                  bool is_moment, pd_sample_tensor *tensor);

// The stored tensor of the samples' products with the columns of `basis`.
polyad_status pd_sample_tensor_store(const pd_sample_tensor *tensor, const polyad_tensor *basis,
                                     polyad_symmetric *stored);

// An orthonormal basis of about the leading directions of the tensor's unfolding.
polyad_status pd_sample_tensor_directions(const pd_sample_tensor *tensor, uint64_t seed,
                                          const polyad_tensor *basis);

// An estimate of |tensor - terms| / |tensor|, for terms that are a stationary point under a ridge.
polyad_status pd_sample_tensor_error(const pd_sample_tensor *tensor, const pd_terms *terms,
                                     double ridge, double *error);
