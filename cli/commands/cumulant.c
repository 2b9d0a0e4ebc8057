#include "cli/commands/commands.h"
#include "cli/commands/request.h"
#include "cli/recording/derived.h"
#include "cli/run/progress.h"

#include <math.h>

static const char USAGE[] = "Usage: polyad cumulant INPUT --out FILE [OPTION ...]\n"
                            "\n"
                            "Writes the cumulant tensor of a recording's channels. Complex samples "
                            "have one of order 2, and\n"
                            "one of order 4 that is a matrix over pairs of channels.\n"
                            "\n"
                            "Example: polyad cumulant foetal_ecg.dat --order 4 --out c4.npy\n";

typedef struct {
    int64_t order;
    bool is_moment, is_packed;
} statistic;

static polyad_status of_complex(const statistic *wanted, const polyad_source *source,
                                polyad_tensor *out) {
    if (wanted->is_moment || wanted->is_packed || (wanted->order != 2 && wanted->order != 4))
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "complex samples have plain cumulants of order 2 and 4 only");
    return wanted->order == 2 ? polyad_covariance(source, out)
                              : polyad_complex_cumulant(source, out);
}

static polyad_status of_real(const statistic *wanted, const polyad_source *source,
                             polyad_tensor *out) {
    AUTO(polyad_symmetric) packed = {0};
    TRY((wanted->is_moment ? polyad_moment : polyad_cumulant)(source, (int)wanted->order, &packed));
    return wanted->is_packed ? polyad_copy(&packed.entries, out)
                             : polyad_symmetric_unpack(&packed, out);
}

static polyad_status take(const statistic *wanted, const recording *signals, polyad_tensor *out) {
    const polyad_source source = recording_source(signals);
    return (is_complex_type(signals->type) ? of_complex : of_real)(wanted, &source, out);
}

typedef struct {
    recording single;
    polyad_tensor *room;
} widening;

static polyad_status fill_widened(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const widening *job = data->state;
    polyad_tensor samples;
    polyad_tensor target = *block;
    TRY(recording_view(&job->single, first, block->extent[0], job->room, &samples));
    return polyad_convert(&samples, block->type, &target);
}

// In the samples' own type if that holds the result. In tesla, float32 does not at order 4.
static polyad_status take_in_range(const statistic *wanted, const recording *signals,
                                   polyad_tensor *out) {
    const polyad_status status = take(wanted, signals, out);
    if (status != POLYAD_ERROR_DATA || signals->type == double_type(signals->type))
        return status;
    const widening job = {.single = *signals, .room = keep_tensor()};
    recording widened = recording_derived(signals, fill_widened, &job, sizeof job);
    widened.type = double_type(signals->type);
    TRY(take(wanted, &widened, out));
    NOTE("The result is beyond the range of the samples' type, so it is in double precision.");
    return POLYAD_OK;
}

static polyad_status check_size(const statistic *wanted, int64_t channels) {
    if (wanted->order > POLYAD_MAX_ORDER)
        return FAIL(POLYAD_ERROR_ARGUMENT, "--order may be at most %d", POLYAD_MAX_ORDER);
    const double entries = wanted->is_packed
                               ? (double)polyad_symmetric_size((int)wanted->order, channels)
                               : pow((double)channels, (double)wanted->order);
    if (entries < 0 || entries > MOST_TENSOR_ENTRIES)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "order %" PRId64 " of %" PRId64 " channels is past the limit of 2^30 entries%s",
                    wanted->order, channels, wanted->is_packed ? "" : "; --packed needs far fewer");
    return POLYAD_OK;
}

polyad_status command_cumulant(int count, char **words) {
    request job = {0};
    statistic wanted = {.order = 4};
    const option_spec options[] = {
        {.name = "order", .value = "N", .help = "(default: 4)", .count = &wanted.order},
        {.name = "moment",
         .value = NULL,
         .help = "the moment, not centred, instead",
         .flag = &wanted.is_moment},
        {.name = "packed",
         .value = NULL,
         .help = "only the distinct entries, as a vector",
         .flag = &wanted.is_packed},
        {0},
    };
    TRY(request_parse(USAGE, options, WRITES_FILE | TAKES_TIMES | TAKES_CHANNELS, count, words,
                      &job));
    if (job.inputs.count < 0)
        return POLYAD_OK;
    recording data;
    recording plain;
    recording signals;
    TRY(check_output_format(job.output.path, NULL));
    TRY(request_read(&job, &data));
    TRY(request_signals(&job, &data, &plain, &signals));
    TRY(check_size(&wanted, signals.width));
    TRY(request_hold(&job, &signals));
    signals.break_count = 0;
    progress_stage("summing");
    polyad_tensor *result = keep_tensor();
    TRY(about_samples(&signals, take_in_range(&wanted, &signals, result)));
    TRY(request_write_array(&job, result));
    json_auto_t *summary =
        json_pack("{so sI sI so so}", "file", json_text(job.output.path), "order",
                  (json_int_t)wanted.order, "samples", (json_int_t)signals.length, "channels",
                  json_channels(&signals), "shape", json_shape(result));
    if (output_summary(summary, job.as_json))
        printf("Wrote %s: %s, from %" PRId64 " samples\n", job.output.path,
               shape_text(result->order, result->extent), signals.length);
    return POLYAD_OK;
}
