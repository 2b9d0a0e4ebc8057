#include "cli/formats/mat/mat.h"

#include <math.h>
#include <string.h>

int64_t mat_size(const matvar_t *value) {
    size_t size = value && value->rank > 0;
    for (int n = 0; size && n < value->rank; n++)
        size *= value->dims[n];
    return (int64_t)size;
}

bool mat_is_numeric(const matvar_t *value) {
    return value && value->class_type >= MAT_C_DOUBLE && value->class_type <= MAT_C_UINT64;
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

static double entry(const void *entries, enum matio_classes kind, int64_t i) {
    switch (kind) {
    case MAT_C_DOUBLE:
        return ((const double *)entries)[i];
    case MAT_C_SINGLE:
        return ((const float *)entries)[i];
    case MAT_C_INT8:
        return ((const int8_t *)entries)[i];
    case MAT_C_UINT8:
        return ((const uint8_t *)entries)[i];
    case MAT_C_INT16:
        return ((const int16_t *)entries)[i];
    case MAT_C_UINT16:
        return ((const uint16_t *)entries)[i];
    case MAT_C_INT32:
        return ((const int32_t *)entries)[i];
    case MAT_C_UINT32:
        return ((const uint32_t *)entries)[i];
    case MAT_C_INT64:
        return (double)((const int64_t *)entries)[i];
    default:
        return (double)((const uint64_t *)entries)[i];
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
                ((double *)copy.data)[i * parts + part] = entry(entries, value->class_type, i);
        }
    }
    view->data = copy.data;
    return POLYAD_OK;
}

double mat_number(const matvar_t *value) {
    const bool is_number =
        mat_is_numeric(value) && !value->isComplex && value->data && mat_size(value) == 1;
    return is_number ? entry(value->data, value->class_type, 0) : NAN;
}

static const char *encoding_of(const matvar_t *text) {
    return text->data_type == MAT_T_UINT16 || text->data_type == MAT_T_UTF16 ? "UTF-16" : "UTF-8";
}

const char *mat_text(const matvar_t *value) {
    if (!isnan(mat_number(value)))
        return keep_text("%.15g", mat_number(value));
    return value && value->class_type == MAT_C_CHAR && value->data
               ? line_of(encoding_of(value), value->data, value->nbytes)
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
        return mat_text(Mat_VarGetCell(texts, (int)index));
    size_t size = texts->nbytes;
    const char *wide = recode(encoding_of(texts), "UTF-32LE", texts->data, &size);
    char *row = keep(1, size);
    size_t used = 0;
    for (size_t at = 4 * (size_t)index; at + 4 <= size; at += 4 * texts->dims[0], used += 4)
        memcpy(row + used, wide + at, 4);
    return line_of("UTF-32LE", row, used);
}

matvar_t *mat_field(matvar_t *structure, const char *name, int64_t index) {
    if (!structure || structure->class_type != MAT_C_STRUCT || !structure->data ||
        index >= mat_size(structure))
        return NULL;
    return Mat_VarGetStructFieldByName(structure, name, (size_t)index);
}
