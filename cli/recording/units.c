#include "cli/recording/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    int power; // of ten
} prefix;

// The micro sign and the Greek mu look alike, and both occur.
static const prefix PREFIXES[] = {{.name = "", .power = 0},
                                  {.name = "k", .power = 3},
                                  {.name = "m", .power = -3},
                                  {.name = "milli", .power = -3},
                                  {.name = "u", .power = -6},
                                  {.name = "micro", .power = -6},
                                  {.name = "\xc2\xb5", .power = -6},
                                  {.name = "\xce\xbc", .power = -6},
                                  {.name = "n", .power = -9},
                                  {.name = "nano", .power = -9},
                                  {.name = "p", .power = -12},
                                  {.name = "f", .power = -15},
                                  {0}};

static const char *after(const prefix *front, const char *unit) {
    return strncasecmp(unit, front->name, strlen(front->name)) == 0 ? unit + strlen(front->name)
                                                                    : "";
}

static bool is_among(const char *word, const char *const *words,
                     int (*compare)(const char *, const char *)) {
    while (*words && compare(word, *words) != 0)
        words++;
    return *words;
}

static bool is_volt(const char *unit) {
    return is_among(unit, (const char *[]){"V", "volt", "volts", NULL}, strcasecmp);
}

// Recorders write volts in any case. Elsewhere case matters, and a power would raise the prefix
// too.
static bool share_base(const prefix *a, const char *unit, const prefix *b, const char *other) {
    const char *base = after(a, unit);
    if (is_volt(base))
        return is_volt(after(b, other));
    return *base && strcmp(base, after(b, other)) == 0 &&
           strncmp(unit, a->name, strlen(a->name)) == 0 &&
           strncmp(other, b->name, strlen(b->name)) == 0 && !memchr(base, '^', strcspn(base, "/"));
}

double unit_ratio(const char *unit, const char *other) {
    if (strcmp(unit, other) == 0)
        return 1;
    for (const prefix *a = PREFIXES; a->name; a++)
        for (const prefix *b = PREFIXES; b->name; b++)
            if (share_base(a, unit, b, other))
                return pow(10, a->power - b->power);
    return NAN;
}

bool is_known_unit(const char *unit) {
    static const char *const BASES[] = {
        "V", "A", "T",  "s",    "sec", "Hz",    "K",   "g",    "m",         "N",    "Pa",  "S", "W",
        "%", "-", "dB", "a.u.", "m/s", "m/s^2", "deg", "degC", "\302\260C", "mmHg", "bpm", NULL};
    for (const prefix *front = PREFIXES; front->name; front++)
        if (!isupper((unsigned char)*unit) || !*front->name)
            if (is_among(after(front, unit), BASES, strcmp))
                return true;
    return false;
}

static double seconds_in(const char *word) {
    if (is_among(word, (const char *[]){"min", "mins", "minute", "minutes", NULL}, strcasecmp))
        return 60;
    if (is_among(word, (const char *[]){"h", "hr", "hrs", "hour", "hours", NULL}, strcasecmp))
        return 3600;
    for (const prefix *front = PREFIXES; front->name; front++)
        if (is_among(after(front, word),
                     (const char *[]){"s", "sec", "secs", "second", "seconds", NULL}, strcasecmp))
            return pow(10, front->power);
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
    if (is_among(word, (const char *[]){"times", "timestamps", NULL}, strcasecmp))
        return 0;
    return seconds_in(word + (strncasecmp(word, "timestamp", 9) == 0 ? 9
                              : strncasecmp(word, "time", 4) == 0    ? 4
                                                                     : 0));
}
