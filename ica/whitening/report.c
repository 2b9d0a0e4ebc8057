#include "ica/whitening/report.h"

#include "decomp/notes.h"

#include <stdio.h>

static polyad_status note_constant_channels(const pd_spectrum *spectrum,
                                            const polyad_ica_options *options,
                                            polyad_notes *notes) {
    const int64_t count = spectrum->directions.extent[0] - spectrum->varying;
    if (count == 0)
        return POLYAD_OK;
    PD_AUTO(pd_scope) scope = {0};
    int64_t *constant = pd_scope_array(&scope, count, sizeof *constant);
    PD_TRY(scope.status);
    for (int64_t c = 0, listed = 0; listed < count; c++)
        if (spectrum->stats.peak[c] == 0)
            constant[listed++] = c;
    return pd_note(
        notes, POLYAD_NOTE_CONSTANT_CHANNEL,
        count == 1 ? "Channel %s is constant and adds no component."
                   : "Channels %s are constant and add no component.",
        pd_describe_list(count, constant, options->channel_names, options->numbering.first_index)
            .text);
}

static polyad_status note_count(const pd_whitening *whitening, polyad_notes *notes) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const int64_t count = whitening->signal.forward.extent[0];
    if (whitening->follows_start) {
        const bool is_doubtful = whitening->count_basis == PD_COUNT_DOUBTFUL;
        return pd_note(notes, is_doubtful ? POLYAD_NOTE_DOUBTFUL_RANK : POLYAD_NOTE_ESTIMATED_RANK,
                       "The start keeps only %" PRId64 " of %" PRId64 " directions. %s", count,
                       spectrum->rank,
                       is_doubtful ? "The rest may hold sources: fit without the start, or give "
                                     "the number of components."
                                   : "The rest look like noise.");
    }
    char preface[160] = "";
    if (whitening->counts_unasked)
        snprintf(preface, sizeof preface,
                 "There are only %" PRId64 " samples (rows) of %" PRId64 " channels (columns). ",
                 spectrum->stats.samples, spectrum->directions.extent[0]);
    if (whitening->count_basis == PD_COUNT_DOUBTFUL)
        return pd_note(notes, POLYAD_NOTE_DOUBTFUL_RANK,
                       "%sThe count of %" PRId64 " components is unsafe: the weakest directions "
                       "are not like white noise, and no gap parts them from the others.",
                       preface, count);
    if (whitening->count_basis == PD_COUNT_AT_GAP)
        return pd_note(notes, POLYAD_NOTE_ESTIMATED_RANK,
                       "%sThe noise is not white, so the %" PRId64
                       " components above a gap in the variances were taken.",
                       preface, count);
    if (whitening->drops_floor)
        return pd_note(notes, POLYAD_NOTE_ESTIMATED_RANK,
                       "The weakest %" PRId64
                       " directions are white noise, which would hide the sources in only %" PRId64
                       " samples. The %" PRId64 " components above them were taken.",
                       spectrum->rank - count, spectrum->stats.samples, count);
    if (whitening->counts_unasked && count < spectrum->rank)
        return pd_note(notes, POLYAD_NOTE_ESTIMATED_RANK,
                       "%sThe %" PRId64 " components that stand above their noise were taken.",
                       preface, count);
    return POLYAD_OK;
}

polyad_status pd_note_whitening(const pd_whitening *whitening, const polyad_ica_options *options,
                                polyad_notes *notes) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    PD_TRY(note_constant_channels(spectrum, options, notes));
    if (spectrum->rank < spectrum->spanned)
        PD_TRY(pd_note(
            notes, POLYAD_NOTE_LOWER_RANK,
            "Only %" PRId64 " of %" PRId64 " directions are stronger than rounding noise; %s.",
            spectrum->rank, spectrum->spanned,
            whitening->full.forward.extent[0] > spectrum->rank ? "weaker ones were kept, as asked"
                                                               : "the rest were dropped"));
    PD_TRY(note_count(whitening, notes));
    if (whitening->sensor_types > 1)
        PD_TRY(pd_note(notes, POLYAD_NOTE_STANDARDIZED,
                       "The channels are of %" PRId64 " types by their units or sizes, which were "
                       "weighed alike for the reduction.",
                       whitening->sensor_types));
    else if (whitening->standardized)
        PD_TRY(pd_note(notes, POLYAD_NOTE_STANDARDIZED,
                       "The channels were weighed alike for the reduction, so white noise means "
                       "noise in proportion to each."));
    if (spectrum->spike.sample < 0)
        return POLYAD_OK;
    return pd_note(
        notes, POLYAD_NOTE_SPIKE,
        "Sample %" PRId64
        " of channel %s is a spike, which may take a component for itself unless it is left out.",
        options->numbering.first_sample + spectrum->spike.sample,
        pd_describe_list(1, &spectrum->spike.channel, options->channel_names,
                         options->numbering.first_index)
            .text);
}

polyad_status pd_report_whitening(const pd_whitening *whitening, const polyad_ica_options *options,
                                  polyad_ica_report *report) {
    const pd_spectrum *spectrum = &whitening->spectrum;
    const int64_t channels = spectrum->directions.extent[0];
    report->samples = spectrum->stats.samples;
    report->rank = spectrum->rank;
    report->standardized = whitening->standardized;
    report->noise_variance = whitening->noise_variance;
    report->spike_sample = spectrum->spike.sample;
    report->spike_channel = spectrum->spike.channel;
    const polyad_tensor strengths =
        pd_vector_view(POLYAD_F64, spectrum->strengths, spectrum->spanned);
    PD_TRY(polyad_copy(&strengths, &report->spectrum));
    PD_TRY(pd_tensor_new(POLYAD_F64, 1, &channels, &report->deviation));
    for (int64_t c = 0; c < channels; c++)
        ((double *)report->deviation.data)[c] = spectrum->deviation[c] / spectrum->stats.scale[c];
    return pd_note_whitening(whitening, options, &report->notes);
}
