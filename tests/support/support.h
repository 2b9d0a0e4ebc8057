// What the tests share. References are plain loops over these accessors.
#pragma once

#include <polyad/ica.h>

#include <complex.h>
#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#undef I

// Every suite has the same timeout, and frees what its tests kept.
#ifdef EMULATOR
#define TIMEOUT_SECONDS 2400 // floating point is some 60 times slower
#else
#define TIMEOUT_SECONDS 240
#endif
#define SUITE(name) TestSuite(name, .timeout = TIMEOUT_SECONDS, .fini = release_all)

#define OK(call) expect_status(call, POLYAD_OK, "", #call, __FILE__, __LINE__)
#define REFUSED(call, status, words)                                                               \
    expect_status(call, POLYAD_ERROR_##status, words, #call, __FILE__, __LINE__)
#define NEAR(actual, expected, tolerance)                                                          \
    expect_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
// Equal shapes, and entries within a tolerance relative to the largest expected one.
#define SAME(actual, expected, tolerance)                                                          \
    expect_same(actual, expected, tolerance, #actual, __FILE__, __LINE__)
// There is a note of this code, and it holds these words.
#define NOTED(notes, code, words) expect_note(notes, POLYAD_NOTE_##code, words, __FILE__, __LINE__)
#define CHECK(condition) expect_true(condition, #condition, __FILE__, __LINE__)

#define SHAPE(...)                                                                                 \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (int64_t[]) {                       \
        __VA_ARGS__                                                                                \
    }

void expect_true(bool holds, const char *text, const char *file, int line);
void expect_status(polyad_status actual, polyad_status expected, const char *words,
                   const char *text, const char *file, int line);
void expect_note(const polyad_notes *notes, polyad_note_code code, const char *words,
                 const char *file, int line);
void expect_near(double complex actual, double complex expected, double tolerance, const char *text,
                 const char *file, int line);
void expect_same(const polyad_tensor *actual, const polyad_tensor *expected, double tolerance,
                 const char *text, const char *file, int line);

// Zeroed memory, and empty results, that last until the test ends.
void *kept_memory(size_t bytes);
polyad_tensor *empty(void);
polyad_symmetric *empty_symmetric(void);
polyad_ica *empty_model(void);
// A result that the library's function for it frees when the test ends.
#define EMPTY(type) ((type *)kept_result(sizeof(type), release_##type))
#define DECLARE_RELEASE(type)                                                                      \
    static inline void release_##type(void *result) {                                              \
        type##_free(result);                                                                       \
    }

DECLARE_RELEASE(polyad_tensor)
DECLARE_RELEASE(polyad_symmetric)
DECLARE_RELEASE(polyad_ica)
DECLARE_RELEASE(polyad_ica_trust)
DECLARE_RELEASE(polyad_separation_quality)
DECLARE_RELEASE(polyad_diagonalization)
DECLARE_RELEASE(polyad_tensor_train_model)
DECLARE_RELEASE(polyad_tucker_model)
DECLARE_RELEASE(polyad_symmetric_tucker_model)
DECLARE_RELEASE(polyad_cp_model)
DECLARE_RELEASE(polyad_eigenpair_list)
DECLARE_RELEASE(polyad_eigenpair_stack)
DECLARE_RELEASE(polyad_cp_stack)

void *kept_result(size_t bytes, void (*release)(void *));
void release_all(void);

// Repeats a check under each kernel set that this processor runs.
void under_each_kernel_set(void (*check)(void));

// Each test starts from the same seed.
double uniform(void);
double normal(void);
int64_t below(int64_t limit);
void shuffle(int count, int *values);
polyad_type any_type(void);

bool is_complex(polyad_type type);
double tolerance_of(polyad_type type);
double complex imaginary(double part);

double complex get(const polyad_tensor *x, const int64_t *index);
void put(const polyad_tensor *x, const int64_t *index, double complex value);
double complex cell(const polyad_tensor *x, int64_t row, int64_t column);
double at(const polyad_tensor *x, int64_t row, int64_t column);
void set(const polyad_tensor *x, int64_t row, int64_t column, double complex value);
double item(const polyad_tensor *vector, int64_t index);

// Visits all indices of a tensor in row-major order.
bool next_index(int order, const int64_t *extent, int64_t *index);
#define EACH_INDEX(index, x)                                                                       \
    for (int64_t index[POLYAD_MAX_ORDER + 1] = {[POLYAD_MAX_ORDER] = polyad_tensor_size(x)};       \
         (index)[POLYAD_MAX_ORDER]-- > 0; next_index((x)->order, (x)->extent, index))

polyad_tensor *zeros(polyad_type type, int order, const int64_t *extent);
polyad_tensor *gaussian(polyad_type type, int order, const int64_t *extent);
// Gaussian entries under permuted, padded, reversed or, for an input, repeated strides.
polyad_tensor *strided_input(polyad_type type, int order, const int64_t *extent);
polyad_tensor *strided_output(polyad_type type, int order, const int64_t *extent);
// An input of any type, order up to 12 and strides, with up to about this many entries, or none.
polyad_tensor *any_tensor(int lowest_order, double entries);
// Empty, or strided like this in type and shape.
polyad_tensor *any_output(const polyad_tensor *like);
polyad_tensor *unpacked(const polyad_symmetric *a);
polyad_symmetric *pack(const polyad_tensor *x);
double relative_distance(const polyad_tensor *actual, const polyad_tensor *expected);
// Adds Gaussian noise of this share of its norm, and returns x.
polyad_tensor *noisy(polyad_tensor *x, double share);
polyad_tensor *copy_as(polyad_type type, const polyad_tensor *x);

polyad_tensor *product(const polyad_tensor *a, const polyad_tensor *b);
polyad_tensor *adjoint(const polyad_tensor *a);
polyad_tensor *identity(int64_t size);
polyad_tensor *orthonormal(polyad_type type, int64_t rows, int64_t columns);
// Turns a random pair of axes by up to this angle.
polyad_tensor *pair_rotation(int64_t size, double largest_angle);
// The n-mode product by its definition.
polyad_tensor *times_mode(const polyad_tensor *x, const polyad_tensor *u, int mode);
polyad_tensor *symmetric_gaussian(polyad_type type, int order, int64_t dimension);
double norm_of(const polyad_tensor *x);

// How far a matrix is from a scaled permutation: the largest ratio of a row's second entry to its
// first.
double crosstalk(const polyad_tensor *g);

// A path in a folder that is removed after the test; and a shared file, without which it skips.
const char *scratch(const char *name);
const char *write_file(const char *name, const void *data, size_t bytes);
const char *read_file(const char *path);
const char *shared_file(const char *name);
polyad_tensor *load(const char *path);
// The variable X of tensors/claus.mat.
polyad_tensor *amino_acids(void);
// The numbers of a text file, separated by commas or blanks.
polyad_tensor *load_text(const char *path, int64_t rows, int64_t columns);
