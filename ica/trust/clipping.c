// Clipped samples lie on the faces of a box, whose axes draw the components towards them. The
// result can look independent, so the clipping itself is looked for: many samples at a channel's
// extreme. Discrete sources and rounding also bring that, but then those samples are all the same,
// or none lies near, or the next value is about as common.
#include "ica/trust/clipping.h"

#include "decomp/notes.h"
#include "tensor/samples/probes.h"

#include <math.h>

enum {
    RUNS = 64,
    RUN_LENGTH = 32,
    MOST_VALUES = 1 << 22,
    EXCESS = 3,
    SHORTEST_PART = 128,
    FINE_LEVELS = 1000, // in a range, with which extremes seldom repeat by chance
    BANDS = 16          // in a channel's range; the outermost is near its extreme
};

static const double MOST_CLIPPED = 0.003; // of all values

static bool differ(const polyad_tensor *probes, int64_t first, int64_t second) {
    for (int64_t c = 0; c < probes->extent[0]; c++)
        if (*pd_at(probes, c, first) != *pd_at(probes, c, second))
            return true;
    return false;
}

// At the end of channel c's range where sample `extreme` lies.
static int64_t count_clipped(const polyad_tensor *probes, int64_t c, int64_t extreme,
                             double range) {
    const double *values = pd_at(probes, c, 0);
    int64_t equal = 0;
    int64_t near = 0;
    bool vary = false;
    double step = INFINITY; // to the nearest other value
    int64_t nearest = 0;
    for (int64_t t = 0; t < probes->extent[1]; t++) {
        if (values[t] == values[extreme]) {
            equal++;
            vary = vary || differ(probes, t, extreme);
        } else {
            const double distance = fabs(values[t] - values[extreme]);
            near += distance * BANDS < range;
            nearest = distance < step ? 1 : nearest + (distance == step);
            step = fmin(step, distance);
        }
    }
    return vary && equal >= EXCESS * nearest && near > 0 && EXCESS * equal > near ? equal : 0;
}

// `sign` chooses the end of the range. Runs that were levelled each have an extreme of their own,
// so `in_parts` judges an extreme among the probes that it spans, and searches the rest again.
static int64_t count_at_end(const polyad_tensor *probes, int64_t c, double sign, double range,
                            bool in_parts) {
    const int64_t length = probes->extent[1];
    const double *values = pd_at(probes, c, 0);
    int64_t first = 0;
    int64_t last = 0;
    for (int64_t t = 1; t < length; t++) {
        first = sign * values[t] > sign * values[first] ? t : first;
        last = values[t] == values[first] ? t : last;
    }
    const bool repeats = first < last;
    if (!in_parts)
        return repeats ? count_clipped(probes, c, first, range) : 0;
    const polyad_tensor spanned = pd_range(probes, 1, first, last + 1 - first);
    int64_t count = repeats ? count_clipped(&spanned, c, 0, range) : 0;
    const int64_t rest = repeats ? last + 1 : length / 2;
    const polyad_tensor sides[] = {pd_range(probes, 1, 0, repeats ? first : rest),
                                   pd_range(probes, 1, rest, length - rest)};
    for (int i = 0; i < 2; i++)
        count +=
            sides[i].extent[1] >= SHORTEST_PART ? count_at_end(&sides[i], c, sign, range, true) : 0;
    return count;
}

static int64_t count_in_channel(const polyad_tensor *probes, int64_t c) {
    const double *values = pd_at(probes, c, 0);
    double lowest = values[0];
    double highest = values[0];
    double step = INFINITY;
    for (int64_t t = 1; t < probes->extent[1]; t++) {
        const double change = fabs(values[t] - values[t - 1]);
        lowest = values[t] < lowest ? values[t] : lowest;
        highest = values[t] > highest ? values[t] : highest;
        step = change > 0 && change < step ? change : step;
    }
    const double range = highest - lowest;
    int64_t count = 0;
    for (int sign = -1; sign <= 1; sign += 2)
        count +=
            pd_max(count_at_end(probes, c, sign, range, false),
                   step * FINE_LEVELS < range ? count_at_end(probes, c, sign, range, true) : 0);
    return count;
}

polyad_status pd_find_clipping(const polyad_ica *model, const polyad_source *source,
                               bool *is_serious, polyad_notes *notes) {
    const int64_t width = pd_real_channels(source);
    PD_AUTO(pd_scope) scope = {0};
    polyad_tensor probes;
    int64_t *channels = pd_scope_array(&scope, width, sizeof *channels);
    PD_TRY(pd_take_probes(
        &scope, &(pd_sample_view){.source = source, .expected_samples = model->report.samples},
        RUNS, pd_max(1, pd_min(RUN_LENGTH, MOST_VALUES / RUNS / width)), &probes));
    int64_t count = 0;
    double share = 0;
    for (int64_t c = 0; c < width; c++) {
        const int64_t clipped = count_in_channel(&probes, c);
        const int64_t channel = c / pd_parts(source->samples.type);
        if (clipped && (count == 0 || channels[count - 1] != channel))
            channels[count++] = channel;
        share += (double)clipped / (double)polyad_tensor_size(&probes);
    }
    *is_serious = share > MOST_CLIPPED;
    if (!*is_serious)
        return POLYAD_OK;
    return pd_note(notes, POLYAD_NOTE_CLIPPED,
                   "About %.1f%% of all values are clipped, in channel%s %s. That biases the "
                   "components by an amount that the samples do not show.",
                   100 * share, count > 1 ? "s" : "",
                   pd_describe_list(count, channels, (const char *const *)model->channel_names,
                                    model->report.numbering.first_index)
                       .text);
}
