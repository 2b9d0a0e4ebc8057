#include "cli/formats/mat/mat.h"

#include <stdlib.h>
#include <string.h>

enum {

    MOST_VARIABLES = 1 << 16,
    DEEPEST = 32,
    BEST_COMPRESSION = 1032 // of zlib
};

static const double MOST_ENTRIES = 0x1p31;

// matio logs its failures, and often returns success all the same.
static char matio_error[200];

// NOLINTNEXTLINE(readability-non-const-parameter): matio's type
static void keep_matio_error(int level, char *message) {
    if (level <= MATIO_LOG_LEVEL_CRITICAL && !*matio_error)
        snprintf(matio_error, sizeof matio_error, "%.*s", (int)strcspn(message, "\n"), message);
}

static void capture_matio_errors(void) {
    *matio_error = '\0';
    Mat_LogInitFunc("polyad", keep_matio_error);
}

static polyad_status check_matio_error(bool has_failed) {
    if (has_failed || *matio_error)
        return FAIL(POLYAD_ERROR_FORMAT, "the file is damaged or cut short (%s)",
                    *matio_error ? matio_error : "matio gives no reason");
    return POLYAD_OK;
}

static double count_entries(matvar_t *value, int depth) {
    if (!value || value->class_type == MAT_C_SPARSE)
        return 0;
    double entries = 1;
    for (int n = 0; n < value->rank; n++)
        entries *= (double)value->dims[n];
    if (value->class_type != MAT_C_STRUCT && value->class_type != MAT_C_CELL)
        return entries;
    const size_t members = value->data && depth < DEEPEST ? value->nbytes / sizeof(void *) : 0;
    entries = 0;
    for (size_t i = 0; i < members; i++)
        entries += count_entries(((matvar_t **)value->data)[i], depth + 1);
    return entries;
}

static void close_handle(void *handle) {
    Mat_Close(handle);
}

static polyad_status check_stated_size(const mat_file *file, matvar_t *value, int64_t size) {
    const bool may_be_packed = value->compression || Mat_GetVersion(file->handle) == MAT_FT_MAT73;
    const double entries = count_entries(value, 0);
    if (entries > (double)size * (may_be_packed ? BEST_COMPRESSION : 1))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "a variable promises %.0f entries, more than the file holds", entries);
    if (entries > MOST_ENTRIES)
        return FAIL(POLYAD_ERROR_MEMORY, "a variable has %.0f entries, past the limit of 2^31",
                    entries);
    return POLYAD_OK;
}

polyad_status mat_open(const char *path, mat_file *file) {
    FILE *stream = NULL;
    int64_t size = 0;
    TRY(input_open(path, &stream, &size));
    TRY(mat_check_lengths(stream, size));
    capture_matio_errors();
    *file = (mat_file){.path = path,
                       .handle = Mat_Open(path, MAT_ACC_RDONLY),
                       .count = 0,
                       .variables = keep(MOST_VARIABLES, sizeof(void *)),
                       .is_loaded = KEPT(bool, MOST_VARIABLES)};
    if (!file->handle)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "this is not a MAT file, or it is damaged; from Octave, save it with -v7");
    release_later(file->handle, close_handle);
    while (file->count < MOST_VARIABLES) {
        matvar_t *value = Mat_VarReadNextInfo(file->handle);
        if (!value && Mat_GetVersion(file->handle) == MAT_FT_MAT73 && file->count > 0)
            return POLYAD_OK; // where matio runs past the last variable, with an error
        if (!value)
            break;
        file->variables[file->count++] = mat_variable(NULL, value);
        TRY(check_stated_size(file, value, size));
    }
    return check_matio_error(false);
}

static bool is_readable(const matvar_t *value) {
    return value->name && *value->name && value->class_type != MAT_C_OBJECT &&
           value->class_type != MAT_C_OPAQUE && value->class_type != MAT_C_FUNCTION;
}

