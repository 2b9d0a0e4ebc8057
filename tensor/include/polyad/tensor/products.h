// Products of tensors of one type; only einsum mixes types. No output may overlap an input.
//
// Outputs follow dense.h. Costs count multiplications; |x| is the number of entries of x.
#ifndef POLYAD_TENSOR_PRODUCTS_H
#define POLYAD_TENSOR_PRODUCTS_H

#include <polyad/tensor/dense.h>

// The modes of a, then those of b. Cost: |out|.
POLYAD_API polyad_status polyad_outer(const polyad_tensor *a, const polyad_tensor *b,
                                      polyad_tensor *out);

// The Kronecker product of two tensors of one order; b's indices run faster. Cost: |out|.
POLYAD_API polyad_status polyad_kronecker(const polyad_tensor *a, const polyad_tensor *b,
                                          polyad_tensor *out);

// The column-wise Kronecker product of `count` matrices; the last one's rows run fastest. All have
// one number of columns. Cost: |out|, and room for a partial product.
POLYAD_API polyad_status polyad_khatri_rao(int count, const polyad_tensor *matrices,
                                           polyad_tensor *out);

// How a matrix enters a product: as it is, transposed, or transposed and conjugated.
typedef enum {
    POLYAD_PLAIN,
    POLYAD_TRANSPOSED,
    POLYAD_ADJOINT
} polyad_form;

// out[.. j ..] = sum over i of x[.. i ..] U[j, i], where U is the matrix u in the given form. If u
// is a vector the mode drops out, and POLYAD_ADJOINT conjugates it. x is never unfolded, and small
// real products into a caller's output allocate nothing. Cost: |x| times the rows of U.
POLYAD_API polyad_status polyad_mode_product(const polyad_tensor *x, const polyad_tensor *u,
                                             int mode, polyad_form form, polyad_tensor *out);

// The same with factors[i] in modes[i], taken in the order that needs the fewest operations. The
// modes are distinct and count as in x; NULL stands for 0, 1, 2 and so on. It holds two
// intermediate results.
POLYAD_API polyad_status polyad_mode_products(const polyad_tensor *x, int count,
                                              const polyad_tensor *factors, const int *modes,
                                              polyad_form form, polyad_tensor *out);

// out[i, r] = the sum of x[.. i ..] times factors[n][i_n, r] for each other mode n. `factors` has a
// matrix for each mode of x; that of `mode` is not read. Nothing is conjugated. Cost: about |x|
// times the rank, with intermediate results smaller than x.
POLYAD_API polyad_status polyad_mttkrp(const polyad_tensor *x, const polyad_tensor *factors,
                                       int mode, polyad_tensor *out);

// Contraction by index labels, one letter for each mode. A label that the output lacks is summed
// over; one that all three have is a batch; one that repeats in an operand takes its diagonal.
// Cost: the product of the extents of all labels; no operand is copied whole.
POLYAD_API polyad_status polyad_contract(const polyad_tensor *a, const char *a_labels,
                                         const polyad_tensor *b, const char *b_labels,
                                         const char *out_labels, polyad_tensor *out);

// The most that one einsum takes.
enum {
    POLYAD_MAX_OPERANDS = 32
};

// NumPy's einsum, such as "ijk,jr,kr->ir", with implicit outputs and "..." too. An extent of 1
// repeats to match any other under its label, and an output without "..." sums over those modes.
// The result has the least type that holds all operands; those of another are copied.
//
// It contracts two operands at a time. `path` gives their order as NumPy does: count - 1 pairs of
// places in a list from which each pair is removed and to whose end its product is added. NULL
// chooses the order. Cost: that of each pair, whose product is held until it is used.
POLYAD_API polyad_status polyad_einsum(const char *spec, int count, const polyad_tensor *operands,
                                       const int *path, polyad_tensor *out);

// The same along any of NumPy's paths, whose steps take one or more operands. Each step is their
// number and then their places, so [(2,), (0, 1, 2)] is {1, 2, 3, 0, 1, 2}, of length 6. Within a
// step the order is chosen.
POLYAD_API polyad_status polyad_einsum_steps(const char *spec, int count,
                                             const polyad_tensor *operands, int length,
                                             const int *steps, polyad_tensor *out);

// The path that polyad_einsum would choose: the cheapest for up to 8 operands, greedy above. It
// reads only shapes.
POLYAD_API polyad_status polyad_einsum_path(const char *spec, int count,
                                            const polyad_tensor *operands, int *path);

#endif
