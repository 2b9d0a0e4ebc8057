// JADE (Cardoso and Souloumiac 1993; De Lathauwer, De Moor and Vandewalle 2000, section 5.3): the
// rotation W that maximizes  sum_ikl |C~[i,i,k,l]|^2,  C~ = C x_1 W ... x_4 W.
// The J dominant eigenmatrices of C, times their eigenvalues, may stand for all its matrix slices.
#include "decomp/tucker/subspace.h"
#include "ica/methods/method.h"
#include "ica/separation/cumulant.h"
#include "ica/separation/stack.h"

// The slices lie along mode 0. `scaled` has their entries weighted so that its plain norm is
// theirs.
static polyad_status take_eigenmatrices(const polyad_tensor *slices, const polyad_tensor *scaled,
                                        int64_t count, polyad_tensor *dominant) {
    PD_AUTO(polyad_tensor) vectors = {0};
    PD_AUTO(polyad_tensor) values = {0};
    PD_TRY(pd_leading_subspace(scaled, 0, (pd_truncation){.rank = count}, &vectors, &values));
    return polyad_mode_product(slices, &vectors, 0, POLYAD_ADJOINT, dominant);
}

static polyad_status rotate_real(const pd_ica_problem *problem, const polyad_symmetric *c,
                                 const pd_separation *separation) {
    if (!problem->options->eigenmatrices)
        return pd_diagonalize_slices(problem, c, 2, separation);
    PD_AUTO(polyad_symmetric) slices = {0};
    PD_AUTO(polyad_tensor) flattening = {0};
    PD_AUTO(polyad_symmetric) dominant = {.order = 2, .dimension = c->dimension};
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    PD_TRY(polyad_symmetric_slices(c, 2, &slices));
    PD_TRY(polyad_symmetric_flatten(c, &flattening));
    PD_TRY(take_eigenmatrices(&slices.entries, &flattening, c->dimension, &dominant.entries));
    polyad_symmetric_free(&slices);
    polyad_tensor_free(&flattening);
    PD_TRY(pd_separate_by_tensors(problem, &dominant, separation, &diagonal));
    return pd_take_rotated_cumulants(c, separation);
}

static polyad_status rotate_complex(const pd_ica_problem *problem, const polyad_tensor *slices,
                                    const pd_separation *separation) {
    PD_AUTO(polyad_tensor) dominant = {0};
    PD_AUTO(polyad_diagonalization) diagonal = {0};
    if (problem->options->eigenmatrices)
        PD_TRY(take_eigenmatrices(slices, slices, slices->extent[1], &dominant));
    return pd_separate_by_matrices(problem, dominant.type ? &dominant : slices, separation,
                                   &diagonal);
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    return pd_is_complex(separation->w.type)
               ? pd_separate_complex(problem, rotate_complex, separation)
               : pd_separate_real(problem, rotate_real, separation);
}

const pd_ica_method PD_JADE = {
    .info = {.name = "jade",
             .summary = "joint diagonalization of the cumulant's matrix slices; for few channels",
             .accepts =
                 POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_EIGENMATRICES,
             .most_components = PD_MOST_STORED_COMPONENTS,
             .most_complex_components = PD_MOST_STORED_COMPLEX_COMPONENTS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .limit = pd_stored_cumulant_limit,
    .separate = separate,
    .equation = &PD_CUMULANT_EQUATION,
};
