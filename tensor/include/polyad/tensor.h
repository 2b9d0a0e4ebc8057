// Tensor algebra and higher-order statistics. The manual is docs/tensor.md.
#ifndef POLYAD_TENSOR_H
#define POLYAD_TENSOR_H

#include <polyad/tensor/arithmetic.h>
#include <polyad/tensor/dense.h>
#include <polyad/tensor/files.h>
#include <polyad/tensor/linalg.h>
#include <polyad/tensor/products.h>
#include <polyad/tensor/runtime.h>
#include <polyad/tensor/statistics.h>
#include <polyad/tensor/symmetric.h>

#endif
