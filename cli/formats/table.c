#include "cli/formats/table.h"

#include "cli/formats/number.h"
#include "cli/formats/preamble.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUOTED_LENGTH = 40
};

// The finest that the numbers of one row or column were written.
typedef struct {
    int digits, last_place;
} precision;

typedef struct {
    char *text;
    dialect spelling;
    row_reader row;
    int64_t capacity; // in rows
    precision *of_rows, *of_columns;
    bool has_remarks;
    int64_t empty_rows; // between rows of numbers
} parser;

static void parser_free(parser *state) {
    free(state->text);
    free(state->of_rows);
    free(state->of_columns);
    row_reader_free(&state->row);
    dialect_free(&state->spelling);
}

// Reads up to the first NUL, so that a binary file is refused at once.
static polyad_status read_text(const char *path, char **text) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(POLYAD_ERROR_IO, "%s", strerror(errno));
    size_t capacity = 0;
    errno = 0;
    const ssize_t length = getdelim(text, &capacity, '\0', file);
    const int error = ferror(file) || !feof(file) ? errno : 0;
    fclose(file);
    if (error)
        return FAIL(POLYAD_ERROR_IO, "%s", strerror(error));
    if (length <= 0)
        return FAIL(POLYAD_ERROR_FORMAT, "the file is empty");
    if ((*text)[length - 1] == '\0')
        return FAIL(POLYAD_ERROR_FORMAT,
                    "byte %zd is not text; the input must be a .npy file or a table saved as UTF-8",
                    length);
    return POLYAD_OK;
}

static void free_names(table_axis *axis) {
    for (int64_t i = 0; axis->names && i < axis->count; i++)
        free(axis->names[i]);
    free(axis->names);
    axis->names = NULL;
}

static polyad_status take_names(const dialect *spelling, const row_reader *header,
                                table_axis *columns) {
    columns->names = calloc((size_t)columns->count, sizeof *columns->names);
    for (int64_t c = 0, kept = 0; c < spelling->columns; c++) {
        const int64_t at = c - header_offset(spelling, header);
        if (spelling->is_text[c])
            continue;
        if (!columns->names || !(columns->names[kept++] = cell_text(header->cells[at])))
            return OUT_OF_MEMORY();
    }
    return POLYAD_OK;
}

static polyad_status read_preamble(parser *state, int header_choice, table *result) {
    const dialect *spelling = &state->spelling;
    AUTO(row_reader) header = {0};
    TRY(skip_preamble(spelling, header_choice, &state->row, &header));
    const bool has_header = header.next;
    if (has_header)
        TRY(row_reader_next(&header));
    if (state->row.line > 1)
        json_array_append_new(result->assumptions,
                              json_sprintf("The numbers start on line %" PRId64 "%s.",
                                           state->row.line, has_header ? ", below a header" : ""));
    // pandas and R write their row index without a heading.
    const bool has_index =
        has_header && spelling->columns > 1 &&
        (header_offset(spelling, &header) || header.cells[0].start == header.cells[0].end);
    for (int64_t c = 0; c < spelling->columns; c++) {
        if (spelling->is_text[c] || (c == 0 && has_index))
            json_array_append_new(
                result->assumptions,
                json_sprintf("Column %" PRId64 " %s, so it is left out and not counted.", c + 1,
                             spelling->is_text[c] ? "holds no numbers"
                                                  : "is an index without a heading"));
        spelling->is_text[c] |= c == 0 && has_index;
        result->columns.count += !spelling->is_text[c];
    }
    return has_header ? take_names(spelling, &header, &result->columns) : POLYAD_OK;
}

static polyad_status make_room(parser *state, table *result) {
    if (result->rows.count < state->capacity)
        return POLYAD_OK;
    const size_t rows = (size_t)(state->capacity = 2 * state->capacity + 1);
    void *larger =
        realloc(result->values.storage, rows * (size_t)result->columns.count * sizeof(double));
    result->values.storage = larger ? larger : result->values.storage;
    larger = larger ? realloc(state->of_rows, rows * sizeof *state->of_rows) : NULL;
    state->of_rows = larger ? larger : state->of_rows;
    if (larger && state->spelling.is_text[0]) {
        larger = realloc(result->rows.names, rows * sizeof *result->rows.names);
        result->rows.names = larger ? larger : result->rows.names;
    }
    return larger ? POLYAD_OK : OUT_OF_MEMORY();
}

static void refine(precision *finest, const number *parsed) {
    finest->digits = parsed->digits > finest->digits ? parsed->digits : finest->digits;
    finest->last_place =
        parsed->last_place < finest->last_place ? parsed->last_place : finest->last_place;
}

static polyad_status refuse_cell(const row_reader *row, int64_t c) {
    const cell text = row->cells[c];
    if (text.start == text.end)
        return FAIL(POLYAD_ERROR_FORMAT, "line %" PRId64 ", column %" PRId64 " is empty", row->line,
                    c + 1);
    char *shown = cell_text(text);
    polyad_fail(POLYAD_ERROR_FORMAT,
                "line %" PRId64 ", column %" PRId64 ": \"%.*s\" is not a finite number", row->line,
                c + 1, QUOTED_LENGTH, shown ? shown : "");
    free(shown);
    return POLYAD_ERROR_FORMAT;
}

