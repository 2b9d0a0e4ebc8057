// Symmetric FastICA (Hyvarinen 1999): a rotation W at which  sum_i |E G(y_i) - E G(v)|  is
// stationary, for a standard Gaussian v and the contrast G whose derivative is the score.
// Complex samples have the contrast G(|y|), and a step that allows for sources that are not
// circular.
#include "ica/methods/method.h"
#include "ica/separation/complex_contrast.h"
#include "ica/separation/contrast.h"
#include "ica/separation/fixed_point.h"

#include <math.h>

static polyad_status maximize(pd_contrast_run *run) {
    pd_outputs *outputs = &run->outputs;
    const pd_goal goal = {.tolerance = outputs->tolerance, .most_iterations = INT64_MAX};
    PD_TRY(pd_fixed_point(outputs, goal, &run->monitor, &run->w));
    PD_TRY(pd_run_describe(run, outputs->score));
    run->value = 0;
    for (int64_t i = 0; i < run->w.extent[0]; i++)
        run->value +=
            fabs(outputs->means.of_channel[PD_CONTRAST][i] - pd_gaussian_contrast(outputs->score));
    return POLYAD_OK;
}

// E G(|v|) depends on how circular v is, so the value is the excess, which no Gaussian has.
static polyad_status maximize_complex(pd_complex_run *run) {
    const pd_score score = pd_kernel_score(run->problem->options->score);
    const pd_goal goal = {.tolerance = run->monitor.control.tolerance,
                          .most_iterations = INT64_MAX};
    PD_TRY(pd_complex_fixed_point(&run->outputs, score, goal, &run->monitor, &run->w));
    PD_TRY(pd_complex_outputs_measure(&run->outputs, score, &run->w));
    run->value = 0;
    for (int64_t i = 0; i < run->w.extent[0]; i++)
        run->value += cabs(pd_entry(&run->outputs.excess, i, i));
    return POLYAD_OK;
}

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    if (pd_is_complex(separation->w.type))
        return pd_separate_by_complex_contrast(problem, maximize_complex, separation);
    return pd_separate_by_contrast(problem, pd_kernel_score(problem->options->score), maximize,
                                   separation);
}

const pd_ica_method PD_FASTICA = {
    .info = {.name = "fastica",
             .summary = "the symmetric fixed-point iteration, as in scikit-learn",
             .accepts = POLYAD_ACCEPTS_COMPLEX | POLYAD_ACCEPTS_SCORE,
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .most_complex_components = PD_MOST_SAMPLED_COMPLEX_COMPONENTS,
             .tolerance = 1e-4,
             .max_iterations = 1000}, // past these it is cycling
    .limit = pd_sampled_limit,
    .separate = separate,
    .equation = &PD_SCORE_EQUATION,
};
