// Writes .npy files, version 1.0.
#include "tensor/dense/check.h"
#include "tensor/files/file.h"
#include "tensor/samples/reading.h"

#include <polyad/tensor/files.h>

#include <string.h>

enum {
    PREFIX_BYTES = 10,
    HEADER_ALIGNMENT = 64,
    BUFFER_BYTES = 1 << 20
};

static void write_header(const polyad_tensor *x, bool is_fortran, FILE *file) {
    char text[128 + sizeof(pd_shape_text)];
    int used = snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
                        pd_is_complex(x->type) ? 'c' : 'f', (int)pd_bytes(x->type),
                        is_fortran ? "True" : "False");
    for (int n = 0; n < x->order; n++)
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%" PRId64, n ? ", " : "",
                         x->extent[n]);
    used += snprintf(text + used, sizeof text - (size_t)used, "%s), }", x->order == 1 ? "," : "");
    const int length = (int)pd_round_up(PREFIX_BYTES + used + 1, HEADER_ALIGNMENT) - PREFIX_BYTES;
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, length - 1, text);
}

// Strided entries go through a buffer, a few slices at a time.
static void write_entries(const polyad_tensor *x, void *buffer, FILE *file) {
    const int64_t bytes = polyad_tensor_size(x) * pd_bytes(x->type);
    const polyad_tensor dense = polyad_tensor_view(x->type, x->data, x->order, x->extent, NULL);
    if (bytes == 0 || ferror(file))
        return;
    if (pd_same_entries(x, &dense)) {
        fwrite(x->data, 1, (size_t)bytes, file);
    } else if (bytes <= BUFFER_BYTES) {
        const polyad_tensor copy = polyad_tensor_view(x->type, buffer, x->order, x->extent, NULL);
        pd_copy(x, &copy);
        fwrite(buffer, 1, (size_t)bytes, file);
    } else {
        const int64_t slices = BUFFER_BYTES / (bytes / x->extent[0]);
        for (int64_t i = 0; i < x->extent[0]; i += pd_max(slices, 1)) {
            const polyad_tensor part =
                slices ? pd_range(x, 0, i, pd_min(slices, x->extent[0] - i)) : pd_select(x, 0, i);
            write_entries(&part, buffer, file);
        }
    }
}

static polyad_status write_tensor(const void *context, FILE *file) {
    PD_AUTO(pd_scope) scope = {0};
    void *buffer = pd_scope_array(&scope, BUFFER_BYTES, 1);
    PD_TRY(scope.status);
    write_header(context, false, file);
    write_entries(context, buffer, file);
    return POLYAD_OK;
}

polyad_status polyad_npy_save(const polyad_tensor *x, const char *path) {
    PD_TRY(pd_check_tensor("x", x));
    return pd_file_write(path, write_tensor, x);
}

typedef struct {
    const polyad_source *source;
    int64_t samples;
    bool transposed;
} counted_source;

static polyad_status write_source(const void *context, FILE *file) {
    const counted_source *job = context;
    PD_AUTO(pd_scope) scope = {0};
    void *buffer = pd_scope_array(&scope, BUFFER_BYTES, 1);
    pd_reading reading = pd_reading_start(&scope, job->source, false);
    PD_TRY(scope.status);
    polyad_tensor shape = job->source->samples;
    shape.extent[0] = job->samples;
    shape = job->transposed ? pd_transposed(&shape) : shape;
    write_header(&shape, job->transposed, file);
    int64_t written = 0;
    do {
        PD_TRY(pd_reading_next(&reading));
        write_entries(&reading.chunk, buffer, file);
        written += reading.chunk.extent[0];
    } while (reading.chunk.extent[0] > 0 && !ferror(file));
    PD_REQUIRE(ferror(file) || written == job->samples,
               "the source gave %" PRId64 " samples, not %" PRId64, written, job->samples);
    return POLYAD_OK;
}

polyad_status polyad_npy_save_source(const polyad_source *source, int64_t samples, bool transposed,
                                     const char *path) {
    PD_TRY(pd_check_source(source));
    return pd_file_write(
        path, write_source,
        &(counted_source){.source = source, .samples = samples, .transposed = transposed});
}
