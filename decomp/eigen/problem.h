// The equation A x^(N-1) = value x^[power], in the form in which it is solved.
#pragma once

#include "decomp/eigen/span.h"
#include "decomp/solvers/rounds.h"
#include "tensor/symmetric/form.h"

#include <polyad/decomp/eigenpairs.h>

// The core of the tensor is `scale` times the form plus `shift` times the identity, the tensor of
// which every vector is an eigenvector. So the form has the core's eigenvectors.
typedef struct {
    int power; // 1, or N - 1 for H-eigenpairs
    pd_span span;
    double shift, scale; // a scale of 0 leaves no form
    pd_form form;        // of norm 1
    double noise;        // the rounding error in its A x^(N-1)
} pd_eigenproblem;

// For a float64 tensor of norm 1 or 0 and order 3 or more, whose entries it overwrites.
polyad_status pd_eigenproblem_of(pd_scope *scope, const polyad_symmetric *a, bool is_entrywise,
                                 double rounding, pd_eigenproblem *problem);

// A bound on the second derivative of the equation, by x and the value, at a unit x.
static inline double pd_lipschitz_bound(const pd_eigenproblem *problem, double magnitude) {
    const int degree = problem->form.order - 1;
    const int power = problem->power;
    return degree * (degree - 1) + power * (power - 1) * magnitude + 2 * power;
}

typedef struct {
    double *vector;
    double value, residual;
    bool rises, falls, is_flat; // to second order, in some direction
    bool is_proven;             // to be simple, and to differ from all others that are proven
    int64_t hits;
} pd_eigenpair;

typedef enum {
    PD_COMPLETE,
    PD_NOT_ISOLATED,
    PD_TOO_MANY,
    PD_UNPROVEN, // some paths did not end at a simple root of their own
} pd_completeness;

typedef struct {
    int64_t count;
    pd_eigenpair *pairs;
    pd_completeness completeness;
    double classes;
    int64_t unproven;
} pd_found_pairs;

// Room for `count` pairs with zero vectors. Check the scope.
pd_eigenpair *pd_eigenpairs_new(pd_scope *scope, int64_t count, int64_t dimension);

// The pairs of a matrix, by falling value.
polyad_status pd_matrix_eigenpairs(pd_scope *scope, const polyad_symmetric *a, double rounding,
                                   pd_found_pairs *found);

// The distinct pairs of a problem's form, by falling value.
polyad_status pd_search_eigenpairs(pd_scope *scope, const pd_eigenproblem *problem, int64_t starts,
                                   uint64_t seed, pd_monitor *monitor, pd_found_pairs *found);

// The checks and defaults of the options, for eigenpairs and for the best rank-1 approximation.
polyad_status pd_eigen_monitor(const polyad_eigenpairs_options *options, pd_monitor *monitor);
polyad_status pd_rank_one_monitor(const polyad_eigenpairs_options *options, pd_monitor *monitor);

// A list's two plain arrays, which its free function releases even if this fails.
polyad_status pd_eigenpair_labels_new(int64_t count, polyad_eigenpair_kind **kinds, int64_t **hits);
