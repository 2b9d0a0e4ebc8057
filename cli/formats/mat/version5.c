// Versions 5 to 7 (MathWorks, "MAT-File Format"). A file is a row of elements, each a type, a
// length and so many bytes. An array's are its flags, its shape, its name, and then its entries or
// the arrays within it. Every length is held against the shape and against the element around it.
#include "cli/formats/mat/mat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum {
    TAG_BYTES = 8,
    MOST_AXES = 64,
    BUFFER_BYTES = 1 << 16
};

typedef struct {
    FILE *stream;
    bool is_swapped, is_packed, has_ended;
    z_stream packed;
    int64_t unread; // of the packed bytes
    int64_t at;     // in the variable, unpacked
    unsigned char *buffer;
} source;

typedef struct {
    enum matio_types type;
    int64_t length, next;
} element;

static polyad_status damaged(const char *reason) {
    return FAIL(POLYAD_ERROR_FORMAT, "the file is damaged or cut short: %s", reason);
}

static void source_free(source *from) {
    if (from->is_packed)
        inflateEnd(&from->packed);
}

// Gives how many bytes there were, or -1.
static int64_t unpack(source *from, unsigned char *bytes, int64_t count) {
    z_stream *packed = &from->packed;
    packed->next_out = bytes;
    packed->avail_out = (uInt)count;
    while (packed->avail_out > 0 && !from->has_ended) {
        if (packed->avail_in == 0) {
            const int64_t wanted = MIN(from->unread, packed->total_in ? BUFFER_BYTES : 512);
            packed->next_in = from->buffer;
            packed->avail_in = (uInt)fread(from->buffer, 1, (size_t)wanted, from->stream);
            from->unread -= packed->avail_in;
        }
        const int result = inflate(packed, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END) {
            packed->next_out = NULL;
            return -1;
        }
        from->has_ended = result == Z_STREAM_END;
    }
    packed->next_out = NULL;
    return count - packed->avail_out;
}

static polyad_status take(source *from, void *bytes, int64_t count) {
    from->at += count;
    const int64_t found = from->is_packed ? unpack(from, bytes, count)
                                          : (int64_t)fread(bytes, 1, (size_t)count, from->stream);
    return found == count ? POLYAD_OK : damaged("a variable ends early, or fails its check");
}

static polyad_status skip_to(source *from, int64_t position) {
    char passed[4096];
    while (from->at < position)
        TRY(take(from, passed, MIN(position - from->at, (int64_t)sizeof passed)));
    return POLYAD_OK;
}

static polyad_status take_numbers(source *from, void *numbers, int64_t bytes, int64_t size) {
    TRY(take(from, numbers, bytes));
    if (from->is_swapped)
        mat_swap(numbers, bytes, size);
    return POLYAD_OK;
}

// Up to four bytes lie within their tag.
static polyad_status take_tag(source *from, int64_t end, element *part) {
    uint32_t type = 0;
    TRY(take_numbers(from, &type, 4, 4));
    uint32_t length = type >> 16;
    if (type >> 16 == 0)
        TRY(take_numbers(from, &length, 4, 4));
    if (from->at + length > end || type >> 16 > 4)
        return damaged("a variable promises more bytes than it holds");
    *part =
        (element){.type = type & 0xffff,
                  .length = length,
                  .next = MIN(from->at + (type >> 16 ? 4 : ((int64_t)length + 7) / 8 * 8), end)};
    return POLYAD_OK;
}

static enum matio_classes class_of(enum matio_types type) {
    for (enum matio_classes kind = MAT_C_DOUBLE; kind <= MAT_C_UINT64; kind++)
        if (mat_type_of(kind) == type)
            return kind;
    return MAT_C_EMPTY;
}

static int64_t unit_of(enum matio_types type) {
    return class_of(type)        ? (int64_t)Mat_SizeOf(type)
           : type == MAT_T_UTF16 ? 2
           : type == MAT_T_UTF32 ? 4
                                 : 1;
}

// The caller frees `*data`, which ends with a zero byte, even after a failure.
static polyad_status take_element(source *from, int64_t end, element *part, void **data) {
    TRY(take_tag(from, end, part));
    if (!(*data = calloc(1, (size_t)part->length + 1)))
        return OUT_OF_MEMORY();
    TRY(take_numbers(from, *data, part->length, unit_of(part->type)));
    return skip_to(from, part->next);
}

typedef void *scratch;

static void scratch_free(scratch *data) {
    free(*data);
}

// MATLAB stores numbers in the narrowest type that holds them.
static void widen(const void *stored, enum matio_classes kind, const matvar_t *value, void *to) {
    const int64_t size = mat_size(value);
    for (int64_t i = 0; i < size; i++) {
        const double number = mat_entry_at(stored, kind, i);
        if (value->class_type == MAT_C_DOUBLE) {
            ((double *)to)[i] = number;
        } else if (value->class_type == MAT_C_SINGLE) {
            ((float *)to)[i] = (float)number;
        } else {
            const uint64_t whole = fabs(number) < 0x1p63 ? (uint64_t)(int64_t)number : 0;
            const int low = BYTE_ORDER == BIG_ENDIAN ? 8 - value->data_size : 0;
            memcpy((char *)to + i * value->data_size, (const char *)&whole + low,
                   (size_t)value->data_size);
        }
    }
}

