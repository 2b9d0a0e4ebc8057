// Chooses how a product runs.
#include "tensor/engine/product.h"

#include "tensor/engine/map.h"

enum {
    LONG_RUN = 256,    // entries, past which a longer run gains nothing
    LITTLE_REUSE = 48, // packing an operand used this few times does not pay
    TINY_PRODUCT = 32, // multiplications that take less time than calling a kernel
};

typedef struct {
    double rows, columns, depth, batch;
} product_sizes;

static product_sizes sizes_of(const pd_product *product) {
    const pd_nest *group = product->group;
    return (product_sizes){.rows = (double)pd_nest_size(&group[PD_ROWS]),
                           .columns = (double)pd_nest_size(&group[PD_COLUMNS]),
                           .depth = (double)pd_nest_size(&group[PD_DEPTH]),
                           .batch = (double)pd_nest_size(&group[PD_BATCH])};
}

// Exchanges a and b, and with them rows and columns.
static void transpose(pd_product *product) {
    pd_nest *rows = &product->group[PD_ROWS];
    pd_nest *columns = &product->group[PD_COLUMNS];
    const int row_count = rows->count;
    for (int i = 0; i < row_count || i < columns->count; i++) {
        const pd_loop row = pd_nest_loop(rows, i);
        rows->loop[i] = pd_nest_loop(columns, i);
        columns->loop[i] = row;
    }
    rows->count = columns->count;
    columns->count = row_count;
    for (int group = 0; group < PD_GROUPS; group++) {
        for (int i = 0; i < product->group[group].count; i++) {
            int64_t *stride = product->group[group].loop[i].stride;
            const int64_t a_stride = stride[PD_A];
            stride[PD_A] = stride[PD_B];
            stride[PD_B] = a_stride;
        }
    }
    const void *a = product->a;
    const bool conjugate_a = product->conjugate_a;
    product->a = product->b;
    product->b = a;
    product->conjugate_a = product->conjugate_b;
    product->conjugate_b = conjugate_a;
    product->triangle = -product->triangle;
}

static void map_outputs(const pd_product *product, const pd_map *map, bool reads_operands) {
    pd_nest outputs;
    outputs.count = 0;
    pd_nest_append(&outputs, &product->group[PD_COLUMNS], 0);
    pd_nest_append(&outputs, &product->group[PD_ROWS], 0);
    pd_nest_append(&outputs, &product->group[PD_BATCH], 0);
    for (int i = 0; i < outputs.count && !reads_operands; i++)
        outputs.loop[i].stride[PD_A] = outputs.loop[i].stride[PD_B] = 0;
    pd_map_run(map, &outputs);
}

static bool is_contiguous(const pd_nest *nest, int operand) {
    return nest->count > 0 && nest->loop[0].stride[operand] == 1;
}

// Cycles for each entry of c if vectors run along `wide`, the loops of the operand `source`.
static double cost_along(const pd_product *product, const pd_nest *wide, int source, double reuse,
                         double depth) {
    const int64_t lanes = pd_kernels_for(product->type)->lanes;
    const int64_t width = pd_nest_size(wide);
    const double vectors = (double)pd_divide_up(width, lanes) / (double)width;
    const double multiplying = depth * vectors * (double)pd_parts(product->type) / 2;
    const double packing = is_contiguous(wide, source) ? 0 : depth / reuse / 4;
    return multiplying + packing + (is_contiguous(wide, PD_C) ? 0 : 2);
}

// Puts the operand's fastest loop next to the innermost, so that a block uses whole cache lines.
static void keep_lines_together(pd_nest *nest, int operand) {
    const int fastest = pd_nest_fastest(nest, operand, 0);
    if (fastest > 1 && pd_abs(nest->loop[fastest].stride[operand]) == 1)
        pd_nest_move(nest, fastest, 1);
}

static double filled_share(int64_t width, int64_t lanes) {
    return (double)width / (double)pd_round_up(width, lanes);
}

