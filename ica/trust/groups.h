// The groups of components that cannot be told apart.
#pragma once

#include <polyad/ica.h>

// Adds a note on each to the trust.
polyad_status pd_note_inseparable_groups(const polyad_ica_report *report, polyad_ica_trust *trust);

// Adds the note "Components ... <predicate>.", if any is listed.
polyad_status pd_note_components(const polyad_ica_report *report, polyad_note_code code,
                                 const bool *is_listed, const char *predicate,
                                 polyad_ica_trust *trust);
