// Tells the columns that hold time from those that are channels.
#include "cli/formats/matrix.h"
#include "cli/recording/units.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static double value_at(const polyad_tensor *samples, int64_t sample, int64_t column) {
    const int64_t at = sample * samples->stride[0] + column * samples->stride[1];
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

// Unix times betray their unit by their size.
static double seconds_in_unit(const channel *about, double first) {
    const double named =
        seconds_in_heading(about->unit && *about->unit ? about->unit : about->name);
    return named > 0 ? named : first > 1e17 ? 1e-9 : first > 1e14 ? 1e-6 : first > 1e11 ? 1e-3 : 1;
}

// The rate with the fewest digits that fits times of this precision.
static double plain_rate(double interval, double relative_error) {
    const double rate = 1 / interval;
    for (int digits = 1; isfinite(rate) && digits < DBL_DIG; digits++) {
        const double rounded = strtod(keep_text("%.*g", digits, rate), NULL);
        if (fabs(rounded - rate) <= relative_error * rate)
            return rounded;
    }
    return isfinite(rate) ? rate : 0;
}

static void take_rate(int64_t column, double step, recording *data) {
    const polyad_tensor *samples = &data->samples;
    const channel *about = &data->channels[column];
    const double last = value_at(samples, samples->extent[0] - 1, column);
    const double span = last - value_at(samples, 0, column);
    const double epsilon = samples->type == POLYAD_F32 ? FLT_EPSILON : 4 * DBL_EPSILON;
    const double rounding = step == round(step) ? 0 : fmax(about->step, last == round(last));
    const double error = fmin(rounding, step / 2) + epsilon * (fabs(last) + span);
    data->rate = plain_rate(step * seconds_in_unit(about, last), error / span);
}

static bool is_time(int64_t column, bool is_leading, int choice, recording *data) {
    channel *about = &data->channels[column];
    about->name = about->name ? about->name : "";
    const char *line = keep_text("%s %s", data->is_transposed ? "Row" : "Column",
                                 *about->name ? about->name : keep_text("%" PRId64, column + 1));
    const bool is_named = strncasecmp(about->name, "time", 4) == 0;
    const bool is_t = strcasecmp(about->name, "t") == 0;
    const bool is_chosen = choice == CHOSEN_YES && column == 0;
    if (!(is_leading || is_named || is_t))
        return false;
    double step = 0;
    const bool is_rising = rises(&data->samples, column, about->step, &step);
    if (!(is_chosen || is_named || step > 0 || (is_rising && is_t))) {
        if (is_rising)
            NOTE("%s rises, but unevenly, so it is a channel%s.", line,
                 column ? "" : " (--time-column yes overrides)");
        return false;
    }
    if (step > 0 && (step != 1 || is_named || is_t)) // a row index steps by 1
        take_rate(column, step, data);
    if (!is_chosen)
        NOTE("%s %s, so it is time%s (--time-column no overrides).", line,
             step > 0 ? keep_text("rises in equal steps of %.6g", step) : "is named so",
             step > 0 && data->rate > 0 ? keep_text(", at %.10g Hz", data->rate) : "");
    return true;
}

void find_time_channels(int choice, recording *data) {
    for (int64_t c = 0, times = 0; choice != CHOSEN_NO && c < data->width; c++) {
        // A table may have a row index before its time.
        if (is_time(c, times == c && c < 2, choice, data)) {
            data->channels[c].role = CHANNEL_TIME;
            times++;
        }
    }
}
