// The pass that contracts a moment with many vectors, and never forms it.
#pragma once

#include "tensor/samples/pass.h"

// Column r of `out` gets E[(y . x_r)^(order - 1) y], for the columns x_r of `vectors` and the real
// samples y of a view in double precision. Both are float64, and `out` is row-major.
polyad_status pd_contract_moment(const pd_sample_view *view, int order,
                                 const polyad_tensor *vectors, const polyad_tensor *out);
