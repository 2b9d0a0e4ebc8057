// A table's file as UTF-8.
#pragma once

#include "cli/run/files.h"

// The text is kept, lacks any byte order mark and ends with a NUL. `encoding` may be NULL.
polyad_status read_text(const char *path, const char *encoding, const char **start,
                        const char **end);
