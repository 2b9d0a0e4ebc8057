// Compiled once for each instruction set (PD_SET) and element type (PD_TYPE).
#include "tensor/kernels/band.h"
#include "tensor/kernels/elementwise.h"
#include "tensor/kernels/extremes.h"
#include "tensor/kernels/magnitudes.h"
#include "tensor/kernels/movement.h"
#include "tensor/kernels/streaming.h"
#include "tensor/kernels/sums.h"
#include "tensor/kernels/symmetric.h"
#include "tensor/kernels/tile.h"

#if PD_PARTS == 1
#include "tensor/kernels/samples.h"
#include "tensor/kernels/scores.h"
#endif

#if PD_PARTS == 1 && PD_REAL_BYTES == 8
#include "tensor/kernels/climb.h"
#include "tensor/kernels/correct.h"
#include "tensor/kernels/rotations.h"
#endif

pd_matrix_kernel PD_MATRIX_KERNEL(PD_SET, PD_TYPE);

const pd_kernels PD_KERNEL_TABLE(PD_SET, PD_TYPE) = {
    .lanes = LANES,
    .tile_rows = TILE_HEIGHT,
    .tile = tile,
    .band = band,
    .elementwise = {from_f32, from_f64, from_c64, from_c128, conjugate, known, is_known, scale,
#if PD_PARTS == 1
                    absolute, modulus,
#endif
                    [PD_COMBINE] = combine, multiply, multiply_add, add, subtract, divide},
    .extremes_along = extremes_along,
    .extremes_across = extremes_across,
    .are_close = are_close,
    .ramp = ramp,
    .sum_along_rows = sum_along_rows,
    .sum_across_rows = sum_across_rows,
    .symmetric_times_vector = symmetric_times_vector,
    .gather = gather,
    .scatter = scatter,
    .pick = pick,
    .stream_tile = stream_tile,
#if PD_REAL_BYTES == 8
    .matrices = PD_MATRIX_KERNEL(PD_SET, PD_TYPE),
#endif
#if PD_PARTS == 1
    .add_differences = add_differences,
    .scale_rows = scale_rows,
    .standardize_to_single = standardize_to_single,
    .score = score,
    .count_warped = count_warped,
#if PD_REAL_BYTES == 8
    .add_totals = add_totals,
    .standardize = standardize,
    .rotate = rotate,
    .pair_sums = pair_sums,
    .screen = screen,
    .climb = climb,
    .correct = correct,
#endif
#endif
};
