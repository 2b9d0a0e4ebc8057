#include "cli/recording/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 1 << 16
};

array_axis axis_of(const char *name, const polyad_tensor *values) {
    const int64_t count = polyad_tensor_size(values);
    if (count < 2 || is_complex_type(values->type))
        return (array_axis){0};
    double *places = KEPT(double, count);
    polyad_tensor copy =
        polyad_tensor_view(POLYAD_F64, places, values->order, values->extent, NULL);
    polyad_convert(values, POLYAD_F64, &copy);
    const double span = places[count - 1] - places[0];
    for (int64_t i = 1; i < count; i++)
        if (!isfinite(span) || !(copysign(1, span) * (places[i] - places[i - 1]) > 0))
            return (array_axis){0};
    return (array_axis){.name = name, .places = places};
}

polyad_status axis_of_samples(const recording *data, int64_t count, array_axis *axis) {
    polyad_tensor times;
    if (data->clock) {
        TRY(recording_view(data->clock, 0, count, keep_tensor(), &times));
        times = range_of(&times, 1, 0, 1);
        *axis = axis_of(data->has_names ? data->clock->channels->name : "time", &times);
    } else if (data->rate > 0 && !axis->labels) {
        TRY(keep_matrix(POLYAD_F64, count, 1, &times));
        for (int64_t i = 0; i < count; i++)
            ((double *)times.data)[i] = (double)i / data->rate;
        *axis = axis_of("seconds", &times);
    }
    return POLYAD_OK;
}

array_axis axis_of_labels(const char *name, int64_t count, const channel *labels) {
    double *numbers = KEPT(double, count);
    for (int64_t i = 0; i < count; i++) {
        char *text = keep_text("%s", labels[i].name);
        char *end = strchr(text, ',');
        if (end)
            *end = '.';
        numbers[i] = strtod(text, &end);
        if (*end || end == text)
            return (array_axis){.name = name, .labels = labels};
    }
    const polyad_tensor view = polyad_tensor_view(POLYAD_F64, numbers, 1, &count, NULL);
    return (array_axis){.name = name, .places = axis_of(name, &view).places, .labels = labels};
}

json_t *json_axes(const polyad_tensor *x, const array_axis *axes) {
    json_t *list = json_array();
    for (int n = 0; n < x->order; n++) {
        const array_axis *axis = &axes[n];
        if ((!axis->places && !axis->labels) || x->extent[n] > MOST_LISTED) {
            json_array_append_new(list, json_null());
            continue;
        }
        json_t *values = json_array();
        for (int64_t i = 0; i < x->extent[n]; i++)
            json_array_append_new(values, axis->places ? json_real(axis->places[i])
                                                       : json_text(axis->labels[i].name));
        json_array_append_new(
            list, json_pack("{so so}", "name", json_text(axis->name), "values", values));
    }
    return list;
}
