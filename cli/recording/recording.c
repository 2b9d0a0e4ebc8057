#include "cli/recording/recording.h"

#include "cli/run/progress.h"

#include <math.h>
#include <sys/param.h>

enum {
    FILLED_ENTRIES = 1 << 19,
    WALKED_ENTRIES = 1 << 16,
    MANY_ENTRIES = 1 << 25
};

polyad_status recording_fill(const recording *data, int64_t first, const polyad_tensor *block) {
    TRY(check_signals());
    if (data->samples.type) {
        const polyad_tensor samples = range_of(&data->samples, 0, first, block->extent[0]);
        polyad_tensor target = *block;
        return polyad_copy(&samples, &target);
    }
    // Pieces bound the room that the recordings behind this one need.
    const int64_t rows = data->widest ? FILLED_ENTRIES / data->widest + 1 : block->extent[0];
    for (int64_t done = 0; done < block->extent[0]; done += rows) {
        const polyad_tensor piece = range_of(block, 0, done, MIN(rows, block->extent[0] - done));
        TRY(data->fill(data, first + done, &piece));
    }
    return POLYAD_OK;
}

polyad_status matrix_in_room(polyad_type type, int64_t rows, int64_t width, polyad_tensor *room,
                             polyad_tensor *view) {
    if (room->extent[0] < rows || !room->type) {
        polyad_tensor_free(room);
        TRY(polyad_tensor_new(type, 2, (int64_t[]){rows, width}, room));
    }
    *view = range_of(room, 0, 0, rows);
    return POLYAD_OK;
}

polyad_status recording_view(const recording *data, int64_t first, int64_t count,
                             polyad_tensor *room, polyad_tensor *view) {
    if (data->samples.type) {
        *view = range_of(&data->samples, 0, first, count);
        return check_signals();
    }
    TRY(matrix_in_room(data->type, count, data->width, room, view));
    return recording_fill(data, first, view);
}

polyad_status recording_hold(recording *data, double megabytes) {
    const double entries = (double)data->length * (double)data->width;
    if (data->samples.type || entries * (double)polyad_type_size(data->type) > megabytes * 1e6)
        return POLYAD_OK;
    polyad_tensor samples;
    TRY(keep_matrix(data->type, data->length, data->width, &samples));
    TRY(recording_fill(data, 0, &samples));
    data->samples = samples;
    return POLYAD_OK;
}

bool suits_single(const recording *data) {
    bool is_coarse = data->type == POLYAD_F64 && !data->samples.type;
    for (int64_t c = 0; c < data->width; c++)
        is_coarse &= data->channels[c].step > 0;
    return is_coarse && data->length > MANY_ENTRIES / data->width;
}

polyad_status recording_hold_single(recording *data, double megabytes, polyad_tensor *room) {
    if ((double)data->length * (double)data->width * sizeof(float) > megabytes * 1e6)
        return POLYAD_OK;
    polyad_tensor samples;
    TRY(matrix_in_room(POLYAD_F32, data->length, data->width, room, &samples));
    AUTO(block_walk) walk = {.data = data};
    while (block_walk_next(&walk)) {
        const polyad_tensor from =
            polyad_matrix_view(POLYAD_F64, (void *)walk.values, walk.count, data->width);
        polyad_tensor to = range_of(&samples, 0, walk.first, walk.count);
        TRY(polyad_convert(&from, POLYAD_F32, &to));
    }
    data->samples = samples;
    data->type = POLYAD_F32;
    return walk.status;
}

void recording_stretch(const recording *data, int64_t sample, int64_t *start, int64_t *end) {
    int64_t passed = 0;
    for (int64_t limit = data->break_count; passed < limit;) {
        const int64_t middle = (passed + limit) / 2;
        if (data->breaks[middle] <= sample)
            passed = middle + 1;
        else
            limit = middle;
    }
    *start = passed > 0 ? data->breaks[passed - 1] : 0;
    *end = passed < data->break_count ? data->breaks[passed] : data->length;
}

static polyad_status read_samples(void *context, int64_t first, const polyad_tensor *block,
                                  int64_t *count, bool *ends_epoch) {
    const recording *data = context;
    int64_t start = 0;
    int64_t end = 0;
    recording_stretch(data, first, &start, &end);
    *count = MIN(block->extent[0], end - first);
    *ends_epoch = data->break_count > 0 && first + *count == end &&
                  end <= data->breaks[data->break_count - 1];
    progress_share(first, MAX(data->length, 1));
    const polyad_tensor rows = range_of(block, 0, 0, *count);
    return recording_fill(data, first, &rows);
}

polyad_source recording_source(const recording *data) {
    if (data->samples.type && data->break_count == 0)
        return polyad_source_of(&data->samples);
    return polyad_source_of_reader(data->type, data->width, read_samples, (void *)data);
}

static polyad_status walk_on(block_walk *walk) {
    const recording *data = walk->data;
    const polyad_type type = double_type(data->type);
    polyad_tensor block;
    progress_share(walk->first, data->length);
    TRY(recording_view(data, walk->first, walk->count, &walk->room, &block));
    if (block.type != type || block.stride[0] != data->width || block.stride[1] != 1) {
        const polyad_tensor stored = block;
        TRY(matrix_in_room(type, walk->count, data->width, &walk->converted, &block));
        TRY(polyad_convert(&stored, type, &block));
    }
    walk->values = block.data;
    return POLYAD_OK;
}

bool block_walk_next(block_walk *walk) {
    const int64_t multiple = MAX(walk->multiple, 1);
    const int64_t rows = (WALKED_ENTRIES / walk->data->width / multiple + 1) * multiple;
    walk->first += walk->count;
    walk->count = MIN(rows, walk->data->length - walk->first);
    return walk->count > 0 && (walk->status = walk_on(walk)) == POLYAD_OK;
}

void block_walk_free(block_walk *walk) {
    polyad_tensor_free(&walk->room);
    polyad_tensor_free(&walk->converted);
}

polyad_status recording_check_finite(const recording *data) {
    const int64_t parts = parts_of(data->type);
    AUTO(block_walk) walk = {.data = data};
    while (block_walk_next(&walk))
        for (int64_t i = 0; i < walk.count * data->width * parts; i++)
            if (!isfinite(walk.values[i]))
                return FAIL(POLYAD_ERROR_DATA, "sample %" PRId64 " of channel %s is %s",
                            data->first_sample + walk.first + i / parts / data->width + 1,
                            data->channels[i / parts % data->width].name,
                            isnan(walk.values[i]) ? "NaN" : "infinite");
    return walk.status;
}

polyad_status about_samples(const recording *data, polyad_status status) {
    if (status == POLYAD_ERROR_DATA)
        TRY(about_file(data->path, recording_check_finite(data)));
    return about_file(data->path, status);
}

json_t *json_channels(const recording *data) {
    json_t *names = json_array();
    for (int64_t c = 0; c < data->width; c++)
        if (data->channels[c].role != CHANNEL_TIME)
            json_array_append_new(names, json_text(data->channels[c].name));
    return names;
}

const char **recording_units(const recording *data) {
    const char **units = KEPT(const char *, data->width);
    for (int64_t c = 0; c < data->width; c++)
        units[c] = data->channels[c].unit;
    return units;
}
