// An average reference or an interpolation in float32 leaves a direction of 2 to 4 times the
// rounding noise, and of hundreds if offsets were then taken off. A mixture of condition 1e5 has a
// real one there, so a direction goes only if it lies below a gap and gives a sign of its origin.
#include "ica/whitening/rounding.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/moments.h"

#include <math.h>

static const double GAP = 10;
static const double MOST_WITHOUT_SIGN = 8;
static const double MOST_IF_WHITE = 500; // a condition of 1e4 leaves at least 840
static const double MOST_IF_SUM = 500; // for each root of the channels, which share a mean's error
static const double MOST_STRAY = 1e-3; // of the sum's weights, in the directions that are kept

// A direction's strength against another noise, which is `factor` times these levels.
static double strength_against(const pd_spectrum *spectrum, int64_t i, const double *levels,
                               double factor) {
    double squares = 0;
    for (int64_t c = 0; c < spectrum->directions.extent[0]; c++)
        if (spectrum->noise[c] > 0)
            squares += pd_squared_magnitude(pd_entry(&spectrum->directions, c, i) *
                                            (factor * levels[c] / spectrum->noise[c]));
    return spectrum->strengths[i] / sqrt(squares);
}

// The sum of the channels in their own units, as a unit vector of weights on samples / noise.
typedef struct {
    polyad_tensor weights, coordinates; // rows; the latter along the spectrum's directions
    bool is_dropped;                    // it lies outside the directions that are kept
    double strength;
} channel_sum;

static polyad_status find_sum(pd_scope *scope, const pd_spectrum *spectrum, int64_t kept,
                              channel_sum *sum) {
    const polyad_tensor *directions = &spectrum->directions;
    sum->weights = pd_scope_matrix(scope, directions->type, 1, directions->extent[0]);
    sum->coordinates = pd_scope_matrix(scope, directions->type, 1, directions->extent[1]);
    PD_TRY(scope->status);
    for (int64_t c = 0; c < directions->extent[0]; c++)
        pd_set_entry(&sum->weights, 0, c, spectrum->noise[c] / spectrum->stats.scale[c]);
    pd_scale(1 / pd_norm(&sum->weights), &sum->weights, &sum->weights);
    PD_TRY(pd_matmul(&sum->weights, directions, &sum->coordinates));
    const polyad_tensor stray = pd_range(&sum->coordinates, 1, 0, kept);
    sum->is_dropped = pd_norm(&stray) < MOST_STRAY;
    sum->strength = 0;
    for (int64_t i = kept; i < directions->extent[1]; i++)
        sum->strength =
            hypot(sum->strength, cabs(pd_entry(&sum->coordinates, 0, i)) * spectrum->strengths[i]);
    return POLYAD_OK;
}

// Whether the directions from `kept` on are white, while those before them are not.
static polyad_status is_white_tail(const polyad_source *source, const pd_spectrum *spectrum,
                                   int64_t kept, bool *is_white) {
    const int64_t first = pd_max(kept - 8, 0);
    const int64_t count = pd_min(spectrum->rank, kept + 8) - first;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor filters =
        pd_scope_matrix(&scope, spectrum->directions.type, count, pd_channels(source));
    double *correlations = pd_scope_array(&scope, count, sizeof *correlations);
    PD_TRY(scope.status);
    PD_TRY(pd_principal_filters(spectrum, first, &filters));
    pd_sample_view view = pd_standard_view(source, &spectrum->stats);
    view.projection = &filters;
    PD_TRY(pd_autocovariances(&view, 1, (int64_t[]){1}, correlations));
    const double chance = 0.05 + 3 / sqrt((double)spectrum->stats.samples);
    double strong = 0;
    *is_white = true;
    for (int64_t i = 0; i < count; i++) {
        if (first + i < kept)
            strong += fabs(correlations[i]) / (double)(kept - first);
        else
            *is_white &= fabs(correlations[i]) < chance;
    }
    *is_white &= strong > 0.2 + chance;
    return POLYAD_OK;
}

static double most_strength(const pd_spectrum *spectrum) {
    return MOST_IF_SUM * sqrt((double)spectrum->varying);
}

static polyad_status is_rounding(const polyad_source *source, const pd_spectrum *spectrum,
                                 int64_t kept, bool *is_so) {
    const double strength = strength_against(spectrum, kept, spectrum->arithmetic_noise, 1);
    *is_so = false;
    if (strength > most_strength(spectrum))
        return POLYAD_OK;
    for (int64_t c = 0; c < pd_channels(source); c++)
        if (pd_loses_signal(spectrum, kept, c))
            return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    channel_sum sum;
    PD_TRY(find_sum(&scope, spectrum, kept, &sum));
    *is_so = strength < MOST_WITHOUT_SIGN ||
             (sum.is_dropped && GAP * sum.strength > spectrum->strengths[kept]);
    if (*is_so ||
        strength_against(spectrum, kept, spectrum->typical_deviation, FLT_EPSILON) > MOST_IF_WHITE)
        return POLYAD_OK;
    return is_white_tail(source, spectrum, kept, is_so);
}

polyad_status pd_drop_arithmetic(const polyad_source *source, pd_spectrum *spectrum) {
    for (int64_t kept = spectrum->rank - 1;
         kept > 0 && spectrum->strengths[kept] < most_strength(spectrum); kept--) {
        bool drops = false;
        if (spectrum->strengths[kept - 1] > GAP * spectrum->strengths[kept])
            PD_TRY(is_rounding(source, spectrum, kept, &drops));
        spectrum->rank = drops ? kept : spectrum->rank;
    }
    return POLYAD_OK;
}

// W - (W g) f / (f g), with g a signal that is common to all channels, and f the filter that sums
// them, less its stray part. The samples give f nothing but rounding.
polyad_status pd_ignore_reference(const pd_spectrum *spectrum, const polyad_tensor *forward) {
    const int64_t kept = forward->extent[0];
    const int64_t channels = forward->extent[1];
    if (kept == spectrum->spanned)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    channel_sum sum;
    PD_TRY(find_sum(&scope, spectrum, kept, &sum));
    if (!sum.is_dropped)
        return POLYAD_OK;
    const polyad_tensor common = pd_scope_matrix(&scope, forward->type, 1, channels);
    const polyad_tensor response = pd_scope_matrix(&scope, forward->type, kept, 1);
    PD_TRY(scope.status);
    const polyad_tensor directions = pd_range(&spectrum->directions, 1, 0, kept);
    const polyad_tensor adjoint = pd_transposed(&directions);
    const polyad_tensor stray = pd_range(&sum.coordinates, 1, 0, kept);
    pd_scale(-1, &stray, &stray);
    PD_TRY(pd_matmul_with(PD_CONJUGATE_B | PD_ACCUMULATE, &stray, &adjoint, &sum.weights));
    for (int64_t c = 0; c < channels; c++) {
        const double noise = spectrum->noise[c];
        pd_set_entry(&common, 0, c, noise > 0 ? spectrum->stats.scale[c] : 0);
        pd_set_entry(&sum.weights, 0, c, noise > 0 ? pd_entry(&sum.weights, 0, c) / noise : 0);
    }
    PD_TRY(pd_matmul_adjoint(forward, &common, &response));
    pd_scale(-1 / pd_dot(&sum.weights, &common), &response, &response);
    // Channels in a far smaller unit have no part in the sum, and would magnify its rounding.
    if (!(pd_norm(&response) * fmax(sum.strength, 1) < MOST_STRAY))
        return POLYAD_OK;
    return pd_matmul_with(PD_ACCUMULATE, &response, &sum.weights, forward);
}
