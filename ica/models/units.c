// Units of measurement, as far as their prefixes go.
#include <polyad/ica.h>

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

static bool is_volt(const char *unit) {
    return !strcasecmp(unit, "V") || !strcasecmp(unit, "volt") || !strcasecmp(unit, "volts");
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

double polyad_unit_ratio(const char *unit, const char *other) {
    if (!unit || !other)
        return NAN;
    if (strcmp(unit, other) == 0)
        return 1;
    for (const prefix *a = PREFIXES; a->name; a++)
        for (const prefix *b = PREFIXES; b->name; b++)
            if (share_base(a, unit, b, other))
                return pow(10, a->power - b->power);
    return NAN;
}
