#include "cli/recording/profile.h"

#include "cli/recording/clock.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    FIRST_ROWS = 256,       // which show most signals for what they are
    MOST_ENTRIES = 1 << 22, // that are read of a recording on disk
    SLOT_BITS = 8,
    FEWEST_COUNTED = 16
};

typedef struct {
    int count;
    bool is_used[1 << SLOT_BITS];
    uint64_t bits[1 << SLOT_BITS];
} level_set;

static void add_level(level_set *set, double value) {
    uint64_t bits = 0;
    value += 0.0; // -0 is 0
    memcpy(&bits, &value, sizeof bits);
    uint8_t slot = (uint8_t)(bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
    while (set->is_used[slot] && set->bits[slot] != bits)
        slot++;
    set->count += !set->is_used[slot];
    set->is_used[slot] = true;
    set->bits[slot] = bits;
}

static bool has_tails(const polyad_tensor *samples, int64_t column) {
    double ends[] = {INFINITY, -INFINITY};
    int64_t counts[] = {0, 0};
    for (int64_t t = 0; t < samples->extent[0]; t++) {
        const double value = value_at(samples, t, column);
        for (int side = 0; side < 2; side++) {
            const bool is_beyond = side ? value > ends[1] : value < ends[0];
            ends[side] = is_beyond ? value : ends[side];
            counts[side] = is_beyond ? 1 : counts[side] + (value == ends[side]);
        }
    }
    return 20 * MAX(counts[0], counts[1]) < samples->extent[0];
}

typedef struct {
    int64_t last, period;
} pulse_train;

// A slower sensor may be 0 between its readings. Their beat tells them from a signal's spikes.
static bool is_on_beat(pulse_train *pulses, int64_t t) {
    const pulse_train before = *pulses;
    *pulses = (pulse_train){.last = t, .period = t - before.last};
    return pulses->period == before.period;
}

static profile profile_of(const polyad_tensor *samples, int64_t column, double rounding_step) {
    profile found = {.steps = samples->extent[0] - 1, .is_whole = true};
    level_set levels = {0};
    int64_t in_runs = 0;
    int64_t counted = 0;
    int64_t by_ones = 0;
    double before = value_at(samples, 0, column);
    double step_before = NAN;
    double level_sum = 0;
    pulse_train pulses = {0};
    for (int64_t t = 0, run = 0; t <= found.steps; t++) {
        const double value = value_at(samples, t, column);
        const bool changes = value != before && !(isnan(value) && isnan(before));
        run = changes ? run + 1 : 0;
        if (!changes && t > 0)
            continue;
        const int known = levels.count;
        if (known < MANY_LEVELS)
            add_level(&levels, value);
        level_sum += levels.count > known ? value : 0;
        found.is_whole =
            found.is_whole && !(fabs(value - rint(value)) > fmin(0.75 * rounding_step, 0.05));
        found.changes += changes && !(run == 2 && value == 0 && is_on_beat(&pulses, t));
        in_runs += run > 2;
        const double step = value - before;
        counted +=
            found.is_whole && step > 0.5 && fabs(step - step_before) < (step > 2.5 ? 1.5 : 0.5);
        // EDF's gain may leave a counter up to a step off its whole numbers.
        by_ones += rounding_step < 0.75 && fabs(step - 1) <= rounding_step;
        step_before = step > 0.5 ? step : step_before;
        before = value;
    }
    found.levels = levels.count;
    found.has_tails = found.levels < MANY_LEVELS && has_tails(samples, column);
    found.is_balanced = found.levels == 2 && before != 0 && level_sum == 0;
    found.moves_once = (double)in_runs <= 0.25 * found.changes;
    found.counts = found.steps >= FEWEST_COUNTED &&
                   ((found.levels >= 8 && (double)MAX(found.is_whole ? counted : 0, by_ones) >=
                                              0.8 * (double)found.steps) ||
                    runs_like_clock(samples, column));
    found.changes /= (double)MAX(found.steps, 1);
    return found;
}

static bool is_plainly_signal(const profile *found) {
    return 2 * found->levels >= MANY_LEVELS && found->changes > 0.5 && !found->counts;
}

polyad_status recording_profiles(const recording *data, profile **profiles) {
    profile *found = *profiles = KEPT(profile, data->width);
    const int64_t most =
        data->samples.type ? data->length : MAX(MOST_ENTRIES / data->width, MANY_LEVELS);
    AUTO(polyad_tensor) room = {0};
    for (int round = 0; round < 2; round++) {
        const int64_t rows = MIN(MIN(data->length, most), round ? most : FIRST_ROWS);
        polyad_tensor samples = {0};
        for (int64_t c = 0; c < data->width; c++) {
            if (data->channels[c].role != CHANNEL_SIGNAL ||
                (round && (found[c].steps == rows - 1 || is_plainly_signal(&found[c]))))
                continue;
            if (!samples.type)
                TRY(recording_view(data, 0, rows, &room, &samples));
            found[c] = profile_of(&samples, c, data->channels[c].step);
        }
    }
    return POLYAD_OK;
}