// In place, tiles stop at the end of each run of columns. Packing joins the runs.
// The bounds are where the two routes take equal time on random contractions.
static bool has_short_runs(const pd_product *product, product_sizes size, bool b_is_cached) {
    const int64_t lanes = pd_kernels_for(product->type)->lanes;
    const int64_t run = product->group[PD_COLUMNS].loop[0].extent;
    const double real_rows = size.rows * (double)pd_parts(product->type);
    if ((double)run == size.columns)
        return false;
    const double filled = filled_share(run, lanes) / filled_share((int64_t)size.columns, lanes);
    if (2 * run < lanes || (filled < 0.6 && real_rows > 4))
        return true;
    const bool are_scattered = !b_is_cached && product->group[PD_DEPTH].loop[0].stride[PD_B] != run;
    if (are_scattered && run < 8 * lanes && real_rows > 8)
        return true;
    return real_rows > 16 &&
           (filled < 0.88 || (run * pd_bytes(product->type) <= 256 && real_rows > 64));
}

static bool runs_in_place(const pd_product *product, product_sizes size) {
    const pd_nest *columns = &product->group[PD_COLUMNS];
    // An output that is small beside the operands may go through a dense copy.
    const bool can_copy_c =
        size.depth >= 8 * size.rows &&
        size.rows * size.columns * size.batch <= PD_CACHED_BYTES / 4.0 &&
        size.columns * size.depth * (double)pd_bytes(product->type) > PD_CACHED_BYTES;
    if (!is_contiguous(columns, PD_C) && !can_copy_c)
        return false;
    const double bytes = size.depth * (double)pd_bytes(product->type);
    const bool a_is_cached = size.rows * bytes <= PD_CACHED_BYTES;
    const bool b_is_cached = size.columns * bytes <= PD_CACHED_BYTES;
    const pd_loop row = pd_nest_loop(&product->group[PD_ROWS], 0);
    const pd_loop step = pd_nest_loop(&product->group[PD_DEPTH], 0);
    const bool long_loops = ((double)row.extent >= size.rows || row.extent >= 6) &&
                            ((double)step.extent >= size.depth || step.extent >= 12);
    // Only the innermost loops share a tile's operands in place.
    const bool has_many_loops = (size.rows > LONG_RUN && size.columns > LITTLE_REUSE &&
                                 (row.extent < 24 || columns->count > 1)) ||
                                (!b_is_cached && size.rows > 24 && step.extent < 64 &&
                                 size.depth > 4 * (double)step.extent);
    if (!long_loops || has_many_loops || has_short_runs(product, size, b_is_cached))
        return false;
    const bool a_streams = step.stride[PD_A] == 1 || row.stride[PD_A] == 1;
    if (b_is_cached &&
        (a_is_cached || (a_streams && (size.columns <= LITTLE_REUSE || step.stride[PD_A] == 1))))
        return true;
    return is_contiguous(columns, PD_B) && (a_is_cached || a_streams) && size.rows <= LITTLE_REUSE;
}

// Past c's first run, the columns follow b.
static void follow_b(pd_nest *columns) {
    int64_t run = columns->loop[0].extent;
    for (int i = 1; i < columns->count; i++) {
        const int fastest = pd_nest_fastest(columns, PD_B, i);
        if (columns->loop[i].stride[PD_C] == run && run < LONG_RUN)
            run *= columns->loop[i].extent;
        else if (fastest > i)
            pd_nest_move(columns, fastest, i);
    }
}

// Each group follows the larger of its operands, but the depth follows a unless that is small:
// packing can reorder b.
static void order_for_packing(pd_product *product, product_sizes size) {
    pd_nest *columns = &product->group[PD_COLUMNS];
    pd_nest *depth = &product->group[PD_DEPTH];
    if (size.columns > 4 * size.depth)
        pd_nest_simplify(&product->group[PD_ROWS], PD_C);
    if (size.rows < 4 * size.depth)
        follow_b(columns);
    else if (size.rows > LONG_RUN && size.rows > 16 * size.depth)
        pd_nest_simplify(columns, PD_C);
    const int fastest = pd_nest_fastest(depth, PD_A, 0);
    if (fastest > 0 && depth->loop[fastest].stride[PD_A] == 1 && 8 * size.rows > size.columns) {
        pd_nest_simplify(depth, PD_A);
        keep_lines_together(depth, PD_B);
    }
}

