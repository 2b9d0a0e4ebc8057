#include "tests/faults/allocation.h"

SUITE(eigen_faults);

Test(eigen_faults, one_tensor) {
    const polyad_eigenpairs_options entrywise = {.starts = 2, .entrywise = true};
    for (int order = 2; order <= 3; order++) {
        for (int64_t dimension = 2; dimension <= 4; dimension += 2) {
            const polyad_symmetric *a = pack(symmetric_gaussian(POLYAD_F64, order, dimension));
            SURVIVES(polyad_eigenpair_list, polyad_eigenpairs(a, NULL, &result))
            SURVIVES(polyad_cp_model, polyad_best_rank_one(a, NULL, &result))
        }
    }
    // Its roots are multiple, so that starts and probes run too.
    polyad_symmetric *singular = empty_symmetric();
    OK(polyad_symmetric_from_powers(NULL, gaussian(POLYAD_F64, SHAPE(2, 1)), 3, singular));
    SURVIVES(polyad_eigenpair_list, polyad_eigenpairs(singular, &entrywise, &result))
}

Test(eigen_faults, stacks) {
    const polyad_symmetric stack = {
        .order = 3, .dimension = 2, .entries = *gaussian(POLYAD_F64, SHAPE(3, 4))};
    const polyad_control brief = {.max_iterations = 1};
    for (int64_t e = 0; e < 4; e++)
        set(&stack.entries, 1, e, 0);
    SURVIVES(polyad_eigenpair_stack, polyad_eigenpairs_stack(&stack, NULL, NULL, &result))
    for (int64_t starts = 0; starts < 2; starts++)
        SURVIVES(polyad_cp_stack,
                 polyad_best_rank_one_stack(
                     &stack, &(polyad_eigenpairs_options){.starts = starts, .control = brief}, NULL,
                     &result))
    SURVIVES(polyad_cp_stack,
             polyad_symmetric_cp_stack(
                 &stack, 2, &(polyad_symmetric_cp_options){.starts = 1, .control = brief}, NULL,
                 &result))
}
