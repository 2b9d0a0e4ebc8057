// What the whitening found out about the samples, for a fit's report.
#pragma once

#include "ica/whitening/whitening.h"

// Fills the report's figures on the samples, and adds its notes on them.
polyad_status pd_report_whitening(const pd_whitening *whitening, const polyad_ica_options *options,
                                  polyad_ica_report *report);

// Those notes alone.
polyad_status pd_note_whitening(const pd_whitening *whitening, const polyad_ica_options *options,
                                polyad_notes *notes);
