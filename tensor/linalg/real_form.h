// A complex matrix as the real one of twice its size that does the same to the parts, and back.
#pragma once

#include "tensor/dense/tensor.h"

void pd_real_form(const polyad_tensor *matrix, const polyad_tensor *real);
void pd_complex_form(const polyad_tensor *real, const polyad_tensor *matrix);
