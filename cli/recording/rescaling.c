#include "cli/recording/rescaling.h"

#include "cli/recording/units.h"

#include <math.h>
#include <sys/param.h>

enum {
    SAMPLED_LENGTH = 1 << 17,
    LARGEST_RATIO = 300 // units differ by 1000 or more
};

// Drift can make samples much larger than those of a filtered fit, so their changes are compared
// too.
static polyad_status check_size(const recording *data, const polyad_ica *model) {
    const recording start = recording_samples(data, 0, MIN(data->length, SAMPLED_LENGTH));
    const int64_t row = data->width * parts_of(data->type);
    double changes = 0;
    double size = 0;
    double expected = 0;
    channel_range *ranges = NULL;
    TRY(polyad_norm(&model->mixing, &expected));
    TRY(recording_ranges(&start, &ranges));
    for (int64_t c = 0; c < data->width; c++)
        size = hypot(size, ranges[c].deviation);
    AUTO(block_walk) walk = {.data = &start};
    while (size > LARGEST_RATIO * expected && block_walk_next(&walk))
        for (int64_t i = row; i < walk.count * row; i++)
            changes +=
                pow((walk.values[i] - walk.values[i - row]) / expected, 2) / (double)start.length;
    const bool is_smaller = size > 0 && size < expected / LARGEST_RATIO;
    if (is_smaller || sqrt(changes) > LARGEST_RATIO / 10.0)
        return FAIL(POLYAD_ERROR_DATA,
                    "its samples are %.2g times the size of the model's, as if in another unit; "
                    "say how many of the "
                    "model's units make one of the input's with --scale, even if that is 1",
                    size / expected);
    return walk.status;
}

static polyad_status scale_channel(int64_t c, double factor, polyad_ica *model) {
    polyad_tensor parts[] = {range_of(&model->mean, 0, c, 1), range_of(&model->mixing, 0, c, 1),
                             range_of(&model->unmixing, 1, c, 1)};
    for (int i = 0; i < 3; i++)
        TRY(polyad_scale((polyad_scalar){i < 2 ? 1 / factor : factor}, &parts[i], &parts[i]));
    return POLYAD_OK;
}

static const char *fitted_unit(const json_t *units, int64_t c) {
    const char *unit = json_string_value(json_array_get(units, (size_t)c));
    return unit ? unit : "";
}

// 1 where either unit is missing, and NaN where they are unlike.
static double stated_ratio(const recording *data, const json_t *units, int64_t c) {
    const char *own = data->channels[c].unit;
    return *own && *fitted_unit(units, c) ? unit_ratio(own, fitted_unit(units, c)) : 1;
}

polyad_status adapt_units(const recording *data, const json_t *units, double scale,
                          polyad_ica *model) {
    bool has_unlike = false;
    double *ratios = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        ratios[c] = stated_ratio(data, units, c);
        has_unlike |= isnan(ratios[c]);
    }
    bool is_noted = false;
    for (int64_t c = 0; c < data->width; c++) {
        const char *own = data->channels[c].unit;
        const char *fitted = fitted_unit(units, c);
        const double factor = scale > 0 && (isnan(ratios[c]) || !has_unlike) ? scale : ratios[c];
        if (isnan(factor))
            return FAIL(POLYAD_ERROR_DATA,
                        "%s is in %s, but the model's is in %s; give their ratio with --scale",
                        data->channels[c].name, own, fitted);
        if (factor != 1 && scale == 0 && !is_noted) {
            NOTE("The model is converted from %s to the input's %s.", fitted, own);
            is_noted = true;
        }
        TRY(scale_channel(c, factor, model));
    }
    // Even stated units can be wrong, as when a model was saved over the one they describe.
    return scale > 0 ? POLYAD_OK : check_size(data, model);
}
