#include "tests/faults/allocation.h"

SUITE(linalg_faults);

typedef struct {
    polyad_tensor a, b, c;
} factors;

static void factors_free(factors *x) {
    polyad_tensor_free(&x->a);
    polyad_tensor_free(&x->b);
    polyad_tensor_free(&x->c);
}

// By the kernel and by LAPACK; with graded rows, and then also of lower rank.
Test(linalg_faults, matrices) {
    for (int64_t n = 3; n <= 18; n += 15) {
        const polyad_tensor *a = gaussian(POLYAD_C128, SHAPE(n, n));
        const polyad_tensor *tall = gaussian(POLYAD_C128, SHAPE(n + 2, n));
        for (int64_t j = 0; j < n; j++) {
            set(a, 1, j, 1e12 * (cell(a, 0, j) + 1e-8 * cell(a, 1, j)));
            set(tall, 1, j, 1e20 * cell(tall, 1, j));
        }
        const polyad_tensor *root = gaussian(POLYAD_C128, SHAPE(n, n));
        const polyad_tensor *gram = product(root, adjoint(root));
        const polyad_tensor *low =
            product(gaussian(POLYAD_C128, SHAPE(n, 2)), gaussian(POLYAD_C128, SHAPE(2, n)));
        SURVIVES(polyad_tensor, polyad_matmul(a, POLYAD_ADJOINT, a, POLYAD_PLAIN, &result))
        SURVIVES(polyad_tensor, polyad_solve(a, a, &result))
        SURVIVES(polyad_tensor, polyad_solve_vectors(root, a, &result))
        SURVIVES(polyad_tensor, polyad_inv(a, &result))
        SURVIVES(polyad_tensor, polyad_det(a, &result))
        SURVIVES(polyad_tensor, polyad_cholesky(gram, &result))
        SURVIVES(factors, polyad_slogdet(a, &result.a, &result.b))
        SURVIVES(factors, polyad_lstsq(tall, tall, 0, &result.a, &result.b))
        SURVIVES(
            factors,
            polyad_lstsq_vectors(
                low,
                &(polyad_tensor){
                    .data = a->data, .type = a->type, .order = 1, .extent = {n}, .stride = {1}},
                0, &result.a, &result.b))
        SURVIVES(factors, polyad_pinv(tall, 0, &result.a, &result.b))
        SURVIVES(factors, polyad_qr(tall, true, &result.a, &result.b))
        SURVIVES(factors, polyad_svd(tall, true, &result.a, &result.b, &result.c))
        SURVIVES(factors, polyad_eigh(gram, &result.a, &result.b))
    }
}

Test(linalg_faults, whitening) {
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(100, 3));
    const polyad_source source = polyad_source_of(x);
    const polyad_whitening_options fewer = {.kind = POLYAD_WHITEN_ZCA, .components = 2};
    SURVIVES(polyad_whitening, polyad_whiten(&source, NULL, &result))
    for (int64_t t = 0; t < 100; t++)
        set(x, t, 0, 1e9 * at(x, t, 0));
    SURVIVES(polyad_whitening, polyad_whiten(&source, &fewer, &result))
    polyad_whitening found = {0};
    OK(polyad_whiten(&source, &fewer, &found));
    SURVIVES(polyad_tensor, polyad_whitening_transform(&found, x, &result))
    SURVIVES(polyad_tensor, polyad_whitening_inverse_transform(&found, x, &result))
    polyad_whitening_free(&found);
}
