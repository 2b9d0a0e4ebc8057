// Single entries, patterns, joins, and the views that repeat or split entries.
#include "tests/support/support.h"

#include <stdio.h>

SUITE(entries);

Test(entries, get_and_set_reach_the_indexed_entry) {
    for (int trial = 0; trial < 40; trial++) {
        const polyad_tensor *x = any_tensor(0, 200);
        polyad_tensor *copy = strided_output(x->type, x->order, x->extent);
        EACH_INDEX (i, x) {
            polyad_scalar value;
            OK(polyad_get(x, i, &value));
            NEAR(value.re + imaginary(value.im), get(x, i), 0);
            OK(polyad_set(copy, i, value));
        }
        SAME(copy, x, 0);
    }
    polyad_tensor *x = zeros(POLYAD_F32, SHAPE(2, 3));
    REFUSED(polyad_get(x, (int64_t[]){0, 3}, &(polyad_scalar){0}), ARGUMENT, "outside mode 1");
    REFUSED(polyad_set(x, (int64_t[]){-1, 0}, (polyad_scalar){1}), ARGUMENT, "outside mode 0");
    REFUSED(polyad_set(x, (int64_t[]){0, 0}, (polyad_scalar){1, 1}), ARGUMENT, "imaginary");
    REFUSED(polyad_get(x, NULL, &(polyad_scalar){0}), ARGUMENT, "index is NULL");
}

static void check_patterns(void) {
    for (int trial = 0; trial < 40; trial++) {
        const polyad_type type = any_type();
        const int64_t extent[] = {below(40), below(40)};
        polyad_tensor *out = trial % 2 ? strided_output(type, 2, extent) : empty();
        OK(polyad_identity(type, extent[0], extent[1], out));
        EACH_INDEX (i, out)
            NEAR(get(out, i), i[0] == i[1], 0);
        const int64_t count = trial < 2 ? trial : below(trial % 8 ? 100 : 100000);
        const double turn = is_complex(type) ? 0.25 : 0;
        out = trial % 3 ? strided_output(type, SHAPE(count)) : empty();
        OK(polyad_range(type, (polyad_scalar){7, -turn}, (polyad_scalar){-0.5, turn}, count, out));
        CHECK(out->extent[0] == count);
        EACH_INDEX (i, out)
            NEAR(get(out, i), 7 - 0.5 * (double)i[0] + imaginary(turn * (double)(i[0] - 1)), 0);
    }
}

Test(entries, identities_and_ranges_follow_their_indices) {
    under_each_kernel_set(check_patterns);
    const polyad_scalar one = {.re = 1};
    REFUSED(polyad_range(POLYAD_F64, one, one, -1, empty()), ARGUMENT, "negative extent");
    REFUSED(polyad_range(POLYAD_F64, one, (polyad_scalar){NAN}, 1, empty()), ARGUMENT, "finite");
    REFUSED(polyad_identity(POLYAD_NO_TYPE, 1, 1, empty()), ARGUMENT, "type");
}

Test(entries, joined_parts_are_slices_of_the_whole) {
    for (int trial = 0; trial < 80; trial++) {
        const bool stacks = trial % 2;
        polyad_tensor like = *any_tensor(!stacks, 300);
        const int mode = (int)below(like.order + stacks);
        const int count = 1 + (int)below(4);
        polyad_tensor parts[4];
        for (int i = 0; i < count; i++) {
            if (!stacks)
                like.extent[mode] = below(5);
            parts[i] = *strided_input(like.type, like.order, like.extent);
        }
        polyad_tensor *whole = empty();
        for (int pass = 0; pass < 2; pass++) {
            OK((stacks ? polyad_stack : polyad_concatenate)(count, parts, mode, whole));
            int64_t first = 0;
            for (int i = 0; i < count; i++) {
                const int64_t length = stacks ? 1 : parts[i].extent[mode];
                polyad_tensor part;
                OK(stacks ? polyad_select(whole, mode, i, &part)
                          : polyad_slice(whole, mode, first, length, 1, &part));
                SAME(&part, &parts[i], 0);
                first += length;
            }
            CHECK(whole->extent[mode] == first);
            whole = strided_output(whole->type, whole->order, whole->extent);
        }
        release_all();
    }
}

