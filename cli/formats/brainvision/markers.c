// Mk<number>=<type>,<description>,<position from 1>,<samples>,<channel or 0>[,<date>]
// As in MNE-Python, the annotation is "type/description", and a marker of one channel is for all.
#include "cli/formats/brainvision/brainvision.h"
#include "cli/recording/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TYPE,
    DESCRIPTION,
    POSITION,
    SAMPLES,
    CHANNEL,
    DATE,
    FIELDS
};

static const char SEGMENT[] = "New Segment";

polyad_status vision_read_markers(const char *path, vision_file *file, recording *data) {
    vision_text text;
    int64_t outside = 0;
    TRY(vision_read_text(path, "Marker", file->header.codepage, &text));
    file->markers = KEPT(vision_marker, text.count);
    for (const vision_entry *entry = text.entries; entry < text.entries + text.count; entry++) {
        if (vision_entry_number(entry, "Marker Infos", "Mk") < 0)
            continue;
        const char *fields[FIELDS];
        vision_fields(entry->value, FIELDS, fields);
        const double sample = vision_number(fields[POSITION]) - 1;
        if (sample != floor(sample))
            return FAIL(POLYAD_ERROR_FORMAT, "the position of %s is not a whole number",
                        entry->key);
        const bool is_segment = strcmp(fields[TYPE], SEGMENT) == 0;
        if (is_segment && sample <= 0) {
            file->date = fields[DATE];
            continue;
        }
        if (sample < 0 || sample > (double)data->length) {
            outside++;
            continue;
        }
        const double samples = vision_number(fields[SAMPLES]);
        const double left = (double)data->length - sample;
        const char *name = keep_text("%s/%s", fields[TYPE], fields[DESCRIPTION]);
        add_annotation(data,
                       (annotation){.onset = sample / data->rate,
                                    .duration = samples > 0 ? fmin(samples, left) / data->rate : 0,
                                    .text = name});
        file->markers[file->marker_count++] =
            (vision_marker){.text = name, .channel = fields[CHANNEL], .date = fields[DATE]};
        if (is_segment && sample < (double)data->length)
            add_break(data, (int64_t)sample);
    }
    if (outside > 0)
        NOTE("%" PRId64 " markers of %s lie outside the samples, and are left out.", outside,
             name_of(path));
    return POLYAD_OK;
}

typedef struct {
    int64_t sample, samples, order;
    const char *type, *description, *channel, *date;
} marker_line;

static int by_sample(const void *a, const void *b) {
    const marker_line *lines[] = {a, b};
    const int64_t later = lines[0]->sample != lines[1]->sample ? lines[0]->sample - lines[1]->sample
                                                               : lines[0]->order - lines[1]->order;
    return (later > 0) - (later < 0);
}

static int64_t sample_at(const recording *data, double time) {
    return (int64_t)fmin(fmax(round(time * data->rate), 0), (double)data->length);
}

static marker_line line_of_annotation(const recording *data, const annotation *mark) {
    marker_line line = {.sample = sample_at(data, mark->onset),
                        .type = "Comment",
                        .description = mark->text,
                        .channel = "0",
                        .date = ""};
    line.samples = sample_at(data, mark->onset + mark->duration) - line.sample;
    const char *slash = strchr(mark->text, '/');
    if (strcmp(mark->text, "boundary") == 0) {
        line.sample = sample_at(data, mark->onset + 0.25 / data->rate); // EEGLAB's lie halfway
        line.samples = 1;
        line.type = SEGMENT;
        line.description = "";
    } else if (slash) {
        line.type = keep_copy(mark->text, (size_t)(slash - mark->text));
        line.description = slash + 1;
    } else if (starts_with_word(mark->text, "bad")) {
        line.type = "Bad Interval";
    }
    return line;
}

// Annotations keep the order of the markers that they came from, so the search goes on at `next`.
static void restore(const recording *data, const char *text, int64_t *next, marker_line *line) {
    const vision_file *origin = data->file;
    for (int64_t i = *next; origin && i < origin->marker_count; i++) {
        const vision_marker *marker = &origin->markers[i];
        if (marker->text != text)
            continue;
        const double number = vision_number(marker->channel);
        line->date = marker->date;
        for (int64_t c = 0; number > 0 && c < data->width; c++)
            if ((double)data->channels[c].number == number)
                line->channel = keep_text("%" PRId64, c + 1);
        *next = i + 1;
        return;
    }
}

static bool is_segment(const marker_line *line) {
    return strcmp(line->type, SEGMENT) == 0;
}

void vision_print_markers(const recording *data, FILE *stream) {
    const vision_file *origin = data->file;
    marker_line *lines = KEPT(marker_line, 1 + data->annotation_count + data->break_count);
    const marker_line segment = {
        .samples = 1, .type = SEGMENT, .description = "", .channel = "0", .date = ""};
    int64_t count = 0;
    int64_t renamed = 0;
    lines[count++] = segment;
    if (origin && data->first_sample == 0)
        lines->date = origin->date;
    else if (origin && *origin->date)
        NOTE("The date is not written, since the time range starts later.");
    for (int64_t i = 0, next = 0; i < data->annotation_count; i++, count++) {
        const annotation *mark = &data->annotations[i];
        lines[count] = line_of_annotation(data, mark);
        restore(data, mark->text, &next, &lines[count]);
        renamed += lines[count].description == mark->text;
    }
    for (int64_t i = 0; i < data->break_count && data->breaks[i] < data->length; i++, count++) {
        lines[count] = segment;
        lines[count].sample = data->breaks[i];
    }
    for (int64_t i = 0; i < count; i++)
        lines[i].order = i;
    qsort(lines, (size_t)count, sizeof *lines, by_sample);
    fputs("[Marker Infos]\r\n", stream);
    for (int64_t i = 0, number = 0, last_segment = -1; i < count; i++) {
        const marker_line *line = &lines[i];
        if (is_segment(line) && line->sample == last_segment)
            continue;
        last_segment = is_segment(line) ? line->sample : last_segment;
        fprintf(stream, "Mk%" PRId64 "=%s,%s,%" PRId64 ",%" PRId64 ",%s%s%s\r\n", ++number,
                vision_escaped(line->type), vision_escaped(line->description), line->sample + 1,
                line->samples, line->channel, *line->date ? "," : "", vision_escaped(line->date));
    }
    if (renamed > 0 && !data->is_sources)
        NOTE("%" PRId64 " annotations become markers of the type Comment or Bad Interval, at the "
             "nearest sample.",
             renamed);
}
