#include "ica/labels/courses.h"

#include "tensor/samples/levels.h"

#include <polyad/tensor/statistics.h>

#include <math.h>

enum {
    FEWEST_TICKS = 8, // in a span
    MOST_TICKS = 64,
    TIMING_RATE = 200 // in Hz; below it a steady heart keeps time too
};

typedef struct {
    const polyad_tensor *power;
    int64_t column;
    double resolution; // in Hz
} spectrum;

typedef struct {
    double power, bins;
} band;

static band band_of(const spectrum *of, double low, double high) {
    band sum = {0};
    const int64_t last = pd_min(of->power->extent[0] - 1, (int64_t)(high / of->resolution));
    for (int64_t k = pd_max((int64_t)ceil(low / of->resolution), 1); k <= last; k++)
        sum = (band){sum.power + *pd_at(of->power, k, of->column), sum.bins + 1};
    return sum;
}

// What stands above the floor beside it.
static double peak_at(const spectrum *of, double frequency) {
    const band peak = band_of(of, frequency - 2, frequency + 2);
    const band wider = band_of(of, frequency - 6, frequency + 6);
    return wider.bins > peak.bins ? fmax(peak.power - peak.bins * (wider.power - peak.power) /
                                                          (wider.bins - peak.bins),
                                         0)
                                  : 0;
}

static pd_spectral_shape shape_of(const spectrum *of, double rate) {
    const double total = band_of(of, 1, rate / 2).power;
    pd_spectral_shape shape = {.slow_share = band_of(of, 1, 5).power / total};
    for (int mains = 50; mains <= 60; mains += 10) {
        double share = 0;
        for (int multiple = 1; multiple <= 8 && multiple * mains <= rate / 2; multiple++)
            share += peak_at(of, multiple * mains) / total;
        shape.line_frequency = share > shape.line_share ? mains : shape.line_frequency;
        shape.line_share = fmax(share, shape.line_share);
    }
    const band brain = band_of(of, 3, 15);
    const band fast = band_of(of, 25, fmin(100, 0.45 * rate));
    const double hum = shape.line_frequency > 0 && shape.line_frequency < 0.45 * rate
                           ? peak_at(of, shape.line_frequency)
                           : 0;
    shape.fast_ratio = fmax(fast.power - hum, 0) / fast.bins / (brain.power / brain.bins);
    for (int hertz = 1; hertz < fmin(rate / 2, 200); hertz++) {
        const double share = band_of(of, hertz, hertz + 3).power / total;
        shape.peak_share = fmax(shape.peak_share, share);
        shape.beta_share = fmax(shape.beta_share, hertz >= 13 && hertz <= 32 ? share : 0);
    }
    return shape;
}

polyad_status pd_spectral_shapes(const polyad_tensor *samples, double rate,
                                 pd_spectral_shape *shapes) {
    int64_t length = 2;
    while ((double)length < rate)
        length *= 2;
    PD_AUTO(polyad_tensor) power = {0};
    if (length <= samples->extent[0])
        PD_TRY(polyad_power_spectrum(samples, length, &power));
    for (int64_t j = 0; j < samples->extent[1]; j++)
        shapes[j] = power.data ? shape_of(&(spectrum){.power = &power,
                                                      .column = j,
                                                      .resolution = rate / (double)length},
                                          rate)
                               : (pd_spectral_shape){NAN, NAN, NAN, NAN, NAN, NAN};
    return POLYAD_OK;
}

// Every two seconds hold a beat, so the median of their peaks is a beat's height.
static double beat_height(const double *changes, int64_t count, int64_t window, double *room) {
    for (int64_t w = 0; w < count / window; w++) {
        double peak = 0;
        for (int64_t t = w * window; t < (w + 1) * window; t++)
            peak = fabs(changes[t]) > peak ? fabs(changes[t]) : peak;
        room[w] = peak;
    }
    return pd_median(room, count / window);
}

// A pulse comes back about as steeply as it left, which a step does not.
static bool comes_back(const double *changes, int64_t count, int64_t onset, int64_t reach) {
    double low = 0;
    double high = 0;
    for (int64_t t = pd_max(onset - reach / 2, 0); t < pd_min(onset + reach, count); t++) {
        low = fmin(low, changes[t]);
        high = fmax(high, changes[t]);
    }
    return fmin(high, -low) >= 0.3 * fmax(high, -low);
}

// A heart's pace wanders, whereas most spans of many ticks are equal to the sample.
static bool keeps_time(const double *onsets, int64_t count, double *room) {
    const int64_t ticks = pd_min(count / 2, MOST_TICKS);
    const int64_t spans = count - ticks;
    if (ticks < FEWEST_TICKS)
        return false;
    for (int64_t i = 0; i < spans; i++)
        room[i] = onsets[i + ticks] - onsets[i];
    const double usual = pd_median(room, spans);
    int64_t equal = 0;
    for (int64_t i = 0; i < spans; i++)
        equal += fabs(room[i] - usual) <= 1;
    return 10 * equal >= 9 * spans;
}

// A beat is a brief pulse above half that height, after a quarter second without one.
polyad_status pd_find_beats(const double *changes, int64_t count, double rate, pd_beats *beats) {
    const int64_t window = (int64_t)(2 * rate);
    const int64_t rest = (int64_t)(rate / 4);
    *beats = (pd_beats){.periodicity = count < 4 * window ? NAN : 0};
    if (count < 4 * window)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    double *onsets = pd_scope_array(&scope, count / rest + 1, sizeof *onsets);
    double *intervals = pd_scope_array(&scope, count / rest + 1, sizeof *intervals);
    PD_TRY(scope.status);
    const double threshold = beat_height(changes, count, window, intervals) / 2;
    int64_t found = 0;
    int64_t above = 0;
    for (int64_t t = 0, last_above = -rest; t < count; t++) {
        if (fabs(changes[t]) <= threshold)
            continue;
        if (t - last_above >= rest && comes_back(changes, count, t, rest))
            onsets[found++] = (double)t;
        last_above = t;
        above++;
    }
    beats->keeps_time = rate >= TIMING_RATE && keeps_time(onsets, found, intervals);
    for (int64_t i = 0; i + 1 < found; i++)
        intervals[i] = (onsets[i + 1] - onsets[i]) / rate;
    const double usual = found > 1 ? pd_median(intervals, found - 1) : 0;
    if (usual < 0.35 || usual > 1.5 || 5 * above > count)
        return POLYAD_OK;
    for (int64_t i = 0; i + 1 < found; i++)
        beats->periodicity +=
            fabs(intervals[i] - usual) <= 0.2 * usual ? intervals[i] * rate / (double)count : 0;
    beats->per_minute = 60 / usual;
    return POLYAD_OK;
}
