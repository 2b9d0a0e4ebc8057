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

// For a tensor that is listed in a table. Zero means the default, as NULL does for all.
typedef struct {
    int64_t dimension;    // by default the least that the table needs
    int64_t most_entries; // refuse a tensor with more distinct ones; by default only memory does
    bool counts_from_one; // indices do, and so do the rows that messages name
    bool adds_repeats;    // rows of indices that name one entry add up
} polyad_listing_options;

// The tensor whose contraction with x in all modes is the homogeneous polynomial
//     p(x) = sum over t of coefficients[t] x[0]^exponents[t, 0] x[1]^exponents[t, 1] ...
// Exponents are whole numbers in a tensor of any type, and equal rows add up. The result has the
// coefficients' type; NULL ones are 1, in float64. A bad row is POLYAD_ERROR_DATA, and is named.
// Cost: sorting the rows, and a pass over `out`.
POLYAD_API polyad_status polyad_symmetric_from_polynomial(const polyad_tensor *exponents,
                                                          const polyad_tensor *coefficients,
                                                          const polyad_listing_options *options,
                                                          polyad_symmetric *out);

// The tensor that has values[t] at the indices in row t, in every order of them, and 0 elsewhere:
// for a hypergraph's edges, its adjacency tensor. Rows that are equal or permuted name one entry,
// and must agree to rounding unless `adds_repeats` is set. Types, errors and cost are as above.
POLYAD_API polyad_status polyad_symmetric_from_indices(const polyad_tensor *indices,
                                                       const polyad_tensor *values,
                                                       const polyad_listing_options *options,
                                                       polyad_symmetric *out);

// alpha a, and alpha a + beta b. Either may be a stack, and one tensor is added to each of a stack.
// `out` may be exactly an input. Cost: a pass over `out`.
POLYAD_API polyad_status polyad_symmetric_scale(polyad_scalar alpha, const polyad_symmetric *a,
                                                polyad_symmetric *out);
POLYAD_API polyad_status polyad_symmetric_add(polyad_scalar alpha, const polyad_symmetric *a,
                                              polyad_scalar beta, const polyad_symmetric *b,
                                              polyad_symmetric *out);

// Contracts `count` modes with one vector, which is not conjugated. All of them leave order 0.
// Cost: about N P(N). A matrix gives a stack, with a tensor for each column. Each then costs about
// 2 P(count) P(N - count) in matrix products, and all together about a's memory again.
POLYAD_API polyad_status polyad_symmetric_contract(const polyad_symmetric *a,
                                                   const polyad_tensor *vectors, int count,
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
