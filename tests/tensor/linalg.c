#include "tests/support/support.h"

SUITE(linalg);

// Mostly within the reach of the kernel on small matrices, and sometimes past it.
static int64_t any_size(void) {
    return below(8) ? 1 + below(9) : 17 + below(20);
}

static polyad_tensor *member(const polyad_tensor *stack, int64_t index) {
    polyad_tensor *view = empty();
    OK(polyad_select(stack, 0, index, view));
    return view;
}

static double complex entry(const polyad_tensor *x, int64_t i, int64_t j) {
    return get(x, (int64_t[]){i, j});
}

static polyad_type real_type(polyad_type type) {
    return type == POLYAD_F32 || type == POLYAD_C64 ? POLYAD_F32 : POLYAD_F64;
}

// A strided stack with singular values between 1 and 2, but for zeros past the rank.
static polyad_tensor *of_rank(polyad_type type, int64_t count, int64_t m, int64_t n, int64_t rank) {
    const polyad_type wide = is_complex(type) ? POLYAD_C128 : POLYAD_F64;
    polyad_tensor *stack = strided_output(type, SHAPE(count, m, n));
    for (int64_t s = 0; s < count; s++) {
        const polyad_tensor *left = orthonormal(wide, m, rank);
        EACH_INDEX (index, left)
            put(left, index, get(left, index) * (1 + (double)index[1] / (double)rank));
        OK(polyad_convert(product(left, adjoint(orthonormal(wide, n, rank))), type,
                          member(stack, s)));
    }
    return stack;
}

static void check_orthonormal(const polyad_tensor *q) {
    const polyad_tensor *gram = product(adjoint(q), q);
    EACH_INDEX (index, gram)
        NEAR(get(gram, index), index[0] == index[1], tolerance_of(q->type));
}

// left diag(values[s]) right, over as many columns as there are values.
static void check_expansion(const polyad_tensor *a, const polyad_tensor *left,
                            const polyad_tensor *values, int64_t s, const polyad_tensor *right) {
    EACH_INDEX (index, a) {
        double complex sum = 0;
        for (int64_t k = 0; k < values->extent[1]; k++)
            sum += entry(left, index[0], k) * entry(values, s, k) * entry(right, k, index[1]);
        NEAR(sum, get(a, index), 10 * tolerance_of(a->type));
    }
}

Test(linalg, products_in_every_form_broadcast) {
    for (int attempt = 0; attempt < 100; attempt++) {
        const polyad_type type = any_type();
        const polyad_form of_a = below(3), of_b = below(3);
        const int64_t m = below(6), n = below(6), depth = below(6);
        const polyad_tensor *a =
            strided_input(type, SHAPE(2, 1, of_a ? depth : m, of_a ? m : depth));
        const polyad_tensor *b = strided_input(type, SHAPE(3, of_b ? n : depth, of_b ? depth : n));
        const polyad_tensor *expected = zeros(type, SHAPE(2, 3, m, n));
        EACH_INDEX (i, expected) {
            double complex sum = 0;
            for (int64_t k = 0; k < depth; k++) {
                const double complex x =
                    get(a, (int64_t[]){i[0], 0, of_a ? k : i[2], of_a ? i[2] : k});
                const double complex y =
                    get(b, (int64_t[]){i[1], of_b ? i[3] : k, of_b ? k : i[3]});
                sum +=
                    (of_a == POLYAD_ADJOINT ? conj(x) : x) * (of_b == POLYAD_ADJOINT ? conj(y) : y);
            }
            put(expected, i, sum);
        }
        polyad_tensor *out = any_output(expected);
        OK(polyad_matmul(a, of_a, b, of_b, out));
        SAME(out, expected, tolerance_of(type));
    }
}

static void check_systems(void) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const polyad_type type = any_type();
        const int64_t n = any_size(), count = 1 + below(11);
        const polyad_tensor *a = of_rank(type, count, n, n, n);
        const polyad_tensor *b = strided_input(type, SHAPE(count, n, 1 + below(3)));
        const polyad_tensor *v = strided_input(type, SHAPE(count, n));
        polyad_tensor *x = any_output(b), *y = any_output(v), *inverse = any_output(a);
        OK(polyad_solve(a, b, x));
        OK(polyad_solve_vectors(a, v, y));
        OK(polyad_inv(a, inverse));
        for (int64_t s = 0; s < count; s++) {
            const polyad_tensor *unit = product(member(a, s), member(inverse, s));
            CHECK(relative_distance(product(member(a, s), member(x, s)), member(b, s)) <
                  tolerance_of(type));
            EACH_INDEX (index, unit)
                NEAR(get(unit, index), index[0] == index[1], tolerance_of(type));
            for (int64_t i = 0; i < n; i++) {
                double complex sum = 0;
                for (int64_t j = 0; j < n; j++)
                    sum += get(a, (int64_t[]){s, i, j}) * entry(y, s, j);
                NEAR(sum, entry(v, s, i), 10 * tolerance_of(type));
            }
        }
    }
}

