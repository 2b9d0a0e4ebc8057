#include "cli/formats/table/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <sys/param.h>

enum {
    READ_BYTES = 1 << 18
};

static const int64_t LARGEST_BYTES = INT64_C(8) << 30;

typedef struct {
    char *start;
    int64_t length, room;
    int64_t foreign_end; // only ASCII follows
} text;

static polyad_status enlarge(text *held, int64_t room) {
    polyad_tensor larger;
    TRY(keep_matrix(POLYAD_F64, room / 8 + 1, 1, &larger));
    held->start =
        held->length ? memcpy(larger.data, held->start, (size_t)held->length) : larger.data;
    held->room = room;
    return POLYAD_OK;
}

// At the end of what has been taken for text.
static polyad_status refuse(const char *start, const char *end, const char *encoding) {
    int64_t line = 1;
    for (const char *at = start; at < end; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    if (encoding)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "line %" PRId64 " is not text in %s; give another --encoding", line, encoding);
    return FAIL(POLYAD_ERROR_FORMAT,
                "line %" PRId64
                " is not UTF-8 text; give a table's --encoding, such as windows-1252 or utf-16, "
                "and any other format its extension",
                line);
}

static bool is_ascii(const char *bytes, size_t count) {
    unsigned char all = 0;
#pragma omp simd reduction(| : all)
    for (size_t i = 0; i < count; i++)
        all |= (unsigned char)bytes[i];
    return all < 0x80;
}

// A pipe has no size, so the room may have to grow. A binary file is refused at its first NUL.
static polyad_status read_bytes(const char *path, bool allows_nul, text *held) {
    FILE *file = NULL;
    int64_t size = 0;
    TRY(input_open(path, &file, &size));
    while (!feof(file)) {
        if (MAX(size, held->length) > LARGEST_BYTES)
            return FAIL(POLYAD_ERROR_FORMAT,
                        "a text table may have at most 8 GiB; save it as .npy");
        if (held->length == held->room)
            TRY(enlarge(held, MAX(size + 1, 2 * held->length)));
        char *end = held->start + held->length;
        const size_t count =
            fread(end, 1, (size_t)MIN(held->room - held->length, READ_BYTES), file);
        const char *nul = allows_nul ? NULL : memchr(end, '\0', count);
        if (ferror(file))
            return system_failure();
        if (nul)
            return refuse(held->start, nul, NULL);
        held->length += (int64_t)count;
        held->foreign_end = is_ascii(end, count) ? held->foreign_end : held->length;
    }
    return held->length > 0 ? POLYAD_OK : FAIL(POLYAD_ERROR_FORMAT, "the file is empty");
}

// Converts into `to`, which has room, and says how many bytes of `from` it took.
static polyad_status convert(const char *encoding, const text *from, text *to, int64_t *taken) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == EINVAL
                   ? FAIL(POLYAD_ERROR_ARGUMENT,
                          "--encoding %s is unknown; iconv --list has the names", encoding)
                   : system_failure();
    char *ends[] = {from->start, to->start};
    iconv(converter, &ends[0], &(size_t){(size_t)from->length}, &ends[1],
          &(size_t){(size_t)to->room});
    iconv_close(converter);
    *taken = ends[0] - from->start;
    to->length = ends[1] - to->start;
    return POLYAD_OK;
}

static polyad_status decode(const char *encoding, text *held) {
    text decoded = {0};
    int64_t taken = 0;
    TRY(enlarge(&decoded, 3 * held->length));
    TRY(convert(encoding, held, &decoded, &taken));
    const int64_t length = (int64_t)strlen(decoded.start);
    if (taken < held->length || length < decoded.length)
        return refuse(decoded.start, decoded.start + length, encoding);
    *held = decoded;
    return POLYAD_OK;
}

// ASCII needs no check, and most tables have nothing else below their header.
static polyad_status check_utf8(const text *held) {
    if (held->foreign_end == 0)
        return POLYAD_OK;
    text part = {.start = held->start, .length = held->foreign_end};
    while (is_ascii(part.start + part.length - 1, 1))
        part.length--;
    text copy = {0};
    int64_t taken = 0;
    TRY(enlarge(&copy, part.length));
    TRY(convert("UTF-8", &part, &copy, &taken));
    return taken == part.length ? POLYAD_OK : refuse(held->start, held->start + taken, NULL);
}

polyad_status read_text(const char *path, const char *encoding, const char **start,
                        const char **end) {
    text held = {0};
    TRY(read_bytes(path, encoding, &held));
    TRY(encoding ? decode(encoding, &held) : check_utf8(&held));
    *start = held.start + (strncmp(held.start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    *end = held.start + held.length;
    return POLYAD_OK;
}
