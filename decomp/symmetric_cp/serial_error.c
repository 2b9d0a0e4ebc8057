// The cumulant of y is the mean of the Hermite polynomial h(y), which for a Gaussian has the
// variance V = N!. Geary's (1935) statistic is the mean of h(y) = |y| - (y^2 + 1) / sqrt(2 pi),
// with V = 1 - 3 / pi. Long runs of samples are nearly independent, so the sums S of h over runs of
// length L give
//
//     error^2 = sum (S - L mean(h))^2 / T^2   times   min(1, V / var(h)).
#include "decomp/symmetric_cp/serial_error.h"

#include "tensor/samples/workers.h"

#include <math.h>

enum {
    FEWEST_RUNS = 30
};

// The sums that are kept for each output: those of the cumulant's h, then of Geary's.
enum {
    SUM,
    SQUARES,     // of h
    RUN_SQUARES, // of S
    PRODUCTS,    // S L
    LENGTH_SQUARES,
    GEARY,
    SUMS = 2 * GEARY
};

typedef struct {
    int order;
    int64_t outputs, run;
    double *sums; // lanes x outputs x SUMS
} runs;

static void record(double sum, double squares, int64_t length, double *sums) {
    sums[SUM] += sum;
    sums[SQUARES] += squares;
    sums[RUN_SQUARES] += sum * sum;
    sums[PRODUCTS] += sum * (double)length;
    sums[LENGTH_SQUARES] += (double)(length * length);
}

static void add_run(int order, const double *y, int64_t length, int64_t stride, double *sums) {
    const double density = 1 / sqrt(2 * M_PI);
    double sum[2] = {0};
    double squares[2] = {0};
    for (int64_t t = 0; t < length; t++, y += stride) {
        const double square = *y * *y;
        const double h[2] = {order == 3 ? *y * (square - 3) : square * (square - 6) + 3,
                             fabs(*y) - (square + 1) * density};
        for (int k = 0; k < 2; k++) {
            sum[k] += h[k];
            squares[k] += h[k] * h[k];
        }
    }
    record(sum[0], squares[0], length, sums);
    record(sum[1], squares[1], length, sums + GEARY);
}

static polyad_status add_block(void *context, const pd_block *block, int lane) {
    const runs *r = context;
    for (int64_t first = 0; first < block->rows; first += r->run)
        for (int64_t i = 0; i < r->outputs; i++)
            add_run(r->order, (const double *)block->data + first * block->stride + i,
                    pd_min(r->run, block->rows - first), block->stride,
                    r->sums + (lane * r->outputs + i) * SUMS);
    return POLYAD_OK;
}

static double error_of(const double *sums, double samples, double gaussian) {
    const double mean = sums[SUM] / samples;
    const double variance = sums[SQUARES] / samples - mean * mean;
    const double scatter =
        sums[RUN_SQUARES] + mean * (mean * sums[LENGTH_SQUARES] - 2 * sums[PRODUCTS]);
    return sqrt(fmax(scatter, 0) * gaussian / fmax(variance, gaussian)) / samples;
}

polyad_status pd_serial_errors(const pd_sample_view *view, int order, pd_serial_error *errors) {
    const int64_t outputs = view->projection->extent[0];
    const double samples = (double)view->expected_samples;
    const pd_schedule schedule = pd_pass_schedule(view, 4 * (double)outputs);
    PD_AUTO(pd_scope) scope = {0};
    runs r = {.order = order,
              .outputs = outputs,
              .run = pd_max(view->expected_samples / FEWEST_RUNS, 1),
              .sums = pd_scope_zeros(&scope, schedule.lanes * outputs * SUMS, sizeof(double))};
    PD_TRY(scope.status);
    PD_TRY(pd_pass(view, schedule, add_block, &r, NULL));
    for (int64_t i = outputs * SUMS; i < schedule.lanes * outputs * SUMS; i++)
        r.sums[i % (outputs * SUMS)] += r.sums[i];
    PD_TRY(pd_sum_across(view->source, r.sums, outputs * SUMS));
    for (int64_t i = 0; i < outputs; i++) {
        const double *sums = r.sums + i * SUMS;
        errors[i] = (pd_serial_error){
            .cumulant_error = error_of(sums, samples, tgamma(order + 1)),
            .geary_score = sums[GEARY + SUM] / samples /
                           fmax(error_of(sums + GEARY, samples, 1 - 3 / M_PI), DBL_MIN)};
    }
    return POLYAD_OK;
}
