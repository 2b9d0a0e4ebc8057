// Decompositions of tensors and of stacks of them. The manual is docs/decompositions.md.
#ifndef POLYAD_DECOMP_H
#define POLYAD_DECOMP_H

#include <polyad/decomp/diagonalize.h>
#include <polyad/decomp/iteration.h>

#endif
