// A saved ICA: a folder from polyad ica, or an EEGLAB set that has one.
#pragma once

#include "cli/formats/formats.h"

// No output may then replace its files.
polyad_status model_read(const char *path, polyad_ica *model);

// The one that a recording's own file holds. If there is none, the model stays empty.
polyad_status model_in_file(const recording *data, polyad_ica *model);
