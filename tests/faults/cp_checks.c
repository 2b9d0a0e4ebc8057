#include "tests/faults/allocation.h"

SUITE(cp_checks_faults);

Test(cp_checks_faults, each_check) {
    const polyad_tensor *x = gaussian(POLYAD_F64, SHAPE(4, 3, 3));
    const polyad_tensor *weights = zeros(POLYAD_F64, SHAPE(4, 3, 3));
    EACH_INDEX (i, weights)
        put(weights, i, 1 + uniform());
    const polyad_cp_options brief = {.starts = 1, .control = {.max_iterations = 1}};
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_cp(x, 2, &brief, model));
    polyad_cp_options held = brief;
    held.weights = weights;
    held.start = model;
    held.fixed = POLYAD_MODE(0);
    SURVIVES(polyad_cp_influence, polyad_cp_slice_influence(model, x, weights, &result))
    SURVIVES(polyad_cp_halves, polyad_cp_split_half(x, 2, 0, &held, &result))
    SURVIVES(polyad_cp_halves, polyad_cp_split_half(x, 2, 1, &brief, &result))
    const polyad_cp_scan_options range = {.cp = brief, .first_rank = 2, .last_rank = 3};
    SURVIVES(polyad_cp_ranks, polyad_cp_scan(x, &range, &result))
    // A mean whose gain is small enough to be weighed.
    SURVIVES(
        polyad_cp_ranks,
        polyad_cp_scan(weights, &(polyad_cp_scan_options){.cp = brief, .last_rank = 1}, &result))
}
