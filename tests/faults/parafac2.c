#include "tests/faults/allocation.h"

SUITE(parafac2_faults);

Test(parafac2_faults, fits) {
    const polyad_tensor slices[] = {*gaussian(POLYAD_F64, SHAPE(9, 3)),
                                    *gaussian(POLYAD_F64, SHAPE(2, 3))};
    for (int is_held = 0; is_held < 2; is_held++) {
        const polyad_parafac2_options options = {.starts = 1,
                                                 .control = {.max_iterations = 3},
                                                 .nonnegative = is_held ? POLYAD_ALL_MODES : 0};
        SURVIVES(polyad_parafac2_model, polyad_parafac2(2, slices, 2, &options, &result))
    }
    polyad_parafac2_model model = {0};
    OK(polyad_parafac2(2, slices, 2, NULL, &model));
    SURVIVES(polyad_tensor, polyad_parafac2_profiles(&model, 0, &result))
    SURVIVES(polyad_tensor, polyad_parafac2_reconstruct(&model, 1, &result))
    polyad_parafac2_model_free(&model);
}
