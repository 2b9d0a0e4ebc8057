// The list of methods.
#include "ica/methods/method.h"

extern const pd_ica_method PD_AUTOMATIC, PD_HOEVD, PD_MD, PD_JADE, PD_STOTD, PD_PICARD, PD_PICARD_O,
    PD_FASTICA, PD_SOBI, PD_OVERCOMPLETE, PD_ADAPTIVE;

static const pd_ica_method *const METHODS[] = {
    [POLYAD_ICA_AUTO] = &PD_AUTOMATIC,
    [POLYAD_ICA_HOEVD] = &PD_HOEVD,
    [POLYAD_ICA_MD] = &PD_MD,
    [POLYAD_ICA_JADE] = &PD_JADE,
    [POLYAD_ICA_STOTD] = &PD_STOTD,
    [POLYAD_ICA_PICARD] = &PD_PICARD,
    [POLYAD_ICA_PICARD_O] = &PD_PICARD_O,
    [POLYAD_ICA_FASTICA] = &PD_FASTICA,
    [POLYAD_ICA_SOBI] = &PD_SOBI,
    [POLYAD_ICA_OVERCOMPLETE] = &PD_OVERCOMPLETE,
    [POLYAD_ICA_ADAPTIVE] = &PD_ADAPTIVE,
};

const pd_ica_method *pd_ica_method_of(polyad_ica_method method) {
    return (unsigned)method < sizeof METHODS / sizeof(void *) ? METHODS[method] : NULL;
}
