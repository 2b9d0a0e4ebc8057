// Goes through the samples twice: to find each signal's range, and to write its integers.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

// What rounding does to a signal.
typedef struct {
    int64_t changes, hidden; // between neighbouring samples, and those that it makes vanish
    double value;            // the latest
    int64_t integer;
    bool is_inexact;
} rounding;

// The input's records that one of the new file draws on.
typedef struct {
    unsigned char *bytes;
    int64_t first, count;
    bool is_needed;
} window;

typedef struct {
    recording data;
    const edf_file *origin; // or NULL
    edf_layout layout;
    edf_range *ranges;
    rounding *roundings;
    unsigned char *record;
    window *input;
    double *values; // of one signal in one record
} encoder;

// Samples count from the start of the input file.
static polyad_status move_window(const encoder *job, int64_t sample, int64_t count) {
    const int64_t first = sample / job->origin->channel_samples;
    const int64_t records = (sample + count - 1) / job->origin->channel_samples + 1 - first;
    if (first == job->input->first && records <= job->input->count)
        return POLYAD_OK;
    job->input->first = first;
    job->input->count = records;
    return edf_read_records(job->origin, first, records, job->input->bytes);
}

// A signal of another rate, during `count` of the recording's samples from `sample` on.
static void gather_copied(const encoder *job, int64_t s, int64_t sample, int64_t count) {
    const edf_file *origin = job->origin;
    const edf_signal *from = job->layout.sources[s].copied;
    const int64_t skipped = sample - job->input->first * origin->channel_samples;
    const int64_t first = skipped * from->samples / origin->channel_samples;
    const int64_t last = ((skipped + count) * from->samples - 1) / origin->channel_samples;
    const unsigned char *run =
        job->input->bytes + first / from->samples * origin->record_bytes + from->position;
    for (int64_t t = 0, at = first % from->samples; t < job->layout.file.signals[s].samples; t++) {
        job->values[t] =
            edf_integer(run + at * origin->sample_bytes, origin->sample_bytes) * from->gain +
            from->offset;
        if (first + t < last && ++at == from->samples) {
            at = 0;
            run += origin->record_bytes;
        }
    }
}

// `rows` are the recording's samples from the record's start on; the last one fills any lack.
static void gather(const encoder *job, int64_t s, int64_t sample, const double *rows,
                   int64_t count) {
    const edf_signal *signal = &job->layout.file.signals[s];
    const edf_signal_source *from = &job->layout.sources[s];
    if (from->copied)
        gather_copied(job, s, sample, count);
    for (int64_t t = 0; t < signal->samples && !from->copied; t++)
        job->values[t] = rows[MIN(t, count - 1) * job->data.width + from->column];
    for (int64_t t = 0; t < signal->samples && from->is_masked; t++)
        job->values[t] = (double)(llrint(job->values[t]) & 0xffff);
}

static void encode(const encoder *job, int64_t s) {
    const edf_signal signal = job->layout.file.signals[s];
    const int sample_bytes = job->layout.file.sample_bytes;
    unsigned char *bytes = job->record + signal.position;
    rounding seen = job->roundings[s];
    for (int64_t t = 0; t < signal.samples; t++, bytes += sample_bytes) {
        const double value = job->values[t];
        const double steps = (value - signal.offset) / signal.gain;
        const int64_t integer = llrint(steps);
        seen.changes += value != seen.value;
        seen.hidden += (value != seen.value) & (integer == seen.integer);
        seen.is_inexact |= fabs(steps - (double)integer) > 1e-6;
        seen.value = value;
        seen.integer = integer;
        bytes[0] = (uint32_t)integer & 255;
        bytes[1] = (uint32_t)integer >> 8 & 255;
        if (sample_bytes == 3)
            bytes[2] = (uint32_t)integer >> 16 & 255;
    }
    job->roundings[s] = seen;
}

static void put_annotations(const encoder *job, int64_t s, int64_t record) {
    const edf_file *file = &job->layout.file;
    const edf_signal *copied = job->layout.sources[s].copied;
    unsigned char *bytes = job->record + file->signals[s].position;
    memset(bytes, 0, (size_t)(file->signals[s].samples * file->sample_bytes));
    if (copied)
        memcpy(bytes, job->input->bytes + copied->position,
               (size_t)(copied->samples * job->origin->sample_bytes));
    else
        edf_put_lists(&job->layout.lists, record, bytes);
}

