// Counting the variances that stand above a floor of noise.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const double *variances; // falling
    int64_t count;
    double samples; // as many independent ones as would estimate the noise's covariance as well
    bool is_complex;
    bool is_rough; // the floor is level only to within a factor of 2
} pd_scree;

typedef enum {
    PD_COUNT_PLAIN,    // by number or share, or above a floor that looks white
    PD_COUNT_AT_GAP,   // the floor is not white, but a gap parts the sources from it
    PD_COUNT_DOUBTFUL, // neither
} pd_count_basis;

// The count from `least` on that has the minimum description length.
int64_t pd_count_by_mdl(const pd_scree *scree, int64_t least);

// Tests that count against the floor that it leaves, and lowers it where that has misled it.
pd_count_basis pd_confirm_count(const pd_scree *scree, int64_t *count);

// Whether that count leaves a floor of at least this many variances that is white, and far below
// it.
bool pd_has_plain_floor(const pd_scree *scree, int64_t count, int64_t fewest);
