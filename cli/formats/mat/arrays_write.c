// A recording goes into the MAT file that it came from, whose other variables follow it; or else
// into a new one.
#include "cli/formats/mat/mat.h"

static matvar_t *annotations_of(const recording *data) {
    matvar_t *list =
        mat_struct(data->annotation_count, (const char *[]){"onset", "duration", "text", NULL});
    for (int64_t i = 0; i < data->annotation_count; i++) {
        mat_set(list, "onset", i, mat_of_number(data->annotations[i].onset));
        mat_set(list, "duration", i, mat_of_number(data->annotations[i].duration));
        mat_set(list, "text", i, mat_of_text(data->annotations[i].text));
    }
    return list;
}

static matvar_t *labels_of(const recording *data) {
    const char **names = KEPT(const char *, data->width);
    for (int64_t c = 0; c < data->width; c++)
        names[c] = data->channels[c].name;
    return mat_texts(data->width, names);
}

static polyad_status write_new(const recording *data, const char *path) {
    mat_file file = {0};
    matvar_t *samples = NULL;
    TRY(mat_of_samples(data, data->type, data->is_transposed,
                       stays_three_way(data) ? EPOCHS_LAST : 0, &samples));
    mat_put_beside(&file, "data", samples);
    if (data->has_names) {
        mat_put_beside(&file, "labels", labels_of(data));
        mat_put_beside(&file, "units", mat_texts(data->width, recording_units(data)));
    }
    if (data->rate > 0)
        mat_put_beside(&file, "rate", mat_of_number(data->rate));
    if (data->annotation_count > 0)
        mat_put_beside(&file, "annotations", annotations_of(data));
    return mat_save(&file, path);
}

typedef struct {
    int64_t length; // of an axis in the input; 0 if nothing is cut by it
    index_list kept;
} range;

typedef struct {
    range by[2]; // samples and epochs
    name_list cut, uncut;
} time_cut;

// What has one axis as long as the samples, or as the epochs, has an entry for each of them.
static void cut_value(matvar_t *value, const char *path, time_cut *job) {
    if (mat_size(value) == 1 && value->class_type == MAT_C_STRUCT)
        for (int64_t i = 0; i < mat_member_count(value); i++)
            cut_value(mat_members(value)[i], mat_member_path(value, path, i), job);
    if (mat_size(value) <= 1 || (value->class_type == MAT_C_CHAR && value->dims[0] == 1))
        return;
    for (int i = 0; i < 2; i++) {
        if (mat_pick(value, mat_axis_of_length(value, job->by[i].length), job->by[i].kept)) {
            list_name(&job->cut, path);
            return;
        }
    }
    if (value->class_type != MAT_C_CHAR)
        list_name(&job->uncut, path);
}

static matvar_t *first_beside(const mat_file *file, const char *const *names) {
    matvar_t *found = NULL;
    mat_find_first(file, names, &found);
    return found;
}

static void cut_neighbours(const mat_file *file, const recording *data) {
    const recording *old = &file->as_read;
    const int64_t points = old->epoch_length;
    const matvar_t *labels = first_beside(file, MAT_LABEL_NAMES);
    const matvar_t *times = first_beside(file, MAT_TIME_NAMES);
    const matvar_t *units = mat_beside(file, "units");
    matvar_t *marks = mat_beside(file, "annotations");
    time_cut job = {
        .by = {{.length = old->length, .kept = index_range(data->first_sample, data->length)}}};
    if (data->epoch_length && old->length / points != points)
        job.by[1] =
            (range){.length = old->length / points,
                    .kept = index_range(data->first_sample / points, data->length / points)};
    for (int64_t i = 0; i < mat_neighbour_count(file); i++) {
        matvar_t *value = mat_neighbour(file, i);
        const bool is_of_channels =
            (value == labels || value == units) && mat_text_count(value) == old->width;
        const bool is_within_epochs =
            value == times && data->epoch_length && mat_size(value) == points;
        if (!mat_holds_samples(file, value) && !is_of_channels && !is_within_epochs &&
            !(value == marks && mat_is_annotations(marks)))
            cut_value(value, keep_text("%s", value->name), &job);
    }
    if (job.cut.count > 0)
        NOTE("Cut to the time range with the samples: %s.", listed_names(&job.cut));
    if (job.uncut.count > 0)
        NOTE("Not cut or shifted, so any times or indices in them are still the input's: %s.",
             listed_names(&job.uncut));
}

static void keep_texts(matvar_t *texts, const mat_file *file, const recording *data) {
    if (mat_text_count(texts) != file->as_read.width)
        return;
    const index_list kept = channels_in_file(data);
    const int axis =
        texts->class_type == MAT_C_CELL ? mat_axis_of_length(texts, mat_size(texts)) : 0;
    if (mat_pick(texts, axis, kept))
        return;
    const char **lines = KEPT(const char *, kept.count);
    for (int64_t c = 0; c < kept.count; c++)
        lines[c] = mat_text_at(texts, kept.indices[c]);
    mat_replace(texts, mat_texts(kept.count, lines));
}

// So few entries may be as many as the channels by chance, so only names and units are cut.
static void keep_channels(const mat_file *file, const recording *data) {
    keep_texts(first_beside(file, MAT_LABEL_NAMES), file, data);
    keep_texts(mat_beside(file, "units"), file, data);
    name_list uncut = {0};
    for (int64_t i = 0; i < mat_neighbour_count(file); i++) {
        const matvar_t *value = mat_neighbour(file, i);
        if (!mat_holds_samples(file, value) && mat_axis_of_length(value, file->as_read.width) >= 0)
            list_name(&uncut, keep_text("%s", value->name));
    }
    if (uncut.count > 0)
        NOTE("Still with an entry for each of the input's channels: %s.", listed_names(&uncut));
}

static void update_rate(mat_file *file, const recording *data) {
    matvar_t *rate = first_beside(file, MAT_RATE_NAMES);
    if (rate)
        mat_replace(rate, mat_of_number(data->rate));
    else
        mat_put_beside(file, file->has_trials ? "fsample" : "rate", mat_of_number(data->rate));
    if (file->as_read.rate > 0 && !file->has_trials && first_beside(file, MAT_TIME_NAMES))
        NOTE("The times beside the samples stay those of the old rate.");
}

static polyad_status update_array(mat_file *file, const recording *data) {
    matvar_t *old = NULL;
    matvar_t *samples = NULL;
    TRY(mat_find(file, file->chosen, &old));
    TRY(mat_of_samples(data, data->type, data->is_transposed,
                       stays_three_way(data) ? data->epochs_axis : 0, &samples));
    if (data->is_cut)
        cut_neighbours(file, data);
    mat_replace(old, samples);
    matvar_t *marks = mat_beside(file, "annotations");
    const bool has_lost_epochs = data->epochs_axis && !data->epoch_length;
    if (marks ? mat_is_annotations(marks) && (data->is_cut || data->has_new_rate)
              : has_lost_epochs && data->annotation_count > 0)
        mat_put_beside(file, "annotations", annotations_of(data));
    return POLYAD_OK;
}

polyad_status mat_write(const recording *data, const char *path) {
    if (!data->file || data->is_sources)
        return write_new(data, path);
    mat_file file = *(const mat_file *)data->file;
    TRY(mat_load_all(&file));
    TRY(file.has_trials ? fieldtrip_update(&file, data) : update_array(&file, data));
    if (!data->is_whole)
        keep_channels(&file, data);
    if (data->has_new_rate)
        update_rate(&file, data);
    return mat_save(&file, path);
}
