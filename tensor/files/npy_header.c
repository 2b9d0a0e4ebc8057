// The start of a .npy file: a magic string, then a header that is a Python dictionary.
#include "tensor/files/npy_header.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HEADER = 1 << 16
};

#define MALFORMED(path, what) PD_FAIL(POLYAD_ERROR_FORMAT, "%s: " what, path)

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

// The text after "'key':", or an empty string.
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? skip_spaces(at + 1) : "";
}

static polyad_status parse_type(const char *path, const char *text, pd_npy_header *header) {
    if ((*text != '\'' && *text != '"') || !text[1] || !strchr("<>|=", text[1]) || !text[2])
        return MALFORMED(path, "the array does not have a plain numeric type");
    const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    header->is_swapped = text[1] == (is_little_endian ? '>' : '<');
    header->kind = text[2];
    const int64_t bytes = header->bytes = strtol(text + 3, NULL, 10);
    const bool is_integer =
        strchr("biu", header->kind) && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
    if (is_integer || (header->kind == 'f' && (bytes == 4 || bytes == 8)) ||
        (header->kind == 'c' && (bytes == 8 || bytes == 16)))
        return POLYAD_OK;
    return PD_FAIL(POLYAD_ERROR_FORMAT,
                   "%s: the type '%.*s' is not supported; save integers, float32, float64, "
                   "complex64 or complex128",
                   path, (int)pd_min(8, (int64_t)strcspn(text + 1, "'\"\n")), text + 1);
}

static polyad_status parse_shape(const char *path, const char *text, pd_npy_header *header) {
    if (*text != '(')
        return MALFORMED(path, "the header has no shape");
    for (text = skip_spaces(text + 1); *text != ')'; text += strspn(text, "L, ")) {
        if (header->order == POLYAD_MAX_ORDER)
            return PD_FAIL(POLYAD_ERROR_FORMAT, "%s: the array has more than %d dimensions", path,
                           POLYAD_MAX_ORDER);
        if (*text < '0' || *text > '9')
            return MALFORMED(path, "the header's shape is not a list of counts");
        char *end = NULL;
        header->extent[header->order++] = strtoll(text, &end, 10);
        text = end;
    }
    return POLYAD_OK;
}

static polyad_status read_header(const char *path, FILE *file, pd_npy_header *header) {
    unsigned char start[12] = {0};
    if (fread(start, 1, 10, file) != 10 || memcmp(start, "\x93NUMPY", 6) != 0)
        return MALFORMED(path, "not a .npy file");
    if (start[6] < 1 || start[6] > 3)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s: .npy version %d is not supported", path, start[6]);
    if (start[6] > 1 && fread(start + 10, 1, 2, file) != 2)
        return MALFORMED(path, "the file ends inside its header");
    const size_t length = start[8] | start[9] << 8 | start[10] << 16 | (size_t)start[11] << 24;
    if (length > LONGEST_HEADER)
        return MALFORMED(path, "the header is longer than 64 KiB");
    PD_AUTO(pd_scope) scope = {0};
    char *text = pd_scope_zeros(&scope, (int64_t)length + 1, 1);
    PD_TRY(scope.status);
    if (fread(text, 1, length, file) != length)
        return MALFORMED(path, "the file ends inside its header");
    const char *order = value_of(text, "fortran_order");
    header->is_fortran = strncmp(order, "True", 4) == 0;
    if (!header->is_fortran && strncmp(order, "False", 5) != 0)
        return MALFORMED(path, "the header has no fortran_order");
    PD_TRY(parse_type(path, value_of(text, "descr"), header));
    return parse_shape(path, value_of(text, "shape"), header);
}

polyad_status pd_npy_open(const char *path, pd_file *file, pd_npy_header *header) {
    int64_t file_size = 0;
    *header = (pd_npy_header){0};
    PD_TRY(pd_file_open(path, file, &file_size));
    PD_TRY(read_header(path, *file, header));
    header->type = header->kind == 'c' ? header->bytes == 8 ? POLYAD_C64 : POLYAD_C128
                   : header->kind == 'f' && header->bytes == 4 ? POLYAD_F32
                                                               : POLYAD_F64;
    header->start = ftello(*file);
    double promised = (double)header->bytes;
    for (int n = 0; n < header->order; n++)
        promised *= (double)header->extent[n];
    const int64_t held = file_size - header->start;
    if (promised > (double)held)
        return PD_FAIL(
            POLYAD_ERROR_FORMAT,
            "%s is cut short: a shape of %s needs %.0f bytes of data, and it holds %" PRId64, path,
            pd_describe_shape(header->order, header->extent).text, promised, held);
    header->surplus = held - (int64_t)promised;
    return POLYAD_OK;
}
