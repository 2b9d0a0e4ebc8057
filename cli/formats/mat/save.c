// Version 5 opens everywhere, but holds at most 2 GiB in a variable; beyond that matio writes 7.3.
#include "cli/formats/mat/mat.h"

#include <string.h>
#include <sys/param.h>

static const int64_t MOST_BYTES = 2000000000;

// With no file it only counts.
typedef struct {
    FILE *file;
    int64_t bytes;
} sink;

static void put_bytes(sink *to, const void *bytes, size_t count) {
    if (to->file && count > 0)
        fwrite(bytes, 1, count, to->file);
    to->bytes += (int64_t)count;
}

static void put_tag(sink *to, enum matio_types type, size_t length) {
    put_bytes(to, (uint32_t[]){type, (uint32_t)length}, 8);
}

static void put_padding(sink *to, size_t length) {
    put_bytes(to, (char[8]){0}, -length % 8);
}

static void put_element(sink *to, enum matio_types type, const void *bytes, size_t length) {
    put_tag(to, type, length);
    put_bytes(to, bytes, length);
    put_padding(to, length);
}

static void put_numbers(sink *to, const matvar_t *value, void *data, int64_t count) {
    for (int i = 0; i <= (value->isComplex != 0); i++)
        put_element(to, value->data_type, count ? *mat_part(&data, value->isComplex, i) : NULL,
                    (size_t)count * Mat_SizeOf(value->data_type));
}

static void put_fields(sink *to, matvar_t *structure) {
    const size_t count = Mat_VarGetNumberOfFields(structure);
    char *const *names = Mat_VarGetStructFieldnames(structure);
    size_t width = 1;
    for (size_t f = 0; f < count; f++)
        width = MAX(width, strlen(names[f]) + 1);
    put_bytes(to, (uint32_t[]){4 << 16 | MAT_T_INT32, (uint32_t)width}, 8);
    put_tag(to, MAT_T_INT8, count * width);
    for (size_t f = 0; f < count; f++) {
        put_bytes(to, names[f], strlen(names[f]));
        for (size_t i = strlen(names[f]); i < width; i++)
            put_bytes(to, "", 1);
    }
    put_padding(to, count * width);
}

static void put_array(sink *to, matvar_t *value, const char *name);

static void put_content(sink *to, matvar_t *value, const char *name) {
    const mat_sparse_t *sparse = value->class_type == MAT_C_SPARSE ? value->data : NULL;
    const uint32_t flags = value->class_type | (value->isComplex ? MAT_F_COMPLEX : 0) |
                           (value->isLogical ? MAT_F_LOGICAL : 0);
    put_element(to, MAT_T_UINT32, (uint32_t[]){flags, sparse ? MAX(sparse->nzmax, 1) : 0}, 8);
    put_tag(to, MAT_T_INT32, 4 * (size_t)value->rank);
    for (int n = 0; n < value->rank; n++)
        put_bytes(to, &(uint32_t){(uint32_t)value->dims[n]}, 4);
    put_padding(to, 4 * (size_t)value->rank);
    put_element(to, MAT_T_INT8, name, strlen(name));
    if (sparse) {
        put_element(to, MAT_T_INT32, sparse->ir, 4 * (size_t)sparse->nir);
        put_element(to, MAT_T_INT32, sparse->jc, 4 * (size_t)sparse->njc);
        put_numbers(to, value, sparse->data, sparse->ndata);
    } else if (mat_is_numeric(value)) {
        put_numbers(to, value, value->data, mat_size(value));
    } else if (value->class_type == MAT_C_CHAR) {
        put_element(to, value->data_type, value->data, value->nbytes);
    } else if (value->class_type == MAT_C_STRUCT) {
        put_fields(to, value);
    }
    const int64_t count = mat_member_count(value);
    for (int64_t i = 0; i < count; i++)
        put_array(to, mat_members(value)[i], "");
}

