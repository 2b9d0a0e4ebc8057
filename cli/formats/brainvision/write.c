// Writes multiplexed samples: as 16-bit integers where these lose nothing, and else as float32.
#include "cli/formats/brainvision/brainvision.h"
#include "cli/formats/table/number.h"
#include "cli/recording/positions.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const recording *data;
    const char *path;
    double *resolutions;
    bool is_float;
} encoder;

static const char *text_of(double value) {
    char *text = keep(NUMBER_BYTES + 1, 1);
    *number_print(value, '.', text) = '\0';
    return text;
}

static const vision_channel *origin_of(const recording *data, int64_t c) {
    const vision_file *origin = data->file;
    return origin && !data->is_sources ? &origin->channels[data->channels[c].number - 1] : NULL;
}

static polyad_status choose_type(encoder *job) {
    const recording *data = job->data;
    job->resolutions = KEPT(double, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        job->resolutions[c] = data->channels[c].step;
        job->is_float |= !(job->resolutions[c] > 0);
    }
    AUTO(block_walk) walk = {.data = data};
    while (!job->is_float && block_walk_next(&walk)) {
        for (int64_t i = 0; i < walk.count * data->width; i++) {
            const double steps = walk.values[i] / job->resolutions[i % data->width];
            const double whole = rint(steps);
            job->is_float |=
                !(fabs(steps - whole) < 1e-9 && whole >= INT16_MIN && whole <= INT16_MAX);
        }
    }
    // With its old resolution, an unchanged channel keeps its numbers.
    for (int64_t c = 0; job->is_float && c < data->width; c++)
        job->resolutions[c] = origin_of(data, c) ? origin_of(data, c)->resolution : 1;
    return walk.status;
}

static polyad_status write_samples(const void *context, FILE *stream) {
    const encoder *job = context;
    const recording *data = job->data;
    const int size = job->is_float ? 4 : 2;
    unsigned char *row = keep(data->width, 4);
    AUTO(block_walk) walk = {.data = data};
    while (!ferror(stream) && block_walk_next(&walk)) {
        for (int64_t t = 0; t < walk.count; t++) {
            for (int64_t c = 0; c < data->width; c++) {
                const double steps = walk.values[t * data->width + c] / job->resolutions[c];
                if (fabs(steps) > FLT_MAX && isfinite(steps))
                    return FAIL(POLYAD_ERROR_DATA, "channel %s is too large for float32",
                                data->channels[c].name);
                uint32_t bits = 0;
                if (job->is_float)
                    memcpy(&bits, &(float){(float)steps}, sizeof bits);
                else
                    bits = (uint32_t)lrint(steps);
                for (int n = 0; n < 4; n++) // the next channel overwrites any excess
                    row[c * size + n] = bits >> 8 * n & 255;
            }
            fwrite(row, (size_t)size, (size_t)data->width, stream);
        }
    }
    return walk.status;
}

static void print_start(const encoder *job, const char *kind, FILE *stream) {
    fprintf(stream,
            "Brain Vision Data Exchange %s Version 1.0\r\n\r\n"
            "[Common Infos]\r\nCodepage=UTF-8\r\nDataFile=%s\r\n",
            kind, name_of(vision_beside(job->path, "eeg")));
}

static polyad_status write_markers(const void *context, FILE *stream) {
    const encoder *job = context;
    print_start(job, "Marker File,", stream);
    fputs("\r\n", stream);
    vision_print_markers(job->data, stream);
    return POLYAD_OK;
}

// The left side has a negative theta, so that phi stays within 90 degrees of 0.
static void print_coordinates(const recording *data, FILE *stream) {
    const double degree = M_PI / 180;
    fputs("\r\n[Coordinates]\r\n", stream);
    for (int64_t c = 0; c < data->width; c++) {
        const double *at = data->channels[c].position;
        const double side = at[0] < 0 ? -1 : 1;
        const double radius = hypot(hypot(at[0], at[1]), at[2]);
        // No head has a radius below 25 mm, so such a one is in another unit: its direction stays.
        fprintf(stream, "Ch%" PRId64 "=%.8g,%.8g,%.8g\r\n", c + 1,
                radius > 0 && radius < 25 ? 1 : radius,
                radius > 0 ? side * atan2(hypot(at[0], at[1]), at[2]) / degree : 0,
                radius > 0 ? atan2(side * at[1], fabs(at[0])) / degree : 0);
    }
}

