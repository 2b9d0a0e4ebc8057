// The parts of a model.
#pragma once

#include "tensor/dense/check.h"

#include <polyad/ica.h>

// Its tensors; and its names, units, rate and filter.
polyad_status pd_check_model(const polyad_ica *model);
polyad_status pd_check_labels(const polyad_ica *model);
polyad_status pd_check_given_labels(const polyad_ica_options *options, int64_t channels);
polyad_status pd_check_lines(const char *what, const char *const *lines, int64_t count);

// That x has a column for each of the matrix's, and is real or complex like it.
polyad_status pd_check_input(const char *name, const polyad_tensor *x, const polyad_tensor *matrix);

// These make copies, of lists that may be NULL. Units that are all empty count as none.
polyad_status pd_copy_lines(const char *const *lines, int64_t count, char ***copy);
polyad_status pd_model_set_units(const char *const *units, polyad_ica *model);
polyad_status pd_model_label(const polyad_ica_options *options, polyad_ica *model);
