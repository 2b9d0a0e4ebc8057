#include "cli/report/profile.h"

#include "cli/report/page.h"

#include <math.h>
#include <sys/param.h>

enum {
    EXCERPT_SECONDS = 5,
    SHORTEST_EXCERPT = 200,
    LONGEST_EXCERPT = 10000,
    LONGEST_SEGMENT = 512,
    MOST_SEGMENTS = 64
};

static void tally_block(const block_walk *walk, profiles *made) {
    const int64_t parts = parts_of(walk->data->type);
    const int64_t stride = walk->data->width * parts;
    const int64_t length = walk->data->length;
    for (int64_t start = walk->first, end = 0; start < walk->first + walk->count; start = end) {
        const int64_t slot = start * made->slots / length;
        end = MIN(((slot + 1) * length + made->slots - 1) / made->slots, walk->first + walk->count);
        for (int64_t j = 0; j < made->count; j++) {
            source_profile *source = &made->sources[j];
            const double *values = walk->values + j * parts;
            double low = source->lows[slot];
            double high = source->highs[slot];
            for (int64_t t = start - walk->first; t < end - walk->first; t++) {
                const double value = values[t * stride];
                const double bin =
                    (value + HISTOGRAM_REACH) * ((HISTOGRAM_BINS - 1) / (2.0 * HISTOGRAM_REACH)) +
                    0.5;
                source->histogram[(int)MAX(MIN(bin, HISTOGRAM_BINS - 1), 0)]++;
                low = MIN(low, value);
                high = MAX(high, value);
            }
            source->lows[slot] = low;
            source->highs[slot] = high;
        }
    }
}

static polyad_status tally(const recording *sources, profiles *made) {
    for (int64_t j = 0; j < made->count; j++) {
        for (int slot = 0; slot < ENVELOPE_SLOTS; slot++) {
            made->sources[j].lows[slot] = INFINITY;
            made->sources[j].highs[slot] = -INFINITY;
        }
    }
    AUTO(block_walk) walk = {.data = sources};
    while (block_walk_next(&walk))
        tally_block(&walk, made);
    return walk.status;
}

// On segments spread over the recording.
static polyad_status find_spectra(const recording *sources, int64_t length, profiles *made) {
    const int64_t segments = MIN(2 * sources->length / length - 1, MOST_SEGMENTS);
    AUTO(polyad_tensor) room = {0};
    AUTO(polyad_tensor) powers = {0};
    for (int64_t s = 0; s < segments; s++) {
        polyad_tensor segment;
        TRY(recording_view(sources, (sources->length - length) * s / MAX(segments - 1, 1), length,
                           &room, &segment));
        segment = range_of(&segment, 1, 0, made->count);
        segment = polyad_matrix_view(POLYAD_F64, real_parts(&segment), length, made->count);
        TRY(polyad_power_spectrum(&segment, length, &powers));
        for (int64_t j = 0; j < made->count; j++)
            for (int64_t k = 0; k < made->frequencies; k++)
                made->sources[j].spectrum[k] += value_at(&powers, k, j) / (double)segments;
    }
    // White noise of unit variance lies at 0 dB.
    for (int64_t j = 0; j < made->count; j++)
        for (double *power = made->sources[j].spectrum;
             power < made->sources[j].spectrum + made->frequencies; power++)
            *power = 10 * log10(fmax(*power, 1e-8));
    return POLYAD_OK;
}

static polyad_status take_excerpt(const recording *sources, int64_t j, polyad_tensor *room,
                                  profiles *made) {
    source_profile *source = &made->sources[j];
    int64_t peak = 0;
    for (int64_t slot = 0; slot < made->slots; slot++)
        if (fmax(source->highs[slot], -source->lows[slot]) >
            fmax(source->highs[peak], -source->lows[peak]))
            peak = slot;
    const int64_t middle = (2 * peak + 1) * sources->length / (2 * made->slots);
    source->excerpt_start =
        MAX(MIN(middle - made->excerpt_length / 2, sources->length - made->excerpt_length), 0);
    polyad_tensor excerpt;
    TRY(recording_view(sources, source->excerpt_start, made->excerpt_length, room, &excerpt));
    excerpt = range_of(&excerpt, 1, j, 1);
    source->excerpt = real_parts(&excerpt);
    return POLYAD_OK;
}

polyad_status profiles_make(const recording *sources, int64_t count, profiles *made) {
    int64_t segment = 2;
    while (segment < LONGEST_SEGMENT && 8 * segment <= sources->length)
        segment *= 2;
    const double shown = sources->rate > 0 ? EXCERPT_SECONDS * sources->rate : 1000;
    *made = (profiles){
        .count = count,
        .slots = MIN(ENVELOPE_SLOTS, sources->length),
        .frequencies = segment / 2 + 1,
        .excerpt_length =
            MIN((int64_t)fmin(fmax(shown, SHORTEST_EXCERPT), LONGEST_EXCERPT), sources->length),
        .sources = KEPT(source_profile, count)};
    TRY(tally(sources, made));
    AUTO(polyad_tensor) room = {0};
    for (int64_t j = 0; j < count; j++) {
        made->sources[j].spectrum = KEPT(double, made->frequencies);
        TRY(take_excerpt(sources, j, &room, made));
    }
    return find_spectra(sources, segment, made);
}
