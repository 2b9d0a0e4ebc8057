// The binary samples: one sample of all channels after another (multiplexed), or one whole channel
// after another (vectorized).
#include "cli/formats/brainvision/brainvision.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    READ_BYTES = 1 << 20
};

typedef struct {
    const vision_file *file;
    int64_t length, width; // the file's
    int64_t rows;          // that `bytes` has room for
    unsigned char *bytes;
} decoder;

static inline double stored_value(const vision_file *file, const unsigned char *at) {
    if (file->sample_bytes == 2) {
        const uint16_t bits =
            (uint16_t)(file->is_big_endian ? at[0] << 8 | at[1] : at[1] << 8 | at[0]);
        return file->is_unsigned ? (double)bits : (double)(int16_t)bits;
    }
    uint32_t bits = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    if (!file->is_float)
        return (int32_t)(file->is_big_endian ? __builtin_bswap32(bits) : bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static polyad_status read_rows(const decoder *input, int64_t first, int64_t count) {
    const vision_file *file = input->file;
    const int64_t size = file->sample_bytes;
    if (!file->is_vectorized)
        return input_read(file->samples, first * input->width * size, count * input->width * size,
                          input->bytes);
    for (int64_t c = 0; c < input->width; c++)
        TRY(input_read(file->samples, (c * input->length + first) * size, count * size,
                       input->bytes + c * count * size));
    return POLYAD_OK;
}

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    const decoder *input = data->state;
    const vision_file file = *input->file; // a copy, which the stores below cannot alias
    const int64_t width = input->width;
    for (int64_t done = 0; done < block->extent[0]; done += input->rows) {
        const int64_t count = MIN(input->rows, block->extent[0] - done);
        TRY(about_file(file.samples_path, read_rows(input, first + done, count)));
        const int64_t down = file.sample_bytes * (file.is_vectorized ? 1 : width);
        const int64_t across = file.sample_bytes * (file.is_vectorized ? count : 1);
        for (int64_t t = 0; t < count; t++) {
            for (int64_t c = 0; c < width; c++) {
                const double value = stored_value(&file, input->bytes + t * down + c * across) *
                                     file.channels[c].resolution;
                if (file.is_float)
                    ((float *)block->data)[(done + t) * width + c] = (float)value;
                else
                    ((double *)block->data)[(done + t) * width + c] = value;
            }
        }
    }
    return POLYAD_OK;
}

static bool says(const vision_file *file, const char *section, const char *key, const char *value) {
    return strcasecmp(vision_value(&file->header, section, key), value) == 0;
}

static polyad_status take_layout(vision_file *file) {
    if (!says(file, "Common Infos", "DataFormat", "BINARY"))
        return FAIL(POLYAD_ERROR_FORMAT, "its DataFormat is not BINARY; export it so");
    if (!says(file, "Common Infos", "DataType", "") &&
        !says(file, "Common Infos", "DataType", "TIMEDOMAIN"))
        return FAIL(POLYAD_ERROR_FORMAT, "its DataType is not TIMEDOMAIN");
    file->is_vectorized = says(file, "Common Infos", "DataOrientation", "VECTORIZED");
    if (!file->is_vectorized && !says(file, "Common Infos", "DataOrientation", "MULTIPLEXED"))
        return FAIL(POLYAD_ERROR_FORMAT, "its DataOrientation is not MULTIPLEXED or VECTORIZED");
    file->is_float = says(file, "Binary Infos", "BinaryFormat", "IEEE_FLOAT_32");
    file->is_unsigned = says(file, "Binary Infos", "BinaryFormat", "UINT_16");
    file->is_big_endian = says(file, "Binary Infos", "UseBigEndianOrder", "YES"); // of integers
    if (file->is_unsigned || says(file, "Binary Infos", "BinaryFormat", "INT_16"))
        file->sample_bytes = 2;
    else if (file->is_float || says(file, "Binary Infos", "BinaryFormat", "INT_32"))
        file->sample_bytes = 4;
    else
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its BinaryFormat is not INT_16, UINT_16, INT_32 or IEEE_FLOAT_32");
    for (const char **key = (const char *[]){"DataOffset", "ChannelOffset", "SegmentHeaderSize",
                                             "TrailerSize", NULL};
         *key; key++)
        if (vision_number(vision_value(&file->header, "Binary Infos", *key)) > 0)
            return FAIL(POLYAD_ERROR_FORMAT, "its %s is no part of the core format", *key);
    return POLYAD_OK;
}

polyad_status vision_open_samples(const char *path, vision_file *file, recording *data) {
    int64_t size = 0;
    TRY(take_layout(file));
    file->samples_path = path;
    TRY(about_file(path, input_open(path, &file->samples, &size)));
    const int64_t row_bytes = data->width * file->sample_bytes;
    const char *points = vision_value(&file->header, "Common Infos", "DataPoints");
    const double stated = *points ? vision_number(points) : 0; // 0 means all that there are
    if (stated != 0 && stated * (double)row_bytes != (double)size)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "it promises %s samples of %" PRId64 " channels, but %s has %" PRId64
                    " bytes; it is cut short or belongs to another header",
                    points, data->width, path, size);
    if (size == 0 || size % row_bytes != 0)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "%s has %" PRId64 " bytes, which are no whole samples of %" PRId64
                    " channels; it is cut short or belongs to another header",
                    path, size, data->width);
    data->length = size / row_bytes;
    data->type = file->is_float ? POLYAD_F32 : POLYAD_F64;
    decoder input = {.file = file,
                     .length = data->length,
                     .width = data->width,
                     .rows = MIN(READ_BYTES / row_bytes + 1, data->length)};
    input.bytes = keep(input.rows, (size_t)row_bytes);
    data->fill = fill;
    data->state = keep_copy(&input, sizeof input);
    return POLYAD_OK;
}
