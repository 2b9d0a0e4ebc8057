#include "ica/screening/screened_fit.h"

#include "decomp/notes.h"
#include "ica/screening/screening.h"

enum {
    MOST_REFITS = 3
};

// The samples that were left out may hold components that were asked for, or that the start has.
static bool lacks_components(polyad_status status) {
    return status == POLYAD_ERROR_DATA || status == POLYAD_ERROR_ARGUMENT;
}

// A spike in one channel is a fault that the caller should hear of, even if it is left out.
static polyad_status keep_spike(const polyad_ica_report *from, polyad_ica_report *to) {
    const polyad_note *note = polyad_notes_find(&from->notes, POLYAD_NOTE_SPIKE);
    if (!note || to->spike_sample >= 0)
        return POLYAD_OK;
    to->spike_sample = from->spike_sample;
    to->spike_channel = from->spike_channel;
    return pd_note(&to->notes, POLYAD_NOTE_SPIKE, "%s", note->text);
}

// A large burst can hide smaller ones, which the next fit then shows.
polyad_status pd_fit_screened(pd_fitter *fit, const polyad_source *source,
                              polyad_ica_options settings, polyad_ica *model) {
    PD_AUTO(pd_scope) scope = {0};
    PD_AUTO(polyad_ica) fitted = {0};
    pd_padding padding;
    pd_span_list bursts = {0};
    polyad_source rest;

    PD_TRY(pd_find_padding(&scope, source, &padding));
    PD_TRY(pd_source_without(&scope, source, padding.spans, &rest));
    bool is_unfinished = false;
    const polyad_status first = fit(&rest, settings, &is_unfinished, &fitted);
    bool is_silence = padding.dropout >= 0 && lacks_components(first);
    if (!is_silence)
        PD_TRY(first);
    if (!is_silence && fitted.report.convergence.stop != POLYAD_CANCELLED)
        PD_TRY(pd_is_silence(source, &padding, &fitted, &is_silence));
    if (is_silence) {
        padding.spans.count = 0;
        rest = *source;
        is_unfinished = false;
        polyad_ica_free(&fitted);
        PD_TRY(fit(&rest, settings, &is_unfinished, &fitted));
    }
    for (int round = 0; round < MOST_REFITS && fitted.report.convergence.stop != POLYAD_CANCELLED;
         round++) {
        pd_span_list found;
        PD_TRY(pd_find_bursts(&scope, &rest, &fitted, &found));
        const bool are_bursts = found.count > 0;
        if (!are_bursts)
            PD_TRY(pd_find_glitches(&scope, &rest, &fitted, &found));
        if (found.count == 0)
            break;
        PD_AUTO(polyad_ica) refitted = {0};
        polyad_source calm;
        bool is_still_unfinished = false;
        PD_TRY(pd_source_without(&scope, &rest, found, &calm));
        const polyad_status status = fit(&calm, settings, &is_still_unfinished, &refitted);
        if (lacks_components(status))
            break;
        PD_TRY(status);
        bool are_confirmed = are_bursts || refitted.report.convergence.stop == POLYAD_CANCELLED;
        if (!are_confirmed)
            PD_TRY(pd_confirm_glitches(&rest, &fitted, &refitted, &are_confirmed));
        if (!are_confirmed)
            break;
        if (!are_bursts)
            PD_TRY(keep_spike(&fitted.report, &refitted.report));
        polyad_ica_free(&fitted);
        PD_HAND_OVER(refitted, &fitted);
        rest = calm;
        is_unfinished = is_still_unfinished;
        PD_TRY(pd_add_spans(&scope, found, &bursts));
    }
    if (is_unfinished && fitted.report.convergence.stop != POLYAD_CANCELLED) {
        polyad_ica_free(&fitted);
        PD_TRY(fit(&rest, settings, NULL, &fitted));
    }
    PD_TRY(pd_report_left_out(padding.spans, bursts, &fitted.report));
    PD_HAND_OVER(fitted, model);
    return POLYAD_OK;
}
