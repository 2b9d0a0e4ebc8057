// Symmetric FastICA (Hyvarinen 1999): a rotation W at which  sum_i |E G(y_i) - E G(v)|  is
// stationary, for a standard Gaussian v and the contrast G whose derivative is the score.
#include "ica/methods/method.h"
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

static polyad_status separate(const pd_ica_problem *problem, const pd_separation *separation) {
    return pd_separate_by_contrast(problem, pd_kernel_score(problem->options->score), maximize,
                                   separation);
}

const pd_ica_method PD_FASTICA = {
    .info = {.name = "fastica",
             .summary = "the symmetric fixed-point iteration, as in scikit-learn",
             .accepts = POLYAD_ACCEPTS_SCORE,
             .most_components = PD_MOST_SAMPLED_COMPONENTS,
             .tolerance = 1e-4,
             .max_iterations = 1000}, // past these it is cycling
    .limit = pd_contrast_limit,
    .separate = separate,
    .equation = &PD_SCORE_EQUATION,
};
