// A recording as a source of samples, from memory or from its file.
#include "cli/formats/recording.h"

#include <sys/param.h>

polyad_status recording_fill(const recording *data, int64_t first, const polyad_tensor *block) {
    polyad_tensor view = *block;
    if (!data->file) {
        polyad_tensor samples;
        TRY(polyad_slice(&data->samples, 0, first, block->extent[0], 1, &samples));
        return polyad_copy(&samples, &view);
    }
    if (!data->is_transposed)
        return polyad_npy_read_block(data->file, first, data->first_channel, block);
    TRY(polyad_permute(block, (int[]){1, 0}, &view));
    return polyad_npy_read_block(data->file, data->first_channel, first, &view);
}

static polyad_status read_part(void *context, int64_t first, const polyad_tensor *block,
                               int64_t *count, bool *ends_epoch) {
    const recording_part *part = context;
    polyad_tensor rows = *block;
    *count = rows.extent[0] = MIN(block->extent[0], part->length - first);
    *ends_epoch = false;
    return recording_fill(part->data, part->first + first, &rows);
}

polyad_source recording_source(recording_part *part) {
    const recording *data = part->data;
    polyad_tensor samples = {0};
    if (data->file || polyad_slice(&data->samples, 0, part->first, part->length, 1, &samples))
        return polyad_source_of_reader(data->samples.type, data->channels, read_part, part);
    return polyad_source_of(&samples);
}
