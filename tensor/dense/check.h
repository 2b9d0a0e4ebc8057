// The checks that every public function makes. `name` is the argument's name in messages.
#pragma once

#include "tensor/dense/shape.h"
#include "tensor/dense/tensor.h"

// The shape, data and strides.
polyad_status pd_check_tensor(const char *name, const polyad_tensor *x);

polyad_status pd_check_order(const char *name, const polyad_tensor *x, int order);
polyad_status pd_check_mode(const polyad_tensor *x, int mode);
polyad_status pd_check_index(const polyad_tensor *x, int mode, int64_t index);
// Distinct modes of x.
polyad_status pd_check_modes(const polyad_tensor *x, int count, const int *modes);
polyad_status pd_check_like(const char *name, const polyad_tensor *x, polyad_type type, int order,
                            const int64_t *extent);
polyad_status pd_check_type(const char *name, const polyad_tensor *x, polyad_type type);
polyad_status pd_check_scalar(const char *name, polyad_scalar value, polyad_type type);
// Names the first entry that is NaN or infinite.
polyad_status pd_check_finite(const char *name, const polyad_tensor *x);

bool pd_overlap(const polyad_tensor *x, const polyad_tensor *y);

// Gives `result` the caller's output, or a new tensor if `out` is empty. Declare it with PD_AUTO,
// fill it, and end with pd_output_close.
polyad_status pd_output_open(const polyad_tensor *out, polyad_type type, int order,
                             const int64_t *extent, polyad_tensor *result);
// Checks an output that has to exist already.
polyad_status pd_check_output(const polyad_tensor *out);
polyad_status pd_output_close(polyad_tensor *result, polyad_tensor *out);

// The output shares no memory with the input; or none unless it is the same entries.
polyad_status pd_check_apart(const polyad_tensor *result, const char *name,
                             const polyad_tensor *input);
polyad_status pd_check_in_place(const polyad_tensor *result, const char *name,
                                const polyad_tensor *input);
