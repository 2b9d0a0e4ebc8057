#include "ica/models/description.h"

#include "tensor/files/file.h"
#include "tensor/samples/window_ranges.h"

#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_VERSION = 2
};

static const char FORMAT_NAME[] = "polyad-ica ";

static void write_row(const char *key, const polyad_tensor *matrix, int64_t row, FILE *file) {
    if (!matrix->data)
        return;
    fputs(key, file);
    for (int64_t i = 0; i < matrix->extent[1]; i++)
        fprintf(file, " %.17g", *pd_at(matrix, row, i));
    fputc('\n', file);
}

polyad_status pd_write_description(const void *context, FILE *file) {
    const polyad_ica *model = context;
    fprintf(file, "%s%d\n", FORMAT_NAME, FORMAT_VERSION);
    if (model->rate > 0)
        fprintf(file, "rate %.17g\n", model->rate);
    if (model->highpass > 0)
        fprintf(file, "highpass %.17g\n", model->highpass);
    for (int64_t c = 0; c < model->mean.extent[0]; c++) {
        if (model->channel_names)
            fprintf(file, "name %s\n", model->channel_names[c]);
        if (model->units)
            fprintf(file, "unit %s\n", model->units[c]);
        write_row("scales", &model->scales, c, file);
        write_row("position", &model->positions, c, file);
    }
    for (int64_t i = 0; model->projectors.data && i < model->projectors.extent[0]; i++)
        write_row("projector", &model->projectors, i, file);
    return POLYAD_OK;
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

polyad_status pd_open_description(pd_scope *scope, const char *path, char **text, int *version) {
    PD_TRY(pd_file_read_text(scope, path, text));
    const char *line = take_line(text);
    if (!line || strncmp(line, FORMAT_NAME, strlen(FORMAT_NAME)) != 0)
        return PD_FAIL(POLYAD_ERROR_FORMAT, "%s does not start with \"%s\" and a version", path,
                       FORMAT_NAME);
    const long number = strtol(line + strlen(FORMAT_NAME), NULL, 10);
    if (number < 1 || number > FORMAT_VERSION)
        return PD_FAIL(POLYAD_ERROR_FORMAT,
                       "%s has format version %.20s, and this Polyad reads versions 1 to %d", path,
                       line + strlen(FORMAT_NAME), FORMAT_VERSION);
    *version = (int)number;
    return POLYAD_OK;
}

static polyad_status read_numbers(const char *path, const char *text, bool are_sizes, int64_t count,
                                  double *numbers) {
    const char *rest = text;
    for (int64_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(rest, &end);
        if (end == rest || (are_sizes && !(numbers[i] >= 0 && numbers[i] <= DBL_MAX)) ||
            (i == count - 1 && end[strspn(end, " \t")]))
            return PD_FAIL(POLYAD_ERROR_FORMAT, "%s has \"%.40s\" for %" PRId64 " numbers%s", path,
                           text, count, are_sizes ? " from 0 up" : "");
        rest = end;
    }
    return POLYAD_OK;
}

// What follows the key, or NULL if the line has another.
static const char *value_of(const char *line, const char *key) {
    const size_t length = strlen(key);
    if (strncmp(line, key, length) != 0)
        return NULL;
    return line[length] == ' ' ? line + length + 1 : line[length] ? NULL : "";
}

// The lines with one key. There is one for each channel, or for projectors at most so many.
typedef struct {
    const char *key, *verb;
    const char **values;
    int64_t count;
} keyed_lines;

enum {
    NAMES,
    UNITS,
    SCALES,
    POSITIONS,
    PROJECTORS,
    LISTS
};

static polyad_status read_rows(const char *path, const keyed_lines *lines, bool are_sizes,
                               int64_t columns, polyad_tensor *matrix) {
    if (lines->count > 0)
        PD_TRY(pd_tensor_new(POLYAD_F64, 2, (int64_t[]){lines->count, columns}, matrix));
    for (int64_t i = 0; i < lines->count; i++)
        PD_TRY(read_numbers(path, lines->values[i], are_sizes, columns, pd_at(matrix, i, 0)));
    return POLYAD_OK;
}

polyad_status pd_read_description(const char *path, char *text, int version, polyad_ica *model) {
    const int64_t channels = model->mean.extent[0];
    PD_AUTO(pd_scope) scope = {0};
    keyed_lines lists[LISTS] = {[NAMES] = {.key = "name", .verb = "names"},
                                [UNITS] = {.key = "unit", .verb = "has units for"},
                                [SCALES] = {.key = "scales", .verb = "has scales for"},
                                [POSITIONS] = {.key = "position", .verb = "has positions for"},
                                [PROJECTORS] = {.key = "projector", .verb = "has projectors for"}};
    for (int i = 0; i < LISTS; i++)
        lists[i].values = pd_scope_array(&scope, channels, sizeof(char *));
    PD_TRY(scope.status);
    for (const char *line = take_line(&text); line; line = take_line(&text)) {
        for (int i = 0; i < (version == 1 ? 1 : LISTS); i++) {
            const char *value = version == 1 ? line : value_of(line, lists[i].key);
            if (value && lists[i].count++ < channels)
                lists[i].values[lists[i].count - 1] = value;
        }
        if (version > 1 && value_of(line, "rate"))
            PD_TRY(read_numbers(path, value_of(line, "rate"), true, 1, &model->rate));
        if (version > 1 && value_of(line, "highpass"))
            PD_TRY(read_numbers(path, value_of(line, "highpass"), true, 1, &model->highpass));
    }
    for (int i = 0; i < LISTS; i++)
        if (lists[i].count > channels ||
            (i != PROJECTORS && lists[i].count != 0 && lists[i].count != channels))
            return PD_FAIL(POLYAD_ERROR_FORMAT,
                           "%s %s %" PRId64 " channels, but the model has %" PRId64, path,
                           lists[i].verb, lists[i].count, channels);
    PD_TRY(pd_copy_lines(lists[NAMES].count ? lists[NAMES].values : NULL, channels,
                         &model->channel_names));
    PD_TRY(pd_model_set_units(lists[UNITS].count ? lists[UNITS].values : NULL, model));
    PD_TRY(read_rows(path, &lists[SCALES], true, PD_SCALE_COLUMNS, &model->scales));
    PD_TRY(read_rows(path, &lists[POSITIONS], false, 3, &model->positions));
    return read_rows(path, &lists[PROJECTORS], false, channels, &model->projectors);
}
