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

Test(symmetric, symmetrizing_projects_onto_the_symmetric_tensors) {
    for (int trial = 0; trial < 30; trial++) {
        const polyad_tensor *probe = any_symmetric(0);
        const polyad_tensor *x = strided_input(probe->type, probe->order, probe->extent);
        polyad_symmetric *a = empty_symmetric();
        OK(polyad_symmetrize(x, a));
        const polyad_tensor *projected = unpacked(a);
        double complex residual = 0;
        EACH_INDEX (i, x)
            residual += (get(x, i) - get(projected, i)) * get(probe, i);
        NEAR(residual, 0, tolerance_of(x->type) * norm_of(x));
    }
}

// Few tensors and many take different routes.
static void check_stacks(void) {
    for (int trial = 0; trial < 40; trial++) {
        const int order = (int)below(5);
        const int64_t n = 1 + below(4);
        const int64_t extent[] = {trial % 2 ? below(4) : 16 + below(30), n, n, n, n};
        const polyad_tensor *x = strided_input(any_type(), order + 1, extent);
        polyad_symmetric *stack = empty_symmetric();
        OK(polyad_symmetrize_stack(x, stack));
        const polyad_tensor *sums = zeros(POLYAD_C128, 2, stack->entries.extent);
        const polyad_tensor *counts = zeros(POLYAD_F64, 2, stack->entries.extent);
        EACH_INDEX (i, x) {
            int64_t place[POLYAD_MAX_ORDER] = {i[0]};
            OK(polyad_symmetric_position(stack, i + 1, &place[1]));
            put(sums, place, get(sums, place) + get(x, i));
            put(counts, place, get(counts, place) + 1);
        }
        EACH_INDEX (i, sums)
            NEAR(get(&stack->entries, i), get(sums, i) / get(counts, i), tolerance_of(x->type));
        polyad_symmetric again = *stack;
        again.entries = *strided_output(x->type, 2, stack->entries.extent);
        OK(polyad_symmetric_pack_stack(unpacked(stack), &again));
        SAME(&again.entries, &stack->entries, 0);
    }
}

Test(symmetric, each_tensor_of_a_stack_is_averaged_by_itself) {
    under_each_kernel_set(check_stacks);
}

Test(symmetric, an_unsymmetric_tensor_among_many_is_named) {
    const double scales[] = {1, 1e-200, 1e200};
    for (int i = 0; i < 3; i++) {
        const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(40, 2, 2));
        put(x, (int64_t[]){33, 0, 0}, scales[i]);
        put(x, (int64_t[]){33, 1, 1}, scales[i]);
        put(x, (int64_t[]){33, 0, 1}, 0.02 * scales[i]);
        REFUSED(polyad_symmetric_pack_stack(x, empty_symmetric()), DATA,
                "x[33] is not symmetric: it differs from its symmetric part by 0.01 of");
    }
}

static void check_entries_and_norms(void) {
    for (int trial = 0; trial < 30; trial++) {
        const polyad_tensor *x = any_symmetric(0);
        const polyad_tensor *y = symmetric_gaussian(x->type, x->order, x->extent[0]);
        const polyad_symmetric *a = packed(x);
        polyad_scalar value;
        double complex dot = 0;
        EACH_INDEX (i, x) {
            OK(polyad_symmetric_get(a, i, &value));
            NEAR(value.re + imaginary(value.im), get(x, i), 0);
            dot += get(x, i) * conj(get(y, i));
        }
        double norm = 0;
        OK(polyad_symmetric_dot(a, packed(y), &value));
        OK(polyad_symmetric_norm(a, &norm));
        NEAR(value.re + imaginary(value.im), dot, 1e-12 * norm * norm_of(y));
        NEAR(norm, norm_of(x), 1e-12 * norm);
    }
}

Test(symmetric, entries_scalar_products_and_norms_are_the_full_tensors) {
    under_each_kernel_set(check_entries_and_norms);
}

