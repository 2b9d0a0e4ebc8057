// The filter is (1 - A^3)^2, for the moving average A.
// Twice over, a signal loses its moving average of a moving average of a moving average, each one
// period of the cut-off wide. That costs the same at any cut-off, and any stretch of samples can be
// filtered alone, as streaming and ranks need. The ends of each epoch are mirrored.
#include "cli/recording/derived.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    ROUNDS = 2,
    AVERAGES = 3,
    LANES = 8,
    SHORTEST_WINDOW = 8192
};

typedef struct {
    double lane[LANES];
} lanes;

typedef struct {
    recording input;
    int64_t reach; // of one average, to each side
    polyad_tensor *raw_room, *wide_room, *work_room, *window_room;
    polyad_tensor window; // the filtered samples at hand
    int64_t window_start;
} filter;

// to[t] is the mean of from[t] and the 2 reach after it. The two may be one array.
static void average(const lanes *from, int64_t count, int64_t reach, lanes *to) {
    const double weight = 1 / (double)(2 * reach + 1);
    lanes sum = {0};
    for (int64_t t = 0; t < 2 * reach; t++)
        for (int l = 0; l < LANES; l++)
            sum.lane[l] += from[t].lane[l];
    for (int64_t t = 0; t < count - 2 * reach; t++) {
        const lanes leaving = from[t];
        const lanes entering = from[t + 2 * reach];
        for (int l = 0; l < LANES; l++) {
            sum.lane[l] += entering.lane[l];
            to[t].lane[l] = sum.lane[l] * weight;
            sum.lane[l] -= leaving.lane[l];
        }
    }
}

// Leaves the result at the start of `signal`, shorter by the margin at each end.
static void filter_lanes(lanes *signal, int64_t count, int64_t reach, lanes *slow) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < AVERAGES; i++, count -= 2 * reach)
            average(i ? slow : signal, count, reach, slow);
        for (int64_t t = 0; t < count; t++)
            for (int l = 0; l < LANES; l++)
                signal[t].lane[l] = signal[t + AVERAGES * reach].lane[l] - slow[t].lane[l];
    }
}

static int64_t mirrored(int64_t t, int64_t start, int64_t end) {
    while (t < start || t >= end)
        t = t < start ? 2 * start - 1 - t : 2 * end - 1 - t;
    return t;
}

static polyad_status read_doubles(filter *job, int64_t first, int64_t count, polyad_tensor *wide) {
    const recording *input = &job->input;
    polyad_tensor raw;
    TRY(recording_view(input, first, count, job->raw_room, &raw));
    *wide = raw;
    if (raw.type == double_type(raw.type) && raw.stride[1] == 1)
        return POLYAD_OK;
    TRY(matrix_in_room(double_type(raw.type), count, input->width, job->wide_room, wide));
    return polyad_convert(&raw, wide->type, wide);
}

static polyad_status move_window(filter *job, int64_t first) {
    const int64_t parts = parts_of(job->input.type);
    const int64_t width = job->input.width * parts;
    int64_t start = 0;
    int64_t end = 0;
    recording_stretch(&job->input, first, &start, &end);
    // A mirrored stretch repeats itself, so a wider average would only find its mean again.
    const int64_t reach = MIN(job->reach, end - start);
    const int64_t margin = reach * ROUNDS * AVERAGES;
    const int64_t count = MIN(end - first, MAX(4 * margin, SHORTEST_WINDOW));
    const int64_t padded = count + 2 * margin;
    const int64_t lowest = MAX(start, first - margin);
    polyad_tensor wide;
    polyad_tensor work;
    TRY(read_doubles(job, lowest, MIN(end, first + count + margin) - lowest, &wide));
    TRY(matrix_in_room(POLYAD_F64, 2 * padded, LANES, job->work_room, &work));
    TRY(matrix_in_room(wide.type, count, job->input.width, job->window_room, &job->window));
    job->window_start = first;
    lanes *signal = work.data;
    for (int64_t c = 0; c < width; c += LANES) {
        const int64_t used = MIN(LANES, width - c);
        // Taking off one sample spares the sums an offset, and leaves a constant exactly 0.
        const double *level = (double *)wide.data + c;
        for (int64_t t = 0; t < padded; t++) {
            const double *row = level + (mirrored(first - margin + t, start, end) - lowest) *
                                            wide.stride[0] * parts;
            for (int l = 0; l < LANES; l++)
                signal[t].lane[l] = l < used ? row[l] - level[l] : 0;
        }
        filter_lanes(signal, padded, reach, signal + padded);
        for (int64_t t = 0; t < count; t++)
            memcpy((double *)job->window.data + t * width + c, &signal[t],
                   (size_t)used * sizeof(double));
    }
    return POLYAD_OK;
}

static polyad_status fill_filtered(const recording *data, int64_t first,
                                   const polyad_tensor *block) {
    filter *job = data->state;
    for (int64_t done = 0, count = 0; done < block->extent[0]; done += count) {
        if (first + done < job->window_start ||
            first + done >= job->window_start + job->window.extent[0])
            TRY(move_window(job, first + done));
        const int64_t skipped = first + done - job->window_start;
        count = MIN(block->extent[0] - done, job->window.extent[0] - skipped);
        const polyad_tensor from = range_of(&job->window, 0, skipped, count);
        polyad_tensor to = range_of(block, 0, done, count);
        TRY(polyad_convert(&from, to.type, &to));
    }
    return POLYAD_OK;
}

polyad_status recording_highpass(const recording *data, double hertz, recording *filtered) {
    if (data->rate == 0)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--highpass needs the sample rate, and none was found; give it with --rate");
    if (hertz > data->rate / 3)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "--highpass %g is above a third of the sample rate, %g Hz", hertz, data->rate);
    TRY(recording_check_finite(data)); // the filter would spread a bad sample over its neighbours
    const int64_t reach = (int64_t)fmin(data->rate / hertz / 2, (double)data->length);
    const filter job = {.input = *data,
                        .reach = reach,
                        .raw_room = keep_tensor(),
                        .wide_room = keep_tensor(),
                        .work_room = keep_tensor(),
                        .window_room = keep_tensor()};
    *filtered = recording_derived(data, fill_filtered, &job, sizeof job);
    TRY(keep_rounding(&job.input, filtered));
    for (int64_t c = 0; c < data->width; c++)
        filtered->channels[c].highpass = hertz;
    return POLYAD_OK;
}
