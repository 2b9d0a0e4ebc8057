// A file's variables, which are read when they are asked for.
#include "cli/formats/mat/mat.h"

#include <stdlib.h>
#include <string.h>

void mat_swap(void *numbers, int64_t bytes, int64_t size) {
    unsigned char *at = numbers;
    for (int64_t i = 0; i + size <= bytes; i += size) {
        for (int64_t low = i, high = i + size - 1; low < high; low++, high--) {
            const unsigned char byte = at[low];
            at[low] = at[high];
            at[high] = byte;
        }
    }
}

void mat_note_surplus(int64_t bytes) {
    NOTE("The last %" PRId64 " bytes of the file are no whole variable, and are left out.", bytes);
}

// The header ends with the version and the letters "MI", each as one number of 16 bits.
polyad_status mat_open(const char *path, mat_file *file) {
    uint16_t end[2] = {0, 0};
    *file = (mat_file){.path = path};
    TRY(input_open(path, &file->stream, &file->size));
    char start[4] = "";
    if (file->size >= MAT_HEADER_BYTES) {
        TRY(input_read(file->stream, 0, sizeof start, start));
        TRY(input_read(file->stream, MAT_HEADER_BYTES - sizeof end, sizeof end, end));
    }
    if (memcmp(start, "\x89HDF", sizeof start) == 0) // h5py writes no header
        return mat_list_version73(file);
    const bool is_swapped = end[1] == ('I' << 8 | 'M');
    const int version = is_swapped ? end[0] << 8 : end[1] == ('M' << 8 | 'I') ? end[0] : 0;
    return version == MAT_FT_MAT5    ? mat_list_version5(file, is_swapped)
           : version == MAT_FT_MAT73 ? mat_list_version73(file)
                                     : mat_list_version4(file);
}

void mat_add(mat_file *file, matvar_t *value, int64_t position, bool is_loaded) {
    if (file->count == file->room) {
        file->room = 2 * file->count + 16;
        mat_entry *larger = KEPT(mat_entry, file->room);
        for (int64_t i = 0; i < file->count; i++)
            larger[i] = file->variables[i];
        file->variables = larger;
    }
    file->variables[file->count++] =
        (mat_entry){.value = value, .position = position, .is_loaded = is_loaded};
}

polyad_status mat_load(const mat_file *file, int64_t index) {
    mat_entry *variable = &file->variables[index];
    if (variable->is_loaded || mat_is_object(variable->value))
        return POLYAD_OK;
    matvar_t *value = NULL;
    const polyad_status status = file->load(file, variable, &value);
    variable->is_loaded = status == POLYAD_OK;
    if (variable->is_loaded)
        mat_replace(variable->value, value);
    else
        Mat_VarFree(value);
    return status;
}

polyad_status mat_load_all(const mat_file *file) {
    for (int64_t i = 0; i < file->count; i++)
        TRY(about_file(file->path, mat_load(file, i)));
    return POLYAD_OK;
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

// `place` gets the last struct on the way.
static matvar_t *descend(matvar_t *value, const char *at, mat_file *place) {
    while (value && *at && !mat_is_object(value)) {
        const bool has_index = *at == '(' || *at == '{';
        const int64_t index = take_index(&at);
        if (index < 0 || index >= mat_size(value))
            return NULL;
        if (value->class_type == MAT_C_CELL && has_index) {
            value = mat_cell(value, index);
        } else if (*at == '.') {
            const size_t length = strcspn(++at, ".({");
            place->owner = value;
            place->element = index;
            value = mat_field(value, keep_copy(at, length), index);
            at += length;
        } else {
            return NULL;
        }
    }
    return value;
}

polyad_status mat_choose(mat_file *file, const char *path, matvar_t **found) {
    const size_t length = strcspn(path, ".({");
    file->chosen = path;
    file->owner = *found = NULL;
    for (int64_t i = 0; i < file->count && !*found; i++) {
        const char *name = file->variables[i].value->name;
        if (strncmp(name, path, length) != 0 || name[length])
            continue;
        TRY(mat_load(file, i));
        *found = descend(file->variables[i].value, path + length, file);
    }
    return POLYAD_OK;
}

polyad_status mat_find(const mat_file *file, const char *path, matvar_t **found) {
    mat_file other = *file;
    return mat_choose(&other, path, found);
}

int64_t mat_neighbour_count(const mat_file *file) {
    return file->owner ? Mat_VarGetNumberOfFields(file->owner) : file->count;
}

matvar_t *mat_neighbour(const mat_file *file, int64_t index) {
    if (!file->owner)
        return file->variables[index].value;
    matvar_t **field = mat_members(file->owner) + file->element * mat_neighbour_count(file) + index;
    *field = *field ? *field : mat_of_nothing();
    mat_name(*field, Mat_VarGetStructFieldnames(file->owner)[index]);
    return *field;
}

polyad_status mat_load_neighbour(const mat_file *file, int64_t index) {
    return file->owner ? POLYAD_OK : mat_load(file, index);
}

polyad_status mat_find_beside(const mat_file *file, const char *name, matvar_t **found) {
    *found = mat_field(file->owner, name, file->element);
    return file->owner ? POLYAD_OK : mat_find(file, name, found);
}

matvar_t *mat_beside(const mat_file *file, const char *name) {
    matvar_t *found = NULL;
    mat_find_beside(file, name, &found);
    return found;
}

void mat_put_beside(mat_file *file, const char *name, matvar_t *value) {
    if (mat_beside(file, name))
        mat_replace(mat_beside(file, name), value);
    else if (file->owner)
        mat_set(file->owner, name, file->element, value);
    else
        mat_add(file, mat_variable(name, value), 0, true);
}