// Without a stream it only measures.
static polyad_status pass_records(const encoder *job, FILE *stream) {
    const edf_file *file = &job->layout.file;
    AUTO(block_walk) walk = {.data = &job->data, .multiple = file->channel_samples};
    while (!(stream && ferror(stream)) && block_walk_next(&walk)) {
        for (int64_t t = 0; t < walk.count; t += file->channel_samples) {
            const int64_t record = (walk.first + t) / file->channel_samples;
            const int64_t sample = job->data.first_sample + walk.first + t;
            const int64_t count = MIN(file->channel_samples, walk.count - t);
            if (job->input->is_needed)
                TRY(move_window(job, sample, count));
            for (int64_t s = 0; s < file->signal_count; s++) {
                const edf_signal *signal = &file->signals[s];
                if (signal->is_annotations) {
                    put_annotations(job, s, record);
                    continue;
                }
                gather(job, s, sample, walk.values + t * job->data.width, count);
                if (stream)
                    encode(job, s);
                else
                    edf_measure(signal, job->values, &job->ranges[s]);
            }
            if (stream)
                fwrite(job->record, 1, (size_t)file->record_bytes, stream);
        }
    }
    return walk.status;
}

static polyad_status write_file(const void *context, FILE *stream) {
    const encoder *job = context;
    edf_write_header(&job->layout.file, stream);
    return pass_records(job, stream);
}

static void note_rounding(const encoder *job) {
    const edf_file *file = &job->layout.file;
    name_list inexact = {0};
    name_list coarse = {0};
    for (int64_t s = 0; s < file->signal_count; s++) {
        const rounding *seen = &job->roundings[s];
        const bool must_be_exact = job->layout.sources[s].must_be_exact;
        if (seen->is_inexact && (must_be_exact || 20 * seen->hidden > seen->changes))
            list_name(must_be_exact ? &inexact : &coarse,
                      keep_text("%s (steps of %.3g)", file->signals[s].fields[EDF_LABEL],
                                fabs(file->signals[s].gain)));
    }
    const char *advice = file->sample_bytes == 2 ? " BDF is 256 times finer." : "";
    if (inexact.count > 0)
        NOTE("These are no signals, but %d bits cannot hold their exact values: %s.%s",
             8 * file->sample_bytes, listed_names(&inexact), advice);
    if (coarse.count > 0)
        NOTE("Resolution is lost, since %d bits must span a far outlier or a drift: %s.%s",
             8 * file->sample_bytes, listed_names(&coarse), advice);
}

static void prepare_signal(int64_t s, encoder *job) {
    const edf_file *file = &job->layout.file;
    edf_signal *signal = &file->signals[s];
    edf_signal_source *from = &job->layout.sources[s];
    job->ranges[s] = (edf_range){
        .low = INFINITY, .high = -INFINITY, .is_exact = true, .is_on_grid = from->must_be_exact};
    job->roundings[s].integer = INT64_MIN;
    from->is_masked = signal->is_bits && file->sample_bytes == 2;
    if (from->is_masked) {
        NOTE("%s keeps its low 16 bits, the triggers.", signal->fields[EDF_LABEL]);
        signal->fields[EDF_DIGITAL_LOW] = NULL;
        signal->offset = 0;
    }
    if (from->copied && !job->input->is_needed) {
        const int64_t records = file->channel_samples / job->origin->channel_samples + 2;
        job->input->is_needed = true;
        job->input->bytes =
            keep(MIN(records, job->origin->records), (size_t)job->origin->record_bytes);
    }
}

polyad_status edf_write(const recording *data, const char *path) {
    encoder job = {.data = *data, .origin = data->file, .input = KEPT(window, 1)};
    TRY(edf_lay_out(&job.data, strcasecmp(extension_of(path), "bdf") == 0 ? 3 : 2, &job.layout));
    const edf_file *file = &job.layout.file;
    int64_t longest = 0;
    job.ranges = KEPT(edf_range, file->signal_count);
    job.roundings = KEPT(rounding, file->signal_count);
    for (int64_t s = 0; s < file->signal_count; s++) {
        prepare_signal(s, &job);
        longest = MAX(longest, file->signals[s].samples);
    }
    job.values = KEPT(double, longest);
    job.record = keep(file->record_bytes, 1);
    TRY(pass_records(&job, NULL));
    for (int64_t s = 0; s < file->signal_count; s++) {
        if (file->signals[s].is_annotations)
            continue;
        if (!isfinite(job.ranges[s].high - job.ranges[s].low))
            TRY(recording_check_finite(data));
        TRY(edf_fit_range(job.ranges[s], file->sample_bytes, &file->signals[s]));
    }
    TRY(stream_write(path, write_file, &job));
    note_rounding(&job);
    return POLYAD_OK;
}
