// The cumulant of samples whose principal components have been made alike in size.
#pragma once

#include "decomp/symmetric_cp/sample_tensor.h"

enum {
    PD_MOST_WHITENED = 24 // directions
};

// The leading principal axes that hold more than rounding: first the signal's, then any of a floor
// of noise.
typedef struct {
    polyad_tensor axes; // as columns
    double *sizes;      // the standard deviation along each
    int64_t signal, floor;
    bool is_whole; // there are no others
    bool is_flat;  // all beyond the signal's are alike in size, as white noise makes them
} pd_principal_axes;

// Enough for so many terms, or for any number if that is 0. The scope owns the arrays.
polyad_status pd_principal_axes_of(pd_scope *scope, const pd_sample_tensor *tensor, int64_t rank,
                                   pd_principal_axes *principal);

// Whether these unit vectors lie mostly within the signal's axes.
polyad_status pd_signal_holds(const pd_principal_axes *principal, const polyad_tensor *vectors,
                              bool *holds);

// The outputs are z = filters y, and y is about `patterns` z. They are turned to make their
// cumulant most diagonal.
typedef struct {
    polyad_tensor filters, patterns;
    pd_sample_view view; // of z; it points to this struct, which must stay in place
    polyad_symmetric cumulant;
    double diagonal[PD_MOST_WHITENED]; // its entries, which come by falling magnitude
} pd_whitening;

void pd_whitening_free(pd_whitening *w);

// Of `count` axes from `first` on. The scope owns the matrices.
polyad_status pd_whitening_of(pd_scope *scope, const pd_sample_tensor *tensor,
                              const pd_principal_axes *principal, int64_t first, int64_t count,
                              uint64_t seed, pd_whitening *w);
