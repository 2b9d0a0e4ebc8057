#include "cli/formats/table/dialect.h"

#include "cli/formats/table/number.h"

#include <string.h>
#include <strings.h>

enum {
    SAMPLED_ROWS = 1000,
    SAMPLED_BYTES = 8 << 10,
    SEARCHED_BYTES = 1 << 20,
    FEWEST_ROWS = 8
};

typedef struct {
    dialect spelling;
    double score;
    int64_t numeric_rows, marked_cells;
    uint64_t marked_columns, unmarked_columns; // a bit for each, modulo 64
    int64_t lead; // of spelling.columns, in Boyer and Moore's vote for the commonest width
    int64_t *numbers, *words; // in each column, once the width is known
    cell example;             // with a decimal mark
    int64_t example_line;
} trial;

cell_kind kind_of(cell text, char decimal) {
    static const char *const GAPS[] = {"nan", "-nan", "na",       "n/a",      "null",
                                       "inf", "-inf", "infinity", "-infinity"};
    const size_t length = (size_t)(text.end - text.start);
    number parsed;
    if (length == 0)
        return CELL_EMPTY;
    if (number_parse(text.start, text.end, decimal, &parsed))
        return CELL_NUMBER;
    for (size_t i = 0; i < sizeof GAPS / sizeof *GAPS; i++)
        if (strlen(GAPS[i]) == length && strncasecmp(text.start, GAPS[i], length) == 0)
            return CELL_GAP;
    return *text.start == '#' && length > 1 ? CELL_GAP : CELL_TEXT;
}

bool has_no_entries(const dialect *spelling, const row_reader *row) {
    for (int64_t c = 0; c < row->count && c < spelling->columns; c++)
        if (!spelling->is_text[c] && row->cells[c].end > row->cells[c].start)
            return false;
    return true;
}

static void tally_row(const row_reader *row, trial *tally) {
    int64_t numbers = 0;
    int64_t width = 0;
    for (int64_t c = 0; c < row->count; c++) {
        const cell text = row->cells[c];
        const cell_kind kind = kind_of(text, tally->spelling.decimal);
        if (kind == CELL_TEXT && tally->words && c < tally->spelling.columns)
            tally->words[c]++;
        if (kind > CELL_GAP)
            continue;
        const bool has_mark =
            memchr(text.start, tally->spelling.decimal, (size_t)(text.end - text.start));
        numbers++;
        width = c + 1;
        if (tally->numbers && c < tally->spelling.columns)
            tally->numbers[c]++;
        *(has_mark ? &tally->marked_columns : &tally->unmarked_columns) |= UINT64_C(1) << c % 64;
        if (has_mark && tally->marked_cells++ == 0) {
            tally->example = text;
            tally->example_line = row->line;
        }
    }
    if (numbers == 0)
        return;
    // A wrong separator leaves some cells that are no numbers, or makes one number of a row.
    tally->score += (double)numbers / (double)row->count / (numbers > 1 ? 1 : 4);
    tally->numeric_rows++;
    if (tally->lead == 0 && !tally->numbers)
        tally->spelling.columns = width;
    tally->lead += width == tally->spelling.columns ? 1 : -1;
}

static polyad_status sample_rows(const char *text, trial *tally) {
    AUTO(row_reader) row = {.next = text, .next_line = 1, .separator = tally->spelling.separator};
    for (int64_t rows = 0, bytes = 0;
         rows < SAMPLED_ROWS && (bytes < SAMPLED_BYTES || rows < FEWEST_ROWS);) {
        TRY(row_reader_next(&row));
        if (row.count == 0)
            break;
        if (!row.is_comment) {
            rows++;
            bytes += row.next - row.cells[0].start;
            tally_row(&row, tally);
        }
    }
    return POLYAD_OK;
}

// One number in a column of text may be its heading.
static polyad_status find_text_columns(const char *text, dialect *found) {
    trial tally = {.spelling = *found,
                   .numbers = KEPT(int64_t, found->columns),
                   .words = KEPT(int64_t, found->columns)};
    TRY(sample_rows(text, &tally));
    for (int64_t c = 0; c < found->columns - 1; c++) {
        found->is_text[c] = tally.numbers[c] <= (tally.numeric_rows > FEWEST_ROWS);
        found->is_sparse[c] = 2 * (tally.numbers[c] + tally.words[c]) < tally.numeric_rows;
        found->is_empty[c] = found->is_text[c] && 2 * tally.words[c] < tally.numeric_rows;
    }
    return POLYAD_OK;
}

polyad_status dialect_detect(const char *text, int decimal_mark, dialect *found) {
    const size_t seen = strnlen(text, SEARCHED_BYTES);
    int tried_none = 0;
    trial best = {0};
    trial rival = {0}; // the other decimal mark with the same separator
    for (const char *separator = "\t;, |"; *separator; separator++) {
        trial point = {.spelling = {.separator = *separator, .decimal = '.'}};
        trial comma = {.spelling = {.separator = *separator, .decimal = ','}};
        // One separator that never occurs stands for all such, and takes each row as one cell.
        const bool occurs = memchr(text, *separator, seen) || *separator == ' ';
        if (!occurs && tried_none++ > 0)
            continue;
        if (decimal_mark != DECIMAL_COMMA)
            TRY(sample_rows(text, &point));
        const bool may_be_comma =
            memchr(text, ',', seen) || point.marked_columns & point.unmarked_columns;
        if (decimal_mark == DECIMAL_COMMA || (decimal_mark != DECIMAL_POINT && may_be_comma))
            TRY(sample_rows(text, &comma));
        // Where both fit, a mark that never occurs is not the decimal one.
        const bool takes_comma =
            comma.score > point.score ||
            (comma.score == point.score && comma.marked_cells > point.marked_cells);
        // Blanks split a table of tabs too, so a later separator must be clearly better.
        if ((takes_comma ? comma : point).score > 1.2 * best.score) {
            best = takes_comma ? comma : point;
            rival = takes_comma ? point : comma;
        }
    }
    if (best.score == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "no row of numbers was found; a file with an unknown "
                                         "extension is read as a text table");
    // A column of 1.234 and 999 reads both ways. With commas between cells, points are decimal.
    const bool may_group = best.spelling.decimal == ',' || best.spelling.separator != ',';
    if (may_group && rival.score == best.score && best.marked_columns & best.unmarked_columns)
        return FAIL(POLYAD_ERROR_FORMAT,
                    "line %" PRId64 ": \"%.*s\" may have decimals or thousands; say which mark is "
                    "decimal with --decimal point|comma",
                    best.example_line, (int)(best.example.end - best.example.start),
                    best.example.start);
    *found = best.spelling;
    found->is_text = KEPT(bool, found->columns);
    found->is_sparse = KEPT(bool, found->columns);
    found->is_empty = KEPT(bool, found->columns);
    const bool has_only_numbers =
        best.score == (double)best.numeric_rows && best.lead == best.numeric_rows;
    return has_only_numbers ? POLYAD_OK : find_text_columns(text, found);
}
