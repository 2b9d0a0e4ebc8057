// Compiled for each instruction set, for float64 and complex128. Each also serves its type's single
// precision, which it widens on reading.
#include "tensor/kernels/elimination.h"
#include "tensor/kernels/jacobi.h"
#include "tensor/kernels/reflections.h"

pd_matrix_kernel PD_MATRIX_KERNEL(PD_SET, PD_TYPE);

unsigned PD_MATRIX_KERNEL(PD_SET, PD_TYPE)(const pd_matrix_problem *problem,
                                           const pd_matrix_group *group) {
    static void (*const OPERATIONS[])(lane_job *) = {[PD_SOLVE] = solve,
                                                     [PD_LEAST_SQUARES] = least_squares,
                                                     [PD_DETERMINANT] = determinant,
                                                     [PD_LOG_DETERMINANT] = determinant,
                                                     [PD_CHOLESKY] = cholesky,
                                                     [PD_QR] = qr,
                                                     [PD_SVD] = svd,
                                                     [PD_EIGH] = eigh};
    lane_job job = {.problem = problem,
                    .group = group,
                    .m = problem->operand[PD_MATRIX].rows,
                    .n = problem->operand[PD_MATRIX].columns,
                    .is_sound = ~(index_vector){0}};
    for (int i = 0; i < PD_MATRIX_ARRAYS; i++)
        job.array[i] = (number *)group->work + i * group->room;
    OPERATIONS[problem->operation](&job);
    unsigned done = 0;
    for (int lane = 0; lane < REAL_LANES; lane++)
        done |= (job.is_sound[lane] ? 1U : 0U) << lane;
    return done;
}
