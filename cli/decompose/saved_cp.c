#include "cli/decompose/saved_cp.h"

#include "cli/formats/formats.h"
#include "cli/run/earlier.h"

// `part` stays empty if there is no such file.
static polyad_status read_part(const char *folder, const char *name, polyad_tensor *part) {
    static const char *const EXTENSIONS[] = {"npy", "csv", "tsv", "txt", "mat"};
    const char *found = NULL;
    for (size_t i = 0; i < sizeof EXTENSIONS / sizeof *EXTENSIONS; i++) {
        const char *path = path_in(folder, keep_text("%s.%s", name, EXTENSIONS[i]));
        if (stat(path, &(struct stat){0}) != 0)
            continue;
        if (found)
            return FAIL(POLYAD_ERROR_FORMAT, "%s has both %s and %s; keep one", folder,
                        name_of(found), name_of(path));
        found = path;
    }
    return found ? numbers_read(found, part) : POLYAD_OK;
}

// The order is that of the last factor.
static polyad_status read_parts(const char *folder, polyad_cp_model *model, int64_t *rank) {
    struct stat about;
    if (stat(folder, &about) != 0 || !S_ISDIR(about.st_mode))
        return FAIL(POLYAD_ERROR_IO, "%s is not a folder", folder);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++) {
        polyad_tensor *factor = &model->factors[n];
        TRY(read_part(folder, keep_text("factor%d", n + 1), factor));
        if (!factor->data)
            continue;
        if (factor->order == 1)
            TRY(polyad_reshape(factor, 2, (int64_t[]){-1, 1}, factor));
        if (factor->order != 2 || (model->order && factor->extent[1] != *rank))
            return FAIL(POLYAD_ERROR_FORMAT,
                        "%s: factor%d is %s, but each factor has one column for each term", folder,
                        n + 1, shape_text(factor->order, factor->extent));
        model->order = n + 1;
        *rank = factor->extent[1];
    }
    if (model->order == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "%s holds no CP model: it has no file like factor1.npy",
                    folder);
    TRY(read_part(folder, "weights", &model->weights));
    if (!model->weights.data)
        return POLYAD_OK;
    if (polyad_tensor_size(&model->weights) != *rank)
        return FAIL(POLYAD_ERROR_FORMAT, "%s has %" PRId64 " weights for %" PRId64 " terms", folder,
                    polyad_tensor_size(&model->weights), *rank);
    return polyad_reshape(&model->weights, 1, rank, &model->weights);
}

polyad_status read_cp_start(const char *folder, int order, polyad_cp_model *start, int64_t *rank) {
    TRY(read_parts(folder, start, rank));
    if (start->order < order)
        start->order = order;
    return POLYAD_OK;
}

static polyad_status read_nonnegative(const char *folder, polyad_cp_model *model) {
    const char *path = path_in(folder, SUMMARY_FILE);
    if (stat(path, &(struct stat){0}) != 0) {
        NOTE("%s has no %s, so only --nonnegative constrains the new slices.", folder,
             SUMMARY_FILE);
        return POLYAD_OK;
    }
    input_protect(path);
    json_auto_t *summary = json_load_file(path, 0, NULL);
    if (!summary)
        return FAIL(POLYAD_ERROR_FORMAT, "%s cannot be read as JSON", path);
    const json_t *modes = json_object_get(summary, "nonnegative");
    for (size_t i = 0; i < json_array_size(modes); i++) {
        const json_int_t mode = json_integer_value(json_array_get(modes, i));
        if (mode < 1 || mode > model->order)
            return FAIL(POLYAD_ERROR_FORMAT, "%s lists a non-negative mode that has no factor",
                        path);
        model->nonnegative |= POLYAD_MODE(mode - 1);
    }
    return POLYAD_OK;
}

polyad_status read_cp_model(const char *folder, polyad_cp_model *model) {
    int64_t rank = 0;
    TRY(read_parts(folder, model, &rank));
    if (!model->weights.data)
        return FAIL(POLYAD_ERROR_FORMAT, "%s holds no CP model: it has no weights", folder);
    for (int n = 0; n < model->order; n++)
        if (!model->factors[n].data)
            return FAIL(POLYAD_ERROR_FORMAT, "%s holds no whole CP model: it has no factor%d",
                        folder, n + 1);
    return read_nonnegative(folder, model);
}
