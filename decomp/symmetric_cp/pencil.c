// The terms from one eigenvalue problem, as in Leurgans, Ross and Abel (1993). Column s of the
// basis U is a tensor sum_r C[r, s] a_r^n. Contracted in one mode with a vector x, the basis
// becomes
//
//     U_x = K diag(a_r . x) C,   with the powers a_r^(n - 1) as the columns of K.
//
// So the eigenvectors of U_x^+ U_y are the columns of C^-1, which turn U into the single powers.
// That is exact however close the vectors are, and whatever their weights.
#include "decomp/symmetric_cp/flattening.h"
#include "tensor/dense/random.h"
#include "tensor/linalg/matrix.h"
#include "tensor/linalg/solve.h"

int64_t pd_pencil_capacity(int order, int64_t dimension) {
    return polyad_symmetric_size((order - 1) / 2, dimension);
}

// Row i of `slices` gets U contracted with axis i, as a row-major matrix.
static polyad_status take_slices(const pd_flattening *flattening, int64_t rank,
                                 const polyad_tensor *slices) {
    const int64_t dimension = flattening->dimension;
    const int n = flattening->order - flattening->order / 2;
    const polyad_type type = slices->type;
    PD_AUTO(pd_scope) scope = {0};
    const pd_packing packing = pd_packing_new(&scope, n, dimension);
    const double *roots = pd_root_multiplicities(&scope, n, dimension);
    const double *lower_roots = pd_root_multiplicities(&scope, n - 1, dimension);
    int64_t *positions = pd_scope_array(&scope, dimension, sizeof *positions);
    PD_TRY(scope.status);
    int64_t multiset[POLYAD_MAX_ORDER] = {0};
    const polyad_tensor *u = &flattening->left;
    for (int64_t m = 0; m < pd_packing_size(&packing, n - 1); m++) {
        pd_packing_insertions(&packing, n, multiset, 0, positions);
        for (int64_t i = 0; i < dimension; i++) {
            const double *row = pd_advance(type, u->data, positions[i] * u->stride[0]);
            pd_real_combine(rank * pd_parts(type), lower_roots[m] / roots[positions[i]], row, 0,
                            row, pd_advance(type, slices->data, i * slices->stride[0] + m * rank));
        }
        pd_multiset_next(n - 1, dimension, multiset);
    }
    return POLYAD_OK;
}

// Each power is the matrix a_r (a_r^(n - 1))^T. Power steps from any vector give a_r.
static polyad_status read_vectors(const polyad_tensor *powers, const polyad_tensor *vectors) {

    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor image = pd_scope_matrix(&scope, powers->type, powers->extent[1], 1);
    PD_TRY(scope.status);
    for (int64_t r = 0; r < vectors->extent[1]; r++) {
        const polyad_tensor power = pd_select(powers, 2, r);
        const polyad_tensor vector = pd_range(vectors, 1, r, 1);
        for (int step = 0; step < 3; step++) {
            PD_TRY(pd_adjoint_matmul(&power, &vector, &image));
            PD_TRY(pd_matmul(&power, &image, &vector));
        }
    }

    return POLYAD_OK;
}

polyad_status pd_pencil_method(const pd_flattening *flattening, uint64_t seed,
                               const polyad_tensor *vectors) {
    const polyad_type type = vectors->type;
    const int64_t dimension = flattening->dimension;
    const int64_t rank = vectors->extent[1];
    const int64_t rows = pd_pencil_capacity(flattening->order, dimension);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor slices = pd_scope_matrix(&scope, type, dimension, rows * rank);
    const polyad_tensor powers = pd_scope_matrix(&scope, type, dimension * rows, rank);
    const polyad_tensor xy = pd_scope_matrix(&scope, type, 2, dimension);
    const polyad_tensor pencil = pd_scope_matrix(&scope, type, 2, rows * rank);
    const polyad_tensor turn = pd_scope_matrix(&scope, type, rank, rank);
    PD_TRY(scope.status);
    PD_TRY(take_slices(flattening, rank, &slices));
    pd_random_normal(seed, &xy);
    PD_TRY(pd_matmul(&xy, &slices, &pencil));
    const polyad_tensor u_x = polyad_matrix_view(type, pencil.data, rows, rank);
    const polyad_tensor u_y =
        polyad_matrix_view(type, pd_advance(type, pencil.data, rows * rank), rows, rank);
    PD_TRY(pd_least_squares(&u_x, &u_y, &turn));
    PD_TRY(pd_eigenvectors(&turn, &turn));
    const polyad_tensor u = polyad_matrix_view(type, slices.data, dimension * rows, rank);
    PD_TRY(pd_matmul(&u, &turn, &powers));
    pd_random_normal(pd_random_stream(seed, 0), vectors);
    const polyad_tensor matrices =
        polyad_tensor_view(type, powers.data, 3, (int64_t[]){dimension, rows, rank}, NULL);
    return read_vectors(&matrices, vectors);
}
