// The groups of components that cannot be told apart.
#pragma once

#include <polyad/ica.h>

// Adds a note on each to the trust.
polyad_status pd_note_inseparable_groups(const polyad_ica_report *report, polyad_ica_trust *trust);
