// The checks of a CP model: in the summary, in print and on the page.
#pragma once

#include "cli/report/decomposition.h"

void add_scan(const polyad_cp_ranks *scan, decomposition *result);

// These follow the model's fit.
void add_consistency(const polyad_cp_model *model, decomposition *result);
void add_halves(const polyad_cp_halves *halves, decomposition *result);
// Takes the tensors.
void add_influence(polyad_cp_influence *influence, bool has_leverages, decomposition *result);
// Prints the first rows of a factor.
void add_scores(const polyad_tensor *factor, int mode, decomposition *result);
