// NumPy's files, which the library reads and writes.
#include "cli/formats/matrix.h"

#include <sys/param.h>

// The time columns of a file on disk are judged by about this many of its first entries.
static const int64_t LEADING_ENTRIES = 1 << 20;

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    const polyad_tensor stored = transposed(block);
    const recording *whole = data->state;
    return whole->is_transposed ? polyad_npy_read_block(whole->state, 0, first, &stored)
                                : polyad_npy_read_block(whole->state, first, 0, block);
}

static void close_file(void *file) {
    polyad_npy_close(file);
}

static polyad_status read_npy(const char *path, const read_options *options, recording *data) {
    polyad_tensor shape;
    polyad_npy_file *file = NULL;
    bool is_recording = false;
    TRY(polyad_npy_open(path, &shape, &file));
    release_later(file, close_file);
    input_protect(path);
    TRY(about_file(path, check_stored_shape(&shape, options, &is_recording)));
    const double bytes = (double)polyad_tensor_size(&shape) * (double)polyad_type_size(shape.type);
    stored_array array = {.epochs_axis = EPOCHS_FIRST};
    if (polyad_npy_surplus(file) > 0)
        NOTE("The file is longer than its header says: %" PRId64
             " bytes after its array of %s are left out.",
             polyad_npy_surplus(file), shape_text(shape.order, shape.extent));
    if (!is_recording || shape.order == 3 || bytes <= memory_allowed(options, true) * 1e6) {
        polyad_tensor *values = keep_tensor();
        TRY(polyad_npy_load(path, values));
        array.values = *values;
        return about_file(path, recording_of_array(&array, options, data));
    }
    const bool in_columns = has_samples_in_columns(&shape, options->samples_axis);
    const int64_t length = shape.extent[in_columns];
    const int64_t width = shape.extent[!in_columns];
    shape.extent[in_columns] = MIN(length, LEADING_ENTRIES / width + 1);
    array.samples_axis = shape.extent[in_columns] > width ? 0 : SAMPLES_IN_ROWS + in_columns;
    TRY(keep_matrix(shape.type, shape.extent[0], shape.extent[1], &array.values));
    TRY(polyad_npy_read_block(file, 0, 0, &array.values));
    TRY(about_file(path, recording_of_array(&array, options, data)));
    data->length = length;
    data->state = file;
    *data = recording_derived(data, fill, data, sizeof *data);
    return POLYAD_OK;
}

static polyad_status write_npy(const recording *data, const char *path) {
    if (stays_three_way(data)) {
        AUTO(polyad_tensor) room = {0};
        polyad_tensor epochs;
        TRY(stored_view(data, data->is_transposed,
                        data->format == &NPY_FORMAT ? data->epochs_axis : EPOCHS_FIRST, &room,
                        &epochs));
        return polyad_npy_save(&epochs, path);
    }
    const polyad_source source = recording_source(data);
    return polyad_npy_save_source(&source, data->length, data->is_transposed, path);
}

const file_format NPY_FORMAT = {.name = "a .npy file",
                                .extensions = " npy ",
                                .read = read_npy,
                                .write = write_npy,
                                .write_array = polyad_npy_save,
                                .keeps_breaks = stays_three_way,
                                .holds_complex = true};
