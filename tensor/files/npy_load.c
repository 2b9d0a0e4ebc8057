// Reads the entries of .npy files, whole or in blocks.
#include "tensor/files/npy_header.h"

#include <polyad/tensor/files.h>

#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_BYTES = 1 << 20,
    SHORT_GAP_BYTES = 1024 // reading through so few costs less than seeking past them
};

struct polyad_npy_file {
    pd_file stream;
    pd_npy_header header;
    pd_path path;
};

static void swap_bytes(unsigned char *data, int64_t count, int64_t bytes) {
    for (int64_t i = 0; i < count; i++, data += bytes) {
        for (int64_t low = 0, high = bytes - 1; low < high; low++, high--) {
            const unsigned char byte = data[low];
            data[low] = data[high];
            data[high] = byte;
        }
    }
}

// Works backwards, since each double takes at least the room of its integer.
static void widen_integers(const pd_npy_header *header, unsigned char *data, int64_t count) {
    const int unused_bits = 64 - 8 * (int)header->bytes;
    for (int64_t i = count - 1; i >= 0; i--) {
        uint64_t bits = 0;
        memcpy(&bits, data + i * header->bytes, (size_t)header->bytes);
        if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
            bits <<= unused_bits;
        const double value = header->kind == 'i' ? (double)((int64_t)bits >> unused_bits)
                                                 : (double)(bits >> unused_bits);
        memcpy(data + i * 8, &value, sizeof value);
    }
}

static polyad_status read_entries(const polyad_npy_file *file, int64_t first, int64_t count,
                                  void *entries) {
    const pd_npy_header *header = &file->header;
    if (fseeko(file->stream, header->start + first * header->bytes, SEEK_SET) != 0 ||
        fread(entries, (size_t)header->bytes, (size_t)count, file->stream) != (size_t)count)
        return feof(file->stream)
                   ? PD_FAIL(POLYAD_ERROR_IO, "%s was cut short while in use", file->path.text)
                   : pd_file_error("read", file->path.text);
    const int64_t parts = pd_parts(header->type);
    if (header->is_swapped)
        swap_bytes(entries, count * parts, header->bytes / parts);
    if (header->kind != 'f' && header->kind != 'c')
        widen_integers(header, entries, count);
    return POLYAD_OK;
}

void polyad_npy_close(polyad_npy_file *file) {
    if (file)
        pd_file_free(&file->stream);
    free(file);
}

polyad_status polyad_npy_open(const char *path, polyad_tensor *shape, polyad_npy_file **file) {
    PD_REQUIRE_POINTER(shape);
    PD_REQUIRE_POINTER(file);
    PD_AUTO(pd_file) stream = NULL;
    pd_npy_header header;
    PD_TRY(pd_npy_open(path, &stream, &header));
    polyad_npy_file *opened = malloc(sizeof *opened);
    if (!opened)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate room to read %s", path);
    *opened = (polyad_npy_file){.stream = stream, .header = header};
    stream = NULL;
    snprintf(opened->path.text, sizeof opened->path.text, "%s", path);
    *shape = (polyad_tensor){.type = header.type, .order = header.order};
    memcpy(shape->extent, header.extent, sizeof shape->extent);
    *file = opened;
    return POLYAD_OK;
}

int64_t polyad_npy_surplus(const polyad_npy_file *file) {
    return file ? file->header.surplus : 0;
}

static polyad_status read_whole(const polyad_npy_file *file, polyad_tensor *out) {
    const pd_npy_header *header = &file->header;
    PD_AUTO(polyad_tensor) x = {0};
    PD_TRY(pd_tensor_new(header->type, header->order, header->extent, &x));
    PD_TRY(read_entries(file, 0, polyad_tensor_size(&x), x.data));
    for (int n = 0; header->is_fortran && n < x.order; n++)
        x.stride[n] = n == 0 ? 1 : x.stride[n - 1] * x.extent[n - 1];
    *out = pd_take(&x);
    return POLYAD_OK;
}

polyad_status polyad_npy_load(const char *path, polyad_tensor *out) {
    PD_REQUIRE_POINTER(out);
    polyad_tensor shape;
    polyad_npy_file *file = NULL;
    PD_TRY(polyad_npy_open(path, &shape, &file));
    const polyad_status status = read_whole(file, out);
    polyad_npy_close(file);
    return status;
}

// The rows of `out` lie along the file's lines, of `length` entries each, from the entry `first`.
static polyad_status read_lines(const polyad_npy_file *file, int64_t first, int64_t length,
                                const polyad_tensor *out) {
    const int64_t width = out->extent[1];
    if (width == length && out->stride[0] == length && out->stride[1] == 1)
        return read_entries(file, first, out->extent[0] * length, out->data);
    const bool reads_gaps = (length - width) * file->header.bytes <= SHORT_GAP_BYTES;
    const int64_t pitch = reads_gaps ? length : width;
    const int64_t batch =
        pd_min(out->extent[0], pd_max(16, BUFFER_BYTES / pd_bytes(out->type) / pitch));
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor buffer = pd_scope_matrix(&scope, out->type, batch, pitch);
    PD_TRY(scope.status);
    for (int64_t line = 0; line < out->extent[0]; line += batch) {
        const int64_t lines = pd_min(batch, out->extent[0] - line);
        for (int64_t i = 0; i < (reads_gaps ? 1 : lines); i++)
            PD_TRY(read_entries(file, first + (line + i) * length,
                                reads_gaps ? (lines - 1) * length + width : width,
                                pd_advance(out->type, buffer.data, i * pitch)));
        const polyad_tensor to = pd_range(out, 0, line, lines);
        pd_copy(&(polyad_tensor){.data = buffer.data,
                                 .type = out->type,
                                 .order = 2,
                                 .extent = {lines, width},
                                 .stride = {pitch, 1}},
                &to);
    }
    return POLYAD_OK;
}

polyad_status polyad_npy_read_block(polyad_npy_file *file, int64_t row, int64_t column,
                                    const polyad_tensor *out) {
    PD_REQUIRE_POINTER(file);
    PD_TRY(pd_check_order("the block", out, 2));
    const pd_npy_header *header = &file->header;
    PD_REQUIRE(out->type == header->type, "%s gives %s, not %s", file->path.text,
               polyad_type_name(header->type), polyad_type_name(out->type));
    PD_REQUIRE(header->order == 2 && row >= 0 && column >= 0 &&
                   row <= header->extent[0] - out->extent[0] &&
                   column <= header->extent[1] - out->extent[1],
               "%s is %s, and has no block of %s at [%" PRId64 ", %" PRId64 "]", file->path.text,
               pd_describe_shape(header->order, header->extent).text, PD_SHAPE(out), row, column);
    if (polyad_tensor_size(out) == 0)
        return POLYAD_OK;
    const polyad_tensor transposed = pd_transposed(out);
    return header->is_fortran
               ? read_lines(file, column * header->extent[0] + row, header->extent[0], &transposed)
               : read_lines(file, row * header->extent[1] + column, header->extent[1], out);
}
