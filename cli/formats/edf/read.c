#include "cli/formats/edf/edf.h"
#include "cli/recording/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    READ_BYTES = 1 << 18,
    SHARED_ENTRIES = 1 << 17,
    TILE_SAMPLES = 32 // so many rows of a block stay in the first cache while their channels come
};

// The records that one thread has at hand.
typedef struct {
    unsigned char *bytes;
    int64_t first, count;
} record_cache;

typedef struct {
    const edf_file *file;
    const channel *channels;
    int64_t capacity; // of a cache
    int64_t threads;
    record_cache *caches;
} decoder;

typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));

// Two channels at a time, since the stores set the pace.
static inline void decode(const unsigned char *record, int sample_bytes, const channel *channels,
                          int64_t width, int64_t count, double *values) {
    for (int64_t start = 0; start < count; start += TILE_SAMPLES) {
        const int64_t end = MIN(start + TILE_SAMPLES, count);
        for (int64_t c = 0; c < width; c += 2) {
            const edf_signal *left = channels[c].in_file;
            const edf_signal *right = channels[MIN(c + 1, width - 1)].in_file;
            const unsigned char *runs[] = {record + left->position, record + right->position};
            const pair gain = {left->gain, right->gain};
            const pair offset = {left->offset, right->offset};
            for (int64_t t = start; t < end; t++) {
                const pair both = (pair){edf_integer(runs[0] + t * sample_bytes, sample_bytes),
                                         edf_integer(runs[1] + t * sample_bytes, sample_bytes)} *
                                      gain +
                                  offset;
                if (c + 1 < width)
                    memcpy(values + t * width + c, &both, sizeof both);
                else
                    values[t * width + c] = both[0];
            }
        }
    }
}

typedef struct {
    const recording *data;
    int64_t first, parts;
    const polyad_tensor *block;
} filling;

static polyad_status fill_part(void *context, int64_t part, int worker) {
    (void)worker;
    const filling *job = context;
    const recording *data = job->data;
    const decoder *input = data->state;
    record_cache *cache = &input->caches[part];
    int64_t first = job->first + job->block->extent[0] * part / job->parts;
    const int64_t end = job->first + job->block->extent[0] * (part + 1) / job->parts;
    double *values = (double *)job->block->data + (first - job->first) * data->width;
    const edf_file *file = input->file;
    for (int64_t count = 0; first < end; first += count, values += count * data->width) {
        const int64_t record = first / file->channel_samples;
        const int64_t skipped = first % file->channel_samples;
        if (record < cache->first || record >= cache->first + cache->count) {
            cache->first = record;
            cache->count = MIN(input->capacity, file->records - record);
            TRY(edf_read_records(file, record, cache->count, cache->bytes));
        }
        const unsigned char *bytes = cache->bytes + (record - cache->first) * file->record_bytes +
                                     skipped * file->sample_bytes;
        count = MIN(end - first, file->channel_samples - skipped);
        if (file->sample_bytes == 2) // a constant width makes a much faster loop
            decode(bytes, 2, input->channels, data->width, count, values);
        else
            decode(bytes, 3, input->channels, data->width, count, values);
    }
    return POLYAD_OK;
}

static polyad_status fill(const recording *data, int64_t first, const polyad_tensor *block) {
    const decoder *input = data->state;
    filling job = {.data = data,
                   .first = first,
                   .parts = MIN(input->threads, polyad_tensor_size(block) / SHARED_ENTRIES + 1),
                   .block = block};
    return about_file(data->path, polyad_parallel(job.parts, fill_part, &job));
}

typedef struct {
    int64_t samples;
    bool counts;
} member;

static int by_samples(const void *a, const void *b) {
    const int64_t samples[] = {((const member *)a)->samples, ((const member *)b)->samples};
    return (samples[0] > samples[1]) - (samples[0] < samples[1]);
}