static void check_contractions(void) {
    for (int trial = 0; trial < 80; trial++) {
        const polyad_tensor *x = any_symmetric(1);
        const polyad_tensor *row = strided_input(x->type, SHAPE(1, x->extent[0]));
        const int count = (int)below(x->order + 1);
        polyad_tensor vector;
        polyad_symmetric *actual = empty_symmetric();
        OK(polyad_select(row, 0, 0, &vector));
        OK(polyad_symmetric_contract(packed(x), &vector, count, actual));
        polyad_tensor expected = *x;
        for (int n = 0; n < count; n++)
            OK(polyad_select(times_mode(&expected, row, 0), 0, 0, &expected));
        SAME(unpacked(actual), &expected, 30 * tolerance_of(x->type));
    }
}

Test(symmetric, contraction_equals_mode_products) {
    under_each_kernel_set(check_contractions);
}

Test(symmetric, a_large_power_contracts_to_a_power_of_a_scalar_product) {
    const polyad_tensor *vectors = gaussian(POLYAD_F64, SHAPE(50, 1));
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(50));
    polyad_symmetric *power = empty_symmetric();
    polyad_symmetric *value = empty_symmetric();
    polyad_threads_set(3);
    OK(polyad_symmetric_from_powers(NULL, vectors, 4, power));
    OK(polyad_symmetric_contract(power, x, 4, value));
    NEAR(item(&value->entries, 0), pow(item(times_mode(x, adjoint(vectors), 0), 0), 4), 1e-8);
}

static void check_powers(void) {
    for (int trial = 0; trial < 24; trial++) {
        const int order = 1 + trial % 6;
        const polyad_tensor *vectors = strided_input(
            any_type(), SHAPE(1 + below(order < 4 ? 10 : 4), below(trial % 4 ? 5 : 150)));
        const polyad_tensor *weights = strided_input(vectors->type, SHAPE(vectors->extent[1]));
        polyad_symmetric *sum = empty_symmetric();
        OK(polyad_symmetric_from_powers(weights, vectors, order, sum));
        const polyad_tensor *actual = unpacked(sum);
        const polyad_tensor *expected = zeros(POLYAD_C128, order, actual->extent);
        EACH_INDEX (i, expected) {
            for (int64_t r = 0; r < vectors->extent[1]; r++) {
                double complex term = cell(weights, r, 0);
                for (int n = 0; n < order; n++)
                    term *= cell(vectors, i[n], r);
                put(expected, i, get(expected, i) + term);
            }
        }
        SAME(actual, expected, tolerance_of(vectors->type));
    }
}

Test(symmetric, sums_of_outer_powers_equal_plain_loops) {
    under_each_kernel_set(check_powers);
}

// Each distinct row and column stands for its copies in the full flattening.
Test(symmetric, the_flattening_scales_entries_by_their_multiplicities) {
    for (int order = 0; order <= 6; order++) {
        const polyad_tensor *x = symmetric_gaussian(any_type(), order, 3);
        polyad_tensor *flat = empty();
        OK(polyad_symmetric_flatten(packed(x), flat));
        const polyad_symmetric *rows = packed(symmetric_gaussian(POLYAD_F64, order - order / 2, 3));
        const polyad_symmetric *columns = packed(symmetric_gaussian(POLYAD_F64, order / 2, 3));
        const polyad_tensor *copies = zeros(POLYAD_F64, 2, flat->extent);
        for (int pass = 0; pass < 2; pass++) {
            EACH_INDEX (i, x) {
                int64_t place[POLYAD_MAX_ORDER] = {0};
                OK(polyad_symmetric_position(rows, i, &place[0]));
                OK(polyad_symmetric_position(columns, i + rows->order, &place[1]));
                if (pass == 0)
                    put(copies, place, get(copies, place) + 1);
                else
                    NEAR(get(flat, place), get(x, i) * csqrt(get(copies, place)),
                         tolerance_of(x->type));
            }
        }
    }
}
