// Channels that were cut off at the ends of their range.
#pragma once

#include <polyad/ica.h>

// Sets `is_serious`, and adds a note, if so many values were that no figure would hold.
polyad_status pd_find_clipping(const polyad_ica *model, const polyad_source *source,
                               bool *is_serious, polyad_notes *notes);
