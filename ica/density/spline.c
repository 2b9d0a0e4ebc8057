#include "ica/density/spline.h"

#include "tensor/base/integers.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
    SIZE = PD_SPLINE_SIZE,
    SPREAD = 4,
    MOST_STEPS = 60,
    MOST_CUTS = 13
};

static const double DIFFERENCES[] = {1, -3, 3, -1};
static const double NEGLIGIBLE = -25; // a log density
static const double LEAST_STIFFNESS = 1e-3, FIRST_STIFFNESS = 0.1, MOST_STIFFNESS = 100;

// The four B-splines at the middle of each bin of an interval, and each bin's width in sinh u.
static double basis[PD_BINS_PER_INTERVAL][4], widths[PD_SPLINE_BINS];

static double u_at(double place) {
    return place / PD_INTERVALS_PER_UNIT - PD_WARP_RANGE;
}

static void tabulate(void) {
    for (int bin = 0; bin < PD_BINS_PER_INTERVAL; bin++) {
        const double x = (bin + 0.5) / PD_BINS_PER_INTERVAL;
        basis[bin][0] = pow(1 - x, 3) / 6;
        basis[bin][1] = (3 * x * x * (x - 2) + 4) / 6;
        basis[bin][3] = pow(x, 3) / 6;
        basis[bin][2] = 1 - basis[bin][0] - basis[bin][1] - basis[bin][3];
    }
    for (int bin = 0; bin < PD_SPLINE_BINS; bin++)
        widths[bin] = (sinh(u_at((bin + 1.0) / PD_BINS_PER_INTERVAL)) -
                       sinh(u_at((double)bin / PD_BINS_PER_INTERVAL)));
}

// The integrals of exp(g), and of its products with one and with two B-splines. Leaving the
// normalizer as the first of them keeps the Hessian within its band.
typedef struct {
    double total, first[SIZE], second[SIZE][4];
} integrals;

static integrals integrate(const double *c) {
    integrals sums = {0};
    for (int k = 0; k < PD_SPLINE_INTERVALS; k++) {
        double products[4][4] = {0};
        if (fmax(fmax(c[k], c[k + 1]), fmax(c[k + 2], c[k + 3])) < NEGLIGIBLE)
            continue;
        for (int bin = 0; bin < PD_BINS_PER_INTERVAL; bin++) {
            const double *b = basis[bin];
            const double g = c[k] * b[0] + c[k + 1] * b[1] + c[k + 2] * b[2] + c[k + 3] * b[3];
            if (g < NEGLIGIBLE)
                continue;
            const double mass = widths[k * PD_BINS_PER_INTERVAL + bin] * exp(g < 50 ? g : 50);
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    products[i][j] += mass * b[i] * b[j];
        }
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++) {
                sums.total += products[i][j];
                sums.first[k + i] += products[i][j];
                if (j <= i)
                    sums.second[k + i][i - j] += products[i][j];
            }
        }
    }
    return sums;
}

static double difference_at(const double *c, int k) {
    return c[k] - 3 * c[k + 1] + 3 * c[k + 2] - c[k + 3];
}

static double roughness(const double *c) {
    double sum = 0;
    for (int k = 0; k + 3 < SIZE; k++)
        sum += difference_at(c, k) * difference_at(c, k);
    return sum;
}

// The maximum of  E g - integral of exp(g) + 1  is that of the normalized density (Silverman 1982).
static double objective(const double *means, const double *c, const integrals *sums,
                        double penalty) {
    double value = 1 - sums->total - penalty * roughness(c) / 2;
    for (int i = 0; i < SIZE; i++)
        value += means[i] * c[i];
    return value;
}

// band[i][d] is the entry (i, i - d): of the negated Hessian, and then of its Cholesky factor.
static void factor_hessian(const integrals *sums, double penalty, double band[SIZE][4]) {
    memcpy(band, sums->second, sizeof sums->second);
    for (int k = 0; k + 3 < SIZE; k++)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j <= i; j++)
                band[k + i][i - j] += penalty * DIFFERENCES[i] * DIFFERENCES[j];
    for (int i = 0; i < SIZE; i++) {
        for (int d = i < 3 ? i : 3; d >= 0; d--) {
            double entry = band[i][d] + (d ? 0 : 1e-7 * penalty);
            for (int e = d + 1; e <= 3 && e <= i; e++)
                entry -= band[i][e] * band[i - d][e - d];
            band[i][d] = d ? entry / band[i - d][0] : sqrt(fmax(entry, 1e-7 * penalty));
        }
    }
}

