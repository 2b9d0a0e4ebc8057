#include "cli/run/earlier.h"

#include "cli/run/files.h"

#include <fnmatch.h>
#include <jansson.h>

// Anyone can add to a summary's list, so it is believed only for names like these.
static const char *const RESULT_NAMES[] = {
    "report.html",
    "model.txt",
    "unmixing.npy",
    "mixing.npy",
    "mean.npy",
    "sources.*",
    "white.*",
    "whitening.npy",
    "colouring.npy",
    "variances.npy",
    "component[1-9].wav",
    "component[1-9][0-9].wav",
    "core.*",
    "weights.*",
    "spectrum.*",
    "profiles.*",
    "rotation.*",
    "diagonals.*",
    "values.*",
    "vectors.*",
    "relative_errors.*",
    "tensors.*",
    "kinds.*",
    "complete.*",
    "factor.*",
    "factor[1-9].*",
    "factor1[0-9].*",
    "leverages[1-9].*",
    "leverages1[0-9].*",
    "residuals[1-9].*",
    "residuals1[0-9].*",
    "singular_values.*",
    "singular_values[1-9].*",
    "singular_values1[0-9].*",
};

static bool is_result_name(const char *name) {
    if (!name || fnmatch("*.*.*", name, 0) == 0) // such as a copy, sources.old.npy
        return false;
    for (size_t i = 0; i < sizeof RESULT_NAMES / sizeof *RESULT_NAMES; i++)
        if (fnmatch(RESULT_NAMES[i], name, FNM_PATHNAME) == 0)
            return true;
    return false;
}

// Known by the keys that every version has written. NULL for any other file.
static json_t *own_summary(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return NULL;
    json_auto_t *summary = json_load_file(path, 0, NULL);
    const bool is_own = json_is_string(json_object_get(summary, "method")) &&
                        json_is_string(json_object_get(summary, "input")) &&
                        json_is_array(json_object_get(summary, "assumptions")) &&
                        json_is_array(json_object_get(summary, "files"));
    return is_own ? json_incref(summary) : NULL;
}

bool has_foreign_summary(const char *folder) {
    const char *path = path_in(folder, SUMMARY_FILE);
    json_auto_t *summary = own_summary(path);
    return !summary && stat(path, &(struct stat){0}) == 0;
}

const char **earlier_results(const char *folder) {
    json_auto_t *summary = own_summary(path_in(folder, SUMMARY_FILE));
    const json_t *files = json_object_get(summary, "files");
    const char **names = KEPT(const char *, (int64_t)json_array_size(files) + 1);
    for (size_t i = 0, count = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        if (is_result_name(name))
            names[count++] = keep_text("%s", name);
    }
    return names;
}
