// The tensor type, its views, and moving entries between tensors.
//
// Ownership. A tensor whose `storage` is set owns its memory; every other tensor is a view, valid
// for as long as the memory it points to. Copying the struct of an owner makes no second owner:
// free one of the two.
//
// Outputs. Pass an empty tensor, `polyad_tensor out = {0}`, to receive a new row-major one, or a
// tensor of the right type and shape, with any strides, to have it filled. A call that is refused
// leaves its output untouched.
#ifndef POLYAD_TENSOR_DENSE_H
#define POLYAD_TENSOR_DENSE_H

#include <polyad/tensor/runtime.h>

// The most modes that a tensor has.
enum {
    POLYAD_MAX_ORDER = 16
};

// The type of a tensor's entries: real or complex, in single or double precision.
typedef enum {
    POLYAD_NO_TYPE = 0, // marks an empty tensor
    POLYAD_F32,
    POLYAD_F64,
    POLYAD_C64,  // pairs of float, real part first
    POLYAD_C128, // pairs of double
} polyad_type;

// A dense tensor with `order` modes, or a view of one.
typedef struct {
    void *data; // the entry whose indices are all 0
    polyad_type type;
    int order;
    int64_t extent[POLYAD_MAX_ORDER];
    int64_t stride[POLYAD_MAX_ORDER]; // in entries; may be zero or negative
    bool read_only;                   // refused as an output; views inherit it
    void *storage;                    // what polyad_tensor_free passes to free()
} polyad_tensor;

// A number of any type; {2} is the real number 2. Real tensors refuse an imaginary part.
typedef struct {
    double re, im;
} polyad_scalar;

// Bytes in one entry, and NumPy's name for the type. 0 and "no type" for anything else.
POLYAD_API size_t polyad_type_size(polyad_type type);
POLYAD_API const char *polyad_type_name(polyad_type type);

// A new row-major tensor of zeros. The system clears a large one as it is first touched.
POLYAD_API polyad_status polyad_tensor_new(polyad_type type, int order, const int64_t *extent,
                                           polyad_tensor *out);

// Releases an owner's memory, and empties any tensor. Views and empty tensors are safe to pass.
POLYAD_API void polyad_tensor_free(polyad_tensor *x);

// The number of entries.
POLYAD_API int64_t polyad_tensor_size(const polyad_tensor *x);

// Views of the caller's memory; NULL strides mean row-major. Wrapping cannot fail: the call that
// receives a malformed view reports it.
POLYAD_API polyad_tensor polyad_tensor_view(polyad_type type, void *data, int order,
                                            const int64_t *extent, const int64_t *stride);

// The same for memory that may not be written.
POLYAD_API polyad_tensor polyad_tensor_const_view(polyad_type type, const void *data, int order,
                                                  const int64_t *extent, const int64_t *stride);

// The same two for a row-major matrix.
POLYAD_API polyad_tensor polyad_matrix_view(polyad_type type, void *data, int64_t rows,
                                            int64_t columns);
POLYAD_API polyad_tensor polyad_matrix_const_view(polyad_type type, const void *data, int64_t rows,
                                                  int64_t columns);

// One entry, by an index for each mode. Each call checks its arguments, so a long loop is faster
// on `data` and the strides.
POLYAD_API polyad_status polyad_get(const polyad_tensor *x, const int64_t *index,
                                    polyad_scalar *value);
POLYAD_API polyad_status polyad_set(polyad_tensor *x, const int64_t *index, polyad_scalar value);

// Views of a tensor, in constant time. `view` is overwritten; it may be `x` itself, which then
// keeps what it owns.

// The `count` indices start, start + step, ... of one mode. The step may be negative.
POLYAD_API polyad_status polyad_slice(const polyad_tensor *x, int mode, int64_t start,
                                      int64_t count, int64_t step, polyad_tensor *view);

// One index of a mode, which drops out.
POLYAD_API polyad_status polyad_select(const polyad_tensor *x, int mode, int64_t index,
                                       polyad_tensor *view);

