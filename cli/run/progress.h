// The progress line on a terminal, and stopping on Ctrl-C.
#pragma once

#include "cli/run/failure.h"

#include <polyad/decomp.h>

// Until progress_finish, a signal to stop ends the process at once. The line appears only for a
// run of over half a second.
void progress_start(bool shows_line);
// Clears the line, so that other text may follow.
void progress_finish(void);

// `stage` is a literal, such as "fitting".
void progress_stage(const char *stage);
void progress_share(int64_t done, int64_t total);
polyad_progress progress_iteration;

// From now on a signal only makes check_signals fail, so that half-written files are removed.
void defer_signals(void);
polyad_status check_signals(void);
// Ends the process as the deferred signal would have, if there was one.
void obey_signals(void);
