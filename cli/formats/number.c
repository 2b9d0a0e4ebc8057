#include "cli/formats/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15,
    EXACT_POWER = 22,
    KEPT_DIGITS = 96,
    LARGEST_EXPONENT = 99999
};

static const double POWERS[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                               1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// The significant digits seen so far.
typedef struct {
    char text[KEPT_DIGITS + 16];
    int count;
    uint64_t value;  // right while there are few
    int64_t dropped; // past those that are kept
} mantissa;

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static int64_t take_digits(const char **at, const char *end, mantissa *digits) {
    const char *start = *at;
    for (; is_digit(*at, end); ++*at) {
        digits->value = digits->value * 10 + (uint64_t)(**at - '0');
        if (digits->count == KEPT_DIGITS)
            digits->dropped++;
        else if (digits->count > 0 || **at != '0')
            digits->text[digits->count++] = **at;
    }
    return *at - start;
}

// Word processors and some spreadsheets write U+2212 for a minus.
static bool take_minus(const char **at, const char *end) {
    const bool is_typeset = end - *at >= 3 && memcmp(*at, "\xe2\x88\x92", 3) == 0;
    const bool is_minus = is_typeset || (*at < end && **at == '-');
    *at += is_typeset ? 3 : is_minus || (*at < end && **at == '+');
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

static bool take_exponent(const char **at, const char *end, int64_t *exponent) {
    if (*at == end || !strchr("eEdD", **at)) // Fortran writes D
        return true;
    ++*at;
    const int sign = take_minus(at, end) ? -1 : 1;
    const char *start = *at;
    for (; is_digit(*at, end); ++*at)
        *exponent = *exponent < LARGEST_EXPONENT ? *exponent * 10 + (**at - '0') : *exponent;
    *exponent *= sign;
    return *at > start;
}

// One operation on two exact doubles rounds correctly (Clinger); strtod does the rest.
static double value_of(mantissa *digits, int place) {
    if (digits->count <= EXACT_DIGITS && place >= -EXACT_POWER && place <= EXACT_POWER)
        return place < 0 ? (double)digits->value / POWERS[-place]
                         : (double)digits->value * POWERS[place];
    snprintf(digits->text + digits->count, sizeof digits->text - KEPT_DIGITS, "e%d", place);
    return strtod(digits->text, NULL);
}

bool number_parse(const char *start, const char *end, char decimal, number *result) {
    mantissa digits;
    digits.count = 0;
    digits.value = 0;
    digits.dropped = 0;
    const char *at = start;
    const bool is_negative = take_minus(&at, end);
    const int64_t whole = take_digits(&at, end, &digits);
    while (take_group_mark(&at, end, decimal)) {
        if (whole > 3 || digits.count == 0 || take_digits(&at, end, &digits) != 3)
            return false;
    }
    result->has_mark = at < end && *at == decimal;
    at += result->has_mark;
    const int64_t fraction = take_digits(&at, end, &digits);
    int64_t exponent = 0;
    if (whole + fraction == 0 || (result->has_mark && decimal == ',' && fraction == 0) ||
        !take_exponent(&at, end, &exponent) || at != end)
        return false;
    const int64_t place = exponent - fraction + digits.dropped;
    result->last_place = (int)(place < -LARGEST_EXPONENT  ? -LARGEST_EXPONENT
                               : place > LARGEST_EXPONENT ? LARGEST_EXPONENT
                                                          : place);
    result->digits = digits.count;
    result->value = (is_negative ? -1 : 1) * value_of(&digits, result->last_place);
    return isfinite(result->value);
}