static polyad_status read_row(parser *state, table *result) {
    const row_reader *row = &state->row;
    const dialect *spelling = &state->spelling;
    if (row->count < spelling->columns && row->written >= spelling->columns)
        return refuse_cell(row, row->count);
    bool fits = row->count >= spelling->columns;
    for (int64_t c = spelling->columns; c < row->count; c++)
        fits &= kind_of(row->cells[c], spelling->decimal) != CELL_NUMBER;
    if (!fits)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "line %" PRId64 " has %" PRId64 " cells filled, but most rows have %" PRId64,
                    row->line, row->count, spelling->columns);
    state->empty_rows += result->rows.count > 0 ? row->empty_before : 0;
    state->has_remarks |= row->count > spelling->columns;
    TRY(make_room(state, result));
    const int64_t index = result->rows.count;
    double *values = (double *)result->values.storage + index * result->columns.count;
    state->of_rows[index] = (precision){0};
    for (int64_t c = 0, kept = 0; c < spelling->columns; c++) {
        number parsed;
        if (spelling->is_text[c])
            continue;
        if (!number_parse(row->cells[c].start, row->cells[c].end, spelling->decimal, &parsed))
            return refuse_cell(row, c);
        refine(&state->of_rows[index], &parsed);
        refine(&state->of_columns[kept], &parsed);
        values[kept++] = parsed.value;
    }
    if (spelling->is_text[0] && !(result->rows.names[index] = cell_text(row->cells[0])))
        return OUT_OF_MEMORY();
    result->rows.count++;
    return POLYAD_OK;
}

// The root mean square step of numbers written to fixed decimals or to fixed significant digits.
// Trailing zeros are often left out, so the finest number shows the precision of all.
static double rounding_step(precision finest, const double *values, int64_t count, int64_t stride) {
    enum {
        SAMPLED = 256,
        ALL_DIGITS = 15
    };
    if (finest.last_place >= 0 || finest.digits >= ALL_DIGITS)
        return 0;
    const int64_t sampled = count < SAMPLED ? count : SAMPLED;
    double norm = 0;
    for (int64_t i = 0; i < sampled; i++) {
        const double leading_place = floor(log10(fabs(values[i * count / sampled * stride])));
        norm = hypot(norm, pow(10, fmax(finest.last_place, leading_place + 1 - finest.digits)));
    }
    return norm / sqrt((double)sampled);
}

// Only the shorter axis can hold channels.
static polyad_status find_steps(const parser *state, table *result) {
    const bool by_rows = result->rows.count < result->columns.count;
    table_axis *axis = by_rows ? &result->rows : &result->columns;
    const polyad_tensor *values = &result->values;
    axis->steps = calloc((size_t)axis->count, sizeof *axis->steps);
    if (!axis->steps)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < axis->count; i++)
        axis->steps[i] = rounding_step((by_rows ? state->of_rows : state->of_columns)[i],
                                       (double *)values->data + i * values->stride[!by_rows],
                                       values->extent[by_rows], values->stride[by_rows]);
    return POLYAD_OK;
}

static polyad_status parse_file(const char *path, const table_options *options, parser *state,
                                table *result) {
    TRY(read_text(path, &state->text));
    const char *text = state->text + (strncmp(state->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    TRY(dialect_detect(text, options->decimal_mark, &state->spelling));
    state->row = (row_reader){text, 1, state->spelling.separator};
    state->of_columns = calloc((size_t)state->spelling.columns, sizeof *state->of_columns);
    if (!state->of_columns)
        return OUT_OF_MEMORY();
    TRY(read_preamble(state, options->header, result));
    while (state->row.count > 0) {
        if (!state->row.is_comment)
            TRY(read_row(state, result));
        TRY(row_reader_next(&state->row));
    }
    if (result->rows.count == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "there are no rows of numbers below the header");
    if (state->empty_rows > 0)
        json_array_append_new(result->assumptions,
                              json_sprintf("%" PRId64
                                           " empty rows between the numbers are no samples.",
                                           state->empty_rows));
    if (state->has_remarks)
        json_array_append_new(
            result->assumptions,
            json_sprintf("Text after column %" PRId64 " is left out.", state->spelling.columns));
    void *storage = result->values.storage;
    result->values =
        polyad_matrix_view(POLYAD_F64, storage, result->rows.count, result->columns.count);
    result->values.storage = storage;
    return find_steps(state, result);
}

polyad_status table_read(const char *path, const table_options *options, table *result) {
    parser state = {0};
    const polyad_status status = parse_file(path, options, &state, result);
    parser_free(&state);
    return about_file(path, status);
}

void table_free(table *result) {
    polyad_tensor_free(&result->values);
    free_names(&result->rows);
    free_names(&result->columns);
    free(result->rows.steps);
    free(result->columns.steps);
}
