// Arithmetic on symmetric tensors and stacks, and the contraction that makes a stack.
#include "tests/support/support.h"

SUITE(symmetric_stacks);

// A negative count gives one tensor.
static polyad_symmetric drawn(polyad_tensor *(*draw)(polyad_type, int, const int64_t *),
                              polyad_type type, int64_t count, int order, int64_t dimension) {
    const int64_t size = polyad_symmetric_size(order, dimension);
    return (polyad_symmetric){.order = order,
                              .dimension = dimension,
                              .entries = count < 0 ? *draw(type, SHAPE(size))
                                                   : *draw(type, SHAPE(count, size))};
}

Test(symmetric_stacks, sums_and_multiples_are_those_of_the_full_tensors) {
    for (int trial = 0; trial < 60; trial++) {
        const polyad_type type = any_type();
        const int order = (int)below(4);
        const int64_t n = 1 + below(4);
        const int64_t count = below(4);
        const polyad_symmetric a = drawn(strided_input, type, trial & 1 ? count : -1, order, n);
        const polyad_symmetric b = drawn(strided_input, type, trial & 2 ? count : -1, order, n);
        const polyad_scalar alpha = {.re = normal(), .im = is_complex(type) ? normal() : 0};
        polyad_symmetric *sum = empty_symmetric();
        OK(polyad_symmetric_add(alpha, &a, (polyad_scalar){.re = -2}, &b, sum));
        OK(polyad_symmetric_scale((polyad_scalar){.re = 3}, sum, sum));
        const polyad_tensor *x = unpacked(&a);
        const polyad_tensor *y = unpacked(&b);
        const polyad_tensor *actual = unpacked(sum);
        CHECK(actual->order == order + (trial % 4 != 0));
        EACH_INDEX (i, actual)
            NEAR(get(actual, i),
                 3 * (alpha.re + imaginary(alpha.im)) * get(x, i + actual->order - x->order) -
                     6 * get(y, i + actual->order - y->order),
                 10 * tolerance_of(type));
    }
}

Test(symmetric_stacks, unlike_operands_are_refused) {
    const polyad_scalar one = {.re = 1};
    const polyad_symmetric a = drawn(zeros, POLYAD_F64, 2, 2, 3);
    const polyad_symmetric longer = drawn(zeros, POLYAD_F64, 3, 2, 3);
    const polyad_symmetric as_large = drawn(zeros, POLYAD_F64, -1, 5, 2);
    polyad_symmetric *out = empty_symmetric();
    REFUSED(polyad_symmetric_add(one, &a, one, &longer, out), ARGUMENT,
            "2 tensors, but b one of 3");
    REFUSED(polyad_symmetric_add(one, &a, one, &as_large, out), ARGUMENT, "b has 5 and 2");
    REFUSED(polyad_symmetric_scale((polyad_scalar){.im = 1}, &a, out), ARGUMENT, "alpha");
    REFUSED(polyad_symmetric_contract(&as_large, zeros(POLYAD_F64, SHAPE(9, 2)), 1, out), ARGUMENT,
            "in each column, but vectors is 9 x 2");
}

static void check_many_contractions(void) {
    for (int trial = 0; trial < 80; trial++) {
        const polyad_type type = any_type();
        const int order = 1 + (int)below(6);
        const int64_t n = 1 + below((int64_t)pow(700, 1.0 / (order + (order < 2))) + 1);
        const int count = (int)below(order + 1);
        const polyad_symmetric a = drawn(strided_input, type, -1, order, n);
        const polyad_tensor *vectors = strided_input(type, SHAPE(n, below(trial % 8 ? 30 : 2000)));
        const int64_t columns = vectors->extent[1];
        const polyad_symmetric given = drawn(strided_output, type, columns, order - count, n);
        polyad_symmetric *stack = empty_symmetric();
        *stack = trial % 2 ? *stack : given;
        OK(polyad_symmetric_contract(&a, vectors, count, stack));
        CHECK(stack->entries.order == 2 && stack->entries.extent[0] == columns);
        const polyad_tensor *x = unpacked(&a);
        const polyad_tensor *all = unpacked(stack);
        for (int64_t r = columns - 1; r >= 0; r -= 1 + columns / 12) {
            polyad_tensor actual;
            OK(polyad_select(all, 0, r, &actual));
            const polyad_tensor *expected = zeros(POLYAD_C128, actual.order, actual.extent);
            double size = 0;
            EACH_INDEX (i, x) {
                double complex term = get(x, i);
                for (int m = 0; m < count; m++)
                    term *= cell(vectors, i[m], r);
                put(expected, i + count, get(expected, i + count) + term);
                size += cabs(term) / (double)polyad_tensor_size(expected);
            }
            EACH_INDEX (i, expected)
                NEAR(get(&actual, i), get(expected, i), tolerance_of(type) * size);
        }
    }
}

Test(symmetric_stacks, contraction_with_many_vectors_equals_plain_loops) {
    under_each_kernel_set(check_many_contractions);
}

// These take several passes over their slices, on several threads.
Test(symmetric_stacks, a_large_power_contracts_to_multiples_of_a_lower_one) {
    polyad_threads_set(3);
    for (int order = 4; order <= 8; order += 4) {
        const int64_t n = order == 4 ? 40 : 11;
        const polyad_tensor *u = gaussian(POLYAD_F64, SHAPE(n, 1));
        const polyad_tensor *vectors = gaussian(POLYAD_F64, SHAPE(n, 70));
        const polyad_tensor *products = product(adjoint(u), vectors);
        polyad_symmetric *power = empty_symmetric();
        OK(polyad_symmetric_from_powers(NULL, u, order, power));
        for (int count = 1; count <= order; count++) {
            polyad_symmetric *stack = empty_symmetric();
            polyad_symmetric *lower = empty_symmetric();
            OK(polyad_symmetric_contract(power, vectors, count, stack));
            if (count < order)
                OK(polyad_symmetric_from_powers(NULL, u, order - count, lower));
            const polyad_tensor *expected = zeros(POLYAD_F64, 2, stack->entries.extent);
            EACH_INDEX (i, expected)
                put(expected, i,
                    pow(at(products, 0, i[0]), count) *
                        (count < order ? item(&lower->entries, i[1]) : 1));
            SAME(&stack->entries, expected, 1e-12);
        }
    }
}
