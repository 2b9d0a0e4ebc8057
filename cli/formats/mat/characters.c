#include "cli/formats/mat/mat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *const UTF16 = BYTE_ORDER == BIG_ENDIAN ? "UTF-16BE" : "UTF-16LE";
static const char *const UTF32 = BYTE_ORDER == BIG_ENDIAN ? "UTF-32BE" : "UTF-32LE";

static size_t unit_of(enum matio_types type) {
    return type == MAT_T_UTF32 ? 4 : type == MAT_T_UTF16 ? 2 : 1;
}

static const char *encoding_of(enum matio_types type) {
    return type == MAT_T_UTF32 ? UTF32 : type == MAT_T_UTF16 ? UTF16 : "UTF-8";
}

static uint32_t unit_at(const void *data, size_t unit, size_t i) {
    return unit == 1   ? ((const uint8_t *)data)[i]
           : unit == 2 ? ((const uint16_t *)data)[i]
                       : ((const uint32_t *)data)[i];
}

static size_t count_between(const void *data, size_t unit, size_t count, uint32_t low,
                            uint32_t high) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += unit_at(data, unit, i) >= low && unit_at(data, unit, i) <= high;
    return found;
}

// NULL if the text is not valid in its encoding.
static char *convert(enum matio_types from, enum matio_types to, const void *data, size_t *bytes) {
    const size_t marks = count_between(data, unit_of(from), *bytes / unit_of(from), '?', '?');
    char *result = recode(encoding_of(from), encoding_of(to), data, bytes);
    size_t size = *bytes;
    const char *back = recode(encoding_of(to), "UTF-8", result, &size);
    return count_between(back, 1, size, '?', '?') == marks ? result : NULL;
}

static void hold(matvar_t *value, enum matio_types type, const void *data, size_t bytes) {
    void *copy = calloc(bytes + 1, 1);
    if (!copy)
        end_without_memory();
    if (data)
        memcpy(copy, data, bytes);
    free(value->data);
    value->data = copy;
    value->data_type = type;
    value->data_size = (int)unit_of(type);
    value->nbytes = bytes;
}

// Bytes that are not marked as UTF-8 are the codes of characters, as they are in MATLAB. Text that
// is not valid stays as it is.
polyad_status mat_take_characters(matvar_t *value, enum matio_types type, void *data,
                                  size_t bytes) {
    type = type == MAT_T_UINT16 || type == MAT_T_INT16 ? MAT_T_UTF16 : type;
    const size_t unit = unit_of(type);
    const size_t count = bytes / unit;
    value->data = data;
    if (bytes == 0 && mat_size(value) > 0)
        value->dims[0] = value->dims[1] = 0;
    const size_t size = (size_t)mat_size(value);
    if (type == MAT_T_UTF8 ? count < size || count > 4 * size : count != size)
        return FAIL(POLYAD_ERROR_FORMAT, "the file is damaged: a text of %s holds %zu characters",
                    mat_shape(value), count);
    const size_t beyond = type == MAT_T_UTF8    ? count_between(data, 1, count, 0x80, 0xff)
                          : type == MAT_T_UTF16 ? count_between(data, 2, count, 0xd800, 0xdfff)
                          : type == MAT_T_UTF32 ? count_between(data, 4, count, 0xd800, UINT32_MAX)
                                                : 0;
    if (beyond == 0 && count == size) {
        value->data = NULL;
        hold(value, MAT_T_UTF16, NULL, 2 * size);
        for (size_t i = 0; i < size; i++)
            ((uint16_t *)value->data)[i] = (uint16_t)unit_at(data, unit, i);
        free(data);
        return POLYAD_OK;
    }
    size_t wide_bytes = bytes;
    const char *wide = convert(type, MAT_T_UTF16, data, &wide_bytes);
    const size_t pairs = wide ? count_between(wide, 2, wide_bytes / 2, 0xd800, 0xdbff) : 0;
    const bool is_row = value->rank == 2 && value->dims[0] == 1;
    if (wide && is_row) // scipy counts characters, and fails on a count of units
        value->dims[1] = wide_bytes / 2 - pairs;
    if (wide && pairs == 0 && wide_bytes / 2 == (size_t)mat_size(value)) {
        hold(value, MAT_T_UTF16, wide, wide_bytes);
    } else if (wide && (is_row || type == MAT_T_UTF32)) {
        const char *narrow = convert(type, MAT_T_UTF8, data, &bytes);
        hold(value, MAT_T_UTF8, narrow, bytes);
    } else {
        hold(value, type, data, bytes);
    }
    return POLYAD_OK;
}

