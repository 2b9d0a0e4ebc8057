#include "tensor/samples/range.h"

#include "tensor/samples/channel_stats.h"
#include "tensor/symmetric/packing.h"

#include <math.h>
#include <string.h>

pd_unit pd_unit_of(double peak, double mean_square) {
    return (pd_unit){.exponent = -ilogb(pd_scale_for(peak)), .spread = sqrt(mean_square)};
}

bool pd_are_ordinary(polyad_type type, int order, const double *peak, int64_t channels) {
    const double limit = ldexp(1, (pd_is_single(type) ? 75 : 900) / order);
    for (int64_t c = 0; c < channels; c++)
        if (peak[c] != 0 && !(peak[c] * limit > 1 && peak[c] < limit))
            return false;
    return true;
}

// ldexp costs a call.
static inline double shifted(double value, int exponent) {
    if (exponent < DBL_MIN_EXP || exponent >= DBL_MAX_EXP)
        return ldexp(value, exponent);
    const uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power;
    memcpy(&power, &bits, sizeof power);
    return value * power;
}

static polyad_status refuse(polyad_type type, double entry, int exponent) {
    static const char *const NAMES[2][2] = {{"float64", "complex128"}, {"float32", "complex64"}};
    if (!isfinite(entry))
        return PD_FAIL(POLYAD_ERROR_DATA,
                       "the samples are so large that their differences overflow; rescale them");
    const long decade = lround(log10(fabs(entry)) + exponent * log10(2));
    const bool double_would_do = pd_is_single(type) && decade > -300 && decade < 300;
    return PD_FAIL(POLYAD_ERROR_DATA,
                   "the result has an entry near 1e%ld, which is too %s for %s; %s%s%s", decade,
                   decade > 0 ? "large" : "small", NAMES[pd_is_single(type)][pd_is_complex(type)],
                   double_would_do ? "convert the samples to " : "rescale the samples",
                   double_would_do ? NAMES[0][pd_is_complex(type)] : "",
                   double_would_do ? ", or rescale them" : "");
}

// An entry that is no normal number of the type becomes the nearest subnormal one, or 0. So an
// entry that is only what rounding left of a zero is no failure at any scale.
static polyad_status restore_beyond_range(polyad_type type, pd_unit unit, double *entry) {
    const double value = shifted(*entry, unit.exponent);
    const double stored = !(fabs(value) < 1) ? 0 : pd_is_single(type) ? (float)value : value;
    const double rounding = (pd_is_single(type) ? 1e-5 : 1e-13) * unit.spread;
    if (!isfinite(*entry) || fabs(shifted(stored, -unit.exponent) - *entry) > rounding)
        return refuse(type, *entry, unit.exponent);
    *entry = stored;
    return POLYAD_OK;
}

static inline polyad_status restore(polyad_type type, pd_unit unit, double *entry) {
    const double value = shifted(*entry, unit.exponent);
    if (!(fabs(value) >= (pd_is_single(type) ? FLT_MIN : DBL_MIN) &&
          fabs(value) <= (pd_is_single(type) ? FLT_MAX : DBL_MAX)))
        return restore_beyond_range(type, unit, entry);
    *entry = value;
    return POLYAD_OK;
}

polyad_status pd_restore_entry(polyad_type type, pd_unit unit, double *entry) {
    return restore(type, unit, entry);
}

polyad_status pd_restore_packed(polyad_type type, const pd_unit *units, int order, int64_t channels,
                                double *entries) {
    int64_t prefix[POLYAD_MAX_ORDER] = {0};
    int64_t cycles = 0;
    do {
        pd_unit unit = units[prefix[0]];
        for (int m = 1; m < order - 1; m++)
            unit = pd_unit_product(unit, units[prefix[m]]);
        for (int64_t i = prefix[order - 2]; i < channels; i++)
            PD_TRY(restore(type, pd_unit_product(unit, units[i]), entries++));
        PD_TRY(pd_check_after(4 * (order + channels), &cycles));
    } while (pd_multiset_next(order - 1, channels, prefix));
    return POLYAD_OK;
}

polyad_status pd_restore_matrices(polyad_type type, const pd_unit *units,
                                  const polyad_tensor *matrices) {
    const int64_t n = matrices->extent[matrices->order - 1];
    const int64_t rows = polyad_tensor_size(matrices) / n;
    const bool in_pairs = pd_is_complex(type);
    double *entries = matrices->data;
    int64_t cycles = 0;
    for (int64_t row = 0; row < rows; row++) {
        const pd_unit unit = units[row % n];
        for (int64_t j = 0; j < n << in_pairs; j++)
            PD_TRY(restore(type, pd_unit_product(unit, units[j >> in_pairs]), entries++));
        PD_TRY(pd_check_after(4 * n, &cycles));
    }
    return POLYAD_OK;
}
