// The inner loops: one table for each instruction set and element type.
// Strides and offsets count entries. Kernels check nothing and allocate nothing.
#pragma once

#include "tensor/base/types.h"
#include "tensor/kernels/forms.h"
#include "tensor/kernels/matrices.h"

enum {
    PD_MAX_TILE_ROWS = 8,
    PD_TILE_VECTORS = 3,
    PD_MAX_LANES = 16,
    PD_SEARCHED_OUTPUTS = 2048,
    PD_MAX_STREAMED_ROWS = 128,
    PD_LINES_PER_STEP = 2,
    PD_MAX_TILE_COLUMNS = PD_TILE_VECTORS * PD_MAX_LANES,
};

// The operands of every loop: c is computed from a and b.
enum {
    PD_A,
    PD_B,
    PD_C,
    PD_OPERANDS
};

// c[i][j] (+)= sum over k < depth of a[i][k] b[k][j], held in registers. j is contiguous.
typedef struct {
    int64_t depth;
    const void *a;
    int64_t a_row, a_step;
    const void *b;
    int64_t b_step;
    void *c;
    const int64_t *c_rows; // the offset of each row
    bool accumulate, conjugate_a, conjugate_b;
    const void *prefetch;  // memory to fetch meanwhile: a line for each k and vector of b
    int64_t prefetch_step; // in bytes
} pd_tile;

// The width of the next tile. Four vectors run faster as two and two than as three and one.
static inline int64_t pd_tile_width(int64_t remaining, int64_t lanes) {
    if (remaining <= PD_TILE_VECTORS * lanes)
        return remaining;
    return (remaining <= (PD_TILE_VECTORS + 1) * lanes ? 2 : PD_TILE_VECTORS) * lanes;
}

// Lanes of a vector that lie side by side in memory, from `offset` on.
typedef struct {
    int64_t offset;
    int16_t first, count;
    bool ends_vector;
} pd_piece;

// Packed columns of b that share a tile, in rows of whole vectors, and where they lie in c.
typedef struct {
    int64_t first, width, vectors;
    char *packed;
    const pd_piece *pieces, *pieces_end;
} pd_panel;

// The tiles of a few contiguous rows of a with each panel, from its row `first_row` on. The tile's
// b, steps and prefetch are not read.
typedef struct {
    pd_tile tile;
    const pd_panel *panels, *panels_end;
    int64_t first_row;
    int64_t c_ahead; // each tile fetches the entries of c that lie so far past its own
    // Each tile takes its share of these lines, and fetches PD_LINES_PER_STEP for each k.
    const void *const *lines, *const *lines_end;
    int64_t share;
} pd_tile_band;

// `rows` rows of `count` entries in each operand.
typedef struct {
    int64_t rows, count;
    const void *a, *b;
    void *c;
    int64_t row[PD_OPERANDS], step[PD_OPERANDS];
    pd_scalar alpha, beta;
    bool conjugate_b;
    bool is_far; // past the second-level cache, so that a sum of squares should fetch ahead
} pd_strip;

// A matrix scattered in memory: entry (i, j) is at data + row_offset[i] + column_offset[j].
typedef struct {
    void *data;
    int64_t rows, columns;
    const int64_t *row_offset, *column_offset;
    const int64_t *row_place; // the row of a gathered copy that each goes to, or NULL for its own
} pd_scattered;

typedef enum {
    PD_FROM_F32, // c = a, of the named type
    PD_FROM_F64,
    PD_FROM_C64,
    PD_FROM_C128,
    PD_CONJUGATE,    // c = conj(a)
    PD_KNOWN,        // c = a, or 0 for NaN
    PD_IS_KNOWN,     // c = 1, or 0 for NaN
    PD_SCALE,        // c = alpha a
    PD_ABSOLUTE,     // c = |a|, for real types
    PD_MODULUS,      // the same for a complex a of that precision
    PD_COMBINE,      // c = alpha a + beta b
    PD_MULTIPLY,     // c = a b
    PD_MULTIPLY_ADD, // c += a b
    PD_ADD,          // c = a + b
    PD_SUBTRACT,     // c = a - b
    PD_DIVIDE,       // c = a / b
    PD_ELEMENTWISE_COUNT,
} pd_elementwise;

typedef struct {
    double relative, absolute;
    bool nans_match;
} pd_closeness;

// Each output has `count` candidates, whose places rise from `first_place`.
typedef struct {
    bool greatest;
    int64_t outputs, count;
    const void *a;
    int64_t output_step, step;
    int64_t first_place, place_step;
    void *values;    // the best so far: contiguous, and padded to PD_MAX_LANES
    int64_t *places; // theirs, or NULL
} pd_search;

// The rows x[i] and y[i], for i below `count`, of a row-major matrix.
typedef struct {
    double *data;
    int64_t width;
    int64_t count;
    const int64_t *x, *y;
} pd_row_pairs;

// Running statistics of each column of a block.
typedef struct {
    double *sum, *lowest, *highest;
    double *single_error; // the largest change on rounding to float32
} pd_column_totals;

// A contrast G, whose derivative is the score g.
typedef enum {
    PD_LOG_COSH,      // g = tanh y
    PD_GAUSSIAN_BELL, // G = -exp(-y^2 / 2)
    PD_CUBE,          // g = y^3
    PD_SPLINE,        // G = -log p, for each column's own density p
} pd_score;

