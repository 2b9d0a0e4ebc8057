// The processes that share a run. A build has either mpi.c or alone.c.
#pragma once

#include <polyad/tensor.h>

void workers_start(void);

// This process among them, with its first sample still to be set.
polyad_workers workers_get(void);

// Says whether this process is the one to report its failure.
bool workers_finish(polyad_status status);
