// The 10-05 system (Oostenveld and Praamstra 2001) on a sphere. Each row is the arc from its point
// on the ring through Fpz, T7 and Oz to its point on the midline, cut into equal parts.
#include "ica/scalp/electrodes.h"

#include "tensor/dense/check.h"

#include <polyad/ica/scalp.h>

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double TENTH = M_PI / 10; // of the arc from the nasion to the inion

typedef struct {
    double x, y, z;
} point;

// In tenths behind the nasion. Rows have other names near the temples.
static const struct {
    const char *names;
    double place;
} ROWS[] = {{" N ", 0},     {" NFp ", 0.5},     {" Fp ", 1},  {" AFp ", 1.5},
            {" AF ", 2},    {" AFF ", 2.5},     {" F ", 3},   {" FFC FFT ", 3.5},
            {" FC FT ", 4}, {" FCC FTT ", 4.5}, {" C T ", 5}, {" CCP TTP ", 5.5},
            {" CP TP ", 6}, {" CPP TPP ", 6.5}, {" P ", 7},   {" PPO ", 7.5},
            {" PO ", 8},    {" POO ", 8.5},     {" O ", 9},   {" OI ", 9.5},
            {" I ", 10}};

static point on_sphere(double from_vertex, double from_nose) {
    return (point){sin(from_vertex) * sin(from_nose), sin(from_vertex) * cos(from_nose),
                   cos(from_vertex)};
}

// On the right. The arc is symmetric about the midline, so its circle's centre lies in that plane.
static point along_row(double place, double share) {
    const point middle = on_sphere((5 - place) * TENTH, 0);
    const point end = on_sphere(4 * TENTH, place * TENTH);
    const double depth = hypot(middle.y - end.y, middle.z - end.z);
    const double radius = (depth * depth + end.x * end.x) / (2 * depth);
    const double angle = share * atan2(end.x, radius - depth);
    const double inward = radius * (1 - cos(angle)) / depth;
    return (point){radius * sin(angle), middle.y + inward * (end.y - middle.y),
                   middle.z + inward * (end.z - middle.z)};
}

// `steps` counts from the midline: 4 is the ring, and 5 the equator. The first and last rows are
// arcs of rings themselves.
static point position_at(double place, double steps) {
    const double beyond = fabs(place - 5);
    if (beyond >= 4)
        return steps > 1
                   ? (point){NAN, NAN, NAN}
                   : on_sphere(beyond * TENTH, place < 5 ? steps * TENTH : M_PI - steps * TENTH);
    return steps > 4 ? on_sphere(steps * TENTH, place * TENTH) : along_row(place, steps / 4);
}

// Such as "C3", "Cz" or "FCC3h", which lies half a step nearer the midline.
static point position_of(const char *name, size_t length) {
    static const char *const OLD[][2] = {{"T3", "T7"}, {"T4", "T8"}, {"T5", "P7"}, {"T6", "P8"}};
    char word[12] = " ";
    if (length < 2 || length > 7)
        return (point){NAN, NAN, NAN};
    memcpy(word + 1, name, length);
    for (size_t i = 0; i < sizeof OLD / sizeof *OLD; i++)
        if (strcasecmp(word + 1, OLD[i][0]) == 0)
            memcpy(word + 1, OLD[i][1], 2);
    char *side = word + strcspn(word, "zZ123456789");
    char *end = side + (*side != '\0');
    const long number = isdigit((unsigned char)*side) ? strtol(side, &end, 10) : 0;
    const bool is_half = number > 0 && tolower((unsigned char)*end) == 'h';
    const bool is_sound = *side && !end[is_half] && number <= 10;
    const long pair = (number + 1) / 2;
    side[0] = ' ';
    side[1] = '\0';
    for (size_t i = 0; is_sound && i < sizeof ROWS / sizeof *ROWS; i++) {
        for (const char *at = ROWS[i].names; at[1]; at = strchr(at + 1, ' ')) {
            if (strncasecmp(at, word, strlen(word)) != 0)
                continue;
            point found = position_at(ROWS[i].place, (double)pair - 0.5 * is_half);
            found.x = number % 2 ? -found.x : found.x;
            return found;
        }
    }
    return (point){NAN, NAN, NAN};
}

// The words of a name that are electrodes'.
typedef struct {
    int count;
    point first, last;
    bool is_serial; // such as C17 or F32: the cap's electrodes are merely numbered
} derivation;

static derivation derivation_of(const char *name) {
    static const char SEPARATORS[] = " ._-:/";
    derivation found = {.first = {NAN, NAN, NAN}};
    for (const char *at = name + strspn(name, SEPARATORS); *at; at += strspn(at, SEPARATORS)) {
        const size_t length = strcspn(at, SEPARATORS);
        const point own = position_of(at, length);
        if (!isnan(own.x)) {
            found.first = found.count++ == 0 ? own : found.first;
            found.last = own;
        }
        found.is_serial |= length == 3 && strchr("CF", *at) && strspn(at + 1, "0123456789") == 2 &&
                           strtol(at + 1, NULL, 10) > 12;
        at += length;
    }
    return found;
}

void pd_place_pair(const char *name, double *direction) {
    const derivation found = derivation_of(name);
    if (found.count == 2)
        memcpy(direction, (double[]){found.first.x, found.first.y, found.first.z},
               3 * sizeof *direction);
}

// "Fp1-Cz" lies at Fp1 if all pairs end in Cz. A bipolar chain has no places on a map.
static bool share_a_reference(int64_t count, const char *const *names) {
    point reference = {0};
    int64_t pairs = 0;
    for (int64_t c = 0; c < count; c++) {
        const derivation own = derivation_of(names[c]);
        if (own.count != 2)
            continue;
        if (pairs++ > 0 && (own.last.x != reference.x || own.last.y != reference.y))
            return false;
        reference = own.last;
    }
    return pairs > 1 && 2 * pairs > count;
}

polyad_status polyad_electrode_positions(int64_t count, const char *const *names,
                                         polyad_tensor *out) {
    PD_REQUIRE(count >= 0 && (names || count == 0), "%" PRId64 " names are needed", count);
    for (int64_t c = 0; c < count; c++)
        PD_REQUIRE(names[c], "name %" PRId64 " is NULL", c);
    PD_AUTO(polyad_tensor) positions = {0};
    PD_TRY(pd_output_open(out, POLYAD_F64, 2, (int64_t[]){count, 3}, &positions));
    bool are_serial = false;
    for (int64_t c = 0; c < count; c++)
        are_serial |= derivation_of(names[c]).is_serial;
    const int most_words = share_a_reference(count, names) ? 2 : 1;
    for (int64_t c = 0; c < count; c++) {
        const derivation own = derivation_of(names[c]);
        const point found =
            !are_serial && own.count <= most_words ? own.first : (point){NAN, NAN, NAN};
        *pd_at(&positions, c, 0) = found.x;
        *pd_at(&positions, c, 1) = found.y;
        *pd_at(&positions, c, 2) = found.z;
    }
    return pd_output_close(&positions, out);
}
