#include "cli/formats/matrix.h"

#include "cli/recording/clock.h"

polyad_status check_stored_shape(const polyad_tensor *shape, const read_options *options,
                                 bool *is_recording) {
    *is_recording = options->purpose != AS_ARRAY && shape->order == 2;
    if (options->purpose == AS_RECORDING && !*is_recording)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "a recording has 2 dimensions, samples and channels, but this array has %d; "
                    "polyad decompose takes any",
                    shape->order);
    if (polyad_tensor_size(shape) == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "the array is empty");
    return POLYAD_OK;
}

bool has_samples_in_columns(const polyad_tensor *matrix, int samples_axis) {
    return samples_axis ? samples_axis == SAMPLES_IN_COLUMNS
                        : matrix->extent[1] > matrix->extent[0];
}

polyad_status recording_of_array(const stored_array *array, const read_options *options,
                                 recording *data) {
    bool is_recording = false;
    TRY(check_stored_shape(&array->values, options, &is_recording));
    data->samples = array->values;
    data->type = array->values.type;
    if (!is_recording)
        return POLYAD_OK;
    const int axis = options->samples_axis ? options->samples_axis : array->samples_axis;
    const bool in_columns = data->is_transposed = has_samples_in_columns(&array->values, axis);
    if (in_columns)
        data->samples = transposed(&array->values);
    if (!axis)
        NOTE("Samples are %s, the longer axis (--samples %s overrides).",
             in_columns ? "columns" : "rows", in_columns ? "rows" : "columns");
    data->length = data->samples.extent[0];
    data->width = data->samples.extent[1];
    if (data->width > MOST_CHANNELS)
        return FAIL(POLYAD_ERROR_FORMAT, "%" PRId64 " channels are past the limit of %d",
                    data->width, MOST_CHANNELS);
    channel *known = array->lines[!in_columns];
    data->channels = known ? known : KEPT(channel, data->width);
    const bool is_settled = array->has_stamps && !in_columns && options->time_column == CHOSEN_YES;
    if (options->time_column != CHOSEN_NO)
        find_clocks(options->time_column == CHOSEN_YES && !is_settled, data);
    return POLYAD_OK;
}
