// Changes to values in place.
#include "cli/formats/mat/mat.h"

#include <stdlib.h>
#include <string.h>

index_list index_range(int64_t first, int64_t count) {
    const index_list range = {.count = count, .indices = KEPT(int64_t, count)};
    for (int64_t i = 0; i < count; i++)
        range.indices[i] = first + i;
    return range;
}

index_list channels_in_file(const recording *data) {
    const index_list places = index_range(0, data->width);
    for (int64_t c = 0; c < data->width; c++)
        places.indices[c] = data->channels[c].number - 1;
    return places;
}

bool mat_pick(matvar_t *value, int axis, index_list chosen) {
    if (mat_size(value) == 0 || !value->data || axis < 0 || axis >= value->rank ||
        value->class_type == MAT_C_SPARSE || value->data_type == MAT_T_UTF8)
        return false;
    const int64_t members = mat_member_count(value);
    const size_t length = value->dims[axis];
    size_t runs = 1;
    for (int n = axis + 1; n < value->rank; n++)
        runs *= value->dims[n];
    const size_t slice = value->nbytes / runs / length;
    for (int part = 0; part <= (value->isComplex != 0); part++) {
        void **data = mat_part(&value->data, value->isComplex, part);
        char *picked = calloc(runs * (size_t)chosen.count * slice + 1, 1);
        if (!picked)
            end_without_memory();
        for (size_t i = 0; i < runs * (size_t)chosen.count; i++) {
            const size_t index = (size_t)chosen.indices[i % (size_t)chosen.count];
            if (index >= length)
                continue;
            char *from = (char *)*data + (i / (size_t)chosen.count * length + index) * slice;
            memcpy(picked + i * slice, from, slice);
            memset(from, 0, slice);
        }
        for (int64_t i = 0; i < members; i++)
            Mat_VarFree(mat_members(value)[i]);
        free(*data);
        *data = picked;
    }
    value->dims[axis] = (size_t)chosen.count;
    value->nbytes = runs * (size_t)chosen.count * slice;
    return true;
}

double *mat_doubles(matvar_t *value) {
    if (!mat_is_real(value))
        return NULL;
    if (value->class_type != MAT_C_DOUBLE) {
        matvar_t *wide = mat_new(MAT_C_DOUBLE, value->rank, value->dims);
        if (mat_allocate(wide) != POLYAD_OK)
            end_without_memory();
        for (int64_t i = 0; i < mat_size(value); i++)
            ((double *)wide->data)[i] = mat_number_at(value, i);
        mat_replace(value, wide);
    }
    return value->data;
}

void mat_scale(matvar_t *value, double factor) {
    double *numbers = mat_doubles(value);
    for (int64_t i = 0; i < mat_size(value) && (numbers || mat_cell(value, 0)); i++) {
        if (numbers)
            numbers[i] *= factor;
        else
            mat_scale(mat_cell(value, i), factor);
    }
}
