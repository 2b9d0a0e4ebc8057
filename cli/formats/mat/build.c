#include "cli/formats/mat/mat.h"

#include <stdlib.h>
#include <string.h>

// For small values only.
static matvar_t *made(matvar_t *value) {
    if (!value)
        end_without_memory();
    return value;
}

matvar_t *mat_new(enum matio_classes kind, int rank, const size_t *dims) {
    matvar_t *value = made(Mat_VarCalloc());
    if (!(value->dims = malloc((size_t)rank * sizeof *dims)))
        end_without_memory();
    memcpy(value->dims, dims, (size_t)rank * sizeof *dims);
    value->rank = rank;
    value->class_type = kind;
    value->data_type = mat_type_of(kind);
    value->data_size = (int)(kind == MAT_C_CELL ? sizeof(void *) : Mat_SizeOf(value->data_type));
    return value;
}

enum matio_types mat_type_of(enum matio_classes kind) {
    static const enum matio_types TYPES[MAT_C_OPAQUE + 1] = {
        [MAT_C_CELL] = MAT_T_CELL,     [MAT_C_STRUCT] = MAT_T_STRUCT, [MAT_C_CHAR] = MAT_T_UTF16,
        [MAT_C_SPARSE] = MAT_T_DOUBLE, [MAT_C_DOUBLE] = MAT_T_DOUBLE, [MAT_C_SINGLE] = MAT_T_SINGLE,
        [MAT_C_INT8] = MAT_T_INT8,     [MAT_C_UINT8] = MAT_T_UINT8,   [MAT_C_INT16] = MAT_T_INT16,
        [MAT_C_UINT16] = MAT_T_UINT16, [MAT_C_INT32] = MAT_T_INT32,   [MAT_C_UINT32] = MAT_T_UINT32,
        [MAT_C_INT64] = MAT_T_INT64,   [MAT_C_UINT64] = MAT_T_UINT64};
    return TYPES[kind];
}

void **mat_part(void **data, bool is_complex, int part) {
    mat_complex_split_t *split = *data;
    return !is_complex ? data : part ? &split->Im : &split->Re;
}

polyad_status mat_allocate(matvar_t *value) {
    const bool is_sparse = value->class_type == MAT_C_SPARSE;
    if (is_sparse && !(value->data = calloc(1, sizeof(mat_sparse_t))))
        return OUT_OF_MEMORY();
    void **data = is_sparse ? &((mat_sparse_t *)value->data)->data : &value->data;
    if (value->isComplex && !(*data = calloc(1, sizeof(mat_complex_split_t))))
        return OUT_OF_MEMORY();
    if (is_sparse)
        return POLYAD_OK;
    value->nbytes = (size_t)mat_size(value) * (size_t)value->data_size;
    for (int i = 0; i <= (value->isComplex != 0); i++)
        if (!(*mat_part(data, value->isComplex, i) = calloc(value->nbytes + 1, 1)))
            return OUT_OF_MEMORY();
    return POLYAD_OK;
}

// `entries` is column-major, and stays where it is kept.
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
                             int epochs_axis, matvar_t **value) {
    AUTO(polyad_tensor) room = {0};
    polyad_tensor samples;
    TRY(stored_view(data, in_columns, epochs_axis, &room, &samples));
    return wrap_copy(&samples, type, value);
}

matvar_t *mat_of_numbers(int64_t rows, int64_t columns, const double *numbers) {
    return made(Mat_VarCreate(NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2,
                              (size_t[]){(size_t)rows, (size_t)columns}, (void *)numbers, 0));
}

matvar_t *mat_of_number(double number) {
    return mat_of_numbers(1, 1, &number);
}

matvar_t *mat_of_nothing(void) {
    return mat_of_numbers(0, 0, NULL);
}

matvar_t *mat_new_struct(int rank, const size_t *dims, const char *const *fields) {
    unsigned count = 0;
    while (fields[count])
        count++;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // its successor is not in matio 1.5.28
    return made(Mat_VarCreateStruct(NULL, rank, (size_t *)dims, (const char **)fields, count));
#pragma GCC diagnostic pop
}

matvar_t *mat_struct(int64_t count, const char *const *fields) {
    return mat_new_struct(2, (size_t[]){count > 0, (size_t)count}, fields);
}

void mat_set(matvar_t *structure, const char *field, int64_t index, matvar_t *value) {
    const unsigned count = Mat_VarGetNumberOfFields(structure);
    unsigned f = 0;
    while (f < count && strcmp(Mat_VarGetStructFieldnames(structure)[f], field) != 0)
        f++;
    if (f == count && Mat_VarAddStructField(structure, field) != 0)
        end_without_memory();
    matvar_t **member = mat_members(structure) + index * (count + (f == count)) + f;
    Mat_VarFree(*member);
    *member = value;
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

void mat_name(matvar_t *value, const char *name) {
    free(value->name);
    if (!(value->name = strdup(name)))
        end_without_memory();
}

matvar_t *mat_variable(const char *name, matvar_t *value) {
    if (name)
        mat_name(value, name);
    release_later(value, free_variable);
    return value;
}
