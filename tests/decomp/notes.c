#include "tests/support/support.h"

SUITE(decomp_notes);

static bool cancels(void *context, int64_t iteration, double residual) {
    (void)context, (void)iteration, (void)residual;
    return false;
}

Test(decomp_notes, every_solver_notes_a_stop_that_was_not_asked_for) {
    const polyad_tensor *x = symmetric_gaussian(POLYAD_F64, 4, 6);
    const polyad_symmetric *a = pack(x);
    for (int asks = 0; asks < 2; asks++) {
        const polyad_control control = {.max_iterations = 1, .progress = asks ? cancels : NULL};
        polyad_cp_model *dense = EMPTY(polyad_cp_model);
        polyad_cp_model *symmetric = EMPTY(polyad_cp_model);
        polyad_cp_model *term = EMPTY(polyad_cp_model);
        polyad_tucker_model *tucker = EMPTY(polyad_tucker_model);
        polyad_symmetric_tucker_model *packed = EMPTY(polyad_symmetric_tucker_model);
        polyad_diagonalization *diagonal = EMPTY(polyad_diagonalization);
        OK(polyad_cp(x, 3, &(polyad_cp_options){.control = control}, dense));
        OK(polyad_symmetric_cp(a, 3, &(polyad_symmetric_cp_options){.control = control},
                               symmetric));
        OK(polyad_best_rank_one(a, &(polyad_eigenpairs_options){.control = control}, term));
        OK(polyad_tucker(
            x, &(polyad_tucker_options){.ranks = (int64_t[]){2, 2, 2, 2}, .control = control},
            tucker));
        OK(polyad_symmetric_tucker(
            a, &(polyad_symmetric_tucker_options){.rank = 2, .control = control}, packed));
        OK(polyad_diagonalize(a, &(polyad_diagonalize_options){.control = control}, diagonal));
        const polyad_notes *const all[] = {&dense->notes,  &symmetric->notes, &term->notes,
                                           &tucker->notes, &packed->notes,    &diagonal->notes};
        for (size_t i = 0; i < sizeof all / sizeof(void *); i++) {
            if (asks)
                CHECK(!polyad_notes_find(all[i], POLYAD_NOTE_NOT_CONVERGED));
            else
                NOTED(all[i], NOT_CONVERGED, "allow more iterations");
        }
    }
}

// a a b + a b a + b a a has rank 3, but is a limit of tensors of rank 2.
Test(decomp_notes, terms_that_cancel_are_degenerate) {
    const polyad_tensor *x = zeros(POLYAD_F64, SHAPE(2, 2, 2));
    EACH_INDEX (i, x)
        put(x, i, i[0] + i[1] + i[2] == 1);
    polyad_cp_model *model = EMPTY(polyad_cp_model);
    OK(polyad_cp(x, 2, NULL, model));
    NOTED(&model->notes, DEGENERATE, "nearly cancel");
    CHECK(polyad_notes_find(&model->notes, POLYAD_NOTE_DEGENERATE)->needs_action);
    CHECK(strcmp(polyad_note_name(POLYAD_NOTE_DEGENERATE), "degenerate") == 0);
}
