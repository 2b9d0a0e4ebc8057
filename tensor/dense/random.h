// Random numbers as a function of a seed and a counter, so that threads need share no state.
#pragma once

#include "tensor/dense/tensor.h"

// Another seed, unrelated to `seed` and to that of any other index.
uint64_t pd_random_stream(uint64_t seed, uint64_t index);

// As polyad_random_normal, for a checked output.
void pd_random_normal(uint64_t seed, const polyad_tensor *out);