Test(linalg, solutions_and_inverses) {
    under_each_kernel_set(check_systems);
}

static void check_least_squares(void) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const polyad_type type = any_type();
        const int64_t m = any_size(), n = any_size(), count = 1 + below(9);
        const int64_t most = m < n ? m : n, rank = below(2) ? most : 1 + below(most);
        const polyad_tensor *stack = of_rank(type, count, m, n, rank);
        const polyad_tensor *b = strided_input(type, SHAPE(m, 2));
        polyad_tensor *inverses = strided_output(type, SHAPE(count, n, m));
        polyad_tensor *x = empty(), *ranks = empty();
        OK(polyad_pinv(stack, below(2) ? 0 : 1e-3, inverses, NULL));
        OK(polyad_lstsq(stack, b, 0, x, ranks));
        for (int64_t s = 0; s < count; s++) {
            const polyad_tensor *a = member(stack, s), *p = member(inverses, s);
            const polyad_tensor *left = product(p, a), *right = product(a, p);
            const double tolerance = 10 * tolerance_of(type);
            CHECK(relative_distance(product(right, a), a) < tolerance); // Penrose's conditions
            CHECK(relative_distance(product(left, p), p) < tolerance);
            CHECK(relative_distance(adjoint(left), left) < tolerance);
            CHECK(relative_distance(adjoint(right), right) < tolerance);
            CHECK(relative_distance(member(x, s), product(p, b)) < 10 * tolerance);
            CHECK(item(ranks, s) == (double)rank);
        }
    }
}

Test(linalg, least_squares_of_any_rank) {
    under_each_kernel_set(check_least_squares);
}

// Of L U with two rows exchanged, which is minus the product of U's diagonal.
static void check_determinants(void) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const polyad_type type = any_type();
        const int64_t n = 1 + any_size();
        const polyad_tensor *l = gaussian(type, SHAPE(n, n)), *u = gaussian(type, SHAPE(n, n));
        double complex expected = -1;
        EACH_INDEX (i, l) {
            const double complex small = get(l, i) / (double)n;
            put(u, i, i[0] < i[1] ? small : i[0] > i[1] ? 0 : 1.5 * get(u, i) / cabs(get(u, i)));
            put(l, i, i[0] > i[1] ? small : i[0] == i[1]);
            expected *= i[0] == i[1] ? get(u, i) : 1;
        }
        const polyad_tensor *whole = product(l, u), *a = strided_output(type, SHAPE(n, n));
        EACH_INDEX (i, a)
            put(a, i, entry(whole, i[0] < 2 ? 1 - i[0] : i[0], i[1]));
        polyad_tensor *value = empty(), *sign = empty(), *logarithm = empty();
        OK(polyad_det(a, value));
        OK(polyad_slogdet(a, sign, logarithm));
        CHECK(value->order == 0 && logarithm->type == real_type(type));
        NEAR(get(value, NULL) / expected, 1, 10 * tolerance_of(type));
        NEAR(get(sign, NULL), expected / cabs(expected), 10 * tolerance_of(type));
        NEAR(get(logarithm, NULL), log(cabs(expected)), 10 * tolerance_of(type));
    }
}

Test(linalg, determinants) {
    under_each_kernel_set(check_determinants);
}

static void check_qr_and_svd(void) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const polyad_type type = any_type();
        const bool complete = below(2);
        const int64_t m = any_size(), n = any_size(), count = 1 + below(9), k = m < n ? m : n;
        const polyad_tensor *a = strided_input(type, SHAPE(count, m, n));
        polyad_tensor *q = strided_output(type, SHAPE(count, m, complete ? m : k)), *r = empty();
        polyad_tensor *u = any_output(q), *vh = empty(), *values = empty(), *alone = empty();
        OK(polyad_qr(a, complete, q, r));
        OK(polyad_svd(a, complete, u, values, vh));
        OK(polyad_qr(a, complete, NULL, alone));
        SAME(alone, r, 0);
        EACH_INDEX (i, r)
            CHECK(i[1] < i[2] || get(r, i) == (i[1] == i[2] ? cabs(get(r, i)) : 0));
        for (int64_t s = 0; s < count; s++) {
            check_orthonormal(member(q, s));
            CHECK(relative_distance(product(member(q, s), member(r, s)), member(a, s)) <
                  tolerance_of(type));
            check_orthonormal(member(u, s));
            check_orthonormal(adjoint(member(vh, s)));
            check_expansion(member(a, s), member(u, s), values, s, member(vh, s));
            for (int64_t i = 0; i < k; i++)
                CHECK(at(values, s, i) >= (i + 1 < k ? at(values, s, i + 1) : 0));
        }
    }
}

