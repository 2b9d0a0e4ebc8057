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
    AUTO(block_walk) walk = {&start};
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

polyad_status adapt_units(const recording *data, const json_t *units, double scale,
                          polyad_ica *model) {
    bool is_known = true;
    bool is_noted = false;
    for (int64_t c = 0; c < data->width; c++) {
        const char *own = data->channels[c].unit;
        const char *fitted = json_string_value(json_array_get(units, (size_t)c));
        const bool has_both = *own && fitted && *fitted;
        const double factor = scale > 0 ? scale : has_both ? unit_ratio(own, fitted) : 1;
        if (isnan(factor))
            return FAIL(POLYAD_ERROR_DATA,
                        "%s is in %s, but the model's is in %s; give their ratio with --scale",
                        data->channels[c].name, own, fitted);
        if (factor != 1 && scale == 0 && !is_noted) {
            NOTE("The model is converted from %s to the input's %s.", fitted, own);
            is_noted = true;
        }
        is_known &= has_both || scale > 0;
        TRY(scale_channel(c, factor, model));
    }
    return is_known ? POLYAD_OK : check_size(data, model);
}
