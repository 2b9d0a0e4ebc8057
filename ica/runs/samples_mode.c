// Let x be the difference of two epochs, in which any evoked response cancels; d_i the mean of
// |x[i + 1] - x[i]|^2 along a mode; and u_i = log(d_{i+1} / d_i). Time is much the same from one
// step to the next, so its u is mostly chance. Channels have sizes and distances of their own, so
// their u is the same in two halves of the epochs.
#include "tensor/dense/check.h"
#include "tensor/samples/levels.h"

#include <polyad/ica/runs.h>

#include <math.h>

enum {
    FEWEST_SAMPLES = 8,
    MOST_CHANNELS = 1024,
    MOST_PER_SAMPLE = 12, // channels
    MOST_ENTRIES = 1 << 20
};

// The median sizes of the sum and of the difference of the two halves' u, over so many indices.
typedef struct {
    double both, chance;
    int64_t count;
} roughness;

static void add_steps(const polyad_tensor *epochs, int64_t first, int mode, double *squares) {
    polyad_tensor pair[] = {pd_select(epochs, 0, first), pd_select(epochs, 0, first + 1)};
    for (int e = 0; mode == 2 && e < 2; e++)
        pair[e] = pd_transposed(&pair[e]);
    for (int64_t j = 0; j < pair->extent[1]; j++) {
        pd_scalar last = pd_entry(&pair[0], 0, j) - pd_entry(&pair[1], 0, j);
        for (int64_t i = 1; i < pair->extent[0]; i++) {
            const pd_scalar value = pd_entry(&pair[0], i, j) - pd_entry(&pair[1], i, j);
            const double square = pd_squared_magnitude(value - last);
            squares[i - 1] += isfinite(square) ? square : 0;
            last = value;
        }
    }
}

static roughness roughness_of(const polyad_tensor *epochs, int mode) {
    double squares[2][MOST_CHANNELS] = {0};
    const int64_t pairs = epochs->extent[0] / 2;
    const int64_t used =
        pd_min(pairs, pd_max(MOST_ENTRIES / (2 * epochs->extent[1] * epochs->extent[2]), 2));
    for (int64_t p = 0; p < used; p++)
        add_steps(epochs, 2 * pd_piece_start(pairs, used, p), mode, squares[p % 2]);
    int64_t count = 0;
    for (int64_t i = 0; i + 2 < epochs->extent[mode]; i++) {
        const double even = log(squares[0][i + 1] / squares[0][i]);
        const double odd = log(squares[1][i + 1] / squares[1][i]);
        squares[0][count] = fabs(even + odd);
        squares[1][count] = fabs(even - odd);
        count += isfinite(even + odd);
    }
    return count > 0
               ? (roughness){pd_median(squares[0], count), pd_median(squares[1], count), count}
               : (roughness){NAN, NAN, 0};
}

// In standard errors of the logarithm of a ratio of two such medians.
static double significance(roughness of) {
    return log(of.both / of.chance) * sqrt((double)of.count) / 1.9;
}

polyad_status polyad_samples_mode(const polyad_tensor *epochs, int *mode) {
    PD_TRY(pd_check_order("epochs", epochs, 3));
    PD_REQUIRE_POINTER(mode);
    const int longer = epochs->extent[2] > epochs->extent[1] ? 2 : 1;
    const int shorter = 3 - longer;
    *mode = longer;
    if (epochs->extent[longer] > MOST_CHANNELS ||
        epochs->extent[shorter] < pd_max(FEWEST_SAMPLES, epochs->extent[longer] / MOST_PER_SAMPLE))
        return POLYAD_OK;
    const roughness own = roughness_of(epochs, longer);
    if (!(significance(own) > 3.5))
        return POLYAD_OK;
    const roughness other = roughness_of(epochs, shorter);
    if (other.both < fmax(2 * other.chance, own.both / 8))
        *mode = shorter;
    return POLYAD_OK;
}
