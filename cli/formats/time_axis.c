#include "cli/formats/time_axis.h"

#include <float.h>
#include <math.h>
#include <strings.h>

static double value_at(const polyad_tensor *samples, int64_t sample, int64_t channel) {
    const int64_t at = sample * samples->stride[0] + channel * samples->stride[1];
    return samples->type == POLYAD_F32 ? ((float *)samples->data)[at]
                                       : ((double *)samples->data)[at];
}

// Whether a column rises throughout, and if so its step where that is even to within rounding.
static bool rises(const polyad_tensor *samples, int64_t column, double rounding_step,
                  double *step) {
    const int64_t count = samples->extent[0];
    *step = 0;
    if (count < 3 || (samples->type != POLYAD_F32 && samples->type != POLYAD_F64))
        return false;
    const double first = value_at(samples, 0, column);
    const double last = value_at(samples, count - 1, column);
    const double mean_step = (last - first) / (double)(count - 1);
    const double epsilon = samples->type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
    const double slack = fmax(mean_step / 100 + 2 * epsilon * fmax(fabs(first), fabs(last)),
                              fmin(4 * rounding_step, (last - first) / 100));
    bool is_even = true;
    for (int64_t t = 1; t < count; t++) {
        const double change = value_at(samples, t, column) - value_at(samples, t - 1, column);
        if (!(change >= 0))
            return false;
        is_even &= fabs(change - mean_step) <=
                   fmax(slack, mean_step >= 2 && change == round(change) ? 1 : 0);
    }
    *step = is_even ? mean_step : 0;
    return mean_step > 0;
}

bool is_time_column(const table_axis *columns, int64_t column, bool is_leading, const char *line,
                    int choice, recording *data) {
    const char *name = columns->names ? columns->names[column] : "";
    const bool is_named = strncasecmp(name, "time", 4) == 0;
    const bool is_chosen = choice == TIME_COLUMN_YES && column == 0;
    if (choice == TIME_COLUMN_NO || !(is_leading || is_named || strcasecmp(name, "t") == 0))
        return false;
    double step = 0;
    const bool is_rising =
        rises(&data->samples, column, columns->steps ? columns->steps[column] : 0, &step);
    const bool is_time =
        is_chosen || is_named || step > 0 || (is_rising && strcasecmp(name, "t") == 0);
    if (is_time && (data->interval == 0 || step != 1)) // a row index steps by 1
        data->interval = step;
    if (is_time && !is_chosen && step > 0)
        json_array_append_new(
            data->assumptions,
            json_sprintf(
                "%s %" PRId64
                " rises in equal steps of %.6g, so it is time (--time-column no overrides).",
                line, column + 1, step));
    else if (is_time && !is_chosen)
        json_array_append_new(data->assumptions,
                              json_sprintf("%s %" PRId64
                                           " is time, by its name (--time-column no overrides).",
                                           line, column + 1));
    else if (!is_time && is_rising)
        json_array_append_new(
            data->assumptions,
            json_sprintf("%s %" PRId64 " rises, but unevenly, so it is a channel%s.", line,
                         column + 1, column ? "" : " (--time-column yes overrides)"));
    return is_time;
}
