#include "cli/formats/table/rows.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    PART_BYTES = 1 << 15,

    MOST_PARTS = 64
};

polyad_status number_rows_reserve(number_rows *rows, int64_t more, double **values) {
    if (rows->count + more > rows->values->extent[0]) {
        polyad_tensor larger;
        const int64_t extent[] = {MAX(rows->count + more, 2 * rows->count), rows->columns};
        TRY(polyad_tensor_new(POLYAD_F64, 2, extent, &larger));
        if (rows->count > 0)
            memcpy(larger.data, rows->values->data,
                   (size_t)(rows->count * rows->columns) * sizeof(double));
        polyad_tensor_free(rows->values);
        *rows->values = larger;
    }
    *values = (double *)rows->values->data + rows->count * rows->columns;
    return POLYAD_OK;
}

// Passes over a separator and the spaces around it, or gives NULL.
static inline const char *take_separator(const char *at, char separator) {
    const char *start = at;
    if (separator == ' ') {
        while (*at == ' ' || *at == '\t')
            at++;
        return at > start ? at : NULL;
    }
    if (*at++ != separator)
        return NULL;
    while (*at == ' ')
        at++;
    return at;
}

// Gives the end of the row, or NULL if it is not bare.
static const char *read_bare_row(const number_rows *rows, const char *at) {
    const dialect spelling = *rows->spelling;
    const char ends[] = {spelling.separator, '\t', '"', '#', '%', '\xc2', '\r', '\n', '\0'};
    double *values = (double *)rows->values->data + rows->count * rows->columns;
    while (*at == ' ')
        at++;
    for (int64_t c = 0, column = 0; c < spelling.columns; c++) {
        number parsed;
        if (c > 0 && !(at = take_separator(at, spelling.separator)))
            return NULL;
        if (spelling.is_empty[c] && *at != spelling.separator)
            return NULL;
        if (spelling.is_text[c]) {
            at += strcspn(at, ends);
            continue;
        }
        const bool is_quoted = *at == '"';
        at = number_take(at + is_quoted, spelling.decimal, &parsed);
        if (!at || (is_quoted && *at++ != '"'))
            return NULL;
        number_rows_put(rows, &parsed, column++, values);
    }
    while (*at == ' ' || *at == spelling.separator)
        at++;
    return *at == '\n' || *at == '\r' ? at + 1 + (at[0] == '\r' && at[1] == '\n') : NULL;
}

// Whole lines of the text, which one thread reads into their own rows.
typedef struct {
    const char *at, *end;
    int64_t end_row;
    number_rows rows;
} text_part;

static polyad_status count_lines(void *parts, int64_t index, int worker) {
    (void)worker;
    text_part *part = (text_part *)parts + index;
    int64_t lines = 0;
    for (const char *at = part->at; (at = memchr(at, '\n', (size_t)(part->end - at))); at++)
        lines++;
    part->end_row = lines;
    return POLYAD_OK;
}

static polyad_status read_part(void *parts, int64_t index, int worker) {
    (void)worker;
    text_part part = ((text_part *)parts)[index];
    for (const char *next = NULL;
         part.rows.count < part.end_row && (next = read_bare_row(&part.rows, part.at));
         part.at = next)
        part.rows.count++;
    ((text_part *)parts)[index] = part;
    return POLYAD_OK;
}

// Each part assumes that all lines before it are bare rows, so the first that finds otherwise is
// the last that counts.
static polyad_status read_in_parts(number_rows *rows, row_reader *position) {
    const int64_t bytes = rows->text_end - position->next;
    const int count = (int)MIN(bytes / MAX(PART_BYTES, 8 * rows->columns) + 1, MOST_PARTS);

    text_part parts[MOST_PARTS];
    for (int i = 0; i < count; i++) {
        const char *start = i ? parts[i - 1].end : position->next;
        const char *newline = strchr(MAX(start, position->next + bytes * (i + 1) / count), '\n');
        parts[i] = (text_part){.at = start,
                               .end = newline ? newline + 1 : rows->text_end,
                               .end_row = 0,
                               .rows = *rows};
        parts[i].rows.of_columns = KEPT(precision, rows->columns);
    }
    TRY(polyad_parallel(count, count_lines, parts));
    for (int i = 0; i < count; i++)
        parts[i].end_row += parts[i].rows.count = i ? parts[i - 1].end_row : rows->count;
    const int64_t lines = parts[count - 1].end_row - rows->count;
    double *values = NULL;
    if (lines > bytes / rows->columns) // most are too short to be rows
        return POLYAD_OK;
    TRY(number_rows_reserve(rows, lines + 1, &values));
    TRY(polyad_parallel(count, read_part, parts));
    for (const text_part *part = parts; part < parts + count; part++) {
        for (int64_t c = 0; c < rows->columns; c++)
            refine(&rows->of_columns[c], part->rows.of_columns[c].digits,
                   part->rows.of_columns[c].last_place);
        position->next = part->at;
        position->next_line += part->rows.count - rows->count;
        rows->count = part->rows.count;
        if (part->at != part->end || rows->count != part->end_row)
            break;
    }
    for (int64_t r = rows->count; r < rows->described; r++)
        rows->of_rows[r] = (precision){0};
    return POLYAD_OK;
}

polyad_status read_bare_rows(number_rows *rows, row_reader *position) {
    if (rows->spelling->separator == rows->spelling->decimal)
        return POLYAD_OK;
    if (!rows->was_shared)
        TRY(read_in_parts(rows, position));
    rows->was_shared = true;
    for (;; position->next_line++, rows->count++) {
        double *values = NULL;
        TRY(number_rows_reserve(rows, 1, &values));
        const char *end = read_bare_row(rows, position->next);
        if (!end)
            return POLYAD_OK;
        position->next = end;
    }
}

// Numbers are written to fixed decimals or to fixed significant digits.
// Trailing zeros are often left out, so the finest number shows the precision of all.
double rounding_step(precision finest, const double *values, int64_t count, int64_t stride) {
    enum {
        SAMPLED = 64,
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