static polyad_status take_entries(source *from, int64_t end, matvar_t *value) {
    for (int i = 0; i <= (value->isComplex != 0) && (mat_size(value) > 0 || from->at < end); i++) {
        element part;
        TRY(take_tag(from, end, &part));
        const int64_t unit = unit_of(part.type);
        if (mat_size(value) * unit != part.length || (part.length > 0 && !class_of(part.type)))
            return FAIL(POLYAD_ERROR_FORMAT,
                        "the file is damaged: an array of %s holds %" PRId64 " entries",
                        mat_shape(value), part.length / unit);
        if (i == 0)
            TRY(mat_allocate(value));
        void *entries = *mat_part(&value->data, value->isComplex, i);
        if (part.type == value->data_type) {
            TRY(take_numbers(from, entries, part.length, unit));
        } else {
            AUTO(scratch) stored = malloc((size_t)part.length + 1);
            TRY(stored ? take_numbers(from, stored, part.length, unit) : OUT_OF_MEMORY());
            widen(stored, class_of(part.type), value, entries);
        }
        TRY(skip_to(from, part.next));
    }
    return POLYAD_OK;
}

static polyad_status take_characters(source *from, int64_t end, matvar_t *value) {
    element part = {.type = MAT_T_UTF16};
    void *data = NULL;
    const polyad_status status = from->at < end ? take_element(from, end, &part, &data) : POLYAD_OK;
    if (status != POLYAD_OK) {
        free(data);
        return status;
    }
    return mat_take_characters(value, part.type, data, (size_t)part.length);
}

// It is only carried over, so its parts stay as they are stored.
static polyad_status take_sparse(source *from, int64_t end, matvar_t *value) {
    TRY(mat_allocate(value));
    mat_sparse_t *sparse = value->data;
    element part;
    TRY(take_element(from, end, &part, (void **)&sparse->ir));
    sparse->nzmax = sparse->nir = (uint32_t)(part.length / 4);
    TRY(take_element(from, end, &part, (void **)&sparse->jc));
    sparse->njc = (uint32_t)(part.length / 4);
    for (int i = 0; i <= (value->isComplex != 0); i++) {
        TRY(take_element(from, end, &part, mat_part(&sparse->data, value->isComplex, i)));
        if (value->isLogical && part.length <= sparse->nir) // bytes, which MATLAB calls doubles
            part.type = MAT_T_UINT8;
        const uint32_t count = (uint32_t)(part.length / unit_of(part.type));
        if (!class_of(part.type) ||
            (i > 0 && (part.type != value->data_type || count != sparse->ndata)))
            return damaged("a sparse matrix has entries of no one type");
        value->data_type = part.type;
        sparse->ndata = count;
    }
    return POLYAD_OK;
}

static polyad_status take_fields(source *from, int64_t end, matvar_t *value) {
    element part;
    AUTO(scratch) width_data = NULL;
    AUTO(scratch) names = NULL;
    TRY(take_element(from, end, &part, &width_data));
    const int64_t width = part.length == 4 ? *(uint32_t *)width_data : 0;
    TRY(take_element(from, end, &part, &names));
    const int64_t count = width > 0 ? part.length / width : 0;
    if ((double)count * (double)mat_size(value) * TAG_BYTES > (double)(end - from->at))
        return damaged("a struct promises more fields than it holds");
    const char **fields = KEPT(const char *, count + 1);
    for (int64_t f = 0; f < count; f++)
        fields[f] = keep_copy((char *)names + f * width, (size_t)width);
    mat_replace(value, mat_new_struct(value->rank, value->dims, fields));
    return POLYAD_OK;
}

static polyad_status take_heading(source *from, int64_t end, matvar_t **value) {
    element part;
    uint32_t words[MOST_AXES] = {0};
    TRY(take_tag(from, end, &part));
    TRY(part.length == 8 ? take_numbers(from, words, 8, 4) : damaged("an array has no flags"));
    const uint32_t flags = words[0];
    const bool is_known = (flags & 255) >= MAT_C_CELL && (flags & 255) <= MAT_C_OPAQUE;
    const enum matio_classes kind = is_known ? flags & 255 : MAT_C_OBJECT;
    size_t dims[MOST_AXES] = {1, 1};
    int rank = 2;
    double entries = 1;
    if (kind != MAT_C_OPAQUE) {
        TRY(take_tag(from, end, &part));
        if (part.length < 4 || part.length > (int64_t)sizeof words)
            return damaged("an array has no shape");
        TRY(take_numbers(from, words, part.length, 4));
        TRY(skip_to(from, part.next));
        rank = MAX((int)part.length / 4, 2);
        for (int n = 0; n < part.length / 4; n++)
            entries *= fmax((double)(dims[n] = words[n]), 1);
    }
    if (entries > (kind == MAT_C_SPARSE ? 0x1p62 : 0x1p48))
        return damaged("an array promises more entries than a file can hold");
    *value = mat_new(kind, rank, dims);
    const bool has_numbers = mat_is_numeric(*value) || kind == MAT_C_SPARSE;
    (*value)->isComplex = has_numbers && flags & MAT_F_COMPLEX ? MAT_F_COMPLEX : 0;
    (*value)->isLogical = has_numbers && flags & MAT_F_LOGICAL ? MAT_F_LOGICAL : 0;
    return take_element(from, end, &part, (void **)&(*value)->name);
}

