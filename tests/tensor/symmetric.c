#include "tests/support/support.h"

SUITE(symmetric);

static polyad_symmetric *packed(const polyad_tensor *x) {
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetric_pack(x, a));
    if (below(2)) { // any strides
        polyad_tensor *entries = strided_output(x->type, 1, a->entries.extent);
        OK(polyad_copy(&a->entries, entries));
        polyad_tensor_free(&a->entries);
        a->entries = *entries;
    }
    return a;
}

static polyad_tensor *unpacked(const polyad_symmetric *a) {
    polyad_tensor *x = empty();
    OK(polyad_symmetric_unpack(a, x));
    return x;
}

static polyad_tensor *any_symmetric(int lowest_order) {
    const int order = lowest_order + (int)below(7 - lowest_order);
    return symmetric_gaussian(any_type(), order,
                              1 + below((int64_t)pow(12000, 1.0 / (order + (order < 3 ? 1 : 0)))) %
                                      40);
}

Test(symmetric, entries_are_in_lexicographic_order) {
    const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, 3, 4);
    const polyad_symmetric *a = packed(x);
    int64_t position = 0;
    EACH_INDEX (index, x)
        if (index[0] <= index[1] && index[1] <= index[2])
            NEAR(item(&a->entries, position++), get(x, index), 0);
    CHECK(position == 20 && polyad_symmetric_size(3, 4) == 20);
    CHECK(polyad_symmetric_size(4, 64) == 766480 && polyad_symmetric_size(16, 1 << 20) == -1);
}

static void check_round_trips(void) {
    for (int trial = 0; trial < 60; trial++) {
        const polyad_tensor *x = any_symmetric(0);
        polyad_tensor *out = strided_output(x->type, x->order, x->extent);
        OK(polyad_symmetric_unpack(packed(x), out));
        SAME(out, x, 0);
    }
}

Test(symmetric, unpacking_undoes_packing) {
    under_each_kernel_set(check_round_trips);
}

Test(symmetric, asymmetry_is_refused_with_its_size_unless_it_is_rounding) {
    const polyad_tensor *x = identity(2);
    set(x, 0, 1, 1e-15);
    NEAR(item(&packed(x)->entries, 1), 0.5e-15, 1e-30);
    set(x, 0, 1, 0.02);
    REFUSED(polyad_symmetric_pack(x, empty_symmetric()), DATA, "by 0.01 of its norm");
    set(x, 0, 1, NAN);
    REFUSED(polyad_symmetric_pack(x, empty_symmetric()), DATA, "x[0, 1] is NaN");
    REFUSED(polyad_symmetric_pack(zeros(POLYAD_F64, SHAPE(2, 3)), empty_symmetric()), ARGUMENT,
            "2 x 3");
}

static void check_changes_of_basis(void) {
    for (int trial = 0; trial < 50; trial++) {
        const polyad_tensor *x = any_symmetric(1);
        const polyad_tensor *u =
            strided_input(x->type, SHAPE(below(x->extent[0] + 2), x->extent[0]));
        polyad_symmetric *b = empty_symmetric();
        OK(polyad_symmetric_transform(packed(x), u, b));
        for (int n = 0; n < x->order; n++)
            x = times_mode(x, u, n);
        SAME(unpacked(b), x, tolerance_of(u->type));
    }
}

Test(symmetric, change_of_basis_equals_mode_products) {
    under_each_kernel_set(check_changes_of_basis);
}

Test(symmetric, slices_keep_the_norm_and_change_basis_as_a_stack) {
    for (int trial = 0; trial < 30; trial++) {
        const polyad_tensor *x = any_symmetric(2);
        const int order = 1 + (int)below(x->order);
        polyad_symmetric *stack = empty_symmetric();
        OK(polyad_symmetric_slices(packed(x), order, stack));
        const polyad_tensor *slices = unpacked(stack);
        NEAR(norm_of(slices) / norm_of(x), 1, tolerance_of(x->type));
        polyad_tensor first = *x;
        polyad_tensor expected;
        while (first.order > order)
            OK(polyad_select(&first, 0, 0, &first));
        OK(polyad_select(slices, 0, 0, &expected));
        SAME(&first, &expected, 0);

        const polyad_tensor *u = gaussian(x->type, SHAPE(3, x->extent[0]));
        polyad_symmetric *turned = empty_symmetric();
        OK(polyad_symmetric_transform(stack, u, turned));
        for (int n = 1; n <= order; n++)
            slices = times_mode(slices, u, n);
        SAME(unpacked(turned), slices, tolerance_of(x->type));
    }
}
