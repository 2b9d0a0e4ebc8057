// Preparing runs and epochs for a fit. Outputs follow dense.h.
#ifndef POLYAD_ICA_RUNS_H
#define POLYAD_ICA_RUNS_H

#include <polyad/tensor.h>

// Runs that were recorded at different levels would add a source for each step between them. For
// `count` consecutive runs of these lengths, this gives what to subtract from each so that they
// share one level: count x channels, in double precision. A level is the run's mean, without any
// stretches that are flat or lie far from the others. All offsets are 0 if the levels differ much
// less than those stretches do, or if the runs have under 64 samples on average. It costs one pass
// more than polyad_whiten, and fails like that. The source has no other workers.
POLYAD_API polyad_status polyad_run_offsets(const polyad_source *source, int64_t count,
                                            const int64_t *lengths, polyad_tensor *out);

// Which of the modes 1 and 2 holds the samples of a three-way tensor with its epochs first. It is
// the longer, or 1 if they are equal; unless it alone clearly behaves like channels, whose
// neighbours differ by unlike amounts, and by the same in all epochs. That is looked for up to 1024
// indices, and 12 times the other's.
POLYAD_API polyad_status polyad_samples_mode(const polyad_tensor *epochs, int *mode);

#endif
