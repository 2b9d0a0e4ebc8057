// Annotations, and the breaks in time that some of them stand for.
#pragma once

#include "cli/recording/recording.h"

// In any case, and before anything but a small letter: "bad" starts "BAD_blink", not "badge".
bool starts_with_word(const char *text, const char *word);

// A "boundary" annotation, as EEGLAB calls it, lies at most a sample before the stretch after it.
bool is_boundary(const char *text);
void break_at_boundaries(recording *data);
void mark_breaks(recording *data);

// break_at_boundaries puts the breaks in order.
void add_break(recording *data, int64_t sample);
void add_annotation(recording *data, annotation mark);

// Annotations stay with their samples.
void change_rate(double rate, recording *data);

// The rising spans that annotations such as "BAD_blink" cover.
polyad_span *bad_spans(const recording *data, int64_t *count);
// With breaks around these too, so that a filter spreads nothing of them.
recording apart_from_bad_spans(const recording *data);