Test(linalg, qr_and_svd) {
    under_each_kernel_set(check_qr_and_svd);
}

static void check_hermitian(void) {
    for (int attempt = 0; attempt < 30; attempt++) {
        const polyad_type type = any_type();
        const int64_t n = any_size(), count = 1 + below(9);
        const polyad_tensor *root = of_rank(type, count, n, n, n);
        polyad_tensor *a = strided_output(type, SHAPE(count, n, n));
        polyad_tensor *l = any_output(a), *vectors = any_output(a);
        polyad_tensor *values = strided_output(real_type(type), SHAPE(count, n));
        OK(polyad_matmul(root, POLYAD_PLAIN, root, POLYAD_ADJOINT, a));
        OK(polyad_cholesky(a, l));
        OK(polyad_eigh(a, values, vectors));
        EACH_INDEX (i, l)
            CHECK(i[1] >= i[2] || get(l, i) == 0);
        for (int64_t s = 0; s < count; s++) {
            const polyad_tensor *v = member(vectors, s);
            CHECK(relative_distance(product(member(l, s), adjoint(member(l, s))), member(a, s)) <
                  tolerance_of(type));
            check_orthonormal(v);
            check_expansion(member(a, s), v, values, s, adjoint(v));
            for (int64_t i = 0; i < n; i++)
                NEAR(at(values, s, i), pow(1 + (double)i / (double)n, 2), 10 * tolerance_of(type));
        }
    }
}

Test(linalg, cholesky_and_eigenvectors) {
    under_each_kernel_set(check_hermitian);
}

Test(linalg, wrong_arguments_are_refused) {
    polyad_tensor *a = gaussian(POLYAD_F64, SHAPE(3, 3)), *tall = gaussian(POLYAD_F64, SHAPE(4, 3));
    polyad_tensor *out = empty(), *given = zeros(POLYAD_F64, SHAPE(3, 3));
    REFUSED(polyad_inv(tall, out), ARGUMENT, "square");
    REFUSED(polyad_inv(NULL, out), ARGUMENT, "NULL");
    REFUSED(polyad_inv(a, NULL), ARGUMENT, "NULL");
    REFUSED(polyad_inv(a, a), ARGUMENT, "overlaps a");
    REFUSED(polyad_det(member(a, 0), out), ARGUMENT, "has order 1");
    REFUSED(polyad_solve(a, tall, out), ARGUMENT, "must have 3 rows");
    REFUSED(polyad_solve(a, given, given), ARGUMENT, "overlaps b");
    REFUSED(polyad_solve(a, copy_as(POLYAD_F32, a), out), ARGUMENT, "must be float64");
    REFUSED(polyad_lstsq(a, a, NAN, out, NULL), ARGUMENT, "cutoff");
    REFUSED(polyad_qr(a, false, given, given), ARGUMENT, "r overlaps q");
    REFUSED(polyad_qr(a, false, out, out), ARGUMENT, "r overlaps q");
    REFUSED(polyad_svd(a, false, out, given, NULL), ARGUMENT, "values must be 3");
    REFUSED(polyad_matmul(tall, POLYAD_PLAIN, tall, POLYAD_PLAIN, out), ARGUMENT, "3 columns");
    REFUSED(polyad_matmul(a, 7, a, POLYAD_PLAIN, out), ARGUMENT, "no form 7");
    REFUSED(polyad_eigh(a, out, NULL), DATA, "the matrix is not symmetric");
    REFUSED(polyad_inv(given, out), DATA, "the matrix is singular");
    CHECK(out->type == POLYAD_NO_TYPE);
}

static bool on_second_asking(void *asked) {
    return ++*(int *)asked >= 2;
}

Test(linalg, a_long_stack_names_its_first_failure_and_can_be_interrupted) {
    const polyad_tensor *a = gaussian(POLYAD_F64, SHAPE(40, 500, 2, 2));
    OK(polyad_fill((polyad_scalar){1}, member(member(a, 17), 333)));
    OK(polyad_fill((polyad_scalar){0}, member(a, 18)));
    for (int threads = 1; threads <= 3; threads += 2) {
        polyad_threads_set(threads);
        REFUSED(polyad_inv(a, empty()), DATA, "the matrix [17, 333] of the stack is singular");
    }
    const polyad_tensor endless = polyad_tensor_const_view(
        POLYAD_F64, (double[]){2, 1, 1, 3}, SHAPE(1LL << 40, 2, 2), (int64_t[]){0, 2, 1});
    int asked = 0;
    polyad_interrupter_set(on_second_asking, &asked);
    REFUSED(polyad_eigh(&endless, NULL, NULL), INTERRUPTED, "interrupted");
    polyad_interrupter_set(NULL, NULL);
}
