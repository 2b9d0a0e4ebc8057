// The rows Q of a rotation become R Q, for the rotation R that gives the outputs the largest sum of
// correlations with as many channels: the ZCA-cor whitening of Kessy, Lewin and Strimmer (2018),
// within the span of Q.
#include "ica/density/near_channels.h"

#include "ica/density/shapes.h"
#include "tensor/linalg/lapack.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

#include <string.h>

enum {
    FEWEST_OUTPUTS = 12
};

static const double LEAST_SHARE = 0.15; // of the contrast; random mixing leaves about (3 / J)^2
static const double DISTINCT = 0.01;    // a contrast that only sparse sources reach
static const double TWO_PEAKS = -0.3;   // in k4 - k3^2, which is -2 for two values

// With fewer outputs than channels, each pick is the channel that those before it explain least.
static void pick_channels(const polyad_tensor *loadings, const polyad_tensor *rest,
                          const polyad_tensor *picked) {
    const int64_t count = picked->extent[0];
    pd_copy(loadings, rest);
    for (int64_t k = 0; k < count; k++) {
        int64_t best = 0;
        double largest = -1;
        for (int64_t c = 0; c < rest->extent[0]; c++) {
            const double squares = pd_real_dot(count, pd_at(rest, c, 0), pd_at(rest, c, 0));
            best = squares > largest ? c : best;
            largest = fmax(largest, squares);
        }
        double *pick = pd_at(picked, k, 0);
        memcpy(pick, pd_at(rest, best, 0), (size_t)count * sizeof *pick);
        for (int64_t c = 0; c < rest->extent[0]; c++) {
            double *row = pd_at(rest, c, 0);
            pd_real_combine(count, 1, row, -pd_real_dot(count, row, pick) / fmax(largest, DBL_MIN),
                            pick, row);
        }
        memcpy(pick, pd_at(loadings, best, 0), (size_t)count * sizeof *pick);
    }
}

static polyad_status turn_rows(const pd_whitening *whitening, const polyad_tensor *rows) {
    const polyad_tensor *backward = &whitening->signal.backward;
    const int64_t channels = backward->extent[0];
    const int64_t count = rows->extent[0];
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor loadings = pd_scope_matrix(&scope, POLYAD_F64, channels, count);
    const polyad_tensor rest = pd_scope_matrix(&scope, POLYAD_F64, channels, count);
    const polyad_tensor given = pd_scope_copy(&scope, POLYAD_F64, rows);
    const polyad_tensor turn = pd_scope_matrix(&scope, POLYAD_F64, count, count);
    PD_TRY(scope.status);
    PD_TRY(pd_matmul_adjoint(backward, rows, &loadings));
    for (int64_t c = 0; c < channels; c++) {
        const double deviation = whitening->spectrum.deviation[c];
        double *row = pd_at(&loadings, c, 0);
        pd_real_combine(count, deviation > 0 ? 1 / deviation : 0, row, 0, row, row);
    }
    pick_channels(&loadings, &rest, &turn);
    PD_TRY(pd_orthonormalize(&turn, &turn));
    return pd_matmul(&turn, &given, rows);
}

// Sparse outputs and those with two peaks stay, since the likelihood alone would not find them
// again.
polyad_status pd_lean_to_channels(pd_contrast_run *run) {
    const int64_t n = run->w.extent[0];
    const pd_outputs *outputs = &run->outputs;
    if (n < FEWEST_OUTPUTS)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor sorted = pd_scope_matrix(&scope, POLYAD_F64, n, n);
    PD_TRY(scope.status);
    PD_TRY(pd_measure_shapes(outputs, &run->w));
    int64_t turning = 0;
    int64_t kept = n;
    double before = 0;
    for (int64_t i = 0; i < n; i++) {
        const bool stays =
            pd_kurtosis_of(outputs, i) - pow(pd_skewness_of(outputs, i), 2) < TWO_PEAKS ||
            pd_log_cosh_contrast_of(outputs, i) > DISTINCT;
        const polyad_tensor from = pd_select(&run->w, 0, i);
        const polyad_tensor to = pd_select(&sorted, 0, stays ? --kept : turning++);
        pd_copy(&from, &to);
        before += stays ? 0 : pd_log_cosh_contrast_of(outputs, i);
    }
    if (turning < FEWEST_OUTPUTS)
        return POLYAD_OK;
    const polyad_tensor rows = pd_range(&sorted, 0, 0, turning);
    PD_TRY(turn_rows(run->problem->whitening, &rows));
    PD_TRY(pd_measure_shapes(outputs, &sorted));
    double after = 0;
    for (int64_t i = 0; i < turning; i++)
        after += pd_log_cosh_contrast_of(outputs, i);

    if (after > LEAST_SHARE * before)
        pd_copy(&sorted, &run->w);
    return POLYAD_OK;
}
