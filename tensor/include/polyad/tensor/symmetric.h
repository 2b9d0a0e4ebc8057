// Supersymmetric tensors, stored as their distinct entries.
//
// Below, J is the dimension, N the order, and P(N) the number of distinct entries. Only the
// functions that say so take a stack.
#ifndef POLYAD_TENSOR_SYMMETRIC_H
#define POLYAD_TENSOR_SYMMETRIC_H

#include <polyad/tensor/dense.h>

// `entries` is a vector of the entries with i1 <= i2 <= ... in lexicographic order: 00, 01, 02,
// 11, 12, 22. For a stack of tensors it is a matrix with one such row for each. Ownership and
// outputs work as for polyad_tensor: an output is empty, or has the right order and dimension.
typedef struct {
    int order;
    int64_t dimension;
    polyad_tensor entries;
} polyad_symmetric;

// The number of distinct entries, C(dimension + order - 1, order), or -1 if that is out of range.
POLYAD_API int64_t polyad_symmetric_size(int order, int64_t dimension);

// Releases the entries if they are owned, and empties the tensor.
POLYAD_API void polyad_symmetric_free(polyad_symmetric *a);

// Packs a dense tensor with equal extents. Asymmetry beyond rounding is refused with its size. That
// is POLYAD_ERROR_DATA. Cost: a pass over x.
POLYAD_API polyad_status polyad_symmetric_pack(const polyad_tensor *x, polyad_symmetric *out);

// The same for a stack, whose first mode counts the tensors.
POLYAD_API polyad_status polyad_symmetric_pack_stack(const polyad_tensor *x, polyad_symmetric *out);

// Packs the average of x over all permutations of its modes. Cost: a pass over x.
POLYAD_API polyad_status polyad_symmetrize(const polyad_tensor *x, polyad_symmetric *out);

// The same for each tensor of a stack, whose first mode counts them.
POLYAD_API polyad_status polyad_symmetrize_stack(const polyad_tensor *x, polyad_symmetric *out);

// The dense tensor, or stack of them. Cost: a pass over `out`.
POLYAD_API polyad_status polyad_symmetric_unpack(const polyad_symmetric *a, polyad_tensor *out);

// Where the entry with these indices, in any order, lies in `entries`; and that entry. Cost: about
// N^2.
POLYAD_API polyad_status polyad_symmetric_position(const polyad_symmetric *a, const int64_t *index,
                                                   int64_t *position);
POLYAD_API polyad_status polyad_symmetric_get(const polyad_symmetric *a, const int64_t *index,
                                              polyad_scalar *value);

// The scalar product and the Frobenius norm of the full tensors. Cost: P(N).
POLYAD_API polyad_status polyad_symmetric_dot(const polyad_symmetric *a, const polyad_symmetric *b,
                                              polyad_scalar *value);
POLYAD_API polyad_status polyad_symmetric_norm(const polyad_symmetric *a, double *norm);

// The sum over r of weights[r] times the outer power of column r of `vectors`. NULL weights are 1.
// For R columns of J entries the cost is about N P(N) R.
POLYAD_API polyad_status polyad_symmetric_from_powers(const polyad_tensor *weights,
                                                      const polyad_tensor *vectors, int order,
                                                      polyad_symmetric *out);

// Contracts `count` modes with one vector, which is not conjugated. All of them leave order 0.
// Cost: about N P(N).
POLYAD_API polyad_status polyad_symmetric_contract(const polyad_symmetric *a,
                                                   const polyad_tensor *vector, int count,
                                                   polyad_symmetric *out);

// The squarest flattening: rows for the distinct sets of ceil(order / 2) indices and columns for
// the rest, each scaled by the square root of how often it occurs. It has the singular values of
// the full flattening. Cost: a pass over `out`.
POLYAD_API polyad_status polyad_symmetric_flatten(const polyad_symmetric *a, polyad_tensor *out);

// The stack of a's distinct slices of the given order, each scaled by the square root of how often
// it occurs, so that sums of squares over the stack equal those over all slices. Cost: a pass over
// `out`.
POLYAD_API polyad_status polyad_symmetric_slices(const polyad_symmetric *a, int order,
                                                 polyad_symmetric *out);

// a x_1 U x_2 U ... for a matrix U with `dimension` columns; a may be a stack.
// At order 4 this takes 1.25 dimension^5 operations, against 8 dimension^5 for a dense tensor.
POLYAD_API polyad_status polyad_symmetric_transform(const polyad_symmetric *a,
                                                    const polyad_tensor *u, polyad_symmetric *out);

#endif
