#include "cli/formats/table/cells.h"

#include <stdlib.h>
#include <string.h>

static bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

// The bytes that a blank takes here, or 0. Text pasted from a page has no-break spaces.
static int blank_length(const char *at, char separator) {
    if (at[0] == '\xc2' && at[1] == '\xa0')
        return 2;
    return *at == ' ' || (*at == '\t' && separator != '\t');
}

static const char *skip_blanks(const char *at, char separator) {
    for (int length = 0; (length = blank_length(at, separator)) > 0;)
        at += length;
    return at;
}

static bool ends_cell(const char *at, char separator) {
    return ends_line(*at) || *at == separator || (separator == ' ' && blank_length(at, separator));
}

// The closing quote, if the cell is quoted whole. A quote inside is doubled.
static const char *closing_quote(const char *at, char separator) {
    if (*at != '"')
        return NULL;
    at = strchr(at + 1, '"');
    while (at && at[1] == '"')
        at = strchr(at + 2, '"');
    return at && (ends_cell(at + 1, separator) ||
                  ends_cell(skip_blanks(at + 1, separator), separator))
               ? at
               : NULL;
}

static const char *take_cell(row_reader *reader, const char *at, cell *found) {
    const char separator = reader->separator;
    const char *quote = reader->is_comment ? NULL : closing_quote(at, separator);
    found->start = found->end = at = quote ? skip_blanks(at + 1, separator) : at;
    while (quote ? at < quote : !ends_cell(at, separator)) {
        const int blank = blank_length(at, separator);
        reader->next_line += *at == '\n';
        at += blank ? blank : 1;
        found->end = blank ? found->end : at;
    }
    return quote ? skip_blanks(quote + 1, separator) : at;
}

// Such as #N/A, #DIV/0! or ####: a cell of its own, without small letters.
static bool is_spreadsheet_error(const char *at, char separator) {
    const size_t length = strspn(at, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    return length > 1 && at[length] == separator &&
           (separator != ' ' || strchr("!?", at[length - 1]) || strncmp(at, "#N/A", 4) == 0);
}

static polyad_status split_line(row_reader *reader) {
    const char *at = skip_blanks(reader->next, reader->separator);
    reader->start = at;
    reader->line = reader->next_line;
    reader->is_comment = *at == '%' || (*at == '#' && !is_spreadsheet_error(at, reader->separator));
    at += reader->is_comment;
    bool expects_cell = false; // after a separator
    for (int64_t count = 0; !ends_line(*(at = skip_blanks(at, reader->separator))) || expects_cell;
         count++) {
        if (count == reader->capacity) {
            cell *larger = realloc(reader->cells, (size_t)(2 * count + 64) * sizeof *larger);
            if (!larger)
                return OUT_OF_MEMORY();
            reader->cells = larger;
            reader->capacity = 2 * count + 64;
        }
        at = take_cell(reader, at, &reader->cells[count]);
        if (reader->cells[count].end > reader->cells[count].start)
            reader->count = count + 1;
        reader->written = count + 1;
        expects_cell = *at == reader->separator && *at != ' ';
        at += *at == reader->separator;
    }
    reader->next = at + (*at != '\0') + (at[0] == '\r' && at[1] == '\n');
    reader->next_line++;
    return POLYAD_OK;
}

polyad_status row_reader_next(row_reader *reader) {
    reader->count = 0;
    for (reader->empty_before = -1; reader->count == 0 && *reader->next; reader->empty_before++)
        TRY(split_line(reader));
    return POLYAD_OK;
}

void row_reader_free(row_reader *reader) {
    free(reader->cells);
}

bool starts_formula(const char *text) {
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

char *cell_text(cell text) {
    char *copy = KEPT(char, text.end - text.start + 1);
    char *to = copy;
    for (const char *at = text.start; at < text.end; at++) {
        at += at + 1 < text.end &&
              ((at[0] == '"' && at[1] == '"') || (at[0] == '\r' && at[1] == '\n'));
        *to++ = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
    return copy + (*copy == '\'' && starts_formula(copy));
}
