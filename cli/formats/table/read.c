#include "cli/formats/table/table.h"

#include "cli/formats/matrix.h"
#include "cli/formats/table/headings.h"
#include "cli/formats/table/margins.h"
#include "cli/formats/table/preamble.h"
#include "cli/formats/table/rows.h"
#include "cli/formats/table/text.h"
#include "cli/recording/names.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    QUOTED_LENGTH = 40
};

typedef struct {
    table_file *file;
    row_reader row;
    number_rows rows;
    stored_array array;
    int64_t header_cells;
    bool *is_marker; // for each of them: its column holds events, and is mostly empty
    bool *is_slower; // or it may be mostly empty, as a measure that is taken now and then
    bool allows_gaps, has_remarks, has_comments;
    int64_t empty_rows; // between rows of numbers
} parser;

static void parser_free(parser *state) {
    row_reader_free(&state->row);
}

// Only what will not be mixed may have them.
static void allow_empty_cells(parser *state, const row_reader *header) {
    const dialect *spelling = &state->file->spelling;
    const int64_t offset = header_offset(spelling, header);
    state->header_cells = header->count + offset;
    int64_t electrodes = 0;
    state->is_marker = KEPT(bool, state->header_cells);
    state->is_slower = KEPT(bool, state->header_cells);
    for (int64_t c = 0; c < header->count && electrodes < 2; c++)
        electrodes += is_electrode_name(cell_text(header->cells[c]));
    const bool is_eeg = electrodes >= 2;
    for (int64_t c = 0; c < header->count; c++) {
        const char *name = cell_text(header->cells[c]);
        const channel_role role = role_in_name(name);
        state->is_marker[offset + c] = role != CHANNEL_SIGNAL && (is_eeg || role != CHANNEL_MOTION);
        state->is_slower[offset + c] =
            is_eeg && !state->allows_gaps && !is_bare_electrode_name(name);
    }
    for (int64_t c = 0; c < MIN(state->header_cells, spelling->columns); c++)
        spelling->is_text[c] |=
            spelling->is_sparse[c] && state->is_slower[c] && !state->is_marker[c];
}

static polyad_status take_headings(parser *state, const row_reader *header, row_reader *units) {
    const dialect *spelling = &state->file->spelling;
    if (units->next)
        TRY(row_reader_next(units));
    channel *about = state->array.lines[1];
    for (int64_t c = 0; c < spelling->columns; c++) {
        if (spelling->is_text[c])
            continue;
        take_heading(header->cells[c - header_offset(spelling, header)], about);
        if (units->count >= spelling->columns)
            about->unit = cell_text(units->cells[c]);
        about++;
    }
    return POLYAD_OK;
}

static polyad_status read_preamble(parser *state, int header_choice) {
    const dialect *spelling = &state->file->spelling;
    AUTO(row_reader) header = {0};
    AUTO(row_reader) units = {0};
    TRY(skip_preamble(spelling, header_choice, &state->row, &header, &units));
    const bool has_header = header.next;
    if (has_header)
        TRY(row_reader_next(&header));
    state->file->header_line = header.line;
    state->file->first_line = state->row.line;
    if (state->row.line > 1)
        NOTE("The numbers start on line %" PRId64 "%s.", state->row.line,
             has_header ? ", below a header" : "");
    // pandas and R write their row index without a heading.
    const bool has_index =
        has_header && spelling->columns > 1 &&
        (header_offset(spelling, &header) || header.cells[0].start == header.cells[0].end);
    const bool has_names = has_header && header_choice != HEADER_OF_WORDS;
    if (has_names)
        allow_empty_cells(state, &header);
    name_list left_out = {0};
    for (int64_t c = 0; c < spelling->columns; c++) {
        if (spelling->is_text[c])
            list_name(&left_out, keep_text("%" PRId64, c + 1));
        else if (c == 0 && has_index)
            NOTE("Column 1 has no heading, so it labels the rows.");
        spelling->is_text[c] |= c == 0 && has_index;
        state->rows.columns += !spelling->is_text[c];
    }
    if (left_out.count > 0)
        NOTE("Column %s holds few or no numbers, so it is kept as text.", listed_names(&left_out));
    const bool keeps_labels = state->allows_gaps && spelling->is_text[0]; // of a matrix's rows
    state->rows.described =
        keeps_labels ? MOST_CHANNELS : MIN(MAX(state->rows.columns, 1024), MOST_CHANNELS);
    state->rows.of_columns = KEPT(precision, state->rows.columns);
    state->rows.of_rows = KEPT(precision, state->rows.described);
    state->array.lines[0] = KEPT(channel, state->rows.described);
    state->array.lines[1] = KEPT(channel, state->rows.columns);
    return has_names ? take_headings(state, &header, &units) : POLYAD_OK;
}

