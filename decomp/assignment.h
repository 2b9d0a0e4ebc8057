// The linear assignment problem.
#pragma once

#include "tensor/dense/tensor.h"

// Gives each row of a finite float64 matrix its own column, so that the chosen entries have the
// largest sum. There are at least as many columns as rows.
polyad_status pd_assign(const polyad_tensor *gains, int64_t *column_of_row);
