#include "cli/formats/matrix.h"

#include "cli/recording/clock.h"
#include "cli/recording/marks.h"

polyad_status check_stored_shape(const polyad_tensor *shape, const read_options *options,
                                 bool *is_recording) {
    const bool asks_for_samples = options->purpose == AS_RECORDING || options->rate > 0 ||
                                  options->samples_axis || options->epochs_axis;
    *is_recording = options->purpose != AS_ARRAY &&
                    (shape->order == 2 || (shape->order == 3 && asks_for_samples));
    if (options->purpose == AS_RECORDING && !*is_recording)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "a recording has 2 dimensions, samples and channels, or 3 with epochs, but "
                    "this array has %d; "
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

void break_at_epochs(recording *data) {
    for (int64_t t = data->epoch_length; t < data->length; t += data->epoch_length)
        add_break(data, t);
}

// `epochs` is a view of epochs x samples x channels. It is copied unless they follow one another.
static polyad_status join_epochs(const polyad_tensor *epochs, recording *data) {
    data->epoch_length = epochs->extent[1];
    data->length = epochs->extent[0] * epochs->extent[1];
    break_at_epochs(data);
    NOTE("The %s axis holds %" PRId64 " epochs of %" PRId64 " samples (--epochs %s overrides).",
         data->epochs_axis == EPOCHS_FIRST ? "first" : "last", epochs->extent[0], epochs->extent[1],
         data->epochs_axis == EPOCHS_FIRST ? "last" : "first");
    if (epochs->stride[0] == epochs->extent[1] * epochs->stride[1]) {
        data->samples.extent[0] = data->length;
        return POLYAD_OK;
    }
    TRY(keep_matrix(data->type, data->length, data->width, &data->samples));
    polyad_tensor room =
        polyad_tensor_view(data->type, data->samples.data, 3, epochs->extent, NULL);
    return polyad_copy(epochs, &room);
}

polyad_status recording_of_array(const stored_array *array, const read_options *options,
                                 recording *data) {
    bool is_recording = false;
    TRY(check_stored_shape(&array->values, options, &is_recording));
    data->samples = array->values;
    data->type = array->values.type;
    const bool has_epochs = array->values.order == 3;
    if (!is_recording && !(has_epochs && array->has_rate && options->purpose == AS_EITHER))
        return POLYAD_OK;
    polyad_tensor epochs = array->values;
    if (has_epochs) { // until they are joined, the first one stands for all
        data->epochs_axis = options->epochs_axis ? options->epochs_axis : array->epochs_axis;
        if (data->epochs_axis == EPOCHS_LAST)
            TRY(polyad_permute(&array->values, (int[]){2, 0, 1}, &epochs));
        data->samples =
            polyad_tensor_view(data->type, epochs.data, 2, epochs.extent + 1, epochs.stride + 1);
    }
    const int axis = options->samples_axis ? options->samples_axis : array->samples_axis;
    const bool by_shape = has_samples_in_columns(&data->samples, axis);
    int mode = 1 + by_shape;
    if (has_epochs && !axis)
        TRY(polyad_samples_mode(&epochs, &mode));
    const bool in_columns = data->is_transposed = mode == 2;
    if (in_columns)
        data->samples = transposed(&data->samples);
    if (!axis)
        NOTE("Samples are %s, %s (--samples %s overrides).", in_columns ? "columns" : "rows",
             in_columns == by_shape ? "the longer axis"
                                    : "since the other axis behaves like channels",
             in_columns ? "rows" : "columns");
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
    if (has_epochs && in_columns)
        TRY(polyad_permute(&epochs, (int[]){0, 2, 1}, &epochs));
    return has_epochs ? join_epochs(&epochs, data) : POLYAD_OK;
}

bool stays_three_way(const recording *data) {
    return data->epochs_axis && data->epoch_length && !data->is_sources;
}

polyad_status stored_view(const recording *data, bool in_columns, int epochs_axis,
                          polyad_tensor *room, polyad_tensor *view) {
    TRY(recording_view(data, 0, data->length, room, view));
    if (!epochs_axis) {
        *view = in_columns ? transposed(view) : *view;
        return POLYAD_OK;
    }
    TRY(polyad_reshape(view, 3, (int64_t[]){-1, data->epoch_length, data->width}, view));
    const int modes[] = {0, 1 + in_columns, 2 - in_columns, 0};
    return polyad_permute(view, modes + (epochs_axis == EPOCHS_LAST), view);
}
