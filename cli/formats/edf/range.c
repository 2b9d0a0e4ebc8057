// Chooses the range under which a signal's values become integers, so that none is clipped.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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

void edf_measure(const edf_signal *signal, const double *values, edf_range *range) {
    const double slack = signal->fields[EDF_DIGITAL_LOW] ? 1e-6 : 0;
    edf_range seen = *range;
    for (int64_t t = 0; t < signal->samples; t++) {
        const double value = values[t];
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
                               edf_signal *signal) {
    if (!low || !high)
        return FAIL(POLYAD_ERROR_DATA, "the values of %s are too large or small for the header",
                    signal->fields[EDF_LABEL]);
    signal->fields[EDF_PHYSICAL_LOW] = low;
    signal->fields[EDF_PHYSICAL_HIGH] = high;
    signal->fields[EDF_DIGITAL_LOW] = keep_text("%" PRId64, lowest_integer);
    signal->fields[EDF_DIGITAL_HIGH] = keep_text("%" PRId64, -lowest_integer - 1);
    return edf_calibrate(signal);
}

polyad_status edf_fit_range(edf_range range, int sample_bytes, edf_signal *signal) {
    const int64_t lowest = -(INT64_C(1) << (8 * sample_bytes - 1));
    const double ends[] = {rint((range.low - signal->offset) / signal->gain),
                           rint((range.high - signal->offset) / signal->gain)};
    const double least = fmin(ends[0], ends[1]);
    const double most = fmax(ends[0], ends[1]);
    const bool is_calibrated = signal->fields[EDF_DIGITAL_LOW];
    const bool fits = least >= (double)lowest && most < (double)-lowest;
    const bool is_too_wide =
        is_calibrated && fabs(strtod(signal->fields[EDF_DIGITAL_LOW], NULL)) > (double)-lowest;
    if (is_calibrated && range.is_exact && fits && !is_too_wide)
        return POLYAD_OK;
    // Whole numbers, such as triggers, keep a step of 1.
    const double start = fits ? (double)lowest : least;
    if (range.is_exact && signal->gain == 1 && signal->offset == 0 &&
        most - start < -2.0 * (double)lowest && fabs(start) < 1e7)
        return set_range(edf_number(start, 0), edf_number(start - 2.0 * (double)lowest - 1, 0),
                         lowest, signal);
    const double high =
        range.high > range.low ? range.high : range.low + fmax(fabs(range.low), 1e-3);
    return set_range(edf_number(range.low, -1), edf_number(high, 1), lowest, signal);
}
