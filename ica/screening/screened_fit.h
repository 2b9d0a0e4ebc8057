// A fit that leaves out padding and bursts.
#pragma once

#include <polyad/ica.h>

// `is_unfinished` is as in pd_ica_problem.
typedef polyad_status pd_fitter(const polyad_source *source, polyad_ica_options settings,
                                bool *is_unfinished, polyad_ica *model);

polyad_status pd_fit_screened(pd_fitter *fit, const polyad_source *source,
                              polyad_ica_options settings, polyad_ica *model);
