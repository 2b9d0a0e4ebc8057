// Files of electrodes' positions: EEGLAB's .locs, and BIDS's electrodes.tsv.
#pragma once

#include "cli/recording/recording.h"

// Gives the channels the positions that the file has under their names, and takes away any others.
polyad_status locations_read(const char *path, recording *data);
