// Orthogonal diagonalization of a stack of symmetric matrices.
#ifndef POLYAD_DECOMP_DIAGONALIZE_H
#define POLYAD_DECOMP_DIAGONALIZE_H

#include <polyad/decomp/iteration.h>

typedef enum {
    POLYAD_ROUTE_AUTO, // whichever is faster at this size
    POLYAD_ROUTE_JACOBI,
    POLYAD_ROUTE_QUASI_NEWTON, // finished by Jacobi sweeps, which also leave saddle points
} polyad_route;

// The residual is the largest angle, in radians, by which a pair still wants to turn; the default
// tolerance is 1e-7. A stack that can be diagonalized exactly is taken down to rounding.
typedef struct {
    polyad_route route;
    polyad_control control;
} polyad_diagonalize_options;

// Rows come by falling sum of squared diagonal entries, each with its largest entry positive.
typedef struct {
    polyad_tensor rotation;  // R, whose rows diagonalize: R A R'
    polyad_tensor diagonals; // stack x dimension
    double criterion;        // the sum of their squares
    double off_diagonal;     // the share of the stack's squared norm that is left off the diagonals
    polyad_convergence convergence;
} polyad_diagonalization;

// Maximizes the criterion over orthogonal R. An iteration takes 2 stack dimension^3 operations.
POLYAD_API polyad_status polyad_diagonalize(const polyad_symmetric *stack,
                                            const polyad_diagonalize_options *options,
                                            polyad_diagonalization *result);

// The same for a dense stack x dimension x dimension tensor.
POLYAD_API polyad_status polyad_joint_diagonalize(const polyad_tensor *matrices,
                                                  const polyad_diagonalize_options *options,
                                                  polyad_diagonalization *result);

POLYAD_API void polyad_diagonalization_free(polyad_diagonalization *result);

#endif
