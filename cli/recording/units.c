#include "cli/recording/units.h"

#include <polyad/ica.h>

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

// What the prefix stands for, if the unit is this base with one or without; otherwise NaN.
static double prefix_of(const char *unit, const char *base) {
    const size_t length = strlen(unit);
    return length >= strlen(base) && strcmp(unit + length - strlen(base), base) == 0
               ? polyad_unit_ratio(unit, base)
               : NAN;
}

bool is_known_unit(const char *unit) {
    static const char *const BASES[] = {
        "V", "A", "T",  "s",    "sec", "Hz",    "K",   "g",    "m",         "N",    "Pa",  "S", "W",
        "%", "-", "dB", "a.u.", "m/s", "m/s^2", "deg", "degC", "\302\260C", "mmHg", "bpm", NULL};
    for (const char *const *base = BASES; *base; base++)
        if (isupper((unsigned char)*unit) ? strcmp(unit, *base) == 0 : prefix_of(unit, *base) > 0)
            return true;
    return false;
}

static double seconds_in(const char *word) {
    static const char *const SECONDS[] = {"s", "sec", "secs", "second", "seconds", NULL};
    if (is_among(word, (const char *[]){"min", "mins", "minute", "minutes", NULL}))
        return 60;
    if (is_among(word, (const char *[]){"h", "hr", "hrs", "hour", "hours", NULL}))
        return 3600;
    for (const char *const *base = SECONDS; *base; base++)
        if (prefix_of(word, *base) > 0)
            return prefix_of(word, *base);
    return 0;
}

// The unit is the last word, which may run on from "time" or "timestamp".
double seconds_in_heading(const char *heading) {
    size_t end = strlen(heading);
    while (end > 0 && strchr(" )]", heading[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr(" ([_/.", heading[start - 1]))
        start--;
    char word[32] = "";
    memcpy(word, heading + start, end - start < sizeof word ? end - start : 0);
    for (char *letter = word; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (is_among(word, (const char *[]){"times", "timestamps", NULL}))
        return 0;
    return seconds_in(word + (strncasecmp(word, "timestamp", 9) == 0 ? 9
                              : strncasecmp(word, "time", 4) == 0    ? 4
                                                                     : 0));
}
