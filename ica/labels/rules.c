// The first rule that fits decides. They are plain thresholds, not a trained classifier.
#include "ica/labels/rules.h"

#include <stdarg.h>
#include <stdio.h>

const char *polyad_label_name(polyad_label label) {
    static const char *const NAMES[] = {NULL, "eye", "heart", "muscle", "line", "channel"};
    return (unsigned)label <= POLYAD_LABEL_CHANNEL ? NAMES[label] : NULL;
}

__attribute__((format(printf, 3, 4))) static void
give(polyad_component_label *found, polyad_label label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found->reason, sizeof found->reason, format, arguments);
    va_end(arguments);
    found->label = label;
}

// A channel's name may be too long to quote.
static const char *brief(const char *name) {
    return name && snprintf(NULL, 0, "%s", name) <= 40 ? name : "one channel";
}

void pd_choose_label(const pd_evidence *evidence, polyad_component_label *found) {
    const bool is_at_eyes = (evidence->is_near_eyes && evidence->far_reach <= 0.5) ||
                            (!evidence->has_place && found->eye_correlation >= 0.7);
    const bool is_stray = found->focality >= 0.95 && !evidence->is_eye_lead &&
                          (evidence->has_witness || !evidence->has_place);
    const bool is_eye =
        found->eye_correlation >= 0.4 && is_at_eyes && found->slow_share >= 0.5 && !is_stray;
    const bool is_local = evidence->local_share >= 0.7;
    const bool is_broad = evidence->shape.peak_share < 0.4 && evidence->shape.beta_share < 0.25;
    // On a sparse cap a muscle reaches one electrode, but an electrode's own noise does not rise.
    const bool is_rising = is_broad && found->fast_ratio >= 2;
    // Under electrodes, a heart that keeps time may be paced.
    const bool is_machine = evidence->beats.keeps_time && !evidence->is_eeg;
    if (found->line_share >= 0.5)
        give(found, POLYAD_LABEL_LINE, "%.0f%% of its power is at %.0f Hz and its multiples",
             100 * found->line_share, evidence->shape.line_frequency);
    else if (found->heart_correlation >= 0.6)
        give(found, POLYAD_LABEL_HEART, "it correlates %.2f with %s", found->heart_correlation,
             brief(evidence->heart_lead));
    else if (found->periodicity >= 0.6 && !is_machine && !(is_eye && is_local))
        give(found, POLYAD_LABEL_HEART,
             "it beats %.0f times a minute, regularly for %.0f%% of the time",
             evidence->beats.per_minute, 100 * found->periodicity);
    else if (is_eye)
        give(found, POLYAD_LABEL_EYE, "it is slow%s, and correlates %.2f with %s",
             evidence->is_near_eyes ? " and strongest near the eyes" : "", found->eye_correlation,
             brief(evidence->eye_lead));
    else if (evidence->is_eeg && found->focality >= 0.9 && !is_rising)
        give(found, POLYAD_LABEL_CHANNEL, "%.0f%% of it lies in %s", 100 * found->focality,
             brief(evidence->strongest));
    else if (evidence->is_eeg && (is_rising || (is_broad && is_local && found->fast_ratio >= 0.5)))
        give(found, POLYAD_LABEL_MUSCLE,
             "its power is broad, and %.2g times as dense above 25 Hz as from 3 to 15",
             found->fast_ratio);
}
