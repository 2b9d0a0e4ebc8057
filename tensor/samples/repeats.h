// The pass that counts samples which repeat the one before them in every channel.
#pragma once

#include "tensor/samples/kept.h"

// Workers exchange these as doubles.
typedef struct {
    double samples, repeats;
    double head, tail; // the lengths of the constant runs at the ends
} pd_repeats;

// Whether there may be a constant run at an end. It looks only where that takes no pass.
bool pd_may_end_constant(const polyad_source *source);

polyad_status pd_count_repeats(const polyad_source *source, pd_repeats *repeats);
