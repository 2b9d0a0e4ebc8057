#include "cli/formats/table/table.h"

#include "cli/formats/table/number.h"
#include "cli/formats/table/preamble.h"
#include "cli/recording/channels.h"

#include <string.h>
#include <strings.h>

typedef struct {
    FILE *file;
    char separator, decimal;
    bool is_within_row;
} cell_writer;

typedef struct {
    recording data;
    const table_file *origin;
    char separator, decimal;
    bool has_header, has_stamps;
} table_job;

static void start_cell(cell_writer *out) {
    if (out->is_within_row)
        putc_unlocked(out->separator, out->file);
    out->is_within_row = true;
}

static void end_row(cell_writer *out) {
    putc_unlocked('\n', out->file);
    out->is_within_row = false;
}

static void put_numbers(cell_writer *out, const double *values, int64_t count) {
    for (int64_t c = 0; c < count; c++) {
        char text[NUMBER_BYTES];
        const char *end = number_print(values[c], out->decimal, text);
        start_cell(out);
        for (const char *at = text; at < end; at++)
            putc_unlocked(*at, out->file);
    }
}

// A quote in `text` may be doubled already. Whatever a spreadsheet might split it at is quoted.
static void put_cell(cell_writer *out, cell text, bool is_quoted) {
    const bool is_number = kind_of(text, out->decimal) == CELL_NUMBER;
    is_quoted |= text.start == text.end && out->separator == ' ';
    for (const char *at = text.start; at < text.end; at++)
        is_quoted |= *at == out->separator || (!is_number && strchr("\",;\t\r\n#%", *at));
    start_cell(out);
    if (is_quoted)
        putc_unlocked('"', out->file);
    if (text.start < text.end && !is_number && starts_formula(text.start))
        putc_unlocked('\'', out->file);
    for (const char *at = text.start; at < text.end; at++) {
        if (*at == '"') {
            putc_unlocked('"', out->file);
            at += at + 1 < text.end && at[1] == '"';
        }
        putc_unlocked(*at, out->file);
    }
    if (is_quoted)
        putc_unlocked('"', out->file);
}

static void put_header(cell_writer *out, const recording *data) {
    for (int64_t c = 0; c < data->width; c++) {
        const channel *about = &data->channels[c];
        const char *label =
            *about->unit ? keep_text("%s [%s]", about->name, about->unit) : about->name;
        put_cell(out, (cell){.start = label, .end = label + strlen(label)}, false);
    }
    end_row(out);
}

static bool is_text_cell(const dialect *spelling, int64_t c) {
    return c >= spelling->columns || spelling->is_text[c];
}

static void copy_cell(cell_writer *out, const table_file *origin, cell text) {
    put_cell(out, text, text.start > origin->text && text.start[-1] == '"');
}

// Whether a spreadsheet could take some part of a line for a formula.
static bool hides_formula(const char *start, const char *end) {
    for (const char *at = start; at < end; at++)
        if (*at == '"' ||
            (strchr(",;\t", *at) && starts_formula(at + 1 + strspn(at + 1, " ")) && at + 1 < end))
            return true;
    return false;
}

static void copy_text_row(cell_writer *out, const table_file *origin, const row_reader *row) {
    const char *end = row->start + strcspn(row->start, "\r\n");
    const bool is_header = row->line == origin->header_line;
    if (row->is_comment && (!is_header || out->separator == row->separator) &&
        !hides_formula(row->start, end)) {
        fwrite(row->start, 1, (size_t)(end - row->start), out->file);
    } else {
        if (row->is_comment)
            fprintf(out->file, "%c ", *row->start);
        for (int64_t c = 0; c < row->written; c++)
            copy_cell(out, origin, row->cells[c]);
    }
    end_row(out);
}

// Writes what stands above the next row of numbers in the input, and moves to that row. Other
// channels than the input's keep only its comments.
static polyad_status copy_text_rows(cell_writer *out, const table_job *job, row_reader *row) {
    const table_file *origin = job->origin;
    for (;;) {
        TRY(row_reader_next(row));
        if (row->count == 0 || (row->line >= origin->first_line && !row->is_comment &&
                                !has_no_entries(&origin->spelling, row)))
            return POLYAD_OK;
        if (job->data.is_whole ||
            (row->is_comment && row->line != origin->header_line && !job->data.is_sources))
            copy_text_row(out, origin, row);
    }
}

// A number that is unchanged keeps its spelling, and so digits beyond a double's.
static void put_value(cell_writer *out, const table_file *origin, cell before,
                      const double *value) {
    number parsed;
    const bool is_quiet = before.start == before.end && *value == 0; // a marker between its events
    if (is_quiet ||
        (out->decimal == origin->spelling.decimal &&
         number_take(before.start, out->decimal, &parsed) == before.end && parsed.value == *value))
        put_cell(out, before, false);
    else
        put_numbers(out, value, 1);
}

// Other channels than the input's get its first column, if that has text such as timestamps.
static polyad_status put_stamp_heading(cell_writer *out, const table_file *origin) {
    AUTO(row_reader) row = {
        .next = origin->text, .next_line = 1, .separator = origin->spelling.separator};
    while (row.line < origin->header_line)
        TRY(row_reader_next(&row));
    const bool has_heading = row.count > 0 && !header_offset(&origin->spelling, &row);
    copy_cell(out, origin,
              has_heading ? row.cells[0] : (cell){.start = origin->text, .end = origin->text});
    return POLYAD_OK;
}

