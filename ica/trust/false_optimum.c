// Both halves may reach the same false optimum, but their third and fourth cross-cumulants betray
// it. A pair is mixed if a large turn clearly raises Blaschke and Wiskott's contrast, the sum of
//
//     k3^2 / 12 + k4^2 / 48
//
// over its two outputs. Near a Gaussian, the gain times the number of samples is one in log
// likelihood.
#include "ica/trust/false_optimum.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/pair_moments.h"

#include <math.h>

enum {
    TURNS = 8 // in a right angle
};

static const double LEAST_GAIN = 0.5; // of the pair's contrast
static const double LEAST_EVIDENCE = 12;
static const double HEAVY_TAILS = 3; // above this kurtosis a few events rule the contrast

// The cumulants in which the second of the pair stands 0, 1, ... times.
typedef struct {
    double third[4], fourth[5];
} pair_cumulants;

static pair_cumulants cumulants_of(const pd_pair_moments *m, const polyad_tensor *covariance,
                                   int64_t p, int64_t q) {
    const double pp = *pd_at(covariance, p, p);
    const double pq = *pd_at(covariance, p, q);
    const double qq = *pd_at(covariance, q, q);
    return (pair_cumulants){.third = {*pd_at(&m->two_one, p, p), *pd_at(&m->two_one, p, q),
                                      *pd_at(&m->two_one, q, p), *pd_at(&m->two_one, q, q)},
                            .fourth = {*pd_at(&m->two_two, p, p) - 3 * pp * pp,
                                       *pd_at(&m->three_one, p, q) - 3 * pp * pq,
                                       *pd_at(&m->two_two, p, q) - pp * qq - 2 * pq * pq,
                                       *pd_at(&m->three_one, q, p) - 3 * qq * pq,
                                       *pd_at(&m->two_two, q, q) - 3 * qq * qq}};
}

// Of the output c y_p + s y_q.
static double contrast_of(const pair_cumulants *k, double c, double s) {
    const double third = c * c * (c * k->third[0] + 3 * s * k->third[1]) +
                         s * s * (3 * c * k->third[2] + s * k->third[3]);
    const double fourth = c * c * c * (c * k->fourth[0] + 4 * s * k->fourth[1]) +
                          6 * c * c * s * s * k->fourth[2] +
                          s * s * s * (4 * c * k->fourth[3] + s * k->fourth[4]);
    return third * third / 12 + fourth * fourth / 48;
}

polyad_status pd_find_mixed_components(const pd_sample_view *components,
                                       const polyad_tensor *covariance, bool *is_mixed) {
    const int64_t n = pd_view_width(components);
    PD_AUTO(pd_scope) scope = {0};
    pd_pair_moments moments;
    PD_TRY(pd_take_pair_moments(&scope, components, &moments));
    double cosines[TURNS];
    double sines[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        cosines[turn] = cos(M_PI / 2 * turn / TURNS);
        sines[turn] = sin(M_PI / 2 * turn / TURNS);
    }
    // The best of more pairs shows more by chance.
    const double least =
        (LEAST_EVIDENCE + 2 * log((double)n)) / (double)components->expected_samples;
    for (int64_t p = 0; p < n; p++) {
        for (int64_t q = 0; q < p; q++) {
            const pair_cumulants k = cumulants_of(&moments, covariance, p, q);
            if (fmax(fmax(k.fourth[0], k.fourth[4]), 3 * k.fourth[2]) > HEAVY_TAILS)
                continue;
            double contrasts[TURNS];
            for (int turn = 0; turn < TURNS; turn++) {
                contrasts[turn] = contrast_of(&k, cosines[turn], sines[turn]) +
                                  contrast_of(&k, -sines[turn], cosines[turn]);
                if (contrasts[turn] - contrasts[0] > fmax(least, LEAST_GAIN * contrasts[0]))
                    is_mixed[p] = is_mixed[q] = true;
            }
        }
    }
    return POLYAD_OK;
}
