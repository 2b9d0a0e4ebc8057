// The default: fitted densities wherever the samples determine them, and otherwise a method with
// fewer unknowns.
#include "ica/methods/method.h"

enum {
    MOST_FOR_JADE = 20,
    FEWEST_SAMPLES = 50,
    FEWEST_PER_COMPONENT = 15,         // to beat JADE, and twice as many to beat Picard
    FEWEST_FOR_COMPLEX_CUMULANTS = 100 // for each component, to match FastICA
};

static polyad_ica_method choose(const polyad_ica_options *options, polyad_type type,
                                int64_t components, int64_t samples) {
    if (options->score)
        return POLYAD_ICA_FASTICA;
    if (options->eigenmatrices)
        return POLYAD_ICA_JADE;
    if (pd_is_complex(type) && !pd_corrects_noise(options) && components > 2 &&
        samples < FEWEST_FOR_COMPLEX_CUMULANTS * components)
        return POLYAD_ICA_FASTICA;
    if (pd_is_complex(type) || pd_corrects_noise(options))
        return components <= MOST_FOR_JADE ? POLYAD_ICA_JADE : POLYAD_ICA_MD;
    const int64_t needed =
        components * FEWEST_PER_COMPONENT * (components <= MOST_FOR_JADE ? 1 : 2);
    if (samples >= pd_max(FEWEST_SAMPLES, needed))
        return POLYAD_ICA_ADAPTIVE;
    return components <= MOST_FOR_JADE ? POLYAD_ICA_JADE : POLYAD_ICA_PICARD;
}

const pd_ica_method PD_AUTOMATIC = {
    .info = {.name = "auto",
             .summary = "adaptive; with few or complex samples or a noise correction, jade, "
                        "picard, fastica or md",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE |
                        POLYAD_ACCEPTS_EIGENMATRICES | POLYAD_ACCEPTS_SCORE},
    .screens_samples = true,
    .choose = choose,
};
