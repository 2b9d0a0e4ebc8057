// Some channels or samples of a recording, and several recordings as one.
#include "cli/recording/derived.h"
#include "cli/recording/marks.h"

#include <string.h>
#include <sys/param.h>

typedef struct {
    recording whole;
    index_list columns;
    int64_t first;
    polyad_tensor *room;
} selection;

recording recording_derived(const recording *data, sample_filler *fill, const void *state,
                            size_t state_size) {
    recording derived = *data;
    derived.samples = (polyad_tensor){0};
    derived.fill = fill;
    derived.state = keep_copy(state, state_size);
    derived.widest = MAX(data->widest, data->width);
    return derived;
}

static int64_t run_length(index_list columns, int64_t start) {
    int64_t end = start + 1;
    while (end < columns.count && columns.indices[end] == columns.indices[end - 1] + 1)
        end++;
    return end - start;
}

polyad_status copy_columns(const polyad_tensor *wide, index_list columns, bool is_back,
                           const polyad_tensor *narrow) {
    for (int64_t c = 0, run = 0; c < columns.count; c += run) {
        run = run_length(columns, c);
        polyad_tensor ends[] = {range_of(wide, 1, columns.indices[c], run),
                                range_of(narrow, 1, c, run)};
        TRY(polyad_copy(&ends[is_back], &ends[!is_back]));
    }
    return POLYAD_OK;
}

static polyad_status fill_columns(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const selection *chosen = data->state;
    polyad_tensor wide;
    TRY(recording_view(&chosen->whole, first, block->extent[0], chosen->room, &wide));
    return copy_columns(&wide, chosen->columns, false, block);
}

recording recording_columns(const recording *data, index_list columns) {
    const bool is_one_run = run_length(columns, 0) == columns.count;
    if (is_one_run && columns.count == data->width)
        return *data;
    const selection chosen = {.whole = *data, .columns = columns, .room = keep_tensor()};
    recording part = recording_derived(data, fill_columns, &chosen, sizeof chosen);
    part.width = columns.count;
    part.is_whole = false;
    part.channels = KEPT(channel, columns.count);
    for (int64_t c = 0; c < columns.count; c++)
        part.channels[c] = data->channels[columns.indices[c]];
    if (is_one_run && data->samples.type)
        part.samples = range_of(&data->samples, 1, columns.indices[0], columns.count);
    return part;
}

typedef struct {
    selection chosen;
    recording part;
} replacement;

static polyad_status fill_replaced(const recording *data, int64_t first,
                                   const polyad_tensor *block) {
    const replacement *job = data->state;
    polyad_tensor narrow;
    TRY(recording_fill(&job->chosen.whole, first, block));
    TRY(recording_view(&job->part, first, block->extent[0], job->chosen.room, &narrow));
    return copy_columns(block, job->chosen.columns, true, &narrow);
}

recording recording_replaced(const recording *data, index_list columns, const recording *part) {
    if (columns.count == data->width)
        return *part;
    const replacement job = {.chosen = {.whole = *data, .columns = columns, .room = keep_tensor()},
                             .part = *part};
    recording replaced = recording_derived(data, fill_replaced, &job, sizeof job);
    replaced.channels = keep_copy(data->channels, (size_t)data->width * sizeof(channel));
    for (int64_t c = 0; c < columns.count; c++)
        replaced.channels[columns.indices[c]] = part->channels[c];
    return replaced;
}

static polyad_status fill_samples(const recording *data, int64_t first,
                                  const polyad_tensor *block) {
    const selection *chosen = data->state;
    return recording_fill(&chosen->whole, chosen->first + first, block);
}

static void shift_marks(const recording *data, int64_t first, recording *part) {
    part->breaks = KEPT(int64_t, data->break_count);
    part->break_count = part->break_room = part->annotation_count = part->annotation_room = 0;
    for (int64_t i = 0; i < data->break_count; i++)
        if (data->breaks[i] > first && data->breaks[i] <= first + part->length)
            part->breaks[part->break_count++] = data->breaks[i] - first;
    for (int64_t i = 0; i < data->annotation_count; i++) {
        annotation mark = data->annotations[i];
        const double end = mark.onset + mark.duration - (double)first / data->rate;
        mark.onset = MAX(end - mark.duration, 0);
        mark.duration = end - mark.onset;
        if (end >= 0 && mark.onset < (double)part->length / data->rate)
            add_annotation(part, mark);
    }
}

recording recording_samples(const recording *data, int64_t first, int64_t length) {
    if (length == data->length)
        return *data;
    const selection chosen = {.whole = *data, .first = first};
    recording part = recording_derived(data, fill_samples, &chosen, sizeof chosen);
    part.length = length;
    part.first_sample += first;
    part.is_cut = true;
    if (data->epoch_length && (first % data->epoch_length || length % data->epoch_length))
        part.epoch_length = 0;
    shift_marks(data, first, &part);
    if (data->clock) {
        const recording clock = recording_samples(data->clock, first, length);
        part.clock = keep_copy(&clock, sizeof clock);
    }
    if (data->samples.type)
        part.samples = range_of(&data->samples, 0, first, length);
    return part;
}

typedef struct {
    recording *parts;
    polyad_tensor **rooms;
} junction;

static polyad_status fill_joined(const recording *data, int64_t first, const polyad_tensor *block) {
    const junction *joint = data->state;
    for (int64_t i = 0, c = 0; c < data->width; c += joint->parts[i++].width) {
        polyad_tensor from;
        polyad_tensor to = range_of(block, 1, c, joint->parts[i].width);
        TRY(recording_view(&joint->parts[i], first, block->extent[0], joint->rooms[i], &from));
        TRY(polyad_convert(&from, to.type, &to));
    }
    return POLYAD_OK;
}

recording recording_joined(int count, const recording *parts) {
    const junction joint = {.parts = keep_copy(parts, (size_t)count * sizeof *parts),
                            .rooms = keep(count, sizeof(void *))};
    recording joined = recording_derived(&parts[count - 1], fill_joined, &joint, sizeof joint);
    joined.type = double_type(joined.type);
    joined.width = 0;
    for (int i = 0; i < count; i++) {
        joined.width += parts[i].width;
        joint.rooms[i] = keep_tensor();
    }
    joined.channels = KEPT(channel, joined.width);
    for (int64_t i = 0, c = 0; i < count; c += parts[i++].width)
        memcpy(joined.channels + c, parts[i].channels, (size_t)parts[i].width * sizeof(channel));
    return joined;
}
