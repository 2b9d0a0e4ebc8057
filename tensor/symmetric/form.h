// The form A x^N of a real symmetric tensor of order 2 or more, as the kernels take it.
#pragma once

#include "tensor/symmetric/symmetric.h"

// What all forms of one order and dimension share.
typedef struct {
    pd_form form;           // without coefficients
    int32_t *positions;     // of each coefficient among the packed entries
    double *multiplicities; // of each term
} pd_form_layout;

polyad_status pd_form_layout_new(pd_scope *scope, int order, int64_t dimension,
                                 pd_form_layout *layout);

// Check the scope, and then fill it from contiguous packed entries, as often as needed.
pd_form pd_form_new(pd_scope *scope, const pd_form_layout *layout);
void pd_form_fill(const pd_form_layout *layout, const double *entries, const pd_form *form);

// All three, for one tensor of contiguous float64 entries.
polyad_status pd_form_of(pd_scope *scope, const polyad_symmetric *a, pd_form *form);

// The packed matrix A x^(N-2) at one point. `work` holds form->monomials.
void pd_form_matrix(const pd_form *form, const double *x, double *work, double *matrix);

// Zeroed room for this many of the kernels' vectors.
static inline double *pd_scope_lanes(pd_scope *scope, int64_t vectors) {
    return pd_scope_zeros(scope, vectors * PD_FORM_LANES, sizeof(double));
}
