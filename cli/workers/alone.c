#include "cli/workers/workers.h"

void workers_start(void) {}

polyad_workers workers_get(void) {
    return (polyad_workers){.count = 1};
}

bool workers_finish(polyad_status status) {
    return status != POLYAD_OK;
}