Test(entries, joining_names_the_part_that_differs) {
    polyad_tensor parts[] = {*zeros(POLYAD_F64, SHAPE(2, 3)), *zeros(POLYAD_F64, SHAPE(4, 3))};
    REFUSED(polyad_concatenate(2, parts, 1, empty()), ARGUMENT, "parts[1] must be 2 x 3");
    REFUSED(polyad_stack(2, parts, 0, empty()), ARGUMENT, "parts[1] must be 2 x 3");
    REFUSED(polyad_concatenate(2, parts, 2, empty()), ARGUMENT, "no mode 2");
    REFUSED(polyad_stack(0, parts, 0, empty()), ARGUMENT, "at least one");
    REFUSED(polyad_concatenate(1, parts, 0, parts), ARGUMENT, "overlaps");
}

Test(entries, a_broadcast_view_repeats_and_is_read_only) {
    const polyad_tensor *x = strided_input(POLYAD_C64, SHAPE(3, 1, 2));
    polyad_tensor view;
    OK(polyad_broadcast(x, SHAPE(4, 3, 5, 2), &view));
    CHECK(polyad_tensor_size(&view) == 120);
    EACH_INDEX (i, &view)
        NEAR(get(&view, i), get(x, (int64_t[]){i[1], 0, i[3]}), 0);
    REFUSED(polyad_set(&view, (int64_t[4]){0}, (polyad_scalar){1}), ARGUMENT, "read-only");
    OK(polyad_broadcast(x, SHAPE(3, 0, 2), &view));
    REFUSED(polyad_broadcast(x, SHAPE(1, 1, 2), &view), ARGUMENT,
            "cannot be broadcast to 1 x 1 x 2");
    REFUSED(polyad_broadcast(x, SHAPE(1, 2), &view), ARGUMENT, "cannot be broadcast");
}

Test(entries, real_and_imaginary_parts_are_views) {
    for (int trial = 0; trial < 40; trial++) {
        const polyad_tensor *x = any_tensor(0, 200);
        polyad_tensor re;
        polyad_tensor im;
        OK(polyad_real_part(x, &re));
        OK(polyad_imaginary_part(x, &im));
        CHECK(!is_complex(re.type) && re.type == im.type && re.data == x->data);
        CHECK(im.read_only == (x->read_only || !is_complex(x->type)));
        EACH_INDEX (i, x)
            NEAR(get(&re, i) + imaginary(creal(get(&im, i))), get(x, i), 0);
    }
    polyad_tensor *z = zeros(POLYAD_C128, SHAPE(3));
    polyad_tensor im;
    OK(polyad_imaginary_part(z, &im));
    OK(polyad_fill((polyad_scalar){2}, &im));
    NEAR(get(z, (int64_t[]){2}), imaginary(2), 0);
}

static void check_printed(const polyad_tensor *x, polyad_print_options options, const char *text) {
    const char *path = scratch("printed.txt");
    FILE *file = fopen(path, "w");
    OK(polyad_print(file, x, &options));
    fclose(file);
    cr_assert_str_eq(read_file(path), text);
}

Test(entries, printing_aligns_and_elides) {
    const polyad_print_options usual = {0};
    double values[] = {1, -2.5, -NAN, INFINITY, -0.0, 1e-7, 3.14159265, 8};
    polyad_tensor x = polyad_tensor_view(POLYAD_F64, values, SHAPE(2, 2, 2), NULL);
    check_printed(&x, (polyad_print_options){.digits = 3},
                  "float64, 2 x 2 x 2\n"
                  "[[[    1   -2.5]\n"
                  "  [  nan    inf]]\n\n"
                  " [[   -0  1e-07]\n"
                  "  [ 3.14      8]]]\n");
    x = polyad_tensor_view(POLYAD_C128, values, 0, NULL, NULL);
    check_printed(&x, usual, "complex128, a scalar\n1-2.5i\n");
    check_printed(zeros(POLYAD_F32, SHAPE(3, 0)), usual, "float32, 3 x 0\n[]\n");
    polyad_tensor *line = empty();
    OK(polyad_range(POLYAD_F32, (polyad_scalar){0}, (polyad_scalar){1}, 2000, line));
    check_printed(line, usual, "float32, 2000\n[   0     1     2  ...  1997  1998  1999]\n");
    OK(polyad_reshape(line, SHAPE(100, 20), &x));
    check_printed(&x, (polyad_print_options){.most_entries = 10},
                  "float32, 100 x 20\n[[   0  ...    19]\n ...\n [1980  ...  1999]]\n");
    FILE *file = fopen(scratch("printed.txt"), "r");
    REFUSED(polyad_print(file, &x, NULL), IO, "cannot print");
    REFUSED(polyad_print(file, &x, &(polyad_print_options){.digits = 40}), ARGUMENT, "digits");
    fclose(file);
}
