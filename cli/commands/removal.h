// Which components polyad clean takes out.
#pragma once

#include "cli/recording/derived.h"

typedef struct {
    const char *option; // "remove" or "keep"
    index_list numbers; // from 1
    unsigned labels;    // a bit for each
} component_list;

// The text has numbers, ranges and labels between commas.
polyad_status component_list_parse(const char *option, const char *text, component_list *list);

// Labels are those of the summary beside the model, or else are found in the recording, of which
// `used` has the model's channels.
polyad_status choose_removed(const component_list *list, const char *folder,
                             const polyad_ica *model, const recording *used, const recording *whole,
                             index_list *removed);
