// Decides which axis of a matrix is time, and which columns are channels.
#include "cli/formats/recording.h"

#include "cli/formats/time_axis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// The time columns of a file on disk are judged by about this many of its first entries.
static const int64_t OPENING_ENTRIES = 1 << 20;

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool has_samples_in_columns(const recording_options *options, const polyad_tensor *matrix) {
    return options->samples_axis ? options->samples_axis == SAMPLES_IN_COLUMNS
                                 : matrix->extent[1] > matrix->extent[0];
}

static polyad_status read_npy(const char *path, const recording_options *options,
                              polyad_tensor *values, recording *data) {
    polyad_tensor shape;
    TRY(polyad_npy_open(path, &shape, &data->file));
    if (shape.order != 2)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "%s: a recording has 2 dimensions, samples and channels, but this array has %d",
                    path, shape.order);
    if (polyad_tensor_size(&shape) == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "%s: the array is empty", path);
    data->is_transposed = has_samples_in_columns(options, &shape);
    data->length = shape.extent[data->is_transposed];
    const double bytes = (double)polyad_tensor_size(&shape) * (double)polyad_type_size(shape.type);
    if (bytes <= options->megabytes * 1e6) {
        polyad_npy_close(data->file);
        data->file = NULL;
        return polyad_npy_load(path, values);
    }
    const int64_t opening = OPENING_ENTRIES / shape.extent[!data->is_transposed] + 1;
    shape.extent[data->is_transposed] = opening < data->length ? opening : data->length;
    TRY(polyad_tensor_new(shape.type, 2, shape.extent, values));
    return polyad_npy_read_block(data->file, 0, 0, values);
}

static polyad_status read_matrix(const char *path, const recording_options *options, table *matrix,
                                 recording *data) {
    if (has_extension(path, ".npy"))
        return read_npy(path, options, &matrix->values, data);
    TRY(table_read(path, &options->table, matrix));
    data->is_transposed = has_samples_in_columns(options, &matrix->values);
    data->length = matrix->values.extent[data->is_transposed];
    return POLYAD_OK;
}

static polyad_status add_channel(const char *path, const table_axis *columns, int64_t column,
                                 recording *data) {
    const int64_t c = data->channels;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "ch%" PRId64, c + 1);
    const char *name =
        columns->names && *columns->names[column] ? columns->names[column] : numbered;
    json_auto_t *as_text = json_string(name);
    if (!as_text)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "%s: the name of channel %" PRId64 " is not UTF-8; save the table as UTF-8",
                    path, c + 1);
    data->rounding_steps[c] = columns->steps ? columns->steps[column] : 0;
    data->names[data->channels++] = strdup(name);
    return data->names[c] ? POLYAD_OK : OUT_OF_MEMORY();
}

// Leading time columns are sliced off, and channels move up over any later one.
static polyad_status keep_channels(const char *path, const table_axis *columns, const char *line,
                                   int choice, recording *data) {
    const int64_t count = data->samples.extent[1];
    data->names = calloc((size_t)count, sizeof *data->names);
    data->rounding_steps = calloc((size_t)count, sizeof *data->rounding_steps);
    if (!data->names || !data->rounding_steps)
        return OUT_OF_MEMORY();
    int64_t first = 0;
    for (int64_t column = 0; column < count; column++) {
        // A table may have a row index before its time.
        if (is_time_column(columns, column, data->channels == 0 && column < 2, line, choice,
                           data)) {
            first += data->channels == 0;
            continue;
        }
        polyad_tensor from;
        polyad_tensor to;
        TRY(polyad_select(&data->samples, 1, column, &from));
        TRY(polyad_select(&data->samples, 1, first + data->channels, &to));
        if (from.data != to.data)
            TRY(polyad_copy(&from, &to));
        TRY(add_channel(path, columns, column, data));
    }
    if (data->channels == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "%s: there is time, but no channel", path);
    data->first_channel = first;
    return polyad_slice(&data->samples, 1, first, data->channels, 1, &data->samples);
}

polyad_status recording_read(const char *path, const recording_options *options, recording *data) {
    AUTO(table) matrix = {.assumptions = data->assumptions = json_array()};
    TRY(read_matrix(path, options, &matrix, data));
    data->samples = matrix.values;
    matrix.values.storage = NULL;
    const bool in_columns = data->is_transposed;
    if (in_columns)
        TRY(polyad_permute(&data->samples, (int[]){1, 0}, &data->samples));
    if (!options->samples_axis)
        json_array_append_new(
            data->assumptions,
            json_sprintf("Samples are %s, the longer axis (--samples %s overrides).",
                         in_columns ? "columns" : "rows", in_columns ? "rows" : "columns"));
    // A first column of timestamps is left out already, as text.
    const bool has_stamps = !in_columns && matrix.rows.names && strchr(matrix.rows.names[0], ':');
    const int choice =
        has_stamps && options->time_column == TIME_COLUMN_YES ? 0 : options->time_column;
    return keep_channels(path, in_columns ? &matrix.rows : &matrix.columns,
                         in_columns ? "Row" : "Column", choice, data);
}

void recording_free(recording *data) {
    for (int64_t c = 0; c < data->channels; c++)
        free(data->names[c]);
    free(data->names);
    free(data->rounding_steps);
    json_decref(data->assumptions);
    polyad_npy_close(data->file);
    polyad_tensor_free(&data->samples);
}
