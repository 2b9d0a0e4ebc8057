#include "cli/formats/table/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_POWER = 22,
    LONG_POWER = 27, // exact with 64 bits
    INTEGER_DIGITS = 19,
    KEPT_DIGITS = 800, // no double needs more to round right
    LARGEST_EXPONENT = 99999
};

static const double POWERS[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                               1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// x 10^place, with at most two roundings, for a place up to twice LONG_POWER.
static long double scaled(long double x, int place) {
    int rest = abs(place);
    if (rest > LONG_POWER) {
        x = place < 0 ? x / 1e27L : x * 1e27L;
        rest -= LONG_POWER;
    }
    const long double power = (long double)POWERS[rest / 2] * POWERS[rest - rest / 2];
    return place < 0 ? x / power : x * power;
}

// One operation on two exact doubles rounds correctly (Clinger 1990). A long double does too,
// unless it falls within its own error of a tie. NaN leaves the number to strtod.
static inline double value_of(uint64_t digits, int place) {
    const unsigned power = (unsigned)abs(place);
    if (digits < UINT64_C(1) << DBL_MANT_DIG && power <= EXACT_POWER)
        return place < 0 ? (double)(int64_t)digits / POWERS[power]
                         : (double)(int64_t)digits * POWERS[power];
    if (power > 2 * LONG_POWER)
        return NAN;
    const long double near = scaled((long double)digits, place);
    const long double error = near * (2 * LDBL_EPSILON);
    return (double)(near - error) == (double)(near + error) ? (double)near : NAN;
}

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static double value_of_text(const char *start, const char *end, int64_t place) {
    char text[KEPT_DIGITS + 32];
    int count = 0;
    for (const char *at = start; at < end; at++) {
        if (is_digit(*at) && count == KEPT_DIGITS)
            place++;
        else if (is_digit(*at) && (count > 0 || *at != '0'))
            text[count++] = *at;
    }
    snprintf(text + count, sizeof text - KEPT_DIGITS, "e%lld", (long long)place);
    return strtod(text, NULL);
}

// The significant digits seen so far.
typedef struct {
    uint64_t value; // right while there are few
    int64_t count;
} mantissa;

static inline int64_t take_digits(const char **position, mantissa *digits) {
    const char *start = *position;
    const char *at = start;
    while (digits->count == 0 && *at == '0')
        at++;
    const char *significant = at;
    for (; is_digit(*at); at++)
        digits->value = digits->value * 10 + (uint64_t)(*at - '0');
    digits->count += at - significant;
    *position = at;
    return at - start;
}

// Word processors and some spreadsheets write U+2212 for a minus.
static inline bool take_minus(const char **at) {
    if (**at == '\xe2' && strncmp(*at, "\xe2\x88\x92", 3) == 0) {
        *at += 3;
        return true;
    }
    const bool is_minus = **at == '-';
    *at += is_minus | (**at == '+');
    return is_minus;
}

static bool take_group_mark(const char **at, const char *end, char decimal) {
    const char *const marks[] = {decimal == '.' ? "," : ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};
    for (size_t i = 0; *at < end && **at != decimal && i < sizeof marks / sizeof *marks; i++) {
        if ((size_t)(end - *at) > strlen(marks[i]) &&
            memcmp(*at, marks[i], strlen(marks[i])) == 0) {
            *at += strlen(marks[i]);
            return true;
        }
    }
    return false;
}

static inline bool take_exponent(const char **at, int64_t *exponent) {
    if ((**at | 0x21) != 'e') // e, E, and Fortran's d and D
        return true;
    ++*at;
    const int sign = take_minus(at) ? -1 : 1;
    const char *start = *at;
    for (; is_digit(**at); ++*at)
        *exponent = *exponent < LARGEST_EXPONENT ? *exponent * 10 + (**at - '0') : *exponent;
    *exponent *= sign;
    return *at > start;
}

// With an `end`, marks count only before it, and may group thousands.
__attribute__((always_inline)) static inline const char *take(const char *start, const char *end,
                                                              char decimal, number *result) {
    mantissa digits = {0};
    const char *at = start;
    const bool is_negative = take_minus(&at);
    const int64_t whole = take_digits(&at, &digits);
    while (end && take_group_mark(&at, end, decimal))
        if (whole > 3 || digits.count == 0 || take_digits(&at, &digits) != 3)
            return NULL;
    result->has_mark = *at == decimal && at != end;
    at += result->has_mark;
    const int64_t fraction = take_digits(&at, &digits);
    const char *digits_end = at;
    int64_t place = 0;
    if (whole + fraction == 0 || (decimal == ',' && result->has_mark && fraction == 0) ||
        !take_exponent(&at, &place))
        return NULL;
    place -= fraction;
    result->last_place = (int)(place < -LARGEST_EXPONENT ? -LARGEST_EXPONENT : place);
    result->digits = (int)(digits.count < KEPT_DIGITS ? digits.count : KEPT_DIGITS);
    double value =
        digits.count <= INTEGER_DIGITS ? value_of(digits.value, result->last_place) : NAN;
    if (isnan(value) && isinf(value = value_of_text(start, digits_end, place)))
        return NULL;
    result->value = value * (1 - 2 * is_negative);
    return at;
}

bool number_parse(const char *start, const char *end, char decimal, number *result) {
    return start < end && take(start, end, decimal, result) == end;
}

const char *number_take(const char *start, char decimal, number *result) {
    return take(start, NULL, decimal, result);
}

// Writes digits x 10^place, without an exponent where that is short.
static char *print_digits(uint64_t digits, int place, char decimal, char *text) {
    char buffer[INTEGER_DIGITS + 1];
    char *first = buffer + sizeof buffer;
    for (; digits % 10 == 0; digits /= 10)
        place++;
    for (; digits > 0; digits /= 10)
        *--first = (char)('0' + digits % 10);
    const int count = (int)(buffer + sizeof buffer - first);
    const bool is_plain = count + place > -4 && count + place <= DBL_DIG + 1;
    const int whole = is_plain ? count + place : 1;
    for (int i = whole > 0 ? 0 : whole - 1; i < count || i < whole; i++) {
        if (i == whole)
            *text++ = decimal;
        *text++ = (char)(i >= 0 && i < count ? first[i] : '0');
    }
    return is_plain ? text : text + snprintf(text, 8, "e%d", count + place - 1);
}

char *number_print(double value, char decimal, char *text) {
    if (signbit(value) && !isnan(value))
        *text++ = '-';
    value = fabs(value);
    if (value == 0 || !isfinite(value))
        return text + snprintf(text, 4, "%s", value == 0 ? "0" : isnan(value) ? "NaN" : "Inf");
    const int leading = (int)floor(log10(value));
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG && abs(leading) < 37; count += 2) {
        const int place = leading + 1 - count;
        const uint64_t digits = (uint64_t)llrintl(scaled(value, -place));
        if (value_of(digits, place) == value)
            return print_digits(digits, place, decimal, text);
    }
    const int length = snprintf(text, NUMBER_BYTES - 1, "%.17g", value);
    if (strchr(text, '.'))
        *strchr(text, '.') = decimal;
    return text + length;
}
