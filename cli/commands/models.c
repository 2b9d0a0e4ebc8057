#include "cli/commands/models.h"

#include "cli/formats/mat/mat.h"

polyad_status model_in_file(const recording *data, polyad_ica *model) {
    if (data->format != &EEGLAB_FORMAT || !data->file)
        return POLYAD_OK;
    return about_file(data->path, eeglab_take_model(data, model));
}

static polyad_status read_set(const char *path, polyad_ica *model) {
    const size_t noted = json_array_size(notes());
    recording data;
    TRY(recording_read(1, &path, &(read_options){0}, &data));
    drop_notes_after(noted); // they are about samples that are not used
    TRY(model_in_file(&data, model));
    return model->unmixing.data
               ? POLYAD_OK
               : FAIL(POLYAD_ERROR_FORMAT, "%s is no model, since its icaweights are empty", path);
}

polyad_status model_read(const char *path, polyad_ica *model) {
    static const char *const FILES[] = {"unmixing.npy", "mixing.npy", "mean.npy", "model.txt"};
    struct stat about;
    if (format_of(path) == &EEGLAB_FORMAT && !(stat(path, &about) == 0 && S_ISDIR(about.st_mode)))
        return read_set(path, model);
    TRY(polyad_ica_load(path, model));
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        input_protect(path_in(path, FILES[i]));
    return POLYAD_OK;
}
