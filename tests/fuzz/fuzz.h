// What the libFuzzer targets share. A target may fail with a status, but never crash or leak.
#pragma once

#include "cli/formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// A path in a folder that is removed at exit; and such a file with this content.
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const uint8_t *bytes, size_t size);

// Reads a recording. What can be read is written in this format, and must then be readable again.
void read_and_rewrite(const char *path, const read_options *options, const char *extension);
