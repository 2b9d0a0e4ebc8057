// An array of a MAT file as a recording or a tensor.
#include "cli/formats/mat/mat.h"

static polyad_status read_mat(const char *path, const read_options *options, recording *data) {
    mat_file *file = KEPT(mat_file, 1);
    matvar_t *chosen = NULL;
    matvar_t *times = NULL;
    stored_array array = {0};
    data->file = file;
    TRY(mat_open(path, file));
    TRY(mat_choose_array(options->variable, file, &chosen));
    if (chosen->class_type == MAT_C_CELL)
        return fieldtrip_read(file, chosen, options, data);
    TRY(mat_take_array(chosen, &array.values));
    TRY(mat_describe_array(file, options, &array));
    TRY(recording_of_array(&array, options, data));
    if (!data->channels)
        return POLYAD_OK;
    if (options->time_column != CHOSEN_NO)
        TRY(mat_find_first(file, MAT_TIME_NAMES, &times));
    return mat_describe_recording(file, times,
                                  data->epoch_length ? data->epoch_length : data->length, data);
}

static polyad_status write_array(const polyad_tensor *x, const char *path) {
    matvar_t *value = NULL;
    mat_file file = {0};
    TRY(mat_of_array(x, &value));
    mat_put_beside(&file, "data", value);
    return mat_save(&file, path);
}

static bool keeps_breaks(const recording *data) {
    const mat_file *file = data->file;
    return stays_three_way(data) || (file && file->has_trials && !data->is_sources);
}

const file_format MAT_FORMAT = {.name = "a MAT file",
                                .extensions = " mat ",
                                .read = read_mat,
                                .read_axes = mat_read_axes,
                                .write = mat_write,
                                .write_array = write_array,
                                .keeps_breaks = keeps_breaks,
                                .holds_complex = true,
                                .holds_names = true,
                                .holds_annotations = true};
