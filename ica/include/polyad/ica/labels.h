// What the components of a physiological recording may be, by plain rules. See docs/labels.md.
#ifndef POLYAD_ICA_LABELS_H
#define POLYAD_ICA_LABELS_H

#include <polyad/ica/model.h>

// What a component may be.
typedef enum {
    POLYAD_LABEL_NONE,
    POLYAD_LABEL_EYE,
    POLYAD_LABEL_HEART,
    POLYAD_LABEL_MUSCLE,
    POLYAD_LABEL_LINE,
    POLYAD_LABEL_CHANNEL,
} polyad_label;

// "eye", "heart", "muscle", "line" or "channel"; NULL for no label, and past the last.
POLYAD_API const char *polyad_label_name(polyad_label label);

// A component's label, and the figures behind it. One that could not be taken is NaN.
typedef struct {
    polyad_label label;
    double eye_correlation;   // the largest with an EOG lead, or with the frontal electrodes
    double heart_correlation; // the largest with an ECG lead
    double periodicity;       // the share of the time in regular beats, of 40 to 170 a minute
    double slow_share;        // of the power from 1 Hz on, that below 5 Hz
    double fast_ratio;        // the power's density from 25 to 100 Hz, over that from 3 to 15
    double line_share;        // of the power, that in peaks at 50 or 60 Hz and their multiples
    double focality;          // the share of the mixing vector's squares in its strongest channel
    char reason[160];         // for the label, as a phrase; or empty
} polyad_component_label;

// What is known of a recording beyond its model. Zero means the default.
typedef struct {
    double rate; // in Hz; by default the model's
    // Of the model's channels, as in scalp.h; by default the model's, or else from their names.
    const polyad_tensor *positions;
    // Further channels of the same samples. These and the model's are leads if their names have
    // EOG, or ECG or EKG.
    const polyad_source *leads;
    const char *const *lead_names;
} polyad_label_options;

// Fills a label for each component, from at most the first ten minutes that the source does not
// leave out. A complex model, and samples without a rate of 20 Hz to 20 kHz, get none.
POLYAD_API polyad_status polyad_ica_label(const polyad_ica *model, const polyad_source *source,
                                          const polyad_label_options *options,
                                          polyad_component_label *labels);

#endif