// Mode n of the view is mode modes[n] of x. polyad_copy makes it contiguous.
POLYAD_API polyad_status polyad_permute(const polyad_tensor *x, const int *modes,
                                        polyad_tensor *view);

// The same entries, in row-major order, under another shape; one extent may be -1 for "the rest".
// Refused if x's strides allow no such view: copy it first.
POLYAD_API polyad_status polyad_reshape(const polyad_tensor *x, int order, const int64_t *extent,
                                        polyad_tensor *view);

// The entries whose indices in two modes are equal. The later of the two modes drops out.
POLYAD_API polyad_status polyad_diagonal(const polyad_tensor *x, int mode, int other_mode,
                                         polyad_tensor *view);

// x repeated to fill a shape, by NumPy's rule: the last modes line up, and x repeats along those
// that it lacks or in which its extent is 1. The view is read-only.
POLYAD_API polyad_status polyad_broadcast(const polyad_tensor *x, int order, const int64_t *extent,
                                          polyad_tensor *view);

// The parts of the entries, of the real type of x's precision. A real x has read-only zeros for its
// imaginary parts.
POLYAD_API polyad_status polyad_real_part(const polyad_tensor *x, polyad_tensor *view);
POLYAD_API polyad_status polyad_imaginary_part(const polyad_tensor *x, polyad_tensor *view);

// Copies x into a tensor of the same type. One pass, with no temporary.
POLYAD_API polyad_status polyad_copy(const polyad_tensor *x, polyad_tensor *out);

// Copies x into a tensor of the given type. Complex to real is refused. One pass, with no
// temporary.
POLYAD_API polyad_status polyad_convert(const polyad_tensor *x, polyad_type type,
                                        polyad_tensor *out);

// `count` tensors of one type, one after another: along a mode, in which alone their extents may
// differ, or along a new one, which is mode `mode` of the stack. Each is one copy.
POLYAD_API polyad_status polyad_concatenate(int count, const polyad_tensor *parts, int mode,
                                            polyad_tensor *out);
POLYAD_API polyad_status polyad_stack(int count, const polyad_tensor *parts, int mode,
                                      polyad_tensor *out);

// The matrix with ones on its diagonal and zeros elsewhere.
POLYAD_API polyad_status polyad_identity(polyad_type type, int64_t rows, int64_t columns,
                                         polyad_tensor *out);

// The vector whose entry i is start + i step, computed in double precision.
POLYAD_API polyad_status polyad_range(polyad_type type, polyad_scalar start, polyad_scalar step,
                                      int64_t count, polyad_tensor *out);

// These fill a tensor that exists. Random entries depend only on the seed and their place in
// row-major order. Uniform parts lie in [0, 1); normal entries have mean 0 and E|x|^2 = 1.
POLYAD_API polyad_status polyad_fill(polyad_scalar value, polyad_tensor *out);
POLYAD_API polyad_status polyad_random_uniform(uint64_t seed, polyad_tensor *out);
POLYAD_API polyad_status polyad_random_normal(uint64_t seed, polyad_tensor *out);

// How an unfolding orders its columns, and its rows if they stand for several modes.
typedef enum {
    POLYAD_ROW_MAJOR,   // the last mode runs fastest, as in NumPy and TensorLy
    POLYAD_KOLDA_BADER, // the first mode runs fastest, as in MATLAB
    POLYAD_CYCLIC,      // De Lathauwer's: row-major, starting after the last listed mode
} polyad_unfolding;

// The matrix whose rows stand for the listed modes and whose columns for the others; and back, to a
// tensor of the given shape. Each is one copy.
POLYAD_API polyad_status polyad_unfold(const polyad_tensor *x, int count, const int *modes,
                                       polyad_unfolding ordering, polyad_tensor *out);
POLYAD_API polyad_status polyad_fold(const polyad_tensor *matrix, int count, const int *modes,
                                     polyad_unfolding ordering, int order, const int64_t *extent,
                                     polyad_tensor *out);

#endif
