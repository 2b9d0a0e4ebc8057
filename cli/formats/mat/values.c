#include "cli/formats/mat/mat.h"

#include <math.h>

int64_t mat_size(const matvar_t *value) {
    size_t size = value && value->rank > 0;
    for (int n = 0; size && n < value->rank; n++)
        size *= value->dims[n];
    return (int64_t)size;
}

bool mat_is_numeric(const matvar_t *value) {
    return value && value->class_type >= MAT_C_DOUBLE && value->class_type <= MAT_C_UINT64;
}

bool mat_is_real(const matvar_t *value) {
    return mat_is_numeric(value) && !value->isComplex && value->data && mat_size(value) > 0;
}

bool mat_is_object(const matvar_t *value) {
    return value && (value->class_type == MAT_C_OBJECT || value->class_type == MAT_C_OPAQUE ||
                     value->class_type == MAT_C_FUNCTION);
}

bool mat_is_vector(const matvar_t *value) {
    return value && value->rank == 2 && (value->dims[0] == 1 || value->dims[1] == 1);
}

int mat_axis_of_length(const matvar_t *value, int64_t length) {
    int axis = -1;
    int matches = 0;
    for (int n = 0; value && n < value->rank; n++) {
        axis = (int64_t)value->dims[n] == length ? n : axis;
        matches += (int64_t)value->dims[n] == length;
    }
    return matches == 1 ? axis : -1;
}

static polyad_tensor shape_of(const matvar_t *value, polyad_type type) {
    polyad_tensor shape = {
        .type = type, .order = value->rank < POLYAD_MAX_ORDER ? value->rank : POLYAD_MAX_ORDER};
    for (int n = 0; n < shape.order; n++) {
        shape.extent[n] = (int64_t)value->dims[n];
        shape.stride[n] = n == 0 ? 1 : shape.stride[n - 1] * shape.extent[n - 1];
    }
    return shape;
}

const char *mat_shape(const matvar_t *value) {
    const polyad_tensor shape = shape_of(value, POLYAD_F64);
    return shape_text(shape.order, shape.extent);
}

double mat_entry_at(const void *entries, enum matio_classes kind, int64_t index) {
    switch (kind) {
    case MAT_C_DOUBLE:
        return ((const double *)entries)[index];
    case MAT_C_SINGLE:
        return ((const float *)entries)[index];
    case MAT_C_INT8:
        return ((const int8_t *)entries)[index];
    case MAT_C_UINT8:
        return ((const uint8_t *)entries)[index];
    case MAT_C_INT16:
        return ((const int16_t *)entries)[index];
    case MAT_C_UINT16:
        return ((const uint16_t *)entries)[index];
    case MAT_C_INT32:
        return ((const int32_t *)entries)[index];
    case MAT_C_UINT32:
        return ((const uint32_t *)entries)[index];
    case MAT_C_INT64:
        return (double)((const int64_t *)entries)[index];
    default:
        return (double)((const uint64_t *)entries)[index];
    }
}

polyad_status mat_take_array(matvar_t *value, polyad_tensor *view) {
    const int64_t size = mat_size(value);
    if (value->rank > POLYAD_MAX_ORDER)
        return FAIL(POLYAD_ERROR_FORMAT, "the array has more than %d dimensions", POLYAD_MAX_ORDER);
    if (size == 0 || !value->data)
        return FAIL(POLYAD_ERROR_FORMAT, "the array is empty");
    const bool is_single = value->class_type == MAT_C_SINGLE;
    const mat_complex_split_t *split = value->data;
    *view = shape_of(value, value->isComplex ? (is_single ? POLYAD_C64 : POLYAD_C128)
                                             : (is_single ? POLYAD_F32 : POLYAD_F64));
    view->data = value->data;
    if (!value->isComplex && (is_single || value->class_type == MAT_C_DOUBLE))
        return POLYAD_OK;
    const int64_t parts = parts_of(view->type);
    polyad_tensor copy;
    TRY(keep_matrix(view->type, size, 1, &copy));
    for (int64_t part = 0; part < parts; part++) {
        const void *entries = !value->isComplex ? value->data : part ? split->Im : split->Re;
        for (int64_t i = 0; i < size; i++) {
            if (is_single)
                ((float *)copy.data)[i * parts + part] = ((const float *)entries)[i];
            else
                ((double *)copy.data)[i * parts + part] =
                    mat_entry_at(entries, value->class_type, i);
        }
    }
    view->data = copy.data;
    return POLYAD_OK;
}

double mat_number_at(const matvar_t *value, int64_t index) {
    return mat_is_real(value) && index < mat_size(value)
               ? mat_entry_at(value->data, value->class_type, index)
               : NAN;
}

double mat_number(const matvar_t *value) {
    return mat_size(value) == 1 ? mat_number_at(value, 0) : NAN;
}

matvar_t *mat_field(matvar_t *structure, const char *name, int64_t index) {
    if (!structure || structure->class_type != MAT_C_STRUCT || !structure->data ||
        index >= mat_size(structure))
        return NULL;
    return Mat_VarGetStructFieldByName(structure, name, (size_t)index);
}

int64_t mat_member_count(const matvar_t *value) {
    const bool has_members = value && value->data &&
                             (value->class_type == MAT_C_CELL || value->class_type == MAT_C_STRUCT);
    return has_members ? (int64_t)(value->nbytes / sizeof(void *)) : 0;
}

matvar_t **mat_members(const matvar_t *value) {
    return (matvar_t **)value->data;
}

matvar_t *mat_cell(const matvar_t *cell, int64_t index) {
    return index < mat_member_count(cell) && cell->class_type == MAT_C_CELL
               ? mat_members(cell)[index]
               : NULL;
}

const char *mat_member_path(matvar_t *value, const char *path, int64_t member) {
    const int64_t fields = Mat_VarGetNumberOfFields(value);
    if (fields == 0)
        return keep_text("%s{%" PRId64 "}", path, member + 1);
    const char *name = Mat_VarGetStructFieldnames(value)[member % fields];
    return mat_size(value) > 1 ? keep_text("%s(%" PRId64 ").%s", path, member / fields + 1, name)
                               : keep_text("%s.%s", path, name);
}
