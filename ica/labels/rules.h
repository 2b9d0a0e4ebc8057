// From a component's figures to its label.
#pragma once

#include "ica/labels/courses.h"

#include <polyad/ica/labels.h>

// Beside the public figures.
typedef struct {
    pd_spectral_shape shape;
    pd_beats beats;
    const char *eye_lead, *heart_lead;         // that gave the correlations
    const char *strongest;                     // channel, or NULL if it has no name
    bool is_eeg;                               // the recording has electrodes
    bool has_place, is_near_eyes, is_eye_lead; // the strongest channel
    bool has_witness;   // another electrode lies near the eyes, and would see a blink too
    double far_reach;   // the largest weight far from the eyes, over the strongest
    double local_share; // of the mixing vector's squares, in its strongest eighth
} pd_evidence;

void pd_choose_label(const pd_evidence *evidence, polyad_component_label *found);
