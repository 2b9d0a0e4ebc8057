// In a file of version 5 to 7, matio takes missing entries for zeros and reports success. So the
// lengths of the elements are checked first. An array's elements are its flags, its shape, its
// name, and then its entries or the arrays within it.
#include "cli/formats/mat/mat.h"

enum {
    HEADER_BYTES = 128,
    TAG_BYTES = 8,
    DEEPEST = 64
};

typedef struct {
    FILE *stream;
    bool is_big_endian;
} mat_stream;

typedef struct {
    uint32_t type;
    int64_t start, length, next;
} element;

static polyad_status read_word(const mat_stream *file, int64_t position, uint32_t *word) {
    unsigned char bytes[4];
    TRY(input_read(file->stream, position, 4, bytes));
    *word = 0;
    for (int i = 0; i < 4; i++)
        *word = *word << 8 | bytes[file->is_big_endian ? i : 3 - i];
    return POLYAD_OK;
}

static polyad_status read_element(const mat_stream *file, int64_t position, int64_t end,
                                  element *found) {
    uint32_t type = 0;
    uint32_t length = 0;
    TRY(read_word(file, position, &type));
    TRY(read_word(file, position + 4, &length));
    const int64_t padded = type == MAT_T_COMPRESSED ? length : ((int64_t)length + 7) / 8 * 8;
    // Up to four bytes lie within their tag.
    *found = type >> 16 ? (element){.type = type & 0xffff,
                                    .start = position + 4,
                                    .length = type >> 16,
                                    .next = position + TAG_BYTES}
                        : (element){.type = type,
                                    .start = position + TAG_BYTES,
                                    .length = length,
                                    .next = position + TAG_BYTES + padded};
    if (found->start + found->length > end)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the file is cut short: a variable ends at byte %" PRId64 ", past %" PRId64,
                    found->start + found->length, end);
    return POLYAD_OK;
}

static polyad_status check_array(const mat_stream *file, element array, int depth) {
    uint32_t flags = 0;
    double entries = 1;
    const int64_t end = array.start + array.length;
    element part = {.next = array.start};
    if (depth > DEEPEST)
        return FAIL(POLYAD_ERROR_FORMAT, "its variables are nested over %d deep", DEEPEST);
    for (int64_t index = 0; part.next + TAG_BYTES <= end; index++) {
        TRY(read_element(file, part.next, end, &part));
        if (index == 0)
            TRY(read_word(file, part.start, &flags));
        for (int64_t at = 0; index == 1 && at + 4 <= part.length; at += 4) {
            uint32_t extent = 0;
            TRY(read_word(file, part.start + at, &extent));
            entries *= extent;
        }
        const bool is_numeric = (flags & 255) >= MAT_C_DOUBLE && (flags & 255) <= MAT_C_UINT64;
        if (index > 2 && is_numeric &&
            entries * (double)Mat_SizeOf(part.type) > (double)part.length)
            return FAIL(POLYAD_ERROR_FORMAT, "a variable promises %.0f entries, more than it holds",
                        entries);
        if (index > 2 && part.type == MAT_T_MATRIX &&
            ((flags & 255) == MAT_C_CELL || (flags & 255) == MAT_C_STRUCT))
            TRY(check_array(file, part, depth + 1));
    }
    return POLYAD_OK;
}

polyad_status mat_check_lengths(FILE *stream, int64_t size) {
    mat_stream file = {.stream = stream};
    uint32_t version = 0;
    if (size >= HEADER_BYTES)
        TRY(read_word(&file, HEADER_BYTES - 4, &version));
    file.is_big_endian = version == 0x494d0001;
    if (version != 0x4d490100 && !file.is_big_endian)
        return POLYAD_OK;
    for (element variable = {.length = 1, .next = HEADER_BYTES};
         variable.length > 0 && variable.next + TAG_BYTES <= size;) {
        TRY(read_element(&file, variable.next, size, &variable));
        if (variable.type == MAT_T_MATRIX)
            TRY(check_array(&file, variable, 0));
    }
    return POLYAD_OK;
}
