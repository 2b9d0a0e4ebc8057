// The least or greatest entries, and their places. Complex numbers rank by their real and then
// their imaginary parts, NaN beats all else, and of equal entries the lowest place wins.
#pragma once

#include "tensor/kernels/magnitudes.h"

enum {
    SEARCHED_GROUP = 4, // vectors
    // A lane can number its entries, and a complex one is in the first cache when it is read again.
    SEARCHED_BLOCK = PD_PARTS == 1 ? 1 << 14 : 1 << 10
};

// Without branches, so that loops over it vectorize.
INLINE bool beats(entry x, entry y, bool greatest) {
    const entry high = greatest ? x : y;
    const entry low = greatest ? y : x;
#if PD_PARTS == 2
    const int ranks_first = (__real__ high > __real__ low) |
                            ((__real__ high == __real__ low) & (__imag__ high > __imag__ low));
    return (ranks_first | (int)is_nan(x)) & (int)!is_nan(y);
#else
    return (int)!(high <= low) & (int)!is_nan(y);
#endif
}

typedef struct {
    entry value;
    int64_t place;
} candidate;

INLINE void consider(candidate *best, entry value, int64_t place, bool greatest) {
    if (beats(value, best->value, greatest) ||
        (place < best->place && !beats(best->value, value, greatest)))
        *best = (candidate){value, place};
}

// Vectors that cover at least LANES entries. The last overlaps the one before it.
INLINE vector load_within(const entry *a, int64_t at, int64_t count) {
    return load(a + pd_min(at, count - LANES));
}

INLINE vector further_of(vector x, vector y, bool greatest) {
    return greatest ? larger(x, y) : smaller(x, y);
}

#define HALF_AWAY(lane) ((lane) ^ (REAL_LANES / 2))
#define QUARTER_AWAY(lane) ((lane) ^ (REAL_LANES / 4))
#define EIGHTH_AWAY(lane) ((lane) ^ (REAL_LANES / 8))

// The extreme of the lanes that hold real parts.
INLINE real furthest_lane(vector x, bool greatest) {
    if (LANES >= 2)
        x = further_of(x, SHUFFLE(x, x, HALF_AWAY), greatest);
    if (LANES >= 4)
        x = further_of(x, SHUFFLE(x, x, QUARTER_AWAY), greatest);
    if (LANES >= 8)
        x = further_of(x, SHUFFLE(x, x, EIGHTH_AWAY), greatest);
    if (LANES >= 16)
        x = further_of(x, SHUFFLE(x, x, OTHER_PART), greatest);
    return x[0];
}

// Each lane's extreme so far, and where the first group of vectors that had it starts. The sum
// shows a NaN more cheaply than comparisons do.
typedef struct {
    vector top, start, sum;
} lane_leaders;

INLINE void meet_group(lane_leaders *leaders, const vector *group, vector start, bool greatest) {
    const vector top = further_of(further_of(group[0], group[1], greatest),
                                  further_of(group[2], group[3], greatest), greatest);
    leaders->start =
        choose(greatest ? top > leaders->top : top < leaders->top, start, leaders->start);
    leaders->top = further_of(leaders->top, top, greatest);
    leaders->sum += (group[0] + group[1]) + (group[2] + group[3]);
}

INLINE lane_leaders find_leaders(const entry *a, int64_t count, bool greatest) {
    lane_leaders leaders = {.top = load(a)};
    vector group[SEARCHED_GROUP];
    vector start = {0};
    int64_t j = 0;
    for (; j + SEARCHED_GROUP * LANES <= count; j += SEARCHED_GROUP * LANES) {
        UNROLLED
        for (int64_t i = 0; i < SEARCHED_GROUP; i++)
            group[i] = load(a + j + i * LANES);
        meet_group(&leaders, group, start, greatest);
        start += (int)(SEARCHED_GROUP * LANES);
    }
    UNROLLED
    for (int64_t i = 0; i < SEARCHED_GROUP; i++)
        group[i] = load_within(a, j + i * LANES, count);
    meet_group(&leaders, group, start, greatest);
    return leaders;
}

// The first entry with this real part, which the group at `start` has.
INLINE int64_t first_with(real part, const entry *a, int64_t start, int64_t count) {
    vector first = in_each_lane(UNBOUNDED);
    UNROLLED
    for (int64_t i = SEARCHED_GROUP - 1; i >= 0; i--) {
        const int64_t at = pd_min(start + i * LANES, count - LANES);
        first = choose(load(a + at) == part, (vector){EACH_LANE(SAME_LANE)} / PD_PARTS + (real)at,
                       first);
    }
    return (int64_t)furthest_lane(first, false);
}

// Finds the extreme real part of a contiguous block first, and its place only if it may win. False
// if the block has to be read entry by entry: it is short, or has NaN or both infinities.
INLINE bool search_block(const pd_search *search, const entry *a, int64_t count, int64_t place,
                         bool greatest, candidate *best) {
    if (is_nan(best->value) && place >= best->place)
        return true;
    if (count < LANES)
        return false;
    const lane_leaders leaders = find_leaders(a, count, greatest);
    if (any_lane(nan_lanes(leaders.sum)))
        return false;
    const real part = furthest_lane(leaders.top, greatest);
    if (PD_PARTS == 1 && !search->places) {
        consider(best, part, place, greatest);
        return true;
    }
    if (greatest ? part < __real__ best->value : part > __real__ best->value)
        return true;
    const vector starts = choose(leaders.top == part, leaders.start, in_each_lane(UNBOUNDED));
    const int64_t first = first_with(part, a, (int64_t)furthest_lane(starts, false), count);
    consider(best, a[first], place + first * search->place_step, greatest);
    if (PD_PARTS == 1)
        return true;
    // Later entries with that real part may still win by their imaginary one.
    for (int64_t j = first + 1; j < count; j += LANES)
        if (any_lane(load_within(a, j, count) == part))
            for (int64_t k = j; k < pd_min(j + LANES, count); k++)
                consider(best, a[k], place + k * search->place_step, greatest);
    return true;
}

