#include "cli/commands/models.h"

#include "cli/formats/mat/mat.h"

#include <errno.h>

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
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    if (format_of(path) == &EEGLAB_FORMAT && !is_folder)
        return read_set(path, model);
    if (is_folder && stat(path_in(path, "model.txt"), &about) != 0 && errno == ENOENT)
        return FAIL(POLYAD_ERROR_FORMAT, "%s holds no ICA model, since it has no model.txt%s", path,
                    stat(path_in(path, "summary.json"), &about) == 0
                        ? "; its summary.json describes what it holds"
                        : "");
    TRY(polyad_ica_load(path, model));
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        input_protect(path_in(path, FILES[i]));
    return POLYAD_OK;
}
