// Each channel's extremes, mean and deviation.
#include "cli/recording/recording.h"

#include <math.h>

// An array of each, so that the loop along a row takes several channels at once.
enum {
    CENTRE, // a first value, which keeps the sums of squares small
    LOW,
    HIGH,
    SUM,
    SQUARES,
    COUNT,
    TOTALS
};

static void add_row(const double *restrict row, int64_t width, double *restrict totals) {
#pragma omp simd
    for (int64_t c = 0; c < width; c++) {
        double *own = totals + c;
        const double zero = 0 * row[c]; // or NaN, which fails every comparison
        const double value = row[c] + zero;
        const double change = value - own[CENTRE * width];
        const double counted = zero == 0 ? change : 0;
        own[LOW * width] = value < own[LOW * width] ? value : own[LOW * width];
        own[HIGH * width] = value > own[HIGH * width] ? value : own[HIGH * width];
        own[SUM * width] += counted;
        own[SQUARES * width] += counted * counted;
        own[COUNT * width] += zero == 0 ? 1.0 : 0.0;
    }
}

polyad_status recording_ranges(const recording *data, channel_range **ranges) {
    const int64_t width = data->width * parts_of(data->type);
    double *totals = KEPT(double, TOTALS *width);
    AUTO(block_walk) walk = {.data = data};
    while (block_walk_next(&walk)) {
        for (int64_t c = 0; walk.first == 0 && c < width; c++) {
            totals[CENTRE * width + c] = isfinite(walk.values[c]) ? walk.values[c] : 0;
            totals[LOW * width + c] = INFINITY;
            totals[HIGH * width + c] = -INFINITY;
        }
        for (int64_t t = 0; t < walk.count; t++)
            add_row(walk.values + t * width, width, totals);
    }
    *ranges = KEPT(channel_range, data->width);
    for (int64_t c = 0; c < data->width; c++) {
        const double *own = totals + c * parts_of(data->type);
        const double count = own[COUNT * width];
        const double shift = own[SUM * width] / count;
        (*ranges)[c] =
            (channel_range){.low = own[LOW * width],
                            .high = own[HIGH * width],
                            .mean = own[CENTRE * width] + shift,
                            .deviation = sqrt(fabs(own[SQUARES * width] / count - shift * shift)),
                            .missing = data->length - (int64_t)count};
    }
    return walk.status;
}
