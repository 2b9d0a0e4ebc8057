// A recording under a model: its sources, or what is left without some of them.
#include "cli/recording/derived.h"

typedef struct {
    recording input;
    const polyad_ica *model;
    index_list columns, removed;
    polyad_tensor *room;
} application;

static polyad_status fill_sources(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const application *job = data->state;
    polyad_tensor samples;
    polyad_tensor sources = *block;
    TRY(recording_view(&job->input, first, block->extent[0], job->room, &samples));
    return about_samples(&job->input, polyad_ica_transform(job->model, &samples, &sources));
}

recording recording_sources(const recording *data, const polyad_ica *model) {
    const application job = {.input = *data, .model = model, .room = keep_tensor()};
    recording sources = recording_derived(data, fill_sources, &job, sizeof job);
    sources.width = model->unmixing.extent[0];
    sources.channels = KEPT(channel, sources.width);
    for (int64_t j = 0; j < sources.width; j++)
        sources.channels[j] = (channel){.name = keep_text("IC%" PRId64, j + 1), .unit = ""};
    sources.has_names = sources.is_sources = true;
    sources.is_whole = sources.is_transposed = false;
    return sources;
}

static polyad_status fill_cleaned(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const application *job = data->state;
    polyad_tensor samples;
    TRY(recording_fill(&job->input, first, block));
    TRY(matrix_in_room(data->type, block->extent[0], job->columns.count, job->room, &samples));
    TRY(copy_columns(block, job->columns, false, &samples));
    const polyad_status status =
        polyad_ica_remove(job->model, &samples, job->removed.count, job->removed.indices, &samples);
    if (status == POLYAD_OK)
        return copy_columns(block, job->columns, true, &samples);
    const recording faulty = recording_columns(&job->input, job->columns);
    return about_samples(&faulty, status);
}

recording recording_with_model(const recording *data, index_list columns, const polyad_ica *model,
                               index_list removed) {
    recording result = *data;
    bool *is_removed = KEPT(bool, model->unmixing.extent[0]);
    for (int64_t i = 0; i < removed.count; i++)
        is_removed[removed.indices[i]] = true;
    result.model = model;
    result.is_removed = is_removed;
    result.channels = keep_copy(data->channels, (size_t)data->width * sizeof(channel));
    for (int64_t c = 0; c < columns.count; c++)
        result.channels[columns.indices[c]].in_model = c + 1;
    return result;
}

recording recording_cleaned(const recording *data, index_list columns, const polyad_ica *model,
                            index_list removed) {
    const application job = {.input = *data,
                             .model = model,
                             .columns = columns,
                             .removed = removed,
                             .room = keep_tensor()};
    const recording cleaned = recording_derived(data, fill_cleaned, &job, sizeof job);
    // EEGLAB has no place for more components than channels.
    return model->unmixing.extent[0] > columns.count
               ? cleaned
               : recording_with_model(&cleaned, columns, model, removed);
}
