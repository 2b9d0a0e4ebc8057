// What the fits of a scan say about the rank.
#pragma once

#include "decomp/observed.h"

#include <polyad/decomp/cp_checks.h>

typedef struct {
    const polyad_tensor *x;
    const pd_observed *data;
    double entries;               // that are observed
    const polyad_cp_model *below; // of the rank below the first, or NULL if that is 0
} pd_scan_facts;

// The highest rank that a scan tries by default.
int64_t pd_highest_rank(const pd_scan_facts *facts);

// Sets the last candidate's gain.
polyad_status pd_measure_gain(const pd_scan_facts *facts, polyad_cp_ranks *scan);

// Whether higher ranks are unlikely to change the suggestion.
bool pd_scan_is_settled(const pd_scan_facts *facts, const polyad_cp_ranks *scan);

// Sets the suggestion, its criterion, its reason and the notes.
polyad_status pd_suggest_rank(const pd_scan_facts *facts, polyad_cp_ranks *scan);
