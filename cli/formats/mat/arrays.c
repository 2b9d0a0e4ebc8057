// An array of a MAT file as a recording or a tensor, with what the variables beside it say.
#include "cli/formats/mat/mat.h"
#include "cli/formats/matrix.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST = 8,
    OBVIOUS_RATIO = 10
};

static const char *const RATE_NAMES[] = {"rate",  "fs",      "Fs",          "FS", "srate",
                                         "sfreq", "fsample", "sample_rate", NULL};
static const char *const LABEL_NAMES[] = {"labels", "label", "channels", "ch_names", NULL};

typedef struct {
    bool takes_vectors;
    name_list names;
    const char *largest, *object;
    int64_t largest_size, second_size;
} inventory;

static bool is_object(const matvar_t *value) {
    return value->class_type == MAT_C_OBJECT || value->class_type == MAT_C_OPAQUE;
}

// Vectors are mostly axes, so they count only where there is nothing else.
static void look_at(matvar_t *value, const char *path, int depth, inventory *seen) {
    if (!value || depth > DEEPEST)
        return;
    const int64_t size = mat_size(value);
    if (is_object(value))
        seen->object = path;
    if (mat_is_numeric(value) && size > 1 &&
        (seen->takes_vectors ||
         (size > (int64_t)value->dims[0] && size > (int64_t)value->dims[1]))) {
        list_name(&seen->names, keep_text("%s (%s)", path, mat_shape(value)));
        if (size > seen->largest_size) {
            seen->second_size = seen->largest_size;
            seen->largest_size = size;
            seen->largest = path;
        } else if (size > seen->second_size) {
            seen->second_size = size;
        }
    }
    for (int64_t i = 0; value->class_type == MAT_C_CELL && value->data && i < size; i++)
        look_at(Mat_VarGetCell(value, (int)i), keep_text("%s{%" PRId64 "}", path, i + 1), depth + 1,
                seen);
    const unsigned fields = value->class_type == MAT_C_STRUCT ? Mat_VarGetNumberOfFields(value) : 0;
    for (unsigned f = 0; value->data && f < fields; f++) {
        const char *name = Mat_VarGetStructFieldnames(value)[f];
        for (int64_t i = 0; i < size; i++)
            look_at(mat_field(value, name, i),
                    size > 1 ? keep_text("%s(%" PRId64 ").%s", path, i + 1, name)
                             : keep_text("%s.%s", path, name),
                    depth + 1, seen);
    }
}

static polyad_status refuse_object(const char *name) {
    return FAIL(POLYAD_ERROR_FORMAT,
                "%s is a MATLAB object, which only MATLAB can read; export its numbers there: "
                "x = double(%s); save('x.mat', 'x')",
                name, name);
}

static inventory look_around(const mat_file *file, bool takes_vectors) {
    inventory seen = {.takes_vectors = takes_vectors};
    for (int64_t i = 0; i < file->count; i++) {
        const char *name = file->variables[i]->name;
        if (name && *name) // the objects' own workspace has none
            look_at(file->variables[i], line_of("UTF-8", name, strlen(name)), 0, &seen);
        else if (is_object(file->variables[i]))
            seen.object = "X";
    }
    return seen.largest || seen.object || takes_vectors ? seen : look_around(file, true);
}

static polyad_status choose_array(const char *wanted, mat_file *file, matvar_t **chosen) {
    const inventory seen = look_around(file, false);
    if (!wanted && !seen.largest && seen.object)
        return refuse_object(seen.object);
    if (!wanted && !seen.largest)
        return FAIL(POLYAD_ERROR_FORMAT, "it has no numeric matrix or tensor");
    if (!wanted && seen.largest_size < OBVIOUS_RATIO * seen.second_size)
        return FAIL(POLYAD_ERROR_ARGUMENT, "choose one of its arrays with --variable: %s",
                    listed_names(&seen.names));
    if (!wanted)
        NOTE("The variable is %s (--variable overrides).", seen.largest);
    file->chosen = wanted ? wanted : seen.largest;
    TRY(mat_find(file, file->chosen, chosen));
    if (*chosen && is_object(*chosen))
        return refuse_object(file->chosen);
    if (*chosen && (*chosen)->class_type == MAT_C_SPARSE)
        return FAIL(POLYAD_ERROR_FORMAT, "%s is sparse; save full(%s) instead", file->chosen,
                    file->chosen);
    if (!mat_is_numeric(*chosen))
        return FAIL(POLYAD_ERROR_ARGUMENT, "it has no numeric array %s; its arrays are: %s",
                    file->chosen, listed_names(&seen.names));
    return POLYAD_OK;
}

// The first of these that stands beside the chosen array.
static polyad_status find_beside(const mat_file *file, const char *const *names, matvar_t **found) {
    const char *dot = strrchr(file->chosen, '.');
    const int length = dot ? (int)(dot + 1 - file->chosen) : 0;
    for (*found = NULL; *names && !*found; names++)
        TRY(mat_find(file, keep_text("%.*s%s", length, file->chosen, *names), found));
    return POLYAD_OK;
}