static void put_row(cell_writer *out, const table_job *job, const row_reader *row,
                    const double *values) {
    if (job->origin && job->data.is_whole) {
        for (int64_t c = 0, column = 0; c < row->written; c++) {
            if (is_text_cell(&job->origin->spelling, c))
                copy_cell(out, job->origin, row->cells[c]);
            else if (job->data.channels && job->data.channels[column].role != CHANNEL_SIGNAL)
                put_value(out, job->origin, row->cells[c], &values[column++]);
            else
                put_numbers(out, &values[column++], 1);
        }
    } else {
        if (job->origin && job->has_stamps && row->count > 0)
            copy_cell(out, job->origin, row->cells[0]);
        put_numbers(out, values, job->data.width);
    }
    end_row(out);
}

static polyad_status write_rows(const void *context, FILE *file) {
    const table_job *job = context;
    const table_file *origin = job->origin;
    cell_writer out = {.file = file, .separator = job->separator, .decimal = job->decimal};
    AUTO(row_reader) row = {.next = origin ? origin->text : "",
                            .next_line = 1,
                            .separator = (char)(origin ? origin->spelling.separator : ' ')};
    if (origin)
        TRY(copy_text_rows(&out, job, &row));
    if (origin && job->has_stamps)
        TRY(put_stamp_heading(&out, origin));
    if (job->has_header)
        put_header(&out, &job->data);
    for (int64_t skipped = 0; origin && skipped < job->data.first_sample; skipped++)
        TRY(copy_text_rows(&out, job, &row));
    AUTO(block_walk) walk = {.data = &job->data};
    while (!ferror(file) && block_walk_next(&walk)) {
        for (int64_t t = 0; t < walk.count; t++) {
            if (origin && walk.first + t > 0)
                TRY(copy_text_rows(&out, job, &row));
            put_row(&out, job, &row, walk.values + t * job->data.width);
        }
    }
    return walk.status == POLYAD_OK && origin && !job->data.is_cut && !ferror(file)
               ? copy_text_rows(&out, job, &row)
               : walk.status;
}

// The extension sets the separator, but a table from a spreadsheet goes back to it as it came.
static table_job job_for(const recording *data, const char *path) {
    const table_file *origin = data->file;
    const bool is_csv = strcasecmp(extension_of(path), "csv") == 0;
    table_job job = {.data = *data, .origin = origin, .separator = ' ', .decimal = '.'};
    if (is_csv || strcasecmp(extension_of(path), "tsv") == 0)
        job.separator = is_csv ? ',' : '\t';
    if (origin && strcasecmp(extension_of(path), extension_of(data->path)) == 0) {
        job.separator = origin->spelling.separator;
        job.decimal = origin->spelling.decimal;
    }
    if (job.separator == job.decimal)
        job.separator = ';';
    return job;
}

static polyad_status fill_times(const recording *data, int64_t first, const polyad_tensor *block) {
    for (int64_t t = 0; t < block->extent[0]; t++)
        ((double *)block->data)[t] = (double)(data->first_sample + first + t) / data->rate;
    return POLYAD_OK;
}

static recording with_time(const recording *data) {
    static channel time = {.name = "time", .unit = "s", .role = CHANNEL_TIME};
    if (channels_with(data, CHANNEL_TIME, true).count > 0 || (!data->clock && data->rate == 0))
        return *data;
    const recording counted = {.type = POLYAD_F64,
                               .length = data->length,
                               .width = 1,
                               .channels = &time,
                               .rate = data->rate,
                               .first_sample = data->first_sample,
                               .fill = fill_times};
    return recording_joined(2, (recording[]){data->clock ? *data->clock : counted, *data});
}

static recording rows_of(const polyad_tensor *matrix) {
    return (recording){.type = matrix->type,
                       .length = matrix->extent[0],
                       .width = matrix->extent[1],
                       .samples = *matrix,
                       .is_whole = true};
}

polyad_status table_write(const recording *data, const char *path) {
    table_job job = job_for(data, path);
    if (data->has_new_rate && data->clock)
        NOTE("The time column stays as it was, whatever --rate says.");
    if (!job.origin || !data->is_whole || (data->is_cut && data->is_transposed)) {
        job.origin = job.origin && job.origin->has_samples_in_rows ? job.origin : NULL;
        job.has_stamps = job.origin && job.origin->spelling.is_text[0];
        job.data = with_time(data);
        job.has_header = data->has_names || job.data.width > data->width || job.has_stamps;
    } else if (data->is_transposed) {
        polyad_tensor samples;
        TRY(recording_view(data, 0, data->length, keep_tensor(), &samples));
        samples = transposed(&samples);
        job.data = rows_of(&samples);
    }
    return stream_write(path, write_rows, &job);
}

polyad_status table_write_array(const polyad_tensor *x, const char *path) {
    if (x->order > 2 || is_complex_type(x->type))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "a text table holds a real matrix, and this is %s in %s; write .npy or .mat",
                    shape_text(x->order, x->extent), polyad_type_name(x->type));
    polyad_tensor matrix = *x;
    if (x->order < 2)
        TRY(polyad_reshape(x, 2, (int64_t[]){-1, 1}, &matrix));
    const recording rows = rows_of(&matrix);
    const table_job job = job_for(&rows, path);
    return stream_write(path, write_rows, &job);
}
