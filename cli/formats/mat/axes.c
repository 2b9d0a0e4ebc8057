// The axes of a MAT file's array. A vector beside it is one if it rises or falls throughout, and
// neither another such vector nor another mode has its length.
#include "cli/formats/mat/mat.h"

#include <string.h>

static polyad_status consider(const mat_file *file, int64_t neighbour, const polyad_tensor *x,
                              array_axis *axes, int *counts) {
    matvar_t *value = mat_neighbour(file, neighbour);
    const int64_t length = mat_size(value);
    if (!mat_is_numeric(value) || value->isComplex || !mat_is_vector(value) || length < 3)
        return POLYAD_OK;
    int mode = 0;
    int matches = 0;
    for (int n = 0; n < x->order; n++) {
        mode = x->extent[n] == length ? n : mode;
        matches += x->extent[n] == length;
    }
    if (matches != 1)
        return POLYAD_OK;
    TRY(mat_load_neighbour(file, neighbour));
    const int owner = file->owner ? (int)(strrchr(file->chosen, '.') + 1 - file->chosen) : 0;
    const char *path = keep_text("%.*s%s", owner, file->chosen, value->name);
    polyad_tensor view;
    TRY(mat_take_array(value, &view));
    const array_axis axis = axis_of(line_of("UTF-8", path, strlen(path)), &view);
    if (axis.places)
        axes[mode] = counts[mode]++ ? (array_axis){0} : axis;
    return POLYAD_OK;
}

polyad_status mat_read_axes(const recording *data, const polyad_tensor *x, array_axis *axes) {
    const mat_file *file = data->file;
    int counts[POLYAD_MAX_ORDER] = {0};
    for (int64_t i = 0; !file->has_trials && i < mat_neighbour_count(file); i++)
        TRY(consider(file, i, x, axes, counts));
    return POLYAD_OK;
}
