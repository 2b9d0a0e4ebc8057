// A symmetric CP problem: the tensor, of norm about 1, with what its HOEVD and flattening say.
#pragma once

#include "decomp/cp/search.h"
#include "decomp/symmetric_cp/core.h"
#include "decomp/symmetric_cp/flattening.h"
#include "decomp/symmetric_cp/koszul.h"

#include <polyad/decomp/cp.h>

typedef struct pd_symmetric_problem {
    pd_scope *scope; // owns all arrays, those of the fits too
    const polyad_symmetric_cp_options *options;
    pd_monitor monitor;
    bool reveals; // a chosen rank is checked for hidden terms
    double ridge; // of the fits from now on
    pd_budget budget;
    double rounding; // singular values up to this are 0
    double exact;    // an error up to this is 0

    pd_core core;   // without the directions that hold only rounding; all fits are of this
    double outside; // the norm of those
    polyad_tensor directions; // the core's singular vectors, in its own coordinates
    const double *strengths;  // and values
    pd_flattening flattening; // of the core, once it is needed
    pd_koszul_rank koszul;    // likewise, where there is one
    uint64_t searches;        // so far; each has a seed of its own

    struct pd_symmetric_problem *balanced; // the core in another basis, once it is needed
    polyad_tensor from_balanced;           // takes vectors from there to the core
    bool is_balanced;                      // this is such a problem
} pd_symmetric_problem;

// Completes a problem whose first three fields are set. `epsilon` is that of the caller's type.
polyad_status pd_symmetric_problem_start(pd_symmetric_problem *problem, const polyad_symmetric *a,
                                         double epsilon);

// Makes sure of so many values of the flattening; 0 asks for all above rounding.
polyad_status pd_need_flattening(pd_symmetric_problem *problem, int64_t wanted);

// No exact fit has a lower rank. The flattening must be known.
polyad_status pd_least_exact_rank(pd_symmetric_problem *problem, int64_t *rank);

// Whether factoring all of it would take longer than the fits.
bool pd_flattening_is_large(const pd_symmetric_problem *problem);

// The core within its leading directions.
polyad_status pd_compress_core(pd_scope *scope, const pd_symmetric_problem *problem,
                               int64_t dimension, pd_core *smaller);

// The highest rank at which there are fewer parameters than entries. Above it any tensor fits.
int64_t pd_highest_identifiable_rank(const pd_core *core);
