// Decides which axis of a matrix is time, and which columns are channels.
#include "cli/formats/recording.h"

#include "cli/formats/table.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static polyad_status read_matrix(const char *path, const recording_options *options,
                                 table *matrix) {
    if (!has_extension(path, ".npy"))
        return table_read(path, options->decimal_mark, matrix);
    TRY(polyad_npy_load(path, &matrix->values));
    const polyad_tensor *values = &matrix->values;
    if (values->order != 2)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "%s: a recording has 2 dimensions, samples and channels, but this array has %d",
                    path, values->order);
    if (polyad_tensor_size(values) == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "%s: the array is empty", path);
    return POLYAD_OK;
}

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

static bool is_named_time(const char *name) {
    return name && (strncasecmp(name, "time", 4) == 0 || strcasecmp(name, "t") == 0);
}

static void swap(double *x, double *y) {
    const double kept = *x;
    *x = *y;
    *y = kept;
}

// A rising column that is named for time moves to the front, wherever it stands.
static void bring_time_forward(const table_axis *columns, recording *data) {
    const polyad_tensor *samples = &data->samples;
    double step = 0;
    int64_t time = 0;
    while (columns->names && time < columns->count &&
           !(is_named_time(columns->names[time]) && rises(samples, time, 0, &step)))
        time++;
    if (time == 0 || time == columns->count)
        return;
    json_array_append_new(
        data->assumptions,
        json_sprintf("The time in place %" PRId64 " counts as the first.", time + 1));
    for (; time > 0; time--) {
        for (int64_t t = 0; t < samples->extent[0]; t++) {
            double *value =
                (double *)samples->data + t * samples->stride[0] + time * samples->stride[1];
            swap(value, value - samples->stride[1]);
        }
        char *name = columns->names[time];
        columns->names[time] = columns->names[time - 1];
        columns->names[time - 1] = name;
        if (columns->steps)
            swap(&columns->steps[time], &columns->steps[time - 1]);
    }
}

// Counts the leading columns that are time. A table may have a row index before its time.
static int64_t count_time_columns(const table_axis *columns, const char *line, int choice,
                                  recording *data) {
    int64_t count = 0;
    for (; choice != TIME_COLUMN_NO && count < 2 && count + 1 < data->samples.extent[1]; count++) {
        double step = 0;
        const bool is_rising =
            rises(&data->samples, count, columns->steps ? columns->steps[count] : 0, &step);
        const bool is_chosen = choice == TIME_COLUMN_YES && count == 0;
        if (!is_chosen && step == 0 &&
            !(is_rising && columns->names && is_named_time(columns->names[count]))) {
            if (is_rising && count == 0)
                json_array_append_new(data->assumptions,
                                      json_sprintf("%s 1 rises, but unevenly, so it is a channel "
                                                   "(--time-column yes overrides).",
                                                   line));
            break;
        }
        data->interval = step;
        if (!is_chosen && step > 0)
            json_array_append_new(
                data->assumptions,
                json_sprintf(
                    "%s %" PRId64
                    " rises in equal steps of %.6g, so it is time (--time-column no overrides).",
                    line, count + 1, step));
        else if (!is_chosen)
            json_array_append_new(
                data->assumptions,
                json_sprintf("%s %" PRId64
                             " rises and is named so, so it is time (--time-column no overrides).",
                             line, count + 1));
    }
    return count;
}

static polyad_status describe_channels(const char *path, const table_axis *columns, int64_t first,
                                       recording *data) {
    const int64_t channels = data->samples.extent[1];
    data->names = calloc((size_t)channels, sizeof *data->names);
    data->rounding_steps = calloc((size_t)channels, sizeof *data->rounding_steps);
    if (!data->names || !data->rounding_steps)
        return OUT_OF_MEMORY();
    for (int64_t c = 0; c < channels; c++) {
        char numbered[32];
        snprintf(numbered, sizeof numbered, "ch%" PRId64, c + 1);
        const char *name =
            columns->names && *columns->names[first + c] ? columns->names[first + c] : numbered;
        json_auto_t *as_text = json_string(name);
        if (!as_text)
            return FAIL(POLYAD_ERROR_FORMAT,
                        "%s: the name of channel %" PRId64 " is not UTF-8; save the table as UTF-8",
                        path, c + 1);
        data->names[c] = strdup(name);
        if (!data->names[c])
            return OUT_OF_MEMORY();
        data->rounding_steps[c] = columns->steps ? columns->steps[first + c] : 0;
    }
    return POLYAD_OK;
}

polyad_status recording_read(const char *path, const recording_options *options, recording *data) {
    AUTO(table) matrix = {.assumptions = data->assumptions = json_array()};
    TRY(read_matrix(path, options, &matrix));
    data->samples = matrix.values;
    matrix.values.storage = NULL;
    const bool in_columns = options->samples_axis
                                ? options->samples_axis == SAMPLES_IN_COLUMNS
                                : data->samples.extent[1] > data->samples.extent[0];
    if (in_columns)
        TRY(polyad_permute(&data->samples, (int[]){1, 0}, &data->samples));
    if (!options->samples_axis)
        json_array_append_new(
            data->assumptions,
            json_sprintf("Samples are %s, the longer axis (--samples %s overrides).",
                         in_columns ? "columns" : "rows", in_columns ? "rows" : "columns"));
    const table_axis *channels = in_columns ? &matrix.rows : &matrix.columns;
    // A first column of text, such as timestamps, is left out already.
    const bool has_time_labels = !in_columns && matrix.rows.names;
    const int choice = has_time_labels && options->time_column == TIME_COLUMN_YES
                           ? TIME_COLUMN_NO
                           : options->time_column;
    if (!choice)
        bring_time_forward(channels, data);
    const int64_t skipped =
        count_time_columns(channels, in_columns ? "Row" : "Column", choice, data);
    TRY(polyad_slice(&data->samples, 1, skipped, data->samples.extent[1] - skipped, 1,
                     &data->samples));
    return describe_channels(path, channels, skipped, data);
}

void recording_free(recording *data) {
    for (int64_t c = 0; data->names && c < data->samples.extent[1]; c++)
        free(data->names[c]);
    free(data->names);
    free(data->rounding_steps);
    json_decref(data->assumptions);
    polyad_tensor_free(&data->samples);
}