// At a depth of -1 only the heading is read. The caller frees `*value`, even after a failure.
static polyad_status take_array(source *from, int64_t limit, int depth, matvar_t **value) {
    element array;
    if (depth > MAT_DEEPEST)
        return FAIL(POLYAD_ERROR_FORMAT, "its variables are nested over %d deep", MAT_DEEPEST);
    TRY(take_tag(from, limit, &array));
    if (array.type != MAT_T_MATRIX)
        return damaged("an array is missing");
    if (array.length == 0) {
        *value = mat_of_nothing();
        return POLYAD_OK;
    }
    const int64_t end = from->at + array.length;
    TRY(take_heading(from, end, value));
    if (depth < 0)
        return POLYAD_OK;
    const enum matio_classes kind = (*value)->class_type;
    if (kind == MAT_C_CELL && mat_size(*value) * TAG_BYTES > end - from->at)
        return damaged("a cell promises more arrays than it holds");
    TRY(mat_is_numeric(*value) ? take_entries(from, end, *value)
        : kind == MAT_C_CHAR   ? take_characters(from, end, *value)
        : kind == MAT_C_SPARSE ? take_sparse(from, end, *value)
        : kind == MAT_C_STRUCT ? take_fields(from, end, *value)
        : kind == MAT_C_CELL   ? mat_allocate(*value)
                               : skip_to(from, end));
    const int64_t count = mat_member_count(*value);
    for (int64_t i = 0; i < count; i++)
        TRY(take_array(from, end, depth + 1, &mat_members(*value)[i]));
    // Octave overstates the length of some arrays of characters by four bytes.
    if (end - from->at >= TAG_BYTES && !(from->is_packed && depth == 0 && from->has_ended))
        return damaged("an array holds more than its shape says");
    return POLYAD_OK;
}

// Leaves the source before the array's tag. `*next` is 0 if no variable stands here.
static polyad_status start(const mat_file *file, int64_t position, source *from, int64_t *limit,
                           int64_t *next) {
    uint32_t tag[2] = {0, 0};
    *from = *(source *)file->state;
    *next = 0;
    if (fseeko(file->stream, position, SEEK_SET) != 0)
        return system_failure();
    if (position + TAG_BYTES <= file->size)
        TRY(take_numbers(from, tag, TAG_BYTES, 4));
    if (tag[0] != MAT_T_MATRIX && tag[0] != MAT_T_COMPRESSED)
        return POLYAD_OK;
    *next = position + TAG_BYTES + tag[1];
    if (*next > file->size)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "the file is cut short: a variable ends at byte %" PRId64 ", past %" PRId64,
                    *next, file->size);
    from->at = 0;
    from->unread = tag[1];
    *limit = TAG_BYTES + (int64_t)tag[1] * (tag[0] == MAT_T_MATRIX ? 1 : BEST_COMPRESSION);
    if (tag[0] == MAT_T_MATRIX)
        return fseeko(file->stream, position, SEEK_SET) == 0 ? POLYAD_OK : system_failure();
    from->is_packed = inflateInit(&from->packed) == Z_OK;
    return from->is_packed ? POLYAD_OK : OUT_OF_MEMORY();
}

static polyad_status load(const mat_file *file, const mat_entry *variable, matvar_t **value) {
    AUTO(source) from = {0};
    int64_t limit = 0;
    int64_t next = 0;
    unsigned char rest[TAG_BYTES];
    TRY(start(file, variable->position, &from, &limit, &next));
    TRY(take_array(&from, limit, 0, value));
    if (from.is_packed && (unpack(&from, rest, TAG_BYTES) < 0 || !from.has_ended))
        return damaged("a compressed variable fails its check");
    return POLYAD_OK;
}

polyad_status mat_list_version5(mat_file *file, bool is_swapped) {
    const source plain = {
        .stream = file->stream, .is_swapped = is_swapped, .buffer = keep(BUFFER_BYTES, 1)};
    file->state = keep_copy(&plain, sizeof plain);
    file->load = load;
    for (int64_t position = MAT_HEADER_BYTES, next = 0; position < file->size; position = next) {
        AUTO(source) from = {0};
        int64_t limit = 0;
        matvar_t *value = NULL;
        TRY(start(file, position, &from, &limit, &next));
        if (next == 0) {
            mat_note_surplus(file->size - position);
            break;
        }
        const polyad_status status = take_array(&from, limit, -1, &value);
        mat_variable(NULL, value);
        TRY(status);
        if (value->name && *value->name) // the objects' own workspace has none
            mat_add(file, value, position, false);
    }
    return POLYAD_OK;
}
