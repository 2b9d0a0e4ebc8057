// A model as a folder. model.txt holds the format line, then one channel name on each line.
#include "ica/model.h"
#include "tensor/files/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1,
    TENSOR_COUNT = 3,
    LONGEST_DESCRIPTION = 16 << 20
};

static const char FORMAT_NAME[] = "polyad-ica ";
static const char DESCRIPTION_FILE[] = "model.txt";
static const char *const TENSOR_FILES[TENSOR_COUNT] = {"unmixing.npy", "mixing.npy", "mean.npy"};

static polyad_status write_description(const void *context, FILE *file) {
    const polyad_ica *model = context;
    fprintf(file, "%s%d\n", FORMAT_NAME, FORMAT_VERSION);
    for (int64_t c = 0; model->channel_names && c < model->mean.extent[0]; c++)
        fprintf(file, "%s\n", model->channel_names[c]);
    return POLYAD_OK;
}

static polyad_status write_files(void *context, const char *folder) {
    const polyad_ica *model = context;
    const polyad_tensor *const tensors[] = {&model->unmixing, &model->mixing, &model->mean};
    pd_path path;
    for (int i = 0; i < TENSOR_COUNT; i++) {
        PD_TRY(pd_path_join(folder, TENSOR_FILES[i], &path));
        PD_TRY(polyad_npy_save(tensors[i], path.text));
    }
    PD_TRY(pd_path_join(folder, DESCRIPTION_FILE, &path));
    return pd_file_write(path.text, write_description, model);
}

polyad_status polyad_ica_save(const polyad_ica *model, const char *folder) {
    PD_TRY(pd_check_model(model));
    return polyad_folder_write(folder, NULL, write_files, (void *)model);
}

// Ends the line at `*text`, moves on to the next, and returns it; NULL at the end.
static char *take_line(char **text) {
    char *line = *text;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}

// Gives the text after the format line.
static polyad_status read_description(pd_scope *scope, const char *path, char **names) {
    PD_AUTO(pd_file) file = NULL;
    int64_t size = 0;
    PD_TRY(pd_file_open(path, &file, &size));
    if (size > LONGEST_DESCRIPTION)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s is over 16 MiB, so it describes no model", path);
    *names = pd_scope_zeros(scope, size + 1, 1);
    PD_TRY(scope->status);
    if (fread(*names, 1, (size_t)size, file) != (size_t)size)
        return pd_file_error("read", path);
    const char *line = take_line(names);
    if (!line || strncmp(line, FORMAT_NAME, strlen(FORMAT_NAME)) != 0)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s does not start with \"%s\" and a version", path,
                       FORMAT_NAME);
    const char *version = line + strlen(FORMAT_NAME);
    if (strtol(version, NULL, 10) != FORMAT_VERSION)
        return PD_FAIL(POLYAD_ERROR_FORMAT,
                       "%s has format version %.20s, and this Polyad reads version %d", path,
                       version, FORMAT_VERSION);
    return POLYAD_OK;
}

static polyad_status read_names(const char *path, char *text, polyad_ica *model) {
    const int64_t channels = model->mean.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const char **names = pd_scope_array(&scope, channels, sizeof *names);
    PD_TRY(scope.status);
    int64_t count = 0;
    for (const char *name = take_line(&text); name; name = take_line(&text), count++)
        if (count < channels)
            names[count] = name;
    if (count != 0 && count != channels)
        return PD_FAIL(POLYAD_ERROR_FORMAT,
                       "%s names %" PRId64 " channels, but the model has %" PRId64, path, count,
                       channels);
    return pd_model_name_channels(count ? names : NULL, model);
}

polyad_status polyad_ica_load(const char *folder, polyad_ica *model) {
    PD_REQUIRE_POINTER(folder);
    PD_REQUIRE_POINTER(model);
    PD_AUTO(pd_scope) scope = {0};
    pd_path description;
    char *names = NULL;
    PD_TRY(pd_path_join(folder, DESCRIPTION_FILE, &description));
    PD_TRY(read_description(&scope, description.text, &names));
    PD_AUTO(polyad_ica) loaded = {0};
    polyad_tensor *const tensors[] = {&loaded.unmixing, &loaded.mixing, &loaded.mean};
    for (int i = 0; i < TENSOR_COUNT; i++) {
        pd_path path;
        PD_TRY(pd_path_join(folder, TENSOR_FILES[i], &path));
        PD_TRY(polyad_npy_load(path.text, tensors[i]));
    }
    if (pd_check_model(&loaded) != POLYAD_OK)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s: %s", folder, polyad_last_error());
    PD_TRY(read_names(description.text, names, &loaded));
    PD_HAND_OVER(loaded, model);
    return POLYAD_OK;
}
