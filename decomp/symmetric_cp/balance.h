// An exact decomposition survives any change of basis, and is far easier to find in a basis where
// all directions are equally strong.
#pragma once

#include "decomp/symmetric_cp/problem.h"

// Whether the core's directions differ enough for that to help.
bool pd_is_unbalanced(const pd_symmetric_problem *problem);

// Changes the basis of `a` in place, until its strongest direction is at most `ratio` times the
// weakest. `back` takes its vectors to the old basis, and `forth` its filters, unless that is NULL.
polyad_status pd_balance(const polyad_symmetric *a, double ratio, const polyad_tensor *back,
                         const polyad_tensor *forth);

// Makes `problem->balanced` and `problem->from_balanced`, once.
polyad_status pd_need_balanced(pd_symmetric_problem *problem);

// Takes terms of the balanced problem to the core. They keep their error, as a guess.
polyad_status pd_unbalance(const pd_symmetric_problem *problem, const pd_terms *balanced,
                           pd_terms *terms);
