// What the kernel on small matrices takes. It gives each lane of a vector of doubles a matrix of
// its own, and vouches only for the ordinary ones: all judgement on the others is left to its
// caller.
#pragma once

#include "tensor/base/integers.h"
#include "tensor/base/types.h"

enum {
    PD_MATRIX_LANES = 8, // the most that any kernel set has
};

// The operations, with their results in order.
typedef enum {
    PD_SOLVE,           // x; without b, the inverse
    PD_LEAST_SQUARES,   // x, rank; without b, the pseudo-inverse of an a that is not tall
    PD_DETERMINANT,     // it
    PD_LOG_DETERMINANT, // sign, logarithm
    PD_CHOLESKY,        // l
    PD_QR,              // q, r
    PD_SVD,             // u, values, vh, of an a that is not wide
    PD_EIGH,            // values, vectors
} pd_matrix_operation;

enum {
    PD_MATRIX,
    PD_RIGHT_SIDE,
    PD_RESULT, // the first of three
    PD_MATRIX_OPERANDS = PD_RESULT + 3
};

// A vector is a column, and a number is 1 x 1. An operand that is absent has no type.
typedef struct {
    void *data;
    polyad_type type;
    int64_t rows, columns, row, step;
} pd_matrix_operand;

typedef struct {
    pd_matrix_operation operation;
    pd_matrix_operand operand[PD_MATRIX_OPERANDS];
    double cutoff;       // of singular values, over the largest
    bool ignores_scales; // of rows and columns, when it judges the rank
} pd_matrix_problem;

typedef struct {
    int64_t count;                              // from 1 to the lanes
    const int64_t *offsets[PD_MATRIX_OPERANDS]; // of each matrix
    void *work;                                 // on a cache line
    int64_t room;                               // pd_matrix_room of the problem
} pd_matrix_group;

// Gives a bit for each matrix whose results are right.
typedef unsigned pd_matrix_kernel(const pd_matrix_problem *, const pd_matrix_group *);

// The work holds so many arrays, of pd_matrix_room entries for each lane.
enum {
    PD_MATRIX_ARRAYS = 4
};

static inline int64_t pd_matrix_room(const pd_matrix_problem *problem) {
    const pd_matrix_operand *a = &problem->operand[PD_MATRIX];
    int64_t room = 4 * pd_max(a->rows, a->columns);
    for (int i = 0; i < PD_MATRIX_OPERANDS; i++)
        room = pd_max(room, problem->operand[i].rows * problem->operand[i].columns);
    return room;
}

// How far an entry may be from its mirror image's conjugate, relative to the matrix's size. A
// double has room for the rounding of a float32 product, or of an inverse with a condition of 1e10.
static inline double pd_hermitian_tolerance(polyad_type type) {
    return pd_is_single(type) ? 1e-4 : 1e-6;
}

// Rows or columns whose sizes spread wider than this are graded.
#define PD_GRADED_SPREAD 1024.0

// The name of the kernel that lane_matrices.c defines for one set and type.
#define PD_MATRIX_KERNEL(set, type) PD_MATRIX_KERNEL_(set, type)
#define PD_MATRIX_KERNEL_(set, type) pd_matrices_##set##_##type