static bool is_missing(cell text) {
    const char *word = cell_text(text);
    return !*word || strcasecmp(word, "nan") == 0 || strcasecmp(word, "na") == 0 ||
           strcasecmp(word, "#n/a") == 0;
}

static polyad_status refuse_cell(const row_reader *row, int64_t c) {
    const cell text = row->cells[c];
    if (text.start == text.end)
        return FAIL(POLYAD_ERROR_FORMAT, "line %" PRId64 ", column %" PRId64 " is empty", row->line,
                    c + 1);
    return FAIL(POLYAD_ERROR_FORMAT,
                "line %" PRId64 ", column %" PRId64 ": \"%.*s\" is not a finite number", row->line,
                c + 1, QUOTED_LENGTH, cell_text(text));
}

// Only markers and slower measures may have numbers where the first rows had none.
static polyad_status check_width(const parser *state) {
    const row_reader *row = &state->row;
    const dialect *spelling = &state->file->spelling;
    bool fits = row->written >= spelling->columns;
    for (int64_t c = 0; c < row->count; c++) {
        const bool is_named = c < state->header_cells;
        if ((c < spelling->columns && !spelling->is_empty[c]) ||
            (is_named && (state->is_marker[c] || state->is_slower[c])) ||
            kind_of(row->cells[c], spelling->decimal) != CELL_NUMBER)
            continue;
        if (is_named || c < spelling->columns)
            return FAIL(POLYAD_ERROR_FORMAT,
                        "column %" PRId64 " has a number on line %" PRId64
                        ", but none in most of the first rows; fill its gaps or remove it",
                        c + 1, row->line);
        fits = false;
    }
    if (!fits)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "line %" PRId64 " has %" PRId64 " cells filled, but most rows have %" PRId64,
                    row->line, row->count, spelling->columns);
    return POLYAD_OK;
}

static polyad_status read_row(parser *state) {
    const row_reader *row = &state->row;
    const dialect *spelling = &state->file->spelling;
    if (!state->allows_gaps && has_no_entries(spelling, row)) {
        state->empty_rows++;
        state->has_remarks |= row->count > spelling->columns;
        return POLYAD_OK;
    }
    TRY(check_width(state));
    state->empty_rows += state->rows.count > 0 ? row->empty_before : 0;
    state->has_remarks |= row->count > spelling->columns;
    double *values = NULL;
    TRY(number_rows_reserve(&state->rows, 1, &values));
    for (int64_t c = 0, column = 0; c < spelling->columns; c++) {
        number parsed;
        if (spelling->is_text[c])
            continue;
        if (!number_parse(row->cells[c].start, row->cells[c].end, spelling->decimal, &parsed)) {
            const bool is_quiet = c < state->header_cells && state->is_marker[c] &&
                                  row->cells[c].start == row->cells[c].end;
            if (state->allows_gaps ? !is_missing(row->cells[c]) : !is_quiet)
                return refuse_cell(row, c);
            parsed = (number){.value = state->allows_gaps ? NAN : 0};
        }
        number_rows_put(&state->rows, &parsed, column++, values);
    }
    if (spelling->is_text[0] && state->rows.count < state->rows.described)
        take_heading(row->cells[0], &state->array.lines[0][state->rows.count]);
    state->rows.count++;
    return POLYAD_OK;
}

