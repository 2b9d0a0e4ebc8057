// A set is written by bringing the fields of the input's, or of an empty one, up to date. The
// samples go into the .set itself, so that one file is the whole result.
#include "cli/formats/mat/mat.h"
#include "cli/recording/positions.h"

#include <polyad/ica.h>

#include <math.h>
#include <string.h>
#include <strings.h>

static mat_file empty_set(const recording *data) {
    matvar_t *set = mat_struct(
        1, (const char *[]){"setname", "filename", "filepath", "nbchan", "trials", "pnts", "srate",
                            "xmin", "xmax", "data", "icaact", "icawinv", "icasphere", "icaweights",
                            "chanlocs", "event", "epoch", NULL});
    mat_set(set, "setname", 0, mat_of_text(name_of(data->path)));
    mat_set(set, "filename", 0, mat_of_nothing());
    mat_set(set, "event", 0, eeglab_events_of(data));
    mat_file file = {.path = data->path};
    mat_put_beside(&file, "EEG", set);
    file.owner = set;
    return file;
}

static void replace(const mat_file *file, const char *field, matvar_t *value) {
    if (mat_beside(file, field))
        mat_replace(mat_beside(file, field), value);
    else
        Mat_VarFree(value);
}

// `reject` and `stats` have a column for each epoch, and where a name ends in E, a row for each
// channel. Those on components, and the colours, do not.
static void pick_marks(const mat_file *file, int axis, int64_t length, index_list kept) {
    for (const char **name = (const char *[]){"reject", "stats", NULL}; *name; name++) {
        matvar_t *marks = mat_beside(file, *name);
        const int64_t count = mat_size(marks) == 1 ? Mat_VarGetNumberOfFields(marks) : 0;
        for (int64_t f = 0; f < count && f < mat_member_count(marks); f++) {
            const char *field = Mat_VarGetStructFieldnames(marks)[f];
            matvar_t *value = mat_members(marks)[f];
            const bool has_axis = axis == 0 ? strchr(field, 'E') && !strstr(field, "ica")
                                            : !strstr(field, "comp") && !strstr(field, "col");
            if (has_axis && mat_is_numeric(value) && (int64_t)value->dims[axis] == length)
                mat_pick(value, axis, kept);
        }
    }
}

static void update_channels(mat_file *file, const recording *data) {
    matvar_t *old = mat_beside(file, "chanlocs");
    const bool are_old = data->file && !data->is_sources;
    if (!are_old || !mat_field(old, "labels", 0) ||
        !mat_pick(old, mat_axis_of_length(old, mat_size(old)), channels_in_file(data))) {
        matvar_t *locations = mat_struct(data->width, (const char *[]){"labels", NULL});
        for (int64_t c = 0; c < data->width; c++)
            mat_set(locations, "labels", c, mat_of_text(data->channels[c].name));
        mat_put_beside(file, "chanlocs", locations);
    }
    if (are_old)
        pick_marks(file, 0, file->as_read.width, channels_in_file(data));
    mat_put_beside(file, "nbchan", mat_of_number((double)data->width));
    for (const char **field =
             (const char *[]){"icawinv", "icasphere", "icaweights", "icachansind", NULL};
         *field; field++)
        replace(file, *field, mat_of_nothing());
}

static void cut_epochs(const mat_file *file, const recording *data) {
    const int64_t points = file->as_read.epoch_length;
    const int64_t trials = file->as_read.length / points;
    const index_list kept =
        index_range(data->first_sample / points, data->epoch_length ? data->length / points : 0);
    matvar_t *epochs = mat_beside(file, "epoch");
    if (kept.count == 0 || !mat_pick(epochs, mat_axis_of_length(epochs, trials), kept))
        replace(file, "epoch", mat_of_nothing());
    pick_marks(file, 1, trials, kept);
}

static void update_times(mat_file *file, const recording *data) {
    const int64_t points = data->epoch_length ? data->epoch_length : data->length;
    const int64_t trials = data->length / points;
    const double slowing = data->file ? file->as_read.rate / data->rate : 1;
    const double old_start = mat_number(mat_beside(file, "xmin"));
    const bool keeps_start = (data->epoch_length || !data->is_cut) && !isnan(old_start);
    const double start = keeps_start ? old_start * slowing : 0;
    mat_put_beside(file, "srate", mat_of_number(data->rate));
    mat_put_beside(file, "pnts", mat_of_number((double)points));
    mat_put_beside(file, "trials", mat_of_number((double)trials));
    mat_put_beside(file, "xmin", mat_of_number(start));
    mat_put_beside(file, "xmax", mat_of_number(start + (double)(points - 1) / data->rate));
    if (mat_size(mat_beside(file, "times")) > 0) {
        double *times = KEPT(double, points);
        for (int64_t t = 0; t < points; t++)
            times[t] = 1000 * start + 1000 * (double)t / data->rate;
        replace(file, "times", mat_of_numbers(1, points, times));
    }
    matvar_t *epochs = mat_beside(file, "epoch");
    for (int64_t i = 0; data->has_new_rate && i < mat_size(epochs); i++) { // in milliseconds
        mat_scale(mat_field(epochs, "eventlatency", i), slowing);
        mat_scale(mat_field(epochs, "eventduration", i), slowing);
    }
}

polyad_status eeglab_write(const recording *data, const char *path) {
    if (strcasecmp(extension_of(path), "fdt") == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "write a .set, which holds the samples too");
    mat_file file = data->file ? *(const mat_file *)data->file : empty_set(data);
    matvar_t *samples = NULL;
    TRY(mat_load_all(&file));
    TRY(mat_of_samples(data, POLYAD_F32, true, data->epoch_length ? EPOCHS_LAST : 0, &samples));
    mat_put_beside(&file, "data", samples);
    replace(&file, "datfile", mat_of_text(""));
    replace(&file, "filename", mat_of_text(name_of(path)));
    replace(&file, "icaact", mat_of_nothing());
    const bool had_model = mat_size(mat_beside(&file, "icaweights")) > 0;
    if (had_model && data->model)
        NOTE("The set's earlier ICA is replaced, and its components' marks, classes and dipoles "
             "are emptied.");
    else if (had_model)
        NOTE("The set's earlier ICA (icaweights, icasphere and icawinv) %s.",
             data->is_whole ? "stays, though it may no longer fit the samples; icaact is emptied"
                            : "is emptied, since the channels differ");
    if (!data->file || !data->is_whole)
        update_channels(&file, data);
    matvar_t *locations = mat_beside(&file, "chanlocs");
    // Components are judged by their maps, so with a model the names may have to place the
    // channels.
    if (!has_positions(&file.as_read) && (has_positions(data) || data->model) &&
        mat_size(locations) == data->width && mat_field(locations, "labels", 0))
        TRY(eeglab_put_positions(data, locations));
    if (data->model)
        eeglab_put_model(data, &file);
    if (data->file && data->is_cut && file.as_read.epoch_length)
        cut_epochs(&file, data);
    if (data->file && data->is_cut)
        eeglab_cut_events(&file, data);
    if (!data->file || data->is_cut || data->has_new_rate)
        update_times(&file, data);
    const char *unit = data->channels->unit;
    if (*unit && polyad_unit_ratio(unit, "uV") != 1)
        NOTE("The values stay in %s, though EEGLAB takes them for microvolts.", unit);
    if (data->file && file.as_read.epoch_length && !data->epoch_length)
        NOTE("The time range cuts an epoch, so the set is continuous, without the field epoch "
             "and the marks in reject.");
    return mat_save(&file, path);
}
