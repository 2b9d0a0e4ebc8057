// Decompositions of tensors and of stacks of them. The manual is docs/decompositions.md.
#ifndef POLYAD_DECOMP_H
#define POLYAD_DECOMP_H

#include <polyad/decomp/cp.h>
#include <polyad/decomp/cp_checks.h>
#include <polyad/decomp/cp_stack.h>
#include <polyad/decomp/diagonalize.h>
#include <polyad/decomp/eigenpairs.h>
#include <polyad/decomp/iteration.h>
#include <polyad/decomp/notes.h>
#include <polyad/decomp/parafac2.h>
#include <polyad/decomp/tensor_train.h>
#include <polyad/decomp/tucker.h>

#endif