// The sums of G(y), g'(y), y^2 and y^4.
enum {
    PD_CONTRAST,
    PD_SLOPE,
    PD_SECOND,
    PD_FOURTH,
    PD_SCORE_SUMS,
    PD_SQUARED_SCORE = PD_FOURTH // in its place, for a spline
};

// A spline density's logarithm is a cubic on each interval of u = asinh(gain y). Beyond
// the range it falls as -|u|.
#define PD_WARP_GAIN 1.5
#define PD_WARP_RANGE 5.0
#define PD_INTERVALS_PER_UNIT (PD_SPLINE_INTERVALS / (2 * PD_WARP_RANGE))
enum {
    PD_SPLINE_INTERVALS = 16,
    PD_BINS_PER_INTERVAL = 32,
    PD_SPLINE_BINS = PD_SPLINE_INTERVALS * PD_BINS_PER_INTERVAL,
    // The rows of a table of splines: one for each interval and each power of the place within it,
    // from 0 to 1.
    PD_SPLINE_ROWS = 4 * PD_SPLINE_INTERVALS
};

// A block of at most 1000 rows. All three arrays have one stride, of whole vectors.
typedef struct {
    int64_t rows, columns, stride;
    const void *samples;
    void *scores;
    double *sums; // PD_SCORE_SUMS rows, which are added to
    // For PD_SPLINE; the rows are the columns rounded up to PD_MAX_LANES long.
    const double *splines;
    void *slopes; // gets g'(y), unless it is NULL
} pd_scoring;

typedef struct {
    int64_t lanes; // entries in a vector
    int64_t tile_rows;

    void (*tile)(const pd_tile *, int64_t rows, int64_t columns);
    void (*band)(pd_tile_band *, int64_t rows);
    void (*elementwise[PD_ELEMENTWISE_COUNT])(const pd_strip *);
    // Add the products a b to the contiguous, double-precision sums in c.
    void (*sum_along_rows)(const pd_strip *);  // one sum for each row
    void (*sum_across_rows)(const pd_strip *); // one sum for each column
    // Update the best entries: one output after another, or up to PD_SEARCHED_OUTPUTS abreast. The
    // latter keeps the earlier of equal entries, whatever its place.
    void (*extremes_along)(const pd_search *);
    void (*extremes_across)(const pd_search *);
    // Whether each entry of a is close to that of b.
    bool (*are_close)(const pd_strip *, const pd_closeness *);
    // c[j] = alpha + (first + j) beta, for one row of fewer than 2^31 entries.
    void (*ramp)(const pd_strip *, int64_t first);
    void (*gather)(const pd_scattered *from, void *to, int64_t to_row);
    void (*scatter)(const void *from, int64_t from_row, const pd_scattered *to);
    // to[i] = from[positions[i]]
    void (*pick)(const void *from, const int64_t *positions, int64_t count, void *to);
    // Copies a scattered matrix to contiguous rows at the offsets `to_rows`, past the caches, and
    // starts fetching the same offsets from `next`. The entries must be aligned to their size.
    void (*stream_tile)(const pd_scattered *from, const void *next, void *to,
                        const int64_t *to_rows);

    // out += A v, for a packed symmetric matrix A. All are contiguous. With `skips_first` the
    // terms of v[0] are left out, which for an infinite entry is not the same as a v[0] of 0.
    void (*symmetric_times_vector)(int64_t dimension, const void *a, const void *v,
                                   bool skips_first, void *out);

    // float64 and complex128 only.
    pd_matrix_kernel *matrices;

    // Real types only.

    // Adds a - b to the sums, and gives the sum of (unit (a - b))^2.
    double (*add_differences)(const void *a, const void *b, int64_t count, double unit,
                              double *sums);
    // c[i][j] = a[i][j] b[i]. May read up to a vector past the end of each row of a.
    void (*scale_rows)(const pd_strip *);
    // c = (a - centre) scale in float32, for contiguous rows.
    void (*standardize_to_single)(const pd_strip *, const double *centre, const double *scale);
    void (*score)(pd_score, const pd_scoring *);
    // Adds each column of the samples to its PD_SPLINE_BINS counts of u.
    void (*count_warped)(const pd_scoring *, double *counts);

    // float64 only. Rows are padded to whole vectors.
    void (*add_totals)(const double *block, int64_t rows, int64_t row, const pd_column_totals *);
    void (*standardize)(double *block, int64_t rows, int64_t row, const double *centre,
                        const double *scale);
    // (x, y) <- (cosine x + sine y, cosine y - sine x)
    void (*rotate)(const pd_row_pairs *, double cosine, double sine);
    // Sums over k of d d, d e and e e, with d = pp - qq and e = 2 pq.
    void (*pair_sums)(int64_t count, const double *pp, const double *pq, const double *qq,
                      double sums[3]);
    void (*screen)(const pd_screening *);
    void (*climb)(const pd_form *, const pd_climb *);
    void (*correct)(const pd_form *, const pd_correction *);
} pd_kernels;

const pd_kernels *pd_kernels_for(polyad_type type);

// The name of the table that table.c defines for one set and type.
#define PD_KERNEL_TABLE(set, type) PD_KERNEL_TABLE_(set, type)
#define PD_KERNEL_TABLE_(set, type) pd_kernels_##set##_##type
