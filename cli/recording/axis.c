#include "cli/recording/axis.h"

#include <math.h>
#include <stdlib.h>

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
    } else if (data->rate > 0) {
        TRY(keep_matrix(POLYAD_F64, count, 1, &times));
        for (int64_t i = 0; i < count; i++)
            ((double *)times.data)[i] = (double)i / data->rate;
        *axis = axis_of("seconds", &times);
    }
    return POLYAD_OK;
}

array_axis axis_of_channels(const recording *data) {
    double *numbers = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        char *end = NULL;
        numbers[c] = strtod(data->channels[c].name, &end);
        if (*end || end == data->channels[c].name)
            return (array_axis){0};
    }
    const polyad_tensor view = polyad_tensor_view(POLYAD_F64, numbers, 1, &data->width, NULL);
    return axis_of("the headings", &view);
}
