// What a report keeps of the options, so that the fit can be repeated on other samples.
#pragma once

#include <polyad/ica.h>

// One allocation, for free(), holds the copy and all that it points to.
polyad_status pd_keep_options(const polyad_ica_options *options, int64_t channels,
                              polyad_ica_options **kept);
