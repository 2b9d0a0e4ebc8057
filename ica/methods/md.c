// Maximal diagonality (Comon 1994; De Lathauwer, De Moor and Vandewalle 2000, section 5.2): the
// rotation W that maximizes  sum_i C~[i,..,i]^2,  C~ = C x_1 W ... x_N W.
// For complex samples it is  sum_i Cum(y_i, y_i*, y_i, y_i*)^2,  y = W z.
#include "decomp/contrast/cumulant.h"
#include "ica/methods/method.h"
#include "ica/separation/complex_contrast.h"
#include "ica/separation/contrast.h"
#include "ica/separation/cumulant.h"

// Above this, passes over the samples cost less than the cumulant, even on EEG.
enum {
    MOST_STORED = 32
};

static bool works_from_samples(const polyad_ica_options *options, int64_t components) {
    return options->from_samples || (options->cumulant_order == 4 && components > MOST_STORED);
}

static pd_component_limit limit(const polyad_ica_options *options, polyad_type type,
                                int64_t components) {
    return pd_is_complex(type) || works_from_samples(options, components)
               ? pd_sampled_limit(options, type, components)
               : pd_stored_cumulant_limit(options, type, components);
}

static polyad_status rotate(const pd_ica_problem *problem, const polyad_symmetric *c,
                            const pd_separation *separation) {
    return pd_diagonalize_slices(problem, c, c->order, separation);
}

static polyad_status maximize(pd_contrast_run *run) {
    const pd_criterion criterion = pd_diagonal_criterion(&run->outputs);
    return pd_run_quasi_newton(run, &criterion);
}

static polyad_status maximize_complex(pd_complex_run *run) {
    return pd_complex_run_quasi_newton(run, pd_complex_diagonal_criterion(&run->outputs));
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    if (pd_is_complex(separation->w.type))
        return pd_separate_by_complex_contrast(problem, maximize_complex, separation);
    return works_from_samples(problem->options, separation->w.extent[0])
               ? pd_separate_by_contrast(problem, PD_CUBE, maximize, separation)
               : pd_separate_real(problem, rotate, separation);
}

const pd_ica_method PD_MD = {
    .info = {.name = "md",
             .summary = "maximal diagonality of the cumulant; for many channels in Gaussian noise",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_NOISE | POLYAD_ACCEPTS_ORDER_3 |
                        POLYAD_ACCEPTS_FROM_SAMPLES,
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .most_complex_components = PD_MOST_SAMPLED_COMPLEX_COMPONENTS,
             .tolerance = PD_ICA_TOLERANCE,
             .max_iterations = PD_ICA_ITERATIONS},
    .limit = limit,
    .separate = separate,
    .equation = &PD_CUMULANT_EQUATION,
};
