#include "tests/faults/allocation.h"

SUITE(tucker_faults);

static polyad_tensor *of_rank_two(polyad_type type, int order, const int64_t *extent) {
    polyad_tucker_model model = {.core = *gaussian(type, order, (int64_t[]){2, 2, 2})};
    for (int n = 0; n < order; n++)
        model.factors[n] = *gaussian(type, SHAPE(extent[n], 2));
    polyad_tensor *x = empty();
    OK(polyad_tucker_reconstruct(&model, x));
    return x;
}

Test(tucker_faults, gaps_and_whole_modes) {
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C64; type++) {
        const polyad_tensor *x = gaussian(type, SHAPE(13, 4, 3));
        polyad_tucker_options options = {.ranks = (int64_t[]){2, 2, 2},
                                         .control.max_iterations = 1,
                                         .whole = type == POLYAD_F64 ? POLYAD_MODE(1) : 0};
        SURVIVES(polyad_tucker_model, polyad_hosvd(x, &options, &result))
        SURVIVES(polyad_tucker_model, polyad_tucker(x, &options, &result))
        EACH_INDEX (i, x) // an empty slice, and one with a single entry
            if (i[0] == 1 || (i[0] == 2 && i[1] + i[2] > 0))
                put(x, i, NAN);
        options.whole *= 3;
        SURVIVES(polyad_tucker_model, polyad_tucker(x, &options, &result))
    }
}

Test(tucker_faults, a_large_tensor) {
    const polyad_tensor *x = of_rank_two(POLYAD_F32, SHAPE(2200, 24, 20));
    const polyad_tucker_options options = {.ranks = (int64_t[]){1, 1, 1},
                                           .control.max_iterations = 1};
    SURVIVES(polyad_tucker_model, polyad_tucker(x, &options, &result))
}

Test(tucker_faults, tensor_trains) {
    const polyad_tensor_train_options options[] = {
        {.ranks = (int64_t[]){3, 4, 2}, .relative_error = 0},
        {.ranks = (int64_t[]){2, 2, 2}, .relative_error = 1e-3},
        {.ranks = NULL, .relative_error = 0}};
    for (polyad_type type = POLYAD_F64; type <= POLYAD_C64; type++) {
        polyad_tensor x = *gaussian(type, SHAPE(3, 4, 5, 4));
        polyad_tensor_train_model *train = EMPTY(polyad_tensor_train_model);
        x.extent[3] = 3; // no longer contiguous
        for (int i = 0; i < 3; i++)
            SURVIVES(polyad_tensor_train_model, polyad_tensor_train(&x, &options[i], &result))
        OK(polyad_tensor_train(&x, options, train));
        SURVIVES(polyad_tensor, polyad_tensor_train_reconstruct(train, &result))
    }
}