void mat_widen_texts(matvar_t *value) {
    for (int64_t i = 0; i < mat_member_count(value); i++)
        mat_widen_texts(mat_members(value)[i]);
    if (value->data_type != MAT_T_UTF8 || value->rank != 2 || value->dims[0] != 1)
        return;
    size_t bytes = value->nbytes;
    const char *wide = convert(MAT_T_UTF8, MAT_T_UTF16, value->data, &bytes);
    if (wide) {
        hold(value, MAT_T_UTF16, wide, bytes);
        value->dims[1] = bytes / 2;
    }
}

matvar_t *mat_of_text(const char *text) {
    const size_t length = strlen(text);
    matvar_t *value = mat_new(MAT_C_CHAR, 2, (size_t[]){length > 0, length});
    hold(value, MAT_T_UTF8, text, length);
    mat_take_characters(value, MAT_T_UTF8, value->data, length);
    return value;
}

matvar_t *mat_texts(int64_t count, const char *const *texts) {
    matvar_t *cell = mat_new(MAT_C_CELL, 2, (size_t[]){1, (size_t)count});
    if (mat_allocate(cell) != POLYAD_OK)
        end_without_memory();
    for (int64_t i = 0; i < count; i++)
        mat_members(cell)[i] = mat_of_text(texts[i]);
    return cell;
}

static const char *line_from(enum matio_types type, const void *data, size_t bytes) {
    const size_t unit = unit_of(type);
    const size_t count = bytes / unit;
    if (count_between(data, unit, count, '!', '~') == count) { // most are so, and iconv is slow
        char *word = keep(1, count + 1);
        for (size_t i = 0; i < count; i++)
            word[i] = (char)unit_at(data, unit, i);
        return word;
    }
    const char *line = line_of(encoding_of(type), data, bytes);
    if (count_between(line, 1, strlen(line), '?', '?') >
        count_between(data, unit, count, '?', '?')) {
        const char *note = keep_text("The text \"%s\" is not valid %s; each ? stands for a byte.",
                                     line, encoding_of(type));
        const json_t *last = json_array_get(notes(), json_array_size(notes()) - 1);
        if (!last || strcmp(json_string_value(last), note) != 0)
            NOTE("%s", note);
    }
    return line;
}

const char *mat_text(const matvar_t *value) {
    while (mat_size(value) == 1 && mat_cell(value, 0))
        value = mat_cell(value, 0);
    if (!isnan(mat_number(value)))
        return keep_text("%.15g", mat_number(value));
    return value && value->class_type == MAT_C_CHAR && value->data
               ? line_from(value->data_type, value->data, value->nbytes)
               : "";
}

int64_t mat_text_count(const matvar_t *texts) {
    if (mat_size(texts) == 0 || !texts->data)
        return 0;
    return texts->class_type == MAT_C_CELL   ? mat_size(texts)
           : texts->class_type == MAT_C_CHAR ? (int64_t)texts->dims[0]
                                             : 0;
}

const char *mat_text_at(matvar_t *texts, int64_t index) {
    if (texts->class_type == MAT_C_CELL)
        return mat_text(mat_cell(texts, index));
    size_t bytes = texts->nbytes;
    enum matio_types type = texts->data_type;
    const char *all = texts->data;
    if (bytes != (size_t)mat_size(texts) * unit_of(type)) {
        all = recode(encoding_of(type), UTF32, all, &bytes);
        type = MAT_T_UTF32;
    }
    const size_t unit = unit_of(type);
    char *row = keep(1, bytes / texts->dims[0] + unit);
    size_t used = 0;
    for (size_t at = unit * (size_t)index; at + unit <= bytes; at += unit * texts->dims[0]) {
        memcpy(row + used, all + at, unit);
        used += unit;
    }
    return line_from(type, row, used);
}