static polyad_status describe_channels(parser *state, int samples_axis) {
    const polyad_tensor *values = &state->array.values;
    const bool by_rows = has_samples_in_columns(values, samples_axis);
    state->file->has_samples_in_rows = !by_rows;
    if (by_rows && state->rows.count > state->rows.described) {
        state->array.lines[0] = NULL;
        return POLYAD_OK;
    }
    for (int64_t i = 0; i < MIN(values->extent[!by_rows], MOST_CHANNELS); i++) {
        channel *about = &state->array.lines[!by_rows][i];
        about->step = rounding_step((by_rows ? state->rows.of_rows : state->rows.of_columns)[i],
                                    (double *)values->data + i * values->stride[!by_rows],
                                    values->extent[by_rows], values->stride[by_rows]);
    }
    return POLYAD_OK;
}

static polyad_status read_rows(parser *state) {
    while (state->row.count > 0) {
        state->has_comments |= state->row.is_comment;
        if (!state->row.is_comment)
            TRY(read_row(state));
        // A label in the first column may name a channel, if the rows turn out to be few.
        if (!state->file->spelling.is_text[0] || state->rows.count >= state->rows.described)
            TRY(read_bare_rows(&state->rows, &state->row));
        TRY(row_reader_next(&state->row));
    }
    if (state->rows.count == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "there are no rows of numbers below the header");
    if (state->empty_rows > 0)
        NOTE("%" PRId64 " rows without numbers are no samples.", state->empty_rows);
    if (state->has_remarks)
        NOTE("Text after column %" PRId64 " is no channel.", state->file->spelling.columns);
    const char *first_label = state->array.lines[0][0].name;
    state->array.has_stamps = first_label && strchr(first_label, ':');
    state->array.values = polyad_matrix_view(POLYAD_F64, state->rows.values->data,
                                             state->rows.count, state->rows.columns);
    return POLYAD_OK;
}

// Where rows are channels, a first row in order is their time.
static bool starts_with_headings(const parser *state, const read_options *options) {
    return !options->header && !state->file->header_line &&
           (options->purpose == AS_ARRAY ||
            !has_samples_in_columns(&state->array.values, options->samples_axis)) &&
           first_row_is_axis(&state->array.values);
}

static bool is_numeral(const char *text) {
    return text &&
           number_parse(text, text + strlen(text), strchr(text, ',') ? ',' : '.', &(number){0});
}

// A matrix keeps every column, but for an axis in its margin.
static void find_axis(const parser *state, int choice) {
    channel *columns = state->array.lines[1];
    const bool has_row_axis =
        is_numeral(columns[state->rows.columns - 1].name) && !state->file->spelling.is_text[0];
    if (choice == CHOSEN_NO ||
        (choice == CHOSEN_YES
             ? state->array.has_stamps
             : !first_column_is_axis(&state->array.values, columns->name, has_row_axis)))
        return;
    columns->role = CHANNEL_TIME;
    columns->name = !columns->name || is_numeral(columns->name) ? "column 1" : columns->name;
    if (!choice)
        NOTE("The first column's numbers are in order, so they are its rows' axis (--time-column "
             "no overrides).");
}

static polyad_status parse(const table_file *start, const char *end, const read_options *options,
                           int header_choice, parser *state) {
    table_file *file = keep_copy(start, sizeof *start);
    TRY(dialect_detect(file->text, options->decimal_mark, &file->spelling));
    parser_free(state);
    *state =
        (parser){.file = file,
                 .row = {.next = file->text, .next_line = 1, .separator = file->spelling.separator},
                 .rows = {.spelling = &file->spelling, .text_end = end, .values = keep_tensor()},
                 .allows_gaps = options->purpose == AS_ARRAY};
    TRY(read_preamble(state, header_choice));
    return read_rows(state);
}

