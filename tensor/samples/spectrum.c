// Welch's method (1967). One segment is the real part of a Fourier transform and the next its
// imaginary part; the sum of their powers at k is (|Z[k]|^2 + |Z[-k]|^2) / 2.
#include "tensor/base/threads.h"
#include "tensor/dense/check.h"
#include "tensor/linalg/matrix.h"
#include "tensor/samples/channel_stats.h"
#include "tensor/samples/range.h"

#include <polyad/tensor/statistics.h>

#include <math.h>
#include <string.h>

enum {
    LANES = 8 // columns that are transformed side by side
};

typedef struct {
    double real[LANES], imaginary[LANES];
} row;

typedef struct {
    const polyad_tensor *samples, *power;
    int64_t length, segments;
    const double *cosines, *sines;
} plan;

// By decimation in frequency, so the result lies in the order of reversed bits.
static void transform(const plan *job, row *rows) {
    for (int64_t half = job->length / 2, stride = 1; half > 0; half /= 2, stride *= 2) {
        for (int64_t start = 0; start < job->length; start += 2 * half) {
            for (int64_t k = 0; k < half; k++) {
                const double cosine = job->cosines[k * stride];
                const double sine = job->sines[k * stride];
                row *restrict a = &rows[start + k];
                row *restrict b = a + half;
                for (int l = 0; l < LANES; l++) {
                    const double real = a->real[l] - b->real[l];
                    const double imaginary = a->imaginary[l] - b->imaginary[l];
                    a->real[l] += b->real[l];
                    a->imaginary[l] += b->imaginary[l];
                    b->real[l] = real * cosine + imaginary * sine;
                    b->imaginary[l] = imaginary * cosine - real * sine;
                }
            }
        }
    }
}

static void load_segment(const plan *job, const polyad_tensor *columns, const double *scale,
                         int64_t segment, int part, row *rows) {
    const polyad_tensor from = pd_range(columns, 0, segment * (job->length / 2), job->length);
    polyad_tensor to = polyad_matrix_view(POLYAD_F64, part ? rows->imaginary : rows->real,
                                          job->length, columns->extent[1]);
    to.stride[0] = 2 * (int64_t)LANES;
    pd_copy(&from, &to);
    for (int64_t t = 0; scale && t < job->length; t++)
        for (int l = 0; l < LANES; l++)
            *pd_at(&to, t, l) *= scale[l];
    double mean[LANES] = {0};
    for (int64_t t = 0; t < job->length; t++)
        for (int l = 0; l < LANES; l++)
            mean[l] += *pd_at(&to, t, l);
    for (int64_t t = 0; t < job->length; t++)
        for (int l = 0; l < LANES; l++)
            *pd_at(&to, t, l) =
                (*pd_at(&to, t, l) - mean[l] / (double)job->length) * (1 - job->cosines[t]);
}

static int64_t reversed(int64_t index, int64_t length) {
    int64_t turned = 0;
    for (int64_t bit = 1; bit < length; bit *= 2)
        turned = 2 * turned + ((index & bit) != 0);
    return turned;
}

// Fills `sums`, length x LANES, with the powers of the columns times `scale`, which may be NULL.
static polyad_status sum_powers(const plan *job, const polyad_tensor *columns, const double *scale,
                                row *rows, double *sums) {
    int64_t cycles = 0;
    memset(sums, 0, (size_t)job->length * LANES * sizeof *sums);
    for (int64_t segment = 0; segment < job->segments; segment += 2) {
        for (int part = 0; part < 2 && segment + part < job->segments; part++)
            load_segment(job, columns, scale, segment + part, part, rows);
        transform(job, rows);
        for (int64_t k = 0; k < job->length; k++) {
            for (int l = 0; l < LANES; l++)
                sums[k * LANES + l] +=
                    rows[k].real[l] * rows[k].real[l] + rows[k].imaginary[l] * rows[k].imaginary[l];
            rows[k] = (row){0};
        }
        PD_TRY(pd_check_after(200 * job->length, &cycles));
    }
    return POLYAD_OK;
}

static double total_of(const plan *job, const double *sums, int64_t lane) {
    double total = 0;
    for (int64_t k = 0; k < job->length; k++)
        total += sums[k * LANES + lane];
    return total;
}

