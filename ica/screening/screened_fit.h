// A fit that leaves out padding and bursts.
#pragma once

#include <polyad/ica.h>

typedef polyad_status pd_fitter(const polyad_source *source, polyad_ica_options settings,
                                polyad_ica *model);

polyad_status pd_fit_screened(pd_fitter *fit, const polyad_source *source,
                              polyad_ica_options settings, polyad_ica *model);
