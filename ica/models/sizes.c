// A block is refused if a channel is quiet or loud nearly throughout, and more so or for longer
// than in all the samples of the fit. So no stretch of those is refused.
#include "ica/models/sizes.h"

#include "tensor/linalg/matrix.h"
#include "tensor/samples/window_ranges.h"

#include <math.h>

enum {
    FEWEST_ROWS = 2 * PD_WINDOW,
    PAIRS = 8
};

// Units differ by 1000 or more, and a usual window ranges over 1 to 5 deviations.
static const double QUIET = 0.02;
static const double LOUD = 300;
static const double MARGIN = 10;
static const double BURST = 5; // deviations
static const double MOST_SOURCE_GAIN = 100;
static const double MOST_REMOVAL_GAIN = 5;

polyad_status pd_model_measure(const polyad_source *source, const pd_spectrum *spectrum,
                               polyad_ica *model) {
    const int64_t channels = pd_channels(source);
    PD_TRY(pd_tensor_new(POLYAD_F64, 2, (int64_t[]){channels, PD_SCALE_COLUMNS}, &model->scales));
    for (int64_t c = 0; c < channels; c++)
        *pd_at(&model->scales, c, PD_SCALE_DEVIATION) =
            spectrum->typical_deviation[c] / spectrum->stats.scale[c];
    return pd_survey_windows(source, QUIET, LOUD, &model->scales);
}

// False too if someone has rescaled the matrices by hand.
static bool has_scales(const polyad_ica *model) {
    for (int64_t c = 0; model->scales.data && c < model->mean.extent[0]; c++) {
        const polyad_tensor row = pd_select(&model->mixing, 0, c);
        const double size = pd_norm(&row);
        const double deviation = *pd_at(&model->scales, c, PD_SCALE_DEVIATION);
        if (LOUD * size > deviation &&
            size < LOUD * fmax(deviation, *pd_at(&model->scales, c, PD_SCALE_WIDEST)))
            return true;
    }
    return false;
}

// A model that has none knows its deviations from the mixing matrix, but nothing of quiet
// stretches. A part of a recording is then refused only if it is 10,000 times too small.
static polyad_tensor scales_of(pd_scope *scope, const polyad_ica *model, bool is_whole) {
    if (has_scales(model))
        return pd_view(&model->scales);
    const polyad_tensor scales =
        pd_scope_matrix(scope, POLYAD_F64, model->mean.extent[0], PD_SCALE_COLUMNS);
    for (int64_t c = 0; scales.data && c < scales.extent[0]; c++) {
        const polyad_tensor row = pd_select(&model->mixing, 0, c);
        double *own = pd_at(&scales, c, 0);
        const double deviation = own[PD_SCALE_DEVIATION] = pd_norm(&row);
        own[PD_SCALE_NARROWEST] = is_whole ? deviation : 1e-3 * deviation;
        own[PD_SCALE_WIDEST] = own[PD_SCALE_QUIET] = INFINITY;
        own[PD_SCALE_LOUD] = 0;
    }
    return scales;
}

// Of one channel's windows that are not flat.
typedef struct {
    double seen, quiet, narrower, loud, wider;
} tally;

static void count_window(double range, const polyad_tensor *scales, int64_t c, tally *found) {
    const double deviation = *pd_at(scales, c, PD_SCALE_DEVIATION);
    const double widest = *pd_at(scales, c, PD_SCALE_WIDEST);
    if (!(range > 0 && range < INFINITY && deviation > 0))
        return;
    found->seen++;
    if (range < QUIET * deviation) {
        found->quiet++;
        found->narrower += MARGIN * range < *pd_at(scales, c, PD_SCALE_NARROWEST);
    } else if (range > LOUD * (widest > 0 && widest < 3 * deviation ? widest : 3 * deviation)) {
        found->loud++;
        found->wider += range > MARGIN * widest;
    }
}

typedef struct {
    int64_t smaller, larger; // channels
    bool is_suspect;         // some were quiet or loud in enough windows for a closer look
} verdict;

static verdict judge_windows(const polyad_tensor *samples, const polyad_tensor *scales,
                             int64_t windows, double *ranges, tally *tallies) {
    const int64_t channels = samples->extent[1];
    for (int64_t c = 0; c < channels; c++)
        tallies[c] = (tally){0};
    for (int64_t w = 0; w < windows; w++) {
        const polyad_tensor window =
            pd_range(samples, 0, (samples->extent[0] - PD_WINDOW) * w / (windows - 1), PD_WINDOW);
        pd_window_ranges(&window, ranges);
        for (int64_t c = 0; c < channels; c++)
            count_window(ranges[c], scales, c, &tallies[c]);
    }
    verdict result = {0};
    for (int64_t c = 0; c < channels; c++) {
        const tally *own = &tallies[c];
        result.is_suspect |= 2 * own->quiet > own->seen || own->loud > 0;
        if (own->seen < 2)
            continue;
        result.smaller += own->quiet >= 0.9 * own->seen &&
                          (own->narrower >= 0.9 * own->seen ||
                           own->quiet > 2 * *pd_at(scales, c, PD_SCALE_QUIET) + 4);
        result.larger +=
            2 * own->loud > own->seen &&
            (2 * own->wider > own->seen || own->loud > 2 * *pd_at(scales, c, PD_SCALE_LOUD) + 4);
    }
    return result;
}

