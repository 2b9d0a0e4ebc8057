// Channels are of one type if they have one unit, and no gap parts their deviations. Channels that
// are merely far from the sources are small too, but share the others' noise floor: the deviation
// of what no other channel predicts, which is 1 / |column of the whitener|.
#include "ica/whitening/sensor_types.h"

#include "tensor/linalg/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double WIDEST_COMMON_UNIT = 1e4; // deviations further apart cannot share a unit
// Ratios between two types: of their nearest deviations, median deviations and median floors.
static const double LEAST_GAP = 2.5;
static const double LEAST_DISTANCE = 8;
static const double LEAST_FLOOR_DISTANCE = 4;

typedef struct {
    int64_t channel;
    const char *unit;
    double deviation, floor; // in that unit
    double size;             // of its type
} sensor;

typedef struct {
    sensor *sensors; // by unit, and then by rising deviation
    double *spare;
    bool is_by_floor; // a model of the noise needs the floors alike, not the deviations
    int64_t types;
} typing;

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_sensors(const void *first, const void *second) {
    const sensor *a = first;
    const sensor *b = second;
    const int order = strcmp(a->unit, b->unit);
    return order ? order : compare_numbers(&a->deviation, &b->deviation);
}

static double median_floor(const typing *job, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        job->spare[i - first] = job->sensors[i].floor;
    qsort(job->spare, (size_t)(end - first), sizeof *job->spare, compare_numbers);
    return job->spare[(end - first - 1) / 2];
}

static double pooled_deviation(const typing *job, int64_t first, int64_t end) {
    double norm = 0;
    for (int64_t i = first; i < end; i++)
        norm = hypot(norm, job->sensors[i].deviation);
    return norm / sqrt((double)(end - first));
}

// Where a second type starts, at the widest gap that leaves it two channels; or 0.
static int64_t find_split(const typing *job, int64_t first, int64_t end) {
    const sensor *s = job->sensors;
    int64_t split = 0;
    double widest = LEAST_GAP;
    for (int64_t i = first + 2; i + 2 <= end; i++) {
        if (s[i].deviation > widest * s[i - 1].deviation &&
            s[(i + end) / 2].deviation > LEAST_DISTANCE * s[(first + i - 1) / 2].deviation &&
            median_floor(job, i, end) > LEAST_FLOOR_DISTANCE * median_floor(job, first, i)) {
            widest = s[i].deviation / s[i - 1].deviation;
            split = i;
        }
    }
    return split;
}

static void size_types(typing *job, int64_t first, int64_t end) {
    const int64_t split = find_split(job, first, end);
    if (split) {
        size_types(job, first, split);
        size_types(job, split, end);
        return;
    }
    const double size = (job->is_by_floor ? median_floor : pooled_deviation)(job, first, end);
    for (int64_t i = first; i < end; i++)
        job->sensors[i].size = size;
    job->types++;
}

static bool units_differ(const pd_spectrum *spectrum) {
    return pd_spread_exceeds(spectrum, spectrum->typical_deviation, WIDEST_COMMON_UNIT);
}

static int64_t list_sensors(const polyad_ica_options *options, const pd_whitening *whitening,
                            sensor *sensors) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    int64_t count = 0;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++) {
        const polyad_tensor column = pd_select(&whitening->full.forward, 1, c);
        const double deviation = spectrum->typical_deviation[c];
        if (deviation > 0)
            sensors[count++] =
                (sensor){.channel = c,
                         .unit = options->units ? options->units[c] : "",
                         .deviation = deviation / spectrum->stats.scale[c],
                         .floor = fmin(1 / pd_norm(&column), deviation) / spectrum->stats.scale[c]};
    }
    qsort(sensors, (size_t)count, sizeof *sensors, compare_sensors);
    return count;
}

polyad_status pd_weigh_channels(const polyad_ica_options *options, pd_whitening *whitening,
                                double *weights) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const int64_t channels = spectrum->directions.extent[0];
    for (int64_t c = 0; c < channels; c++)
        weights[c] = spectrum->typical_deviation[c] > 0 ? 1 / spectrum->typical_deviation[c] : 0;
    whitening->standardized = options->standardize || units_differ(spectrum);
    if (whitening->standardized)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    typing job = {.sensors = pd_scope_array(&scope, channels, sizeof *job.sensors),
                  .spare = pd_scope_array(&scope, channels, sizeof *job.spare),
                  .is_by_floor = options->white_noise || options->count_by_mdl};
    PD_TRY(scope.status);
    const int64_t count = list_sensors(options, whitening, job.sensors);
    for (int64_t first = 0, end = 1; first < count; end++) {
        if (end == count || strcmp(job.sensors[end].unit, job.sensors[first].unit) != 0) {
            size_types(&job, first, end);
            first = end;
        }
    }
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, job.sensors[i].size);
    for (const sensor *s = job.sensors; s < job.sensors + count; s++)
        weights[s->channel] = largest / s->size / spectrum->stats.scale[s->channel];
    whitening->sensor_types = job.types;
    whitening->standardized = job.types > 1;
    return POLYAD_OK;
}