static void solve_lower(double band[SIZE][4], int first, double *x) {
    for (int i = first; i < SIZE; i++) {
        for (int d = 1; d <= 3 && d <= i; d++)
            x[i] -= band[i][d] * x[i - d];
        x[i] /= band[i][0];
    }
}

// Gives the gain that the step promises.
static double newton_step(const double *means, const double *c, const integrals *sums,
                          double penalty, double band[SIZE][4], double *step) {
    for (int i = 0; i < SIZE; i++)
        step[i] = means[i] - sums->first[i];
    for (int k = 0; k + 3 < SIZE; k++)
        for (int i = 0; i < 4; i++)
            step[k + i] -= penalty * DIFFERENCES[i] * difference_at(c, k);
    factor_hessian(sums, penalty, band);
    solve_lower(band, 0, step);
    double promised = 0;
    for (int i = SIZE - 1; i >= 0; i--) {
        promised += step[i] * step[i] / 2;
        for (int d = 1; d <= 3 && i + d < SIZE; d++)
            step[i] -= band[i + d][d] * step[i + d];
        step[i] /= band[i][0];
    }
    return promised;
}

// Schall's rule (1991): the degrees of freedom that the data take from the penalty, over the
// roughness.
static double next_stiffness(const double *c, double penalty, double band[SIZE][4]) {
    double freedom = 0;
    for (int k = 0; k + 3 < SIZE; k++) {
        double row[SIZE] = {0};
        memcpy(row + k, DIFFERENCES, sizeof DIFFERENCES);
        solve_lower(band, k, row);
        freedom++;
        for (int i = k; i < SIZE; i++)
            freedom -= penalty * row[i] * row[i];
    }
    return fmin(fmax(freedom / roughness(c), LEAST_STIFFNESS), MOST_STIFFNESS);
}

// Each count is spread over a few bins, or a value that repeats would make the density a needle.
static void take_means(const double *shares, double *means) {
    for (int bin = 0; bin < PD_SPLINE_BINS; bin++) {
        double share = 0;
        for (int near = bin - SPREAD; near <= bin + SPREAD; near++)
            share += shares[near < 0 ? -1 - near : pd_min(near, 2 * PD_SPLINE_BINS - 1 - near)];
        for (int i = 0; share > 0 && i < 4; i++)
            means[bin / PD_BINS_PER_INTERVAL + i] +=
                share / (2 * SPREAD + 1) * basis[bin % PD_BINS_PER_INTERVAL][i];
    }
}

void pd_spline_fit(const double *shares, double independent_samples, bool adapts,
                   pd_spline_density *density) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate);
    double *c = density->c;
    double means[SIZE] = {0};
    take_means(shares, means);
    if (density->stiffness == 0) {
        for (int i = 0; i < SIZE; i++)
            c[i] = -1 - pow(u_at(i - 1), 2);
        density->stiffness = FIRST_STIFFNESS;
    }
    integrals sums = integrate(c);
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        const double penalty = density->stiffness / independent_samples;
        double band[SIZE][4];
        double step[SIZE];
        double trial[SIZE];
        const double promised = newton_step(means, c, &sums, penalty, band, step);
        const double before = objective(means, c, &sums, penalty);
        density->negentropy = before + log(PD_WARP_GAIN) + PD_GAUSSIAN_ENTROPY;
        if (adapts && promised * independent_samples < 0.5) {
            const double stiffness = next_stiffness(c, penalty, band);
            if (fabs(log(stiffness / density->stiffness)) > 0.3) {
                density->stiffness = stiffness;
                continue;
            }
        }
        if (promised * independent_samples < 1e-4)
            break;
        double after = -INFINITY;
        for (int cuts = 0; cuts < MOST_CUTS && after < before; cuts++) {
            const double length = pow(3, -cuts);
            for (int i = 0; i < SIZE; i++)
                trial[i] = c[i] + length * step[i];
            sums = integrate(trial);
            after = objective(means, trial, &sums, penalty);
        }
        memcpy(c, trial, sizeof trial);
    }
}

void pd_spline_lay_out(const pd_spline_density *density, double *column, int64_t stride) {
    for (int k = 0; k < PD_SPLINE_INTERVALS; k++, column += 4 * stride) {
        const double *c = density->c + k;
        column[0] = (c[0] + 4 * c[1] + c[2]) / 6 + log(PD_WARP_GAIN);
        column[stride] = (c[2] - c[0]) / 2;
        column[2 * stride] = (c[0] - 2 * c[1] + c[2]) / 2;
        column[3 * stride] = -difference_at(c, 0) / 6;
    }
}