static int64_t content_bytes(matvar_t *value, const char *name) {
    sink counter = {0};
    put_content(&counter, value, name);
    return counter.bytes;
}

static void put_array(sink *to, matvar_t *value, const char *name) {
    put_tag(to, MAT_T_MATRIX, to->file ? (size_t)content_bytes(value, name) : 0);
    put_content(to, value, name);
}

// The header has no date, so that equal results are equal files.
static polyad_status write_version5(const void *context, FILE *stream) {
    const mat_file *file = context;
    sink to = {.file = stream};
    fprintf(stream, "%-124s", "MATLAB 5.0 MAT-file, written by Polyad");
    put_bytes(&to, (uint16_t[]){MAT_FT_MAT5, 'M' << 8 | 'I'}, 4);
    for (int64_t i = 0; i < file->count; i++)
        put_array(&to, file->variables[i].value, file->variables[i].value->name);
    return POLYAD_OK;
}

// matio logs its failures, and often returns success all the same.
static char matio_error[200];

static void keep_matio_error(int level, const char *message) {
    if (level <= MATIO_LOG_LEVEL_CRITICAL && !*matio_error)
        snprintf(matio_error, sizeof matio_error, "%.*s", (int)strcspn(message, "\n"), message);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type in older releases of matio
static void keep_older_matio_error(int level, char *message) {
    keep_matio_error(level, message);
}

static void watch_matio(void) {
    *matio_error = '\0';
    Mat_LogInitFunc("polyad",
                    _Generic(&Mat_LogInitFunc, int (*)(const char *, void (*)(int, char *))
                             : keep_older_matio_error, default
                             : keep_matio_error));
}

static polyad_status write_version73(const mat_file *file, const char *path) {
    watch_matio();
    mat_t *handle = Mat_CreateVer(path, NULL, MAT_FT_MAT73);
    if (!handle)
        return system_failure();
    watch_writes();
    polyad_status status = POLYAD_OK;
    for (int64_t i = 0; i < file->count && status == POLYAD_OK; i++) {
        matvar_t *value = file->variables[i].value;
        mat_widen_texts(value);
        const bool failed = Mat_VarWrite(handle, value, MAT_COMPRESSION_NONE) != 0;
        status = check_writes();
        if (status == POLYAD_OK && failed)
            status = FAIL(POLYAD_ERROR_IO, "matio cannot write %s: %s", value->name,
                          *matio_error ? matio_error : "it gives no reason");
    }
    Mat_Close(handle);
    return status ? status : check_writes();
}

// An object or a gap within a struct or cell becomes [], so that the others keep their places.
static void empty_objects(matvar_t *value, const char *path, name_list *lost) {
    const int64_t count = mat_member_count(value);
    for (int64_t i = 0; i < count; i++) {
        matvar_t **member = &mat_members(value)[i];
        if (!*member) {
            *member = mat_of_nothing();
        } else if (mat_is_object(*member)) {
            list_name(lost, mat_member_path(value, path, i));
            mat_replace(*member, mat_of_nothing());
        } else if (mat_member_count(*member) > 0) {
            empty_objects(*member, mat_member_path(value, path, i), lost);
        }
    }
}

polyad_status mat_save(const mat_file *file, const char *path) {
    mat_file written = {0};
    name_list lost = {0};
    bool is_large = false;
    for (int64_t i = 0; i < file->count; i++) {
        matvar_t *value = file->variables[i].value;
        if (mat_is_object(value)) {
            list_name(&lost, value->name);
            continue;
        }
        empty_objects(value, value->name, &lost);
        is_large |= content_bytes(value, value->name) > MOST_BYTES;
        mat_add(&written, value, 0, true);
    }
    if (lost.count > 0)
        NOTE("MATLAB objects and function handles are not written: %s.", listed_names(&lost));
    return is_large ? write_version73(&written, path)
                    : stream_write(path, write_version5, &written);
}