static polyad_status run_sums(pd_product *product, product_sizes size) {
    if (size.columns > size.rows)
        transpose(product);
    pd_nest *rows = &product->group[PD_ROWS];
    pd_nest_append(rows, &product->group[PD_COLUMNS], 0);
    pd_nest_append(rows, &product->group[PD_BATCH], 0);
    product->group[PD_COLUMNS].count = product->group[PD_BATCH].count = 0;
    pd_nest_simplify(rows, PD_A);
    pd_nest_simplify(&product->group[PD_DEPTH], PD_A);
    // Many tiny products run along the loop that counts them.
    for (int i = 1; i < rows->count && (double)rows->loop[0].extent * size.depth <= TINY_PRODUCT;
         i++)
        if (rows->loop[i].extent > TINY_PRODUCT)
            pd_nest_move(rows, i, 0);
    const double terms = size.rows * size.columns * size.depth * size.batch;
    return pd_product_divide(product, pd_product_by_sums,
                             terms * (double)pd_parts(product->type) / 2);
}

polyad_status pd_product_run(pd_product *product) {
    const polyad_type type = product->type;
    product_sizes size = sizes_of(product);
    if (size.rows * size.columns * size.batch == 0 || (size.depth == 0 && product->accumulate))
        return POLYAD_OK;
    if (size.depth == 0) {
        map_outputs(product,
                    &(pd_map){.operation = PD_FROM_F64,
                              .a_type = POLYAD_F64,
                              .type = type,
                              .a = &size.depth,
                              .c = product->c},
                    false);
        return POLYAD_OK;
    }
    if (size.depth == 1 && !product->accumulate && !product->conjugate_a && !product->conjugate_b) {
        map_outputs(product,
                    &(pd_map){.operation = PD_MULTIPLY,
                              .a_type = type,
                              .type = type,
                              .a = product->a,
                              .b = product->b,
                              .c = product->c},
                    true);
        return POLYAD_OK;
    }
    const bool is_tiny =
        size.rows * size.columns * size.depth <= TINY_PRODUCT && pd_is_complex(type);
    if (size.rows == 1 || size.columns == 1 || is_tiny)
        return run_sums(product, size);

    pd_nest *rows = &product->group[PD_ROWS];
    pd_nest *columns = &product->group[PD_COLUMNS];
    pd_nest *depth = &product->group[PD_DEPTH];
    pd_nest_simplify(rows, PD_C);
    pd_nest_simplify(columns, PD_C);
    pd_nest_simplify(&product->group[PD_BATCH], PD_C);
    if (cost_along(product, rows, PD_A, size.columns, size.depth) <
        cost_along(product, columns, PD_B, size.rows, size.depth)) {
        transpose(product);
        size = (product_sizes){
            .rows = size.columns, .columns = size.rows, .depth = size.depth, .batch = size.batch};
    }
    pd_nest_simplify(rows, PD_A);
    if (!is_contiguous(columns, PD_C))
        pd_nest_simplify(columns, PD_B);
    keep_lines_together(columns, PD_B);
    pd_nest_simplify(depth, size.rows > size.columns ? PD_A : PD_B);
    keep_lines_together(depth, size.rows > size.columns ? PD_B : PD_A);

    const double moved = size.depth * (size.rows + size.columns) + size.rows * size.columns;
    const double multiplied = size.rows * size.columns * size.depth * (double)pd_parts(type) / 16;
    const double cycles = size.batch * (multiplied + moved / 2) * (double)pd_bytes(type) / 8;
    if (runs_in_place(product, size))
        return pd_product_divide(product, pd_product_in_place, cycles);
    order_for_packing(product, size);
    return pd_product_divide(product, pd_product_by_packing, cycles);
}
