// What only C can ask of PARAFAC2. tests/python/test_parafac2.py has its planted models.
#include "tests/support/support.h"

#include <polyad/decomp.h>

SUITE(parafac2);

// The model can give one slice any matrix of its rank.
Test(parafac2, one_slice_of_full_rank_is_fitted_exactly) {
    for (polyad_type type = POLYAD_F32; type <= POLYAD_C128; type++) {
        const polyad_tensor *x = gaussian(type, SHAPE(7, 3));
        polyad_parafac2_model model = {0};
        OK(polyad_parafac2(1, x, 3, NULL, &model));
        polyad_tensor *fitted = gaussian(type, SHAPE(7, 3));
        OK(polyad_parafac2_reconstruct(&model, 0, fitted));
        for (int64_t i = 0; i < 7; i++)
            for (int64_t j = 0; j < 3; j++)
                cr_expect_lt(cabs(get(fitted, (int64_t[]){i, j}) - get(x, (int64_t[]){i, j})),
                             1e-5);
        cr_expect(polyad_notes_find(&model.cp.notes, POLYAD_NOTE_NOT_UNIQUE));
        cr_expect_eq(polyad_parafac2_profiles(&model, 1, fitted), POLYAD_ERROR_ARGUMENT);
        cr_expect_eq(polyad_parafac2_profiles(&model, 0, model.projections), POLYAD_ERROR_ARGUMENT);
        polyad_parafac2_model_free(&model);
    }
}

Test(parafac2, bad_arguments_are_refused) {
    const polyad_tensor slices[] = {*gaussian(POLYAD_F64, SHAPE(4, 3)),
                                    *gaussian(POLYAD_F32, SHAPE(4, 3))};
    polyad_parafac2_model model = {0};
    cr_expect_eq(polyad_parafac2(2, slices, 2, NULL, &model), POLYAD_ERROR_ARGUMENT);
    cr_expect_eq(polyad_parafac2(1, NULL, 2, NULL, &model), POLYAD_ERROR_ARGUMENT);
    cr_expect_eq(polyad_parafac2(1, slices, 2, NULL, NULL), POLYAD_ERROR_ARGUMENT);
    cr_expect_eq(polyad_parafac2(1, slices, 2, &(polyad_parafac2_options){.starts = -1}, &model),
                 POLYAD_ERROR_ARGUMENT);
    cr_expect_null(model.projections);
}
