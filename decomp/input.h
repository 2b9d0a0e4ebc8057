// Inputs brought to a scale at which their squares are safe.
#pragma once

#include "tensor/symmetric/symmetric.h"

// The caller's tensor is `unit` times `tensor`.
typedef struct {
    polyad_tensor tensor;
    double unit;
    double norm; // of `tensor`
} pd_dense_input;

// Refuses an empty tensor or one that is not finite. It copies only at extreme scales.
polyad_status pd_dense_input_of(pd_scope *scope, const polyad_tensor *x, pd_dense_input *input);

// Its two steps, for a caller that takes the norm itself.
polyad_status pd_check_decomposable(const polyad_tensor *x);
polyad_status pd_dense_input_with(pd_scope *scope, const polyad_tensor *x, double norm,
                                  pd_dense_input *input);

// A copy in double precision, of norm 1 unless it is zero.
typedef struct {
    polyad_symmetric tensor;
    double unit;
} pd_symmetric_input;

polyad_status pd_symmetric_input_of(pd_scope *scope, const polyad_symmetric *a, int lowest_order,
                                    bool takes_complex, pd_symmetric_input *input);

// The error of a model relative to the norm, given the difference of squares, which cancels. It
// is negative where too few digits are left and the difference has to be formed entry by entry.
double pd_error_from_squares(polyad_type type, double squared_error, double norm);

// Multiplies a result by the input's unit. Fails if it no longer fits its type.
polyad_status pd_restore_unit(double unit, const polyad_tensor *result);

// A new tensor of the given type that holds `unit` times x.
polyad_status pd_export(const polyad_tensor *x, double unit, polyad_type type, polyad_tensor *out);
