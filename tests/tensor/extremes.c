// Means, minima, maxima and their places.
#include "tests/support/support.h"

SUITE(extremes);

static bool is_nan(double complex x) {
    return isnan(creal(x)) || isnan(cimag(x));
}

static bool beats(double complex x, double complex y, double sign) {
    if (is_nan(x) || is_nan(y))
        return !is_nan(y);
    return creal(x) != creal(y) ? sign * creal(x) > sign * creal(y)
                                : sign * cimag(x) > sign * cimag(y);
}

// A reduction of x, and the view of x with the reduced modes last.
typedef struct {
    const polyad_tensor *x;
    int count, modes[POLYAD_MAX_ORDER];
    polyad_tensor sorted, kept;
    int64_t terms;
} reduction;

static reduction any_reduction(int trial) {
    const bool is_large = trial % 8 < 2;
    int64_t extent[] = {1 + below(3), 1 + below(is_large ? 100 : 40), 0};
    extent[2] = 1 + below(is_large ? 3000 : 70);
    if (trial % 8 == 4) { // many short rows
        extent[1] = 1000 + below(9000);
        extent[2] = 2 + below(6);
    }
    reduction r = {.terms = 1};
    r.x = trial % 2 ? any_tensor(0, is_large ? 300000 : 3000) : gaussian(any_type(), 3, extent);
    shuffle(r.x->order, r.modes);
    r.count = (int)below(r.x->order + 1);
    bool is_reduced[POLYAD_MAX_ORDER] = {0};
    for (int i = 0; i < r.count; i++) {
        is_reduced[r.modes[i]] = true;
        r.terms *= r.x->extent[r.modes[i]];
    }
    int order[POLYAD_MAX_ORDER] = {0};
    for (int n = 0, kept = 0, reduced = r.x->order - r.count; n < r.x->order; n++)
        order[is_reduced[n] ? reduced++ : kept++] = n;
    OK(polyad_permute(r.x, order, &r.sorted));
    r.kept = r.sorted;
    r.kept.order -= r.count;
    return r;
}

// Makes many ties, or a few entries that are not finite.
static void roughen(const polyad_tensor *x, int kind) {
    static const double SPECIAL[] = {NAN, INFINITY, -INFINITY};
    const int64_t rarity = 1 + below(1 + polyad_tensor_size(x) / 2);
    EACH_INDEX (i, x) {
        double parts[] = {round(creal(get(x, i))), round(cimag(get(x, i)))};
        if (kind == 2 && below(rarity) == 0)
            parts[below(1 + is_complex(x->type))] = SPECIAL[below(3)];
        double complex value = 0;
        memcpy(&value, parts, sizeof value);
        put(x, i, value);
    }
}

static void check_extremes(void) {
    for (int trial = 0; trial < 300; trial++) {
        polyad_threads_set(1 + (int)below(5));
        const reduction r = any_reduction(trial);
        if (r.terms == 0)
            continue;
        if (trial % 3)
            roughen(r.x, trial % 3);
        const double sign = below(2) ? 1 : -1;
        const int64_t wanted = below(3);
        polyad_tensor *out = wanted == 1 ? NULL : any_output(&r.kept);
        int64_t *places =
            wanted == 2 ? NULL : kept_memory(8 + 8 * (size_t)polyad_tensor_size(&r.kept));
        OK((sign > 0 ? polyad_maximum : polyad_minimum)(r.x, r.count, r.modes, out, places));
        double complex best = 0;
        int64_t place = 0;
        int64_t position = 0;
        EACH_INDEX (i, &r.sorted) {
            if (position % r.terms == 0 || beats(get(&r.sorted, i), best, sign)) {
                best = get(&r.sorted, i);
                place = position % r.terms;
            }
            if (++position % r.terms)
                continue;
            CHECK(!places || places[position / r.terms - 1] == place);
            CHECK(!out || (is_nan(best) ? is_nan(get(out, i)) : get(out, i) == best));
        }
        release_all();
    }
}

Test(extremes, the_first_extreme_entry_wins_as_in_plain_loops) {
    under_each_kernel_set(check_extremes);
}

Test(extremes, averages_equal_plain_loops) {
    for (int trial = 0; trial < 100; trial++) {
        const reduction r = any_reduction(trial);
        polyad_tensor *out = any_output(&r.kept);
        OK(polyad_average(r.x, r.count, r.modes, out));
        double complex sum = 0;
        int64_t position = 0;
        EACH_INDEX (i, &r.sorted) {
            sum += get(&r.sorted, i);
            if (++position % r.terms)
                continue;
            NEAR(get(out, i), sum / (double)r.terms, tolerance_of(out->type));
            sum = 0;
        }
        release_all();
    }
}

// Rows that overlap reach the count without the memory: the last entry lies in the last row only.
Test(extremes, places_are_exact_past_two_to_the_32) {
    const int64_t side = (1 << 16) + 1;
    polyad_tensor *line = zeros(POLYAD_F32, SHAPE(2 * side - 1));
    OK(polyad_set(line, (int64_t[]){2 * side - 2}, (polyad_scalar){1}));
    polyad_tensor x =
        polyad_tensor_view(POLYAD_F32, line->data, SHAPE(side, side), (int64_t[]){1, 1});
    int64_t places[16] = {0};
    OK(polyad_maximum(&x, 2, (int[]){0, 1}, NULL, places));
    CHECK(places[0] == side * side - 1);
    x.extent[0] = 2 * side - 16;
    x.extent[1] = 16;
    OK(polyad_maximum(&x, 1, (int[]){0}, NULL, places));
    CHECK(places[14] == 0 && places[15] == x.extent[0] - 1);
}

Test(extremes, an_empty_mode_has_no_extreme_and_a_mean_of_nan) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(3, 0));
    polyad_tensor *out = empty();
    REFUSED(polyad_minimum(x, 1, (int[]){1}, out, NULL), ARGUMENT, "mode 1 of x is empty");
    REFUSED(polyad_maximum(x, 1, (int[]){0}, NULL, NULL), ARGUMENT, "both NULL");
    OK(polyad_maximum(x, 1, (int[]){0}, out, NULL));
    CHECK(out->order == 1 && out->extent[0] == 0);
    out = empty();
    OK(polyad_average(x, 1, (int[]){1}, out));
    CHECK(isnan(item(out, 2)));
    REFUSED(polyad_maximum(out, 0, NULL, NULL, out->data), ARGUMENT, "places overlaps x");
}