// The largest magnitude of a finite column whose squares may leave the range of a double; else 0.
static polyad_status find_extreme_peak(const polyad_tensor *columns, int64_t lane, double *peak) {
    double largest = 0;
    int64_t cycles = 0;
    for (int64_t t = 0; !pd_is_single(columns->type) && t < columns->extent[0]; t++) {
        const double size = fabs(*pd_at(columns, t, lane));
        largest = size > largest || isnan(size) ? size : largest;
        PD_TRY(pd_check_after(8, &cycles));
    }
    *peak = largest < 0x1p-300 || (largest > 0x1p300 && largest < INFINITY) ? largest : 0;
    return POLYAD_OK;
}

static polyad_status add_columns(void *context, int64_t piece, int worker) {
    (void)worker;
    const plan *job = context;
    const int64_t first = piece * LANES;
    const polyad_tensor columns =
        pd_range(job->samples, 1, first, pd_min(LANES, job->samples->extent[1] - first));
    PD_TRY(pd_check_interruption());
    PD_AUTO(pd_scope) scope = {0};
    row *rows = pd_scope_zeros(&scope, job->length, sizeof *rows);
    double *sums = pd_scope_array(&scope, job->length * LANES, sizeof *sums);
    PD_TRY(scope.status);
    PD_TRY(sum_powers(job, &columns, NULL, rows, sums));
    double peak[LANES] = {0};
    double scale[LANES];
    bool needs_scale = false;
    for (int64_t l = 0; l < LANES; l++) {
        const double total = l < columns.extent[1] ? total_of(job, sums, l) : 1;
        if (!(total > 0x1p-800 && total < 0x1p1000))
            PD_TRY(find_extreme_peak(&columns, l, &peak[l]));
        scale[l] = pd_scale_for(peak[l]);
        needs_scale |= peak[l] > 0;
    }
    if (needs_scale)
        PD_TRY(sum_powers(job, &columns, scale, rows, sums));
    const double divisor = (job->length > 2 ? 1.5 : 2) * (double)(job->segments * job->length);
    for (int64_t k = 0; k <= job->length / 2; k++) {
        const int64_t places[] = {reversed(k, job->length), reversed(job->length - k, job->length)};
        for (int64_t l = 0; l < columns.extent[1]; l++)
            *pd_at(job->power, k, first + l) =
                (sums[places[0] * LANES + l] + sums[places[1] * LANES + l]) / (2 * divisor);
    }
    for (int64_t l = 0; l < columns.extent[1]; l++) {
        if (peak[l] == 0)
            continue;
        const pd_unit unit =
            pd_unit_of(peak[l], total_of(job, sums, l) / divisor / (double)job->length);
        for (int64_t k = 0; k <= job->length / 2; k++)
            PD_TRY(pd_restore_entry(POLYAD_F64, pd_unit_product(unit, unit),
                                    pd_at(job->power, k, first + l)));
    }
    return POLYAD_OK;
}

polyad_status polyad_power_spectrum(const polyad_tensor *samples, int64_t length,
                                    polyad_tensor *out) {
    PD_TRY(pd_check_order("samples", samples, 2));
    PD_REQUIRE(!pd_is_complex(samples->type), "the power spectrum takes real samples");
    PD_REQUIRE(length >= 2 && (length & (length - 1)) == 0 && length <= samples->extent[0],
               "a segment's length must be a power of two from 2 to the %" PRId64
               " samples, not %" PRId64,
               samples->extent[0], length);
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_tensor) power = {0};
    double *cosines = pd_scope_array(&scope, 2 * length, sizeof *cosines);
    PD_TRY(scope.status);
    PD_TRY(pd_output_open(out, POLYAD_F64, 2, (int64_t[]){length / 2 + 1, samples->extent[1]},
                          &power));
    PD_TRY(pd_check_apart(&power, "samples", samples));
    for (int64_t t = 0; t < length; t++) {
        cosines[t] = cos(2 * M_PI * (double)t / (double)length);
        cosines[length + t] = sin(2 * M_PI * (double)t / (double)length);
    }
    plan job = {.samples = samples,
                .power = &power,
                .length = length,
                .segments = samples->extent[0] / (length / 2) - 1,
                .cosines = cosines,
                .sines = cosines + length};
    PD_TRY(pd_parallel(pd_workers(20 * (double)polyad_tensor_size(samples)),
                       pd_divide_up(samples->extent[1], LANES), add_columns, &job));
    return pd_output_close(&power, out);
}
