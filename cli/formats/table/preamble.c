#include "cli/formats/table/preamble.h"

#include "cli/formats/table/number.h"
#include "cli/recording/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// pandas heads unnamed columns with 0, 1, 2 and so on, and people with 1, 2, 3.
static bool counts_columns(const dialect *spelling, const row_reader *row) {
    const int64_t first = kind_of(row->cells[0], spelling->decimal) != CELL_NUMBER;
    double start = 0;
    for (int64_t c = first; c < row->count; c++) {
        number parsed;
        if (!number_parse(row->cells[c].start, row->cells[c].end, spelling->decimal, &parsed) ||
            parsed.has_mark)
            return false;
        start = c == first ? parsed.value : start;
        if (parsed.value != start + (double)(c - first) || (start != 0 && start != 1))
            return false;
    }
    const char *next = row->next + strspn(row->next, "\r\n");
    if (!first && strtod(next, NULL) == start + (double)row->count) // the next row counts on
        return false;
    return row->count - first >= 2 && (first || (start == 0 && row->count > 2) ||
                                       memchr(next, spelling->decimal, strcspn(next, "\r\n")));
}

// A word above a column of dates or times.
static bool heads_timestamps(const dialect *spelling, const row_reader *row) {
    const char *next = row->next + strspn(row->next, "\r\n \"");
    return spelling->is_text[0] && !isdigit((unsigned char)*row->cells[0].start) &&
           isdigit((unsigned char)*next);
}

// Units repeat, stand in brackets, or are well known. A lead named V is not enough.
static bool holds_units(const row_reader *row) {
    int64_t units = 0;
    const char *last = cell_text(row->cells[row->count - 1]);
    for (int64_t c = 0; c < row->count; c++) {
        const char *text = cell_text(row->cells[c]);
        const bool repeats =
            strcmp(text, c < row->count - 1 ? last : cell_text(row->cells[c - (c > 0)])) == 0;
        units += strchr("([", *text) || is_known_unit(text) || (repeats && row->count > 1);
    }
    return 2 * units > row->count;
}

// pandas leaves the corner above its index empty, whatever the headings.
static bool has_empty_corner(const dialect *spelling, const row_reader *row) {
    const char *next = row->next + strspn(row->next, "\r\n \"");
    return row->cells[0].start == row->cells[0].end && row->count == spelling->columns &&
           *next != spelling->separator &&
           (spelling->is_text[0] || (*next == '0' && next[1] == spelling->separator));
}

// After a word, numbers are headings if they are in order or are ids. A cell that ends as a number
// does is more likely a damaged one.
static bool heads_numbers(const dialect *spelling, const row_reader *row) {
    bool are_ids = true;
    bool goes[2] = {true, true}; // up and down
    double before = NAN;
    for (int64_t c = 1; c < row->count; c++) {
        number parsed;
        if (!number_parse(row->cells[c].start, row->cells[c].end, spelling->decimal, &parsed))
            continue;
        are_ids &= !parsed.has_mark && parsed.value >= 0;
        goes[0] &= !(parsed.value <= before);
        goes[1] &= !(parsed.value >= before);
        before = parsed.value;
    }
    return !isdigit((unsigned char)row->cells[0].end[-1]) && (are_ids || goes[0] || goes[1]);
}

// A row with a gap or a slip in it is still data, to be refused rather than skipped as a title.
static bool is_data(const dialect *spelling, const row_reader *row, bool follows_header) {
    int64_t kinds[CELL_TEXT + 1] = {0};
    for (int64_t c = 0; c < row->count && c < spelling->columns; c++)
        kinds[kind_of(row->cells[c], spelling->decimal)] += !spelling->is_text[c];
    const int64_t numbers = kinds[CELL_NUMBER] + kinds[CELL_GAP];
    if (row->is_comment || numbers == 0 || numbers < kinds[CELL_TEXT] ||
        2 * row->written < spelling->columns)
        return false;
    if (follows_header)
        return true;
    const cell first = row->cells[0];
    const bool starts_with_word = !spelling->is_text[0] &&
                                  kind_of(first, spelling->decimal) == CELL_TEXT &&
                                  !strchr("+-.0123456789", *first.start) &&
                                  (kinds[CELL_TEXT] > 1 || heads_numbers(spelling, row));
    return !starts_with_word && !heads_timestamps(spelling, row) &&
           !counts_columns(spelling, row) && !has_empty_corner(spelling, row);
}

int64_t header_offset(const dialect *spelling, const row_reader *header) {
    return header->count == spelling->columns - 1 &&
           (spelling->is_text[0] || header->cells[0].end[0] == '"');
}

// The header is the last row that is as wide as the data, but for a row of units below it.
polyad_status skip_preamble(const dialect *spelling, int header_choice, row_reader *row,
                            row_reader *header, row_reader *units) {
    int64_t header_line = 0; // stays 0 for a header in a comment, which yields to any other
    for (;;) {
        const row_reader before = {
            .next = row->next, .next_line = row->next_line, .separator = row->separator};
        TRY(row_reader_next(row));
        const int64_t width = row->count ? row->count + header_offset(spelling, row) : 0;
        const bool fits =
            width == spelling->columns || (width > spelling->columns && spelling->separator != ' ');
        const bool is_chosen = header_choice == CHOSEN_YES && fits && header_line == 0;
        const bool expects_data =
            header_line > 0 || header_choice == CHOSEN_NO || header_choice == HEADER_OF_WORDS;
        if (row->count == 0 || (!is_chosen && is_data(spelling, row, expects_data)))
            return POLYAD_OK;
        const bool yields = header_line > 0 &&
                            (row->is_comment || (row->line == header_line + 1 && holds_units(row)));
        if (fits && yields && !row->is_comment)
            *units = before;
        if (fits && !yields && header_choice != CHOSEN_NO) {
            *header = before;
            units->next = NULL;
            header_line = row->is_comment ? 0 : row->line;
        }
    }
}
