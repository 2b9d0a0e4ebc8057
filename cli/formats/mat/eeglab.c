// EEGLAB's .set: a MAT file with the struct EEG, or with its fields as variables. The samples are
// channels x times x trials, in the field `data` or in the .fdt file that it names.
#include "cli/formats/mat/mat.h"
#include "cli/recording/marks.h"

#include <math.h>

#include <string.h>
#include <strings.h>
#include <unistd.h>

polyad_status eeglab_find(const mat_file *file, const char *field, matvar_t **found) {
    return mat_find(file, keep_text("%s%s", file->chosen, field), found);
}

static polyad_status find_count(const mat_file *file, const char *field, double most,
                                int64_t *count) {
    matvar_t *value = NULL;
    TRY(eeglab_find(file, field, &value));
    const double number = mat_number(value);
    if (!(number >= 1 && number <= most) || number != floor(number))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "this is no EEGLAB data set: %s is not a whole number from 1 to %.0f", field,
                    most);
    *count = (int64_t)number;
    return POLYAD_OK;
}

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    const int64_t row_bytes = data->width * (int64_t)sizeof(float);
    return about_file(data->path, input_read(data->state, first * row_bytes,
                                             block->extent[0] * row_bytes, block->data));
}

// People rename both files, which leaves the old name in the .set.
static polyad_status open_samples(const char *path, const char *name, recording *data) {
    const char *stated =
        path_in(folder_of(path), name_of(strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name));
    const char *beside = keep_text("%.*sfdt", (int)(extension_of(path) - path), path);
    const char *chosen = access(beside, F_OK) == 0 ? beside : stated;
    if (strcasecmp(extension_of(chosen), "fdt") != 0)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its samples are in \"%s\", not in a .fdt file; save it again with EEGLAB",
                    name);
    FILE *stream = NULL;
    int64_t size = 0;
    TRY(about_file(chosen, input_open(chosen, &stream, &size)));
    if ((double)size != (double)data->length * (double)data->width * sizeof(float))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "it promises %" PRId64 " samples of %" PRId64 " channels, but %s has %" PRId64
                    " bytes; it is cut short or belongs to another set",
                    data->length, data->width, chosen, size);
    data->type = POLYAD_F32;
    data->fill = fill;
    data->state = stream;
    return POLYAD_OK;
}

static polyad_status take_samples(const mat_file *file, recording *data) {
    matvar_t *value = NULL;
    TRY(eeglab_find(file, "data", &value));
    if (!mat_is_numeric(value))
        return open_samples(file->path, mat_text(value), data);
    polyad_tensor stored;
    TRY(mat_take_array(value, &stored));
    if (stored.extent[0] != data->width ||
        polyad_tensor_size(&stored) / data->width != data->length)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its data is %s, which does not fit nbchan, pnts and trials", mat_shape(value));
    data->type = stored.type;
    data->samples = polyad_matrix_view(stored.type, stored.data, data->length, data->width);
    return POLYAD_OK;
}

// Latencies count samples from 1. A boundary's duration is that of what was cut out.
static void take_events(matvar_t *events, recording *data) {
    for (int64_t i = 0; mat_field(events, "latency", i); i++) {
        const double sample = mat_number(mat_field(events, "latency", i)) - 1;
        const double samples = mat_number(mat_field(events, "duration", i));
        const char *text = mat_text(mat_field(events, "type", i));
        if (isfinite(sample))
            add_annotation(data, (annotation){.onset = sample / data->rate,
                                              .duration = samples > 0 && !is_boundary(text)
                                                              ? samples / data->rate
                                                              : 0,
                                              .text = text});
    }
}

static polyad_status read_set(const char *path, const read_options *options, recording *data) {
    (void)options;
    if (strcasecmp(extension_of(path), "fdt") == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "a .fdt file has no header; give the .set beside it");
    mat_file *file = KEPT(mat_file, 1);
    matvar_t *value = NULL;
    int64_t points = 0;
    int64_t trials = 0;
    TRY(mat_open(path, file));
    TRY(mat_find(file, "EEG", &value));
    file->chosen = value ? "EEG." : "";
    TRY(find_count(file, "nbchan", MOST_CHANNELS, &data->width));
    TRY(find_count(file, "pnts", 0x1p38, &points));
    TRY(find_count(file, "trials", 0x1p24, &trials));
    data->file = file;
    data->length = points * trials;
    data->epoch_length = trials > 1 ? points : 0;
    TRY(take_samples(file, data));
    TRY(eeglab_find(file, "srate", &value));
    data->rate = mat_number(value);
    if (!(data->rate > 0 && isfinite(data->rate)))
        return FAIL(POLYAD_ERROR_FORMAT, "its srate is not a positive number");
    TRY(eeglab_find(file, "chanlocs", &value));
    data->channels = KEPT(channel, data->width);
    for (int64_t c = 0; c < data->width; c++)
        data->channels[c] = (channel){
            .name = mat_text(mat_field(value, "labels", c)), .unit = "uV", .number = c + 1};
    TRY(eeglab_find(file, "event", &value));
    take_events(value, data);
    data->breaks = KEPT(int64_t, trials);
    for (int64_t i = 1; i < trials; i++)
        data->breaks[data->break_count++] = i * points;
    return POLYAD_OK;
}

const file_format EEGLAB_FORMAT = {.name = "an EEGLAB set",
                                   .extensions = " set fdt ",
                                   .read = read_set,
                                   .write = eeglab_write,
                                   .needs_rate = true,
                                   .holds_names = true,
                                   .holds_annotations = true};
