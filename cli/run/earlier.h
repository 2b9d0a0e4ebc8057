// The results that an earlier run left in a folder.
#pragma once

#include <stdbool.h>

#define SUMMARY_FILE "summary.json"

// Whether the folder has a summary.json that this command did not write.
bool has_foreign_summary(const char *folder);

// The files that this command's own summary there lists, and that have names which it gives. The
// list ends with NULL.
const char **earlier_results(const char *folder);