static polyad_status check_units(const polyad_ica *model, const polyad_tensor *samples,
                                 const polyad_tensor *scales) {
    const int64_t channels = samples->extent[1];
    const int64_t all = samples->extent[0] / PD_WINDOW;
    PD_AUTO(pd_scope) scope = {0};
    double *ranges = pd_scope_array(&scope, 2 * channels, sizeof *ranges);
    tally *tallies = pd_scope_array(&scope, channels, sizeof *tallies);
    PD_TRY(scope.status);
    verdict found = judge_windows(samples, scales, pd_min(2 + all / 32, 16), ranges, tallies);
    if (found.is_suspect)
        found = judge_windows(samples, scales, all, ranges, tallies);
    // A dead channel harms little, but a huge one spreads to all the others.
    int64_t varying = 0;
    for (int64_t c = 0; c < channels; c++)
        varying += *pd_at(scales, c, PD_SCALE_DEVIATION) > 0;
    const bool is_larger = found.larger > varying / (scales->data == model->scales.data ? 64 : 4);
    if (!is_larger && found.smaller < pd_max(1 + (varying > 1), varying / 16))
        return POLYAD_OK;
    return PD_FAIL(POLYAD_ERROR_DATA,
                   "%" PRId64 " of the %" PRId64
                   " channels are hundreds of times %s than the model's, as if in another unit; "
                   "state their units, or as the scale how many of the model's units make one of "
                   "theirs, even if that is 1",
                   is_larger ? found.larger : found.smaller, channels,
                   is_larger ? "larger" : "smaller");
}

static double row_size(const polyad_tensor *x, int64_t row) {
    const polyad_tensor entries = pd_select(x, 0, row);
    return pd_norm(&entries) / sqrt((double)x->extent[1]);
}

// Tries the filters on the differences of some pairs of samples, in which offsets cancel.
static polyad_status check_gain(const polyad_tensor *samples, const polyad_tensor *scales,
                                const polyad_tensor *filters, const polyad_tensor *expansion) {
    const int64_t channels = samples->extent[1];
    // Far enough apart for a slow signal to change, but seldom across the step between two runs.
    const int64_t apart = pd_max(samples->extent[0] / 128, PD_WINDOW);
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor both = pd_scope_matrix(&scope, filters->type, (int64_t)2 * PAIRS, channels);
    const polyad_tensor sources = pd_scope_matrix(&scope, filters->type, PAIRS, filters->extent[0]);
    double *weights = pd_scope_array(&scope, channels, sizeof *weights);
    PD_TRY(scope.status);
    const polyad_tensor changes = pd_range(&both, 0, 0, PAIRS);
    const polyad_tensor later = pd_range(&both, 0, PAIRS, PAIRS);
    for (int i = 0; i < 2; i++) {
        polyad_tensor spread = pd_range(samples, 0, i * apart, PAIRS);
        spread.stride[0] *= (samples->extent[0] - apart) / PAIRS;
        pd_copy(&spread, i ? &later : &changes);
    }
    pd_map_tensors(PD_COMBINE, M_SQRT1_2, &changes, -M_SQRT1_2, &later, &changes);
    PD_TRY(pd_matmul(&changes, (polyad_tensor[]){pd_transposed(filters)}, &sources));
    const double limit = expansion ? MOST_REMOVAL_GAIN : MOST_SOURCE_GAIN;
    if (!(pd_norm(&sources) > limit * sqrt((double)filters->extent[0])))
        return POLYAD_OK;

    // Bursts that were left out of the fit may point anywhere, and are cleaned all the same.
    bool had_bursts = true;
    for (int64_t c = 0; c < channels; c++) {
        const double deviation = *pd_at(scales, c, PD_SCALE_DEVIATION);
        const double widest = *pd_at(scales, c, PD_SCALE_WIDEST);
        weights[c] = deviation > 0 ? 1 / deviation : 0;
        had_bursts &= widest >= 4 * BURST * deviation && isfinite(widest);
    }
    pd_scale_mode(&changes, 1, weights, &changes);
    if (expansion) {
        PD_TRY(pd_matmul(&sources, expansion, &later));
        pd_scale_mode(&later, 1, weights, &later);
    }
    int blown_up = 0;
    for (int i = 0; i < PAIRS; i++)
        blown_up +=
            row_size(&sources, i) > limit && !(had_bursts && row_size(&changes, i) > BURST) &&
            row_size(expansion ? &later : &sources, i) > limit * fmax(1, row_size(&changes, i));
    if (2 * blown_up < PAIRS)
        return POLYAD_OK;
    return PD_FAIL(POLYAD_ERROR_DATA,
                   "the result would be far larger than the samples, which vary in a direction "
                   "that was nearly empty in the fit, as under another reference; give them the "
                   "fit's reference, or a scale of 1 to go on");
}

polyad_status pd_check_sizes(const polyad_ica *model, const polyad_tensor *samples,
                             const polyad_tensor *filters, const polyad_tensor *expansion,
                             bool is_whole) {
    if (model->takes_any_size || samples->extent[0] < FEWEST_ROWS)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    const polyad_tensor scales = scales_of(&scope, model, is_whole);
    PD_TRY(scope.status);
    PD_TRY(check_units(model, samples, &scales));
    return check_gain(samples, &scales, filters, expansion);
}
