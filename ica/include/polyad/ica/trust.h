// How far to trust a fit, without knowing the truth.
#ifndef POLYAD_ICA_TRUST_H
#define POLYAD_ICA_TRUST_H

#include <polyad/ica/model.h>

// Whether the estimated interference of two components can be trusted, and if not why.
typedef enum {
    POLYAD_PAIR_TRUSTED,
    // The two components cannot be told apart, because:
    POLYAD_PAIR_GAUSSIAN,        // neither differs clearly from a Gaussian
    POLYAD_PAIR_EQUAL_CUMULANTS, // their magnitudes are too alike for HOEVD
    POLYAD_PAIR_TOO_MIXED,       // the estimated interference is above 0.05
    // They may be separated, but the estimate would not hold, because:
    POLYAD_PAIR_DEPENDENT,  // they are far from independent
    POLYAD_PAIR_UNSTEADY,   // the samples are too few, too slow, or ruled by one event
    POLYAD_PAIR_UNASSESSED, // the method has no estimate
    // One of them is no source, because:
    POLYAD_PAIR_UNSTABLE,      // its stability is under 0.9
    POLYAD_PAIR_FALSE_OPTIMUM, // it is still mixed with some other component
    POLYAD_PAIR_CLIPPED,       // the channels are, which biases every component
    POLYAD_PAIR_DROWNED,       // it may be mostly sensor noise
} polyad_pair_verdict;

// "trusted", "gaussian", "equal cumulants", "too mixed", "dependent", "unsteady", "unassessed",
// "unstable", "false optimum", "clipped" or "drowned".
POLYAD_API const char *polyad_pair_verdict_name(polyad_pair_verdict verdict);

// The result of polyad_ica_assess. Its first two fields are components x components.
typedef struct {
    // float64: the expected power of source q in component p, relative to p's own. It is NaN unless
    // the pair is trusted, and 0 on the diagonal.
    polyad_tensor interference;
    polyad_pair_verdict *verdicts; // row-major and symmetric
    polyad_notes notes;
    // float64, for each component: the least correlation among itself and its versions from two
    // halves of the samples. It is 0 if a half allows no fit.
    polyad_tensor stability;
} polyad_ica_trust;

// Takes the source that the model was fitted to, with the same samples left out. The variance of
// the method's estimating equations is taken across blocks of samples, so it holds for serially
// correlated ones too. Cost: two fits of half the samples and three passes; memory does not grow
// with the samples. A loaded model is refused. Free the result with polyad_ica_trust_free.
POLYAD_API polyad_status polyad_ica_assess(const polyad_ica *model, const polyad_source *source,
                                           polyad_ica_trust *trust);
POLYAD_API void polyad_ica_trust_free(polyad_ica_trust *trust);

#endif
