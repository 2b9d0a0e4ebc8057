// Numbers in a matrix's margins that are no entries, such as wavelengths above and beside spectra.
#pragma once

#include "cli/recording/recording.h"

// Each must be more in order than the lines of entries beside it. The matrix is of float64.
bool first_row_is_axis(const polyad_tensor *matrix);
bool first_column_is_axis(const polyad_tensor *matrix, bool has_headings, bool has_row_axis);
