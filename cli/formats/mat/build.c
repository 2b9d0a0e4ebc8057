#include "cli/formats/mat/mat.h"

#include <stdlib.h>
#include <string.h>

// matio makes small values only, since the entries of arrays stay where they are kept.
static matvar_t *made(matvar_t *value) {
    if (!value)
        end_without_memory();
    return value;
}

// `entries` is column-major.
static polyad_status wrap(const polyad_tensor *entries, matvar_t **value) {
    const bool is_single = entries->type == POLYAD_F32 || entries->type == POLYAD_C64;
    const int64_t size = polyad_tensor_size(entries);
    size_t dims[POLYAD_MAX_ORDER] = {1, 1};
    void *data = entries->data;
    for (int n = 0; n < entries->order; n++)
        dims[n] = (size_t)entries->extent[n];
    if (is_complex_type(entries->type)) {
        const polyad_type real = is_single ? POLYAD_F32 : POLYAD_F64;
        const polyad_tensor pairs =
            polyad_tensor_view(real, data, 2, (int64_t[]){2, size}, (int64_t[]){1, 2});
        polyad_tensor *parts = keep_tensor();
        TRY(polyad_copy(&pairs, parts));
        data = keep_copy(&(mat_complex_split_t){parts->data, range_of(parts, 0, 1, 1).data},
                         sizeof(mat_complex_split_t));
    }
    *value = made(Mat_VarCreate(
        NULL, is_single ? MAT_C_SINGLE : MAT_C_DOUBLE, is_single ? MAT_T_SINGLE : MAT_T_DOUBLE,
        entries->order < 2 ? 2 : entries->order, dims, data,
        MAT_F_DONT_COPY_DATA | (is_complex_type(entries->type) ? MAT_F_COMPLEX : 0)));
    return POLYAD_OK;
}

static polyad_status wrap_copy(const polyad_tensor *x, polyad_type type, matvar_t **value) {
    int modes[POLYAD_MAX_ORDER];
    polyad_tensor reversed;
    polyad_tensor *copy = keep_tensor();
    for (int n = 0; n < x->order; n++)
        modes[n] = x->order - 1 - n;
    TRY(polyad_permute(x, modes, &reversed));
    TRY(polyad_convert(&reversed, type, copy));
    TRY(polyad_permute(copy, modes, &reversed));
    return wrap(&reversed, value);
}

polyad_status mat_of_array(const polyad_tensor *x, matvar_t **value) {
    return wrap_copy(x, x->type, value);
}

polyad_status mat_of_samples(const recording *data, polyad_type type, bool in_columns,
                             matvar_t **value) {
    AUTO(polyad_tensor) room = {0};
    polyad_tensor samples;
    TRY(recording_view(data, 0, data->length, &room, &samples));
    if (in_columns && data->epoch_length > 0) {
        TRY(polyad_reshape(&samples, 3, (int64_t[]){-1, data->epoch_length, data->width},
                           &samples));
        TRY(polyad_permute(&samples, (int[]){2, 1, 0}, &samples));
    } else if (in_columns) {
        samples = transposed(&samples);
    }
    return wrap_copy(&samples, type, value);
}

matvar_t *mat_of_number(double number) {
    return made(Mat_VarCreate(NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){1, 1}, &number, 0));
}

matvar_t *mat_of_nothing(void) {
    return made(Mat_VarCreate(NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){0, 0}, NULL, 0));
}

matvar_t *mat_of_text(const char *text) {
    size_t size = strlen(text);
    char *wide = recode("UTF-8", "UCS-2", text, &size);
    return made(
        Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UTF16, 2, (size_t[]){size > 0, size / 2}, wide, 0));
}

matvar_t *mat_texts(int64_t count, const char *const *texts) {
    matvar_t *cell =
        made(Mat_VarCreate(NULL, MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){1, (size_t)count}, NULL, 0));
    for (int64_t i = 0; i < count; i++)
        Mat_VarSetCell(cell, (int)i, mat_of_text(texts[i]));
    return cell;
}

matvar_t *mat_struct(int64_t count, const char *const *fields) {
    unsigned field_count = 0;
    while (fields[field_count])
        field_count++;
    matvar_t *structure = made(Mat_VarCreateStruct(NULL, 2, (size_t[]){count > 0, (size_t)count},
                                                   (const char **)fields, field_count));
    for (int64_t i = 0; i < count; i++)
        for (unsigned f = 0; f < field_count; f++)
            mat_set(structure, fields[f], i, mat_of_nothing());
    return structure;
}

matvar_t *mat_elements(matvar_t *structure, index_list chosen) {
    const unsigned count = Mat_VarGetNumberOfFields(structure);
    const char **fields = KEPT(const char *, count + 1);
    for (unsigned f = 0; f < count; f++)
        fields[f] = Mat_VarGetStructFieldnames(structure)[f];
    matvar_t *copy = mat_struct(chosen.count, fields);
    for (int64_t i = 0; i < chosen.count; i++)
        for (const char **field = fields; *field; field++)
            if (mat_field(structure, *field, chosen.indices[i]))
                mat_set(copy, *field, i,
                        made(Mat_VarDuplicate(mat_field(structure, *field, chosen.indices[i]), 1)));
    return copy;
}

void mat_set(matvar_t *structure, const char *field, int64_t index, matvar_t *value) {
    Mat_VarFree(Mat_VarSetStructFieldByName(structure, field, (size_t)index, value));
}

void mat_replace(matvar_t *old, matvar_t *value) {
    const matvar_t content = *old;
    *old = *value;
    *value = content;
    value->name = old->name;
    old->name = content.name;
    Mat_VarFree(value);
}

static void free_variable(void *value) {
    Mat_VarFree(value);
}

matvar_t *mat_variable(const char *name, matvar_t *value) {
    if (name)
        value->name = strdup(name);
    release_later(value, free_variable);
    return value;
}
