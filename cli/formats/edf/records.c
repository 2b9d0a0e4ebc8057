// Chooses the length of a new file's records.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <sys/param.h>

enum {
    ADVISED_BYTES = 61440, // by the standard
    MOST_TRIED = 1 << 20
};

// In the order of their weight.
typedef enum {
    RATE_ERROR,
    EXCESS_BYTES,
    WASTE,
    PADDING,
    DISTANCE_FROM_SECOND,
    FLAWS
} flaw;

// As the header's field holds it, in ticks; 0 if it cannot.
static int64_t spellable(double seconds) {
    if (!(seconds < 9e7))
        return 0;
    int64_t last_place = 1;
    for (int64_t limit = 1; seconds >= (double)limit && last_place < EDF_TICKS; limit *= 10)
        last_place *= 10;
    return llround(seconds * EDF_TICKS / (double)last_place) * last_place;
}

static bool is_better(const double *flaws, const double *others) {
    int f = 0;
    while (f < FLAWS - 1 && flaws[f] == others[f])
        f++;
    return flaws[f] < others[f];
}

polyad_status edf_choose_records(const recording *data, edf_needs needs, edf_file *file) {
    double least[FLAWS] = {INFINITY};
    const double sample_bytes =
        (double)needs.unit_bytes * (double)data->length / (double)needs.unit;
    const double longest = fmax(10 * data->rate, 1000);
    for (int64_t k = 1; k <= MOST_TRIED && k * needs.unit_bytes < EDF_LARGEST_RECORD &&
                        (k == 1 || (double)(k * needs.unit) <= longest);
         k++) {
        const int64_t samples = k * needs.unit;
        const int64_t records = (data->length + samples - 1) / samples;
        const double seconds = (double)samples / data->rate;
        const int64_t ticks = spellable(seconds);
        const double error = fabs((double)ticks / EDF_TICKS / seconds - 1);
        const bool is_padded = records * samples > data->length;
        const int64_t list_bytes =
            needs.list_bytes / records + needs.longest_list + EDF_OWN_LIST_BYTES;
        const int64_t bytes = k * needs.unit_bytes + list_bytes;
        if (ticks == 0 || records > EDF_LARGEST_COUNT || bytes > EDF_LARGEST_RECORD ||
            (double)records * seconds > 1e11)
            continue;
        // A rate that must be rounded may be so by 1e-7, which is 9 ms a day.
        const double flaws[FLAWS] = {
            [RATE_ERROR] = error <= 1e-12 ? 0 : fmax(error, 1e-7),
            [EXCESS_BYTES] = (double)MAX(bytes - ADVISED_BYTES, 0),
            [WASTE] = (double)records * (double)needs.longest_list > 10 * sample_bytes + 1e6,
            [PADDING] = is_padded,
            [DISTANCE_FROM_SECOND] = seconds <= 1 + 0.5 / data->rate ? fabs(1 - seconds) : seconds};
        if (!is_better(flaws, least))
            continue;
        for (int f = 0; f < FLAWS; f++)
            least[f] = flaws[f];
        file->channel_samples = samples;
        file->records = records;
        file->duration = (double)ticks / EDF_TICKS;
    }
    if (least[RATE_ERROR] > 1e-3)
        return FAIL(POLYAD_ERROR_ARGUMENT,
                    "EDF cannot hold this many samples and annotations at %g Hz", data->rate);
    if (least[RATE_ERROR] > 0)
        NOTE("The rate of %.12g Hz becomes %.12g Hz, since EDF has 8 characters for it.",
             data->rate, (double)file->channel_samples / file->duration);
    return POLYAD_OK;
}
