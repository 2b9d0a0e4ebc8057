#include "cli/decompose/method.h"

extern const decompose_method HOSVD, HOEVD, TUCKER, TENSOR_TRAIN, CP, PARAFAC2, SYMCP, DIAGONALIZE,
    EIGENPAIRS, RANK1;

const decompose_method *const DECOMPOSE_METHODS[] = {&HOSVD,      &HOEVD,    &TUCKER, &TENSOR_TRAIN,
                                                     &CP,         &PARAFAC2, &SYMCP,  &DIAGONALIZE,
                                                     &EIGENPAIRS, &RANK1,    NULL};