static polyad_status load(const mat_file *file, int64_t index) {
    matvar_t *value = file->variables[index];
    if (file->is_loaded[index] || !is_readable(value))
        return POLYAD_OK;
    file->is_loaded[index] = true;
    capture_matio_errors();
    return check_matio_error(Mat_VarReadDataAll(file->handle, value) != 0);
}

// Takes an index from 1, in braces or parentheses; without one it is the first.
static int64_t take_index(const char **at) {
    if (!**at || !strchr("({", **at))
        return 0;
    char *end = NULL;
    const long long index = strtoll(*at + 1, &end, 10);
    const bool is_closed = *end == (**at == '(' ? ')' : '}');
    *at = end + is_closed;
    return is_closed && index > 0 ? index - 1 : -1;
}

static matvar_t *descend(matvar_t *value, const char *at) {
    while (value && *at) {
        const bool has_index = *at == '(' || *at == '{';
        const int64_t index = take_index(&at);
        if (index < 0 || index >= mat_size(value))
            return NULL;
        if (value->class_type == MAT_C_CELL && has_index && value->data) {
            value = Mat_VarGetCell(value, (int)index);
        } else if (*at == '.') {
            const size_t length = strcspn(++at, ".({");
            value = mat_field(value, keep_copy(at, length), index);
            at += length;
        } else {
            return NULL;
        }
    }
    return value;
}

polyad_status mat_find(const mat_file *file, const char *path, matvar_t **found) {
    const size_t length = strcspn(path, ".({");
    *found = NULL;
    for (int64_t i = 0; i < file->count && !*found; i++) {
        const char *name = file->variables[i]->name;
        if (!name || strlen(name) != length || strncmp(name, path, length) != 0)
            continue;
        TRY(load(file, i));
        *found = is_readable(file->variables[i]) ? descend(file->variables[i], path + length)
                                                 : file->variables[i];
    }
    return POLYAD_OK;
}

// Version 5 opens everywhere, but holds at most 2 GiB in a variable. The header has no date, so
// that equal results are equal files.
polyad_status mat_save(const char *path, int64_t count, matvar_t *const *variables) {
    bool is_large = false;
    for (int64_t i = 0; i < count; i++)
        is_large |= Mat_VarGetSize(variables[i]) > 2000000000;
    capture_matio_errors();
    mat_t *handle = Mat_CreateVer(path, is_large ? NULL : "MATLAB 5.0 MAT-file, written by Polyad",
                                  is_large ? MAT_FT_MAT73 : MAT_FT_MAT5);
    if (!handle)
        return system_failure();
    watch_writes();
    polyad_status status = POLYAD_OK;
    for (int64_t i = 0; i < count && status == POLYAD_OK; i++) {
        const bool failed = Mat_VarWrite(handle, variables[i], MAT_COMPRESSION_NONE) != 0;
        status = check_writes();
        if (status == POLYAD_OK && failed)
            status =
                FAIL(POLYAD_ERROR_IO, "matio cannot write %s: %s", variables[i]->name, matio_error);
    }
    Mat_Close(handle);
    return status ? status : check_writes();
}

polyad_status mat_load_all(const mat_file *file) {
    for (int64_t i = 0; i < file->count; i++)
        TRY(about_file(file->path, load(file, i)));
    return POLYAD_OK;
}

polyad_status mat_save_whole(const mat_file *file, matvar_t *added, const char *path) {
    matvar_t **written = keep(file->count + 1, sizeof(void *));
    int64_t count = 0;
    TRY(mat_load_all(file));
    for (int64_t i = 0; i < file->count; i++) {
        matvar_t *value = file->variables[i];
        if (is_readable(value))
            written[count++] = value;
        else if (value->class_type != MAT_C_UINT8) // which is the objects' own workspace
            NOTE("A MATLAB object in the input is not written.");
    }
    written[count] = added;
    return mat_save(path, count + (added != NULL), written);
}
