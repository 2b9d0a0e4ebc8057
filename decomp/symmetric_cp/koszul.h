// The Koszul flattening of a tensor of order 3 (Landsberg and Ottaviani 2013), which bounds ranks
// above the dimension J. From five random combinations A_i of the slices, it has the block +-A_i in
// the row of each triple of 0..4 and the column of that triple without i. Each term adds at most 6
// to the rank of this 10 J x 10 J matrix.
#pragma once

#include "tensor/symmetric/symmetric.h"

typedef struct {
    int64_t bound;     // no exact fit has a lower rank
    bool is_deficient; // its rank is lower than noise would make it
    int64_t gap;       // the terms before its last clear gap, as noise on them would leave; or 0
    double noise;      // relative, that the values after that gap show
} pd_koszul_rank;

// For a tensor of norm about 1, in double precision.
polyad_status pd_koszul_rank_of(const polyad_symmetric *a, double rounding, pd_koszul_rank *rank);
