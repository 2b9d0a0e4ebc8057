// Which of a file's arrays is meant.
#include "cli/formats/mat/mat.h"

#include <string.h>

enum {
    DEEPEST = 8,
    OBVIOUS_RATIO = 10
};

// Where there are arrays of one kind, those of the kinds after it do not count.
typedef enum {
    FIELDTRIP_DATA,
    MATRICES,
    VECTORS, // which are mostly axes
    KINDS
} array_kind;

typedef struct {
    name_list names;
    const char *largest;
    int64_t largest_size, second_size;
} candidates;

typedef struct {
    candidates of[KINDS];
    const char *object;
} inventory;

// The entries of an array, or of a cell that has only arrays; else 0.
static int64_t count_entries(const matvar_t *value) {
    int64_t entries = mat_is_numeric(value) ? mat_size(value) : 0;
    for (int64_t i = 0; i < mat_member_count(value); i++) {
        if (!mat_is_numeric(mat_cell(value, i)))
            return 0;
        entries += mat_size(mat_cell(value, i));
    }
    return entries;
}

// The field with the samples, if this element of a struct is FieldTrip's.
static const char *fieldtrip_field(matvar_t *value, int64_t element) {
    if (!mat_field(value, "label", element))
        return NULL;
    return count_entries(mat_field(value, "trial", element)) > 1 ? "trial"
           : count_entries(mat_field(value, "avg", element)) > 1 ? "avg"
                                                                 : NULL;
}

static void consider(const matvar_t *value, const char *path, candidates *seen) {
    const int64_t size = count_entries(value);
    list_name(&seen->names, keep_text("%s (%s)", path, mat_shape(value)));
    if (size > seen->largest_size) {
        seen->second_size = seen->largest_size;
        seen->largest_size = size;
        seen->largest = path;
    } else if (size > seen->second_size) {
        seen->second_size = size;
    }
}

static void look_at(matvar_t *value, const char *path, int depth, inventory *seen) {
    const int64_t size = mat_size(value);
    if (mat_is_object(value) && value->class_type != MAT_C_FUNCTION)
        seen->object = path;
    if (mat_is_numeric(value) && size > 1)
        consider(value, path, &seen->of[mat_is_vector(value) ? VECTORS : MATRICES]);
    const int64_t count = depth < DEEPEST ? mat_member_count(value) : 0;
    for (int64_t i = 0; i < count; i++) {
        matvar_t *member = mat_members(value)[i];
        if (mat_is_object(member) || mat_member_count(member) > 0 ||
            (mat_is_numeric(member) && mat_size(member) > 1))
            look_at(member, mat_member_path(value, path, i), depth + 1, seen);
    }
    for (int64_t i = 0; count > 0 && i < size; i++) {
        const char *field = fieldtrip_field(value, i);
        if (field)
            consider(mat_field(value, field, i),
                     size > 1 ? keep_text("%s(%" PRId64 ").%s", path, i + 1, field)
                              : keep_text("%s.%s", path, field),
                     &seen->of[FIELDTRIP_DATA]);
    }
}

static polyad_status look_around(const mat_file *file, candidates *best, const char **object) {
    inventory seen = {0};
    for (int64_t i = 0; i < file->count; i++) {
        matvar_t *value = file->variables[i].value;
        if (value->class_type == MAT_C_STRUCT || value->class_type == MAT_C_CELL)
            TRY(mat_load(file, i));
        look_at(value, keep_text("%s", value->name), 0, &seen);
    }
    matvar_t *label = NULL; // save -struct makes variables of the fields
    matvar_t *trial = NULL;
    TRY(mat_find(file, "label", &label));
    if (label)
        TRY(mat_find(file, "trial", &trial));
    if (count_entries(trial) > 1)
        consider(trial, "trial", &seen.of[FIELDTRIP_DATA]);
    *object = seen.object;
    *best = seen.of[seen.of[FIELDTRIP_DATA].largest            ? FIELDTRIP_DATA
                    : seen.of[MATRICES].largest || seen.object ? MATRICES
                                                               : VECTORS];
    return POLYAD_OK;
}

static polyad_status refuse_object(const char *name) {
    return FAIL(POLYAD_ERROR_FORMAT,
                "%s is a MATLAB object, which only MATLAB can read; export its numbers there: "
                "x = double(%s); save('x.mat', 'x')",
                name, name);
}

static polyad_status find_obvious(const mat_file *file, const char **path) {
    candidates seen;
    const char *object = NULL;
    TRY(look_around(file, &seen, &object));
    if (!seen.largest)
        return object ? refuse_object(object)
                      : FAIL(POLYAD_ERROR_FORMAT, "it has no numeric matrix or tensor");
    if (seen.largest_size < OBVIOUS_RATIO * seen.second_size)
        return FAIL(POLYAD_ERROR_ARGUMENT, "choose one of its arrays with --variable: %s",
                    listed_names(&seen.names));
    NOTE("The variable is %s (--variable overrides).", seen.largest);
    *path = seen.largest;
    return POLYAD_OK;
}

polyad_status mat_choose_array(const char *wanted, mat_file *file, matvar_t **chosen) {
    if (!wanted)
        TRY(find_obvious(file, &wanted));
    for (const char **field = (const char *[]){"trial", "avg", NULL}; *field; field++) {
        TRY(mat_choose(file, keep_text("%s.%s", wanted, *field), chosen));
        if (!mat_is_object(*chosen) && *chosen && fieldtrip_field(file->owner, file->element))
            return POLYAD_OK;
    }
    TRY(mat_choose(file, wanted, chosen));
    if (mat_is_object(*chosen))
        return refuse_object(wanted);
    if (*chosen && (*chosen)->class_type == MAT_C_SPARSE)
        return FAIL(POLYAD_ERROR_FORMAT, "%s is sparse; save full(%s) instead", wanted, wanted);
    if (mat_is_numeric(*chosen) || count_entries(*chosen) > 0)
        return POLYAD_OK;
    candidates seen;
    const char *object = NULL;
    TRY(look_around(file, &seen, &object));
    return FAIL(POLYAD_ERROR_ARGUMENT, "it has no numeric array %s; its arrays are: %s", wanted,
                listed_names(&seen.names));
}
