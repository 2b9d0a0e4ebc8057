// Products with a matrix in each mode, on checked arguments.
#pragma once

#include "tensor/products/labelled.h"

// As polyad_mode_product with a matrix, into an output of the right shape.
polyad_status pd_mode_product(const polyad_tensor *x, const polyad_tensor *u, int mode,
                              polyad_form form, const polyad_tensor *out);

// The unfolding along a mode times its own adjoint, into a row-major matrix of x's type.
polyad_status pd_mode_gram(const polyad_tensor *x, int mode, const polyad_tensor *out);
