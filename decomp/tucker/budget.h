// Shares out a squared error among truncations, whose losses add up. Each may use an equal share of
// what the earlier ones left.
#pragma once

#include "decomp/input.h"
#include "decomp/tucker/subspace.h"

#include <math.h>

typedef struct {
    double left, rounding;
    int steps;           // still to come
    bool is_all_dropped; // the tensor is zero
} pd_budget;

static inline pd_budget pd_budget_for(const pd_dense_input *input, double relative_error,
                                      int steps) {
    const double rounding = 8 * pd_epsilon(input->tensor.type);
    return (pd_budget){.left = pow(fmax(relative_error - rounding, 0) * input->norm, 2),
                       .rounding = rounding,
                       .steps = steps,
                       .is_all_dropped = input->norm == 0 && relative_error > 0};
}

static inline pd_truncation pd_next_truncation(const pd_budget *budget, int64_t rank) {
    return (pd_truncation){.rank = budget->is_all_dropped ? 1 : rank,
                           .allowed_loss = budget->left / budget->steps};
}

// After a truncation that kept so much of a sum of squares.
static inline void pd_spend(pd_budget *budget, double squares, double kept) {
    budget->left -=
        fmin(budget->left / budget->steps--, fmax(squares - kept, 0) + budget->rounding * squares);
}
