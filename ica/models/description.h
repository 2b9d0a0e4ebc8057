// model.txt: the format line, and then lines of a key, a blank and a value. The keys "name", "unit"
// and "scales" come once for each channel or not at all. Version 1 has bare names only.
#pragma once

#include "ica/models/parts.h"

#include <stdio.h>

// Both take numbers in the calling thread's locale. The context is a model.
polyad_status pd_write_description(const void *context, FILE *file);

// Gives the text after the format line.
polyad_status pd_open_description(pd_scope *scope, const char *path, char **text, int *version);

// Adds what that text says to a model that has its tensors.
polyad_status pd_read_description(const char *path, char *text, int version, polyad_ica *model);
