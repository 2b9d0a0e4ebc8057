#include "tests/support/support.h"

#include <stdio.h>

SUITE(einsum);

enum {
    MOST_TERMS = 12
};

// Labels are the letters from a on. The last term is the output's.
typedef struct {
    int count, letters;
    char terms[MOST_TERMS + 1][POLYAD_MAX_ORDER];
    int64_t extent[POLYAD_MAX_ORDER];
    polyad_tensor operands[MOST_TERMS];
} problem;

static void pick(const char *labels, const int64_t *by_letter, int64_t *picked) {
    for (int n = 0; labels[n]; n++)
        picked[n] = by_letter[labels[n] - 'a'];
}

static void check_problem(problem *p, polyad_type type, bool is_strided) {
    char spec[256] = "";
    int64_t index[POLYAD_MAX_ORDER] = {0};
    for (int i = 0, used = 0; i <= p->count; i++) {
        used += snprintf(spec + used, sizeof spec - (size_t)used, "%s%s",
                         i == p->count ? "->"
                         : i           ? ","
                                       : "",
                         p->terms[i]);
        pick(p->terms[i], p->extent, index);
        if (i < p->count)
            p->operands[i] =
                *(is_strided ? strided_input : gaussian)(type, (int)strlen(p->terms[i]), index);
    }
    const polyad_tensor *expected = zeros(POLYAD_C128, (int)strlen(p->terms[p->count]), index);
    const polyad_tensor all = polyad_tensor_view(type, NULL, p->letters, p->extent, NULL);
    EACH_INDEX (by_letter, &all) {
        double complex term = 1;
        for (int i = 0; i < p->count; i++) {
            pick(p->terms[i], by_letter, index);
            term *= get(&p->operands[i], index);
        }
        pick(p->terms[p->count], by_letter, index);
        put(expected, index, get(expected, index) + term);
    }
    int path[2 * MOST_TERMS] = {0};
    for (int64_t left = p->count, i = 0; left > 1; left--, i += 2) {
        path[i] = (int)below(left);
        path[i + 1] = (int)((path[i] + 1 + below(left - 1)) % left);
    }
    polyad_tensor *out =
        is_strided && below(2) ? strided_output(type, expected->order, expected->extent) : empty();
    OK(p->count == 2 && below(2)
           ? polyad_contract(&p->operands[0], p->terms[0], &p->operands[1], p->terms[1],
                             p->terms[2], out)
           : polyad_einsum(spec, p->count, p->operands, below(3) ? NULL : path, out));
    SAME(out, expected, 30 * tolerance_of(type));
    release_all();
}

static void check_random_problems(void) {
    for (int trial = 0; trial < 400; trial++) {
        problem p = {.count = trial % 2 ? 2 : 1 + (int)below(trial % 10 ? 4 : MOST_TERMS),
                     .letters = 1 + (int)below(7)};
        bool is_used[POLYAD_MAX_ORDER] = {0};
        for (int i = 0; i < p.count; i++) {
            for (int n = (int)below(5) - 1; n >= 0; n--) {
                p.terms[i][n] = (char)('a' + below(p.letters));
                is_used[p.terms[i][n] - 'a'] = true;
            }
        }
        int letters[POLYAD_MAX_ORDER] = {0};
        shuffle(p.letters, letters);
        for (int n = 0, kept = 0; n < p.letters; n++) {
            p.extent[letters[n]] =
                is_used[letters[n]]
                    ? (trial % 50 > 0) + below((int64_t)pow(40000, 1.0 / fmax(p.letters, 4)))
                    : 1;
            if (is_used[letters[n]] && below(2))
                p.terms[p.count][kept++] = (char)('a' + letters[n]);
        }
        check_problem(&p, any_type(), true);
    }
}

Test(einsum, random_expressions_equal_plain_loops) {
    under_each_kernel_set(check_random_problems);
}

