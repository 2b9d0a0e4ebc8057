// The report on a fit: a row of plots for each component.
#pragma once

#include "cli/recording/derived.h"
#include "cli/report/profile.h"
#include "cli/run/files.h"

typedef struct {
    const recording *data;
    const polyad_ica *model;
    const json_t *summary;
    profiles seen;
    polyad_maps maps; // empty without positions
} ica_page;

// `data` is what the model was fitted to.
polyad_status ica_page_make(const recording *data, const polyad_ica *model, const json_t *summary,
                            ica_page *page);
stream_writer ica_page_write;
