// Simultaneous third-order tensor diagonalization (De Lathauwer, De Moor and Vandewalle 2000,
// section 5.4): the rotation W that maximizes  sum_il C~[i,i,i,l]^2,  C~ = C x_1 W ... x_4 W.
// For complex samples it is  sum_il |Cum(y_i, y_i*, y_i, y_l*)|^2,  y = W z.
#include "decomp/contrast/cumulant.h"
#include "ica/methods/method.h"
#include "ica/separation/complex_contrast.h"
#include "ica/separation/contrast.h"
#include "ica/separation/cumulant.h"

// Above this, passes over the samples cost less than the cumulant, even on EEG.
enum {
    MOST_STORED = 40
};

static polyad_status rotate(const pd_ica_problem *problem, const polyad_symmetric *c,
                            const pd_separation *separation) {
    return pd_diagonalize_slices(problem, c, 3, separation);
}

static polyad_status maximize(pd_contrast_run *run) {
    const pd_criterion criterion = pd_slices_criterion(&run->outputs);
    return pd_run_quasi_newton(run, &criterion);
}

static polyad_status maximize_complex(pd_complex_run *run) {
    return pd_complex_run_quasi_newton(run, pd_complex_slices_criterion(&run->outputs));
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    if (pd_is_complex(separation->w.type))
        return pd_separate_by_complex_contrast(problem, maximize_complex, separation);
    return problem->options->from_samples || separation->w.extent[0] > MOST_STORED
               ? pd_separate_by_contrast(problem, PD_CUBE, maximize, separation)
               : pd_separate_real(problem, rotate, separation);
}

const pd_ica_method PD_STOTD = {
    .info = {.name = "stotd",
             .summary = "joint diagonalization of the cumulant's slices of order 3",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_FROM_SAMPLES,
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .most_complex_components = PD_MOST_SAMPLED_COMPLEX_COMPONENTS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .limit = pd_sampled_limit,
    .separate = separate,
    .equation = &PD_CUMULANT_EQUATION,
};
