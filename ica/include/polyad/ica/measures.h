// Beamformers, measures and bounds, for when the true mixing matrix is known.
//
// `mixing` and `estimate` are channels x sources, with independent columns and sources of unit
// variance; `unmixing` is sources x channels. Inputs may have any type. Outputs are float64, or
// complex128 where they can be complex. Row p of a result belongs to the estimate that best
// matches source p.
//
// Outputs follow dense.h. NaN, infinity or dependent columns give POLYAD_ERROR_DATA. Each call
// takes about channels x sources^2 multiplications, and channels^3 with a covariance.
#ifndef POLYAD_ICA_MEASURES_H
#define POLYAD_ICA_MEASURES_H

#include <polyad/ica/model.h>

// An unmixing matrix for a mixing matrix. Only MVDR needs the covariance of the samples.
POLYAD_API polyad_status polyad_beamform(polyad_beamformer kind, const polyad_tensor *mixing,
                                         const polyad_tensor *covariance, polyad_tensor *out);

// The estimate's columns in the order and phases that bring it closest to `mixing`, and the
// Frobenius norm of what still differs. With `unit_norm` all columns are normalized first. Either
// output may be NULL.
POLYAD_API polyad_status polyad_mixing_error(const polyad_tensor *estimate,
                                             const polyad_tensor *mixing, bool unit_norm,
                                             polyad_tensor *aligned, double *error);

// 0 for a perfect separation and at most 1, whatever the order and scale of the rows.
POLYAD_API polyad_status polyad_minimum_distance_index(const polyad_tensor *unmixing,
                                                       const polyad_tensor *mixing, double *index);
// 0 for a perfect separation and at most 1, whatever their order and phase.
POLYAD_API polyad_status polyad_amari_index(const polyad_tensor *unmixing,
                                            const polyad_tensor *mixing, double *index);

// Power ratios, not decibels. A ratio with nothing below it is infinite.
typedef struct {
    polyad_tensor isr;  // [p, q]: the power of source q in estimate p
    polyad_tensor sir;  // [p, q]: that of source p over that of source q
    polyad_tensor snr;  // [p]: that of source p over that of the noise
    polyad_tensor sinr; // [p]: that of source p over that of all else
} polyad_separation_quality;

// `noise_covariance` may be NULL for none. For other variances, scale the mixing vectors.
POLYAD_API polyad_status polyad_separation_measure(const polyad_tensor *unmixing,
                                                   const polyad_tensor *mixing,
                                                   const polyad_tensor *noise_covariance,
                                                   polyad_separation_quality *quality);

// Releases the four tensors, and empties them.
POLYAD_API void polyad_separation_quality_free(polyad_separation_quality *quality);

// Cardoso's P: the ISR of the estimate's LCMV filter.
POLYAD_API polyad_status polyad_rejection_rates(const polyad_tensor *estimate,
                                                const polyad_tensor *mixing, polyad_tensor *out);

// What the estimate's whitening allows any rotation after it. Theorem 3 bounds P[p, q] + P[q, p]
// from below, exactly for two sources; Theorem 4 bounds polyad_mixing_error.
POLYAD_API polyad_status polyad_interference_bound(const polyad_tensor *estimate,
                                                   const polyad_tensor *mixing, polyad_tensor *out);
POLYAD_API polyad_status polyad_mixing_error_bound(const polyad_tensor *estimate,
                                                   const polyad_tensor *mixing, bool unit_norm,
                                                   double *bound);

// Cardoso's results for many independent samples and white noise. A rate is the number of samples
// times the mean of P. A complex `mixing` stands for circular complex signals.

// noise_variance (M' M)^-1: all that the mixture and the noise do to any orthogonal method.
POLYAD_API polyad_status polyad_hardness(const polyad_tensor *mixing, double noise_variance,
                                         polyad_tensor *out);
// A lower bound on rate[p, q] + rate[q, p].
POLYAD_API polyad_status polyad_pairwise_bound(const polyad_tensor *mixing, double noise_variance,
                                               polyad_tensor *out);
// JADE's rates, to first order in the noise, from each source's k = E|s|^4 - 2 and
// l = E|s|^6 - (E|s|^4)^2. For real sources without noise, k = E s^4 - 3 and l also loses
// (E s^3)^2; with noise they are refused. A pair of Gaussian sources has an infinite rate.
POLYAD_API polyad_status polyad_jade_rates(const polyad_tensor *mixing, double noise_variance,
                                           const double *k, const double *l, polyad_tensor *out);

#endif