// Shapes that cross the cache blocks, and the ways of dividing among threads, of each route.
static void check_large_problems(void) {
    static const problem CASES[] = {
        {.count = 2, .letters = 3, .terms = {"ab", "bc", "ac"}, .extent = {53, 530, 61}},
        {.count = 2, .letters = 3, .terms = {"ba", "cb", "ac"}, .extent = {2100, 9, 59}},
        {.count = 2, .letters = 3, .terms = {"ba", "bc", "ac"}, .extent = {60, 40, 700}},
        {.count = 2, .letters = 3, .terms = {"ab", "cb", "ac"}, .extent = {5, 40000, 6}},
        {.count = 2, .letters = 3, .terms = {"ba", "bc", "ac"}, .extent = {7, 20000, 9}},
        {.count = 2, .letters = 3, .terms = {"ba", "bc", "ac"}, .extent = {3000, 40, 9}},
        {.count = 2, .letters = 3, .terms = {"ab", "bc", "ac"}, .extent = {3, 37, 9000}},
        {.count = 2, .letters = 4, .terms = {"abd", "bcd", "acd"}, .extent = {17, 19, 18, 150}},
        {.count = 2, .letters = 4, .terms = {"abd", "bcd", "acd"}, .extent = {3, 4, 3, 9000}},
        {.count = 2, .letters = 4, .terms = {"dab", "dcb", "dac"}, .extent = {17, 19, 18, 150}},
        {.count = 2,
         .letters = 6,
         .terms = {"aebf", "dfce", "abcd"},
         .extent = {9, 10, 11, 12, 9, 10}},
        {.count = 2,
         .letters = 6,
         .terms = {"efbad", "cf", "abcde"},
         .extent = {5, 6, 11, 37, 19, 9}},
        {.count = 2,
         .letters = 6,
         .terms = {"dabfe", "fc", "edcba"},
         .extent = {21, 9, 7, 3, 70, 13}},
        {.count = 2, .letters = 4, .terms = {"acd", "dbc", "ab"}, .extent = {70, 67, 35, 41}},
        {.count = 2, .letters = 5, .terms = {"ecbd", "dac", "eab"}, .extent = {300, 23, 5, 40, 2}},
        {.count = 2,
         .letters = 7,
         .terms = {"dega", "gfbc", "abcdef"},
         .extent = {6, 5, 7, 9, 7, 11, 3}},
        {.count = 2,
         .letters = 12,
         .terms = {"abcdefgh", "hjflbdik", "lakcjeig"},
         .extent = {3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3}},
    };
    for (size_t i = 0; i < 2 * sizeof CASES / sizeof *CASES; i++) {
        problem p = CASES[i / 2];
        polyad_threads_set(1 + (int)below(6));
        check_problem(&p, i % 2 ? any_type() : POLYAD_F64, i % 2);
    }
}

Test(einsum, large_contractions_equal_plain_loops) {
    under_each_kernel_set(check_large_problems);
}

Test(einsum, implicit_outputs_and_ellipses_follow_numpy) {
    const polyad_tensor operands[] = {*gaussian(POLYAD_F64, SHAPE(5, 1, 2, 3)),
                                      *gaussian(POLYAD_F64, SHAPE(6, 3, 4))};
    polyad_tensor *out = empty();
    OK(polyad_einsum("...zj, ...jA", 2, operands, NULL, out));
    const polyad_tensor *expected = zeros(POLYAD_F64, SHAPE(5, 6, 4, 2));
    EACH_INDEX (i, expected)
        for (int64_t j = 0; j < 3; j++)
            put(expected, i,
                get(expected, i) + get(&operands[0], (int64_t[]){i[0], 0, i[3], j}) *
                                       get(&operands[1], (int64_t[]){i[1], j, i[2]}));
    SAME(out, expected, 1e-14);
    polyad_tensor *trace = empty();
    OK(polyad_einsum("ii", 1, identity(7), NULL, trace));
    NEAR(get(trace, NULL), 7, 0);
}

Test(einsum, a_chain_of_matrices_starts_at_its_vector) {
    static const char *const SPECS[] = {"ab,bc,cd,d", "ab,bc,cd,de,ef,fg,gh,hi,ij,j"};
    for (int long_chain = 0; long_chain < 2; long_chain++) {
        const int count = long_chain ? 10 : 4;
        polyad_tensor operands[10];
        for (int i = 0; i < count; i++)
            operands[i] = *zeros(POLYAD_F64, i < count - 1 ? 2 : 1, (int64_t[]){50, 50});
        int path[18] = {0};
        OK(polyad_einsum_path(SPECS[long_chain], count, operands, path));
        for (int64_t step = 0; step < count - 1; step++)
            CHECK(path[2 * step] == count - 2 - step && path[2 * step + 1] == count - 1 - step);
    }
}

