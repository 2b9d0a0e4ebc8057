#include "cli/recording/fingerprint.h"

#include <string.h>
#include <sys/param.h>

// A rank should not have to read all of a large file, so runs from all over it stand for it.
enum {
    RUNS = 256,
    RUN_ENTRIES = 1 << 14
};

// FNV-1a.
static uint64_t with_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t with_number(uint64_t hash, double value) {
    unsigned char bytes[sizeof value] = {0};
    memcpy(bytes, &value, sizeof value);
    return with_bytes(hash, bytes, sizeof bytes);
}

static polyad_status fingerprint_of(const recording *data, uint64_t *result) {
    uint64_t hash = with_number(UINT64_C(0xcbf29ce484222325), (double)data->length);
    hash = with_number(hash, data->rate);
    hash = with_bytes(hash, data->breaks, (size_t)data->break_count * sizeof *data->breaks);
    for (const channel *about = data->channels; about < data->channels + data->width; about++) {
        hash = with_bytes(hash, about->name, strlen(about->name) + 1);
        hash = with_bytes(hash, about->unit, strlen(about->unit) + 1);
    }
    for (int64_t i = 0; i < data->annotation_count; i++) {
        const annotation *mark = &data->annotations[i];
        hash = with_number(with_number(hash, mark->onset), mark->duration);
        hash = with_bytes(hash, mark->text, strlen(mark->text));
    }
    AUTO(polyad_tensor) room = {0};
    for (int64_t run = 0; run < RUNS; run++) {
        const int64_t first = data->length * run / RUNS;
        const int64_t rows =
            MIN(data->length * (run + 1) / RUNS - first, RUN_ENTRIES / data->width + 1);
        if (rows == 0)
            continue;
        polyad_tensor block;
        TRY(matrix_in_room(data->type, rows, data->width, &room, &block));
        TRY(recording_fill(data, first, &block));
        hash = with_bytes(hash, block.data,
                          (size_t)(rows * data->width) * polyad_type_size(data->type));
    }
    *result = hash;
    return POLYAD_OK;
}

polyad_status check_same_for_all(const recording *data, polyad_workers workers) {
    if (workers.count == 1)
        return POLYAD_OK;
    uint64_t own = 0;
    TRY(fingerprint_of(data, &own));
    double *all = KEPT(double, workers.count);
    all[workers.rank] = (double)(own >> 11); // as much as a double holds
    TRY(workers.sum(workers.context, all, workers.count));
    for (int rank = 1; rank < workers.count; rank++)
        if (all[rank] != all[0])
            return FAIL(POLYAD_ERROR_DATA,
                        "%s: ranks 0 and %d see different files there; all need the same one",
                        data->path, rank);
    return POLYAD_OK;
}
