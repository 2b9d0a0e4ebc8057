// The axes of a MAT file's array. A vector beside it is one if it rises or falls throughout, and
// neither another such vector nor another mode has its length.
#include "cli/formats/mat/mat.h"

#include <string.h>

static polyad_status consider(const mat_file *file, const char *path, const matvar_t *shape,
                              const polyad_tensor *x, array_axis *axes, int *counts) {
    const int64_t length = mat_size(shape);
    if (!mat_is_numeric(shape) || shape->isComplex || shape->rank != 2 || length < 3 ||
        (shape->dims[0] != 1 && shape->dims[1] != 1))
        return POLYAD_OK;
    int mode = 0;
    int matches = 0;
    for (int n = 0; n < x->order; n++) {
        mode = x->extent[n] == length ? n : mode;
        matches += x->extent[n] == length;
    }
    matvar_t *value = NULL;
    if (matches == 1)
        TRY(mat_find(file, path, &value));
    if (!mat_is_numeric(value) || mat_size(value) != length)
        return POLYAD_OK;
    polyad_tensor view;
    TRY(mat_take_array(value, &view));
    const array_axis axis = axis_of(line_of("UTF-8", path, strlen(path)), &view);
    if (axis.places)
        axes[mode] = counts[mode]++ ? (array_axis){0} : axis;
    return POLYAD_OK;
}

polyad_status mat_read_axes(const recording *data, const polyad_tensor *x, array_axis *axes) {
    const mat_file *file = data->file;
    const char *dot = strrchr(file->chosen, '.');
    int counts[POLYAD_MAX_ORDER] = {0};
    if (!dot) {
        for (int64_t i = 0; i < file->count; i++)
            if (file->variables[i]->name)
                TRY(consider(file, keep_text("%s", file->variables[i]->name), file->variables[i], x,
                             axes, counts));
        return POLYAD_OK;
    }
    const char *owner = keep_text("%.*s", (int)(dot - file->chosen), file->chosen);
    matvar_t *structure = NULL;
    TRY(mat_find(file, owner, &structure));
    if (!structure || structure->class_type != MAT_C_STRUCT)
        return POLYAD_OK;
    for (unsigned f = 0; f < Mat_VarGetNumberOfFields(structure); f++) {
        const char *path = keep_text("%s.%s", owner, Mat_VarGetStructFieldnames(structure)[f]);
        matvar_t *field = NULL;
        TRY(mat_find(file, path, &field));
        TRY(consider(file, path, field, x, axes, counts));
    }
    return POLYAD_OK;
}
