// The algebraic start of dense CP.
#pragma once

#include "decomp/cp/terms.h"

// Neighbouring modes in three groups, of which the last may be empty.
typedef struct {
    int bounds[4];
    int64_t extent[3];
    int by_size[3]; // the groups, from the largest
} pd_grouping;

// The one whose two larger groups are most likely to have the full rank.
pd_grouping pd_group_modes(const pd_cp_target *layout, int64_t rank);

static inline bool pd_has_pencil(const pd_grouping *groups, int64_t rank) {
    return groups->extent[groups->by_size[1]] >= rank;
}

// What lies beyond the rank, if the groups had to be compressed; or else zeros.
typedef struct {
    double variance;  // of the entries that were cut off
    double strongest; // singular value
} pd_remainder;

// Unit vectors that are exact for an exact tensor, whatever its weights. x is row-major and in
// double precision. A matrix gets its singular vectors.
polyad_status pd_pencil_start(const polyad_tensor *x, const pd_grouping *groups, uint64_t seed,
                              pd_terms *terms, pd_remainder *remainder);
