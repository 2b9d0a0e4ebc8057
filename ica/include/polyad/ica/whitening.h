// Whitening on its own: the first stage of every ICA fit. The manual is docs/linalg.md.
#ifndef POLYAD_ICA_WHITENING_H
#define POLYAD_ICA_WHITENING_H

#include <polyad/ica/model.h>

// Which of the matrices that whiten is taken.
typedef enum {
    POLYAD_WHITEN_PCA, // to the principal components, the strongest first
    POLYAD_WHITEN_ZCA, // symmetric: to the white channels that are nearest to the given ones
} polyad_whitening_kind;

// All but the kind are as in polyad_ica_options. The default count is the rank.
typedef struct {
    polyad_whitening_kind kind;
    int64_t components;
    double variance_share;
    bool count_by_mdl;
    bool standardize;
    const double *rounding_steps;
    const char *const *channel_names, *const *units;
    polyad_numbering numbering;
} polyad_whitening_options;

// z = whitening (x - mean) is white, and mean + colouring z gives back the part of x that was kept.
// z has an entry for each component, or under ZCA for each channel. The tensors are in double
// precision.
typedef struct {
    polyad_tensor mean, whitening, colouring;
    polyad_tensor variances; // of the principal components that were kept; real and falling
    int64_t samples;         // without those that were left out
    int64_t rank;            // the directions that are stronger than rounding noise
    polyad_notes notes;
} polyad_whitening;

// `options` may be NULL. Free the result with polyad_whitening_free; a call that fails leaves it
// untouched. Samples that are not finite, constant or too few give POLYAD_ERROR_DATA. Cost: T I^2
// for T samples of I channels.
POLYAD_API polyad_status polyad_whiten(const polyad_source *source,
                                       const polyad_whitening_options *options,
                                       polyad_whitening *result);
POLYAD_API void polyad_whitening_free(polyad_whitening *whitening);

// Samples x channels to white ones, and back, as polyad_ica_transform and its inverse.
POLYAD_API polyad_status polyad_whitening_transform(const polyad_whitening *whitening,
                                                    const polyad_tensor *samples,
                                                    polyad_tensor *out);
POLYAD_API polyad_status polyad_whitening_inverse_transform(const polyad_whitening *whitening,
                                                            const polyad_tensor *white,
                                                            polyad_tensor *out);

#endif
