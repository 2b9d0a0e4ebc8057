// Runs without the offsets between them.
#include "cli/recording/derived.h"
#include "cli/recording/marks.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

typedef struct {
    recording input;
    const polyad_tensor *offsets; // a row for each run
} leveller;

polyad_status keep_rounding(const recording *data, recording *derived) {
    const int64_t parts = parts_of(data->type);
    channel *channels = keep_copy(data->channels, (size_t)data->width * sizeof *channels);
    AUTO(block_walk) walk = {.data = data};
    const bool has_samples = block_walk_next(&walk);
    for (int64_t c = 0; has_samples && c < data->width; c++) {
        double size = 0;
        bool is_single = true;
        for (int64_t t = 0; t < walk.count; t++) {
            const double value = walk.values[(t * data->width + c) * parts];
            size += fabs(value) / (double)walk.count;
            is_single &= value == (float)value;
        }
        channels[c].step =
            fmax(channels[c].step, 3 * size * (is_single ? FLT_EPSILON : DBL_EPSILON));
    }
    derived->channels = channels;
    return walk.status;
}

// Within the samples that a time range has left.
static int64_t run_end(const recording *data, int64_t run) {
    return run < 0 ? 0 : MIN(MAX(data->run_ends[run] - data->first_sample, 0), data->length);
}

static polyad_status fill_levelled(const recording *data, int64_t first,
                                   const polyad_tensor *block) {
    const leveller *job = data->state;
    const recording *input = &job->input;
    TRY(recording_fill(input, first, block));
    for (int64_t done = 0, count = 0, run = 0; done < block->extent[0]; done += count) {
        while (run_end(input, run) <= first + done)
            run++;
        count = MIN(block->extent[0], run_end(input, run) - first) - done;
        polyad_tensor part = range_of(block, 0, done, count);
        polyad_tensor offset = range_of(job->offsets, 0, run, 1);
        TRY(polyad_broadcast(&offset, 2, part.extent, &offset));
        TRY(polyad_subtract(&part, &offset, &part));
    }
    return POLYAD_OK;
}

polyad_status recording_levelled(const recording *data, recording *levelled) {
    *levelled = *data;
    if (data->run_count < 2)
        return POLYAD_OK;
    int64_t *lengths = KEPT(int64_t, data->run_count);
    for (int i = 0; i < data->run_count; i++)
        lengths[i] = run_end(data, i) - run_end(data, i - 1);
    polyad_source source = recording_source(data);
    source.left_out = bad_spans(data, &source.left_out_count);
    AUTO(polyad_tensor) offsets = {0};
    double size = 0;
    TRY(about_samples(data, polyad_run_offsets(&source, data->run_count, lengths, &offsets)));
    TRY(polyad_norm(&offsets, &size));
    if (size == 0)
        return POLYAD_OK;
    polyad_tensor *rounded = keep_tensor();
    TRY(polyad_convert(&offsets, data->type, rounded));
    const leveller job = {.input = *data, .offsets = rounded};
    *levelled = recording_derived(data, fill_levelled, &job, sizeof job);
    NOTE("The runs lie at different levels, so the fit takes those offsets out.");
    return keep_rounding(&job.input, levelled);
}
