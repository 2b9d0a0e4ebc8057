// Chooses the range under which a signal's values become integers, so that none is clipped.
#include "cli/formats/edf/edf.h"
#include "cli/recording/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const double GRID_SCALE = 1e7;

// digits x 10^place, without an exponent if that fits. A leading zero yields to a last digit.
static const char *spelled(long long digits, int place) {
    for (; digits != 0 && digits % 10 == 0; digits /= 10)
        place++;
    const char *exponential = keep_text("%lldE%d", digits, place);
    char *plain = keep_text("%.*f", MAX(-place, 0), strtod(exponential, NULL));
    if (strlen(plain) == EDF_NUMBER_WIDTH + 1 && *plain == '0')
        plain++;
    return strlen(plain) <= EDF_NUMBER_WIDTH ? plain : exponential;
}

const char *edf_number(double value, int direction) {
    if (!isfinite(value))
        return NULL;
    const int leading = value == 0 ? 0 : (int)floor(log10(fabs(value)));
    for (int place = leading + 1 - EDF_NUMBER_WIDTH; abs(leading) < 290 && place <= leading;
         place++) {
        long long digits = llround(value / pow(10, place));
        if (direction * (value - strtod(spelled(digits, place), NULL)) > 0)
            digits += direction;
        const char *text = spelled(digits, place);
        if (strlen(text) <= EDF_NUMBER_WIDTH)
            return text;
    }
    return NULL;
}

static void measure_grid(double value, edf_range *range) {
    const double scaled = value * GRID_SCALE;
    range->is_on_grid = fabs(scaled) < 1e18 && fabs(scaled - rint(scaled)) <= 1e-14 * fabs(scaled);
    if (range->is_on_grid && isfinite(range->low))
        range->grid = edf_common_divisor(llabs(llrint(scaled) - llrint(range->low * GRID_SCALE)),
                                         range->grid);
}

void edf_measure(const edf_signal *signal, const double *values, edf_range *range) {
    const double slack = signal->fields[EDF_DIGITAL_LOW] ? 1e-6 : 0;
    edf_range seen = *range;
    for (int64_t t = 0; t < signal->samples; t++) {
        const double value = values[t];
        if (seen.is_on_grid)
            measure_grid(value, &seen);
        seen.low = MIN(seen.low, value);
        seen.high = MAX(seen.high, value);
        if (isnan(value))
            seen.high = INFINITY;
        if (seen.is_exact) {
            const double integer = (value - signal->offset) / signal->gain;
            seen.is_exact = fabs(integer - rint(integer)) <= slack;
        }
    }
    *range = seen;
}

static polyad_status set_range(const char *low, const char *high, int64_t lowest_integer,
                               int64_t steps, edf_signal *signal) {
    if (!low || !high)
        return FAIL(POLYAD_ERROR_DATA, "the values of %s are too large or small for the header",
                    signal->fields[EDF_LABEL]);
    signal->fields[EDF_PHYSICAL_LOW] = low;
    signal->fields[EDF_PHYSICAL_HIGH] = high;
    signal->fields[EDF_DIGITAL_LOW] = keep_text("%" PRId64, lowest_integer);
    signal->fields[EDF_DIGITAL_HIGH] = keep_text("%" PRId64, lowest_integer + steps);
    return edf_calibrate(signal);
}

// Whether strict readers take the signal's ranges, once they are spelled as the standard has it.
static bool mend_ranges(int64_t lowest, edf_signal *signal) {
    double ends[4];
    if (edf_range_ends(signal, ends) != POLYAD_OK || ends[0] == ends[1] || ends[2] == ends[3])
        return false;
    const char *fields[4];
    for (int i = 0; i < 4; i++) {
        const char *field = signal->fields[EDF_PHYSICAL_LOW + i];
        if (i >= 2 &&
            (ends[i] < (double)lowest || ends[i] >= (double)-lowest || ends[i] != rint(ends[i])))
            return false;
        if (field[strspn(field, i < 2 ? "+-.0123456789eE" : "+-0123456789")])
            field = edf_number(ends[i], 0);
        if (!field)
            return false;
        fields[i ^ (ends[2] > ends[3])] = field;
    }
    for (int i = 0; i < 4; i++)
        signal->fields[EDF_PHYSICAL_LOW + i] = fields[i];
    return true;
}

polyad_status edf_fit_range(edf_range range, int sample_bytes, edf_signal *signal) {
    const int64_t lowest = -(INT64_C(1) << (8 * sample_bytes - 1));
    const double ends[] = {rint((range.low - signal->offset) / signal->gain),
                           rint((range.high - signal->offset) / signal->gain)};
    const double least = fmin(ends[0], ends[1]);
    const double most = fmax(ends[0], ends[1]);
    const bool is_calibrated = signal->fields[EDF_DIGITAL_LOW];
    const bool fits = least >= (double)lowest && most < (double)-lowest;
    const int64_t steps = -2 * lowest - 1;
    if (is_calibrated && range.is_exact && fits && mend_ranges(lowest, signal))
        return POLYAD_OK;
    // Whole numbers, such as triggers, keep a step of 1.
    const double start = fits ? (double)lowest : least;
    if (range.is_exact && signal->gain == 1 && signal->offset == 0 &&
        most - start <= (double)steps && fabs(start) < 1e7)
        return set_range(edf_number(start, 0), edf_number(start + (double)steps, 0), lowest, steps,
                         signal);
    if (range.is_on_grid && range.grid > 0) {
        const double levels = rint((range.high - range.low) * GRID_SCALE / (double)range.grid);
        const char *low = edf_number(range.low, 0);
        const char *high = edf_number(range.high, 0);
        if (levels < (double)steps && low && high &&
            fabs(strtod(low, NULL) - range.low) + fabs(strtod(high, NULL) - range.high) <
                0.1 / GRID_SCALE)
            return set_range(low, high, lowest, (int64_t)levels, signal);
    }
    const double high =
        range.high > range.low ? range.high : range.low + fmax(fabs(range.low), 1e-3);
    // With all of BDF's range, a status would be read as bare integers.
    return set_range(edf_number(range.low, -1), edf_number(high, 1), lowest,
                     steps - is_status_name(signal->fields[EDF_LABEL]), signal);
}
