#include "cli/recording/clock.h"

#include "cli/recording/derived.h"
#include "cli/recording/marks.h"
#include "cli/recording/names.h"
#include "cli/recording/units.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    FEWEST_SAMPLES =
        32, // for a clock that is known by its content, unless it comes first and is even
    MOST_SORTED = 512,
    WIDEST_WINDOW = 64,
    GAP = 5 // usual steps
};

typedef struct {
    const polyad_tensor *samples;
    int64_t column, steps;
    double slack;    // in a step, from rounding
    double usual;    // step, over windows that even out jitter
    double straight; // the share of those windows that are near it
    double single;   // the median of single steps
    double longest;  // that is no gap
    bool is_even;    // all steps are equal, to within rounding
    int64_t rises, falls;
} clock_column;

static double time_at(const clock_column *clock, int64_t sample) {
    return value_at(clock->samples, sample, clock->column);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The rising mean steps of windows spread over the column.
static int64_t sorted_steps(const clock_column *clock, int64_t window, double *steps) {
    const int64_t places = clock->steps + 1 - window;
    const int64_t count = MIN(places, MOST_SORTED);
    for (int64_t i = 0; i < count; i++) {
        const int64_t t =
            MIN(i * places / count + (places > 4 * count ? i * i % 3 : 0), places - 1);
        steps[i] = (time_at(clock, t + window) - time_at(clock, t)) / (double)window;
    }
    qsort(steps, (size_t)count, sizeof *steps, by_value);
    return count;
}

// Most columns soon fall too often to be looked at further. Only jitter and restarts may fall.
static bool mostly_rises(clock_column *clock) {
    for (int64_t t = 0; t < clock->steps; t++) {
        const double step = time_at(clock, t + 1) - time_at(clock, t);
        clock->rises += step > 0;
        clock->falls += step < 0;
        if (!isfinite(step) || 8 * clock->falls > t + FEWEST_SAMPLES)
            return false;
    }
    return clock->rises > 4 * clock->falls;
}

static bool measure(clock_column *clock, double rounding_step) {
    const polyad_tensor *samples = clock->samples;
    clock->steps = samples->extent[0] - 1;
    if (clock->steps < 2 || is_complex_type(samples->type) || !mostly_rises(clock))
        return false;
    const double ends[] = {time_at(clock, 0), time_at(clock, clock->steps)};
    const double mean = (ends[1] - ends[0]) / (double)clock->steps;
    const double epsilon = samples->type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
    const bool is_whole = rounding_step == 0 && ends[0] == round(ends[0]) &&
                          time_at(clock, 1) == round(time_at(clock, 1)) &&
                          ends[1] == round(ends[1]);
    clock->slack =
        2 * epsilon * fmax(fabs(ends[0]), fabs(ends[1])) + (is_whole ? 1 : rounding_step);
    clock->is_even = clock->falls == 0;
    for (int64_t t = 0; t < clock->steps && clock->is_even; t++)
        clock->is_even = fabs(time_at(clock, t + 1) - time_at(clock, t) - mean) <=
                         mean / 100 + fmin(clock->slack, mean / 2);
    if (clock->is_even) {
        clock->single = clock->usual = mean;
        clock->straight = 1;
        clock->longest = fmax(GAP * mean, 3 * clock->slack);
        return true;
    }
    double steps[MOST_SORTED];
    int64_t count = sorted_steps(clock, 1, steps);
    clock->single = steps[count / 2];
    const double long_step = steps[count - 1 - count / 50];
    const double short_step = steps[count / 10];
    const int64_t window =
        MAX(MIN(MAX(WIDEST_WINDOW, 4 * clock->steps / clock->rises), clock->steps / 16), 1);
    count = sorted_steps(clock, window, steps);
    // Where jitter is slight, the median of single steps is the one that gaps do not move.
    const bool is_steady = short_step > 0.6 * clock->single && long_step < 1.5 * clock->single;
    clock->usual = is_steady ? clock->single : steps[count / 2] > 0 ? steps[count / 2] : mean;
    for (int64_t i = 0; i < count; i++)
        clock->straight +=
            (is_steady || fabs(steps[i] - clock->usual) < 0.35 * clock->usual) / (double)count;
    clock->longest = fmax(GAP * clock->usual, 3 * fmax(long_step, clock->slack));
    return clock->usual > 0;
}

static bool is_gap(double step, double longest) {
    return step > longest || step < -longest / 2;
}

// A class that is numbered in order rises too, but seldom.
static bool is_evident(const clock_column *clock) {
    const bool is_unix_time = time_at(clock, 0) > 1e9;
    return clock->steps >= FEWEST_SAMPLES - 1 && clock->straight >= 0.8 &&
           (is_unix_time || (clock->falls == 0 && FEWEST_SAMPLES * clock->rises >= clock->steps));
}

bool runs_like_clock(const polyad_tensor *samples, int64_t column) {
    clock_column clock = {.samples = samples, .column = column};
    return measure(&clock, 0) && is_evident(&clock);
}

// The rate with the fewest digits that fits times of this precision.
static double plain_rate(double rate, double relative_error) {
    for (int digits = 1; isfinite(rate) && digits < DBL_DIG; digits++) {
        const double rounded = strtod(keep_text("%.*g", digits, rate), NULL);
        if (fabs(rounded - rate) <= relative_error * rate)
            return rounded;
    }
    return isfinite(rate) && rate > 0 ? rate : 0;
}

typedef struct {
    double seconds, periods, dropped, stretches;
    double stray; // the steps that are no multiple of the median
    double jitter;
} tally;

static tally count_periods(const clock_column *clock) {
    tally sum = {.stretches = 1};
    int64_t first = 0;
    int64_t end = clock->steps;
    if (clock->single == 0 && clock->rises > 2) { // its first and last values are held in part
        while (time_at(clock, first + 1) == time_at(clock, 0))
            first++;
        first++;
        while (time_at(clock, end - 1) == time_at(clock, clock->steps))
            end--;
    }
    for (int64_t t = first; t < end; t++) {
        const double step = time_at(clock, t + 1) - time_at(clock, t);
        if (is_gap(step, clock->longest)) {
            sum.stretches++;
            continue;
        }
        const double multiple = clock->single > 0 ? fmax(round(step / clock->single), 1) : 1;
        const double offset = fabs(step - multiple * clock->single);
        sum.seconds += step;
        sum.periods++;
        const bool is_stray = offset > 0.3 * clock->single;
        sum.dropped += is_stray ? 0 : multiple - 1;
        sum.stray += is_stray;
        sum.jitter = offset > sum.jitter ? offset : sum.jitter;
    }
    return sum;
}

// Unix times betray their unit by their size.
static double seconds_in_unit(const channel *about, double size) {
    const double named =
        seconds_in_heading(about->unit && *about->unit ? about->unit : about->name);
    return named > 0 ? named : size > 1e17 ? 1e-9 : size > 1e14 ? 1e-6 : size > 1e11 ? 1e-3 : 1;
}

// A long step stands for dropped samples, unless jitter or coarse rounding makes many of them.
static double rate_of(const clock_column *clock, const channel *about, int64_t *dropped) {
    const tally sum = count_periods(clock);
    const bool counts_drops =
        sum.stray <= 0.02 * sum.periods &&
        (clock->slack < 0.75 * clock->single || sum.dropped <= 0.02 * sum.periods + 1);
    const double last = time_at(clock, clock->steps);
    const double epsilon = clock->samples->type == POLYAD_F32 ? FLT_EPSILON : 4 * DBL_EPSILON;
    // A clock that is only rounded ticks over within a sample of the true time.
    const bool is_coarse = clock->single == 0 && sum.jitter <= clock->slack;
    const double error =
        (is_coarse      ? 2 * sum.seconds / sum.periods
         : counts_drops ? sum.jitter
                        : fmax(clock->is_even ? 0 : 2 * sum.jitter, clock->slack)) *
            sqrt(sum.stretches) +
        epsilon * sum.stretches * (fabs(last) + sum.seconds) +
        DBL_EPSILON * sum.periods * sum.seconds;
    *dropped = counts_drops ? (int64_t)sum.dropped : 0;
    return plain_rate((sum.periods + (double)*dropped) / sum.seconds / seconds_in_unit(about, last),
                      fmin(error / sum.seconds, 0.02));
}

static const char *manner_of(const clock_column *clock, int64_t dropped) {
    if (clock->is_even)
        return keep_text("rises in equal steps of %.6g",
                         (time_at(clock, clock->steps) - time_at(clock, 0)) / (double)clock->steps);
    return dropped > 0 ? keep_text("rises steadily but for %" PRId64 " dropped sample%s", dropped,
                                   dropped > 1 ? "s" : "")
                       : "rises steadily, with jitter or gaps";
}

// As of trials or packets: whole numbers, each held for some samples.
static bool numbers_groups(const clock_column *clock) {
    return clock->single == 0 && clock->slack >= 1 && time_at(clock, 0) < 1e9;
}

// The first clock with a rate sets it, and the breaks, unless a later one is more even.
static void judge_column(int64_t column, bool is_leading, bool is_chosen, bool *has_even_rate,
                         recording *data) {
    channel *about = &data->channels[column];
    about->name = about->name ? about->name : "";
    const bool is_named =
        strncasecmp(about->name, "time", 4) == 0 || strcasecmp(about->name, "t") == 0;
    clock_column clock = {.samples = &data->samples, .column = column};
    const bool rises = measure(&clock, about->step);
    const bool may_drift = is_bare_electrode_name(about->name) && !clock.is_even;
    if (!is_chosen &&
        (!rises || may_drift || !(is_named || is_evident(&clock) || (is_leading && clock.is_even))))
        return;
    int64_t dropped = 0;
    const bool is_index = rises && !is_named && (clock.single == 1 || numbers_groups(&clock));
    const double rate = rises && clock.straight >= 0.5 ? rate_of(&clock, about, &dropped) : 0;
    const bool sets_rate =
        rate > 0 && !is_index && (data->rate == 0 || (clock.is_even && !*has_even_rate));
    if (sets_rate || (rate > 0 && data->longest_step == 0)) {
        data->timing_channel = column;
        data->longest_step = clock.longest;
    }
    if (sets_rate) {
        data->rate = rate;
        *has_even_rate = clock.is_even;
    }
    about->role = CHANNEL_TIME;
    about->reason = rises ? manner_of(&clock, dropped) : "is chosen by --time-column";
    if (!is_chosen)
        NOTE("%s %s %s, so it is time%s (--time-column no overrides).",
             data->is_transposed ? "Row" : "Column",
             *about->name ? about->name : keep_text("%" PRId64, column + 1), about->reason,
             sets_rate ? keep_text(", at %.10g Hz", rate) : "");
}

void find_clocks(bool is_first_time, recording *data) {
    bool has_even_rate = false;
    for (int64_t c = 0; c < data->width; c++) { // a row index may stand before the time
        const bool is_leading = c == 0 || (c == 1 && data->channels[0].role == CHANNEL_TIME);
        judge_column(c, is_leading, is_first_time && c == 0, &has_even_rate, data);
    }
}

polyad_status break_at_gaps(recording *data) {
    if (data->longest_step == 0 || data->epoch_length > 0)
        return POLYAD_OK;
    const recording times =
        recording_columns(data, (index_list){.count = 1, .indices = &data->timing_channel});
    int64_t first_gap = 0;
    int64_t gaps = 0;
    double before = NAN;
    AUTO(block_walk) walk = {.data = &times};
    while (block_walk_next(&walk)) {
        for (int64_t t = 0; t < walk.count; before = walk.values[t++]) {
            if (!is_gap(walk.values[t] - before, data->longest_step))
                continue;
            first_gap = gaps++ ? first_gap : walk.first + t;
            add_break(data, walk.first + t);
        }
    }
    if (gaps > 0)
        NOTE("Time jumps after sample %" PRId64 "%s; no filter or lag crosses a gap.", first_gap,
             gaps > 1 ? keep_text(" and %" PRId64 " more", gaps - 1) : "");
    return walk.status;
}
