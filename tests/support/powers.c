#include "tests/support/powers.h"

polyad_cp_model planted_powers(int order, const polyad_tensor *vectors) {
    polyad_cp_model model = {.order = order,
                             .weights = *zeros(POLYAD_F64, SHAPE(vectors->extent[1]))};
    for (int64_t r = 0; r < vectors->extent[1]; r++) {
        polyad_tensor vector;
        OK(polyad_select(vectors, 1, r, &vector));
        OK(polyad_scale((polyad_scalar){1 / norm_of(&vector)}, &vector, &vector));
        set(&model.weights, r, 0, copysign(1 + uniform(), uniform() - 0.5));
    }
    for (int n = 0; n < order; n++)
        model.factors[n] = *vectors;
    return model;
}

polyad_symmetric *tensor_of(const polyad_cp_model *model) {
    polyad_symmetric *a = empty_symmetric();
    OK(polyad_symmetric_cp_reconstruct(model, a));
    return a;
}

polyad_cp_model *symmetric_fit(const polyad_symmetric *a, int64_t rank,
                               polyad_symmetric_cp_options options) {
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_symmetric_cp(a, rank, &options, model));
    return model;
}

double error_of(const polyad_cp_model *model, const polyad_symmetric *a) {
    return relative_distance(unpacked(tensor_of(model)), unpacked(a));
}