// The group with the most samples, or of equal ones the fastest; `rate` asks for another.
static int64_t choose_group(const edf_file *file, double rate) {
    member *members = KEPT(member, file->signal_count);
    int64_t count = 0;
    for (int64_t s = 0; s < file->signal_count; s++) {
        const edf_signal *signal = &file->signals[s];
        if (signal->is_annotations || signal->samples == 0)
            continue;
        if (rate > 0 && fabs((double)signal->samples - rate * file->duration) < 0.5)
            return signal->samples;
        members[count++] =
            (member){.samples = signal->samples,
                     .counts = !signal->is_dummy && !is_status_name(signal->fields[EDF_LABEL])};
    }
    qsort(members, (size_t)count, sizeof *members, by_samples);
    int64_t best = 0;
    for (int64_t i = 0, weight = 0, most = 0; i < count; i++) {
        weight = i > 0 && members[i].samples == members[i - 1].samples ? weight : 0;
        weight += members[i].counts * members[i].samples;
        best = weight >= most ? members[i].samples : best;
        most = MAX(most, weight);
    }
    return best;
}

static void take_channels(const edf_file *file, recording *data) {
    name_list others = {0};
    data->channels = KEPT(channel, file->signal_count);
    for (int64_t s = 0; s < file->signal_count; s++) {
        const edf_signal *signal = &file->signals[s];
        if (signal->is_annotations)
            continue;
        const char *name = signal->fields[EDF_LABEL];
        if (signal->samples == file->channel_samples)
            data->channels[data->width++] =
                (channel){.name = name,
                          .unit = signal->fields[EDF_UNIT],
                          .step = fabs(signal->gain),
                          .role = signal->is_dummy ? CHANNEL_DUMMY : CHANNEL_SIGNAL,
                          .in_file = signal};
        else
            list_name(&others,
                      keep_text("%s (%g Hz)", name, (double)signal->samples / file->duration));
    }
    if (strcmp(file->fields[EDF_DATE], "01.01.85") != 0 ||
        strcmp(file->fields[EDF_PATIENT], "X X X X") != 0)
        data->extras = others.count > 0 ? "channels of other rates, start time and header texts"
                                        : "start time and header texts";
    else if (others.count > 0)
        data->extras = "channels of other rates";
    if (others.count > 0)
        NOTE("The rates are mixed, so only the %" PRId64
             " channels at %g Hz are used (--rate picks others), and not %s.",
             data->width, data->rate, listed_names(&others));
}

static polyad_status read_edf(const char *path, const read_options *options, recording *data) {
    edf_file *file = KEPT(edf_file, 1);
    TRY(edf_take_encoding(options->encoding, file));
    TRY(edf_read_header(path, file));
    file->channel_samples = choose_group(file, options->rate);
    if (file->channel_samples == 0)
        return FAIL(POLYAD_ERROR_FORMAT, "there are annotations, but no signal");
    data->file = file;
    data->type = POLYAD_F64;
    data->length = file->records * file->channel_samples;
    data->rate = file->duration > 0 ? (double)file->channel_samples / file->duration : 0;
    if (options->rate > 0 && fabs(options->rate - data->rate) * file->duration >= 0.5)
        return FAIL(POLYAD_ERROR_ARGUMENT, "no channel has the --rate %g Hz; most have %g",
                    options->rate, data->rate);
    take_channels(file, data);
    TRY(edf_read_annotations(file, data));
    edf_note_texts(file);
    const int64_t capacity = MIN(READ_BYTES / file->record_bytes + 1, file->records);
    const int64_t threads = MIN(polyad_threads(), file->records / capacity);
    const decoder input = {.file = file,
                           .channels = data->channels,
                           .capacity = capacity,
                           .threads = threads,
                           .caches = KEPT(record_cache, threads)};
    for (int i = 0; i < threads; i++)
        input.caches[i].bytes = keep(capacity, (size_t)file->record_bytes);
    data->fill = fill;
    data->state = keep_copy(&input, sizeof input);
    return POLYAD_OK;
}

const file_format EDF_FORMAT = {.name = "EDF",
                                .extensions = " edf bdf ",
                                .read = read_edf,
                                .write = edf_write,
                                .needs_rate = true,
                                .holds_names = true,
                                .holds_annotations = true};
