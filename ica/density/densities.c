#include "ica/density/densities.h"

#include "tensor/base/threads.h"
#include "tensor/samples/histograms.h"

#include <math.h>

typedef struct {
    pd_densities *densities;
    bool adapts;
} fitting;

pd_densities pd_densities_new(pd_scope *scope, int64_t count) {
    const int64_t stride = pd_round_up(count, PD_MAX_LANES);
    return (pd_densities){.count = count,
                          .stride = stride,
                          .each = pd_scope_zeros(scope, count, sizeof(pd_spline_density)),
                          .splines = pd_scope_zeros(scope, PD_SPLINE_ROWS * stride, sizeof(double)),
                          .counts =
                              pd_scope_array(scope, 2 * count * PD_SPLINE_BINS, sizeof(double))};
}

// How many samples are worth one independent sample: Pearson's chi-squared between the two halves,
// over its degrees of freedom.
static double dispersion(const double *first, const double *second, const double totals[2]) {
    double squares = 0;
    double cells = 0;
    for (int start = 0; start < PD_SPLINE_BINS; start += PD_BINS_PER_INTERVAL) {
        double a = 0;
        double b = 0;
        for (int bin = start; bin < start + PD_BINS_PER_INTERVAL; bin++) {
            a += first[bin];
            b += second[bin];
        }
        if (a + b < 10)
            continue;
        squares += pow(a * totals[1] - b * totals[0], 2) / (a + b) / (totals[0] * totals[1]);
        cells++;
    }
    return cells > 1 ? fmax(1, squares / (cells - 1)) : 1;
}

static polyad_status fit_one(void *context, int64_t i, int worker) {
    (void)worker;
    const fitting *job = context;
    const pd_densities *densities = job->densities;
    double *first = densities->counts + i * PD_SPLINE_BINS;
    const double *second = first + densities->count * PD_SPLINE_BINS;
    pd_spline_density *density = &densities->each[i];
    double totals[2] = {0};
    for (int bin = 0; bin < PD_SPLINE_BINS; bin++) {
        totals[0] += first[bin];
        totals[1] += second[bin];
    }
    const double samples = totals[0] + totals[1];
    if (job->adapts)
        density->independent_samples = samples / dispersion(first, second, totals);
    for (int bin = 0; bin < PD_SPLINE_BINS; bin++)
        first[bin] = (first[bin] + second[bin]) / samples;

    pd_spline_fit(first, density->independent_samples, job->adapts, density);
    pd_spline_lay_out(density, densities->splines + i, densities->stride);
    return POLYAD_OK;
}

polyad_status pd_densities_fit(const pd_sample_view *outputs, bool adapts,
                               pd_densities *densities) {
    fitting job = {.densities = densities, .adapts = adapts};
    PD_TRY(pd_warped_histograms(outputs, densities->counts));
    return pd_parallel(pd_workers(4e4 * (double)densities->count), densities->count, fit_one, &job);
}
