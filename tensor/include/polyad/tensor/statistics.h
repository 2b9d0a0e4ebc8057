// Moments and cumulants of samples. Samples are rows, channels are columns, and averages divide by
// the number of samples. Results have the samples' type; long sums are kept in double precision.
// A sample that is NaN or infinite is refused with its place.
#ifndef POLYAD_TENSOR_STATISTICS_H
#define POLYAD_TENSOR_STATISTICS_H

#include <polyad/tensor/symmetric.h>

// Writes samples `first`, `first` + 1, ... into the row-major matrix `block` and sets `*count` to
// how many: at most its rows, and 0 at the end. Sets `*ends_epoch` if a break in time follows
// them. Calls come in order from one thread, and start again from 0 for each pass.
typedef polyad_status polyad_reader(void *context, int64_t first, const polyad_tensor *block,
                                    int64_t *count, bool *ends_epoch);

// Where samples come from: a matrix in memory, or a reader. It owns nothing.
typedef struct {
    polyad_tensor samples; // samples x channels; for a reader only its type and channels count
    int64_t epoch_length;  // in memory, time breaks after this many samples; 0 for never
    polyad_reader *read;
    void *context;
} polyad_source;

POLYAD_API polyad_source polyad_source_of(const polyad_tensor *samples);
POLYAD_API polyad_source polyad_source_of_reader(polyad_type type, int64_t channels,
                                                 polyad_reader *read, void *context);

// The mean of each channel.
POLYAD_API polyad_status polyad_mean(const polyad_source *source, polyad_tensor *out);

// The channels x channels matrix E[x x'] of the centred samples, with ' the conjugate transpose.
POLYAD_API polyad_status polyad_covariance(const polyad_source *source, polyad_tensor *out);

// The cumulant of real samples. Each sample costs two operations for each distinct entry, and
// memory does not grow with their number.
POLYAD_API polyad_status polyad_cumulant(const polyad_source *source, int order,
                                         polyad_symmetric *out);

#endif
