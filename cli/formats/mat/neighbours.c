// What the values beside a file's samples say of them.
#include "cli/formats/mat/mat.h"
#include "cli/recording/clock.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <string.h>

const char *const MAT_RATE_NAMES[] = {"rate",  "fs",      "Fs",          "FS", "srate",
                                      "sfreq", "fsample", "sample_rate", NULL};
const char *const MAT_LABEL_NAMES[] = {"ch_names", "labels", "label", "channels", NULL};
const char *const MAT_TIME_NAMES[] = {"t", "time", "times", "timestamps", NULL};

static bool is_of_kind(const char *const *names, const matvar_t *value) {
    return names == MAT_RATE_NAMES    ? mat_number(value) > 0
           : names == MAT_LABEL_NAMES ? mat_text_count(value) > 0
                                      : mat_is_real(value) && mat_size(value) > 1;
}

// A name may serve something else, as `labels` does for classes; that counts only as a last resort.
polyad_status mat_find_first(const mat_file *file, const char *const *names, matvar_t **found) {
    *found = NULL;
    for (const char *const *name = names; *name && !is_of_kind(names, *found); name++) {
        matvar_t *value = NULL;
        TRY(mat_find_beside(file, *name, &value));
        *found = !*found || is_of_kind(names, value) ? value : *found;
    }
    return POLYAD_OK;
}

// Epochs come last, unless that axis is the only one as long as the labels or the times.
static void place_epochs(int64_t labels, int64_t times, stored_array *array) {
    const int64_t *extent = array->values.extent;
    const bool is_last_taken = extent[2] != extent[0] && extent[2] != extent[1] &&
                               (extent[2] == labels || extent[2] == times);
    array->epochs_axis = is_last_taken ? EPOCHS_FIRST : EPOCHS_LAST;
}

polyad_status mat_describe_array(const mat_file *file, const read_options *options,
                                 stored_array *array) {
    matvar_t *labels = NULL;
    matvar_t *units = NULL;
    matvar_t *times = NULL;
    matvar_t *rate = NULL;
    TRY(mat_find_first(file, MAT_LABEL_NAMES, &labels));
    TRY(mat_find_first(file, MAT_TIME_NAMES, &times));
    TRY(mat_find_first(file, MAT_RATE_NAMES, &rate));
    TRY(mat_find_beside(file, "units", &units));
    const int64_t count = mat_text_count(labels);
    const int64_t time_count = mat_is_real(times) && mat_is_vector(times) ? mat_size(times) : 0;
    const bool has_epochs = array->values.order == 3;
    const bool has_units = count > 0 && mat_text_count(units) == count;
    if (has_epochs)
        place_epochs(count, time_count, array);
    array->has_rate = mat_number(rate) > 0;
    const int epochs_axis = options->epochs_axis ? options->epochs_axis : array->epochs_axis;
    const int64_t *extent = array->values.extent + (epochs_axis == EPOCHS_FIRST && has_epochs);
    // Labels along a matrix's longer axis, with no units beside them, are the classes of samples.
    const int shorter = extent[1] <= extent[0];
    if (count != extent[shorter] && count == extent[!shorter] && count > 0 &&
        (has_units || has_epochs || time_count == extent[shorter]))
        array->samples_axis = shorter ? SAMPLES_IN_COLUMNS : SAMPLES_IN_ROWS;
    for (int axis = 0; axis < 2 && count > 0 && array->values.order <= 3; axis++) {
        if (count != extent[axis] || count > MOST_CHANNELS)
            continue;
        array->lines[axis] = KEPT(channel, count);
        for (int64_t c = 0; c < count; c++)
            array->lines[axis][c] = (channel){.name = mat_text_at(labels, c),
                                              .unit = has_units ? mat_text_at(units, c) : ""};
    }
    return POLYAD_OK;
}

bool mat_is_annotations(matvar_t *list) {
    return mat_field(list, "onset", 0) && mat_field(list, "text", 0) &&
           Mat_VarGetNumberOfFields(list) == 3;
}

static void take_annotations(matvar_t *list, recording *data) {
    for (int64_t i = 0; i < mat_size(list); i++)
        if (isfinite(mat_number(mat_field(list, "onset", i))))
            add_annotation(
                data, (annotation){.onset = mat_number(mat_field(list, "onset", i)),
                                   .duration = fmax(mat_number(mat_field(list, "duration", i)), 0),
                                   .text = mat_text(mat_field(list, "text", i))});
}

// They are judged as a time column is.
static polyad_status take_times(matvar_t *times, int64_t length, recording *data) {
    polyad_tensor view;
    if (!mat_is_real(times) || !mat_is_vector(times) || mat_size(times) != length)
        return POLYAD_OK;
    TRY(mat_take_array(times, &view));
    recording clock = {.type = view.type,
                       .length = length,
                       .width = 1,
                       .channels = &(channel){.name = "time", .unit = ""},
                       .samples = polyad_matrix_view(view.type, view.data, length, 1)};
    find_clocks(true, &clock);
    if (data->rate == 0 && clock.rate > 0) {
        data->rate = clock.rate;
        NOTE("The times beside the samples give a rate of %.10g Hz (--rate overrides).",
             data->rate);
    }
    if (length == data->length)
        TRY(break_at_gaps(&clock));
    for (int64_t i = 0; i < clock.break_count; i++)
        add_break(data, clock.breaks[i]);
    return POLYAD_OK;
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

bool mat_holds_samples(const mat_file *file, const matvar_t *neighbour) {
    const char *own = file->owner ? strrchr(file->chosen, '.') + 1 : file->chosen;
    const size_t length = strcspn(own, ".({");
    return strncmp(neighbour->name, own, length) == 0 && !neighbour->name[length];
}

static void name_extras(const mat_file *file, recording *data) {
    name_list others = {0};
    matvar_t *labels = NULL;
    mat_find_first(file, MAT_LABEL_NAMES, &labels);
    for (int64_t i = 0; i < mat_neighbour_count(file); i++) {
        const matvar_t *value = mat_neighbour(file, i);
        if (!mat_holds_samples(file, value) && !is_among(value->name, MAT_RATE_NAMES) &&
            !(data->channels->name && value == labels) &&
            !is_among(value->name, (const char *[]){"units", "annotations", NULL}))
            list_name(&others, keep_text("%s", value->name));
    }
    for (int64_t i = 0; file->owner && i < file->count; i++) {
        const char *name = file->variables[i].value->name;
        if (strlen(name) != strcspn(file->chosen, ".({") ||
            strncmp(name, file->chosen, strlen(name)) != 0)
            list_name(&others, keep_text("%s", name));
    }
    if (others.count > 0)
        data->extras = keep_text("other variables (%s)", listed_names(&others));
}

polyad_status mat_describe_recording(mat_file *file, matvar_t *times, int64_t timed,
                                     recording *data) {
    matvar_t *rate = NULL;
    matvar_t *list = NULL;
    TRY(mat_find_first(file, MAT_RATE_NAMES, &rate));
    TRY(mat_find_beside(file, "annotations", &list));
    if (mat_number(rate) > 0 && isfinite(mat_number(rate)))
        data->rate = mat_number(rate);
    TRY(take_times(times, timed, data));
    if (mat_is_annotations(list))
        take_annotations(list, data);
    for (int64_t c = 0; c < data->width; c++)
        data->channels[c].number = c + 1;
    name_extras(file, data);
    file->as_read = *data;
    return POLYAD_OK;
}
