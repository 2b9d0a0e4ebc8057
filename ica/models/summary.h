// The summary.json that the command leaves beside a model. Format version 1 kept the units there.
#pragma once

#include "tensor/base/memory.h"

#define PD_SUMMARY_FILE "summary.json"

// Each list ends with NULL. All is zero if there is no summary, or it is not the command's.
typedef struct {
    const char **units, **files;
    int64_t unit_count;
    double rate, highpass;
} pd_model_summary;

// The scope owns the lists. Numbers are read in the calling thread's locale.
polyad_status pd_read_model_summary(pd_scope *scope, const char *folder, pd_model_summary *summary);
