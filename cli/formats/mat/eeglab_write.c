// A set is written by bringing the fields of the input's, or of an empty one, up to date. The
// samples go into the .set itself, so that one file is the whole result.
#include "cli/formats/mat/mat.h"

#include <polyad/ica.h>

#include <math.h>
#include <string.h>
#include <strings.h>

static const mat_file *empty_set(const recording *data) {
    matvar_t *set = mat_variable(
        "EEG", mat_struct(1, (const char *[]){"setname", "filename", "filepath", "nbchan", "trials",
                                              "pnts", "srate", "xmin", "xmax", "data", "icaact",
                                              "icawinv", "icasphere", "icaweights", "chanlocs",
                                              "event", "epoch", NULL}));
    mat_set(set, "setname", 0, mat_of_text(name_of(data->path)));
    mat_set(set, "xmin", 0, mat_of_number(0));
    const mat_file file = {.path = data->path,
                           .count = 1,
                           .variables = keep_copy(&set, sizeof(void *)),
                           .is_loaded = keep_copy(&(bool){true}, sizeof(bool)),
                           .chosen = "EEG."};
    return keep_copy(&file, sizeof file);
}

// All variables are loaded by now, so a search cannot fail.
static matvar_t *field_of(const mat_file *file, const char *field) {
    matvar_t *found = NULL;
    eeglab_find(file, field, &found);
    return found;
}

static void replace(const mat_file *file, const char *field, matvar_t *value) {
    if (field_of(file, field))
        mat_replace(field_of(file, field), value);
    else
        Mat_VarFree(value);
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

static void update_channels(const mat_file *file, const recording *data) {
    matvar_t *old = field_of(file, "chanlocs");
    const bool has_places = data->channels->number > 0 && mat_field(old, "labels", 0);
    index_list kept = {.count = data->width, .indices = KEPT(int64_t, data->width)};
    for (int64_t c = 0; c < data->width; c++)
        kept.indices[c] = data->channels[c].number - 1;
    matvar_t *locations = has_places ? mat_elements(old, kept)
                                     : mat_struct(data->width, (const char *[]){"labels", NULL});
    for (int64_t c = 0; c < data->width; c++)
        mat_set(locations, "labels", c, mat_of_text(data->channels[c].name));
    replace(file, "chanlocs", locations);
    replace(file, "nbchan", mat_of_number((double)data->width));
    for (const char **field =
             (const char *[]){"icawinv", "icasphere", "icaweights", "icachansind", NULL};
         *field; field++)
        replace(file, *field, mat_of_nothing());
}

static void update_times(const mat_file *file, const recording *data) {
    const int64_t points = data->epoch_length ? data->epoch_length : data->length;
    const int64_t trials = data->length / points;
    const double old_rate = mat_number(field_of(file, "srate"));
    const double start =
        data->epoch_length ? mat_number(field_of(file, "xmin")) * old_rate / data->rate : 0;
    replace(file, "srate", mat_of_number(data->rate));
    replace(file, "pnts", mat_of_number((double)points));
    replace(file, "trials", mat_of_number((double)trials));
    replace(file, "xmin", mat_of_number(start));
    replace(file, "xmax", mat_of_number(start + (double)(points - 1) / data->rate));
    replace(file, "times", mat_of_nothing());
    if (data->file && !data->is_cut)
        return;
    matvar_t *epochs = field_of(file, "epoch");
    index_list kept = {.count = trials, .indices = KEPT(int64_t, trials)};
    for (int64_t i = 0; i < trials; i++)
        kept.indices[i] = data->first_sample / points + i;
    const bool has_epochs = trials > 1 && epochs && epochs->class_type == MAT_C_STRUCT;
    replace(file, "epoch", has_epochs ? mat_elements(epochs, kept) : mat_of_nothing());
    replace(file, "event", events_of(data));
}

polyad_status eeglab_write(const recording *data, const char *path) {
    if (strcasecmp(extension_of(path), "fdt") == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "write a .set, which holds the samples too");
    const mat_file *file = data->file ? data->file : empty_set(data);
    matvar_t *samples = NULL;
    TRY(mat_load_all(file));
    TRY(mat_of_samples(data, POLYAD_F32, true, &samples));
    replace(file, "data", samples);
    replace(file, "datfile", mat_of_text(""));
    replace(file, "filename", mat_of_text(name_of(path)));
    replace(file, "icaact", mat_of_nothing());
    if (!data->file || !data->is_whole)
        update_channels(file, data);
    if (!data->file || data->is_cut || data->has_new_rate)
        update_times(file, data);
    const char *unit = data->channels->unit;
    if (*unit && polyad_unit_ratio(unit, "uV") != 1)
        NOTE("The values stay in %s, though EEGLAB takes them for microvolts.", unit);
    return mat_save_whole(file, NULL, path);
}
