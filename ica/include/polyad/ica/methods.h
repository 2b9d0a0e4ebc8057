// The methods that separate whitened samples, and what each accepts.
#ifndef POLYAD_ICA_METHODS_H
#define POLYAD_ICA_METHODS_H

#include <polyad/decomp.h>

// The method of a fit. docs/ica_methods.md compares them.
typedef enum {
    POLYAD_ICA_AUTO, // one of the others, chosen by the samples and the options
    POLYAD_ICA_HOEVD,
    POLYAD_ICA_MD,
    POLYAD_ICA_JADE,
    POLYAD_ICA_STOTD,
    POLYAD_ICA_PICARD,
    POLYAD_ICA_PICARD_O,
    POLYAD_ICA_FASTICA,
    POLYAD_ICA_SOBI,
    POLYAD_ICA_OVERCOMPLETE,
    POLYAD_ICA_ADAPTIVE,
} polyad_ica_method;

// FastICA's contrast.
typedef enum {
    POLYAD_SCORE_LOG_COSH,
    POLYAD_SCORE_EXP,
    POLYAD_SCORE_CUBE,
} polyad_score;

// The samples and options that only some methods accept.
typedef enum {
    POLYAD_ACCEPTS_COMPLEX = 1 << 0,
    POLYAD_ACCEPTS_NOISE = 1 << 1, // white_noise and noise_covariance
    POLYAD_ACCEPTS_ORDER_3 = 1 << 2,
    POLYAD_ACCEPTS_EIGENMATRICES = 1 << 3,
    POLYAD_ACCEPTS_FROM_SAMPLES = 1 << 4,
    POLYAD_ACCEPTS_SCORE = 1 << 5,
    POLYAD_ACCEPTS_LAGS = 1 << 6,            // only such a method minds the breaks between epochs
    POLYAD_ACCEPTS_MORE_COMPONENTS = 1 << 7, // than channels; its filters are always MVDR's
} polyad_ica_feature;

// A method's name, limits and defaults.
typedef struct {
    const char *name;    // such as "jade" or "picard-o"
    const char *summary; // one line
    unsigned accepts;    // a sum of polyad_ica_feature
    // Of real samples at order 4. 0 if the chosen method or the options set it.
    int64_t most_components;
    // The defaults; 0 for a method that does not iterate, and for POLYAD_ICA_AUTO.
    double tolerance;
    int64_t max_iterations;
    int64_t most_complex_components; // as above; also 0 if it takes no complex samples
} polyad_ica_method_info;

// NULL past the last method, so a loop from POLYAD_ICA_AUTO lists them all.
POLYAD_API const polyad_ica_method_info *polyad_ica_method_describe(polyad_ica_method method);

// A method's name, and back. An unknown name is refused with the known ones.
POLYAD_API const char *polyad_ica_method_name(polyad_ica_method method);
POLYAD_API polyad_status polyad_ica_method_parse(const char *name, polyad_ica_method *method);

// A feature in lower case and without its prefix, such as "order_3"; NULL for anything else.
POLYAD_API const char *polyad_ica_feature_name(polyad_ica_feature feature);

#endif
