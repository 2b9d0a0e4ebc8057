// Moments and cumulants of samples. Samples are rows, channels are columns, and averages divide by
// the number of samples. Results have the samples' type; long sums are kept in double precision.
// A sample that is NaN or infinite is refused with its place.
//
// That is POLYAD_ERROR_DATA, like too few samples, or a result that is too large or small for its
// type; a reader's own failure is passed on. Outputs follow dense.h.
// For T samples of J channels, memory does not grow with T.
#ifndef POLYAD_TENSOR_STATISTICS_H
#define POLYAD_TENSOR_STATISTICS_H

#include <polyad/tensor/symmetric.h>

// Writes samples `first`, `first` + 1, ... into the row-major matrix `block` and sets `*count` to
// how many: at most its rows, and 0 at the end. Sets `*ends_epoch` if a break in time follows
// them. Calls come in order from one thread, and start again from 0 for each pass.
typedef polyad_status polyad_reader(void *context, int64_t first, const polyad_tensor *block,
                                    int64_t *count, bool *ends_epoch);

// Replaces `values`, on every worker, with their sums over all workers. All must get the same bits.
// If a call has failed on one worker, this must fail on the others, or they would wait for ever.
typedef polyad_status polyad_summer(void *context, double *values, int64_t count);

// Processes or threads that each hold a consecutive part of the samples, in the order of their
// ranks. All make the same calls, and all get the result for all samples.
typedef struct {
    polyad_summer *sum; // NULL for one worker alone
    void *context;
    int rank, count;
    int64_t first; // the index of this worker's first sample among all
} polyad_workers;

// Consecutive samples.
typedef struct {
    int64_t first, count;
} polyad_span;

// Where samples come from: a matrix in memory, or a reader. It owns nothing.
typedef struct {
    polyad_tensor samples; // samples x channels; for a reader only its type and channels count
    int64_t epoch_length;  // in memory, time breaks after this many samples; 0 for never
    polyad_reader *read;
    void *context;
    polyad_workers workers;
    // Every statistic and fit skips the samples that either of these leaves out, whatever they
    // hold, and no lag crosses them. The spans rise, and number the samples among all workers'.
    const polyad_span *left_out;
    int64_t left_out_count;
    const bool *sample_mask; // true for each of this worker's samples that counts; NULL for all
    int64_t mask_length;
} polyad_source;

// A view of a samples x channels matrix, which must outlive it.
POLYAD_API polyad_source polyad_source_of(const polyad_tensor *samples);

// Samples from a reader, which is asked for a few megabytes at a time.
POLYAD_API polyad_source polyad_source_of_reader(polyad_type type, int64_t channels,
                                                 polyad_reader *read, void *context);

// The mean of each channel, which is exact for a constant one. One pass.
POLYAD_API polyad_status polyad_mean(const polyad_source *source, polyad_tensor *out);

// The channels x channels matrix E[x x'] of the centred samples, with ' the conjugate transpose.
// Cost: T J^2 / 2.
POLYAD_API polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out);

// lags x channels x channels: E[x(t + lag) x(t)'] of the centred samples, averaged over the pairs
// that lie within one epoch. Cost: T J^2 for each lag, and room for the samples of the longest.
POLYAD_API polyad_status polyad_lagged_covariances(const polyad_source *source, int64_t count,
                                                   const int64_t *lags, polyad_tensor *out);

// Welch's estimate for each column of a real matrix: (length / 2 + 1) x columns, in float64, from 0
// to half the rate. It averages segments of `length` rows, a power of two, which overlap by half,
// lose their means and are tapered by Hann's window. White noise gives its variance.
POLYAD_API polyad_status polyad_power_spectrum(const polyad_tensor *samples, int64_t length,
                                               polyad_tensor *out);

// The moment (not centred) and the cumulant of real samples, for orders from 1. Each sample costs
// two operations for each distinct entry, and memory does not grow with their number.
POLYAD_API polyad_status polyad_moment(const polyad_source *source, int order,
                                       polyad_symmetric *out);
POLYAD_API polyad_status polyad_cumulant(const polyad_source *source, int order,
                                         polyad_symmetric *out);

// Cum(z_i, z_j*, z_k, z_l*) of complex samples, circular or not, as a Hermitian matrix whose rows
// are the pairs i <= k and whose columns are the pairs j <= l, in lexicographic order. Cost: as for
// 2 J real channels at order 4.
POLYAD_API polyad_status polyad_complex_cumulant(const polyad_source *source, polyad_tensor *out);

// Keeps the mean and the central moments, up to an order, of samples that arrive in blocks. Results
// may be read at any time, and equal those of one call on all the samples to within rounding. A
// call that is refused or interrupted changes nothing. One thread at a time may use an accumulator.
typedef struct polyad_accumulator polyad_accumulator;

// The caller frees it. It holds a packed tensor of each order.
POLYAD_API polyad_status polyad_accumulator_new(polyad_type type, int64_t channels, int order,
                                                polyad_accumulator **out);
POLYAD_API void polyad_accumulator_free(polyad_accumulator *accumulator);

// Takes a samples x channels matrix of its type, at the cost of polyad_cumulant and a merge.
POLYAD_API polyad_status polyad_accumulator_add(polyad_accumulator *accumulator,
                                                const polyad_tensor *samples);

// Adds all that `other` has seen, and leaves `other` as it is. Both have one type, width and order.
// Cost: about 2^order times the distinct entries.
POLYAD_API polyad_status polyad_accumulator_merge(polyad_accumulator *accumulator,
                                                  const polyad_accumulator *other);

// All that it holds as a float64 vector, to store or to send to another process, and a new
// accumulator from such a vector, which the caller frees. Later releases will read it too.
POLYAD_API polyad_status polyad_accumulator_export(polyad_accumulator *accumulator,
                                                   polyad_tensor *state);
POLYAD_API polyad_status polyad_accumulator_import(const polyad_tensor *state,
                                                   polyad_accumulator **out);

// How many samples it has seen.
POLYAD_API int64_t polyad_accumulator_samples(const polyad_accumulator *accumulator);

// As polyad_moment, polyad_cumulant and polyad_complex_cumulant of all its samples, at about the
// cost of a merge.
POLYAD_API polyad_status polyad_accumulator_moment(polyad_accumulator *accumulator, int order,
                                                   polyad_symmetric *out);
POLYAD_API polyad_status polyad_accumulator_cumulant(polyad_accumulator *accumulator, int order,
                                                     polyad_symmetric *out);
POLYAD_API polyad_status polyad_accumulator_complex_cumulant(polyad_accumulator *accumulator,
                                                             polyad_tensor *out);

#endif
