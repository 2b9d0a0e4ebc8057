// A model as a folder.
#include "ica/models/description.h"
#include "ica/models/summary.h"
#include "tensor/base/system.h"
#include "tensor/files/file.h"

#include <fnmatch.h>
#include <locale.h>
#include <string.h>

#if PD_HAS_XLOCALE_H
#include <xlocale.h>
#endif

enum {
    TENSOR_COUNT = 3
};

static const char DESCRIPTION_FILE[] = "model.txt";
static const char *const TENSOR_FILES[TENSOR_COUNT] = {"unmixing.npy", "mixing.npy", "mean.npy"};

// While one lives, this thread's numbers have a decimal point, whatever the program's locale.
typedef struct {
    locale_t own, earlier;
} plain_locale;

static polyad_status plain_locale_start(plain_locale *locale) {
    locale->own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale->own)
        return PD_FAIL(POLYAD_ERROR_MEMORY, "cannot allocate a locale");
    locale->earlier = uselocale(locale->own);
    return POLYAD_OK;
}

static void plain_locale_free(plain_locale *locale) {
    if (locale->own) {
        uselocale(locale->earlier);
        freelocale(locale->own);
    }
}

static polyad_status write_files(void *context, const char *folder) {
    const polyad_ica *model = context;
    const polyad_tensor *const tensors[] = {&model->unmixing, &model->mixing, &model->mean};
    pd_path path;
    for (int i = 0; i < TENSOR_COUNT; i++) {
        PD_TRY(pd_path_join(folder, TENSOR_FILES[i], &path));
        PD_TRY(polyad_npy_save(tensors[i], path.text));
    }
    PD_AUTO(plain_locale) locale = {0};
    PD_TRY(plain_locale_start(&locale));
    PD_TRY(pd_path_join(folder, DESCRIPTION_FILE, &path));
    return pd_file_write(path.text, pd_write_description, model);
}

// Anyone can add to a summary's list, so it is believed only for names like these.
static bool shows_a_model(const char *name) {
    static const char *const NAMES[] = {"report.html", "sources.*", "component[1-9].wav",
                                        "component[1-9][0-9].wav"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (fnmatch(NAMES[i], name, FNM_PATHNAME) == 0)
            return fnmatch("*.*.*", name, 0) != 0; // such as a copy, sources.old.npy
    return false;
}

static polyad_status holds_model(const char *folder, const polyad_ica *model, bool *holds) {
    const polyad_tensor *own = &model->unmixing;
    PD_AUTO(polyad_tensor) saved = {0};
    pd_path path;
    PD_TRY(pd_path_join(folder, TENSOR_FILES[0], &path));
    const polyad_status status = polyad_npy_load(path.text, &saved);
    *holds =
        status == POLYAD_OK && pd_check_like("", &saved, own->type, 2, own->extent) == POLYAD_OK;
    for (int64_t j = 0; *holds && j < own->extent[0]; j++)
        for (int64_t c = 0; c < own->extent[1]; c++)
            *holds &= pd_entry(&saved, j, c) == pd_entry(own, j, c);
    return status == POLYAD_ERROR_MEMORY ? status : POLYAD_OK;
}

// What the command wrote about another model in this folder, or NULL.
static polyad_status list_stale(pd_scope *scope, const char *folder, const polyad_ica *model,
                                const char ***stale) {
    pd_model_summary summary;
    bool is_same = false;
    PD_TRY(pd_read_model_summary(scope, folder, &summary));
    if (!summary.files)
        return POLYAD_OK;
    PD_TRY(holds_model(folder, model, &is_same));
    const char **end = summary.files;
    bool lists_model = false;
    for (const char **name = summary.files; *name; name++) {
        lists_model |= strcmp(*name, DESCRIPTION_FILE) == 0;
        if (shows_a_model(*name))
            *end++ = *name;
    }
    if (lists_model && !is_same) { // whose place in the list is free
        end[0] = PD_SUMMARY_FILE;
        end[1] = NULL;
        *stale = summary.files;
    }
    return POLYAD_OK;
}

polyad_status polyad_ica_save(const polyad_ica *model, const char *folder) {
    PD_TRY(pd_check_model(model));
    PD_TRY(pd_check_labels(model));
    PD_AUTO(pd_scope) scope = {0};
    const char **stale = NULL;
    if (folder && *folder)
        PD_TRY(list_stale(&scope, folder, model, &stale));
    return polyad_folder_write(folder, stale, write_files, (void *)model);
}

static polyad_status add_summary(const char *folder, polyad_ica *model) {
    PD_AUTO(pd_scope) scope = {0};
    pd_model_summary summary;
    PD_TRY(pd_read_model_summary(&scope, folder, &summary));
    if (summary.unit_count != model->mean.extent[0] ||
        pd_check_lines("unit", summary.units, summary.unit_count) != POLYAD_OK)
        return POLYAD_OK;
    model->rate = summary.rate;
    model->highpass = summary.highpass;
    return pd_model_set_units(summary.units, model);
}

polyad_status polyad_ica_load(const char *folder, polyad_ica *model) {
    PD_REQUIRE_POINTER(folder);
    PD_REQUIRE_POINTER(model);
    PD_AUTO(pd_scope) scope = {0};
    pd_path description;
    char *text = NULL;
    int version = 0;
    PD_TRY(pd_path_join(folder, DESCRIPTION_FILE, &description));
    PD_TRY(pd_open_description(&scope, description.text, &text, &version));
    PD_AUTO(polyad_ica) loaded = {0};
    polyad_tensor *const tensors[] = {&loaded.unmixing, &loaded.mixing, &loaded.mean};
    for (int i = 0; i < TENSOR_COUNT; i++) {
        pd_path path;
        PD_TRY(pd_path_join(folder, TENSOR_FILES[i], &path));
        PD_TRY(polyad_npy_load(path.text, tensors[i]));
    }
    if (pd_check_model(&loaded) != POLYAD_OK)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s: %s", folder, polyad_last_error());
    PD_AUTO(plain_locale) locale = {0};
    PD_TRY(plain_locale_start(&locale));
    PD_TRY(pd_read_description(description.text, text, version, &loaded));
    if (version == 1)
        PD_TRY(add_summary(folder, &loaded));
    PD_HAND_OVER(loaded, model);
    return POLYAD_OK;
}