Test(einsum, names_what_is_wrong_with_an_expression) {
    static const char *const CASES[][2] = {
        {"ij,ij", "label j has the extents 3 and 4"},
        {"ij", "2 operands"},
        {"ij,jk,kl", "2 operands"},
        {"ijk,jk", "operand 0 has order 2"},
        {"ij,kl->z", "label z"},
        {"ij,kl->ii", "repeats"},
        {"i1,kl", "only letters"},
        {"ij,kl-i", "without"},
        {"ii,kl", "extents 2 and 3 within operand 0"},
    };
    const polyad_tensor operands[] = {*zeros(POLYAD_F64, SHAPE(2, 3)),
                                      *zeros(POLYAD_F64, SHAPE(2, 4))};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        REFUSED(polyad_einsum(CASES[i][0], 2, operands, NULL, empty()), ARGUMENT, CASES[i][1]);
    REFUSED(polyad_einsum("ij,ik", 2, operands, (int[]){0, 2}, empty()), ARGUMENT, "path");
}

Test(einsum, an_extent_of_one_repeats_and_elided_modes_are_summed) {
    for (int trial = 0; trial < 30; trial++) {
        const polyad_tensor operands[] = {*strided_input(any_type(), SHAPE(5, 1, 3)),
                                          *strided_input(any_type(), SHAPE(2, 1, 4, 3))};
        polyad_tensor *out = empty();
        OK(polyad_einsum(" ...Ij, . ..Ij - > j", 2, operands, NULL, out));
        const polyad_tensor *expected = zeros(POLYAD_C128, SHAPE(3));
        const polyad_tensor all = polyad_tensor_view(POLYAD_F64, NULL, SHAPE(2, 5, 4, 3), NULL);
        EACH_INDEX (i, &all)
            put(expected, &i[3],
                get(expected, &i[3]) + get(&operands[0], (int64_t[]){i[1], 0, i[3]}) *
                                           get(&operands[1], (int64_t[]){i[0], 0, i[2], i[3]}));
        SAME(out, expected, 100 * tolerance_of(out->type));
        CHECK(is_complex(out->type) ==
              (is_complex(operands[0].type) || is_complex(operands[1].type)));
        CHECK(tolerance_of(out->type) ==
              fmin(tolerance_of(operands[0].type), tolerance_of(operands[1].type)));
    }
    REFUSED(polyad_contract(zeros(POLYAD_F64, SHAPE(1)), "i", zeros(POLYAD_F64, SHAPE(3)), "i", "",
                            empty()),
            ARGUMENT, "extents 1 and 3");
}

// Only a product of the two large numbers overflows, which shows the order that was taken.
Test(einsum, steps_take_any_number_of_operands) {
    double numbers[] = {1e200, 1e200, 1e-200, 1e-200};
    polyad_tensor operands[4];
    for (int i = 0; i < 4; i++)
        operands[i] = polyad_tensor_view(POLYAD_F64, &numbers[i], 0, NULL, NULL);
    polyad_tensor *out = empty();
    OK(polyad_einsum_steps(",,,", 4, operands, 9, (int[]){2, 0, 1, 1, 0, 3, 0, 1, 2}, out));
    CHECK(!isfinite(creal(get(out, NULL))));
    OK(polyad_einsum_steps(",,,", 4, operands, 11, (int[]){1, 0, 2, 0, 1, 2, 0, 1, 2, 1, 0}, out));
    NEAR(get(out, NULL), 1, 1e-15);
    REFUSED(polyad_einsum_steps(",,,", 4, operands, 4, (int[]){3, 0, 1, 2}, out), ARGUMENT,
            "leaves 2");
    REFUSED(polyad_einsum_steps(",,,", 4, operands, 3, (int[]){2, 1, 1}, out), ARGUMENT, "twice");
    REFUSED(polyad_einsum_steps(",,,", 4, operands, 3, (int[]){2, 1, 4}, out), ARGUMENT,
            "operand 4");
    REFUSED(polyad_einsum_steps(",,,", 4, operands, 2, (int[]){2, 1}, out), ARGUMENT,
            "within a step");
    REFUSED(polyad_einsum_steps(",,,", 4, operands, 1, (int[]){0}, out), ARGUMENT, "takes 0");
}

Test(einsum, a_long_float32_sum_stays_accurate) {
    polyad_tensor *x = zeros(POLYAD_F32, SHAPE(10000000, 2));
    polyad_tensor *gram = empty();
    OK(polyad_fill((polyad_scalar){0.1}, x));
    OK(polyad_contract(x, "ti", x, "tj", "ij", gram));
    NEAR(at(gram, 0, 1) / 1e5, 1, 5e-5);
}
