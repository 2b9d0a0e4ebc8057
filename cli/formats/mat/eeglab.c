// EEGLAB's .set: a MAT file with the struct EEG, or with its fields as variables. The samples are
// channels x times x trials, in the field `data` or in the .fdt file that it names.
#include "cli/formats/mat/mat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static polyad_status find(const mat_file *file, const char *field, matvar_t **found) {
    return mat_find(file, keep_text("%s%s", file->chosen, field), found);
}

static polyad_status find_count(const mat_file *file, const char *field, double most,
                                int64_t *count) {
    matvar_t *value = NULL;
    TRY(find(file, field, &value));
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
    TRY(find(file, "data", &value));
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

static int by_sample(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

// Latencies count samples from 1, and a boundary lies half a sample before the stretch after it.
static void take_events(matvar_t *events, int64_t trials, recording *data) {
    const int64_t count = mat_field(events, "latency", 0) ? mat_size(events) : 0;
    data->annotations = KEPT(annotation, count);
    data->breaks = KEPT(int64_t, count + trials);
    for (int64_t i = 1; i < trials; i++)
        data->breaks[data->break_count++] = i * data->epoch_length;
    for (int64_t i = 0; i < count; i++) {
        const double sample = mat_number(mat_field(events, "latency", i)) - 1;
        const double samples = mat_number(mat_field(events, "duration", i));
        const char *text = mat_text(mat_field(events, "type", i));
        const bool is_boundary = strcmp(text, BOUNDARY) == 0; // its duration is that of the cut
        if (isfinite(sample))
            data->annotations[data->annotation_count++] = (annotation){
                sample / data->rate, samples > 0 && !is_boundary ? samples / data->rate : 0, text};
        if (is_boundary && trials == 1 && sample > 0 && sample <= (double)data->length - 1)
            data->breaks[data->break_count++] = (int64_t)ceil(sample);
    }
    qsort(data->breaks, (size_t)data->break_count, sizeof *data->breaks, by_sample);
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
    TRY(find(file, "srate", &value));
    data->rate = mat_number(value);
    if (!(data->rate > 0 && isfinite(data->rate)))
        return FAIL(POLYAD_ERROR_FORMAT, "its srate is not a positive number");
    TRY(find(file, "chanlocs", &value));
    data->channels = KEPT(channel, data->width);
    for (int64_t c = 0; c < data->width; c++)
        data->channels[c] = (channel){mat_text(mat_field(value, "labels", c)), "uV"};
    TRY(find(file, "event", &value));
    take_events(value, trials, data);
    return POLYAD_OK;
}

static matvar_t *events_of(const recording *data) {
    matvar_t *events = mat_struct(
        data->annotation_count,
        (const char *[]){"type", "latency", "duration", data->epoch_length ? "epoch" : NULL, NULL});
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const annotation mark = data->annotations[i];
        mat_set(events, "type", i, mat_of_text(mark.text));
        mat_set(events, "latency", i, mat_of_number(mark.onset * data->rate + 1));
        mat_set(events, "duration", i, mat_of_number(mark.duration * data->rate));
        if (data->epoch_length)
            mat_set(events, "epoch", i,
                    mat_of_number(
                        floor((mark.onset * data->rate + 0.5) / (double)data->epoch_length) + 1));
    }
    return events;
}

static matvar_t *new_set(const recording *data, matvar_t *samples) {
    matvar_t *set = mat_struct(
        1, (const char *[]){"setname", "filename", "filepath", "nbchan", "trials", "pnts", "srate",
                            "xmin", "xmax", "data", "icaact", "icawinv", "icasphere", "icaweights",
                            "chanlocs", "event", "epoch", NULL});
    const int64_t points = data->epoch_length ? data->epoch_length : data->length;
    const int64_t trials = data->length / points;
    matvar_t *locations = mat_struct(data->width, (const char *[]){"labels", NULL});
    for (int64_t c = 0; c < data->width; c++)
        mat_set(locations, "labels", c, mat_of_text(data->channels[c].name));
    mat_set(set, "setname", 0, mat_of_text(name_of(data->path)));
    mat_set(set, "nbchan", 0, mat_of_number((double)data->width));
    mat_set(set, "trials", 0, mat_of_number((double)trials));
    mat_set(set, "pnts", 0, mat_of_number((double)points));
    mat_set(set, "srate", 0, mat_of_number(data->rate));
    mat_set(set, "xmin", 0, mat_of_number(0));
    mat_set(set, "xmax", 0, mat_of_number((double)(points - 1) / data->rate));
    mat_set(set, "data", 0, samples);
    mat_set(set, "chanlocs", 0, locations);
    mat_set(set, "event", 0, events_of(data));
    return mat_variable("EEG", set);
}

static polyad_status replace(const mat_file *file, const char *field, matvar_t *value) {
    matvar_t *old = NULL;
    const polyad_status status = find(file, field, &old);
    if (old)
        mat_replace(old, value);
    else
        Mat_VarFree(value);
    return status;
}

// The samples go into the .set itself, so that one file is the whole result.
static polyad_status write_set(const recording *data, const char *path) {
    matvar_t *samples = NULL;
    if (strcasecmp(extension_of(path), "fdt") == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "write a .set, which holds the samples too");
    TRY(mat_of_samples(data, POLYAD_F32, true, &samples));
    if (!data->file || !data->is_whole) {
        for (int64_t c = 0; c < data->width; c++) {
            const char *unit = data->channels[c].unit;
            if (strcmp(unit, "V") == 0 || strcmp(unit, "mV") == 0) {
                NOTE("The values stay in %s, though EEGLAB takes them for microvolts.", unit);
                break;
            }
        }
        return mat_save(path, 1, (matvar_t *[]){new_set(data, samples)});
    }
    TRY(replace(data->file, "data", samples));
    TRY(replace(data->file, "datfile", mat_of_text("")));
    TRY(replace(data->file, "filename", mat_of_text(name_of(path))));
    TRY(replace(data->file, "icaact", mat_of_nothing()));
    return mat_save_whole(data->file, path);
}

const file_format EEGLAB_FORMAT = {"an EEGLAB set",
                                   " set fdt ",
                                   read_set,
                                   write_set,
                                   .needs_rate = true,
                                   .holds_names = true,
                                   .holds_annotations = true};