// Rows with labels of their own may as well be the channels.
static bool has_channels_in_columns(const parser *state) {
    const channel *columns = state->array.lines[1];
    if (!columns[0].name || state->rows.columns < 2)
        return false;
    if (state->file->spelling.is_text[0] && !state->array.has_stamps)
        return false;
    return (strncasecmp(columns[0].name, "time", 4) == 0 &&
            strncasecmp(columns[1].name, "time", 4) != 0) ||
           name_channels_apart(columns, state->rows.columns);
}

// A clock with jitter gives the rate less well than a line that states it.
static void take_stated_rate(const table_file *file, recording *data) {
    const double rate = stated_rate(file->text, file->first_line);
    if (rate == 0 || rate == data->rate)
        return;
    const bool agrees = data->rate == 0 || fabs(data->rate / rate - 1) < 0.1;
    NOTE("The text above the numbers states a rate of %.10g Hz, which %s.", rate,
         agrees ? "is taken" : "the time column contradicts (--rate overrides)");
    data->rate = agrees ? rate : data->rate;
}

static const char *extras_of(const parser *state) {
    const table_file *file = state->file;
    const bool has_text = state->has_remarks || state->rows.columns < file->spelling.columns;
    const bool has_lines = state->has_comments || file->header_line > 1 ||
                           file->first_line > file->header_line + 2 ||
                           (!file->header_line && file->first_line > 1);
    return has_text && has_lines ? "comments and text columns"
           : has_text            ? "text columns"
           : has_lines           ? "titles and comments"
                                 : NULL;
}

polyad_status table_read(const char *path, const read_options *options, recording *data) {
    table_file start = {0};
    const char *end = NULL;
    AUTO(parser) state = {0};
    const size_t earlier_notes = json_array_size(notes());
    TRY(read_text(path, options->encoding, &start.text, &end));
    TRY(parse(&start, end, options, options->header, &state));
    if (starts_with_headings(&state, options)) {
        drop_notes_after(earlier_notes);
        NOTE("The first row's numbers are in order, so they are headings (--header no overrides).");
        TRY(parse(&start, end, options, CHOSEN_YES, &state));
    }
    if (has_channels_in_columns(&state))
        state.array.samples_axis = SAMPLES_IN_ROWS;
    read_options settings = *options;
    if (options->purpose == AS_ARRAY) {
        settings.purpose = AS_RECORDING;
        settings.samples_axis = SAMPLES_IN_ROWS;
        settings.time_column = CHOSEN_NO;
        find_axis(&state, options->time_column);
    }
    TRY(describe_channels(&state, settings.samples_axis ? settings.samples_axis
                                                        : state.array.samples_axis));
    state.file->row_labels =
        state.file->spelling.is_text[0] && state.rows.count <= state.rows.described
            ? state.array.lines[0]
            : NULL;
    data->file = state.file;
    data->extras = extras_of(&state);
    TRY(recording_of_array(&state.array, &settings, data));
    if (options->purpose != AS_ARRAY)
        take_stated_rate(state.file, data);
    return POLYAD_OK;
}

static polyad_status read_axes(const recording *data, const polyad_tensor *x, array_axis *axes) {
    const table_file *file = data->file;
    if (file->row_labels)
        axes[0] = axis_of_labels("column 1", x->extent[0], file->row_labels);
    return POLYAD_OK;
}

const file_format TABLE_FORMAT = {.name = "a text table",
                                  .extensions = " csv tsv txt dat ",
                                  .read = table_read,
                                  .read_axes = read_axes,
                                  .write = table_write,
                                  .write_array = table_write_array,
                                  .holds_names = true};
