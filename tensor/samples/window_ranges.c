#include "tensor/samples/window_ranges.h"

#include <math.h>

static inline double real_part(const void *data, int64_t index, bool is_single) {
    return is_single ? ((const float *)data)[index] : ((const double *)data)[index];
}

// Four rows at a time spare most of the traffic to the extremes. Past the end the last row repeats.
static inline __attribute__((always_inline)) void widen(const polyad_tensor *x, int64_t step,
                                                        bool is_single, double *restrict highs,
                                                        double *restrict lows) {
    const int64_t row = x->stride[0] * pd_parts(x->type);
    const int64_t last = x->extent[0] - 1;
    const int64_t channels = x->extent[1];
    const void *data = x->data;
    for (int64_t t = 0; t <= last; t += 4) {
        const int64_t starts[] = {t * row, pd_min(t + 1, last) * row, pd_min(t + 2, last) * row,
                                  pd_min(t + 3, last) * row};
        for (int64_t c = 0; c < channels; c++) {
            double high = highs[c];
            double low = lows[c];
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                const double value = real_part(data, starts[i] + c * step, is_single);
                high = value > high ? value : high;
                low = value < low ? value : low;
            }
            highs[c] = high;
            lows[c] = low;
        }
    }
}

void pd_window_ranges(const polyad_tensor *window, double *ranges) {
    const int64_t channels = window->extent[1];
    const int64_t step = window->stride[1] * pd_parts(window->type);
    double *lows = ranges + channels;
    for (int64_t c = 0; c < channels; c++) {
        ranges[c] = -INFINITY;
        lows[c] = INFINITY;
    }
    if (step != 1)
        widen(window, step, pd_is_single(window->type), ranges, lows);
    else if (pd_is_single(window->type))
        widen(window, 1, true, ranges, lows);
    else
        widen(window, 1, false, ranges, lows);
    for (int64_t c = 0; c < channels; c++)
        ranges[c] -= lows[c];
}

static inline void add_figures(const double *more, double *figures) {
    const double narrowest = more[PD_SCALE_NARROWEST];
    if (narrowest > 0 &&
        (narrowest < figures[PD_SCALE_NARROWEST] || figures[PD_SCALE_NARROWEST] == 0))
        figures[PD_SCALE_NARROWEST] = narrowest;
    if (more[PD_SCALE_WIDEST] > figures[PD_SCALE_WIDEST])
        figures[PD_SCALE_WIDEST] = more[PD_SCALE_WIDEST];
    figures[PD_SCALE_QUIET] += more[PD_SCALE_QUIET];
    figures[PD_SCALE_LOUD] += more[PD_SCALE_LOUD];
}

static polyad_status join_workers(const polyad_source *source, const polyad_tensor *scales) {
    const int64_t size = polyad_tensor_size(scales);
    PD_AUTO(pd_scope) scope = {0};
    void *records = NULL;
    PD_TRY(pd_gather_across(&scope, source, scales->data, (size_t)size * sizeof(double), &records));
    for (int64_t i = 0; i < source->workers.count * size; i += PD_SCALE_COLUMNS)
        if (i / size != source->workers.rank)
            add_figures((double *)records + i, (double *)scales->data + i % size);
    return POLYAD_OK;
}

polyad_status pd_survey_windows(const polyad_source *source, double quiet, double loud,
                                const polyad_tensor *scales) {
    const int64_t channels = pd_channels(source);
    const polyad_source all = {
        .samples = source->samples, .read = source->read, .context = source->context};
    const polyad_tensor figures = pd_range(scales, 1, 1, PD_SCALE_COLUMNS - 1);
    PD_AUTO(pd_scope) scope = {0};
    double *ranges = pd_scope_array(&scope, 2 * channels, sizeof *ranges);
    pd_reading reading = pd_reading_start(&scope, &all, false);
    PD_TRY(scope.status);
    pd_fill(0, &figures);
    int64_t cycles = 0;
    do {
        PD_TRY(pd_reading_next(&reading));
        const int64_t rows = reading.chunk.extent[0];
        const int64_t length = pd_min(PD_WINDOW, rows);
        for (int64_t first = 0; first < rows && 2 * rows >= PD_WINDOW; first += PD_WINDOW) {
            const polyad_tensor window =
                pd_range(&reading.chunk, 0, pd_min(first, rows - length), length);
            PD_TRY(pd_check_after(length * channels, &cycles));
            pd_window_ranges(&window, ranges);
            for (int64_t c = 0; c < channels; c++) {
                double *own = pd_at(scales, c, 0);
                const double deviation = own[PD_SCALE_DEVIATION];
                if (ranges[c] > 0 && ranges[c] < INFINITY)
                    add_figures(
                        (double[]){
                            [PD_SCALE_NARROWEST] = ranges[c],
                            [PD_SCALE_WIDEST] = ranges[c],
                            [PD_SCALE_QUIET] =
                                ranges[c]<quiet * deviation, [PD_SCALE_LOUD] = ranges[c]> loud *
                                deviation},
                        own);
            }
        }
    } while (reading.chunk.extent[0] > 0);
    return source->workers.sum ? join_workers(source, scales) : POLYAD_OK;
}
