// The default: JADE while its cumulant is small, and above that a method that works from samples.
#include "ica/methods/method.h"

enum {
    MOST_FOR_JADE = 20
};

static polyad_ica_method choose(const polyad_ica_options *options, polyad_type type,
                                int64_t components) {
    if (options->score)
        return POLYAD_ICA_FASTICA;
    if (components <= MOST_FOR_JADE || pd_is_complex(type) || options->eigenmatrices)
        return POLYAD_ICA_JADE;
    return pd_corrects_noise(options) ? POLYAD_ICA_MD : POLYAD_ICA_PICARD;
}

const pd_ica_method PD_AUTOMATIC = {
    .info = {.name = "auto",
             .summary = "jade up to 20 components; above, picard, or md to correct for noise",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE |
                        POLYAD_ACCEPTS_EIGENMATRICES | POLYAD_ACCEPTS_SCORE},
    .screens_samples = true,
    .choose = choose,
};
