// EEGLAB's .set: a MAT file with the struct EEG, or with its fields as variables. The samples are
// channels x times x trials, in the field `data` or in the .fdt file that it names.
#include "cli/formats/mat/mat.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static polyad_status find_count(const mat_file *file, const char *field, double most,
                                int64_t *count) {
    matvar_t *value = NULL;
    TRY(mat_find_beside(file, field, &value));
    const double number = mat_number(value);
    if (!(number >= 1 && number <= most) || number != floor(number))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "this is no EEGLAB data set: %s is not a whole number from 1 to %.0f", field,
                    most);
    *count = (int64_t)number;
    return POLYAD_OK;
}

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    const int64_t row_bytes = data->width * (int64_t)sizeof(float);
    return about_file(data->path, input_read(data->state, first * row_bytes,
                                             block->extent[0] * row_bytes, block->data));
}

// People rename both files, which leaves the old name in the .set.
static polyad_status open_samples(const char *path, const char *name, recording *data) {
    const char *stated =
        path_in(folder_of(path), name_of(strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name));
    const char *beside = keep_text("%.*sfdt", (int)(extension_of(path) - path), path);
    const char *chosen = access(beside, F_OK) == 0 ? beside : stated;
    if (strcasecmp(extension_of(chosen), "fdt") != 0)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its samples are in \"%s\", not in a .fdt file; save it again with EEGLAB",
                    name);
    struct stat files[2];
    if (stat(stated, files) == 0 && stat(chosen, files + 1) == 0 &&
        files[0].st_ino != files[1].st_ino)
        NOTE("The samples are read from %s, as EEGLAB does, though the set names %s, which MNE "
             "reads.",
             name_of(chosen), name_of(stated));
    FILE *stream = NULL;
    int64_t size = 0;
    TRY(about_file(chosen, input_open(chosen, &stream, &size)));
    if ((double)size != (double)data->length * (double)data->width * sizeof(float))
        return FAIL(POLYAD_ERROR_FORMAT,
                    "it promises %" PRId64 " samples of %" PRId64 " channels, but %s has %" PRId64
                    " bytes; it is cut short or belongs to another set",
                    data->length, data->width, chosen, size);
    data->type = POLYAD_F32;
    data->fill = fill;
    data->state = stream;
    return POLYAD_OK;
}

static polyad_status take_samples(const mat_file *file, recording *data) {
    matvar_t *value = NULL;
    TRY(mat_find_beside(file, "data", &value));
    if (!mat_is_numeric(value))
        return open_samples(file->path, mat_text(value), data);
    polyad_tensor stored;
    TRY(mat_take_array(value, &stored));
    if (stored.extent[0] != data->width ||
        polyad_tensor_size(&stored) / data->width != data->length)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "its data is %s, which does not fit nbchan, pnts and trials", mat_shape(value));
    data->type = stored.type;
    data->samples = polyad_matrix_view(stored.type, stored.data, data->length, data->width);
    return POLYAD_OK;
}

// Each of these fields of `reject` has a 1 for the epochs that a person or a test has marked.
static void take_rejections(matvar_t *reject, recording *data) {
    static const char *const FIELDS[] = {"rejmanual", "rejglobal", "rejthresh", "rejconst",
                                         "rejjp",     "rejkurt",   "rejfreq"};
    const int64_t trials = data->length / data->epoch_length;
    const double seconds = (double)data->epoch_length / data->rate;
    for (int64_t i = 0; i < trials; i++) {
        bool is_marked = false;
        for (size_t f = 0; f < sizeof FIELDS / sizeof *FIELDS; f++) {
            const matvar_t *marks = mat_field(reject, FIELDS[f], 0);
            is_marked |= mat_size(marks) == trials && mat_number_at(marks, i) > 0;
        }
        if (is_marked)
            add_annotation(data, (annotation){.onset = (double)i * seconds,
                                              .duration = seconds,
                                              .text = "BAD_epoch"});
    }
}

static const char *extras_of(matvar_t *events, matvar_t *weights) {
    name_list lost = {0};
    for (unsigned f = 0; mat_member_count(events) > 0 && f < Mat_VarGetNumberOfFields(events);
         f++) {
        const char *name = Mat_VarGetStructFieldnames(events)[f];
        if (!strstr(" type latency duration ", keep_text(" %s ", name)))
            list_name(&lost, keep_text("event.%s", name));
    }
    if (mat_size(weights) > 0)
        list_name(&lost, "its ICA");
    return lost.count > 0 ? keep_text("other fields (%s)", listed_names(&lost)) : NULL;
}

static polyad_status read_set(const char *path, const read_options *options, recording *data) {
    (void)options;
    if (strcasecmp(extension_of(path), "fdt") == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "a .fdt file has no header; give the .set beside it");
    mat_file *file = KEPT(mat_file, 1);
    matvar_t *value = NULL;
    int64_t points = 0;
    int64_t trials = 0;
    TRY(mat_open(path, file));
    TRY(mat_find(file, "EEG", &value));
    TRY(mat_choose(file, value ? "EEG.data" : "data", &value));
    TRY(find_count(file, "nbchan", MOST_CHANNELS, &data->width));
    TRY(find_count(file, "pnts", 0x1p38, &points));
    TRY(find_count(file, "trials", 0x1p24, &trials));
    data->file = file;
    data->length = points * trials;
    data->epoch_length = trials > 1 ? points : 0;
    TRY(take_samples(file, data));
    TRY(mat_find_beside(file, "srate", &value));
    data->rate = mat_number(value);
    if (!(data->rate > 0 && isfinite(data->rate)))
        return FAIL(POLYAD_ERROR_FORMAT, "its srate is not a positive number");
    TRY(mat_find_beside(file, "chanlocs", &value));
    data->channels = KEPT(channel, data->width);
    for (int64_t c = 0; c < data->width; c++)
        data->channels[c] = (channel){
            .name = mat_text(mat_field(value, "labels", c)), .unit = "uV", .number = c + 1};
    matvar_t *about = NULL;
    TRY(mat_find_beside(file, "chaninfo", &about));
    eeglab_take_positions(value, about, data);
    matvar_t *events = NULL;
    TRY(mat_find_beside(file, "event", &events));
    eeglab_take_events(events, data);
    TRY(mat_find_beside(file, "icaweights", &value));
    data->extras = extras_of(events, value);
    if (trials > 1) {
        TRY(mat_find_beside(file, "reject", &value));
        take_rejections(value, data);
        break_at_epochs(data);
    }
    file->as_read = *data;
    return POLYAD_OK;
}

static bool keeps_breaks(const recording *data) {
    return data->epoch_length > 0;
}

const file_format EEGLAB_FORMAT = {.name = "an EEGLAB set",
                                   .extensions = " set fdt ",
                                   .read = read_set,
                                   .write = eeglab_write,
                                   .keeps_breaks = keeps_breaks,
                                   .needs_rate = true,
                                   .holds_names = true,
                                   .holds_annotations = true,
                                   .holds_positions = true};
