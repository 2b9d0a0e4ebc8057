// Goes through the samples twice: to find each signal's range, and to write its integers.
#include "cli/formats/edf/edf.h"
#include "cli/recording/names.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

typedef struct {
    recording data;
    edf_layout layout;
    edf_range *ranges;
    unsigned char *record, *origin_record;
    int origin_bytes; // of a sample in the input; 0 if that is no EDF
    double *values;   // of one signal in one record
} encoder;

// Triggers lie in the low 16 bits of BioSemi's status, which must not be rescaled.
static bool is_narrowed_status(const encoder *job, const edf_signal *signal) {
    return signal->samples > 0 && job->origin_bytes > job->layout.file.sample_bytes &&
           is_status_name(signal->fields[EDF_LABEL]);
}

// `rows` are the recording's samples from the record's start on; the last one fills any lack.
static void gather(const encoder *job, int64_t s, const double *rows, int64_t count) {
    const edf_signal *signal = &job->layout.file.signals[s];
    const edf_signal_source *from = &job->layout.sources[s];
    for (int64_t t = 0; t < signal->samples; t++) {
        if (from->copied)
            job->values[t] =
                edf_integer(job->origin_record + from->copied->position + t * job->origin_bytes,
                            job->origin_bytes) *
                    from->copied->gain +
                from->copied->offset;
        else
            job->values[t] = rows[MIN(t, count - 1) * job->data.width + from->column];
    }
    for (int64_t t = 0; t < signal->samples && from->is_masked; t++)
        job->values[t] = (double)(llrint(job->values[t]) & 0xffff);
}

static void encode(const encoder *job, const edf_signal *signal) {
    const int sample_bytes = job->layout.file.sample_bytes;
    unsigned char *bytes = job->record + signal->position;
    for (int64_t t = 0; t < signal->samples; t++, bytes += sample_bytes) {
        const uint32_t integer = (uint32_t)llrint((job->values[t] - signal->offset) / signal->gain);
        bytes[0] = integer & 255;
        bytes[1] = integer >> 8 & 255;
        if (sample_bytes == 3)
            bytes[2] = integer >> 16 & 255;
    }
}

static void put_annotations(const encoder *job, int64_t s, int64_t record) {
    const edf_file *file = &job->layout.file;
    const edf_signal *copied = job->layout.sources[s].copied;
    unsigned char *bytes = job->record + file->signals[s].position;
    memset(bytes, 0, (size_t)(file->signals[s].samples * file->sample_bytes));
    if (copied)
        memcpy(bytes, job->origin_record + copied->position,
               (size_t)(copied->samples * job->origin_bytes));
    else
        edf_print_annotations(&job->data, file, record, (char *)bytes);
}

// Without a stream it only measures.
static polyad_status pass_records(const encoder *job, FILE *stream) {
    const edf_file *file = &job->layout.file;
    AUTO(block_walk) walk = {.data = &job->data, .multiple = file->channel_samples};
    while (!(stream && ferror(stream)) && block_walk_next(&walk)) {
        for (int64_t t = 0; t < walk.count; t += file->channel_samples) {
            const int64_t record = (walk.first + t) / file->channel_samples;
            if (job->data.file)
                TRY(edf_read_records(job->data.file, record, 1, job->origin_record));
            for (int64_t s = 0; s < file->signal_count; s++) {
                const edf_signal *signal = &file->signals[s];
                if (signal->is_annotations) {
                    put_annotations(job, s, record);
                    continue;
                }
                gather(job, s, walk.values + t * job->data.width, walk.count - t);
                if (stream)
                    encode(job, signal);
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

polyad_status edf_write(const recording *data, const char *path) {
    encoder job = {.data = *data};
    TRY(edf_lay_out(&job.data, strcasecmp(extension_of(path), "bdf") == 0 ? 3 : 2, &job.layout));
    const edf_file *file = &job.layout.file;
    const edf_file *origin = data->file;
    job.origin_bytes = origin ? origin->sample_bytes : 0;
    int64_t longest = 0;
    job.ranges = KEPT(edf_range, file->signal_count);
    for (int64_t s = 0; s < file->signal_count; s++) {
        job.ranges[s] = (edf_range){.low = INFINITY, .high = -INFINITY, .is_exact = true};
        longest = MAX(longest, file->signals[s].samples);
        if ((job.layout.sources[s].is_masked = is_narrowed_status(&job, &file->signals[s]))) {
            NOTE("%s keeps its low 16 bits, the triggers.", file->signals[s].fields[EDF_LABEL]);
            file->signals[s].fields[EDF_DIGITAL_LOW] = NULL;
        }
    }
    job.values = KEPT(double, longest);
    job.record = keep(file->record_bytes, 1);
    job.origin_record = keep(origin ? origin->record_bytes : 0, 1);
    TRY(pass_records(&job, NULL));
    for (int64_t s = 0; s < file->signal_count; s++) {
        if (file->signals[s].is_annotations || file->signals[s].samples == 0)
            continue;
        if (!isfinite(job.ranges[s].high - job.ranges[s].low))
            TRY(recording_check_finite(data));
        TRY(edf_fit_range(job.ranges[s], file->sample_bytes, &file->signals[s]));
    }
    return stream_write(path, write_file, &job);
}
