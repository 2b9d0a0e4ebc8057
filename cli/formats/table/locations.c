#include "cli/formats/table/locations.h"

#include "cli/formats/table/cells.h"
#include "cli/formats/table/number.h"
#include "cli/formats/table/text.h"
#include "cli/recording/channels.h"
#include "cli/recording/positions.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_ROWS = 1 << 12
};

// The columns of the name and of three coordinates, or in a .locs file of two.
typedef struct {
    bool is_polar;
    int64_t name, values[3];
} layout;

static polyad_status read_header(row_reader *row, layout *columns) {
    static const char *const HEADINGS[] = {"x", "y", "z", "name"};
    TRY(row_reader_next(row));
    for (int i = 0; i < 4; i++) {
        int64_t *place = i < 3 ? &columns->values[i] : &columns->name;
        while (*place < row->count && strcasecmp(cell_text(row->cells[*place]), HEADINGS[i]) != 0)
            ++*place;
        if (*place == row->count)
            return FAIL(POLYAD_ERROR_FORMAT,
                        "its first line has no column %s; it takes a .locs file, or an "
                        "electrodes.tsv with name, x, y and z between tabs",
                        HEADINGS[i]);
    }
    return POLYAD_OK;
}

static polyad_status read_position(const row_reader *row, const layout *columns, channel *about) {
    double values[3] = {0};
    for (int i = 0; i < (columns->is_polar ? 2 : 3); i++) {
        const cell text =
            columns->values[i] < row->count ? row->cells[columns->values[i]] : (cell){"", ""};
        number parsed;
        if (!columns->is_polar &&
            (text.start == text.end || strcasecmp(cell_text(text), "n/a") == 0 ||
             strcasecmp(cell_text(text), "nan") == 0))
            return POLYAD_OK;
        if (!number_parse(text.start, text.end,
                          memchr(text.start, ',', (size_t)(text.end - text.start)) ? ',' : '.',
                          &parsed))
            return FAIL(POLYAD_ERROR_FORMAT, "line %" PRId64 ", column %" PRId64 " is no number",
                        row->line, columns->values[i] + 1);
        values[i] = parsed.value;
    }
    if (columns->is_polar) // its radius is 0.5 at the equator
        place_by_angles(180 * values[1], values[0], about);
    else
        memcpy(about->position, values, sizeof values);
    return POLYAD_OK;
}

// BIDS allows x to the right or to the nose. Known names tell which, or else the file beside it.
static polyad_status has_nose_along_x(const char *path, const recording *data, bool *answer) {
    polyad_tensor *named = keep_tensor();
    TRY(polyad_electrode_positions(data->width, recording_names(data), named));
    double lead = 0;
    for (int64_t c = 0; c < data->width; c++) {
        const double *own = data->channels[c].position;
        const double *usual = (double *)named->data + 3 * c;
        const double change = (-own[1] - own[0]) * usual[0] + (own[0] - own[1]) * usual[1];
        lead += isnan(change) ? 0 : change;
    }
    const char *ending = strstr(name_of(path), "electrodes.tsv");
    json_auto_t *about =
        lead == 0 && ending
            ? json_load_file(keep_text("%.*scoordsystem.json", (int)(ending - path), path), 0, NULL)
            : NULL;
    const char *system = json_string_value(json_object_get(about, "EEGCoordinateSystem"));
    *answer = system ? strstr(" CTF EEGLAB EEGLAB-HJ 4DBti KitYokogawa ",
                              keep_text(" %s ", system)) != NULL
                     : lead > 0;
    return POLYAD_OK;
}

static polyad_status read_locations(const char *path, recording *data) {
    const index_list among = channels_with(data, CHANNEL_TIME, false);
    const bool is_polar = strncasecmp(extension_of(path), "loc", 3) == 0 ||
                          strcasecmp(extension_of(path), "eloc") == 0;
    layout columns =
        is_polar ? (layout){.is_polar = true, .name = 3, .values = {1, 2}} : (layout){0};
    AUTO(row_reader) row = {.next_line = 1, .separator = is_polar ? ' ' : '\t'};
    const char *end = NULL;
    TRY(read_text(path, NULL, &row.next, &end));
    if (!is_polar)
        TRY(read_header(&row, &columns));
    for (int64_t c = 0; c < data->width; c++)
        memset(data->channels[c].position, 0, sizeof data->channels[c].position);
    int64_t matched = 0;
    for (int64_t rows = 0;; rows++) {
        TRY(row_reader_next(&row));
        if (row.count == 0)
            break;
        if (row.is_comment)
            continue;
        if (rows == MOST_ROWS || row.count <= columns.name)
            return FAIL(POLYAD_ERROR_FORMAT,
                        rows == MOST_ROWS ? "line %" PRId64 " is past the limit of 4096 electrodes"
                                          : "line %" PRId64 " has no name",
                        row.line);
        // Channels without names take the positions in order.
        channel *about = data->has_names
                             ? channel_named(data, among, cell_text(row.cells[columns.name]))
                         : matched < among.count ? &data->channels[among.indices[matched]]
                                                 : NULL;
        TRY(read_position(&row, &columns, about ? about : &(channel){0}));
        matched += about || !data->has_names;
    }
    if (data->has_names ? matched == 0 : matched != among.count)
        return data->has_names
                   ? FAIL(POLYAD_ERROR_DATA, "it names none of the channels of %s", data->path)
                   : FAIL(POLYAD_ERROR_DATA,
                          "it has %" PRId64 " positions for %" PRId64 " channels without names",
                          matched, among.count);
    name_list unplaced = {0};
    for (int64_t i = 0; i < among.count; i++) {
        const channel *about = &data->channels[among.indices[i]];
        if (about->position[0] == 0 && about->position[1] == 0 && about->position[2] == 0)
            list_name(&unplaced, about->name);
    }
    if (unplaced.count > 0)
        NOTE("%s has no position for %s.", path, listed_names(&unplaced));
    bool turns = false;
    if (!is_polar)
        TRY(has_nose_along_x(path, data, &turns));
    for (channel *about = data->channels; turns && about < data->channels + data->width; about++)
        memcpy(about->position, (double[]){-about->position[1], about->position[0]},
               2 * sizeof(double));
    return POLYAD_OK;
}

polyad_status locations_read(const char *path, recording *data) {
    return about_file(path, read_locations(path, data));
}
