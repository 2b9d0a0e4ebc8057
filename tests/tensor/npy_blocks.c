#include "tests/support/signals.h"

#include <stdio.h>

SUITE(npy_blocks);

// Big-endian 16-bit integers that count up along the file.
static const char *counting_file(int rows, int columns, bool is_fortran) {
    const size_t size = 128 + 2 * (size_t)rows * (size_t)columns;
    unsigned char *bytes = kept_memory(size);
    memset(bytes, ' ', 128);
    snprintf((char *)bytes, 128,
             "\x93NUMPY\x01%c\x76%c{'descr': '>u2', 'fortran_order': %s, 'shape': (%d, %d)}", 0, 0,
             is_fortran ? "True" : "False", rows, columns);
    for (size_t i = 0; 128 + 2 * i < size; i++) {
        bytes[128 + 2 * i] = (unsigned char)(i >> 8);
        bytes[129 + 2 * i] = (unsigned char)i;
    }
    return write_file("counting.npy", bytes, size);
}

Test(npy_blocks, any_block_holds_the_entries_at_its_place) {
    for (int trial = 0; trial < 40; trial++) {
        const int rows = trial % 4 < 2 ? 1500 : 40;
        const int columns = 60000 / rows;
        const bool is_fortran = trial % 2;
        polyad_npy_file *file = NULL;
        polyad_tensor shape;
        OK(polyad_npy_open(counting_file(rows, columns, is_fortran), &shape, &file));
        CHECK(shape.type == POLYAD_F64 && shape.extent[0] == rows && shape.extent[1] == columns);
        const int64_t row = below(rows);
        const int64_t column = trial % 3 ? below(columns) : 0;
        const int64_t extent[] = {below(rows - row + 1),
                                  trial % 3 ? below(columns - column) : columns};
        const polyad_tensor *block = (trial % 5 ? zeros : strided_output)(POLYAD_F64, 2, extent);
        OK(polyad_npy_read_block(file, row, column, block));
        EACH_INDEX (i, block)
            CHECK(at(block, i[0], i[1]) == (double)(is_fortran
                                                        ? (column + i[1]) * rows + row + i[0]
                                                        : (row + i[0]) * columns + column + i[1]));
        REFUSED(polyad_npy_read_block(file, rows + 1, 0, block), ARGUMENT, "no block");
        polyad_npy_close(file);
    }
}

Test(npy_blocks, a_source_is_saved_whole_or_not_at_all) {
    const polyad_tensor *x = gaussian(POLYAD_C64, SHAPE(3000, 3));
    const polyad_source source = piecewise_source(&(piecewise){.samples = x, .epoch_length = 700});
    OK(polyad_npy_save_source(&source, 3000, false, scratch("x.npy")));
    REFUSED(polyad_npy_save_source(&source, 3001, false, scratch("x.npy")), ARGUMENT,
            "3000 samples, not 3001");
    SAME(load(scratch("x.npy")), x, 0);
}