// The recorder's comments and the user's properties count the channels as the input does.
static void print_remarks(const recording *data, FILE *stream) {
    const vision_text *header = &((const vision_file *)data->file)->header;
    const char *section = "";
    bool is_lost = !data->is_whole && header->comment;
    for (int64_t i = 0; i < header->count; i++) {
        const vision_entry *entry = &header->entries[i];
        if (vision_entry_number(entry, "User Infos", "Prop") < 0 &&
            vision_entry_number(entry, "Channel User Infos", "Prop") < 0)
            continue;
        is_lost |= !data->is_whole;
        if (data->is_whole && strcmp(section, entry->section) != 0)
            fprintf(stream, "\r\n[%s]\r\n", section = entry->section);
        if (data->is_whole)
            fprintf(stream, "%s=%s\r\n", entry->key, entry->value);
    }
    if (data->is_whole && header->comment)
        fprintf(stream, "\r\n[Comment]\r\n%s", header->comment);
    if (is_lost)
        NOTE("The header's comments and user infos are not written, since the channels differ.");
}

static void print_segmentation(const recording *data, FILE *stream) {
    const vision_text *header = &((const vision_file *)data->file)->header;
    for (const char **key = (const char *[]){"SegmentationType", "SegmentDataPoints", "Averaged",
                                             "AveragedSegments", NULL};
         *key; key++)
        if (*vision_value(header, "Common Infos", *key))
            fprintf(stream, "%s=%s\r\n", *key, vision_value(header, "Common Infos", *key));
}

static polyad_status write_header(const void *context, FILE *stream) {
    const encoder *job = context;
    const recording *data = job->data;
    print_start(job, "Header File", stream);
    fprintf(stream,
            "MarkerFile=%s\r\nDataFormat=BINARY\r\nDataOrientation=MULTIPLEXED\r\n"
            "NumberOfChannels=%" PRId64 "\r\nDataPoints=%" PRId64 "\r\nSamplingInterval=%s\r\n",
            name_of(vision_beside(job->path, "vmrk")), data->width, data->length,
            text_of(1e6 / data->rate));
    if (data->file && !data->is_cut)
        print_segmentation(data, stream);
    fprintf(stream, "\r\n[Binary Infos]\r\nBinaryFormat=%s\r\n\r\n[Channel Infos]\r\n",
            job->is_float ? "IEEE_FLOAT_32" : "INT_16");
    for (int64_t c = 0; c < data->width; c++) {
        const channel *about = &data->channels[c];
        const char *unit = !*about->unit                               ? "n/a"
                           : polyad_unit_ratio(about->unit, "uV") == 1 ? "\302\265V"
                                                                       : about->unit;
        fprintf(stream, "Ch%" PRId64 "=%s,%s,%s,%s\r\n", c + 1, vision_escaped(about->name),
                origin_of(data, c) ? vision_escaped(origin_of(data, c)->reference) : "",
                text_of(job->resolutions[c]), vision_escaped(unit));
    }
    if (has_positions(data))
        print_coordinates(data, stream);
    if (data->file && !data->is_sources)
        print_remarks(data, stream);
    return POLYAD_OK;
}

polyad_status vision_write(const recording *data, const char *path) {
    if (strcasecmp(extension_of(path), "vhdr") != 0)
        return FAIL(POLYAD_ERROR_ARGUMENT, "write a .vhdr, which brings its .vmrk and .eeg");
    const char *name = name_of(path);
    if (strchr(name, '\\') || strcmp(name, line_of("UTF-8", name, strlen(name))) != 0)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "a header cannot hold this name; choose a line of UTF-8 with no backslash");
    encoder job = {.data = data, .path = path};
    TRY(choose_type(&job));
    TRY(stream_write(vision_beside(path, "eeg"), write_samples, &job));
    TRY(stream_write(vision_beside(path, "vmrk"), write_markers, &job));
    return stream_write(path, write_header, &job);
}