INLINE void search_along(const pd_search *search, bool greatest) {
    entry *values = search->values;
    for (int64_t i = 0; i < search->outputs; i++) {
        const entry *a = (const entry *)search->a + i * search->output_step;
        candidate best = {values[i], search->places ? search->places[i] : 0};
        for (int64_t first = 0; first < search->count; first += SEARCHED_BLOCK) {
            const int64_t count = pd_min(SEARCHED_BLOCK, search->count - first);
            const int64_t place = search->first_place + first * search->place_step;
            if (search->step == 1 && search_block(search, a + first, count, place, greatest, &best))
                continue;
            for (int64_t j = 0; j < count; j++)
                consider(&best, a[(first + j) * search->step], place + j * search->place_step,
                         greatest);
        }
        values[i] = best.value;
        if (search->places)
            search->places[i] = best.place;
    }
}

static void extremes_along(const pd_search *search) {
    if (search->greatest)
        search_along(search, true);
    else
        search_along(search, false);
}

// The lanes in which x beats y. Without `sees_nan`, x must have no NaN.
INLINE index_vector beating_lanes(split_vector x, split_vector y, bool greatest, bool sees_nan) {
    const split_vector high = greatest ? x : y;
    const split_vector low = greatest ? y : x;
    index_vector wins = high.re > low.re;
    if (PD_PARTS == 2)
        wins |= (high.re == low.re) & (high.im > low.im);
    if (sees_nan)
        wins |= nan_lanes(x.re) | nan_lanes(x.im);
    return sees_nan ? wins & ~(nan_lanes(y.re) | nan_lanes(y.im)) : wins;
}

// A vector of outputs meets `together` candidates each. `winners` counts from the entry `first`.
// Without `sees_nan` it is quicker, but does nothing and says false if it may have met a NaN.
INLINE bool try_lanes(const pd_search *search, int64_t output, int64_t outputs, int64_t first,
                      int64_t from, int64_t together, bool greatest, bool sees_nan,
                      lane_index *winners) {
    const entry *a = (const entry *)search->a + output * search->output_step;
    real *values = (real *)((entry *)search->values + output);
    split_vector best = load_split(values, PD_PARTS, 1, REAL_LANES);
    vector winner = winners ? load(winners + output) : (vector){0};
    vector sum = PD_PARTS == 2 ? best.im : (vector){0}; // a NaN there would not stop comparisons
    for (int64_t k = from; k < from + together; k++) {
        const split_vector next = load_split((const real *)(a + (first + k) * search->step),
                                             PD_PARTS, search->output_step, outputs);
        const index_vector wins = beating_lanes(next, best, greatest, sees_nan);
        best.re = PD_PARTS == 1 && !sees_nan ? further_of(next.re, best.re, greatest)
                                             : choose(wins, next.re, best.re);
        best.im = choose(wins, next.im, best.im);
        winner = choose(wins, (vector)((index_vector){0} + (lane_index)k), winner);
        sum += PD_PARTS == 2 ? next.re + next.im : next.re;
    }
    if (!sees_nan && any_lane(nan_lanes(sum)))
        return false;
    store_split(values, PD_PARTS, 1, REAL_LANES, best);
    if (winners)
        store(winners + output, winner);
    return true;
}

INLINE void search_rows(const pd_search *job, int64_t first, int64_t count, bool greatest,
                        lane_index *winners) {
    enum {
        TOGETHER = 4
    };
    const pd_search search = *job;
    const int64_t whole = search.outputs / REAL_LANES * REAL_LANES;
    for (int64_t k = 0; k < count; k += TOGETHER) {
        const int64_t together = pd_min(TOGETHER, count - k);
        for (int64_t i = 0; i < whole; i += REAL_LANES) {
            const bool is_done =
                search.output_step == 1 && (together == TOGETHER // a constant count is unrolled
                                                ? try_lanes(&search, i, REAL_LANES, first, k,
                                                            TOGETHER, greatest, false, winners)
                                                : try_lanes(&search, i, REAL_LANES, first, k,
                                                            together, greatest, false, winners));
            if (!is_done)
                try_lanes(&search, i, REAL_LANES, first, k, together, greatest, true, winners);
        }
        if (whole < search.outputs)
            try_lanes(&search, whole, search.outputs - whole, first, k, together, greatest, true,
                      winners);
    }
}

// A lane is too narrow for a place, so it holds the winner's number within a long piece.
INLINE void search_across(const pd_search *search, bool greatest) {
    if (!search->places) {
        search_rows(search, 0, search->count, greatest, NULL);
        return;
    }
    const int64_t piece = 1 << 16;
    _Alignas(64) lane_index winners[PD_SEARCHED_OUTPUTS];
    for (int64_t first = 0; first < search->count; first += piece) {
        memset(winners, -1, (size_t)pd_round_up(search->outputs, REAL_LANES) * sizeof *winners);
        search_rows(search, first, pd_min(piece, search->count - first), greatest, winners);
        for (int64_t i = 0; i < search->outputs; i++)
            search->places[i] =
                winners[i] < 0 ? search->places[i]
                               : search->first_place + (first + winners[i]) * search->place_step;
    }
}

static void extremes_across(const pd_search *search) {
    if (search->greatest)
        search_across(search, true);
    else
        search_across(search, false);
}
