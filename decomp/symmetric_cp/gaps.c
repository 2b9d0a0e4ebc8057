#include "decomp/symmetric_cp/gaps.h"

#include "tensor/base/integers.h"
#include "tensor/linalg/matrix.h"

#include <math.h>

enum {
    FOLLOWING = 6 // drops, whose mean is the measure of chance
};

static double drop(pd_sequence sequence, int64_t from, int64_t to) {
    return log(fmax(fabs(sequence.values[from]), 1e-17) / fmax(fabs(sequence.values[to]), 1e-17));
}

double pd_gap_strength(pd_sequence sequence, int64_t kept) {
    const int64_t following = pd_min(FOLLOWING, sequence.count - 1 - kept);
    const double usual =
        following > 0 ? fmax(drop(sequence, kept, kept + following), 0) / (double)following : 0;
    const double margin = sequence.is_smooth ? 0.05 : 0.25;
    const double at_the_end = (sequence.ends_loosely ? 5 : 1.5) / pow((double)(following + 1), 1.3);
    return drop(sequence, kept - 1, kept) / fmax(fmin(3.5 * usual, 4) + margin, at_the_end);
}

int64_t pd_last_clear_gap(pd_sequence sequence, int64_t lowest, int64_t highest) {
    for (int64_t kept = pd_min(highest, sequence.count - 1); kept >= lowest; kept--)
        if (pd_gap_strength(sequence, kept) >= 1)
            return kept;
    return 0;
}

double pd_noise_after(pd_sequence sequence, int64_t kept) {
    const int64_t rest = sequence.count - kept;
    return sqrt(pd_real_dot(rest, sequence.values + kept, sequence.values + kept)) *
           (double)sequence.count / (double)rest;
}