static polyad_status take_labels(const mat_file *file, stored_array *array) {
    matvar_t *labels = NULL;
    matvar_t *units = NULL;
    TRY(find_beside(file, LABEL_NAMES, &labels));
    TRY(find_beside(file, (const char *[]){"units", NULL}, &units));
    const int64_t count = mat_text_count(labels);
    const bool has_units = mat_text_count(units) == count;
    // Labels along the longer axis, with no units beside them, are the classes of samples.
    int axis = array->values.extent[1] <= array->values.extent[0];
    if (has_units && count != array->values.extent[axis] && count == array->values.extent[!axis]) {
        axis = !axis;
        array->samples_axis = axis ? SAMPLES_IN_ROWS : SAMPLES_IN_COLUMNS;
    }
    if (array->values.order != 2 || count != array->values.extent[axis])
        return POLYAD_OK;
    array->lines[axis] = KEPT(channel, count);
    for (int64_t c = 0; c < count; c++)
        array->lines[axis][c] = (channel){.name = mat_text_at(labels, c),
                                          .unit = has_units ? mat_text_at(units, c) : ""};
    return POLYAD_OK;
}

// A struct such as annotations_of makes.
static polyad_status find_annotations(const mat_file *file, matvar_t **list) {
    TRY(find_beside(file, (const char *[]){"annotations", NULL}, list));
    if (!mat_field(*list, "onset", 0) || !mat_field(*list, "text", 0) ||
        Mat_VarGetNumberOfFields(*list) != 3)
        *list = NULL;
    return POLYAD_OK;
}

static polyad_status take_annotations(const mat_file *file, recording *data) {
    matvar_t *list = NULL;
    TRY(find_annotations(file, &list));
    for (int64_t i = 0; i < mat_size(list); i++)
        if (isfinite(mat_number(mat_field(list, "onset", i))))
            add_annotation(
                data, (annotation){.onset = mat_number(mat_field(list, "onset", i)),
                                   .duration = fmax(mat_number(mat_field(list, "duration", i)), 0),
                                   .text = mat_text(mat_field(list, "text", i))});
    return POLYAD_OK;
}

static polyad_status read_mat(const char *path, const read_options *options, recording *data) {
    mat_file *file = KEPT(mat_file, 1);
    matvar_t *chosen = NULL;
    matvar_t *rate = NULL;
    stored_array array = {0};
    TRY(mat_open(path, file));
    TRY(choose_array(options->variable, file, &chosen));
    TRY(mat_take_array(chosen, &array.values));
    TRY(take_labels(file, &array));
    TRY(recording_of_array(&array, options, data));
    TRY(find_beside(file, RATE_NAMES, &rate));
    if (mat_number(rate) > 0 && isfinite(mat_number(rate)))
        data->rate = mat_number(rate);
    data->file = file;
    return take_annotations(file, data);
}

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

static polyad_status write_mat(const recording *data, const char *path) {
    matvar_t *variables[5];
    TRY(mat_of_samples(data, data->type, data->is_transposed, variables));
    if (data->file && data->is_whole) {
        const mat_file *origin = data->file;
        matvar_t *old = NULL;
        TRY(mat_find(origin, origin->chosen, &old));
        mat_replace(old, *variables);
        TRY(find_beside(origin, RATE_NAMES, &old));
        if (old && data->has_new_rate)
            mat_replace(old, mat_of_number(data->rate));
        matvar_t *rate =
            !old && data->has_new_rate ? mat_variable("rate", mat_of_number(data->rate)) : NULL;
        TRY(find_annotations(origin, &old));
        if (old)
            mat_replace(old, annotations_of(data));
        return mat_save_whole(origin, rate, path);
    }
    const char **names = KEPT(const char *, data->width);
    const char **units = KEPT(const char *, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        names[c] = data->channels[c].name;
        units[c] = data->channels[c].unit;
    }
    int count = 1;
    mat_variable("data", *variables);
    if (data->has_names) {
        variables[count++] = mat_variable("labels", mat_texts(data->width, names));
        variables[count++] = mat_variable("units", mat_texts(data->width, units));
    }
    if (data->rate > 0)
        variables[count++] = mat_variable("rate", mat_of_number(data->rate));
    if (data->annotation_count > 0)
        variables[count++] = mat_variable("annotations", annotations_of(data));
    return mat_save(path, count, variables);
}

static polyad_status write_array(const polyad_tensor *x, const char *path) {
    matvar_t *value = NULL;
    TRY(mat_of_array(x, &value));
    mat_variable("data", value);
    return mat_save(path, 1, &value);
}

const file_format MAT_FORMAT = {.name = "a MAT file",
                                .extensions = " mat ",
                                .read = read_mat,
                                .read_axes = mat_read_axes,
                                .write = write_mat,
                                .write_array = write_array,
                                .holds_complex = true,
                                .holds_names = true,
                                .holds_annotations = true};
