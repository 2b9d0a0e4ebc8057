// Orthogonal diagonalization of a stack of symmetric tensors: the rotation that maximizes the sum
// of their squared diagonal entries. One tensor gives maximal diagonality, matrices give joint
// diagonalization, and tensors of order 3 give STOTD. Matrices can also be diagonalized by any
// invertible matrix.
//
// A result owns its tensors until its free function, which empties it and also takes an empty one;
// a call that fails leaves it untouched. NaN, infinity or asymmetry gives POLYAD_ERROR_DATA.
#ifndef POLYAD_DECOMP_DIAGONALIZE_H
#define POLYAD_DECOMP_DIAGONALIZE_H

#include <polyad/decomp/iteration.h>

// The engine that diagonalizes.
typedef enum {
    POLYAD_ROUTE_AUTO, // whichever is faster at each stage
    POLYAD_ROUTE_JACOBI,
    POLYAD_ROUTE_QUASI_NEWTON, // real stacks only; checked by Jacobi, which also leaves saddle
                               // points
} polyad_route;

// The residual is the largest angle, in radians, by which a pair still wants to turn. The defaults
// are 1e-7 and 5000 iterations a start. A stack that can be diagonalized exactly is taken down to
// rounding.
typedef struct {
    polyad_route route;
    const double *weights;      // of each tensor's share of the criterion; at least 0
    const polyad_tensor *start; // a rotation to start from; the default is the identity
    int64_t starts;             // those after the first are random, and the best is kept
    uint64_t seed;
    polyad_control control;
    // Any invertible V in V A V', for real symmetric or Hermitian matrices. There is no Jacobi
    // route, the start is any such V (the default is algebraic), and the residual is the largest
    // multiple of one row that another still wants.
    bool non_orthogonal;
    polyad_numbering numbering; // of the rows that notes name
} polyad_diagonalize_options;

// Rows come by falling share of the criterion, each with its largest entry real and positive.
typedef struct {
    int order;
    polyad_tensor rotation;         // R, whose rows diagonalize: R A R', or A x_1 R x_2 R ...
    polyad_tensor diagonals;        // stack x dimension
    double criterion;               // the weighted sum of their squared magnitudes
    double off_diagonal;            // the share of the weighted squared norm that is left off them
    double relative_error;          // of the reconstruction: the square root of that share
    int64_t starts_at_best;         // how many starts reached this criterion
    polyad_convergence convergence; // of the best start
    polyad_notes notes;
    // Of a non-orthogonal fit, whose `rotation` is V, with a row for each direction that the stack
    // spans. Each row's diagonal entries have a weighted mean magnitude of 1, and the rows come by
    // falling norm of their mixing vectors. `criterion` is a loss, `off_diagonal` is the share in
    // V A V', and `relative_error` is that of the reconstruction.
    polyad_tensor mixing; // M with V M = I, so that A is about M diag M'; otherwise empty
    bool is_definite;     // the criterion is Pham's, and not least squares
} polyad_diagonalization;

// For one real packed tensor of order 2 or more, or a stack of them. An iteration costs about one
// polyad_symmetric_transform of the stack, and memory is a few copies of it in double precision.
POLYAD_API polyad_status polyad_diagonalize(const polyad_symmetric *stack,
                                            const polyad_diagonalize_options *options,
                                            polyad_diagonalization *result);

// For a dense stack x dimension x dimension tensor of real symmetric or any complex matrices. An
// iteration costs 2 stack dimension^3.
POLYAD_API polyad_status polyad_joint_diagonalize(const polyad_tensor *matrices,
                                                  const polyad_diagonalize_options *options,
                                                  polyad_diagonalization *result);

// The dense stack that the diagonals alone make.
POLYAD_API polyad_status polyad_diagonalization_reconstruct(const polyad_diagonalization *result,
                                                            polyad_tensor *out);
POLYAD_API void polyad_diagonalization_free(polyad_diagonalization *result);

#endif
